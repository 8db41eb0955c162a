package exclusion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// The limits of a rule's words. A length is in characters.
const (
	MaxPhraseCount  = 50
	MaxPhraseLength = 100
)

func newInvalidError(field, format string, args ...any) error {
	return apperr.Invalid.Errorf("%w", config.NewFieldError(field, format, args...))
}

func (s *Service) normalizeRule(ctx context.Context, input model.ExclusionRule) (rule model.ExclusionRule, err error) {
	rule.Words, err = normalizeWords(input.Words)
	if err != nil {
		return rule, err
	}

	rule.Limits, err = normalizeLimits(input.Limits)
	if err != nil {
		return rule, err
	}

	rule.Shop, err = s.resolveShopName(ctx, input.Shop)
	if err != nil {
		return rule, err
	}

	categories, err := s.ListCategoryNames(ctx)
	if err != nil {
		return rule, err
	}

	rule.Category = category.NormalizeName(input.Category)
	if rule.Category != "" && !slices.Contains(categories, rule.Category) {
		return rule, newInvalidError("category", "got %q, expected one of %q", rule.Category, categories)
	}

	if rule.Words == nil && rule.Shop == "" && rule.Category == "" && !rule.Limits.IsSet() {
		return rule, newInvalidError("rule", "expected at least one of words, a shop, a category and a limit")
	}

	return rule, nil
}

func normalizeWords(input []string) ([]string, error) {
	var phrases []string

	for _, phrase := range input {
		phrase = model.SanitizeLine(phrase)
		if phrase == "" || slices.Contains(phrases, phrase) {
			continue
		}

		if len(phrases) == MaxPhraseCount || utf8.RuneCountInString(phrase) > MaxPhraseLength || token.Append(nil, phrase).Words() == nil {
			return nil, newInvalidError("words", "expected at most %d, each of at most %d characters with a letter or digit",
				MaxPhraseCount, MaxPhraseLength)
		}

		phrases = append(phrases, phrase)
	}

	return phrases, nil
}

// normalizeLimits drops a unit or a currency that no limit uses, because a form always submits them.
func normalizeLimits(limits model.OfferLimits) (model.OfferLimits, error) {
	if !limits.IsSet() {
		return model.OfferLimits{}, nil
	}

	limits.Currency = model.Currency(strings.ToUpper(strings.TrimSpace(string(limits.Currency))))
	if limits.MinUnitPrice == 0 && limits.MaxUnitPrice == 0 {
		limits.Currency = ""
	}

	bounds := validation.NewBounds(limits)
	if err := bounds.Validate(nil); err != nil {
		return model.OfferLimits{}, newInvalidError("limits", "%v", err)
	}

	return limits, nil
}

func (s *Service) resolveShopName(ctx context.Context, input string) (string, error) {
	if strings.TrimSpace(input) == "" {
		return "", nil
	}

	shopURL, err := model.ParseShopURL(input)
	if err != nil {
		return "", newInvalidError("shop", "%v", err)
	}

	_, err = s.store.GetShop(ctx, shopURL.Name)
	if errors.Is(err, db.ErrNotFound) {
		return "", newInvalidError("shop", "%q is not in the catalog", shopURL.Name)
	}

	return shopURL.Name, err
}

// FormatRule returns the conditions of rule on one line, with symbols in place of words.
func FormatRule(rule model.ExclusionRule) string {
	conditions := []string{strings.Join(rule.Words, " | "), rule.Shop, rule.Category, FormatLimits(rule.Limits)}
	return strings.Join(slices.DeleteFunc(conditions, func(condition string) bool { return condition == "" }), " & ")
}

// FormatLimits returns the values that limits exclude, such as "< 0.1 kg | > 90 EUR/kg".
func FormatLimits(limits model.OfferLimits) string {
	var ranges []string

	appendRange := func(operator string, value float64, unit string) {
		if value != 0 {
			ranges = append(ranges, fmt.Sprintf("%s %v %s", operator, value, unit))
		}
	}

	priceUnit := string(limits.Currency) + "/" + limits.Unit
	appendRange("<", limits.MinQuantity, limits.Unit)
	appendRange(">", limits.MaxQuantity, limits.Unit)
	appendRange("<", limits.MinUnitPrice, priceUnit)
	appendRange(">", limits.MaxUnitPrice, priceUnit)

	return strings.Join(ranges, " | ")
}

package validation

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// RuleSet holds the operator's compiled exclusion rules. The zero value excludes nothing. It is not safe for concurrent use.
type RuleSet struct {
	rules  []compiledRule
	tokens token.List

	// The offers of a product are checked in sequence, so its words are computed once.
	product      *model.Listing
	productWords string
}

type compiledRule struct {
	model.ExclusionRule
	phrases []string // results of joinWords
	bounds  CollectionBounds
}

// NewRuleSet compiles rules.
func NewRuleSet(rules ...model.ExclusionRule) RuleSet {
	var set RuleSet

	for _, rule := range rules {
		compiled := compiledRule{ExclusionRule: rule, bounds: CollectionBounds{Bounds: NewBounds(rule.Limits)}}
		for _, phrase := range rule.Words {
			compiled.phrases = append(compiled.phrases, set.joinWords(phrase))
		}

		set.rules = append(set.rules, compiled)
	}

	return set
}

// NewBounds returns bounds with limits, for all categories.
func NewBounds(limits model.OfferLimits) Bounds {
	return Bounds{
		Unit:         limits.Unit,
		Currency:     limits.Currency,
		MinUnitPrice: limits.MinUnitPrice,
		MaxUnitPrice: limits.MaxUnitPrice,
		MinQuantity:  limits.MinQuantity,
		MaxQuantity:  limits.MaxQuantity,
	}
}

// GetLimits is the inverse of NewBounds.
func (b *Bounds) GetLimits() model.OfferLimits {
	return model.OfferLimits{
		Unit:         b.Unit,
		Currency:     b.Currency,
		MinUnitPrice: b.MinUnitPrice,
		MaxUnitPrice: b.MaxUnitPrice,
		MinQuantity:  b.MinQuantity,
		MaxQuantity:  b.MaxQuantity,
	}
}

// joinWords returns the folded words of text, each between spaces, so that a substring consists of whole words.
func (s *RuleSet) joinWords(text string) string {
	s.tokens = token.Append(s.tokens[:0], text)
	return " " + strings.Join(s.tokens.Words(), " ") + " "
}

// Excludes reports whether a rule applies to an offer of listing.
func (s *RuleSet) Excludes(listing *model.Listing, offer *model.Offer) bool {
	var words string

	for i := range s.rules {
		rule := &s.rules[i]
		if !rule.appliesTo(listing, offer) {
			continue
		}

		if rule.phrases == nil {
			return true
		}

		if words == "" {
			words = s.getProductWords(listing) + s.joinWords(offer.Name)
		}

		if slices.ContainsFunc(rule.phrases, func(phrase string) bool { return strings.Contains(words, phrase) }) {
			return true
		}
	}

	return false
}

func (s *RuleSet) getProductWords(listing *model.Listing) string {
	if s.product != listing {
		s.product = listing
		s.productWords = s.joinWords(listing.Title) + s.joinWords(listing.Facts.Brand)
	}

	return s.productWords
}

// appliesTo checks all conditions except the words.
func (r *compiledRule) appliesTo(listing *model.Listing, offer *model.Offer) bool {
	if r.Shop != "" && r.Shop != listing.Shop.Name || r.Category != "" && !slices.Contains(listing.Facts.Categories, r.Category) {
		return false
	}

	return !r.Limits.IsSet() || r.bounds.checkOffer(listing, offer).reason != ""
}

package validation

import (
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// minWholesaleAmounts lie above the largest consumer packs, such as 10 kg of a gainer or 24 bottles of 750 ml.
var minWholesaleAmounts = map[model.Unit]float64{model.UnitGram: 15_000, model.UnitMilliliter: 20_000, model.UnitCount: 5000}

// minWholesaleBrewGrams applies to coffee and tea, whose consumer packs end at 5 kg. It includes a sack of 20 lb.
const minWholesaleBrewGrams = 9000

// phraseRules lists the sections whose phrases exclude an offer wherever they occur in its title or variant name.
var phraseRules = [...]struct {
	section         section
	reason          model.ExclusionReason
	appliesToLabels bool // also as a whole tag or category
}{
	{sectionPlaceholder, model.ExcludedPlaceholder, false},
	{sectionNotPurchasable, model.ExcludedNotPurchasable, true},
	{sectionHiddenLabel, model.ExcludedHiddenTag, true},
	{sectionExpired, model.ExcludedExpired, true},
	{sectionWholesaleOnly, model.ExcludedWholesale, true},
	{sectionWholesale, model.ExcludedWholesale, false},
}

// Screener checks what products state about themselves. The zero value is ready to use. It is not safe for concurrent use.
type Screener struct {
	ExclusionRules RuleSet

	findingsByLabel map[string]*finding
	tokens          token.List
}

// Product is a listing with the other inputs of its validation.
type Product struct {
	*model.Listing
	Titles *title.Product // Variants is parallel to Offers
	Rules  *Rules
}

func (p Product) hasBuiltInCategory() bool {
	return slices.ContainsFunc(p.Facts.Categories, func(name string) bool { return !slices.Contains(p.Rules.CustomCategories, name) })
}

// ScreenProduct sets Facts.Exclusion of each listed offer in each market, and adds the findings to queue.
// It returns the time at which the next best-before date passes, or the zero time.
func (s *Screener) ScreenProduct(product Product, queue *Queue, now time.Time) time.Time {
	if !slices.ContainsFunc(product.ListMarkets(), (*model.Listing).IsListed) {
		return time.Time{}
	}

	check := &productCheck{Product: product, now: now}

	var productReason model.ExclusionReason
	if !product.Facts.Hidden && !product.Facts.NotGoods {
		findings := s.checkLabels(nil, &product.Details)
		findings = check.checkProduct(findings)
		productReason = queue.fileFindings(product.Number, model.AllOffers, findings...)
	}

	if product.Facts.Hidden {
		productReason = model.ExcludedHidden
	}

	namesByNumber := make([]*title.Title, len(product.Offers))
	for i := range product.Offers {
		namesByNumber[product.Offers[i].Number] = product.Titles.Variants[i]
	}

	for _, view := range product.ListMarkets() {
		for i := range view.ListedOffers() {
			offer := &view.Offers[i]

			offer.Facts.Exclusion = productReason
			if productReason != "" || view.Shop.IsDropped {
				continue
			}

			if s.ExclusionRules.Excludes(view, offer) {
				offer.Facts.Exclusion = model.ExcludedByRule
			} else {
				offer.Facts.Exclusion = check.screenOffer(offer, namesByNumber[offer.Number], queue)
			}
		}
	}

	return check.nextExpiry
}

// productCheck is the screening of one product.
type productCheck struct {
	Product
	now              time.Time
	nextExpiry       time.Time
	hasBulkContainer bool // in the title
}

// checkProduct appends the findings that apply to all offers.
func (c *productCheck) checkProduct(findings []finding) []finding {
	if c.Page.Status == model.PageGone {
		findings = append(findings, newFinding(model.ExcludedPageGone, sourcePage, "", "The product's page responds with 404 or 410."))
	}

	if c.NotPurchasable {
		findings = append(findings, newFinding(model.ExcludedNotPurchasable, sourcePlatform, "", "The shop marks it as not purchasable."))
	}

	matches := matchName(c.Titles.Title)
	c.hasBulkContainer = matches[sectionBulkContainer].text != ""

	if match := matches[sectionPlaceholderTitle]; match.coversWords(c.Titles.Title.Tokens) {
		findings = append(findings, newPhraseFinding(model.ExcludedPlaceholder, sourceTitle, match.text))
	}

	if match := matches[sectionGiftTitle]; match.beginsWords(c.Titles.Title.Tokens) {
		findings = append(findings, newPhraseFinding(model.ExcludedNotPurchasable, sourceTitle, match.text))
	}

	return c.checkName(findings, c.Titles.Title.Tokens, &matches, sourceTitle)
}

func (c *productCheck) screenOffer(offer *model.Offer, name *title.Title, queue *Queue) model.ExclusionReason {
	if offer.IsSubscriptionOnly() {
		return model.ExcludedSubscriptionOnly
	}

	if reason := queue.fileFindings(c.Number, offer.Number, checkPlaceholderPrice(offer)); reason != "" {
		return reason
	}

	if c.Facts.NotGoods {
		return model.ExcludedNotGoods
	}

	matches := matchName(name)
	hasBulkContainer := c.hasBulkContainer || matches[sectionBulkContainer].text != ""

	var buffer [4]finding
	findings := c.checkName(buffer[:0], name.Tokens, &matches, sourceVariant)

	if text := matches[sectionUnroasted].text; text != "" && slices.Contains(c.Facts.Categories, "coffee") {
		findings = append(findings, newPhraseFinding(model.ExcludedUnroasted, sourceVariant, text))
	}

	findings = append(findings, c.checkWholesaleSize(offer, hasBulkContainer), c.Rules.checkBounds(c.Listing, offer))

	return queue.fileFindings(c.Number, offer.Number, findings...)
}

// matchName finds the phrases of a title or a variant name outside its brand.
func matchName(name *title.Title) phraseMatches {
	var matches phraseMatches

	start := 0
	for brand := range name.SelectSpans(title.Brand) {
		matches.findPhrases(name.Tokens, start, brand.Start)
		start = brand.End
	}

	matches.findPhrases(name.Tokens, start, len(name.Tokens))

	return matches
}

// checkName appends the findings of a title or a variant name.
func (c *productCheck) checkName(findings []finding, tokens token.List, matches *phraseMatches, source string) []finding {
	for _, rule := range phraseRules {
		if text := matches[rule.section].text; text != "" {
			findings = append(findings, newPhraseFinding(rule.reason, source, text))
		}
	}

	label := matches[sectionDateLabel]
	if label.text == "" {
		return findings
	}

	lastDay, hasDate := parseBestBeforeDate(tokens, label.end)
	if !hasDate {
		return findings
	}

	expiresAt := lastDay.AddDate(0, 0, 1)
	if c.now.Before(expiresAt) {
		c.nextExpiry = SelectEarlier(c.nextExpiry, expiresAt)
		return findings
	}

	date := lastDay.Format(time.DateOnly)

	return append(findings, newFinding(model.ExcludedExpired, source, date, "The best-before date %s has passed.", date))
}

// SelectEarlier returns the earlier of two deadlines, of which the zero time means none.
func SelectEarlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}

	return a
}

func newPhraseFinding(reason model.ExclusionReason, source, text string) finding {
	return newFinding(reason, source, text, "The %s says %q.", source, text)
}

func checkPlaceholderPrice(offer *model.Offer) finding {
	isZero := offer.Price.IsKnown() && !offer.Price.IsPositive()
	if !isZero && !discount.IsProbablePlaceholder(offer.PriceState) {
		return finding{}
	}

	price := FormatMoney(offer.Price, offer.Currency)

	return newFinding(model.ExcludedPlaceholder, sourcePrice, price, "The price %s is a placeholder.", price)
}

func (c *productCheck) getMinWholesaleAmount(unit model.Unit) float64 {
	if unit == model.UnitGram && (slices.Contains(c.Facts.Categories, "coffee") || slices.Contains(c.Facts.Categories, "tea")) {
		return minWholesaleBrewGrams
	}

	return minWholesaleAmounts[unit]
}

// checkWholesaleSize applies only to goods whose consumer packs are small. Dog food and cement come in 25 kg.
func (c *productCheck) checkWholesaleSize(offer *model.Offer, hasBulkContainer bool) finding {
	quantity := offer.Facts.Quantity
	if quantity == nil || quantity.Amount < c.getMinWholesaleAmount(quantity.Unit) {
		return finding{}
	}

	hasSmallPacks := c.hasBuiltInCategory()

	if len(c.Facts.Categories) == 0 {
		hasSmallPacks = c.Titles.Title.Head.Class.HasAny(title.Substance | title.Powder | title.Capsule)
	}

	hasOwnLimit := c.Rules.hasBounds(c.Listing, offer, func(bounds *Bounds) bool { return bounds.MaxQuantity > 0 })
	if hasOwnLimit || !hasSmallPacks && !hasBulkContainer {
		return finding{}
	}

	size := formatQuantity(quantity)

	return newFinding(model.ExcludedWholesale, SourceQuantity, size, "The quantity %s is a wholesale size.", size)
}

package productpage

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// markupPrice is one price of an offer in structured data.
type markupPrice struct {
	amount         model.Amount
	currency       model.Currency
	priceType      string // schema.org's priceType, in lower case
	isNet, isGross bool   // both are false unless the markup states it
}

// The priceType values of current and of compare-at prices, in order of preference.
var (
	currentPriceTypes   = []string{"saleprice", "", "regularprice"}
	compareAtPriceTypes = []string{"strikethroughprice", "regularprice", "", "listprice", "msrp", "srp"}
)

func (e *extractor) extractOfferPriceState(offer *htmldoc.Item) model.PriceState {
	currencyCode := cmp.Or(offer.Text("priceCurrency", "currency"), offer.Parent.Text("priceCurrency"))
	specifiedPrices := e.extractPriceSpecifications(offer, currencyCode)

	current := e.buildMarkupPrice(offer.FindProperty("price", "lowPrice"), currencyCode)
	if !current.amount.IsPositive() || current.amount == e.findSubscriptionPrice(offer) {
		current = cmp.Or(e.selectCurrentPrice(specifiedPrices), current)
	}

	gross := findPriceByType(specifiedPrices, []string{current.priceType}, func(candidate markupPrice) bool {
		return candidate.isGross && !current.isGross && price.IsGrossOf(candidate.amount, current.amount)
	})

	current = cmp.Or(gross, current)

	compareAt := findPriceByType(specifiedPrices, compareAtPriceTypes, func(candidate markupPrice) bool {
		isComparable := candidate.currency == current.currency || candidate.currency == "" || current.currency == ""
		isHigher := candidate.amount.IsGreaterThan(current.amount) || !current.amount.IsKnown()

		// An untyped price is a former price only next to a sale price. Otherwise it may be the same price with tax.
		canBeFormer := candidate.priceType != "" || current.priceType == "saleprice" && candidate.isNet == current.isNet

		return isComparable && isHigher && canBeFormer
	})

	return model.PriceState{Price: current.amount, CompareAtPrice: compareAt.amount, Currency: current.currency}
}

func (e *extractor) buildMarkupPrice(value htmldoc.Property, currencyCode string) markupPrice {
	mention := e.parseMarkupPrice(value)
	declaredCurrency := price.ParseCurrency(currencyCode, e.currencyHints)
	symbolCurrency := mention.Symbol.ResolveCurrency(e.currencyHints)

	return markupPrice{amount: mention.Amount, currency: cmp.Or(declaredCurrency, symbolCurrency)}
}

// extractPriceSpecifications returns the single-item prices of offer, omitting a net price if its type has a gross one.
func (e *extractor) extractPriceSpecifications(offer *htmldoc.Item, currencyCode string) []markupPrice {
	var prices []markupPrice
	hasGrossPrice := map[string]bool{}

	for _, specification := range listSpecifications(offer) {
		specificationCurrency := cmp.Or(specification.Text("priceCurrency"), currencyCode)
		candidate := e.buildMarkupPrice(specification.FindProperty("price", "minPrice"), specificationCurrency)
		candidate.priceType = specification.EnumValue("priceType")
		candidate.isNet = specification.EnumValue("valueAddedTaxIncluded") == "false"
		candidate.isGross = specification.EnumValue("valueAddedTaxIncluded") == "true"

		if candidate.amount.IsPositive() && isSingleItemPrice(specification) {
			prices = append(prices, candidate)
			hasGrossPrice[candidate.priceType] = hasGrossPrice[candidate.priceType] || !candidate.isNet
		}
	}

	return slices.DeleteFunc(prices, func(candidate markupPrice) bool {
		return candidate.isNet && hasGrossPrice[candidate.priceType]
	})
}

// selectCurrentPrice prefers a visible price, since markup may contain a sale that has ended or not yet begun.
func (e *extractor) selectCurrentPrice(prices []markupPrice) markupPrice {
	visible := findPriceByType(prices, currentPriceTypes, func(candidate markupPrice) bool {
		return e.isPriceVisible(candidate.amount)
	})

	fallback := findPriceByType(prices, currentPriceTypes, func(markupPrice) bool { return true })

	return cmp.Or(visible, fallback)
}

func findPriceByType(prices []markupPrice, priceTypes []string, matches func(markupPrice) bool) markupPrice {
	for _, priceType := range priceTypes {
		for _, candidate := range prices {
			if candidate.priceType == priceType && matches(candidate) {
				return candidate
			}
		}
	}

	return markupPrice{}
}

// isSingleItemPrice reports false for unit, bulk, member and recurring prices, and for delivery and payment charges.
func isSingleItemPrice(specification *htmldoc.Item) bool {
	isPerPiece := slices.Contains([]string{"", "c62", "h87", "ea", "pce"}, specification.EnumValue("unitCode")) // UN/CEFACT codes
	isCharge := specification.HasType("DeliveryChargeSpecification", "PaymentChargeSpecification")
	qualifier := specification.FindProperty("referenceQuantity", "validForMemberTier", "billingDuration", "billingStart", "priceComponentType")

	return isPerPiece && !isCharge && qualifier.Name == "" && !isBulkOffer(specification) && !isSubscriptionSpecification(specification)
}

func isBulkOffer(item *htmldoc.Item) bool {
	minQuantity, _ := strconv.ParseFloat(item.FindItem("eligibleQuantity").Text("minValue"), 64)
	return minQuantity > 1
}

// isPublicSale reports false for offers to lease, repair or buy, and for offers restricted to members.
func isPublicSale(offer *htmldoc.Item) bool {
	return !offer.HasType("OfferForLease", "Demand") && offer.FindProperty("validForMemberTier").Name == "" &&
		!slices.Contains([]string{"leaseout", "repair", "maintain", "buy"}, offer.EnumValue("businessFunction"))
}

func isSecondHand(offer *htmldoc.Item) bool {
	return slices.Contains([]string{"usedcondition", "refurbishedcondition", "damagedcondition"}, offer.EnumValue("itemCondition"))
}

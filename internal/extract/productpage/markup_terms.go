package productpage

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

// maxSpecifications is the number of price specifications that are read per offer.
const maxSpecifications = 10

// unitNamesByCode maps the UN/CEFACT codes of weights and volumes to names that the quantity grammar knows.
var unitNamesByCode = map[string]string{
	"grm": "g", "kgm": "kg", "onz": "oz", "lbr": "lb", "mlt": "ml", "clt": "cl", "dlt": "dl", "ltr": "l", "oza": "fl oz",
}

var (
	pieceUnitCodes  = []string{"c62", "h87", "ea", "pce", "ct"}
	periodUnitCodes = []string{"day", "wee", "mon", "qan", "ann"}
)

// extractMarkupStatements returns the terms of the main product's offers in structured data.
func (e *extractor) extractMarkupStatements() []termsStatement {
	var statements []termsStatement

	offerCount := 0

	for _, item := range e.mainItems {
		members := slices.Concat([]*htmldoc.Item{item}, item.FindItems("hasVariant"), item.FindItems("model"))

		for _, product := range members[:min(len(members), maxVariants)] {
			offers := listOfferItems(product)

			offerCount += len(offers)
			if offerCount > maxOffers {
				return statements
			}

			statements = append(statements, e.extractProductStatements(product, offers, len(members) == 1)...)
		}
	}

	return statements
}

func (e *extractor) extractProductStatements(product *htmldoc.Item, offers []*htmldoc.Item, isWholeProduct bool) []termsStatement {
	offers = slices.DeleteFunc(offers, func(offer *htmldoc.Item) bool {
		return offer.Node != nil && !e.layout.IsInMainProduct(offer.Node) || !isPublicSale(offer) || isSecondHand(offer)
	})

	hasOrdinaryOffer := slices.ContainsFunc(offers, func(offer *htmldoc.Item) bool {
		return !isBulkOffer(offer) && !e.isSubscriptionOffer(offer)
	})

	var statements []termsStatement

	for _, offer := range offers {
		hasTerms := offer.FindProperty("priceSpecification", "eligibleQuantity", "shippingDetails").Name != ""
		if !hasTerms || hasOrdinaryOffer && isBulkOffer(offer) {
			continue
		}

		variant := e.convertOfferToVariant(offer)
		if len(offers) == 1 || !isWholeProduct {
			variant.SKU = cmp.Or(variant.SKU, extractSKU(product))
			variant.GTIN = cmp.Or(variant.GTIN, extractGTIN(product))
			variant.Name = cmp.Or(e.deriveVariantName(product.Text("name")), variant.Name)
		}

		terms := e.extractOfferTerms(offer, variant.PriceState)
		if hasOrdinaryOffer && terms.IsSubscriptionOnly {
			terms = VariantTerms{SubscriptionPrice: terms.SubscriptionPrice}
		}

		if !terms.IsEmpty() {
			statements = append(statements, termsStatement{variant: variant, terms: terms, isOnlyOffer: isWholeProduct && len(offers) == 1})
		}
	}

	return statements
}

func (e *extractor) extractOfferTerms(offer *htmldoc.Item, state model.PriceState) VariantTerms {
	terms := VariantTerms{ShippingRates: e.extractShippingRates(offer)}
	terms.Price = state.Price
	terms.MinQuantity = parseMinQuantity(offer.FindItem("eligibleQuantity").Text("minValue"))

	if unit := offer.FindItem("eligibleQuantity"); parseUnit(unit).Unit != model.UnitCount && unit.Text("unitCode") != "" {
		terms.MinQuantity = 0 // a weight or a length
	}

	subscriptionPrice := e.findSubscriptionPrice(offer)
	terms.IsSubscriptionOnly = e.isSubscriptionOffer(offer)

	// A much lower recurring amount is an installment or a service fee, and a higher one covers several deliveries.
	isPerDelivery := subscriptionPrice.Units()*2 >= state.Price.Units() && !subscriptionPrice.IsGreaterThan(state.Price)
	if terms.IsSubscriptionOnly || isPerDelivery {
		terms.SubscriptionPrice = subscriptionPrice
	}

	for _, specification := range listSpecifications(offer) {
		terms.Quantity = cmp.Or(terms.Quantity, e.extractSpecifiedQuantity(specification, state))
	}

	return terms
}

func listSpecifications(offer *htmldoc.Item) []*htmldoc.Item {
	specifications := offer.FindItems("priceSpecification")
	return specifications[:min(len(specifications), maxSpecifications)]
}

// findSubscriptionPrice returns the lowest recurring price of offer in its currency, which may be unknown.
func (e *extractor) findSubscriptionPrice(offer *htmldoc.Item) model.Amount {
	var lowest model.Amount

	for _, specification := range listSpecifications(offer) {
		if !isSubscriptionSpecification(specification) {
			continue
		}

		currencyCode := offer.Text("priceCurrency")
		amount := e.parseMarkupPrice(specification.FindProperty("price")).Amount
		hasSameCurrency := currencyCode == "" || cmp.Or(specification.Text("priceCurrency"), currencyCode) == currencyCode

		if hasSameCurrency && amount.IsPositive() && amount.Compare(lowest) < 0 {
			lowest = amount
		}
	}

	return lowest
}

func isSubscriptionSpecification(specification *htmldoc.Item) bool {
	if component := specification.EnumValue("priceComponentType"); component != "" {
		return component == "subscription"
	}

	unitCode := cmp.Or(specification.EnumValue("unitCode"), specification.FindItem("referenceQuantity").EnumValue("unitCode"))
	isBilledPeriodically := slices.Contains(periodUnitCodes, unitCode) || specification.FindProperty("billingDuration").Name != ""

	return specification.EnumValue("priceType") == "subscription" || isBilledPeriodically
}

// isSubscriptionOffer reports whether offer has a recurring price, and no other.
func (e *extractor) isSubscriptionOffer(offer *htmldoc.Item) bool {
	subscriptionPrice := e.findSubscriptionPrice(offer)
	if !subscriptionPrice.IsKnown() || len(e.extractPriceSpecifications(offer, "")) > 0 {
		return false
	}

	stated := e.parseMarkupPrice(offer.FindProperty("price", "lowPrice")).Amount

	return !stated.IsPositive() || stated == subscriptionPrice
}

// extractSpecifiedQuantity reads both forms of referenceQuantity. With a valueReference it is the content itself,
// as Google defines it. Otherwise it is the quantity that the specification's price buys.
func (e *extractor) extractSpecifiedQuantity(specification *htmldoc.Item, state model.PriceState) model.StatedQuantity {
	reference := specification.FindItem("referenceQuantity")
	if reference.FindItem("valueReference") != nil {
		return model.NewStatedQuantity(parseQuantitativeValue(reference))
	}

	unitPrice := e.buildMarkupPrice(specification.FindProperty("price"), specification.Text("priceCurrency"))
	isCurrent := slices.Contains(currentPriceTypes[:2], specification.EnumValue("priceType"))
	isComparable := cmp.Or(unitPrice.currency, state.Currency) == state.Currency && specification.EnumValue("valueAddedTaxIncluded") != "false"
	isRestricted := isBulkOffer(specification) || specification.FindProperty("validForMemberTier", "priceComponentType").Name != ""

	if !isCurrent || !isComparable || isRestricted {
		return model.StatedQuantity{}
	}

	referenceQuantity := parseUnit(specification)
	if reference != nil {
		referenceQuantity = parseQuantitativeValue(reference)
	}

	return model.InferStatedQuantity(state.Price, unitPrice.amount, referenceQuantity, state.Currency)
}

func parseQuantitativeValue(item *htmldoc.Item) model.Quantity {
	result := parseUnit(item)
	result.Amount *= parseNumber(cmp.Or(item.Text("value"), "1"))

	return result
}

// parseUnit returns one unit of the unitCode or unitText of item, or the zero value.
func parseUnit(item *htmldoc.Item) model.Quantity {
	code := item.EnumValue("unitCode")
	if slices.Contains(pieceUnitCodes, code) {
		return model.Quantity{Amount: 1, Unit: model.UnitCount}
	}

	return cmp.Or(quantity.LookupUnit(cmp.Or(unitNamesByCode[code], code)), quantity.LookupUnit(item.Text("unitText")))
}

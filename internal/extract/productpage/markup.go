package productpage

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/layout"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// offerSet holds the variants that one source lists.
type offerSet struct {
	source   Source
	variants []model.Variant
	options  []string
}

func (o offerSet) hasPrice() bool {
	return slices.ContainsFunc(o.variants, func(variant model.Variant) bool { return variant.Price.IsPositive() })
}

const (
	maxVariants = 2500            // Shopify allows 2,048
	maxOffers   = 2 * maxVariants // per page
)

// extractMarkupOffers returns one offer set per syntax. Some shops write a separate Product item for each variant.
func (e *extractor) extractMarkupOffers() []offerSet {
	var sets []offerSet
	for _, item := range e.mainItems {
		variants := e.extractVariants(item)
		source := Source(item.Syntax)
		index := slices.IndexFunc(sets, func(set offerSet) bool { return set.source == source })

		switch {
		case index < 0:
			sets = append(sets, offerSet{source: source, variants: variants, options: extractOptionNames(item)})
		case !sets[index].hasPrice():
			sets[index].variants = variants
		case len(variants) == 1 && variants[0].Price.IsKnown() && isDistinctVariant(variants[0], sets[index].variants):
			sets[index].variants = append(sets[index].variants, variants...)
		}
	}

	return append(sets, e.extractOrphanOffers(), e.extractMetaTagOffers())
}

// isDistinctVariant distinguishes another variant from a plugin's duplicate description of a known one.
func isDistinctVariant(variant model.Variant, known []model.Variant) bool {
	return variant.SKU != "" && !slices.ContainsFunc(known, func(other model.Variant) bool {
		return other.SKU == "" || other.SKU == variant.SKU
	})
}

// extractOrphanOffers returns an Offer item outside any product, or a microdata price outside any offer.
func (e *extractor) extractOrphanOffers() offerSet {
	offers := e.structuredData.FilterByType("Offer", "AggregateOffer")
	for _, offer := range offers {
		hasUntypedParent := offer.Parent == nil || len(offer.Parent.Types) == 0
		hasValidParent := hasUntypedParent || offer.Parent.HasType("WebPage", "ItemPage") || slices.Contains(e.mainItems, offer.Parent)

		if e.isMainProductOffer(offer) && isPublicSale(offer) && hasValidParent {
			return offerSet{source: Source(offer.Syntax), variants: []model.Variant{e.convertOfferToVariant(offer)}}
		}
	}

	if e.elements.orphanPrice == nil || len(offers) > 0 {
		return offerSet{}
	}

	priceProperty := htmldoc.Property{Text: htmldoc.Attr(e.elements.orphanPrice, "content")}

	priceState := model.PriceState{Price: e.parseMarkupPrice(priceProperty).Amount}
	if e.elements.orphanCurrency != nil {
		priceState.Currency = price.ParseCurrency(htmldoc.Attr(e.elements.orphanCurrency, "content"), e.currencyHints)
	}

	return offerSet{source: Source(htmldoc.Microdata), variants: []model.Variant{{PriceState: priceState}}}
}

func (e *extractor) isMainProductOffer(offer *htmldoc.Item) bool {
	if offer.Node != nil {
		return e.layout.IsInMainProduct(offer.Node)
	}

	return slices.Contains(e.mainItems, offer.FindItem("itemOffered"))
}

func (e *extractor) extractMetaTagOffers() offerSet {
	parseAmount := func(names ...string) model.Amount {
		return e.parseMarkupPrice(htmldoc.Property{Text: e.document.Meta(names...)}).Amount
	}

	priceState := model.PriceState{
		Price:          parseAmount("product:price:amount", "og:price:amount", "product:price", "og:price", "og:product:price:amount"),
		CompareAtPrice: parseAmount("product:original_price:amount", "og:price:standard_amount"),
		Currency:       price.ParseCurrency(e.document.Meta("product:price:currency", "og:price:currency"), e.currencyHints),
	}

	salePrice := parseAmount("product:sale_price:amount")
	if salePrice.IsPositive() {
		priceState.CompareAtPrice = priceState.Price
		priceState.Price = salePrice
	}

	variant := model.Variant{PriceState: priceState}
	variant.Stock, variant.Backorder = parseAvailability(e.document.Meta("product:availability", "og:availability"))

	return offerSet{source: SourceMetaTags, variants: []model.Variant{variant}}
}

func extractOptionNames(group *htmldoc.Item) []string {
	var options []string
	for _, value := range group.FindProperties("variesBy") {
		if name := htmldoc.TrimVocabularyPrefix(value.NormalizedText()); name != "" {
			options = append(options, name)
		}
	}

	return options
}

// linkVariantsToGroups adds to each ProductGroup without hasVariant the products that refer to it.
func linkVariantsToGroups(data htmldoc.StructuredData) {
	groupsByID := map[string]*htmldoc.Item{}
	needsVariants := map[*htmldoc.Item]bool{}
	for _, group := range data.FilterByType("ProductGroup") {
		needsVariants[group] = group.FindItem("hasVariant") == nil
		if group.Text("productGroupID") != "" {
			groupsByID[group.Text("productGroupID")] = group
		}
	}

	if len(needsVariants) == 0 {
		return
	}

	for _, item := range data.FilterByType("Product") {
		group := cmp.Or(item.FindItem("isVariantOf"), groupsByID[item.Text("inProductGroupWithID")])
		if needsVariants[group] && group != item && len(group.Properties) < maxOffers {
			group.Properties = append(group.Properties, htmldoc.Property{Name: "hasVariant", Item: item})
		}
	}
}

func (e *extractor) extractVariants(product *htmldoc.Item) []model.Variant {
	var variants []model.Variant
	members := slices.Concat(product.FindItems("hasVariant"), product.FindItems("model"))
	options := append(extractOptionNames(product), "color", "size")

	for _, member := range members[:min(len(members), maxVariants)] {
		offers := e.extractProductOffers(member)
		if len(offers) > 0 {
			variant := findCheapestVariant(offers)
			variant.Name = cmp.Or(e.deriveVariantName(member.Text("name")), joinOptionValues(member, options))
			variants = append(variants, variant)
		}
	}

	if len(variants) == 0 {
		return e.extractProductOffers(product)
	}

	return variants
}

func joinOptionValues(product *htmldoc.Item, options []string) string {
	const maxOptions = 8

	var values []string
	for _, option := range options[:min(len(options), maxOptions)] {
		if value := product.Text(option); value != "" && !slices.Contains(values, value) {
			values = append(values, value)
		}
	}

	return joinVariantName(values)
}

// deriveVariantName removes the product's title from the start of name.
func (e *extractor) deriveVariantName(name string) string {
	name = strings.TrimLeft(strings.TrimPrefix(name, e.Title), " -–—,:|/")
	if name == "Default Title" {
		return ""
	}

	return name
}

// extractProductOffers returns the offers of product. Second-hand, bulk and subscription offers count only if there are no others.
func (e *extractor) extractProductOffers(product *htmldoc.Item) []model.Variant {
	if e.parsedOfferCount >= maxOffers {
		return nil
	}

	var offers, fallbackOffers []model.Variant
	for _, offer := range listOfferItems(product) {
		e.parsedOfferCount++
		isOutsideProduct := offer.Node != nil && !e.layout.IsInMainProduct(offer.Node)

		if e.parsedOfferCount > maxOffers || isOutsideProduct || !isPublicSale(offer) {
			continue
		}

		variant := e.convertOfferToVariant(offer)
		if isSecondHand(offer) || isBulkOffer(offer) || e.isSubscriptionOffer(offer) {
			fallbackOffers = append(fallbackOffers, variant)
		} else {
			offers = append(offers, variant)
		}
	}

	if len(offers) == 0 {
		offers = fallbackOffers
	}

	if len(offers) == 1 {
		offers[0].SKU = cmp.Or(offers[0].SKU, extractSKU(product))
		offers[0].GTIN = cmp.Or(offers[0].GTIN, extractGTIN(product))
	}

	return offers
}

func listOfferItems(product *htmldoc.Item) []*htmldoc.Item {
	var items []*htmldoc.Item
	for _, offer := range slices.Concat(product.FindItems("offers"), product.FindItems("offerDetails")) {
		if len(items) >= maxVariants {
			break
		}

		nestedOffers := offer.FindItems("offers")
		if slices.ContainsFunc(nestedOffers, hasPriceProperty) {
			items = append(items, nestedOffers...)
		} else {
			items = append(items, offer)
		}
	}

	if len(items) == 0 && product.Text("price") != "" {
		return []*htmldoc.Item{product}
	}

	return items[:min(len(items), maxVariants)]
}

func hasPriceProperty(offer *htmldoc.Item) bool {
	return offer.FindProperty("price", "priceSpecification").Name != ""
}

func (e *extractor) convertOfferToVariant(offer *htmldoc.Item) model.Variant {
	offeredItem := offer.FindItem("itemOffered")
	variant := model.Variant{
		Name:       e.deriveVariantName(cmp.Or(offer.Text("name"), offeredItem.Text("name"))),
		SKU:        cmp.Or(extractSKU(offer), extractSKU(offeredItem)),
		GTIN:       cmp.Or(extractGTIN(offer), extractGTIN(offeredItem)),
		PriceState: e.extractOfferPriceState(offer),
	}

	if e.parseMarkupPrice(offer.FindProperty("highPrice")).Amount.IsGreaterThan(variant.Price) && offer.Text("price") == "" {
		e.rangeLowPrice = variant.Price
	}

	availability := cmp.Or(offer.EnumValue("availability"), offer.Parent.EnumValue("availability"))
	variant.Stock, variant.Backorder = parseAvailability(availability)

	offerURL := e.document.ResolveURL(offer.FindProperty("url").Text)
	if offerURL != nil && offer.Text("url") != "" && offerURL.Host == e.document.URL.Host {
		if offerURL.RequestURI() != e.document.URL.RequestURI() && offerURL.Scheme == e.document.URL.Scheme {
			variant.Link = offerURL.String()
		}

		variant.ID = offerURL.Query().Get("variant")
	}

	return variant
}

// parseMarkupPrice parses a price property, which should be a plain decimal but often has a localized format.
func (e *extractor) parseMarkupPrice(value htmldoc.Property) price.Mention {
	if value.Item != nil {
		value = value.Item.FindProperty("value", "amount", "price")
	}

	const maxPriceBytes = 200
	if value.Text == "" || value.Text[0] == '-' || len(value.Text) > maxPriceBytes {
		return price.Mention{}
	}

	decimal := price.ParseDecimal(value.Text)
	localized := price.Parse(value.Text, e.currencyHints)

	// "12.500" is 12.5 as a decimal and 12500 in many locales, so the visible price decides.
	switch {
	case !decimal.IsKnown():
		return localized
	case decimal == localized.Amount, e.isPriceVisible(decimal):
		return price.Mention{Amount: decimal}
	case e.isPriceVisible(localized.Amount):
		return localized
	case value.IsNumber:
		return price.Mention{Amount: decimal}
	default:
		return price.Mention{}
	}
}

// parseAvailability parses a schema.org ItemAvailability or its Open Graph equivalent. Some shops write their own words.
func parseAvailability(availability string) (stock model.Stock, isBackorder bool) {
	name := separatorRemover.Replace(htmldoc.TrimVocabularyPrefix(availability))

	switch strings.ToLower(name) {
	case "instock", "limitedavailability", "onlineonly", "available":
		return model.InStock, false
	case "backorder", "preorder", "presale", "madetoorder", "availablefororder":
		return model.InStock, true
	case "outofstock", "soldout", "discontinued", "oos", "reserved":
		return model.OutOfStock, false
	default:
		return layout.ParseStockStatement(availability), false
	}
}

var separatorRemover = strings.NewReplacer(" ", "", "_", "", "-", "")

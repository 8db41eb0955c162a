package index

import (
	"math"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxCategories = 64
	// deduplicationWindow is the number of preceding values that appendIfNotRecent compares with.
	deduplicationWindow = 32
)

// PopulateDocument converts listing to document, and reuses the document's slices.
// A change to its output requires a new documentFormatVersion.
func PopulateDocument(document *segment.Document, listing *model.Listing) {
	listing = removeHiddenLabels(listing)
	offers := listing.ListedOffers()

	*document = segment.Document{
		ProductNumber:   listing.Number,
		GroupKey:        computeGroupKey(listing.ProductGroupID),
		ShopID:          listing.Shop.MarketID,
		Currency:        FindCurrency(listing),
		Languages:       detectLanguages(listing.Shop.Language, listing.Title),
		Title:           listing.Title,
		TitleParts:      listing.Facts.TitleParts,
		Brand:           model.SanitizeLine(listing.BestBrand()),
		Categories:      document.Categories[:0],
		Keywords:        appendKeywords(document.Keywords[:0], listing, offers),
		Tags:            listing.Tags,
		Description:     htmldoc.StripTags(listing.Description),
		FilterTerms:     document.FilterTerms[:0],
		Offers:          AppendOffers(document.Offers[:0], listing),
		Variants:        document.Variants[:0],
		OfferDetails:    document.OfferDetails[:0],
		OfferAttributes: document.OfferAttributes[:0],
		StoredFields:    encodeStoredFields(document.StoredFields, listing),
	}

	if document.Brand != "" {
		document.FilterTerms = append(document.FilterTerms, formatFilterTerm(brandFilterPrefix, document.Brand))
	}

	if listing.ProductGroupID != "" {
		document.FilterTerms = append(document.FilterTerms, groupFilterPrefix+listing.ProductGroupID)
	}

	addCategories(document, listing)
	addOfferDetails(document, &document.MarketDocument, listing)

	for _, collection := range listing.Facts.ExcludedCollections {
		document.FilterTerms = append(document.FilterTerms, formatFilterTerm(excludedCollectionFilterPrefix, collection))
	}

	for i := range offers {
		variant := buildVariant(&offers[i])
		document.Variants = append(document.Variants, variant)
		document.FilterTerms = appendIfNotRecent(document.FilterTerms, variant.MeasureTerm)
	}
}

// removeHiddenLabels returns a shallow copy of listing without the tags and categories by which its shop hides it.
func removeHiddenLabels(listing *model.Listing) *model.Listing {
	published := *listing
	published.Tags = validation.RemoveHiddenLabels(listing.Tags)
	published.Categories = validation.RemoveHiddenLabels(listing.Categories)

	return &published
}

func buildVariant(offer *model.Offer) segment.Variant {
	variant := segment.Variant{ID: offer.ID, Name: offer.Name, SKU: offer.SKU, GTIN: offer.BestGTIN()}

	quantity := offer.Facts.Quantity
	if quantity != nil && quantity.Unit != model.UnitCount {
		variant.MeasureTerm = string(analysis.AppendMeasureTerm(nil, quantity.Amount, []byte(quantity.Unit)))
	}

	return variant
}

// FindCurrency returns the currency under which a product is indexed: the first known one of its listed offers.
func FindCurrency(listing *model.Listing) model.Currency {
	for i := range listing.Offers {
		offer := &listing.Offers[i]
		if !offer.Listed {
			break
		}

		if offer.Currency != "" {
			return offer.Currency
		}
	}

	return ""
}

// detectLanguages also inspects the title, because many German shops leave their theme's language set to English.
func detectLanguages(shopLanguage, title string) analysis.Languages {
	languages := analysis.ParseLanguage(shopLanguage)

	// Turkish also has ö and ü.
	if !strings.HasPrefix(shopLanguage, "tr") && strings.ContainsAny(title, "äöüßÄÖÜ") {
		languages |= analysis.German
	}

	return languages
}

// addCategories adds the derived categories and the shop's own. A shadowed one is only searchable text.
func addCategories(document *segment.Document, listing *model.Listing) {
	for _, name := range listing.Facts.Categories {
		addCategory(document, name)
	}

	for _, name := range listing.Categories {
		if slices.Contains(listing.Facts.ShadowedCategories, name) {
			document.Keywords = append(document.Keywords, name)
		} else {
			addCategory(document, name)
		}
	}
}

func addCategory(document *segment.Document, name string) {
	name = model.SanitizeLine(name)
	filterTerm := formatFilterTerm(categoryFilterPrefix, name)

	if name != "" && len(document.Categories) < maxCategories && !slices.Contains(document.FilterTerms, filterTerm) {
		document.Categories = append(document.Categories, name)
		document.FilterTerms = append(document.FilterTerms, filterTerm)
	}
}

func appendKeywords(keywords []string, listing *model.Listing, offers []model.Offer) []string {
	for i := range offers {
		for option := range strings.SplitSeq(offers[i].Name, model.OptionSeparator) {
			keywords = appendIfNotRecent(keywords, option)
		}
	}

	keywords = append(keywords, listing.Tags...)

	// The canonical names find a product in any spelling or language.
	for _, name := range [...]string{listing.Facts.SharedAttributes.Flavor, listing.Facts.SharedAttributes.Origin} {
		keywords = appendIfNotRecent(keywords, name)
	}

	for _, attribute := range listing.Attributes {
		keywords = appendIfNotRecent(keywords, attribute.Value)
	}

	for i := range offers {
		keywords = appendIfNotRecent(keywords, offers[i].SKU)
		keywords = appendIfNotRecent(keywords, offers[i].BestGTIN())
	}

	return keywords
}

// appendIfNotRecent skips empty and recently added values, so that ten sizes in red do not raise the term frequency
// of "red".
func appendIfNotRecent(values []string, value string) []string {
	recentValues := values[max(0, len(values)-deduplicationWindow):]
	if value == "" || slices.Contains(recentValues, value) {
		return values
	}

	return append(values, value)
}

// AppendOffers appends the indexed form of each listed offer of listing, in order.
func AppendOffers(indexedOffers []segment.Offer, listing *model.Listing) []segment.Offer {
	offers := listing.ListedOffers()
	currency := FindCurrency(listing)
	ratingKey := encodeRatingKey(listing.BestRating())

	for i := range offers {
		offer := &offers[i]
		indexed := segment.Offer{
			Price:     segment.NoPrice,
			Stock:     offer.Stock,
			RatingKey: ratingKey,
			IsRanked:  offer.IsRanked(),
		}

		if quantity := offer.Facts.Quantity; quantity != nil {
			indexed.Unit = segment.EncodeUnit(quantity.Unit)
			indexed.Size = float32(quantity.Amount)
		}

		// A document has one currency. A price in another currency is not comparable, and counts as unknown.
		if offer.Price.IsKnown() && offer.Currency == currency && !offer.IsSubscriptionOnly() {
			indexed.Price = offer.Price.Units()
			indexed.UnitPrice = offer.UnitPrice().Units()
			indexed.ProteinPrice = offer.ProteinPrice(listing.Facts.Nutrition).Units()
			indexed.CreatinePrice = uint32(min(offer.CreatinePrice().Units(), math.MaxUint32))
			indexed.ServingPrice = uint32(min(offer.ServingPrice(listing.Facts.Nutrition).Units(), math.MaxUint32))
		}

		if reduction := offer.Facts.Reduction; reduction != nil && indexed.IsRanked && indexed.Price > 0 {
			indexed.DiscountPercent = uint8(offer.RealDiscountPercent(reduction.ExpiresAt))
			if indexed.DiscountPercent > 0 {
				indexed.DroppedAt = segment.EncodeTime(reduction.StartedAt)
				indexed.DiscountExpiresAt = segment.EncodeTime(reduction.ExpiresAt)
			}
		}

		indexedOffers = append(indexedOffers, indexed)
	}

	return indexedOffers
}

// encodeRatingKey orders ratings by value and then by count, in few enough bits to be exact in a float32.
func encodeRatingKey(rating *model.Rating) uint32 {
	const (
		maxValue      = 5
		countBitCount = 15
		maxCount      = 1<<countBitCount - 1
	)

	// The negated comparison also rejects NaN.
	if rating == nil || !(rating.Value > 0) {
		return 0
	}

	hundredths := math.Round(min(rating.Value, maxValue) * 100)

	key := uint32(hundredths) << countBitCount
	if rating.Count != nil {
		key += uint32(min(max(*rating.Count, 0), maxCount))
	}

	return key
}

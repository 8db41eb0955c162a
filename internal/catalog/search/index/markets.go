package index

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// appendIndexedViews appends the views of listing in the active markets that list it.
func appendIndexedViews(views []*model.Listing, listing *model.Listing) []*model.Listing {
	for _, view := range listing.ListMarkets() {
		if view.IsPublished() && !view.Shop.IsDropped {
			views = append(views, view)
		}
	}

	return views
}

// addFurtherMarkets adds the offers of views to document, which was populated from first.
func addFurtherMarkets(document *segment.Document, first *model.Listing, views []*model.Listing) {
	for _, view := range views {
		market := segment.MarketDocument{
			ShopID:       view.Shop.MarketID,
			Currency:     FindCurrency(view),
			Offers:       AppendOffers(nil, view),
			StoredFields: encodeMarketFields(first, view),
		}

		addOfferDetails(document, &market, view)

		for i := range view.ListedOffers() {
			variant := buildVariant(&view.Offers[i])
			market.Variants = append(market.Variants, variant)

			// A variant that the first market lacks, or names differently, must be searchable too.
			if i >= len(document.Variants) || document.Variants[i] != variant {
				addMissingVariantTerms(document, variant)
			}
		}

		document.FurtherMarkets = append(document.FurtherMarkets, market)
	}
}

func addMissingVariantTerms(document *segment.Document, variant segment.Variant) {
	document.FilterTerms = appendIfNotRecent(document.FilterTerms, variant.MeasureTerm)

	for _, keyword := range slices.Concat(strings.Split(variant.Name, model.OptionSeparator), []string{variant.SKU, variant.GTIN}) {
		document.Keywords = appendIfNotRecent(document.Keywords, keyword)
	}
}

// encodeMarketFields returns the stored fields of a further market, which replace those of the first.
func encodeMarketFields(first, view *model.Listing) segment.StoredFields {
	stored := model.Listing{URL: view.URL, Offers: view.ListedOffers()}
	reference := model.Listing{URL: first.URL, Offers: first.ListedOffers(), AddedAt: first.AddedAt}

	return encodeFields(segment.StoredFields{}, func(c *codec) { c.codeMarketFields(&stored, &reference) })
}

// decodeMarketFields changes listing from the first market to a further one.
func decodeMarketFields(fields segment.StoredFields, listing *model.Listing) {
	first := model.Listing{URL: listing.URL, Offers: listing.Offers, AddedAt: listing.AddedAt}
	listing.Offers = nil

	newDecoder(fields).codeMarketFields(listing, &first)
}

func (c *codec) codeMarketFields(listing, first *model.Listing) {
	c.codeIdentifier(&listing.URL, first.URL)
	c.codeOffers(&listing.Offers, first.Offers, &model.Offer{Since: first.AddedAt})
}

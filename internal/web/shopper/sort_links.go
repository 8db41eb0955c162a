package shopper

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
)

// buildSortLinks returns links to the current sort order and to those for which the results have data.
func (r *pageRequest) buildSortLinks(query *search.Query, results *listing.Results) []optionLink {
	hasHit := func(predicate func(listing.Hit) bool) bool { return slices.ContainsFunc(results.Hits, predicate) }

	options := []struct {
		sort         search.Sort
		isApplicable bool
	}{
		{search.SortByRelevance, true},
		{search.SortByPrice, true},
		{search.SortByTotalPrice, hasHit(func(hit listing.Hit) bool { return hit.TotalPrice.IsKnown() })},
		{search.SortByUnitPrice, len(results.Facets.Sizes) > 0},
		{search.SortByServingPrice, hasHit(func(hit listing.Hit) bool { return hit.ServingPrice.IsKnown() })},
		{search.SortByProteinPrice, hasHit(func(hit listing.Hit) bool { return hit.ProteinPrice.IsKnown() })},
		{search.SortByCreatinePrice, hasHit(func(hit listing.Hit) bool { return hit.CreatinePrice.IsKnown() })},
		{search.SortByRating, hasHit(func(hit listing.Hit) bool { return hit.Rating != nil })},
		{search.SortByDiscount, len(results.Facets.Discounts) > 0},
		{search.SortByNewestDrop, query.MinDiscount > 0},
	}

	currentSort := cmp.Or(query.Sort, search.SortByRelevance)

	var links []optionLink
	for _, option := range options {
		if option.sort == currentSort || option.isApplicable {
			links = append(links, optionLink{
				Page:    r.pageURL.withParameter("sort", string(option.sort)).String(),
				Text:    r.T("sort." + string(option.sort)),
				Current: option.sort == currentSort,
			})
		}
	}

	return links
}

// hasComparableShipping is false for a brief listing, which an order with shipping omits.
func hasComparableShipping(entry *offerView) bool {
	return entry.Shipping.IsKnown() && !entry.Product.Shop.IsBrief
}

// buildShippingLinks returns the links that order a list without and with shipping, or nil if no entry's shipping is known.
func (r *pageRequest) buildShippingLinks(entries []*offerView) []optionLink {
	isIncluded := r.pageURL.Has("shipping")
	if !isIncluded && !slices.ContainsFunc(entries, hasComparableShipping) {
		return nil
	}

	return []optionLink{
		{Page: r.pageURL.withoutParameters("shipping").String(), Text: r.T("list.without_shipping"), Current: !isIncluded},
		{Page: r.pageURL.withParameter("shipping", "true").String(), Text: r.T("list.with_shipping"), Current: isIncluded},
	}
}

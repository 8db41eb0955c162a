package shopper

import (
	"net/url"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

type filterGroup struct {
	Title                 string
	Links, CollapsedLinks []optionLink
}

func (r *pageRequest) buildFilterGroups(results *listing.Results) []filterGroup {
	const maxVisibleLinks = 6

	var groups []filterGroup
	addGroup := func(name string, values []search.FacetValue) {
		// Omit filters that match no result or all results.
		values = slices.DeleteFunc(slices.Clone(values), func(value search.FacetValue) bool {
			return value.Count == 0 || value.Count >= results.Total
		})

		links := buildFacetLinks(values, func(value string) optionLink {
			return optionLink{Page: r.pageURL.withParameter(name, value).String(), Text: r.formatFilterLabel(name, value, "")}
		})

		if visibleCount := min(len(links), maxVisibleLinks); visibleCount > 0 {
			groups = append(groups, filterGroup{
				Title:          r.T("filter." + name),
				Links:          links[:visibleCount],
				CollapsedLinks: links[visibleCount:],
			})
		}
	}

	var discounts, sizes []search.FacetValue
	for _, discount := range results.Facets.Discounts {
		discounts = append(discounts, search.FacetValue{Value: strconv.Itoa(discount.Min), Count: discount.Count})
	}

	for _, size := range results.Facets.Sizes {
		sizes = append(sizes, search.FacetValue{Value: encodeSizeFacet(size), Count: size.Count})
	}

	addGroup("in_stock", []search.FacetValue{{Value: "true", Count: countInStock(results.Facets)}})
	addGroup("discount", discounts)
	addGroup("category", r.selectCategories(results.Facets))
	addGroup("brand", results.Facets.Brands)
	addGroup("flavor", results.Facets.Flavors)
	addGroup("origin", results.Facets.Origins)
	addGroup("roast", results.Facets.Roasts)
	addGroup("process", results.Facets.Processes)
	addGroup("size", sizes)
	addGroup("shop", results.Facets.Shops)
	addGroup("currency", results.Facets.Currencies)

	return groups
}

func countInStock(facets *search.Facets) int {
	for _, stock := range facets.Stock {
		if stock.Value == model.InStock.String() {
			return stock.Count
		}
	}

	return 0
}

type priceFilter struct {
	Page, Min, Max string
	HiddenFields   url.Values // the other filters
	Currency       model.Currency
	Ranges         []optionLink
}

// buildPriceFilter returns nil if there are no price facets, as with mixed currencies.
func (r *pageRequest) buildPriceFilter(facets *search.Facets) *priceFilter {
	if len(facets.Prices) == 0 {
		return nil
	}

	baseURL := r.pageURL.withoutParameters("min_price", "max_price")
	filter := &priceFilter{
		Page:         baseURL.Path,
		Min:          r.formatDecimalField("min_price"),
		Max:          r.formatDecimalField("max_price"),
		HiddenFields: baseURL.Values,
		Currency:     facets.Prices[0].Currency,
	}

	for _, bucket := range facets.Prices {
		minText := r.Locale.FormatCompactMoney(bucket.Min, bucket.Currency)
		text := minText + " – " + r.Locale.FormatMoney(bucket.Max, bucket.Currency)

		if !bucket.Max.IsKnown() {
			text = r.T("filter.min_price", "Price", minText)
		}

		rangeURL := baseURL.withPriceRange(bucket.Min, bucket.Max, bucket.Currency)
		filter.Ranges = append(filter.Ranges, optionLink{Page: rangeURL.String(), Text: text, Count: bucket.Count})
	}

	return filter
}

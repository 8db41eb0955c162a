package shopper

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

var filterParameterNames = []string{
	"category", "brand", "shop", "flavor", "origin", "roast", "process", "in_stock", "discount", "size", "currency", "min_price", "max_price",
}

// applyToQuery copies the search text, filters and sort order from the URL to query.
// It returns apperr.Invalid for the first malformed filter.
func (u pageURL) applyToQuery(query *search.Query) error {
	query.Text = strings.TrimSpace(u.Get("q"))
	query.Sort = cmp.Or(search.Sort(u.Get("sort")), query.Sort)
	query.WithShipping = u.Has("shipping")
	query.Flavors = u.Values["flavor"]
	query.Origins = u.Values["origin"]
	query.Roasts = u.Values["roast"]
	query.Processes = u.Values["process"]

	// The page's own subject cannot be replaced.
	for name, filter := range map[string]*[]string{"brand": &query.Brands, "category": &query.Categories, "shop": &query.Shops} {
		if len(*filter) == 0 {
			*filter = u.Values[name]
		}
	}

	query.InStock = query.InStock || u.Has("in_stock")
	query.Currency = model.ParseCurrency(u.Get("currency"))
	query.Size = parseSizeRange(u.Get("size"))
	query.MinPrice, query.MaxPrice = u.parsePriceRange()

	discount, discountErr := strconv.Atoi(u.Get("discount"))
	query.MinDiscount = max(query.MinDiscount, discount)

	return cmp.Or(
		u.checkParameterParsed("currency", query.Currency != "", "EUR"),
		u.checkParameterParsed("size", query.Size.Unit != "", "250-500g"),
		u.checkParameterParsed("min_price", query.MinPrice.IsKnown(), "12.50"),
		u.checkParameterParsed("max_price", query.MaxPrice.IsKnown(), "12.50"),
		u.checkParameterParsed("discount", discountErr == nil, "10"),
	)
}

// parsePriceRange returns the price bounds, swapped if they were entered in reverse order.
func (u pageURL) parsePriceRange() (minPrice, maxPrice model.Amount) {
	minPrice = model.ParseAmount(u.Get("min_price"))
	maxPrice = model.ParseAmount(u.Get("max_price"))
	if minPrice.IsGreaterThan(maxPrice) {
		return maxPrice, minPrice
	}

	return minPrice, maxPrice
}

func (u pageURL) checkParameterParsed(name string, isParsed bool, example string) error {
	if isParsed || !u.Has(name) {
		return nil
	}

	return apperr.Invalid.Errorf("%s: %q is not understood; write it like %s", name, u.Get(name), example)
}

func parseSizeRange(text string) search.SizeRange {
	sizeRange := model.ParseSizeRange(text)
	return search.SizeRange{Unit: sizeRange.Unit, Min: sizeRange.Min, Below: sizeRange.MaxExclusive}
}

func encodeSizeFacet(size search.SizeFacet) string {
	if size.Below == nil {
		return fmt.Sprintf("%.0f-%s", size.Min, size.Unit)
	}

	return fmt.Sprintf("%.0f-%.0f%s", size.Min, *size.Below, size.Unit)
}

// formatFilterLabel returns the label of the filter parameter name with the given value. A price bound is in currency.
func (r *pageRequest) formatFilterLabel(name, value string, currency model.Currency) string {
	switch name {
	case "category":
		return r.formatCategoryTitle(value)
	case "shop":
		if r.findShopTitle == nil {
			r.findShopTitle = r.siteView.NewShopTitleFinder(r.Context())
		}

		return r.findShopTitle(value)
	case "flavor", "origin", "roast", "process":
		return r.Locale.FormatAttribute(name, value)
	case "in_stock":
		return r.T("stock.in")
	case "size":
		return r.formatSizeRange(parseSizeRange(value))
	case "discount":
		if percent, _ := strconv.Atoi(value); percent > 1 {
			return r.T("filter.discount_from", "Percent", r.Locale.FormatPercent(percent))
		}

		return r.T("filter.discount_any")
	case "min_price", "max_price":
		return r.T("filter."+name, "Price", r.Locale.FormatCompactMoney(model.ParseAmount(value), currency))
	}

	return value
}

func (r *pageRequest) formatSizeRange(size search.SizeRange) string {
	from := r.Locale.FormatQuantity(model.Quantity{Amount: size.Min, Unit: size.Unit})
	below := r.Locale.FormatQuantity(model.Quantity{Amount: size.Below, Unit: size.Unit})
	switch {
	case size.Below == 0:
		return r.T("filter.size_from", "From", from)
	case size.Min == 0:
		return r.T("filter.size_below", "Below", below)
	}

	return r.T("filter.size_between", "From", from, "Below", below)
}

// buildActiveFilterLinks returns a link for each active filter, which removes that filter.
func (r *pageRequest) buildActiveFilterLinks(currency model.Currency) []optionLink {
	const maxValuesPerFilter = 8

	var links []optionLink
	for _, name := range filterParameterNames {
		values := r.pageURL.Values[name]
		for _, value := range values[:min(len(values), maxValuesPerFilter)] {
			links = append(links, optionLink{
				Page: r.pageURL.withoutParameterValue(name, value).String(),
				Text: r.formatFilterLabel(name, value, currency),
			})
		}
	}

	return links
}

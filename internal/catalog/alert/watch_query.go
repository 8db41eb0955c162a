package alert

import (
	"cmp"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// ParseWatch parses a watch from query parameters, which have the same names as those of a search.
// It does not validate the watch: it rejects only a malformed filter, which would otherwise be ignored silently.
func ParseWatch(query url.Values) (config.Watch, error) {
	watch := config.Watch{
		Kind:       query.Get("kind"),
		Currency:   model.Currency(query.Get("currency")),
		ProductID:  query.Get("product"),
		VariantID:  query.Get("variant"),
		Query:      model.SanitizeLine(query.Get("q")),
		Shops:      sanitizeValues(query["shop"]),
		Brands:     sanitizeValues(query["brand"]),
		Categories: sanitizeValues(query["category"]),
		Market:     query.Get("market"),
		Size:       query.Get("size"),
		MatchID:    model.SanitizeLine(query.Get("match")),
		Flavors:    sanitizeValues(query["flavor"]),
		Origins:    sanitizeValues(query["origin"]),
		Roasts:     sanitizeValues(query["roast"]),
		Processes:  sanitizeValues(query["process"]),
	}

	anyShop, err := strconv.ParseBool(cmp.Or(query.Get("any_shop"), "false"))
	if err != nil {
		return watch, apperr.Invalid.Errorf("any_shop: %q is neither true nor false", query.Get("any_shop"))
	}

	watch.AnyShop = anyShop

	// The form submits a target price with every kind.
	if watch.Kind == config.AlertBelow {
		watch.TargetPrice.Amount = model.ParseAmount(query.Get("below"))
	}

	minDiscountPercent, err := strconv.Atoi(cmp.Or(query.Get("discount"), "0"))
	watch.MinDiscountPercent = minDiscountPercent
	watch.MinPrice.Amount = model.ParseAmount(query.Get("min_price"))
	watch.MaxPrice.Amount = model.ParseAmount(query.Get("max_price"))

	isMinPriceMalformed := query.Get("min_price") != "" && !watch.MinPrice.IsKnown()
	isMaxPriceMalformed := query.Get("max_price") != "" && !watch.MaxPrice.IsKnown()
	if err != nil || isMinPriceMalformed || isMaxPriceMalformed {
		return watch, apperr.Invalid.Errorf("write min_price and max_price like 12.50, and discount like 10")
	}

	return watch, nil
}

// sanitizeValues reduces each value to one line and omits the empty ones.
func sanitizeValues(values []string) []string {
	var sanitized []string
	for _, value := range values {
		if line := model.SanitizeLine(value); line != "" {
			sanitized = append(sanitized, line)
		}
	}

	return sanitized
}

// DescribeWatch returns the filters of watch as one line of text for the operator.
func DescribeWatch(watch config.Watch) string {
	parameters := EncodeWatch(watch)
	parameters.Del("kind")
	encoded := strings.ReplaceAll(parameters.Encode(), "&", ", ")
	description, _ := url.QueryUnescape(encoded) // cannot fail on the output of Encode

	return cmp.Or(description, "everything")
}

// EncodeWatch returns watch as query parameters. It is the inverse of ParseWatch.
func EncodeWatch(watch config.Watch) url.Values {
	values := url.Values{
		"shop": watch.Shops, "brand": watch.Brands, "category": watch.Categories,
		"flavor": watch.Flavors, "origin": watch.Origins, "roast": watch.Roasts, "process": watch.Processes,
	}

	scalars := map[string]string{
		"kind":      watch.Kind,
		"below":     watch.TargetPrice.FormatDecimal(watch.Currency),
		"currency":  string(watch.Currency),
		"product":   watch.ProductID,
		"variant":   watch.VariantID,
		"match":     watch.MatchID,
		"q":         watch.Query,
		"market":    watch.Market,
		"min_price": watch.MinPrice.FormatDecimal(watch.Currency),
		"max_price": watch.MaxPrice.FormatDecimal(watch.Currency),
		"size":      watch.Size,
	}

	for name, value := range scalars {
		if value != "" {
			values.Set(name, value)
		}
	}

	if watch.AnyShop {
		values.Set("any_shop", "true")
	}

	if watch.MinDiscountPercent != 0 {
		values.Set("discount", strconv.Itoa(watch.MinDiscountPercent))
	}

	return values
}

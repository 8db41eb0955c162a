package merchantfeed

import (
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	titleSeparators = " -–|,:/"
	digits          = "0123456789"

	maxImagesPerItem = 100
)

// dropParentItem removes the item that some exports add for the group itself, with the group's lowest price.
func dropParentItem(items []feedItem) []feedItem {
	isVariant := func(item feedItem) bool { return item.fields[fieldGroupID] != "" }
	if !slices.ContainsFunc(items, isVariant) {
		return items[:1] // the other items are duplicates of its ID
	}

	return slices.DeleteFunc(items, func(item feedItem) bool { return !isVariant(item) })
}

func convertItemsToProduct(items []feedItem, baseURL *url.URL, market string, now time.Time) model.Product {
	titles := make([]string, len(items))
	for i := range items {
		titles[i] = platform.SanitizeEscapedLine(items[i].fields[fieldTitle])
	}

	firstItem := &items[0]
	titlePrefix := findCommonTitlePrefix(titles)
	options, details := buildOptionsAndDetails(items, baseURL)

	product := model.Product{
		Title:       strings.TrimRight(titlePrefix, titleSeparators),
		URL:         platform.ResolveHTTPURL(baseURL, firstItem.fields[fieldLink]),
		Description: platform.SanitizeDescription(firstItem.fields[fieldDescription]),
		Details:     details,
	}
	if product.Title == "" || len(titlePrefix) == len(titles[0]) {
		product.Title = titles[0]
	}

	for i := range items {
		titleSuffix := strings.TrimLeft(titles[i][len(titlePrefix):], titleSeparators)

		variant := items[i].toVariant(baseURL, market, now)
		variant.Name = items[i].buildVariantName(titleSuffix, options)

		if variant.Link == product.URL {
			variant.Link = ""
		}

		product.Variants = append(product.Variants, variant)
	}

	if firstItem.isFromNetwork {
		assignVariantIDs(product.Variants, firstItem.productID())
	}

	return product
}

// findCommonTitlePrefix returns the words that all titles start with. Each item of a group has its own title,
// and the size in the first title must not be attributed to the other items.
func findCommonTitlePrefix(titles []string) string {
	prefix := titles[0]
	for _, title := range titles {
		for !strings.HasPrefix(title+" ", prefix+" ") && prefix != "" {
			prefix = trimLastWord(prefix)
		}
	}

	// In "1 kg" and "1 lb", the number belongs to the variant name.
	endsWithDigit := strings.TrimRight(prefix, digits) != prefix
	if endsWithDigit && !slices.Contains(titles, prefix) {
		return trimLastWord(prefix)
	}

	return prefix
}

func trimLastWord(text string) string {
	lastSpace := strings.LastIndexByte(text, ' ')
	return text[:max(0, lastSpace)]
}

func (i *feedItem) toVariant(baseURL *url.URL, market string, now time.Time) model.Variant {
	priceState, isBackorder := i.computePriceState(now)

	return model.Variant{
		ID:           i.fields[fieldID],
		SKU:          platform.SanitizeLine(i.fields[fieldID]),
		Link:         platform.ResolveHTTPURL(baseURL, i.fields[fieldLink]),
		GTIN:         platform.ParseFirstGTIN(i.fields[fieldGTIN]),
		PriceState:   priceState,
		Backorder:    isBackorder,
		ShippingCost: i.computeShippingCost(market, priceState),
	}
}

// buildVariantName joins the item's option values. It returns titleSuffix if there are none.
func (i *feedItem) buildVariantName(titleSuffix string, options []itemField) string {
	var values []string
	for _, option := range options {
		values = append(values, platform.SanitizeEscapedLine(i.fields[option]))
	}

	values = platform.SanitizeLines(values)
	if len(values) == 0 {
		return titleSuffix
	}

	return platform.SanitizeLine(strings.Join(values, model.OptionSeparator))
}

// buildOptionsAndDetails converts the properties in which the items differ to options, and the others to attributes.
func buildOptionsAndDetails(items []feedItem, baseURL *url.URL) ([]itemField, model.Details) {
	firstItem := &items[0]
	categoryPath := platform.SanitizeEscapedLine(strings.ReplaceAll(firstItem.fields[fieldProductType], "\n", ">"))
	details := model.Details{
		Brand:      platform.SanitizeEscapedLine(firstItem.fields[fieldBrand]),
		Categories: platform.SanitizeLines(strings.Split(categoryPath, ">")),
		Images:     platform.ResolveHTTPURLs(baseURL, listImageLinks(items)),
	}

	var options []itemField

	for property := fieldColor; property < fieldCount; property++ {
		value := platform.SanitizeEscapedLine(firstItem.fields[property])
		isVarying := slices.ContainsFunc(items, func(item feedItem) bool { return item.fields[property] != firstItem.fields[property] })
		duplicatesSize := property == fieldNetContent && slices.Contains(options, fieldSize)

		switch {
		case !isVarying && value != "":
			details.Attributes = append(details.Attributes, model.Attribute{Name: propertyLabels[property], Value: value})
		case isVarying && property != fieldMPN && !duplicatesSize:
			options = append(options, property)
			details.Options = append(details.Options, propertyLabels[property])
		}
	}

	return options, details
}

// listImageLinks returns all images of the first item, and the main image of each other item.
func listImageLinks(items []feedItem) []string {
	links := strings.SplitN(items[0].fields[fieldImage]+"\n"+items[0].fields[fieldAdditionalImages], "\n", maxImagesPerItem)
	for _, item := range items[1:] {
		links = append(links, item.fields[fieldImage])
	}

	return links
}

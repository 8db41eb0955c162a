package lightspeed

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// defaultVariantTitle is the title of the only variant of a product without options.
const defaultVariantTitle = "Default"

var errNoProductData = errors.New("it has no data of this product")

// shopSettings are the values that apply to all products of a response.
type shopSettings struct {
	root        *url.URL
	staticURL   string // the directory of the shop's files
	currency    model.Currency
	hidesPrices bool // from visitors who are not logged in
}

func (s *shopSettings) update(body jsonlist.Element) {
	shop := jsonlist.FindMember(body.Raw, "shop")
	priceMode := shop.FindScalar("settings", "catalog", "prices")

	s.staticURL = shop.FindScalar("domains", "static")
	s.currency = model.ParseCurrency(shop.FindScalar("currency"))
	s.hidesPrices = priceMode != "" && priceMode != "enabled"
}

// offer contains the fields that a list entry and a variant share. Lightspeed writes false for any absent value,
// which a Scalar ignores.
type offer struct {
	ID    jsonlist.Scalar `json:"id"`
	Title jsonlist.Scalar `json:"title"`
	SKU   jsonlist.Scalar `json:"sku"`
	Code  jsonlist.Scalar `json:"code"`
	EAN   jsonlist.Scalar `json:"ean"`
}

type listEntry struct {
	offer
	VariantID    jsonlist.Scalar `json:"vid"`
	VariantTitle jsonlist.Scalar `json:"variant"`
	URL          jsonlist.Scalar `json:"url"`
	Description  jsonlist.Scalar `json:"description"`
	ImageID      jsonlist.Scalar `json:"image"`
}

// parseListEntry returns a product with one variant.
func (s *shopSettings) parseListEntry(element jsonlist.Element) (model.Product, error) {
	var entry listEntry
	if err := element.Decode(&entry); err != nil {
		return model.Product{}, err
	}

	product := model.Product{
		ID:          string(entry.ID),
		Title:       platform.SanitizeEscapedLine(string(entry.Title)),
		URL:         platform.ResolveHTTPURL(s.root, string(entry.URL)),
		Description: platform.SanitizeDescription(string(entry.Description)),
		Details:     model.Details{Brand: platform.SanitizeEscapedLine(element.FindScalar("brand", "title"))},
	}

	if entry.ImageID != "" && entry.ImageID != "0" && s.staticURL != "" {
		product.Images = platform.ResolveHTTPURLs(s.root, []string{fmt.Sprintf("%sfiles/%s/image.jpg", s.staticURL, entry.ImageID)})
	}

	entry.ID = entry.VariantID
	entry.Title = entry.VariantTitle

	variant, options := s.buildVariant(entry.offer, element, element.FindBool("available"))
	product.Variants = []model.Variant{variant}
	product.Options = options

	return product, nil
}

// parseProductPage returns listed with the variants, long description and categories of its page.
func (s *shopSettings) parseProductPage(body []byte, listed model.Product) (model.Product, error) {
	if bytes.HasPrefix(body, []byte("{")) && jsonlist.FindMember(body).Raw == nil {
		return listed, jsonlist.ErrTruncated
	}

	page := jsonlist.FindMember(body, "product")
	if page.FindScalar("id") != listed.ID {
		return listed, errNoProductData
	}

	currency := model.ParseCurrency(jsonlist.Element{Raw: body}.FindScalar("shop", "currency"))
	if currency != "" && currency != s.currency {
		return listed, fmt.Errorf("its prices are in %s and those of the list in %s", currency, s.currency)
	}

	product := listed
	product.Description = platform.JoinDescriptions(listed.Description, page.FindScalar("content"))

	categories, _ := jsonlist.SplitValues(page.Raw, "categories") // false without categories
	for _, category := range categories {
		product.Categories = append(product.Categories, platform.SanitizeEscapedLine(category.FindScalar("title")))
	}

	product.Categories = platform.SanitizeLines(product.Categories)

	elements, _ := jsonlist.SplitValues(page.Raw, "variants") // false for a single variant
	if len(elements) > platform.MaxVariants {
		return listed, platform.ErrTooManyVariants
	}

	if len(elements) > 0 {
		product.Variants = nil
	}

	for _, element := range elements {
		var entry offer
		if err := element.Decode(&entry); err != nil {
			return listed, err
		}

		variant, _ := s.buildVariant(entry, element, element.FindBool("stock", "available"))
		isOnStock := element.FindBool("stock", "on_stock")
		variant.Backorder = variant.Stock == model.InStock && isOnStock != nil && !*isOnStock
		product.Variants = append(product.Variants, variant)
	}

	return product, nil
}

// buildVariant also returns the names of the variant's options.
func (s *shopSettings) buildVariant(entry offer, element jsonlist.Element, isAvailable *bool) (model.Variant, []string) {
	var amount, oldAmount model.Amount
	if !s.hidesPrices {
		amount = price.ParseDecimal(element.FindScalar("price", "price_incl"))
		oldAmount = price.ParseDecimal(element.FindScalar("price", "price_old_incl"))
	}

	options, name := splitVariantTitle(platform.SanitizeEscapedLine(string(entry.Title)))
	variant := model.Variant{
		ID:         string(entry.ID),
		Name:       name,
		SKU:        platform.SanitizeLine(string(cmp.Or(entry.SKU, entry.Code))),
		GTIN:       platform.ParseFirstGTIN(string(entry.EAN)),
		PriceState: model.NewPriceState(amount, oldAmount, s.currency, model.ConvertStockFlag(isAvailable)),
	}

	if name != "" {
		variant.Link = "?id=" + url.QueryEscape(variant.ID)
	}

	return variant, options
}

// splitVariantTitle parses a title such as `Size : M` or `"Color: Red","Size: M"`. Any other title is the name itself.
func splitVariantTitle(title string) (options []string, name string) {
	const cutset = ` "/,`

	if strings.EqualFold(title, defaultVariantTitle) {
		return nil, ""
	}

	parts := strings.Split(title, ": ")
	if len(parts) == 1 {
		return nil, title
	}

	var values []string

	options = []string{strings.Trim(parts[0], cutset)}

	// Each inner part has one option's value and the next option's name.
	for _, part := range parts[1 : len(parts)-1] {
		boundary := strings.LastIndexAny(part, ",/")
		if boundary < 0 {
			return nil, title
		}

		values = append(values, strings.Trim(part[:boundary], cutset))
		options = append(options, strings.Trim(part[boundary:], cutset))
	}

	lastValue := parts[len(parts)-1]
	if strings.HasPrefix(title, `"`) {
		lastValue = strings.TrimSuffix(lastValue, `"`)
	}

	values = append(values, strings.TrimSpace(lastValue))
	if slices.Contains(values, "") || slices.Contains(options, "") {
		return nil, title
	}

	return options, strings.Join(values, model.OptionSeparator)
}

package vtex

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// maxSpecifications limits the specifications of a product or item, since each costs a scan of its JSON.
const maxSpecifications = 50

type product struct {
	ID             jsonlist.Scalar `json:"productId"`
	Name           string          `json:"productName"`
	Brand          string          `json:"brand"`
	Slug           string          `json:"linkText"`
	Description    string          `json:"description"`
	CategoryPaths  []string        `json:"categories"`
	Specifications []string        `json:"allSpecifications"` // each names a member of the product
	Items          []item          `json:"items"`
}

// item is a variant.
type item struct {
	ID             jsonlist.Scalar   `json:"itemId"`
	Name           string            `json:"name"`
	EAN            jsonlist.Scalar   `json:"ean"`
	UnitMultiplier float64           `json:"unitMultiplier"`
	Variations     []jsonlist.Scalar `json:"variations"` // each names a member of the item
	References     []struct {
		Value jsonlist.Scalar `json:"Value"`
	} `json:"referenceId"`
	Images []struct {
		URL string `json:"imageUrl"`
	} `json:"images"`
	Sellers []seller `json:"sellers"`
}

type seller struct {
	IsDefault bool `json:"sellerDefault"`
	Offer     struct {
		Price             jsonlist.Scalar `json:"Price"`
		ListPrice         jsonlist.Scalar `json:"ListPrice"`
		IsAvailable       *bool           `json:"IsAvailable"`
		AvailableQuantity *float64        `json:"AvailableQuantity"`
	} `json:"commertialOffer"` // as VTEX spells it
}

func parseProduct(element jsonlist.Element, root *url.URL, currency model.Currency) (model.Product, error) {
	var decoded product
	if err := element.Decode(&decoded); err != nil {
		return model.Product{}, err
	}

	itemElements, err := jsonlist.Split(element.Raw, "items")
	if err != nil || len(itemElements) != len(decoded.Items) {
		return model.Product{}, errors.New("it has no list of items")
	}

	if decoded.Slug == "" {
		return model.Product{}, errors.New("it has no linkText")
	}

	// The product's own link may name the platform's host instead of the shop's.
	converted := model.Product{
		ID:          string(decoded.ID),
		Title:       platform.SanitizeEscapedLine(decoded.Name),
		URL:         platform.ResolveHTTPURL(root, root.String()+url.PathEscape(decoded.Slug)+"/p"),
		Description: platform.SanitizeDescription(platform.PreserveLineBreaks(decoded.Description)),
		Details:     decoded.buildDetails(element, root),
	}

	for i := range decoded.Items {
		entry := &decoded.Items[i]
		variant := entry.toVariant(currency)

		options, values := entry.listOptions(itemElements[i])
		variant.Name = platform.SanitizeLine(strings.Join(values, model.OptionSeparator))

		if i == 0 {
			converted.Options = options
		}

		if len(decoded.Items) > 1 {
			variant.Link = "?skuId=" + url.QueryEscape(variant.ID)
		}

		if variant.Name == "" {
			variant.Name = deriveVariantName(platform.SanitizeEscapedLine(entry.Name), converted.Title, len(decoded.Items))
		}

		converted.Variants = append(converted.Variants, variant)
	}

	return converted, nil
}

// deriveVariantName returns what the name of an item without options adds to the product's title.
func deriveVariantName(itemName, title string, itemCount int) string {
	if suffix, found := strings.CutPrefix(itemName+" ", title+" "); found {
		return strings.Trim(suffix, " -–:,")
	}

	if itemCount == 1 {
		return ""
	}

	return itemName
}

func (p *product) buildDetails(element jsonlist.Element, root *url.URL) model.Details {
	details := model.Details{Brand: platform.SanitizeEscapedLine(p.Brand)}

	for _, path := range p.CategoryPaths {
		details.Categories = append(details.Categories, strings.Split(platform.SanitizeLine(path), "/")...)
	}

	for i := range p.Items {
		for _, image := range p.Items[i].Images {
			details.Images = append(details.Images, image.URL)
		}
	}

	for _, name := range p.Specifications[:min(len(p.Specifications), maxSpecifications)] {
		if value := findSpecification(element, name); value != "" {
			details.Attributes = append(details.Attributes, model.Attribute{Name: platform.SanitizeLine(name), Value: value})
		}
	}

	details.Categories = platform.SanitizeLines(details.Categories)
	details.Images = platform.ResolveHTTPURLs(root, details.Images)

	return details
}

// findSpecification joins the values of the specification name of a product or item. It omits values with markup.
func findSpecification(owner jsonlist.Element, name string) string {
	var values []string
	if err := jsonlist.FindMember(owner.Raw, name).Decode(&values); err != nil {
		return ""
	}

	joined := strings.Join(values, ", ")
	if strings.Contains(joined, "</") {
		return ""
	}

	return platform.SanitizeEscapedLine(joined)
}

func (i *item) listOptions(element jsonlist.Element) (names, values []string) {
	for _, name := range i.Variations[:min(len(i.Variations), maxSpecifications)] {
		if value := findSpecification(element, string(name)); value != "" {
			names = append(names, platform.SanitizeLine(string(name)))
			values = append(values, value)
		}
	}

	return names, values
}

func (i *item) toVariant(currency model.Currency) model.Variant {
	variant := model.Variant{
		ID:         string(i.ID),
		GTIN:       platform.ParseFirstGTIN(string(i.EAN)),
		PriceState: model.PriceState{Currency: currency},
	}

	if len(i.References) > 0 {
		variant.SKU = platform.SanitizeLine(string(i.References[0].Value))
	}

	if len(i.Sellers) == 0 {
		return variant
	}

	// The product page shows the offer of the default seller.
	index := slices.IndexFunc(i.Sellers, func(candidate seller) bool { return candidate.IsDefault })
	offer := i.Sellers[max(index, 0)].Offer

	if offer.IsAvailable == nil && offer.AvailableQuantity != nil {
		offer.IsAvailable = new(*offer.AvailableQuantity > 0)
	}

	stock := model.ConvertStockFlag(offer.IsAvailable)
	variant.PriceState = model.NewPriceState(i.computePrice(offer.Price, currency), i.computePrice(offer.ListPrice, currency), currency, stock)

	return variant
}

// computePrice returns the price of one item. VTEX states it per unit of measure, and as 0 for an unavailable item.
func (i *item) computePrice(unitPrice jsonlist.Scalar, currency model.Currency) model.Amount {
	amount := price.ParseDecimal(string(unitPrice))

	switch {
	case !amount.IsPositive():
		return model.Amount{}
	case i.UnitMultiplier <= 0 || i.UnitMultiplier == 1:
		return amount
	default:
		return model.ParseAmount(strconv.FormatFloat(amount.Float()*i.UnitMultiplier, 'f', currency.Decimals(), 64))
	}
}

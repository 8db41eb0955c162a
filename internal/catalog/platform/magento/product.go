package magento

import (
	"errors"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// maxRating is the upper end of Magento's rating scale, which is a percentage.
const maxRating = 100

type money struct {
	Value    jsonlist.Scalar `json:"value"`
	Currency string          `json:"currency"`
}

func (m money) toAmount() model.Amount { return price.ParseDecimal(string(m.Value)) }

type prices struct {
	Regular money `json:"regular_price"`
	Final   money `json:"final_price"`
}

// offer contains the fields that products and the variants of configurable products share.
type offer struct {
	ID         jsonlist.Scalar `json:"uid"`
	SKU        jsonlist.Scalar `json:"sku"`
	Stock      string          `json:"stock_status"`
	PriceRange struct {
		Minimum prices `json:"minimum_price"`
		Maximum prices `json:"maximum_price"`
	} `json:"price_range"`
}

func (o *offer) toVariant() model.Variant {
	stock := model.StockUnknown
	switch o.Stock {
	case "IN_STOCK":
		stock = model.InStock
	case "OUT_OF_STOCK":
		stock = model.OutOfStock
	}

	minimum := o.PriceRange.Minimum
	currency := model.ParseCurrency(minimum.Final.Currency)

	return model.Variant{
		ID:         string(o.ID),
		SKU:        platform.SanitizeLine(string(o.SKU)),
		PriceState: model.NewPriceState(minimum.Final.toAmount(), minimum.Regular.toAmount(), currency, stock),
	}
}

type richText struct {
	HTML string `json:"html"`
}

type image struct {
	URL      string `json:"url"`
	Disabled bool   `json:"disabled"`
}

type labeledValue struct {
	Label string `json:"label"`
}

// product is an item of the query's result.
type product struct {
	offer
	Type             string          `json:"__typename"`
	Name             string          `json:"name"`
	URLKey           string          `json:"url_key"`
	URLSuffix        string          `json:"url_suffix"`
	Rating           jsonlist.Scalar `json:"rating_summary"`
	ReviewCount      jsonlist.Scalar `json:"review_count"`
	Description      richText        `json:"description"`
	ShortDescription richText        `json:"short_description"`
	Image            image           `json:"image"`
	Gallery          []image         `json:"media_gallery"`
	Categories       []struct {
		Name string `json:"name"`
	} `json:"categories"`
	Options  []labeledValue `json:"configurable_options"`
	Variants []struct {
		Selections []labeledValue `json:"attributes"`
		Offer      offer          `json:"product"`
	} `json:"variants"`
}

func (p *product) toModel(root *url.URL) (model.Product, error) {
	if p.URLKey == "" {
		return model.Product{}, errors.New("it has no URL key")
	}

	// GraphQL returns null for a field that failed. A product without variants has an empty list.
	if p.Type == "ConfigurableProduct" && p.Variants == nil {
		return model.Product{}, errors.New("the shop failed to list its variants")
	}

	pagePath := url.URL{Path: p.URLKey + p.URLSuffix}
	converted := model.Product{
		Title:       platform.SanitizeEscapedLine(p.Name),
		URL:         platform.ResolveHTTPURL(root, root.String()+pagePath.EscapedPath()),
		Description: platform.JoinDescriptions(p.ShortDescription.HTML, p.Description.HTML),
		Details:     p.buildDetails(root),
	}

	for _, entry := range p.Variants {
		variant := entry.Offer.toVariant()
		variant.Name = platform.SanitizeEscapedLine(strings.Join(listLabels(entry.Selections), model.OptionSeparator))
		converted.Variants = append(converted.Variants, variant)
	}

	if len(p.Variants) == 0 {
		converted.Variants = []model.Variant{p.buildSingleVariant()}
	}

	return converted, nil
}

// buildSingleVariant returns the variant of a product that lists none.
func (p *product) buildSingleVariant() model.Variant {
	variant := p.toVariant()
	if p.isStartingPrice(variant.Price) {
		variant.Price = model.Amount{}
		variant.CompareAtPrice = model.Amount{}
	}

	return variant
}

// isStartingPrice reports whether minimumPrice applies only to the product's cheapest configuration.
func (p *product) isStartingPrice(minimumPrice model.Amount) bool {
	switch p.Type {
	case "GroupedProduct", "ConfigurableProduct":
		return true
	case "BundleProduct", "GiftCardProduct", "DownloadableProduct":
		return p.PriceRange.Maximum.Final.toAmount().IsGreaterThan(minimumPrice)
	default:
		return false
	}
}

func listLabels(values []labeledValue) []string {
	labels := make([]string, len(values))
	for i, value := range values {
		labels[i] = value.Label
	}

	return labels
}

func (p *product) buildDetails(root *url.URL) model.Details {
	var categories, images []string
	for _, category := range p.Categories {
		categories = append(categories, platform.SanitizeEscapedLine(category.Name))
	}

	for _, image := range append([]image{p.Image}, p.Gallery...) {
		if !image.Disabled && !strings.Contains(image.URL, "/placeholder/") {
			images = append(images, image.URL)
		}
	}

	return model.Details{
		Categories: platform.SanitizeLines(categories),
		Options:    platform.SanitizeLines(listLabels(p.Options)),
		Images:     platform.ResolveHTTPURLs(root, images),
		Rating:     model.ParseRating(string(p.Rating), maxRating, string(p.ReviewCount)),
	}
}

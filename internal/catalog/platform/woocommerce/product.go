package woocommerce

import (
	"cmp"
	"errors"
	"html"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// maxRating is the upper end of WooCommerce's rating scale.
const maxRating = 5

// offer contains the fields that products and variations share.
type offer struct {
	Permalink string          `json:"permalink"`
	SKU       jsonlist.Scalar `json:"sku"`
	Prices    struct {
		Price    jsonlist.Scalar `json:"price"`
		Regular  jsonlist.Scalar `json:"regular_price"`
		Range    *struct{}       `json:"price_range"`
		Currency string          `json:"currency_code"`
		// Decimals is the shop's display setting, which may differ from the currency's minor unit.
		Decimals jsonlist.Scalar `json:"currency_minor_unit"`
	} `json:"prices"`
	PriceHTML   string `json:"price_html"`
	Purchasable *bool  `json:"is_purchasable"`
	InStock     *bool  `json:"is_in_stock"`
	OnBackorder bool   `json:"is_on_backorder"`
	AddToCart   struct {
		Minimum jsonlist.Scalar `json:"minimum"`
	} `json:"add_to_cart"`
}

func (o *offer) parseMinQuantity() int {
	count, _ := strconv.ParseFloat(string(o.AddToCart.Minimum), 64)
	return model.NormalizeMinQuantity(count)
}

func (o *offer) toPriceState() model.PriceState {
	var price, regularPrice model.Amount

	decimals, err := strconv.Atoi(string(o.Prices.Decimals))
	if err == nil && o.Prices.Range == nil {
		price = model.ParseMinorUnits(string(o.Prices.Price), decimals)
		regularPrice = model.ParseMinorUnits(string(o.Prices.Regular), decimals)
	}

	// The API reports 0 for both free and unpriced products. Only a free product displays a price;
	// an unpriced one may display a text such as "Ask us".
	displaysPrice := o.PriceHTML != "" && (o.Purchasable != nil && *o.Purchasable || strings.Contains(o.PriceHTML, "amount"))
	if !price.IsPositive() && !displaysPrice {
		price = model.Amount{}
	}

	currency := model.ParseCurrency(o.Prices.Currency)

	return model.NewPriceState(price, regularPrice, currency, model.ConvertStockFlag(o.InStock))
}

func (o *offer) isBackorder() bool {
	return o.OnBackorder && model.ConvertStockFlag(o.InStock) == model.InStock
}

// product is an entry of the product list.
type product struct {
	offer
	ID               jsonlist.Scalar `json:"id"`
	Name             string          `json:"name"`
	Type             string          `json:"type"`
	ShortDescription string          `json:"short_description"`
	Description      string          `json:"description"`
	Rating           jsonlist.Scalar `json:"average_rating"`
	ReviewCount      jsonlist.Scalar `json:"review_count"`
	Images           []struct {
		Source string `json:"src"`
	} `json:"images"`
	Categories []taxonomyTerm `json:"categories"`
	Tags       []taxonomyTerm `json:"tags"`
	Brands     []taxonomyTerm `json:"brands"`
	Attributes []attribute    `json:"attributes"`
	Variations []struct {
		ID         jsonlist.Scalar      `json:"id"`
		Selections []attributeSelection `json:"attributes"`
	} `json:"variations"`
}

type taxonomyTerm struct {
	Name jsonlist.Scalar `json:"name"`
	Slug jsonlist.Scalar `json:"slug"`
}

type attribute struct {
	Name     jsonlist.Scalar `json:"name"`
	IsOption bool            `json:"has_variations"`
	Terms    []taxonomyTerm  `json:"terms"`
}

// attributeSelection is a variation's value for one attribute: the slug of a term, or empty for "any".
type attributeSelection struct {
	Attribute jsonlist.Scalar `json:"name"`
	Slug      jsonlist.Scalar `json:"value"`
}

func listTermNames(terms []taxonomyTerm) []string {
	names := make([]string, len(terms))
	for i, term := range terms {
		names[i] = html.UnescapeString(string(term.Name))
	}

	return platform.SanitizeLines(names)
}

// toModel joins the product with its variations, which must be in the order of p.Variations.
func (p *product) toModel(root *url.URL, variations []variation) (model.Product, error) {
	converted := model.Product{
		Title:       platform.SanitizeEscapedLine(p.Name),
		URL:         platform.ResolveHTTPURL(root, p.Permalink),
		Description: platform.JoinDescriptions(p.ShortDescription, p.Description),
		Details:     p.buildDetails(root),
	}

	if len(p.Variations) != len(variations) {
		return model.Product{}, errors.New("its list of variations is malformed")
	}

	if len(variations) == 0 {
		converted.Variants = []model.Variant{p.buildSingleVariant()}
		p.moveSubscriptionPrices(converted.Variants)

		return converted, nil
	}

	labels := p.indexSelectionLabels()
	converted.Variants = make([]model.Variant, len(variations))
	for i, variation := range variations {
		if variation.isMalformed {
			return model.Product{}, errors.New("one of its variations is malformed")
		}

		variation.priceState.Currency = cmp.Or(variation.priceState.Currency, model.ParseCurrency(p.Prices.Currency))
		converted.Variants[i] = model.Variant{
			ID:          string(p.Variations[i].ID),
			Name:        buildVariantName(p.Variations[i].Selections, labels),
			Link:        relativizeVariationURL(converted.URL, variation.permalink),
			SKU:         variation.sku,
			PriceState:  variation.priceState,
			Backorder:   variation.isBackorder,
			MinQuantity: variation.minQuantity,
		}
	}

	p.moveSubscriptionPrices(converted.Variants)

	return converted, nil
}

// moveSubscriptionPrices handles the product types of WooCommerce Subscriptions, whose price is a recurring one.
func (p *product) moveSubscriptionPrices(variants []model.Variant) {
	if p.Type != "subscription" && p.Type != "variable-subscription" {
		return
	}

	for i := range variants {
		variant := &variants[i]
		if variant.Price.IsPositive() {
			variant.SubscriptionPrice = variant.Price
		}

		variant.Price = model.Amount{}
		variant.CompareAtPrice = model.Amount{}
	}
}

func (p *product) buildSingleVariant() model.Variant {
	priceState := p.toPriceState()
	if p.Type == "grouped" || strings.HasPrefix(p.Type, "variable") {
		// Such a product displays the price of its cheapest member, and cannot be bought at that price.
		priceState.Price = model.Amount{}
		priceState.CompareAtPrice = model.Amount{}
	}

	return model.Variant{
		ID:          string(p.ID),
		SKU:         platform.SanitizeEscapedLine(string(p.SKU)),
		PriceState:  priceState,
		Backorder:   p.isBackorder(),
		MinQuantity: p.parseMinQuantity(),
	}
}

// indexSelectionLabels returns the display name of each attribute value.
func (p *product) indexSelectionLabels() map[attributeSelection]string {
	labels := map[attributeSelection]string{}
	for _, attribute := range p.Attributes {
		for _, term := range attribute.Terms {
			selection := attributeSelection{Attribute: attribute.Name, Slug: term.Slug}
			labels[selection] = string(term.Name)
		}
	}

	return labels
}

func buildVariantName(selections []attributeSelection, labels map[attributeSelection]string) string {
	values := make([]string, 0, 4)
	for _, selection := range selections {
		if selection.Slug != "" {
			values = append(values, cmp.Or(labels[selection], string(selection.Slug)))
		}
	}

	return platform.SanitizeEscapedLine(strings.Join(values, model.OptionSeparator))
}

// relativizeVariationURL removes the prefix productURL from variationURL, if model.BuildVariantURL can restore it.
func relativizeVariationURL(productURL, variationURL string) string {
	suffix, found := strings.CutPrefix(variationURL, productURL)
	if found && model.BuildVariantURL(productURL, suffix) == variationURL {
		return suffix
	}

	return variationURL
}

func (p *product) buildDetails(root *url.URL) model.Details {
	details := model.Details{
		Categories: listTermNames(p.Categories),
		Tags:       listTermNames(p.Tags),
		Rating:     model.ParseRating(string(p.Rating), maxRating, string(p.ReviewCount)),
	}

	// An external or grouped product is never purchasable itself, and some plugins clear the flag of a sold-out one.
	isOrderable := p.Type == "simple" && p.toPriceState().Price.IsPositive() && model.ConvertStockFlag(p.InStock) != model.OutOfStock
	details.NotPurchasable = isOrderable && p.Purchasable != nil && !*p.Purchasable

	brands := listTermNames(p.Brands)
	if len(brands) > 0 {
		details.Brand = brands[0]
	}

	for _, image := range p.Images {
		details.Images = append(details.Images, image.Source)
	}

	for _, attribute := range p.Attributes {
		name := platform.SanitizeEscapedLine(string(attribute.Name))
		if attribute.IsOption && len(p.Variations) > 0 {
			details.Options = append(details.Options, name)
			continue
		}

		value := platform.SanitizeLine(strings.Join(listTermNames(attribute.Terms), ", "))
		if name != "" && value != "" {
			details.Attributes = append(details.Attributes, model.Attribute{Name: name, Value: value})
		}
	}

	details.Images = platform.ResolveHTTPURLs(root, details.Images)
	details.Options = platform.SanitizeLines(details.Options)

	return details
}

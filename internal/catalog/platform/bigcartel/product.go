package bigcartel

import (
	"cmp"
	"net/url"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

type namedValue struct {
	Name string `json:"name"`
}

// product is an entry of the list. It has a sale flag, but no price from before the sale.
type product struct {
	ID          jsonlist.Scalar `json:"id"`
	Name        string          `json:"name"`
	URL         string          `json:"url"`
	Status      string          `json:"status"`
	IsProtected bool            `json:"has_password_protection"`
	Description string          `json:"description"`
	Price       jsonlist.Scalar `json:"price"`
	Images      []struct {
		URL string `json:"url"`
	} `json:"images"`
	Artists       []namedValue   `json:"artists"`
	Categories    []namedValue   `json:"categories"`
	OptionGroups  []namedValue   `json:"option_groups"`
	Options       []option       `json:"options"`
	ShippingRates []shippingRate `json:"shipping"`
}

// shippingRate has no country if it applies to all other countries.
type shippingRate struct {
	Cost    jsonlist.Scalar `json:"amount_alone"`
	Country struct {
		Code string `json:"code"`
	} `json:"country"`
}

// option is a variant.
type option struct {
	ID        jsonlist.Scalar `json:"id"`
	Name      string          `json:"name"`
	Price     jsonlist.Scalar `json:"price"`
	IsSoldOut *bool           `json:"sold_out"`
}

func (p *product) toModel(root *url.URL, market string, currency model.Currency) model.Product {
	converted := model.Product{
		ID:          string(p.ID),
		Title:       platform.SanitizeLine(p.Name),
		URL:         platform.ResolveHTTPURL(root, p.URL),
		Description: platform.SanitizeDescription(platform.PreserveLineBreaks(p.Description)),
		Details:     model.Details{Categories: listNames(p.Categories)},
	}

	if len(p.Artists) == 1 {
		converted.Brand = platform.SanitizeLine(p.Artists[0].Name)
	}

	if len(p.Options) > 1 {
		converted.Options = listNames(p.OptionGroups)
	}

	for _, image := range p.Images {
		converted.Images = append(converted.Images, image.URL)
	}

	converted.Images = platform.ResolveHTTPURLs(root, converted.Images)

	shippingCost := p.findShippingCost(market)

	for _, entry := range p.Options {
		variant := p.buildVariant(entry, currency)
		variant.ShippingCost = shippingCost
		converted.Variants = append(converted.Variants, variant)
	}

	return converted
}

// findShippingCost returns an unknown amount without a market, because the list does not name the shop's own country.
func (p *product) findShippingCost(market string) model.Amount {
	var cost model.Amount

	for _, rate := range p.ShippingRates {
		switch {
		case market == "":
		case rate.Country.Code == market:
			return price.ParseDecimal(string(rate.Cost))
		case rate.Country.Code == "":
			cost = price.ParseDecimal(string(rate.Cost))
		}
	}

	return cost
}

func (p *product) buildVariant(entry option, currency model.Currency) model.Variant {
	stock := model.StockUnknown
	if entry.IsSoldOut != nil {
		stock = model.ConvertStockFlag(new(!*entry.IsSoldOut))
	}

	if p.Status == "sold-out" || p.Status == "coming-soon" {
		stock = model.OutOfStock
	}

	amount := price.ParseDecimal(string(cmp.Or(entry.Price, p.Price)))
	variant := model.Variant{ID: string(entry.ID), PriceState: model.NewPriceState(amount, model.Amount{}, currency, stock)}

	// The only option of a product without choices repeats the product's name.
	name := strings.TrimSpace(entry.Name)
	if len(p.Options) > 1 || name != strings.TrimSpace(p.Name) && name != "Default" {
		variant.Name = platform.SanitizeLine(name)
	}

	return variant
}

func listNames(values []namedValue) []string {
	names := make([]string, len(values))
	for i, value := range values {
		names[i] = value.Name
	}

	return platform.SanitizeLines(names)
}

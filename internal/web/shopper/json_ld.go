package shopper

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	schemaContext     = "https://schema.org"
	maxMarkupVariants = 50
)

// productJSONLD is a schema.org ProductGroup or Product. It has no rating, because ratings come from the shops and
// not from this site.
type productJSONLD struct {
	Context     string      `json:"@context,omitempty"`
	Type        string      `json:"@type"`
	Name        string      `json:"name"`
	URL         string      `json:"url"`
	Description string      `json:"description,omitempty"`
	Image       string      `json:"image,omitempty"`
	Brand       namedEntity `json:"brand,omitzero"`

	GroupID  string           `json:"productGroupID,omitempty"`
	VariesBy []string         `json:"variesBy,omitempty"`
	Variants []*productJSONLD `json:"hasVariant,omitempty"`

	SKU    string                `json:"sku,omitempty"`
	GTIN   string                `json:"gtin,omitempty"`
	Size   string                `json:"size,omitempty"`
	Offers *aggregateOfferJSONLD `json:"offers,omitempty"`
}

type namedEntity struct {
	Type string `json:"@type"`
	Name string `json:"name"`
}

// aggregateOfferJSONLD holds the offers of one item. It must not span variants.
type aggregateOfferJSONLD struct {
	Type         string         `json:"@type"`
	LowPrice     string         `json:"lowPrice"`
	HighPrice    string         `json:"highPrice"`
	Currency     model.Currency `json:"priceCurrency"`
	OfferCount   int            `json:"offerCount"`
	Availability string         `json:"availability,omitempty"`
	Offers       []offerJSONLD  `json:"offers,omitempty"`
}

type offerJSONLD struct {
	Type         string         `json:"@type"`
	Price        string         `json:"price"`
	Currency     model.Currency `json:"priceCurrency"`
	Availability string         `json:"availability,omitempty"`
	URL          string         `json:"url"`
	Seller       namedEntity    `json:"seller"`
}

type breadcrumbListJSONLD struct {
	Context string             `json:"@context"`
	Type    string             `json:"@type"`
	Items   []breadcrumbJSONLD `json:"itemListElement"`
}

type breadcrumbJSONLD struct {
	Type     string `json:"@type"`
	Position int    `json:"position"`
	Name     string `json:"name"`
	URL      string `json:"item"`
}

func (r *pageRequest) buildPageURL(path string) string {
	return r.BuildAbsoluteURL(r.LocalizePath(path))
}

// buildBreadcrumbJSONLD takes the links from the home page to the current page.
func (r *pageRequest) buildBreadcrumbJSONLD(links []optionLink) breadcrumbListJSONLD {
	markup := breadcrumbListJSONLD{Context: schemaContext, Type: "BreadcrumbList"}
	for i, link := range links {
		markup.Items = append(markup.Items, breadcrumbJSONLD{Type: "ListItem", Position: i + 1, Name: link.Text, URL: r.buildPageURL(link.Page)})
	}

	return markup
}

// buildProductJSONLD returns a ProductGroup, or the selected item's Product if there is no group.
func (r *pageRequest) buildProductJSONLD(page *productView) *productJSONLD {
	markup := r.buildItemJSONLD(page, page.Selected)

	if page.ID != "" {
		markup = &productJSONLD{Type: "ProductGroup", Name: page.Title, URL: r.buildPageURL(r.CanonicalPath), GroupID: page.ID}
		markup.Variants = r.buildVariantsJSONLD(page)

		if len(page.SizeChoices) > 0 {
			markup.VariesBy = append(markup.VariesBy, schemaContext+"/size")
		}

		// Schema.org has no property for these, and allows a text instead.
		if len(page.SizeChoices) < len(page.Items) && len(page.Items) > 1 {
			markup.VariesBy = append(markup.VariesBy, page.OptionKind)
		}
	}

	markup.Context = schemaContext
	markup.Description = page.Details.Snippet

	if page.Brand != "" {
		markup.Brand = namedEntity{Type: "Brand", Name: page.Brand}
	}

	if page.Details.ImagePath != "" {
		markup.Image = r.BuildAbsoluteURL(page.Details.ImagePath)
	}

	return markup
}

// buildVariantsJSONLD starts with the selected item. It omits items without offers, which are invalid for Google.
func (r *pageRequest) buildVariantsJSONLD(page *productView) []*productJSONLD {
	var variants []*productJSONLD

	otherItems := slices.DeleteFunc(slices.Clone(page.Items), func(item *listing.Item) bool { return item == page.Selected })
	for _, item := range slices.Concat([]*listing.Item{page.Selected}, otherItems) {
		if variant := r.buildItemJSONLD(page, item); variant.Offers != nil {
			variants = append(variants, variant)
		}

		if len(variants) == maxMarkupVariants {
			break
		}
	}

	return variants
}

func (r *pageRequest) buildItemJSONLD(page *productView, item *listing.Item) *productJSONLD {
	markup := &productJSONLD{
		Type:   "Product",
		Name:   strings.TrimSuffix(page.Title+", "+r.formatItemName(item), ", "),
		URL:    r.buildPageURL(page.buildItemURL(item).withoutParameters("days").String()),
		SKU:    item.Key,
		Size:   r.formatItemSize(item),
		Offers: buildAggregateOfferJSONLD(item, item == page.Selected),
	}

	for _, offer := range item.Offers {
		markup.GTIN = cmp.Or(markup.GTIN, offer.GTIN)
	}

	if imagePath := item.Reference.Product.ImagePath; imagePath != "" {
		markup.Image = r.BuildAbsoluteURL(imagePath)
	}

	return markup
}

// buildAggregateOfferJSONLD omits stale, excluded or incomplete prices, which a search engine would show without the
// page's warning, and those that are sold out unless all are. It returns nil if none remains.
func buildAggregateOfferJSONLD(item *listing.Item, listsOffers bool) *aggregateOfferJSONLD {
	offers := slices.DeleteFunc(slices.Clone(item.Offers), func(offer *listing.Offer) bool {
		isReliable := !offer.Stale && offer.IsRanked() && offer.Price.IsPositive() && offer.Currency != ""
		return !isReliable || item.BuyableShopCount > 0 && !offer.IsBuyable()
	})
	if len(offers) == 0 {
		return nil
	}

	byPrice := func(a, b *listing.Offer) int { return a.Price.Compare(b.Price) }
	cheapest := slices.MinFunc(offers, byPrice)

	markup := &aggregateOfferJSONLD{
		Type:         "AggregateOffer",
		LowPrice:     cheapest.Price.FormatDecimal(cheapest.Currency),
		HighPrice:    slices.MaxFunc(offers, byPrice).Price.FormatDecimal(cheapest.Currency),
		Currency:     cheapest.Currency,
		OfferCount:   len(offers),
		Availability: mapAvailability(cheapest),
	}

	if !listsOffers {
		return markup
	}

	for _, offer := range offers[:min(len(offers), maxInitialOffers)] {
		markup.Offers = append(markup.Offers, offerJSONLD{
			Type:         "Offer",
			Price:        offer.Price.FormatDecimal(offer.Currency),
			Currency:     offer.Currency,
			Availability: mapAvailability(offer),
			URL:          offer.URL,
			Seller:       namedEntity{Type: "Organization", Name: offer.Product.Shop.Title},
		})
	}

	return markup
}

func mapAvailability(offer *listing.Offer) string {
	switch {
	case offer.Backorder:
		return "https://schema.org/BackOrder"
	case offer.Stock == model.InStock:
		return "https://schema.org/InStock"
	case offer.Stock == model.OutOfStock:
		return "https://schema.org/OutOfStock"
	default:
		return ""
	}
}

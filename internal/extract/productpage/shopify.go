package productpage

import (
	"encoding/json"
	"io"
	"iter"
	"path"
	"regexp"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// shopifyMeta is the analytics object that Shopify embeds in every page.
type shopifyMeta struct {
	Product shopifyProduct
	Page    struct{ PageType string }
}

// shopifyProduct is a product as serialized by Liquid's json filter. Its prices are in hundredths in every currency.
type shopifyProduct struct {
	ID            json.Number
	Title, Handle string
	Vendor        string
	Options       []any
	Variants      variantList[shopifyVariant]

	RequiresSellingPlan bool                        `json:"requires_selling_plan"`
	SellingPlanGroups   shortList[sellingPlanGroup] `json:"selling_plan_groups"`
}

type shopifyVariant struct {
	ID             json.Number
	PublicTitle    string `json:"public_title"`
	SKU, Barcode   string
	Price          json.Number
	CompareAtPrice json.Number `json:"compare_at_price"`
	Available      *bool
	shopifyVariantTerms
}

func (p *pageElements) parseShopifyGlobals(document *htmldoc.Document) {
	const maxMarkerOffset = 500

	for _, script := range document.Scripts() {
		text := htmldoc.RawText(script)
		if !strings.Contains(text[:min(len(text), maxMarkerOffset)], "Shopify") {
			continue
		}

		if _, rest, found := strings.Cut(text, "var meta = "); found {
			decodeFirstJSONValue(rest, &p.shopifyMeta)
		}

		if _, rest, found := strings.Cut(text, "Shopify.currency = "); found {
			var shopCurrency struct{ Active string }
			decodeFirstJSONValue(rest, &shopCurrency)
			p.shopifyCurrency = model.ParseCurrency(shopCurrency.Active)
		}

		if _, rest, found := strings.Cut(text, "Shopify.country = "); found {
			decodeFirstJSONValue(rest, &p.shopifyCountry)
		}
	}
}

func (p *pageElements) isShopifyPage() bool {
	return p.shopifyCurrency != "" || p.shopifyMeta.Page.PageType != ""
}

var shopifyObjectStartPattern = regexp.MustCompile(`\{"id":\d+,"title":"`)

// decodeShopifyObjects yields up to maxCount products or variants from the scripts that contain keyword.
// It skips those within a yielded object, and reads at most twice maxEmbeddedBytes.
func decodeShopifyObjects[Object any](e *extractor, keyword string, maxCount int) iter.Seq[*Object] {
	return func(yield func(*Object) bool) {
		objectCount := 0
		reader := io.LimitedReader{N: 2 * maxEmbeddedBytes} // the decoder reads ahead

		for _, script := range e.document.Scripts() {
			text := htmldoc.RawText(script)
			if !strings.Contains(text, keyword) {
				continue
			}

			for ; objectCount < maxCount && reader.N > 0; objectCount++ {
				match := shopifyObjectStartPattern.FindStringIndex(text)
				if match == nil {
					break
				}

				reader.R = strings.NewReader(text[match[0]:])
				decoder := json.NewDecoder(&reader)

				var object Object
				_ = decoder.Decode(&object)

				if !yield(&object) {
					return
				}

				text = text[max(match[1], match[0]+int(decoder.InputOffset())):]
			}
		}
	}
}

// extractShopifyOffers finds the main product among those that the theme and its apps embed.
func (e *extractor) extractShopifyOffers() offerSet {
	const maxAttempts = 50

	if !e.elements.isShopifyPage() {
		return offerSet{}
	}

	for product := range decodeShopifyObjects[shopifyProduct](e, `"compare_at_price"`, maxAttempts) {
		if e.isMainShopifyProduct(*product) {
			e.mainShopifyProduct = product
			return convertShopifyProduct(*product)
		}
	}

	return offerSet{}
}

func (e *extractor) isMainShopifyProduct(product shopifyProduct) bool {
	if len(product.Variants) == 0 {
		return false
	}

	if id := e.elements.shopifyMeta.Product.ID; id != "" {
		return product.ID == id
	}

	return product.Handle == path.Base(e.document.URL.Path) || model.SanitizeLine(product.Title) == e.Title
}

func convertShopifyProduct(product shopifyProduct) offerSet {
	set := offerSet{source: SourceShopify}
	for _, option := range product.Options {
		if name, _ := option.(string); name != "" && name != "Title" {
			set.options = append(set.options, model.SanitizeLine(name))
		}
	}

	for i := range product.Variants {
		set.variants = append(set.variants, product.Variants[i].toModel())
	}

	return set
}

func (v *shopifyVariant) toModel() model.Variant {
	return model.Variant{
		ID:             v.ID.String(),
		Name:           model.SanitizeLine(v.PublicTitle),
		Link:           "?variant=" + v.ID.String(),
		SKU:            normalizeSKU(v.SKU),
		GTIN:           normalizeGTIN(v.Barcode),
		Price:          parseHundredths(v.Price),
		CompareAtPrice: parseHundredths(v.CompareAtPrice),
		Stock:          model.ConvertStockFlag(v.Available),
	}
}

func parseHundredths(number json.Number) model.Amount {
	return model.ParseMinorUnits(number.String(), 2)
}

package shopify

import (
	"net/url"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// defaultVariantTitle is the title of the only variant of a product without options.
const defaultVariantTitle = "Default Title"

// product is an entry of the feed. The field "grams" is omitted, because it is the shipping weight, not the net weight.
type product struct {
	Title    string
	Handle   string
	Body     string
	Vendor   string
	Type     string
	Tags     []string
	Images   []string
	Options  []string
	Variants []variant
}

type variant struct {
	ID        jsonlist.Scalar
	SKU       jsonlist.Scalar
	Price     jsonlist.Scalar
	CompareAt jsonlist.Scalar
	Title     string
	Available *bool
}

// decode overwrites p with element, and reuses the capacity of its slices.
func (p *product) decode(reader *jsonlist.Reader, element jsonlist.Element) error {
	*p = product{Tags: p.Tags[:0], Images: p.Images[:0], Options: p.Options[:0], Variants: p.Variants[:0]}
	reader.Reset(element)

	for key := range reader.Keys() {
		switch string(key) {
		case "title":
			p.Title = reader.ReadString()
		case "handle":
			p.Handle = reader.ReadString()
		case "body_html":
			p.Body = reader.ReadString()
		case "vendor":
			p.Vendor = reader.ReadString()
		case "product_type":
			p.Type = reader.ReadString()
		case "tags":
			p.Tags = appendTags(p.Tags[:0], reader)
		case "variants":
			p.Variants = jsonlist.AppendList(p.Variants[:0], reader, decodeVariant)
		case "images":
			p.Images = jsonlist.AppendList(p.Images[:0], reader, decodeImageURL)
		case "options":
			p.Options = jsonlist.AppendList(p.Options[:0], reader, decodeOptionName)
		}
	}

	return reader.Finish()
}

func decodeImageURL(reader *jsonlist.Reader) string { return reader.ReadStringMember("src") }

func decodeOptionName(reader *jsonlist.Reader) string { return reader.ReadStringMember("name") }

func decodeVariant(reader *jsonlist.Reader) variant {
	var decoded variant

	for key := range reader.Keys() {
		switch string(key) {
		case "id":
			decoded.ID = reader.ReadScalar()
		case "title":
			decoded.Title = reader.ReadString()
		case "sku":
			decoded.SKU = reader.ReadScalar()
		case "price":
			decoded.Price = reader.ReadScalar()
		case "compare_at_price":
			decoded.CompareAt = reader.ReadScalar()
		case "available":
			decoded.Available = reader.ReadOptionalBool()
		}
	}

	return decoded
}

// appendTags reads tags, which are either an array or a comma-separated string.
func appendTags(tags []string, reader *jsonlist.Reader) []string {
	if reader.IsList() {
		return jsonlist.AppendList(tags, reader, (*jsonlist.Reader).ReadString)
	}

	tagList := string(reader.ReadScalar())

	return slices.AppendSeq(tags, strings.SplitSeq(tagList, ","))
}

// toModel converts the product. Its URL is urlPrefix followed by its handle.
func (p *product) toModel(root *url.URL, urlPrefix string, currency model.Currency) model.Product {
	converted := model.Product{
		Title:       platform.SanitizeLine(p.Title),
		Description: platform.SanitizeDescription(p.Body),
		Details:     p.buildDetails(root),
		Variants:    make([]model.Variant, len(p.Variants)),
	}

	if p.Handle != "" {
		converted.URL = platform.ResolveHTTPURL(root, urlPrefix+url.PathEscape(p.Handle))
	}

	for i := range p.Variants {
		converted.Variants[i] = p.Variants[i].toModel(currency)
	}

	if len(p.Variants) == 1 && p.Variants[0].Title == defaultVariantTitle {
		converted.Options = nil
		converted.Variants[0].Name = ""
		converted.Variants[0].Link = ""
	}

	return converted
}

// buildDetails clones the slices of p, because the next call of decode overwrites them.
func (p *product) buildDetails(root *url.URL) model.Details {
	return model.Details{
		Brand:      platform.SanitizeLine(p.Vendor),
		Categories: platform.SanitizeLines([]string{p.Type}),
		Tags:       slices.Clone(platform.SanitizeLines(p.Tags)),
		Options:    slices.Clone(platform.SanitizeLines(p.Options)),
		Images:     slices.Clone(platform.ResolveHTTPURLs(root, p.Images)),
	}
}

func (v *variant) toModel(currency model.Currency) model.Variant {
	price := model.ParseAmount(string(v.Price))
	compareAtPrice := model.ParseAmount(string(v.CompareAt))

	return model.Variant{
		ID:         string(v.ID),
		Name:       platform.SanitizeLine(v.Title),
		Link:       "?variant=" + url.QueryEscape(string(v.ID)),
		SKU:        platform.SanitizeLine(string(v.SKU)),
		PriceState: model.NewPriceState(price, compareAtPrice, currency, model.ConvertStockFlag(v.Available)),
	}
}

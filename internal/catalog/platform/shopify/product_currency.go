package shopify

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// priceSample is the result of comparing one product of the feed with /products/HANDLE.json, which names a currency.
type priceSample struct {
	currency    model.Currency // empty if the shop does not serve that document
	matchesFeed bool           // both have the same price, so the feed is in currency too
}

// sampleVariant is the variant of the feed that is compared. Its handle is empty if the feed has none.
type sampleVariant struct{ handle, id, price string }

// encode returns the platform.PageInfo.Values of the feed's first page.
func (v sampleVariant) encode() []string { return []string{v.handle, v.id, v.price} }

func decodeSampleVariant(values []string) sampleVariant {
	if len(values) != len(sampleVariant{}.encode()) {
		return sampleVariant{}
	}

	return sampleVariant{handle: values[0], id: values[1], price: values[2]}
}

// fetchPriceSample requests the product of feedVariant, in the market of the feed.
func (r *catalogReader) fetchPriceSample(ctx context.Context, feedVariant sampleVariant) (priceSample, error) {
	if feedVariant.handle == "" {
		return priceSample{}, nil
	}

	target := r.root.JoinPath("products", url.PathEscape(feedVariant.handle)+".json")
	if country := cmp.Or(r.feedLocation.country, r.market); country != "" {
		target.RawQuery = "country=" + url.QueryEscape(country)
	}

	response, err := r.fetchOptional(ctx, target)
	if response == nil {
		return priceSample{}, err
	}

	return parsePriceSample(response, feedVariant)
}

// selectSampleVariant returns the first variant with a positive price.
// A price of zero is the same in every currency.
func selectSampleVariant(products []jsonlist.Element) sampleVariant {
	var (
		reader  jsonlist.Reader
		decoded product
	)

	hasPrice := func(candidate variant) bool { return model.ParseAmount(string(candidate.Price)).IsPositive() }

	for _, element := range products {
		if decoded.decode(&reader, element) != nil || decoded.Handle == "" {
			continue
		}

		if index := slices.IndexFunc(decoded.Variants, hasPrice); index >= 0 {
			selected := decoded.Variants[index]
			return sampleVariant{handle: decoded.Handle, id: string(selected.ID), price: string(selected.Price)}
		}
	}

	return sampleVariant{}
}

func parsePriceSample(response *platform.Response, feedVariant sampleVariant) (priceSample, error) {
	var document struct {
		Product struct {
			Variants []struct {
				ID       jsonlist.Scalar `json:"id"`
				Price    jsonlist.Scalar `json:"price"`
				Currency string          `json:"price_currency"`
			} `json:"variants"`
		} `json:"product"`
	}

	if err := decodeOptionalObject(response, &document); err != nil {
		return priceSample{}, err
	}

	for _, candidate := range document.Product.Variants {
		currency := model.ParseCurrency(candidate.Currency)
		if string(candidate.ID) != feedVariant.id || currency == "" {
			continue
		}

		isSamePrice := model.ParseAmount(string(candidate.Price)) == model.ParseAmount(feedVariant.price)

		return priceSample{currency: currency, matchesFeed: isSamePrice}, nil
	}

	return priceSample{}, nil
}

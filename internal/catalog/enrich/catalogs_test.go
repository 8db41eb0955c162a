package enrich

import (
	"cmp"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// loadRecordedCatalog converts a Shopify product list. A list without a currency gets rupees, as most of them have.
func loadRecordedCatalog(t *testing.T, fileName string) []model.Product {
	var catalog struct {
		Currency model.Currency
		Products []struct {
			ID            json.Number
			Title, Vendor string
			Type          string `json:"product_type"`
			Tags          []string
			Options       []struct{ Name string }
			Variants      []struct{ Title, Price string }
		}
	}

	if err := json.Unmarshal(shareddata.ReadFile(t, fileName), &catalog); err != nil {
		t.Fatal(err)
	}

	var products []model.Product
	for _, recorded := range catalog.Products {
		product := model.Product{ID: recorded.ID.String(), Title: recorded.Title, Brand: recorded.Vendor, Tags: recorded.Tags}
		if recorded.Type != "" {
			product.Categories = []string{recorded.Type}
		}

		for _, option := range recorded.Options {
			product.Options = append(product.Options, option.Name)
		}

		for i, variant := range recorded.Variants {
			state := model.PriceState{Price: model.ParseAmount(variant.Price), Currency: cmp.Or(catalog.Currency, "INR"), Stock: model.InStock}
			name := strings.TrimPrefix(variant.Title, "Default Title")
			product.Variants = append(product.Variants, model.Variant{ID: fmt.Sprint(i), Name: name, PriceState: state})
		}

		products = append(products, product)
	}

	return products
}

// measureOutlierRate crawls the recorded catalogs, in which the first price of each tenth product is multiplied by
// factor. It returns the share of outliers among those of these offers that have a category and a quantity, or among
// all offers if factor is 1.
func measureOutlierRate(f *fixture, factor float64) float64 {
	const mispricedInterval = 10

	fileNames := slices.Concat(shareddata.Glob(f.T, "groceries/*.json.gz"), shareddata.Glob(f.T, "shopify/*coffee*.json.gz"))
	isMispriced := map[string]bool{}

	for _, fileName := range fileNames {
		shopName := strings.TrimSuffix(filepath.Base(fileName), ".json.gz") + ".test"
		products := loadRecordedCatalog(f.T, fileName)

		for i := 0; i < len(products); i += mispricedInterval {
			variant := &products[i].Variants[0]
			variant.Price = variant.Price.ScaleByRatio(factor, 1, variant.Currency)
			isMispriced[shopName+products[i].ID] = true
		}

		f.recordCrawl(shopName, products...)
	}

	f.restartEnricher(newFoodCollection())
	f.updateDerivedData()

	var offerCount, outlierCount float64
	f.requireNoError(f.store.Catalog.ForEachListingBatch(f.Context(), nil, catalogstore.WithoutDetails, func(listings []*model.Listing) error {
		for _, listing := range listings {
			for i, offer := range listing.Offers {
				isComparable := len(listing.Facts.Categories) > 0 && offer.UnitPrice().IsKnown()
				if factor != 1 && (i > 0 || !isComparable || !isMispriced[listing.Shop.Name+listing.ID]) {
					continue
				}

				offerCount++
				if offer.ExclusionReason() == model.ExcludedPriceOutlier {
					outlierCount++
				}
			}
		}

		return nil
	}))

	f.Logf("factor %v: %v outliers among %v offers", factor, outlierCount, offerCount)

	return outlierCount / offerCount
}

func TestOutlierRatesOnRecordedCatalogs(t *testing.T) {
	for _, testCase := range []struct{ factor, minRate, maxRate float64 }{
		{1, 0, 0.01}, {0.01, 0.85, 1}, {100, 0.85, 1}, {0.1, 0.7, 1}, {10, 0.7, 1},
	} {
		t.Run(fmt.Sprint(testCase.factor), func(t *testing.T) {
			f := newFixture(t, storetest.NewSQLite(t))

			if rate := measureOutlierRate(f, testCase.factor); rate < testCase.minRate || rate > testCase.maxRate {
				t.Errorf("got outlier rate %.3f, expected %v to %v", rate, testCase.minRate, testCase.maxRate)
			}
		})
	}
}

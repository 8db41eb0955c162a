package match_test

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// shopifyCatalog is a stored page of products.json, to which the shop's currency may have been added.
type shopifyCatalog struct {
	Currency model.Currency
	Products []shopifyProduct
}

type shopifyProduct struct {
	Title, Vendor string
	Description   string `json:"body_html"`
	ProductType   string `json:"product_type"`
	Tags          []string
	Options       []struct{ Name string }
	Variants      []struct {
		ID                json.Number
		Title, SKU, Price string
	}
}

func (p shopifyProduct) toProduct(id string, currency model.Currency) model.Product {
	product := storetest.NewProduct(id, p.Title, "1")
	product.Brand = p.Vendor
	product.Description = p.Description
	product.Tags = p.Tags
	product.Variants = nil

	if p.ProductType != "" {
		product.Categories = []string{p.ProductType}
	}

	for _, option := range p.Options {
		if option.Name != "Title" {
			product.Options = append(product.Options, option.Name)
		}
	}

	for _, variant := range p.Variants {
		product.Variants = append(product.Variants, model.Variant{
			ID:         variant.ID.String(),
			Name:       strings.TrimPrefix(variant.Title, "Default Title"),
			SKU:        variant.SKU,
			PriceState: model.NewPriceState(model.ParseAmount(variant.Price), model.Amount{}, currency, model.InStock),
		})
	}

	return product
}

// readShopifyCatalog returns the products of a compressed shopifyCatalog. Each product's ID is its index.
func readShopifyCatalog(t testing.TB, path string) []model.Product {
	file, err := os.Open(path)
	storetest.RequireNoError(t, err)

	defer file.Close()

	reader, err := gzip.NewReader(file)
	storetest.RequireNoError(t, err)

	catalog := shopifyCatalog{Currency: "EUR"}
	storetest.RequireNoError(t, json.NewDecoder(reader).Decode(&catalog))

	products := make([]model.Product, len(catalog.Products))
	for i, product := range catalog.Products {
		products[i] = product.toProduct(strconv.Itoa(i), catalog.Currency)
	}

	return products
}

// labeledSample is the catalogs of some real shops, and those of their offers that have an item ID.
type labeledSample struct {
	productsByShop map[string][]model.Product
	offers         []labeledOffer
}

// readSample reads a directory with a SHOP.json.gz for each shop, and the labels in matches.jsonl.
func readSample(t testing.TB, directory string) *labeledSample {
	paths, err := filepath.Glob(filepath.Join(directory, "*.json.gz"))
	storetest.RequireNoError(t, err)

	sample := &labeledSample{productsByShop: map[string][]model.Product{}}
	keysByVariant := map[string]string{}

	for _, path := range paths {
		shopName := strings.TrimSuffix(filepath.Base(path), ".json.gz")
		sample.productsByShop[shopName] = readShopifyCatalog(t, path)

		for _, product := range sample.productsByShop[shopName] {
			for _, variant := range product.Variants {
				keysByVariant[shopName+".test/"+variant.ID] = fmt.Sprintf("%s/%s/%s", shopName, product.ID, variant.ID)
			}
		}
	}

	content, err := os.ReadFile(filepath.Join(directory, "matches.jsonl"))
	storetest.RequireNoError(t, err)

	for line := range strings.Lines(string(content)) {
		var label struct {
			Shop      string `json:"shop"`
			VariantID string `json:"variant_id"`
			ItemID    string `json:"canonical_id"`
		}

		storetest.RequireNoError(t, json.Unmarshal([]byte(line), &label))
		sample.offers = append(sample.offers, labeledOffer{key: keysByVariant[label.Shop+"/"+label.VariantID], label: label.ItemID})
	}

	return sample
}

func (f *fixture) recordSample(sample *labeledSample) {
	f.collections = []config.Collection{{Name: config.DefaultCollection, CategorySets: []string{"supplements", "coffee-and-tea"}}}

	for _, shopName := range slices.Sorted(maps.Keys(sample.productsByShop)) {
		f.recordCrawlProducts(shopName, sample.productsByShop[shopName]...)
	}
}

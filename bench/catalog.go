package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

var corpusFlag = flag.String("corpus", "../../shared/data", "`directory` with the real titles and catalogs from which products are composed")

// One shop in multiMarketInterval sells in homeCountry and in furtherMarkets.
const (
	multiMarketInterval = 10
	homeCountry         = "US"
)

var furtherMarkets = map[string]storefront.Market{"GB": {Currency: "GBP", Rate: 0.79}, "DE": {Currency: "EUR", Rate: 0.92}}

// catalog generates the products of many shops deterministically, one shop at a time and from any goroutine.
type catalog struct {
	name             string // cache key: catalogs with different products have different names
	shopCount        int
	generateProducts func(shopIndex int) []model.Product
	listItemNumbers  func(shopIndex int) []int32 // the true product groups; nil if each product is its own
	hasMarkets       bool                        // whether shops are loaded with the markets of listCountries
}

var readCorpus = sync.OnceValues(func() (*bulk.Corpus, error) {
	corpus, err := bulk.ReadCorpus(*corpusFlag)
	if errors.Is(err, fs.ErrNotExist) {
		fmt.Printf("No real data in %s (see -corpus): titles and descriptions are generated text.\n", *corpusFlag)
		return bulk.NewSyntheticCorpus(), nil
	}

	return corpus, err
})

func newGenerator(options bulk.CatalogOptions) (*bulk.Catalog, error) {
	corpus, err := readCorpus()
	if err != nil {
		return nil, err
	}

	return bulk.NewCatalog(corpus, options), nil
}

// newRealisticCatalog returns shops that resell each other's items, some of them in several markets.
func newRealisticCatalog(shopCount, productsPerShop int) (catalog, error) {
	generator, err := newGenerator(bulk.CatalogOptions{ShopCount: shopCount, ProductsPerShop: productsPerShop, HasSharedRange: true})
	if err != nil {
		return catalog{}, err
	}

	generateProducts := func(shopIndex int) []model.Product {
		origin := "https://" + formatShopName(shopIndex)
		products := make([]model.Product, productsPerShop)

		for i, generated := range generator.GenerateProducts(shopIndex) {
			products[i] = convertProduct(generated, origin)
		}

		return products
	}

	// The last shop depends on the corpus and on every part of the generator.
	var sample digest
	sample.addRow(fmt.Sprint(generator.GenerateProducts(shopCount - 1)))

	return catalog{
		name:             fmt.Sprintf("%dx%d-%08x", shopCount, productsPerShop, uint32(sample.Sum)),
		shopCount:        shopCount,
		generateProducts: generateProducts,
		listItemNumbers:  generator.ListItemNumbers,
		hasMarkets:       true,
	}, nil
}

// listCountries returns the markets of a shop, the home market first. It returns nil for a shop without named markets.
func listCountries(shopIndex int) []string {
	if shopIndex%multiMarketInterval != multiMarketInterval-1 {
		return nil
	}

	return append([]string{homeCountry}, slices.Sorted(maps.Keys(furtherMarkets))...)
}

// convertProduct returns the product that a crawl of a Shopify shop at origin would yield.
func convertProduct(source storefront.Product, origin string) model.Product {
	product := model.Product{
		ID:          strconv.FormatInt(source.ID, 10),
		Title:       source.Title,
		URL:         origin + "/products/" + source.Handle,
		Description: source.Description,
		Brand:       source.Brand,
		Categories:  []string{source.Category},
		Tags:        source.Tags,
		Options:     source.Options,
	}

	for _, path := range source.Images {
		product.Images = append(product.Images, origin+path)
	}

	for _, variant := range source.Variants {
		stock := model.InStock
		if variant.SoldOut {
			stock = model.OutOfStock
		}

		id := strconv.FormatInt(variant.ID, 10)
		price := model.AmountFromUnits(100 * variant.Price)
		compareAtPrice := model.AmountFromUnits(100 * variant.CompareAtPrice)

		product.Variants = append(product.Variants, model.Variant{
			ID:         id,
			Name:       strings.Join(variant.Values, " / "),
			Link:       "?variant=" + id,
			SKU:        variant.SKU,
			PriceState: model.NewPriceState(price, compareAtPrice, "USD", stock),
		})
	}

	return product
}

// generateQueries returns the first one to three words of a shop's titles, as a substitute for real queries.
func (c catalog) generateQueries(shopIndex int) []string {
	var queries []string
	for i, product := range c.generateProducts(shopIndex) {
		words := strings.Fields(product.Title)
		queries = append(queries, strings.Join(words[:min(len(words), 1+i%3)], " "))
	}

	return queries
}

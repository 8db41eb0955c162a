//go:build long

package search

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

var (
	productCountFlag  = flag.Int("products", 100_000, "the number of products in the benchmarks")
	dataDirectoryFlag = flag.String("keep", "", "a directory that keeps the benchmarks' database and index between runs")
)

const (
	productsPerShop    = 1000
	variantsPerProduct = 5
	proseBytes         = 1200
)

// productGenerator creates products with real titles, about 1.5 KB of description, variants, a brand and a category.
// A description is real shop prose followed by other titles, so that frequent terms occur in many products.
type productGenerator struct {
	random         *rand.Rand
	judgedProducts []model.Product
	prose          string
}

func (g *productGenerator) generateProduct(sequenceNumber int) model.Product {
	title := g.judgedProducts[sequenceNumber%len(g.judgedProducts)].Title
	proseStart := g.random.IntN(len(g.prose) - proseBytes)

	product := storetest.NewProduct(strconv.Itoa(sequenceNumber%productsPerShop), title, "1")
	product.Description = "<p>" + strings.ToValidUTF8(g.prose[proseStart:proseStart+proseBytes], "") + "</p><ul>"

	for range 4 {
		product.Description += "<li>" + g.judgedProducts[g.random.IntN(len(g.judgedProducts))].Title + "</li>"
	}

	product.Brand = strings.Fields(title)[0]
	product.Categories = []string{fmt.Sprint("Aisle ", g.random.IntN(200))}
	product.Variants = nil

	basePrice := 3 + g.random.Int64N(200)
	for i := range variantsPerProduct {
		product.Variants = append(product.Variants, model.Variant{
			ID:       fmt.Sprint(sequenceNumber, "-", i),
			Name:     fmt.Sprint(250<<i, " g"),
			Price:    model.AmountFromUnits(basePrice*int64(4+i)*2500 + 9900),
			Currency: "USD",
			Stock:    model.InStock + model.Stock(g.random.IntN(5)/4), // one in five is out of stock
			SKU:      fmt.Sprint("SK", g.random.IntN(1e6), "-", i),
		})
	}

	return product
}

// benchmarkCatalog is a database of generated products, and the directory of its index.
type benchmarkCatalog struct {
	store          *storage.Repositories
	indexDirectory string
}

func openBenchmarkCatalog(b *testing.B) benchmarkCatalog {
	directory := *dataDirectoryFlag
	if directory == "" {
		directory = b.TempDir()
	}

	store := storetest.Database{Directory: directory}.Open(b)

	shops, err := store.Catalog.ListShops(b.Context())
	if err != nil {
		b.Fatal(err)
	}

	if len(shops) == 0 {
		seedFakeShops(b, store)
	}

	return benchmarkCatalog{store: store, indexDirectory: filepath.Join(directory, "index")}
}

func (c benchmarkCatalog) openIndex() *index.Index {
	return index.Open(c.store.Catalog, c.store.DB, c.indexDirectory, func(*model.Shop) time.Duration { return time.Hour })
}

func seedFakeShops(b *testing.B, store *storage.Repositories) {
	generator := productGenerator{
		random:         rand.New(rand.NewPCG(1, 2)),
		judgedProducts: loadJudgedProducts(b),
		prose:          loadRealDescriptions(b),
	}

	for firstNumber := 0; firstNumber < *productCountFlag; firstNumber += productsPerShop {
		products := make([]model.Product, productsPerShop)
		for i := range products {
			products[i] = generator.generateProduct(firstNumber + i)
		}

		shopName := fmt.Sprintf("shop%d.test", firstNumber/productsPerShop)
		storetest.SeedCrawl(b, store, shopName, store.DB.Now().Truncate(time.Second), products...)
	}
}

func loadRealDescriptions(b *testing.B) string {
	var prose strings.Builder

	for _, name := range shareddata.Glob(b, "shopify/*.json.gz") {
		var feed struct {
			Products []struct {
				Body string `json:"body_html"`
			}
		}
		if err := json.Unmarshal(shareddata.ReadFile(b, name), &feed); err != nil {
			b.Fatal(err)
		}

		for _, product := range feed.Products {
			prose.WriteString(htmldoc.StripTags(product.Body) + " ")
		}
	}

	return prose.String()
}

// BenchmarkIndexing builds one segment and its dictionary from listings that are already loaded.
func BenchmarkIndexing(b *testing.B) {
	catalog := openBenchmarkCatalog(b)

	numbers := make([]uint32, 30_000)
	for i := range numbers {
		numbers[i] = uint32(i + 1)
	}

	listings, err := catalog.store.Catalog.ListListings(b.Context(), numbers, catalogstore.WithDescription)
	if err != nil {
		b.Fatal(err)
	}

	segmentSize := 0
	for b.Loop() {
		var (
			content  bytes.Buffer
			document segment.Document
		)

		builder := segment.NewBuilder(&content)
		for _, listing := range listings {
			index.PopulateDocument(&document, listing)
			builder.Add(&document)
		}

		if _, err := builder.Finish(); err != nil {
			b.Fatal(err)
		}

		if _, err := builder.WriteDictionary(&content); err != nil {
			b.Fatal(err)
		}

		segmentSize = content.Len()
	}

	b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(listings)), "µs/product")
	b.ReportMetric(float64(segmentSize)/float64(len(listings)), "B/product")
}

// BenchmarkSearch runs queries with stock and price filters, an exact total and all facets. It reports percentiles of
// each query's minimum time over all iterations, which excludes interference from other processes.
func BenchmarkSearch(b *testing.B) {
	catalog := openBenchmarkCatalog(b)
	productIndex := catalog.openIndex()
	b.Cleanup(func() { _ = productIndex.Close() })

	searcher := NewSearcher(productIndex, catalog.store.DB, new(config.Config))
	_, heldOut := loadJudgments(b)

	for _, workload := range []struct {
		name  string
		texts []string
		sort  Sort
	}{
		{"real queries", slices.Sorted(maps.Keys(heldOut)), SortByRelevance},
		{"broad words", []string{"in", "white", "coffee", "steel", "the"}, SortByRelevance},
		{"variant words", []string{"1kg", "white 500 g", "coffee 2 kg"}, SortByRelevance},
		{"empty", []string{""}, SortByRelevance},
		{"empty by price", []string{""}, SortByPrice},
	} {
		var queries []Query
		for _, text := range workload.texts {
			queries = append(queries, Query{Text: text, InStock: true, MaxPrice: parseAmount("150"), Facets: true, Sort: workload.sort})
		}

		b.Run(workload.name, func(b *testing.B) { measureQueries(b, searcher, queries) })
	}
}

func measureQueries(b *testing.B, searcher *Searcher, queries []Query) {
	minDurations := slices.Repeat([]time.Duration{time.Hour}, len(queries))

	for b.Loop() {
		for i, query := range queries {
			startedAt := time.Now()

			if _, err := searcher.Search(b.Context(), query); err != nil {
				b.Fatal(err)
			}

			minDurations[i] = min(minDurations[i], time.Since(startedAt))
		}
	}

	slices.Sort(minDurations)
	b.ReportMetric(float64(minDurations[len(queries)/2].Microseconds()), "p50-µs")
	b.ReportMetric(float64(minDurations[len(queries)*99/100].Microseconds()), "p99-µs")
}

// BenchmarkFirstSearch measures what a one-shot command spends on opening the index and running one query.
func BenchmarkFirstSearch(b *testing.B) {
	catalog := openBenchmarkCatalog(b)
	if err := catalog.openIndex().Sync(b.Context()); err != nil {
		b.Fatal(err)
	}

	for b.Loop() {
		productIndex := catalog.openIndex()
		searcher := NewSearcher(productIndex, catalog.store.DB, new(config.Config))

		if _, err := searcher.Search(b.Context(), Query{Text: "cordless drill"}); err != nil {
			b.Fatal(err)
		}

		if err := productIndex.Close(); err != nil {
			b.Fatal(err)
		}
	}
}

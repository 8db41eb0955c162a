package search

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/indextest"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// fixture is a database with an index and a searcher.
type fixture struct {
	*indextest.Fixture
	index    *index.Index
	searcher *Searcher
	settings config.Config
}

func newFixture(t testing.TB) *fixture {
	return newFixtureWithDatabase(t, storetest.NewSQLite(t))
}

func newFixtureWithDatabase(t testing.TB, database storetest.Database) *fixture {
	f := &fixture{Fixture: indextest.New(t, database)}
	f.reopenIndex()

	return f
}

// reopenIndex replaces the index and the searcher, as a restart would.
func (f *fixture) reopenIndex() {
	f.index = f.OpenIndex()
	f.searcher = NewSearcher(f.index, f.Store.DB, &f.settings)
}

// runSearch refreshes the index and runs query.
func (f *fixture) runSearch(query Query) Result {
	f.Helper()
	f.RequireNoError(f.index.Refresh(f.Context()))

	result, err := f.searcher.Search(f.Context(), query)
	f.RequireNoError(err)

	return result
}

func (f *fixture) assertTitles(query Query, expected ...string) Result {
	f.Helper()
	result := f.runSearch(query)

	if got := listTitles(result); !slices.Equal(got, expected) || result.Total != len(expected) {
		f.Errorf("%s: got %q with total %d, expected %q", formatQuery(query), got, result.Total, expected)
	}

	return result
}

// deriveFacts stores facts for the products with numbers: the quantities in the variant names, and whatever addFacts
// sets. The function addFacts may be nil.
func (f *fixture) deriveFacts(numbers []uint32, addFacts func(*model.Listing)) {
	listings, err := f.Store.Catalog.ListListings(f.Context(), numbers, catalogstore.WithoutDescription)
	f.RequireNoError(err)

	for _, listing := range listings {
		listing.Facts.Offers = make([]model.OfferFacts, len(listing.Offers))
		for _, offer := range listing.Offers {
			var quantity model.Quantity
			if _, err := fmt.Sscanf(offer.Name, "%g%s", &quantity.Amount, &quantity.Unit); err == nil {
				listing.Facts.Offers[offer.Number].Quantity = &quantity
			}
		}

		if addFacts != nil {
			addFacts(listing)
		}
	}

	f.RequireNoError(f.Store.Catalog.SaveFacts(f.Context(), db.Lease{}, listings))
}

func (f *fixture) deriveTitleParts(numbers []uint32) {
	var deriver facts.Deriver

	f.deriveFacts(numbers, func(listing *model.Listing) { listing.Facts.TitleParts = deriver.Derive(listing, nil, nil).TitleParts })
}

func (f *fixture) setReduction(listing *model.Listing, offerNumber int, priorLow string, duration time.Duration) {
	listing.Facts.Offers[offerNumber].Reduction = &model.PriceReduction{
		Price:     listing.Offers[offerNumber].Price,
		PriorLow:  parseAmount(priorLow),
		StartedAt: listing.Offers[offerNumber].Since,
		ExpiresAt: f.Store.DB.Now().Add(duration),
	}
}

func (f *fixture) marshalJSON(value any) string {
	encoded, err := json.Marshal(value)
	f.RequireNoError(err)

	return string(encoded)
}

var parseAmount = model.ParseAmount

// newTestProduct parses each variant from "PRICE CURRENCY STOCK [SIZE]". The size, such as 250g, becomes the variant's
// name, from which deriveFacts reads it.
func newTestProduct(title string, variants ...string) model.Product {
	stockByName := map[string]model.Stock{"in": model.InStock, "out": model.OutOfStock}
	product := model.Product{ID: title, Title: title, URL: "https://shop.test/" + title}

	for i, variant := range variants {
		fields := append(strings.Fields(variant), "")
		product.Variants = append(product.Variants, model.Variant{
			ID:       strconv.Itoa(i),
			Price:    parseAmount(fields[0]),
			Currency: model.ParseCurrency(fields[1]),
			Stock:    stockByName[fields[2]],
			Name:     fields[3],
		})
	}

	return product
}

func pickRandom(random *rand.Rand, choices ...string) string {
	return choices[random.IntN(len(choices))]
}

func formatQuery(query Query) string {
	if query.Text != "" {
		return query.Text
	}

	return fmt.Sprintf("%+v", query)
}

func listTitles(result Result) []string {
	var titles []string
	for _, hit := range result.Hits {
		titles = append(titles, hit.Title)
	}

	return titles
}

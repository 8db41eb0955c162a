package search

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// fts5Oracle is SQLite's full-text search, which serves as the reference implementation.
type fts5Oracle struct {
	testing.TB
	db     *sql.DB
	rowIDs map[string]int
}

func newFTS5Oracle(t testing.TB, tokenizer string) *fts5Oracle {
	db, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		t.Fatal(err)
	}

	db.SetMaxOpenConns(1)
	t.Cleanup(func() { _ = db.Close() })

	o := &fts5Oracle{TB: t, db: db, rowIDs: map[string]int{}}
	o.exec(`CREATE VIRTUAL TABLE products USING fts5(id UNINDEXED, title, brand, description, tokenize = '` + tokenizer + `')`)

	return o
}

func (o *fts5Oracle) exec(statement string, args ...any) {
	if _, err := o.db.Exec(statement, args...); err != nil {
		o.Fatal(err)
	}
}

// upsertProduct replaces a product's title, brand and description. Without fields, the product matches nothing.
func (o *fts5Oracle) upsertProduct(id string, fields ...string) {
	if o.rowIDs[id] == 0 {
		o.rowIDs[id] = len(o.rowIDs) + 1
	}

	fields = append(fields, "", "", "")
	o.exec(`INSERT OR REPLACE INTO products (rowid, id, title, brand, description) VALUES (?, ?, ?, ?, ?)`,
		o.rowIDs[id], id, fields[0], fields[1], fields[2])
}

func (o *fts5Oracle) searchIDs(expression string, limit int) []string {
	const statement = `SELECT group_concat(id, ' ') FROM (SELECT id FROM products WHERE products MATCH ? ORDER BY rank LIMIT ?)`

	var ids sql.NullString
	if err := o.db.QueryRow(statement, expression, limit).Scan(&ids); err != nil {
		o.Fatalf("%s: %v", expression, err)
	}

	return strings.Fields(ids.String)
}

// differentialHarness applies the same random changes to the database and to the oracle.
type differentialHarness struct {
	*fixture
	*rand.Rand
	oracle *fts5Oracle
	shops  map[string]map[string]model.Product // by shop name and product ID
}

// generateWord returns one of 300 words with a skewed distribution. None is an inflection, prefix, suffix or
// misspelling of another, because FTS5 does not expand terms.
func (h *differentialHarness) generateWord() string {
	const consonants = "bcdfghjklmnpqrtvwz"

	number := h.IntN(1 + h.IntN(1+h.IntN(300)))
	word := fmt.Sprintf("%[1]c%[1]c%[1]cé%[2]c%[2]c%[2]c", consonants[number%len(consonants)], consonants[number/len(consonants)])

	return pickRandom(h.Rand, word, strings.ToUpper(word), strings.Replace(word, "é", "e", 1))
}

func (h *differentialHarness) generateText(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = h.generateWord()
	}

	return strings.Join(words, " ")
}

func (h *differentialHarness) mutateShop(name string) {
	products := h.shops[name]
	for range 1 + h.IntN(1<<h.IntN(8)) {
		id := strconv.Itoa(h.IntN(150))
		if h.IntN(5) == 0 {
			delete(products, id)
			h.oracle.upsertProduct(name + id)
			continue
		}

		product := storetest.NewProduct(id, h.generateText(1+h.IntN(5)), "5")
		product.Brand = h.generateText(h.IntN(2))
		product.Description = h.generateText(h.IntN(25))
		products[id] = product
		h.oracle.upsertProduct(name+id, product.Title, product.Brand, product.Description)
	}

	var listed []model.Product
	for _, id := range slices.Sorted(maps.Keys(products)) {
		listed = append(listed, products[id])
	}

	h.RecordCrawl(name, listed...)
}

func (h *differentialHarness) removeShop(name string) {
	if len(h.shops[name]) == 0 {
		return
	}

	h.RequireNoError(h.Store.Catalog.DeleteShop(h.Context(), name))
	for id := range h.shops[name] {
		h.oracle.upsertProduct(name + id)
	}

	clear(h.shops[name])
}

// compareRandomQuery returns the number of matches.
func (h *differentialHarness) compareRandomQuery() int {
	text := h.generateText(1 + h.IntN(3))
	expression := text
	switch h.IntN(4) {
	case 0:
		text = `"` + text + `"`
		expression = text
	case 1:
		excludedWord := h.generateWord()
		expression = "(" + text + ") NOT " + excludedWord
		text += " -" + excludedWord
	}

	result := h.runSearch(Query{Text: text, Limit: 1000})
	expected := h.oracle.searchIDs(expression, -1)

	var got []string
	for _, hit := range result.Hits {
		got = append(got, hit.Shop+hit.ProductID)
	}

	if result.Partial {
		got = nil
		result.Total = 0
	}

	slices.Sort(got)
	slices.Sort(expected)

	if !slices.Equal(got, expected) || result.Total != len(expected) {
		h.Fatalf("%s: got %v with total %d, expected %v", text, got, result.Total, expected)
	}

	return len(expected)
}

func compareWithFTS5(t *testing.T, database storetest.Database, seed uint64, stepCount int) {
	shopNames := []string{"a.test", "b.test", "h.test"}
	h := &differentialHarness{
		fixture: newFixtureWithDatabase(t, database),
		Rand:    rand.New(rand.NewPCG(seed, 0)),
		oracle:  newFTS5Oracle(t, "unicode61 remove_diacritics 2"),
		shops:   map[string]map[string]model.Product{},
	}

	for _, name := range shopNames {
		h.shops[name] = map[string]model.Product{}
	}

	matchCount := 0
	for range stepCount {
		name := pickRandom(h.Rand, shopNames...)

		switch h.IntN(16) {
		case 0:
			h.removeShop(name)
		case 1, 2:
			h.RequireNoError(h.index.Close())
			h.reopenIndex()
		case 3:
			h.RequireNoError(h.index.Sync(t.Context()))
		case 4, 5:
			h.mutateShop(name)
			h.RequireNoError(h.OpenIndex().Sync(t.Context()))
		default:
			h.mutateShop(name)
		}

		for range 5 {
			matchCount += h.compareRandomQuery()
		}
	}

	if matchCount < stepCount {
		t.Errorf("compared %d matches, expected at least %d", matchCount, stepCount)
	}
}

func TestResultsMatchFTS5Oracle(t *testing.T) {
	t.Parallel()
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) { compareWithFTS5(t, database, 1, 60) })
}

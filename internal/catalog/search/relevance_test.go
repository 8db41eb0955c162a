//go:build long

package search

import (
	"hash/crc32"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// relevanceJudgments holds the raters' scores, from 1 to 3, by query and product ID.
type relevanceJudgments map[string]map[string]float64

// loadJudgments splits the queries by checksum. The ranking weights were tuned only on the first half.
func loadJudgments(t testing.TB) (tuned, heldOut relevanceJudgments) {
	type judgment struct {
		Query, ID string
		Relevance float64
	}

	halves := [2]relevanceJudgments{{}, {}}
	for _, row := range shareddata.ReadJSONLines[judgment](t, "relevance/judgements.jsonl.gz") {
		half := halves[crc32.ChecksumIEEE([]byte(row.Query))%2]
		if half[row.Query] == nil {
			half[row.Query] = map[string]float64{}
		}

		half[row.Query][row.ID] = row.Relevance
	}

	return halves[0], halves[1]
}

func loadJudgedProducts(t testing.TB) []model.Product {
	var products []model.Product
	for _, row := range shareddata.ReadJSONLines[struct{ ID, Title string }](t, "relevance/products.jsonl.gz") {
		products = append(products, storetest.NewProduct(row.ID, row.Title, "10"))
	}

	return products
}

// ndcgDepth is the number of top results that are evaluated.
const ndcgDepth = 10

// computeDCG returns the discounted cumulative gain. A product's gain is its score minus 1, or 0 if it is not judged.
func computeDCG(scores []float64) float64 {
	var dcg float64
	for rank, score := range scores[:min(len(scores), ndcgDepth)] {
		dcg += max(0, score-1) / math.Log2(float64(rank+2))
	}

	return dcg
}

// computeNDCG returns the mean nDCG of the queries that have a relevant product.
func (j relevanceJudgments) computeNDCG(searchIDs func(query string) []string) float64 {
	var sum, queryCount float64

	for query, scoreByID := range j {
		idealScores := slices.Sorted(maps.Values(scoreByID))
		slices.Reverse(idealScores)

		idealDCG := computeDCG(idealScores)
		if idealDCG == 0 {
			continue
		}

		var actualScores []float64
		for _, id := range searchIDs(query) {
			actualScores = append(actualScores, scoreByID[id])
		}

		sum += computeDCG(actualScores) / idealDCG
		queryCount++
	}

	return sum / queryCount
}

func TestNDCGExceedsFTS5Baseline(t *testing.T) {
	_, heldOut := loadJudgments(t)
	products := loadJudgedProducts(t)

	f := newFixture(t)
	f.deriveTitleParts(f.RecordCrawl("a.test", products...))

	baseline := newFTS5Oracle(t, "porter unicode61")
	for _, product := range products {
		baseline.upsertProduct(product.ID, product.Title)
	}

	ndcg := heldOut.computeNDCG(func(query string) []string {
		var ids []string
		for _, hit := range f.runSearch(Query{Text: query, Limit: ndcgDepth}).Hits {
			ids = append(ids, hit.ProductID)
		}

		return ids
	})

	baselineNDCG := heldOut.computeNDCG(func(query string) []string {
		words := strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return baseline.searchIDs(`"`+strings.Join(words, `" OR "`)+`"`, ndcgDepth)
	})

	t.Logf("nDCG@10 of %d held-out queries: %.4f against %.4f: %+.1f%%", len(heldOut), ndcg, baselineNDCG, 100*(ndcg/baselineNDCG-1))

	if baselineNDCG == 0 || ndcg < 1.1*baselineNDCG {
		t.Errorf("got nDCG %.4f, expected at least 10%% above a nonzero baseline of %.4f", ndcg, baselineNDCG)
	}
}

package main

import (
	"cmp"
	"errors"
	"flag"
	"hash/crc32"
	"io/fs"
	"maps"
	"math"
	"path/filepath"
	"slices"
)

var judgedFlag = flag.String("judged", "../../shared/data/relevance", "`directory` with Home Depot's titles and judged queries")

// ndcgCutoff is the number of top hits that are scored.
const ndcgCutoff = 10

type productTitle struct {
	ID    string
	Title string
}

type judgment struct {
	Query     string
	ID        string
	Relevance float64
}

// judgmentSet holds real product titles and human relevance judgments.
type judgmentSet struct {
	titles []productTitle
	scores map[string]map[string]float64 // from 1 to 3, by query and product ID

	// The ranking weights were tuned only on tuningQueries. Both lists are in pseudorandom order.
	tuningQueries  []string
	heldOutQueries []string
}

// readJudgments reads the directory of -judged. It returns an empty set if a file is missing.
func readJudgments() (*judgmentSet, error) {
	titles, titlesErr := readJSONFile[productTitle](filepath.Join(*judgedFlag, "products.jsonl.gz"))
	judgments, judgmentsErr := readJSONFile[judgment](filepath.Join(*judgedFlag, "judgements.jsonl.gz"))

	err := cmp.Or(titlesErr, judgmentsErr)
	if errors.Is(err, fs.ErrNotExist) {
		logf("no judged queries in %s; set their directory with -judged", *judgedFlag)
		return &judgmentSet{}, nil
	}

	if err != nil {
		return nil, err
	}

	return newJudgmentSet(titles, judgments), nil
}

func newJudgmentSet(titles []productTitle, judgments []judgment) *judgmentSet {
	set := &judgmentSet{titles: titles, scores: map[string]map[string]float64{}}
	for _, row := range judgments {
		if set.scores[row.Query] == nil {
			set.scores[row.Query] = map[string]float64{}
		}

		set.scores[row.Query][row.ID] = row.Relevance
	}

	queries := slices.SortedFunc(maps.Keys(set.scores), func(a, b string) int {
		return cmp.Compare(hashQuery(a), hashQuery(b))
	})

	for _, query := range queries {
		if hashQuery(query)%2 == 0 {
			set.tuningQueries = append(set.tuningQueries, query)
		} else {
			set.heldOutQueries = append(set.heldOutQueries, query)
		}
	}

	return set
}

func hashQuery(query string) uint32 {
	return crc32.ChecksumIEEE([]byte(query))
}

// computeNDCG returns the mean nDCG@10 of the held-out queries. search returns product IDs in rank order.
func (s *judgmentSet) computeNDCG(search func(query string) ([]string, error)) (float64, error) {
	var sum float64
	var queryCount int

	for _, query := range s.heldOutQueries {
		idealScores := slices.Sorted(maps.Values(s.scores[query]))
		slices.Reverse(idealScores)

		idealDCG := computeDCG(idealScores)
		if idealDCG == 0 {
			continue
		}

		productIDs, err := search(query)
		if err != nil {
			return 0, err
		}

		var scores []float64
		for _, id := range productIDs {
			scores = append(scores, s.scores[query][id])
		}

		sum += computeDCG(scores) / idealDCG
		queryCount++
	}

	return sum / float64(queryCount), nil
}

// computeDCG uses score-1 as the gain of a product, and 0 for an unjudged one.
func computeDCG(scores []float64) float64 {
	var sum float64
	for rank, score := range scores[:min(len(scores), ndcgCutoff)] {
		sum += max(0, score-1) / math.Log2(float64(rank+2))
	}

	return sum
}

package search

import (
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// Explanation breaks down a relevance score: the sum of the scores in Words, times TitleBoost, times StaticBoost.
type Explanation struct {
	Score       float64     `json:"score"`
	Words       []WordScore `json:"words"`
	TitleBoost  float64     `json:"title"`    // for the order and position of the terms in the title
	StaticBoost float64     `json:"standing"` // below 1 for a product that is out of stock, stale or not goods
}

// WordScore is the contribution of one word or phrase of the query.
type WordScore struct {
	QueryTerm       string  `json:"typed"`
	MatchedTerm     string  `json:"found"`
	Expansion       string  `json:"how"`
	ExpansionWeight float64 `json:"closeness"` // 1 for an exact match
	IDF             float64 `json:"rarity"`    // inverse document frequency
	TermFrequency   float64 `json:"frequency"` // weighted and saturated, as in BM25F
	Score           float64 `json:"score"`
}

func (e *queryExecution) explainScore(ranked rankedDoc) *Explanation {
	explanation := &Explanation{Score: -ranked.sortKey, Words: []WordScore{}, TitleBoost: 1, StaticBoost: float64(ranked.staticBoost)}
	if ranked.titleBoost > 0 {
		explanation.TitleBoost = float64(ranked.titleBoost)
	}

	reader := e.Readers[ranked.segmentIndex]
	singleDoc := e.resetTempSet(reader)
	singleDoc.Add(ranked.doc)

	for _, c := range e.positiveClauses {
		wordScore := c.explainScore(reader, c.postingsBySegment[ranked.segmentIndex], singleDoc)
		if wordScore.Score > 0 {
			explanation.Words = append(explanation.Words, wordScore)
		}
	}

	return explanation
}

// explainScore returns the score of the best of expansions for the one document in singleDoc.
func (c *clause) explainScore(reader *index.Reader, expansions []expandedPostings, singleDoc segment.DocSet) WordScore {
	var best WordScore

	for _, expanded := range expansions {
		expanded.postings.ForEach(singleDoc, func(_ segment.DocID, impact segment.Impact) {
			score := float64(c.computeMaxScore(&expanded) * (termPresenceWeight + (1-termPresenceWeight)*impact.Weight()))
			if score <= best.Score {
				return
			}

			best = WordScore{
				QueryTerm:       strings.Join(c.tokens, " "),
				MatchedTerm:     joinSurfaceForms(reader, expanded.terms),
				Expansion:       expanded.name,
				ExpansionWeight: float64(expanded.weight),
				IDF:             float64(c.idf),
				TermFrequency:   float64(impact.Weight()),
				Score:           score,
			}
		})
	}

	return best
}

func joinSurfaceForms(reader *index.Reader, terms []segment.TermPostings) string {
	surfaceForms := make([]string, len(terms))
	for i := range terms {
		surfaceForms[i] = index.TrimFilterPrefix(reader.Dictionary.SurfaceForm(terms[i].Ordinal))
	}

	return strings.Join(surfaceForms, " ")
}

package main

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/goccy/go-json"

	"github.com/shopwren/shopwren/internal/model"
)

const minNDCG = 0.425

func (h *harness) runRelevance(ctx context.Context) error {
	judgments, err := readJudgments()
	if err != nil {
		return err
	}

	if len(judgments.titles) == 0 {
		return nil
	}

	rows := []string{"\tnDCG@10"}

	var scores []float64 // Shopwren's is first

	scoreEngine := func(name string, search func(query string) ([]string, error)) error {
		score, err := judgments.computeNDCG(search)
		if err != nil {
			return err
		}

		rows = append(rows, fmt.Sprintf("%s\t%.3f", name, score))
		scores = append(scores, score)

		return nil
	}

	err = h.forEachEngine(ctx, newTitleOnlyCatalog(judgments.titles), func(e *engine) error {
		return scoreEngine(e.name, func(query string) ([]string, error) {
			result, err := e.search(ctx, searchQuery{text: query})
			return result.productIDs, err
		})
	})
	if err != nil {
		return err
	}

	database, err := sql.Open("sqlite", ":memory:")
	if err != nil {
		return err
	}
	defer database.Close()

	database.SetMaxOpenConns(1) // each connection has its own in-memory database

	if err := loadFTS5(database, judgments.titles); err != nil {
		return err
	}

	err = scoreEngine("SQLite FTS5", func(query string) ([]string, error) { return queryFTS5(database, query) })
	if err != nil {
		return err
	}

	title := fmt.Sprintf("relevance: %d titles, %d judged queries that the ranking was not tuned on.",
		len(judgments.titles), len(judgments.heldOutQueries))
	printTable(title, rows...)
	printMinGoal("nDCG@10", scores[0], minNDCG)
	printRatio("nDCG@10, relative to the best peer", scores[0]/slices.Max(scores[1:]))

	return nil
}

// newTitleOnlyCatalog returns one shop whose products have no text but the judged titles.
func newTitleOnlyCatalog(titles []productTitle) catalog {
	priceState := model.NewPriceState(model.ParseAmount("10"), model.Amount{}, "USD", model.InStock)

	generateProducts := func(shopIndex int) []model.Product {
		var products []model.Product
		for _, row := range titles {
			products = append(products, model.Product{
				ID:       row.ID,
				Title:    row.Title,
				URL:      "https://" + formatShopName(shopIndex) + "/products/" + row.ID,
				Variants: []model.Variant{{ID: row.ID, PriceState: priceState}},
			})
		}

		return products
	}

	return catalog{name: fmt.Sprint(len(titles), "-titles-only"), shopCount: 1, generateProducts: generateProducts}
}

func loadFTS5(database *sql.DB, titles []productTitle) error {
	encoded, err := json.Marshal(titles)
	if err != nil {
		return err
	}

	_, err = database.Exec(`CREATE VIRTUAL TABLE titles USING fts5(title, tokenize = 'porter unicode61');
		INSERT INTO titles (rowid, title) SELECT value ->> 'ID', value ->> 'Title' FROM json_each(?)`, string(encoded))
	if err != nil {
		return fmt.Errorf("load %d titles into FTS5: %w", len(titles), err)
	}

	return nil
}

// queryFTS5 returns the IDs of the top titles by BM25 that contain any term of query.
func queryFTS5(database *sql.DB, query string) ([]string, error) {
	terms := strings.FieldsFunc(query, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	expression := `"` + strings.Join(terms, `" OR "`) + `"`

	row := database.QueryRow(`SELECT coalesce(group_concat(id, ' ' ORDER BY score), '') FROM
		(SELECT rowid AS id, rank AS score FROM titles WHERE titles MATCH ? ORDER BY rank LIMIT ?)`, expression, ndcgCutoff)

	var ids string
	if err := row.Scan(&ids); err != nil {
		return nil, fmt.Errorf("query FTS5 for %q: %w", query, err)
	}

	return strings.Fields(ids), nil
}

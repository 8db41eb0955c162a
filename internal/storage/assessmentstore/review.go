package assessmentstore

import (
	"context"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// ReviewFilter selects assessments. Empty fields match all.
type ReviewFilter struct {
	Kind           string
	SeenAsShop     bool   // a shop, now or formerly
	SearchText     string // a lowercase substring of the name, title or company
	Signal         string
	IndicatorValue string // such as an IP address, a name server or a VAT ID
	// CurrentOnly keeps SearchText, Signal, IndicatorValue and WatchedOnly from matching former values.
	CurrentOnly                 bool
	MinWarnings                 int
	Since                       time.Time // the earliest first assessment
	WatchedOnly, UnreviewedOnly bool
	// After and Before select the entries on one side of a position.
	After, Before ReviewCursor
}

// ReviewCursor is the sort key of an assessment in the review queue.
type ReviewCursor struct {
	WarningCount    int
	FirstAssessedAt int64 // Unix milliseconds
	Domain          string
}

const selectReviewCursors = `SELECT a.warning_count, a.first_assessed_at, a.domain FROM assessments a WHERE `

// ListReviewQueue returns the cursors of the assessments that match filter, by descending warning count and then newest first.
// With filter.Before, the order is reversed, so that the nearest entry is first.
func (r *Repository) ListReviewQueue(ctx context.Context, filter ReviewFilter, limit int) ([]ReviewCursor, error) {
	order := ` ORDER BY a.warning_count DESC, a.first_assessed_at DESC, a.domain DESC LIMIT ?`
	if filter.Before.Domain != "" {
		order = ` ORDER BY a.warning_count, a.first_assessed_at, a.domain LIMIT ?`
	}

	condition, args := buildReviewCondition(filter)
	cursors, err := db.Collect(ctx, r.db.Session, scanReviewCursor, selectReviewCursors+condition+order, append(args, limit)...)

	return cursors, db.WrapError(err, "list review queue after domain %q", filter.After.Domain)
}

// GetReviewCursor returns the position of a domain in the review queue, or db.ErrNotFound.
func (r *Repository) GetReviewCursor(ctx context.Context, domainName string) (ReviewCursor, error) {
	cursor, err := scanReviewCursor(r.db.QueryRow(ctx, selectReviewCursors+`a.domain = ?`, domainName))
	return cursor, db.WrapError(err, "get review position of domain %q", domainName)
}

func scanReviewCursor(row db.Scanner) (ReviewCursor, error) {
	var cursor ReviewCursor
	err := row.Scan(&cursor.WarningCount, &cursor.FirstAssessedAt, &cursor.Domain)

	return cursor, err
}

// CountReviewQueue counts at most limit assessments that match filter, and those of them that are not reviewed.
func (r *Repository) CountReviewQueue(ctx context.Context, filter ReviewFilter, limit int) (matchCount, unreviewedCount int, err error) {
	condition, args := buildReviewCondition(filter)
	query := `SELECT count(*), count(nullif(reviewed, 1)) FROM (SELECT a.reviewed FROM assessments a WHERE ` + condition + ` LIMIT ?) AS matches`
	err = r.db.QueryRow(ctx, query, append(args, limit)...).Scan(&matchCount, &unreviewedCount)

	return matchCount, unreviewedCount, db.WrapError(err, "count review queue")
}

// reviewCondition is a conjunction of SQL conditions on the table assessments, which has the alias a.
type reviewCondition struct {
	terms []string
	args  []any
}

func (c *reviewCondition) addIf(isSet bool, term string, args ...any) {
	if isSet {
		c.terms = append(c.terms, "("+term+")")
		c.args = append(c.args, args...)
	}
}

// buildReviewCondition returns the SQL condition for filter, and its arguments.
func buildReviewCondition(filter ReviewFilter) (string, []any) {
	const sortKey = `(a.warning_count, a.first_assessed_at, a.domain)`

	var condition reviewCondition
	after := filter.After
	before := filter.Before

	condition.addIf(true, `a.warning_count >= ?`, filter.MinWarnings)
	condition.addIf(filter.Kind != "", `a.kind = ?`, filter.Kind)
	condition.addIf(filter.SeenAsShop, `a.shop_seen_at > 0`)
	condition.addIf(!filter.Since.IsZero(), `a.first_assessed_at >= ?`, db.EncodeTime(filter.Since))
	condition.addIf(filter.UnreviewedOnly, `a.reviewed = 0`)
	condition.addIf(after.Domain != "", sortKey+` < (?, ?, ?)`, after.WarningCount, after.FirstAssessedAt, after.Domain)
	condition.addIf(before.Domain != "", sortKey+` > (?, ?, ?)`, before.WarningCount, before.FirstAssessedAt, before.Domain)

	if filter.CurrentOnly {
		condition.addCurrentValueTerms(filter)
	} else {
		condition.addHistoryTerms(filter)
	}

	return strings.Join(condition.terms, " AND "), condition.args
}

// replace() tests for a substring on both engines, without the wildcards of LIKE.
const (
	hasText      = `replace(a.search_text, ?, '') <> a.search_text`
	hasWatchWord = `EXISTS (SELECT 1 FROM watch_words w WHERE replace(a.search_text, w.word, '') <> a.search_text)`
	withSignal   = `SELECT domain FROM domain_signals WHERE signal = ?`

	// formerTexts includes the changes of company, because data of earlier formats has no snapshots.
	formerTexts = `(SELECT domain, search_text FROM domain_snapshots
		UNION ALL SELECT domain, lower(old_value) FROM domain_changes WHERE field = 'company') AS t`
)

func (c *reviewCondition) addCurrentValueTerms(filter ReviewFilter) {
	c.addIf(filter.SearchText != "", hasText, filter.SearchText)
	c.addIf(filter.WatchedOnly, hasWatchWord)
	c.addIf(filter.Signal != "", `a.domain IN (`+withSignal+`)`, filter.Signal)
	c.addIf(filter.IndicatorValue != "", `a.domain IN (SELECT domain FROM domain_indicators WHERE value = ? AND ended_at = 0)`, filter.IndicatorValue)
}

func (c *reviewCondition) addHistoryTerms(filter ReviewFilter) {
	const (
		hadText        = `a.domain IN (SELECT domain FROM ` + formerTexts + ` WHERE replace(t.search_text, ?, '') <> t.search_text)`
		hadWatchWord   = `a.domain IN (SELECT domain FROM ` + formerTexts + `, watch_words w WHERE replace(t.search_text, w.word, '') <> t.search_text)`
		hasOrHadSignal = `a.domain IN (` + withSignal + ` UNION ALL SELECT domain FROM former_signals WHERE signal = ?)`
	)

	c.addIf(filter.SearchText != "", hasText+` OR `+hadText, filter.SearchText, filter.SearchText)
	c.addIf(filter.WatchedOnly, hasWatchWord+` OR `+hadWatchWord)
	c.addIf(filter.Signal != "", hasOrHadSignal, filter.Signal, filter.Signal)
	c.addIf(filter.IndicatorValue != "", `a.domain IN (SELECT domain FROM domain_indicators WHERE value = ?)`, filter.IndicatorValue)
}

// SaveReview stores the operator's note and the reviewed flag of an assessment, or returns db.ErrNotFound.
func (r *Repository) SaveReview(ctx context.Context, domainName, note string, reviewed bool) error {
	err := r.db.WriteExisting(ctx, `UPDATE assessments SET note = ?, reviewed = ? WHERE domain = ?`, note, db.EncodeBool(reviewed), domainName)
	return db.WrapError(err, "save review of domain %q", domainName)
}

// ListWatchWords returns the operator's watch words in sorted order.
func (r *Repository) ListWatchWords(ctx context.Context) ([]string, error) {
	words, err := db.Collect(ctx, r.db.Session, db.ScanOne[string], `SELECT word FROM watch_words ORDER BY word`)
	return words, db.WrapError(err, "list watch words")
}

// ReplaceWatchWords replaces the operator's watch words.
func (r *Repository) ReplaceWatchWords(ctx context.Context, words []string) error {
	values := make([]any, len(words))
	for i, word := range words {
		values[i] = word
	}

	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM watch_words`); err != nil {
			return err
		}

		return tx.InsertRows(ctx, `INSERT INTO watch_words (word) VALUES {rows} ON CONFLICT DO NOTHING`, 1, values)
	})

	return db.WrapError(err, "save %d watch words", len(words))
}

package crawlerstore

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const (
	// storedNonceLength is 96 bits in base64, which distinguish requests as well as all 512.
	storedNonceLength   = 16
	defaultRequestLimit = 1000
	// pruneBatchSize keeps each delete short, so that permits are granted in between.
	pruneBatchSize = 5000
)

// LoggedRequest is one request that the crawler sent.
type LoggedRequest struct {
	Shop   string // the shop of the requested host
	SentAt time.Time
	Nonce  string // a prefix of the signature's nonce
	Job    string
	Kind   string // the name of a policy.ResourceType
	URL    string
	Status int // 0 if there was no response
}

// Path returns the path and query of the request's URL.
func (r LoggedRequest) Path() string {
	requestURL, err := url.Parse(r.URL)
	if err != nil {
		return r.URL
	}

	return requestURL.RequestURI()
}

func truncateNonce(nonce string) string { return nonce[:min(len(nonce), storedNonceLength)] }

// RequestFilter selects entries of the request log. A zero field matches all entries.
type RequestFilter struct {
	Shop  string
	Job   string
	From  time.Time
	Until time.Time // exclusive
	Nonce string    // as in the signature; it has no index, so also set Shop or the times
	Limit int       // defaults to 1,000
}

// ListLoggedRequests returns the requests that match filter, newest first.
func (r *Repository) ListLoggedRequests(ctx context.Context, filter RequestFilter) ([]LoggedRequest, error) {
	untilMillis := int64(math.MaxInt64)
	if !filter.Until.IsZero() {
		untilMillis = db.EncodeTime(filter.Until)
	}

	if filter.Limit <= 0 {
		filter.Limit = defaultRequestLimit
	}

	shopCondition := `shop = ?1`
	if filter.Shop == "" {
		shopCondition = `?1 = ''`
	}

	query := `SELECT shop, sent_at, nonce, job, kind, url, status FROM request_log
		WHERE ` + shopCondition + ` AND sent_at >= ?2 AND sent_at < ?3 AND (?4 = '' OR nonce = ?4) AND (?6 = '' OR job = ?6)
		ORDER BY sent_at DESC LIMIT ?5`

	requests, err := db.Collect(ctx, r.db.Session, scanLoggedRequest, query,
		filter.Shop, db.EncodeTime(filter.From), untilMillis, truncateNonce(filter.Nonce), filter.Limit, filter.Job)
	if err != nil {
		return nil, fmt.Errorf("list logged requests of shop %q: %w", filter.Shop, err)
	}

	return requests, nil
}

func scanLoggedRequest(row db.Scanner) (LoggedRequest, error) {
	var request LoggedRequest
	err := row.Scan(&request.Shop, db.ScanIntoTime(&request.SentAt), &request.Nonce, &request.Job, &request.Kind, &request.URL, &request.Status)

	return request, err
}

// GetLastStatusesByShop returns the status of the last logged response to the job from each shop.
func (r *Repository) GetLastStatusesByShop(ctx context.Context, jobName string) (map[string]int, error) {
	const query = `SELECT shop, sent_at, nonce, job, kind, url, status FROM request_log
		WHERE (shop, sent_at) IN (SELECT shop, max(sent_at) FROM request_log WHERE job = ? AND status > 0 GROUP BY shop)`

	requests, err := db.Collect(ctx, r.db.Session, scanLoggedRequest, query, jobName)
	if err != nil {
		return nil, fmt.Errorf("get last statuses of job %s: %w", jobName, err)
	}

	statusesByShop := make(map[string]int, len(requests))
	for _, request := range requests {
		statusesByShop[request.Shop] = request.Status
	}

	return statusesByShop, nil
}

// GetRequestLogCompleteSince returns the time since which no request is missing from the log.
func (r *Repository) GetRequestLogCompleteSince(ctx context.Context) (time.Time, error) {
	const query = `SELECT coalesce(max(value), 0) FROM counters WHERE name = 'log_whole_since'`

	var sinceMillis int64
	if err := r.db.QueryRow(ctx, query).Scan(&sinceMillis); err != nil {
		return time.Time{}, fmt.Errorf("get start of complete request log: %w", err)
	}

	return time.UnixMilli(sinceMillis), nil
}

// PruneRequests deletes the requests that were sent earlier than before, and the robots.txt files, rate limit state
// and leases that have been unused since. It always keeps policy.MinRequestLogRetention.
func (r *Repository) PruneRequests(ctx context.Context, before time.Time) error {
	latestCutoff := r.db.Now().Add(-policy.MinRequestLogRetention)
	cutoffMillis := min(db.EncodeTime(before), db.EncodeTime(latestCutoff))

	if err := r.pruneRequestLog(ctx, cutoffMillis); err != nil {
		return fmt.Errorf("prune request log before %s: %w", before.Format(time.RFC3339), err)
	}

	tables := []struct{ name, keyColumn, condition string }{
		{name: "robots_files", keyColumn: "origin", condition: `fetched_at < ?`},
		{name: "site_states", keyColumn: "site", condition: `{greatest}(ended_at, backoff_until) < ?`},
		{name: "leases", keyColumn: "shop", condition: `expires_at < ?`}, // left by killed processes
		{name: "rate_limit_groups", keyColumn: "name", condition: `{greatest}(next_at, backoff_until) < ?`},
	}

	var errs []error
	for _, table := range tables {
		if err := r.db.PruneUnindexed(ctx, table.name, table.keyColumn, table.condition, cutoffMillis); err != nil {
			errs = append(errs, fmt.Errorf("prune %s before %s: %w", table.name, before.Format(time.RFC3339), err))
		}
	}

	return errors.Join(errs...)
}

func (r *Repository) pruneRequestLog(ctx context.Context, cutoffMillis int64) error {
	err := r.db.Write(ctx, func(tx db.Tx) error { return tx.RecordRequestLogGap(ctx, cutoffMillis) })
	if err != nil {
		return err
	}

	const batchEndQuery = `SELECT sent_at + 1 FROM request_log ORDER BY sent_at LIMIT 1 OFFSET ?`

	var batchEndMillis int64
	for batchEndMillis < cutoffMillis {
		err := r.db.QueryRow(ctx, batchEndQuery, pruneBatchSize).Scan(&batchEndMillis)
		if errors.Is(err, db.ErrNotFound) {
			batchEndMillis = cutoffMillis
		} else if err != nil {
			return err
		}

		if _, err := r.db.WriteOne(ctx, `DELETE FROM request_log WHERE sent_at < ?`, min(batchEndMillis, cutoffMillis)); err != nil {
			return err
		}
	}

	return nil
}

// RequestCount is the number of requests of one job that had one response status.
type RequestCount struct {
	Job    string
	Status int
	Count  int
}

// CountRequests counts the requests sent at or after since, by job and status.
func (r *Repository) CountRequests(ctx context.Context, since time.Time) ([]RequestCount, error) {
	const query = `SELECT job, status, count(*) FROM request_log WHERE sent_at >= ? GROUP BY job, status`

	counts, err := db.Collect(ctx, r.db.Session, scanRequestCount, query, db.EncodeTime(since))
	if err != nil {
		return nil, fmt.Errorf("count requests since %s: %w", since.Format(time.RFC3339), err)
	}

	return counts, nil
}

func scanRequestCount(row db.Scanner) (RequestCount, error) {
	var count RequestCount
	err := row.Scan(&count.Job, &count.Status, &count.Count)

	return count, err
}

package crawlerstore

import (
	"context"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// RequestDelaySource identifies who set a shop's request delay. Each source has its own value; the longest applies.
type RequestDelaySource string

// The sources of a request delay.
const (
	RequestDelayByOperator RequestDelaySource = "operator"
	RequestDelayByOwner    RequestDelaySource = "owner"
)

// SetRequestDelay sets the minimum delay before each request to a shop, from the next permit on. Zero removes it.
func (r *Repository) SetRequestDelay(ctx context.Context, shopName string, source RequestDelaySource, delay time.Duration) error {
	const (
		deleteQuery = `DELETE FROM request_delays WHERE shop = ? AND source = ?`
		upsertQuery = `INSERT INTO request_delays (shop, source, delay_ms) VALUES (?, ?, ?)
			ON CONFLICT (shop, source) DO UPDATE SET delay_ms = excluded.delay_ms`
	)

	var err error
	if delay <= 0 {
		_, err = r.db.WriteOne(ctx, deleteQuery, shopName, string(source))
	} else {
		_, err = r.db.WriteOne(ctx, upsertQuery, shopName, string(source), delay.Milliseconds())
	}

	if err != nil {
		return fmt.Errorf("set %s request delay of shop %s to %v: %w", source, shopName, delay, err)
	}

	return nil
}

// GetRequestDelays returns the request delays that are set for a shop.
func (r *Repository) GetRequestDelays(ctx context.Context, shopName string) (map[RequestDelaySource]time.Duration, error) {
	delays, err := queryRequestDelays(ctx, r.db.Session, shopName)
	if err != nil {
		return nil, fmt.Errorf("get request delays of shop %s: %w", shopName, err)
	}

	return delays, nil
}

func queryRequestDelays(ctx context.Context, session db.Session, shopName string) (map[RequestDelaySource]time.Duration, error) {
	delays := map[RequestDelaySource]time.Duration{}
	scanRow := func(row db.Scanner) error {
		var source string
		var delayMillis int64

		if err := row.Scan(&source, &delayMillis); err != nil {
			return err
		}

		delays[RequestDelaySource(source)] = time.Duration(delayMillis) * time.Millisecond
		return nil
	}

	err := session.Each(ctx, scanRow, `SELECT source, delay_ms FROM request_delays WHERE shop = ?`, shopName)
	return delays, err
}

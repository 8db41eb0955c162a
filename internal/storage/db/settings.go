package db

import (
	"context"
	"fmt"
)

// GetSetting returns the value of the named setting, or ErrNotFound.
func (s Session) GetSetting(ctx context.Context, name string) (string, error) {
	value, err := QueryValue[string](ctx, s, `SELECT value FROM settings WHERE name = ?`, name)
	return value, WrapError(err, "get setting %q", name)
}

// SaveSetting inserts or replaces the named setting.
func (tx Tx) SaveSetting(ctx context.Context, name, value string) error {
	err := tx.Exec(ctx, `INSERT INTO settings (name, value) VALUES (?, ?) ON CONFLICT (name) DO UPDATE SET value = excluded.value`, name, value)
	return WrapError(err, "save setting %q", name)
}

// IncrementCounter adds delta to the named counter and returns the new value.
// On PostgreSQL the counter's row stays locked until the commit, so it also serves as a mutex.
func (tx Tx) IncrementCounter(ctx context.Context, name string, delta int) (int64, error) {
	value, err := QueryValue[int64](ctx, tx.Session, `INSERT INTO counters (name, value) VALUES (?, ?)
		ON CONFLICT (name) DO UPDATE SET value = counters.value + excluded.value RETURNING value`, name, delta)
	if err != nil {
		return 0, fmt.Errorf("increment counter %q by %d: %w", name, delta, err)
	}

	return value, nil
}

// RecordRequestLogGap records that the request log may be incomplete before untilMillis, a Unix time.
func (tx Tx) RecordRequestLogGap(ctx context.Context, untilMillis int64) error {
	err := tx.Exec(ctx, `INSERT INTO counters (name, value) VALUES ('log_whole_since', ?)
		ON CONFLICT (name) DO UPDATE SET value = {greatest}(counters.value, excluded.value)`, untilMillis)

	return WrapError(err, "record request log gap until %d", untilMillis)
}

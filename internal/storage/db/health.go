package db

import (
	"context"
	"crypto/rand"
	"strconv"
	"time"
)

// Names of rows in the settings table.
const (
	heartbeatSetting  = "crawling_at"
	writeProbeSetting = "write_probe"
)

// Ping checks that the database responds to a query.
func (db *DB) Ping(ctx context.Context) error {
	_, err := db.GetSetting(ctx, databaseIDSetting)
	return WrapError(err, "ping database")
}

// ProbeWrite commits a small change to check that the database accepts writes.
func (db *DB) ProbeWrite(ctx context.Context) error {
	err := db.Write(ctx, func(tx Tx) error {
		return tx.SaveSetting(ctx, writeProbeSetting, rand.Text())
	})

	return WrapError(err, "probe database write")
}

// SaveSchedulerHeartbeat records that a process is running scheduled crawls now.
func (db *DB) SaveSchedulerHeartbeat(ctx context.Context) error {
	err := db.Write(ctx, func(tx Tx) error {
		nowMillis := EncodeTime(db.Now())
		return tx.SaveSetting(ctx, heartbeatSetting, strconv.FormatInt(nowMillis, 10))
	})

	return WrapError(err, "save scheduler heartbeat")
}

// GetSchedulerHeartbeat returns the time of the last SaveSchedulerHeartbeat, or the zero time.
func (db *DB) GetSchedulerHeartbeat(ctx context.Context) (time.Time, error) {
	var heartbeat time.Time
	err := db.QueryRow(ctx, `SELECT max(CAST(value AS BIGINT)) FROM settings WHERE name = ?`, heartbeatSetting).Scan(ScanIntoTime(&heartbeat))

	return heartbeat, WrapError(err, "get scheduler heartbeat")
}

package db

import (
	"context"
	"sync"
	"time"
)

// A transaction that creates background work signals it after its commit: directly in this process, and by a
// PostgreSQL notification in the others. A signal has no content and only ends a wait, so a lost one delays the work
// until the next poll and loses none.
//
// Each notification costs a transaction in every listening connection. So a process polls at its normal interval for
// busyPeriod after a signal, and a sender skips the notifications that these polls make needless.
const (
	// WorkChannel is the name of the notification channel, after the name of the schema and a dot.
	WorkChannel = "shopwren_work"

	minNotificationInterval = 5 * time.Second
	busyPeriod              = minNotificationInterval + time.Second
	notificationTimeout     = 2 * time.Second
)

// workSignal is the state of the signals of one process. The zero value is ready to use.
type workSignal struct {
	mutex       sync.Mutex
	isListening bool
	signaledAt  time.Time
	notifiedAt  time.Time
	nextSignal  chan struct{} // closed by the next signal; nil if nobody waits for it
}

// SignalWork wakes the processes that wait in DB.WaitForWork if the transaction commits.
func (tx Tx) SignalWork() { *tx.hasNewWork = true }

// WriteWork is like WriteOne, for a statement whose affected rows are background work.
func (db *DB) WriteWork(ctx context.Context, query string, args ...any) (int64, error) {
	var rowCount int64
	err := db.Write(ctx, func(tx Tx) (err error) {
		rowCount, err = tx.ExecCount(ctx, query, args...)
		if rowCount > 0 {
			tx.SignalWork()
		}

		return err
	})

	return rowCount, err
}

// publishWorkSignal must follow the commit, because NOTIFY in a transaction makes all such commits wait for each other's fsync.
func (db *DB) publishWorkSignal(ctx context.Context) {
	db.ReceiveWorkSignal()

	if !db.IsPostgres() || !db.workSignal.reserveNotification() {
		return
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), notificationTimeout)
	defer cancel()

	// If this fails, the other processes find the work with their next poll.
	_ = db.Exec(ctx, `SELECT pg_notify(current_schema() || '.`+WorkChannel+`', '')`)
}

func (s *workSignal) reserveNotification() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if time.Since(s.notifiedAt) < minNotificationInterval {
		return false
	}

	s.notifiedAt = time.Now()

	return true
}

// ReceiveWorkSignal wakes the callers of WaitForWork in this process.
func (db *DB) ReceiveWorkSignal() {
	signal := &db.workSignal
	signal.mutex.Lock()
	defer signal.mutex.Unlock()

	signal.signaledAt = time.Now()

	if signal.nextSignal != nil {
		close(signal.nextSignal)
		signal.nextSignal = nil
	}
}

// SetListening records whether a connection passes the notifications of WorkChannel to ReceiveWorkSignal.
// It counts as a signal, because notifications are lost while none does.
func (db *DB) SetListening(isListening bool) {
	db.workSignal.mutex.Lock()
	db.workSignal.isListening = isListening
	db.workSignal.mutex.Unlock()

	db.ReceiveWorkSignal()
}

// PollTiming determines when a poll for work is repeated.
type PollTiming struct {
	StartedAt time.Time // of the last poll, by the local clock
	// Interval is the wait soon after a signal, and while the signals of other processes do not arrive, as on SQLite.
	Interval time.Duration
	// IdleInterval is the wait otherwise. A signal ends it.
	IdleInterval time.Duration
}

// WaitForWork returns when the next poll for work is due, or when ctx is done.
func (db *DB) WaitForWork(ctx context.Context, timing PollTiming) {
	nextSignal, isListening := db.workSignal.subscribeIfIdle(timing.StartedAt)
	delay := timing.Interval

	// An injected clock can make work due at any moment.
	if nextSignal != nil && isListening && !db.HasInjectedClock() {
		delay = timing.IdleInterval
	}

	select {
	case <-ctx.Done():
	case <-nextSignal:
	case <-time.After(delay):
	}
}

// subscribeIfIdle returns a nil channel unless polledAt is at least busyPeriod after the last signal.
func (s *workSignal) subscribeIfIdle(polledAt time.Time) (nextSignal <-chan struct{}, isListening bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	if polledAt.Sub(s.signaledAt) < busyPeriod {
		return nil, s.isListening
	}

	if s.nextSignal == nil {
		s.nextSignal = make(chan struct{})
	}

	return s.nextSignal, s.isListening
}

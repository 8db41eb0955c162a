package alertstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// ConfiguredStatePrefix starts the WatchID of a state that has no stored watch. Pruning keeps such states.
const ConfiguredStatePrefix = "configured "

// WatchState is the result of the last evaluation of a watch against current offers.
type WatchState struct {
	WatchID  string
	Revision int64 // 0 before the first evaluation

	// These fields are set only for the watch of an item.
	MatchID       string
	Product       uint32       // of the cheapest offer
	LowestPrice   model.Amount // unknown if no offer was buyable
	NotifiedPrice model.Amount
	NotifiedAt    time.Time
}

// GetWatchStates returns the states of those of watchIDs that have one.
func (r *Repository) GetWatchStates(ctx context.Context, watchIDs []string) (map[string]WatchState, error) {
	states := map[string]WatchState{}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		var state WatchState
		err := row.Scan(&state.WatchID, &state.Revision, &state.MatchID, &state.Product,
			catalogstore.ScanIntoAmount(&state.LowestPrice), catalogstore.ScanIntoAmount(&state.NotifiedPrice), db.ScanIntoTime(&state.NotifiedAt))
		states[state.WatchID] = state

		return err
	}, `SELECT watch_id, revision, match_id, product, lowest_price, notified_price, notified_at FROM watch_states WHERE watch_id {in texts}`,
		db.EncodeList(r.db.Session, watchIDs))

	return states, db.WrapError(err, "get states of %d watches", len(watchIDs))
}

// SaveWatchState stores state, stores events as hits of its watch and enqueues messages, in one transaction.
// It does nothing if the stored revision is no longer that of state, so concurrent evaluations notify once.
func (r *Repository) SaveWatchState(ctx context.Context, state WatchState, events []Event, messages []notifystore.OutboxMessage) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		rowCount, err := tx.ExecCount(ctx, `INSERT INTO watch_states
			(watch_id, revision, match_id, product, lowest_price, notified_price, notified_at) VALUES (?, ?, ?, ?, ?, ?, ?)
			ON CONFLICT (watch_id) DO UPDATE SET revision = excluded.revision, match_id = excluded.match_id, product = excluded.product,
				lowest_price = excluded.lowest_price, notified_price = excluded.notified_price, notified_at = excluded.notified_at
			WHERE watch_states.revision = excluded.revision - 1`,
			state.WatchID, state.Revision+1, state.MatchID, int64(state.Product),
			catalogstore.EncodeAmount(state.LowestPrice), catalogstore.EncodeAmount(state.NotifiedPrice), db.EncodeTime(state.NotifiedAt))
		if err != nil || rowCount == 0 {
			return err
		}

		for _, event := range events {
			if err := insertEventWithHit(ctx, tx, state.WatchID, event); err != nil {
				return err
			}
		}

		return notifystore.InsertMessages(ctx, tx, messages)
	})

	return db.WrapError(err, "save watch state at revision %d", state.Revision)
}

// insertEventWithHit skips an event whose product or watch was deleted meanwhile.
func insertEventWithHit(ctx context.Context, tx db.Tx, watchID string, event Event) error {
	eventID, err := insertEvent(ctx, tx, event, 0)
	if err != nil {
		return err
	}

	return insertWatchHit(ctx, tx, watchID, eventID)
}

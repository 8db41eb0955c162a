package alertstore

import (
	"context"
	"errors"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// EventKinds is a bit set of changes to an offer. The values are stored, so they never change.
type EventKinds int64

// The kinds of event.
const (
	EventPriceDecreased EventKinds = 1 << iota
	EventRealDiscount              // a decrease that qualifies as a real discount
	EventRestocked
	EventNewProduct

	// An event of these kinds belongs to one watch, and is stored together with its hit.
	EventAlreadyMet  // the offer met the condition when the watch started
	EventLowestPrice // the offer lowered the price of its item across shops
)

// Event is a change to one offer in one crawl.
type Event struct {
	ID              int64
	Product         uint32
	Variant         string
	Market          string // a model.Shop.Market
	Kinds           EventKinds
	Price, PriorLow model.Amount
	Currency        model.Currency
	SeenAt          time.Time
}

const eventColumns = `e.id, e.product, e.variant, e.kinds, e.price, e.prior_low, e.currency, e.seen_at, e.market`

func (e *Event) listScanTargets() []any {
	return []any{
		&e.ID, &e.Product, &e.Variant, &e.Kinds,
		catalogstore.ScanIntoAmount(&e.Price), catalogstore.ScanIntoAmount(&e.PriorLow), &e.Currency, db.ScanIntoTime(&e.SeenAt), &e.Market,
	}
}

func scanEvent(row db.Scanner) (Event, error) {
	var event Event
	err := row.Scan(event.listScanTargets()...)

	return event, err
}

// CreateEvents stores the events of crawl and marks it as processed, in one transaction.
// It omits an event that repeats one seen less than dedupWindow earlier.
func (r *Repository) CreateEvents(
	ctx context.Context, lease db.Lease, crawl UnprocessedCrawl, events []Event, dedupWindow time.Duration,
) error {
	err := r.db.WriteWithLease(ctx, lease, func(tx db.Tx) error {
		isAdvanced, err := advanceCheckpoint(ctx, tx, crawl)
		if err != nil || !isAdvanced {
			return err
		}

		for _, event := range events {
			if _, err := insertEvent(ctx, tx, event, dedupWindow); err != nil {
				return err
			}
		}

		return nil
	})

	return db.WrapError(err, "create %d events of shop %d", len(events), crawl.ShopID)
}

// insertEvent returns the ID of the event, or 0 if it is a duplicate or its product was deleted.
func insertEvent(ctx context.Context, tx db.Tx, event Event, dedupWindow time.Duration) (int64, error) {
	eventID, err := db.QueryValue[int64](ctx, tx.Session, `INSERT INTO alert_events (product, variant, kinds, price, currency, prior_low, seen_at, created_at, market)
		SELECT number, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?10 FROM products WHERE number = ?1 AND NOT EXISTS (SELECT 1 FROM alert_events
			WHERE product = ?1 AND variant = ?2 AND kinds & ?3 = ?3 AND price = ?4 AND currency = ?5 AND seen_at > ?9 AND market = ?10 AND strike_id = 0)
		RETURNING id`,
		int64(event.Product), event.Variant, int64(event.Kinds),
		catalogstore.EncodeAmount(event.Price), string(event.Currency), catalogstore.EncodeAmount(event.PriorLow),
		db.EncodeTime(event.SeenAt), db.EncodeTime(tx.DB.Now()), db.EncodeTime(event.SeenAt.Add(-dedupWindow)), event.Market)
	if errors.Is(err, db.ErrNotFound) {
		return 0, nil
	}

	return eventID, err
}

// ListUnmatchedEvents returns the oldest events that were not yet matched against the watches.
func (r *Repository) ListUnmatchedEvents(ctx context.Context, limit int) ([]Event, error) {
	events, err := db.Collect(ctx, r.db.Session, scanEvent, `SELECT `+eventColumns+` FROM alert_events e WHERE matched = 0 ORDER BY id LIMIT ?`, limit)
	return events, db.WrapError(err, "list up to %d unmatched events", limit)
}

var errStopIteration = errors.New("stop iteration")

// ForEachEvent calls visit with the events of products that have one of kinds and were created in the half-open period,
// newest first, until it returns false. The function visit must not use the database.
func (r *Repository) ForEachEvent(
	ctx context.Context, products *roaring.Bitmap, kinds EventKinds, period model.Period, visit func(Event) bool,
) error {
	// With more products, scanning the period is faster than index lookups.
	const maxProductsInQuery = 2000

	query := `SELECT ` + eventColumns + ` FROM alert_events e WHERE strike_id = 0 AND kinds & ? <> 0 AND created_at >= ? AND created_at < ?`
	args := []any{int64(kinds), db.EncodeTime(period.From), db.EncodeTime(period.Until)}

	if products.GetCardinality() <= maxProductsInQuery {
		query += ` AND product {in numbers}`
		args = append(args, db.EncodeList(r.db.Session, products.ToArray()))
	}

	err := r.db.Each(ctx, func(row db.Scanner) error {
		event, err := scanEvent(row)
		if err != nil || !products.Contains(event.Product) {
			return err
		}

		if !visit(event) {
			return errStopIteration
		}

		return nil
	}, query+` ORDER BY created_at DESC, id DESC`, args...)
	if errors.Is(err, errStopIteration) {
		return nil
	}

	return db.WrapError(err, "list events from %v until %v", period.From, period.Until)
}

// PruneAlerts deletes the events created before eventsBefore, expired watches and confirmation requests,
// the states of deleted watches, and subscribers without a confirmed watch.
func (r *Repository) PruneAlerts(ctx context.Context, eventsBefore time.Time) error {
	err := r.db.Write(ctx, func(tx db.Tx) error {
		if err := tx.Exec(ctx, `DELETE FROM alert_events WHERE created_at < ?`, db.EncodeTime(eventsBefore)); err != nil {
			return err
		}

		err := tx.ExecEach(ctx, []string{
			`DELETE FROM watches WHERE expires_at BETWEEN 1 AND ?`,
			`DELETE FROM confirmation_requests WHERE expires_at BETWEEN 1 AND ?`,
		}, db.EncodeTime(r.db.Now()))
		if err != nil {
			return err
		}

		err = tx.Exec(ctx, `DELETE FROM watch_states WHERE watch_id NOT LIKE ? AND NOT EXISTS (SELECT 1 FROM watches w WHERE w.id = watch_id)`,
			ConfiguredStatePrefix+"%")
		if err != nil {
			return err
		}

		return tx.Exec(ctx, `DELETE FROM subscribers WHERE NOT EXISTS (SELECT 1 FROM watches w WHERE w.email = subscribers.email AND confirmed = 1)`)
	})

	return db.WrapError(err, "prune alerts before %v", eventsBefore)
}

package watchlist

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxEntries keeps the cookie below the 4,096 bytes that RFC 6265 lets a browser limit it to.
	maxEntries = 40

	// visitTimeout separates two visits. Within one, reloads and edits keep showing the same changes.
	visitTimeout = 30 * time.Minute
)

var errListFull = errors.New("the watchlist is full")

// list is the content of the cookie or of a shared link.
type list struct {
	marketCode string // empty for all markets
	viewedAt   time.Time
	entries    []entry
}

type entry struct {
	ref      listing.ItemRef
	quantity int // 0 leaves the item out of the order

	currency   model.Currency // of the prices below
	addedAt    time.Time      // zero in a shared list
	addedPrice model.Amount
	baseline   snapshot // as of the previous visit, or of the addition or sharing
	latest     snapshot // as last shown
}

// formatID identifies the entry in forms and URL fragments.
func (e *entry) formatID() string {
	return fmt.Sprintf("item-%d-%d", e.ref.ProductNumber, e.ref.OfferNumber)
}

func (l *list) findEntry(ref listing.ItemRef) *entry {
	index := slices.IndexFunc(l.entries, func(other entry) bool { return other.ref.IsSameItem(ref) })
	if index < 0 {
		return nil
	}

	return &l.entries[index]
}

// addEntries puts the entries that the list lacks at its start. It adds either all of them or none.
func (l *list) addEntries(entries ...entry) error {
	entries = slices.DeleteFunc(entries, func(added entry) bool { return l.findEntry(added.ref) != nil })
	if len(l.entries)+len(entries) > maxEntries {
		return errListFull
	}

	l.entries = slices.Concat(entries, l.entries)

	return nil
}

// setMarket discards the recorded prices if the market changes, because those of two markets are not comparable.
func (l *list) setMarket(code string) {
	if code == l.marketCode {
		return
	}

	l.marketCode = code
	for i := range l.entries {
		l.entries[i].discardPrices()
	}
}

func (e *entry) discardPrices() {
	*e = entry{ref: e.ref, quantity: e.quantity, addedAt: e.addedAt}
}

// recordView makes what the previous visit showed the baseline, if this view starts a new visit.
func (l *list) recordView(now time.Time) {
	if now.Sub(l.viewedAt) > visitTimeout {
		for i := range l.entries {
			l.entries[i].baseline = l.entries[i].latest
		}
	}

	l.viewedAt = now
}

// itemResolver is ResolveItems or ResolveCheapestItems of a listing.SiteView.
type itemResolver func(ctx context.Context, refs []listing.ItemRef, marketCode string) ([]*listing.ResolvedItem, error)

// resolveItems brings the references up to date, and joins the entries that have become one item.
// It returns the item of each remaining entry.
func (l *list) resolveItems(ctx context.Context, resolve itemResolver) ([]*listing.ResolvedItem, error) {
	refs := make([]listing.ItemRef, len(l.entries))
	for i := range l.entries {
		refs[i] = l.entries[i].ref
	}

	items, err := resolve(ctx, refs, l.marketCode)
	if err != nil {
		return nil, err
	}

	previous := l.entries
	l.entries = nil

	var remainingItems []*listing.ResolvedItem
	for i, current := range previous {
		current.ref = items[i].Ref
		if duplicate := l.findEntry(current.ref); duplicate != nil {
			duplicate.quantity = max(duplicate.quantity, current.quantity)
			continue
		}

		l.entries = append(l.entries, current)
		remainingItems = append(remainingItems, items[i])
	}

	return remainingItems, nil
}

// buildSharedCopy returns the list with its latest prices as the baseline, and without the visitor's past.
func (l *list) buildSharedCopy() *list {
	shared := &list{marketCode: l.marketCode, viewedAt: l.viewedAt.Truncate(day)}
	for _, own := range l.entries {
		shared.entries = append(shared.entries, entry{ref: own.ref, quantity: own.quantity, currency: own.currency, baseline: own.latest})
	}

	return shared
}

package pricehistory_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const originalHistory = "8.00 1-3, 0.08 4-4, 8.00 5-9"

// strikeFixture has one offer with originalHistory, whose numbers are days of January.
type strikeFixture struct {
	*testing.T
	store    *storage.Repositories
	auditLog *audit.Log
	service  *pricehistory.StrikeService
}

func newJanuaryDate(day int) time.Time {
	return time.Date(2026, time.January, day, 0, 0, 0, 0, time.UTC)
}

func withStrikeFixture(t *testing.T, test func(f strikeFixture)) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		store := database.Open(t)
		for i, price := range strings.Fields("8 8 8 0.08 8 8 8 8 8") {
			storetest.SeedCrawl(t, store, "a.test", newJanuaryDate(i+1), storetest.NewProduct("7", "Tea", price))
		}

		skipDerivedData := func(context.Context) error { return nil }
		auditLog := audit.New(store.Audit, skipDerivedData)
		service := pricehistory.NewStrikeService(store.Catalog, store.DB, auditLog, skipDerivedData)

		test(strikeFixture{T: t, store: store, auditLog: auditLog, service: service})
	})
}

func newStrikeRequest(firstDay, lastDay int) model.HistoryStrike {
	until := newJanuaryDate(lastDay + 1).Add(-time.Second)
	return model.HistoryStrike{Key: model.ProductKey{Shop: "a.test"}, From: newJanuaryDate(firstDay), Until: until}
}

func (f strikeFixture) strikeDays(firstDay, lastDay int) int64 {
	f.Helper()

	strike, err := f.service.Strike(f.Context(), newStrikeRequest(firstDay, lastDay), nil)
	storetest.RequireNoError(f, err)

	return strike.ID
}

func (f strikeFixture) assertHistory(expected string) {
	f.Helper()

	listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", "7")
	storetest.RequireNoError(f, err)

	histories, err := f.store.Catalog.GetHistories(f.Context(), []*model.Listing{listing})
	storetest.RequireNoError(f, err)

	var entries []string
	for _, interval := range histories[listing.Number] {
		entries = append(entries, fmt.Sprintf("%s %d-%d", interval.Price, interval.From.Day(), interval.Until.Day()))
	}

	if got := strings.Join(entries, ", "); got != expected {
		f.Errorf("got history %s, expected %s", got, expected)
	}
}

func TestStrikesAreRevertedInAnyOrder(t *testing.T) {
	withStrikeFixture(t, func(f strikeFixture) {
		firstID := f.strikeDays(3, 5)
		secondID := f.strikeDays(7, 7)
		f.assertHistory("8.00 1-2, 8.00 6-6, 8.00 8-9")

		if strikeID := f.strikeDays(7, 7); strikeID != 0 {
			f.Errorf("got strike %d for a period without history, expected none", strikeID)
		}

		_, err := f.service.Revert(f.Context(), firstID, nil)
		storetest.RequireNoError(f, err)
		f.assertHistory("8.00 1-3, 0.08 4-4, 8.00 5-6, 8.00 8-9")

		_, err = f.service.Revert(f.Context(), secondID, nil)
		storetest.RequireNoError(f, err)
		f.assertHistory(originalHistory)
	})
}

func TestStrikeKeepsLastObservationAndIsUndoneAfterLaterCrawl(t *testing.T) {
	withStrikeFixture(t, func(f strikeFixture) {
		f.strikeDays(1, 31)
		f.assertHistory("8.00 9-9")

		storetest.SeedCrawl(f, f.store, "a.test", newJanuaryDate(10), storetest.NewProduct("7", "Tea", "9"))

		_, err := f.auditLog.Undo(f.Context(), 1)
		storetest.RequireNoError(f, err)
		f.assertHistory(originalHistory + ", 9.00 10-10")
	})
}

func TestRevertRefusesToOverwriteImportedPrices(t *testing.T) {
	withStrikeFixture(t, func(f strikeFixture) {
		strikeID := f.strikeDays(4, 4)

		corrected := catalogstore.ImportedInterval{ProductID: "7", VariantID: "7", From: newJanuaryDate(4), Until: newJanuaryDate(4)}
		corrected.PriceState = storetest.NewProduct("7", "Tea", "7.50").Variants[0].PriceState

		_, err := f.store.Catalog.ImportHistory(f.Context(), db.Lease{}, 1, []catalogstore.ImportedInterval{corrected})
		storetest.RequireNoError(f, err)

		if _, err := f.service.Revert(f.Context(), strikeID, nil); !errors.Is(err, apperr.Conflict) {
			f.Errorf("got %v, expected a conflict", err)
		}

		f.assertHistory("8.00 1-3, 7.50 4-4, 8.00 5-9")
	})
}

func TestStrikeIsRefusedDuringCrawl(t *testing.T) {
	withStrikeFixture(t, func(f strikeFixture) {
		_, err := f.store.DB.AcquireLease(f.Context(), "a.test", policy.Default().Catalog.Name)
		storetest.RequireNoError(f, err)

		if _, err := f.service.Strike(f.Context(), newStrikeRequest(4, 4), nil); !errors.Is(err, apperr.Conflict) {
			f.Errorf("got %v, expected a conflict", err)
		}

		f.assertHistory(originalHistory)
	})
}

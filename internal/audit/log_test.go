package audit_test

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/auditstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// fixture logs changes to named colors.
type fixture struct {
	*audit.Log
	t           *testing.T
	store       *storage.Repositories
	now         time.Time
	colors      map[string]string
	failingName string // saving its color fails
	updateCount int
}

func forEachFixture(t *testing.T, test func(t *testing.T, f *fixture)) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := &fixture{t: t, now: time.Unix(1_800_000_000, 0), colors: map[string]string{"a": "red", "b": "red"}}
		database.Clock = func() time.Time { return f.now }
		f.store = database.Open(t)

		f.Log = audit.New(f.store.Audit, func(context.Context) error {
			f.updateCount++
			return nil
		})

		audit.RegisterKind(f.Log, "color", func(_ context.Context, name string) (string, error) { return f.colors[name], nil }, f.saveColor)
		test(t, f)
	})
}

func (f *fixture) saveColor(_ context.Context, name, color string) error {
	if name == f.failingName {
		return errors.New("the disk is full")
	}

	f.colors[name] = color

	return nil
}

// setColors makes one change, with a nested one for each name.
func (f *fixture) setColors(color string, names ...string) error {
	return f.Record(f.t.Context(), audit.Change{Action: "paint", Detail: color}, func(ctx context.Context) error {
		for _, name := range names {
			change := audit.Change{Action: "inner", Shop: name, Targets: []audit.Target{{Kind: "color", ID: name}}}
			if err := f.Record(ctx, change, func(ctx context.Context) error { return f.saveColor(ctx, name, color) }); err != nil {
				return err
			}
		}

		return nil
	})
}

func (f *fixture) expectUndo(id int64, expectedErr error, expectedColors string) {
	f.t.Helper()

	_, err := f.Undo(f.t.Context(), id)
	if colors := fmt.Sprint(f.colors); !errors.Is(err, expectedErr) || colors != expectedColors {
		f.t.Errorf("undo %d: got %s and error %v, expected %s and %v", id, colors, err, expectedColors, expectedErr)
	}
}

func (f *fixture) expectEntries(expected string) {
	f.t.Helper()

	entries, err := f.List(f.t.Context(), 0, 10)
	storetest.RequireNoError(f.t, err)

	var actual []string
	for _, entry := range entries {
		actual = append(actual, fmt.Sprint(entry.Detail, ":", entry.TargetCount))
	}

	if fmt.Sprint(actual) != expected {
		f.t.Errorf("got the entries %v, expected %s", actual, expected)
	}
}

func TestUndoNeverOverwritesLaterChange(t *testing.T) {
	forEachFixture(t, func(t *testing.T, f *fixture) {
		storetest.RequireNoError(t, errors.Join(f.setColors("green", "a", "b"), f.setColors("blue", "b"), f.setColors("blue", "b")))
		f.expectEntries("[blue:1 green:2]")

		f.expectUndo(1, apperr.Conflict, "map[a:green b:blue]")
		f.expectUndo(2, nil, "map[a:green b:green]")
		f.expectUndo(1, nil, "map[a:red b:red]")
		f.expectUndo(1, apperr.Conflict, "map[a:red b:red]")
		f.expectUndo(9, apperr.NotFound, "map[a:red b:red]")

		if f.updateCount != 2 {
			t.Errorf("got %d updates of derived data, expected one for each undo", f.updateCount)
		}
	})
}

func TestFailedChangeLogsItsAppliedPart(t *testing.T) {
	forEachFixture(t, func(t *testing.T, f *fixture) {
		f.failingName = "b"
		if f.setColors("green", "a", "b") == nil || f.setColors("blue", "b") == nil {
			t.Error("got no error from a failed change")
		}

		f.expectEntries("[green:1]")
		f.expectUndo(1, nil, "map[a:red b:red]")
	})
}

func TestInterruptedUndoCanBeRepeated(t *testing.T) {
	forEachFixture(t, func(t *testing.T, f *fixture) {
		storetest.RequireNoError(t, f.setColors("green", "a", "b"))

		f.failingName = "a"
		if _, err := f.Undo(t.Context(), 1); err == nil {
			t.Error("got no error from a failed undo")
		}

		f.failingName = ""
		f.expectUndo(1, nil, "map[a:red b:red]")
	})
}

func TestEntriesEndWithTheirShopOrRetention(t *testing.T) {
	forEachFixture(t, func(t *testing.T, f *fixture) {
		storetest.RequireNoError(t, errors.Join(f.setColors("green", "a", "b"), f.setColors("blue", "a")))

		eraseShop := func(tx db.Tx) error { return auditstore.DeleteEntriesOfShop(t.Context(), tx, "b") }
		storetest.RequireNoError(t, f.store.DB.Write(t.Context(), eraseShop))
		storetest.RequireNoError(t, f.PruneExpired(t.Context()))
		f.expectEntries("[blue:1]")

		f.now = f.now.AddDate(0, 0, audit.RetentionDays+1)
		storetest.RequireNoError(t, f.PruneExpired(t.Context()))
		f.expectEntries("[]")
	})
}

func TestUndoIsRefusedIfLaterChangesRestoredItsState(t *testing.T) {
	forEachFixture(t, func(t *testing.T, f *fixture) {
		storetest.RequireNoError(t, errors.Join(f.setColors("green", "a"), f.setColors("red", "a")))
		f.expectUndo(1, apperr.Conflict, "map[a:red b:red]")

		storetest.RequireNoError(t, errors.Join(f.setColors("green", "a"), f.setColors("blue", "b")))
		f.expectUndo(1, apperr.Conflict, "map[a:green b:blue]")
		f.expectUndo(3, nil, "map[a:red b:blue]")
		f.expectUndo(2, nil, "map[a:green b:blue]")
		f.expectUndo(1, nil, "map[a:red b:blue]")
	})
}

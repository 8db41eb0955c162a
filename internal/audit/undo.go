package audit

import (
	"context"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/storage/auditstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Undo restores the states from before the change with this id. It changes nothing if a target was changed again since.
func (l *Log) Undo(ctx context.Context, id int64) (Entry, error) {
	var entry Entry

	err := l.store.WithLogLock(ctx, func(ctx context.Context) error {
		var err error

		entry, err = l.getUndoableEntry(ctx, id)
		if err != nil {
			return err
		}

		targets, err := l.listTargetsToRestore(ctx, id)
		if err != nil {
			return err
		}

		for _, target := range slices.Backward(targets) {
			if err := l.kinds[target.Kind].saveState(ctx, target.ID, target.Before); err != nil {
				return err
			}
		}

		return l.store.MarkUndone(ctx, id)
	})
	if err != nil {
		return Entry{}, err
	}

	return entry, l.updateDerivedData(ctx)
}

func (l *Log) getUndoableEntry(ctx context.Context, id int64) (Entry, error) {
	entry, err := l.store.GetEntry(ctx, id)

	switch {
	case errors.Is(err, db.ErrNotFound):
		return Entry{}, apperr.NotFound.Errorf("change %d is not in the log", id)
	case err != nil:
		return Entry{}, err
	case !entry.UndoneAt.IsZero():
		return Entry{}, apperr.Conflict.Errorf("change %d is already undone", id)
	case !entry.CanUndo():
		return Entry{}, apperr.Conflict.Errorf("change %d cannot be undone", id)
	}

	return entry, nil
}

// listTargetsToRestore omits the targets that already have their former state, so that an interrupted undo can be repeated.
func (l *Log) listTargetsToRestore(ctx context.Context, id int64) ([]auditstore.TargetStates, error) {
	// Comparing states is not enough, because later changes may have led back to the same one.
	hasLaterChange, err := l.store.HasLaterChange(ctx, id)
	if err != nil {
		return nil, err
	}

	if hasLaterChange {
		return nil, newChangedSinceError(id)
	}

	targets, err := l.store.ListTargets(ctx, id)
	if err != nil {
		return nil, err
	}

	var pending []auditstore.TargetStates

	for _, target := range targets {
		state, err := l.loadState(ctx, target.Kind, target.ID)
		if err != nil {
			return nil, err
		}

		switch state {
		case target.After:
			pending = append(pending, target)
		case target.Before:
		default:
			return nil, newChangedSinceError(id)
		}
	}

	return pending, nil
}

func newChangedSinceError(id int64) error {
	return apperr.Conflict.Errorf("change %d cannot be undone, because the same data has changed since; undo the later change first", id)
}

package crawlerstore

import (
	"context"
	"errors"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// applyPairedHost extends the request delays in state to those of pairedHost, and returns the end of that host's backoff.
// It takes no lock, since the paired host gets no request.
func applyPairedHost(ctx context.Context, tx db.Tx, pairedHost string, state *policy.PermitState) (time.Time, error) {
	if pairedHost == "" {
		return time.Time{}, nil
	}

	delays, err := queryRequestDelays(ctx, tx.Session, pairedHost)
	if err != nil {
		return time.Time{}, err
	}

	state.OperatorDelay = max(state.OperatorDelay, delays[RequestDelayByOperator])
	state.OwnerDelay = max(state.OwnerDelay, delays[RequestDelayByOwner])

	var backoffUntil time.Time

	row := tx.QueryRow(ctx, `SELECT backoff_until FROM site_states WHERE site = ?`, model.DeriveSite(pairedHost))

	err = row.Scan(db.ScanIntoTime(&backoffUntil))
	if errors.Is(err, db.ErrNotFound) {
		return time.Time{}, nil
	}

	return backoffUntil, err
}

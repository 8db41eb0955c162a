package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

const (
	maxConcurrentRuns = 256 // per process
	leasePollInterval = 200 * time.Millisecond
)

// checkRun is this process's goroutine for one check. It executes the check, or waits for the process that holds the lease.
type checkRun struct {
	done   chan struct{} // closed after result and err are set
	result sitecheckstore.Check
	err    error
}

func (c *Checker) getOrStartRun(check sitecheckstore.Check, priority policy.Priority) (*checkRun, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()

	if run, ok := c.runsByID[check.ID]; ok {
		return run, nil
	}

	if len(c.runsByID) >= maxConcurrentRuns || c.backgroundCtx.Err() != nil {
		err := apperr.Unavailable.Errorf("no further check can start right now; try again in a minute")
		return nil, err.WithRetryAfter(time.Minute)
	}

	run := &checkRun{done: make(chan struct{})}
	c.runsByID[check.ID] = run

	c.waitGroup.Go(func() {
		defer close(run.done)

		run.result, run.err = c.runUntilComplete(c.backgroundCtx, check, priority)
		if run.err != nil && c.backgroundCtx.Err() == nil {
			c.logger.Error("site check failed", "domain", check.Domain, "error", run.err)
		}

		c.mutex.Lock()
		defer c.mutex.Unlock()

		delete(c.runsByID, check.ID)
	})

	return run, nil
}

// runUntilComplete returns the finished check, after executing it or waiting for another process to do so.
func (c *Checker) runUntilComplete(
	ctx context.Context,
	check sitecheckstore.Check,
	priority policy.Priority,
) (sitecheckstore.Check, error) {
	leaseName := c.client.Policy().Check.Name
	for {
		var finished sitecheckstore.Check
		err := c.leases.WithLease(ctx, check.Site, leaseName, func(ctx context.Context, lease db.Lease) error {
			var err error
			finished, err = c.completeCheck(ctx, lease, check.ID, priority)

			return err
		})
		if !errors.Is(err, db.ErrLeaseHeld) && !errors.Is(err, db.ErrLeaseLost) {
			return finished, err
		}

		latest, err := c.waitForLeaseHolder(ctx, check, leaseName)
		if err != nil || !latest.EndedAt.IsZero() {
			return latest, err
		}
	}
}

// waitForLeaseHolder polls until the check has finished or its site's lease is free, and returns the current row.
// It only reads, so that many waiters do not contend for the database's single writer.
func (c *Checker) waitForLeaseHolder(ctx context.Context, check sitecheckstore.Check, leaseName string) (sitecheckstore.Check, error) {
	for {
		select {
		case <-ctx.Done():
			return check, ctx.Err()
		case <-time.After(leasePollInterval):
		}

		latest, err := c.store.GetCheck(ctx, check.ID)
		if err != nil || !latest.EndedAt.IsZero() {
			return latest, err
		}

		isLeased, err := c.leases.IsLeased(ctx, check.Site, leaseName)
		if err != nil || !isLeased {
			return latest, err
		}
	}
}

// completeCheck executes a check unless it has already finished, and stores the outcome.
// An internal error finishes the check too, so that waiting callers do not repeat its requests.
func (c *Checker) completeCheck(ctx context.Context, lease db.Lease, id string, priority policy.Priority) (sitecheckstore.Check, error) {
	check, err := c.store.GetCheck(ctx, id)
	if err != nil || !check.EndedAt.IsZero() {
		return check, err
	}

	executeErr := apperr.RunWithRecover(func() error { return c.executeCheck(ctx, lease, &check, priority) })
	publicErr, isPublic := errors.AsType[*apperr.Error](executeErr)

	switch {
	case isPublic:
		check.RefusalReason = publicErr.Error()
		executeErr = nil
	case ctx.Err() != nil || errors.Is(executeErr, db.ErrLeaseLost):
		return check, errors.Join(executeErr, context.Cause(ctx))
	case executeErr != nil:
		check.RefusalReason = "the check failed with an internal error; the cause is in the operator's log"
	}

	check.EndedAt = c.clock.Now()
	saveErr := c.store.UpdateCheck(ctx, lease, check)

	return check, errors.Join(executeErr, saveErr)
}

// persistedState is carried from one check of a site to the next. Its JSON encoding is a stored format.
type persistedState struct {
	PageStates   map[string]pageState `json:"leads"` // by check ID
	LastStatuses statusByCheckID      `json:"known"`
}

// executeCheck runs the session, and sets the Report and SavedState of check.
func (c *Checker) executeCheck(ctx context.Context, lease db.Lease, check *sitecheckstore.Check, priority policy.Priority) error {
	previous, state, err := c.loadPreviousState(ctx, *check)
	if err != nil {
		return err
	}

	session, err := c.openSession(lease, *check, priority, state.PageStates)
	if err != nil {
		return err
	}
	defer session.Close()

	report, err := session.buildReport(ctx)
	if err != nil {
		return err
	}

	report.Previous = previous
	report.Changes, state.LastStatuses = state.LastStatuses.diffReport(report)
	state.PageStates = session.pageStates

	reportJSON, err := json.Marshal(report)
	if err != nil {
		return fmt.Errorf("encode check report: %w", err)
	}

	stateJSON, err := json.Marshal(state)
	if err != nil {
		return fmt.Errorf("encode check state: %w", err)
	}

	check.Report = string(reportJSON)
	check.SavedState = string(stateJSON)

	return nil
}

// loadPreviousState returns nil and an empty state for a site's first check.
func (c *Checker) loadPreviousState(ctx context.Context, check sitecheckstore.Check) (*Previous, persistedState, error) {
	var state persistedState

	previous, err := c.store.GetPreviousCheck(ctx, check)
	if errors.Is(err, db.ErrNotFound) {
		return nil, state, nil
	}

	if err != nil {
		return nil, state, err
	}

	if err := json.Unmarshal([]byte(previous.SavedState), &state); err != nil {
		return nil, state, fmt.Errorf("decode previous check state of %s: %w", check.Domain, err)
	}

	return &Previous{ID: previous.ID, CheckedAt: previous.EndedAt.Truncate(time.Second)}, state, nil
}

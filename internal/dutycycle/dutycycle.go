// Package dutycycle keeps a long background scan from taking the CPU time that requests need.
package dutycycle

import (
	"context"
	"time"
)

const (
	// unlimitedDuration lets the scan of a small catalog finish without a pause.
	unlimitedDuration = time.Second
	// minWorkDuration is the least work between two pauses.
	minWorkDuration = 10 * time.Millisecond
	// pauseFactor is the ratio of a pause to the work before it, which limits a scan to 5% of one core.
	pauseFactor = 19
)

// Limiter pauses one scan. It is not safe for concurrent use.
type Limiter struct {
	startedAt, resumedAt time.Time
	pausedDuration       time.Duration
}

// NewLimiter returns the Limiter of a scan that starts now.
func NewLimiter() *Limiter {
	now := time.Now()
	return &Limiter{startedAt: now, resumedAt: now}
}

// Pause waits in proportion to the work since the last pause. The scan calls it between steps, outside a transaction.
func (l *Limiter) Pause(ctx context.Context) error {
	if time.Since(l.startedAt) < unlimitedDuration {
		l.resumedAt = time.Now()
		return nil
	}

	workDuration := time.Since(l.resumedAt)
	if workDuration < minWorkDuration {
		return nil
	}

	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(pauseFactor * workDuration):
	}

	l.pausedDuration += pauseFactor * workDuration
	l.resumedAt = time.Now()

	return nil
}

// PausedDuration returns the sum of all pauses.
func (l *Limiter) PausedDuration() time.Duration {
	return l.pausedDuration
}

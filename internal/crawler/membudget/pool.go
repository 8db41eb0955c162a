package membudget

import (
	"context"
	"errors"
	"sync"
)

const (
	// unpooledBytesPerJob is the memory that a job may use outside the pool, so that a small job never waits.
	unpooledBytesPerJob = 64 << 10
	// retryGrowthFactor multiplies a denied reservation to give the initial reservation of the next attempt.
	retryGrowthFactor = 4
)

// ErrJobLimitExceeded means that a job has accumulated the maximum number of bytes for one job.
var ErrJobLimitExceeded = errors.New("per-job memory limit exceeded")

var errPoolExhausted = errors.New("memory pool exhausted by other jobs")

// Pool bounds the memory that long-running jobs retain between requests.
//
// Jobs grow while they run, so they would deadlock if they waited for each other. A job whose reservation is denied
// is therefore canceled, releases all its memory, waits for a larger reservation and restarts.
type Pool struct {
	maxJobBytes int64 // less than the pool size, so that other jobs make progress

	mutex     sync.Mutex
	freeBytes int64
	released  chan struct{} // closed and replaced on every release
}

// NewPool returns a pool of size bytes.
func NewPool(size int64) *Pool {
	return &Pool{maxJobBytes: size / 4 * 3, freeBytes: size, released: make(chan struct{})}
}

// Run calls job, and calls it again whenever it fails after a denied reservation. A denial cancels the job's context.
// The job's memory is released when it returns or panics.
func (p *Pool) Run(ctx context.Context, job func(context.Context, *Reservation) error) error {
	var initialBytes int64
	for {
		deniedBytes, err := p.runAttempt(ctx, initialBytes, job)
		if err == nil || deniedBytes == 0 {
			return err
		}

		initialBytes = min(retryGrowthFactor*deniedBytes, p.maxJobBytes)
	}
}

// runAttempt calls job once, and returns the size of the reservation that was denied, or 0.
func (p *Pool) runAttempt(ctx context.Context, initialBytes int64, job func(context.Context, *Reservation) error) (int64, error) {
	if err := p.acquire(ctx, initialBytes); err != nil {
		return 0, err
	}

	jobCtx, cancel := context.WithCancelCause(ctx)
	reservation := &Reservation{pool: p, heldBytes: initialBytes, cancel: cancel}
	defer func() {
		cancel(nil)
		p.release(reservation.heldBytes)
	}()

	err := job(jobCtx, reservation)
	return reservation.deniedBytes, err
}

func (p *Pool) acquire(ctx context.Context, size int64) error {
	for {
		acquired, released := p.tryAcquire(size)
		if acquired {
			return nil
		}

		select {
		case <-released:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// tryAcquire takes size bytes if they are free. Otherwise it returns a channel that is closed on the next release.
func (p *Pool) tryAcquire(size int64) (acquired bool, released <-chan struct{}) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	if size > p.freeBytes {
		return false, p.released
	}

	p.freeBytes -= size
	return true, nil
}

func (p *Pool) release(size int64) {
	p.mutex.Lock()
	defer p.mutex.Unlock()

	p.freeBytes += size
	close(p.released)
	p.released = make(chan struct{})
}

// Reservation tracks the memory of one attempt of a job. It is not safe for concurrent use.
type Reservation struct {
	pool   *Pool
	cancel context.CancelCauseFunc

	requiredBytes    int64 // the sum of all reserved sizes
	accumulatedBytes int64 // the part of requiredBytes that counts toward the per-job limit
	heldBytes        int64 // acquired from the pool
	deniedBytes      int64 // the total that the pool could not supply, or 0
}

// Reserve adds size bytes that the job requires. If the pool cannot supply them, the job's context is canceled.
func (r *Reservation) Reserve(size int) {
	r.requiredBytes += int64(size)

	pooledBytes := min(r.requiredBytes-unpooledBytesPerJob, r.pool.maxJobBytes)
	if pooledBytes <= r.heldBytes {
		return
	}

	acquired, _ := r.pool.tryAcquire(pooledBytes - r.heldBytes)
	if !acquired {
		r.deniedBytes = pooledBytes
		r.cancel(errPoolExhausted)

		return
	}

	r.heldBytes = pooledBytes
}

// ReserveWithinLimit is like Reserve, for data that the job can stop accumulating. A negative size subtracts data that
// the job has dropped. The job must stop after an error.
func (r *Reservation) ReserveWithinLimit(size int) error {
	r.Reserve(size)
	r.accumulatedBytes += int64(size)

	if r.deniedBytes > 0 {
		return errPoolExhausted
	}

	if r.accumulatedBytes > r.pool.maxJobBytes {
		return ErrJobLimitExceeded
	}

	return nil
}

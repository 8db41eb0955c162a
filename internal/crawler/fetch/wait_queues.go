package fetch

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// waitQueues orders the waiters of this process for each site and each rate limit group, by priority and then by
// arrival. Only the head of a queue polls the database, so thousands can wait at no cost. Being the head grants no
// permit, and a new waiter of higher priority displaces it.
type waitQueues struct {
	lastSequence atomic.Uint64

	mutex   sync.Mutex
	waiters map[queueKey][]*waiter
}

// queueKey identifies a queue. Exactly one field is set.
type queueKey struct{ site, rateLimitGroup string }

type waiter struct {
	priority policy.Priority
	sequence uint64
	promoted chan struct{} // signaled when the waiter becomes the head of a queue
}

func (q *waitQueues) newWaiter(priority policy.Priority) *waiter {
	return &waiter{priority: priority, sequence: q.lastSequence.Add(1), promoted: make(chan struct{}, 1)}
}

func compareWaiters(a, b *waiter) int {
	return cmp.Or(cmp.Compare(a.priority, b.priority), cmp.Compare(a.sequence, b.sequence))
}

func (q *waitQueues) hasWaiters(key queueKey) bool {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	return len(q.waiters[key]) > 0
}

// waitUntilFirst enqueues w and blocks until it is the head of the queue.
func (q *waitQueues) waitUntilFirst(ctx context.Context, key queueKey, w *waiter) error {
	for {
		index := q.enqueue(key, w)
		if index == 0 {
			return nil
		}

		select {
		case <-w.promoted:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// enqueue adds w unless it is already queued, and returns its index.
func (q *waitQueues) enqueue(key queueKey, w *waiter) int {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	index, isQueued := slices.BinarySearchFunc(q.waiters[key], w, compareWaiters)
	if isQueued {
		return index
	}

	if q.waiters == nil {
		q.waiters = map[queueKey][]*waiter{}
	}

	q.waiters[key] = slices.Insert(q.waiters[key], index, w)
	return index
}

// dequeue removes w if it is queued, and signals the new head.
func (q *waitQueues) dequeue(key queueKey, w *waiter) {
	q.mutex.Lock()
	defer q.mutex.Unlock()

	index, isQueued := slices.BinarySearchFunc(q.waiters[key], w, compareWaiters)
	if !isQueued {
		return
	}

	remaining := slices.Delete(q.waiters[key], index, index+1)
	if len(remaining) == 0 {
		delete(q.waiters, key)
		return
	}

	q.waiters[key] = remaining

	if index == 0 {
		select {
		case remaining[0].promoted <- struct{}{}:
		default:
		}
	}
}

// sleep waits for duration or until ctx is done, and returns the cause of ctx.
func sleep(ctx context.Context, duration time.Duration) error {
	if duration > 0 {
		select {
		case <-time.After(duration):
		case <-ctx.Done():
		}
	}

	return context.Cause(ctx)
}

package db

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
)

// leaseBatchTTL is how long one renewal of all leases serves their holders. A lease thus keeps at least half of its TTL.
const leaseBatchTTL = leaseRenewalInterval / 2

// leaseBatch renews the leases of one process together. Each holder keeps its own timer, and the first one that fires renews all.
type leaseBatch struct {
	mutex      sync.Mutex
	heldTokens map[string]bool

	// semaphore guards the fields below. It is a channel, so that a wait can be canceled.
	semaphore     chan struct{}
	renewedAt     time.Time
	renewedTokens []string
}

func newLeaseBatch() *leaseBatch {
	return &leaseBatch{heldTokens: map[string]bool{}, semaphore: make(chan struct{}, 1)}
}

func (b *leaseBatch) addLease(lease Lease) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	b.heldTokens[lease.token] = true
}

func (b *leaseBatch) removeLease(lease Lease) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	delete(b.heldTokens, lease.token)
}

func (b *leaseBatch) listTokens() []string {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	return slices.Collect(maps.Keys(b.heldTokens))
}

// runLeaseRenewal renews lease periodically. It returns nil when ctx is done, or ErrLeaseLost.
func (db *DB) runLeaseRenewal(ctx context.Context, lease Lease) error {
	db.leaseBatch.addLease(lease)
	defer db.leaseBatch.removeLease(lease)

	ticker := time.NewTicker(leaseRenewalInterval)
	defer ticker.Stop()

	for {
		select {
		case <-ctx.Done():
			return nil
		case <-ticker.C:
		}

		if db.renewWithBatch(ctx, lease) {
			continue
		}

		// The lease is lost, or locked by its holder's transaction, or the batch failed.
		// Other errors than ErrLeaseLost may be transient, and the lease stays valid until another run acquires it.
		err := db.Write(ctx, func(tx Tx) error { return tx.RenewLease(ctx, lease) })
		if errors.Is(err, ErrLeaseLost) {
			return err
		}
	}
}

// renewWithBatch renews all held leases unless that was done recently, and reports whether lease was among them.
func (db *DB) renewWithBatch(ctx context.Context, lease Lease) bool {
	batch := db.leaseBatch

	select {
	case <-ctx.Done():
		return false
	case batch.semaphore <- struct{}{}:
		defer func() { <-batch.semaphore }()
	}

	if time.Since(batch.renewedAt) >= leaseBatchTTL {
		batch.renewedAt = time.Now()
		batch.renewedTokens = db.renewTokens(ctx, batch.listTokens())
	}

	return slices.Contains(batch.renewedTokens, lease.token)
}

// renewTokens returns the tokens whose leases it renewed. It skips locked rows, so that one long transaction delays no other lease.
func (db *DB) renewTokens(ctx context.Context, tokens []string) []string {
	var renewedTokens []string

	err := db.Write(ctx, func(tx Tx) (err error) {
		renewedTokens, err = Collect(ctx, tx.Session, ScanOne[string], `UPDATE leases SET expires_at = ?
			WHERE token IN (SELECT token FROM leases WHERE token {in texts} {skip locked}) RETURNING token`,
			EncodeTime(db.Now().Add(LeaseTTL)), EncodeList(tx.Session, tokens))

		return err
	})
	if err != nil {
		return nil
	}

	return renewedTokens
}

package crawl

import (
	"context"
	"errors"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
)

// Estimates of the memory that a crawl retains.
const (
	bytesPerProduct    = 200 // for the ID maps of the tracker and the adapter
	bytesPerPageRecord = 900 // without the contents of its strings

	// finishMemoryFactor is the memory that the end of a crawl needs per byte of pending offers.
	finishMemoryFactor = 5
	// maxUnreservedFinishBytes is the maximum that the end of a crawl uses without a reservation.
	maxUnreservedFinishBytes = 128 << 10

	// pendingOfferFactor overcounts pending offers, so that the end of a crawl fits into membudget.Large.
	pendingOfferFactor = 2

	// saveMemoryFactor is the memory that saving a page needs per byte of variants.
	saveMemoryFactor = 4
	// maxUnreservedVariantBytes is the size of a page's variants that the fetch client's reservation for its body covers.
	maxUnreservedVariantBytes = 1 << 20

	// memoryLimitDivisor assigns all crawls a fifth of Go's memory limit, which is 72 MiB on a machine with 512 MiB.
	memoryLimitDivisor = 5
)

// getMemoryPool returns the pool that all crawls share, and creates it on first use.
func (c *Crawler) getMemoryPool() *membudget.Pool {
	c.memoryPoolOnce.Do(func() {
		if c.MaxMemoryBytes == 0 {
			c.MaxMemoryBytes = membudget.ApplyMemoryLimit() / memoryLimitDivisor
		}

		c.memoryPool = membudget.NewPool(c.MaxMemoryBytes)
	})

	return c.memoryPool
}

// memoryAccount converts the data that one crawl retains to reservations in the memory pool.
type memoryAccount struct {
	reservation          *membudget.Reservation
	reservedProductCount int
	pendingOfferBytes    int
}

// reserveKnownProducts reserves memory for the stored products. It does not count toward the limit per crawl.
func (a *memoryAccount) reserveKnownProducts(productCount int) {
	a.reservedProductCount = productCount
	a.reservation.Reserve(productCount * bytesPerProduct)
}

// reserveWithinLimit reserves byteCount bytes, or releases them if it is negative. After an error, the crawl must stop reading.
func (a *memoryAccount) reserveWithinLimit(byteCount int) error {
	err := a.reservation.ReserveWithinLimit(byteCount)
	if errors.Is(err, membudget.ErrJobLimitExceeded) {
		return platform.Errorf(platform.CauseBadResponse,
			"the shop needs more memory than one crawl may take; later crawls read on, and more memory lets each read more")
	}

	return err
}

// reservePage reserves the memory that a page has added. totalProductCount includes the products of earlier pages.
func (a *memoryAccount) reservePage(totalProductCount, pendingOfferBytes int) error {
	newProductCount := max(0, totalProductCount-a.reservedProductCount)
	a.reservedProductCount += newProductCount
	a.pendingOfferBytes += pendingOfferBytes

	return a.reserveWithinLimit(newProductCount*bytesPerProduct + pendingOfferFactor*pendingOfferBytes)
}

// estimateSaveBytes returns the memory to reserve while items are saved. It is 0 unless they have very many variants.
func estimateSaveBytes(items []platform.Item) int {
	variantBytes := 0
	for i := range items {
		variantBytes += platform.EstimateVariantBytes(items[i].Variants)
	}

	if variantBytes <= maxUnreservedVariantBytes {
		return 0
	}

	return saveMemoryFactor * variantBytes
}

// finishWithinMemoryBudget calls finishCrawl. With many pending offers, it first waits for the memory to merge them.
func (r *crawlRun) finishWithinMemoryBudget(ctx context.Context, readErr error) error {
	finishBytes := min(int64(finishMemoryFactor*r.memory.pendingOfferBytes), membudget.LargeBytes)
	if finishBytes > maxUnreservedFinishBytes {
		if err := membudget.Large.Acquire(ctx, finishBytes); err != nil {
			return err
		}
		defer membudget.Large.Release(finishBytes)
	}

	return r.finishCrawl(ctx, readErr)
}

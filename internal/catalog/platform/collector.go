package platform

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// A variant takes ten bytes in a response and hundreds in memory.
// Only new and changed variants count, so the next crawl continues where a limit was reached.
const (
	maxVariantsPerPage  = 50_000
	maxVariantsPerCrawl = 1_000_000
)

var (
	errIterationStopped = errors.New("the caller stopped iterating over the catalog")
	errInvalidProductID = errors.New("it has no usable id")
)

// Collector builds and yields the batches of an adapter. It drops duplicates, builds only new and changed products,
// and isolates a malformed product from the rest of its page.
//
// After the caller has stopped the iteration, each method that yields returns an error, which the adapter must propagate.
type Collector struct {
	knownProducts map[string]model.KnownProduct
	summarize     func() Summary
	yield         func(Batch, error) bool
	isStopped     bool

	fetcher   Fetcher
	cache     Cache
	now       time.Time
	recording *pageSnapshot // of the page that is being collected, if it has a validator

	batch            Batch  // the output since the last yield, without Changed
	changedItems     []Item // of the current page
	expectedPageSize int

	seenIDs                   map[string]struct{}
	hasWithdrawnListedProduct bool

	pageVariantCount  int
	crawlVariantCount int
	limitErr          error
}

// NewCollector returns a Collector for one crawl. summarize returns the adapter's current Summary.
func NewCollector(source Source, summarize func() Summary, yield func(Batch, error) bool) *Collector {
	return &Collector{
		knownProducts: source.KnownProducts,
		fetcher:       source.Fetcher,
		cache:         cmp.Or[Cache](source.Cache, NoCache{}),
		now:           source.Now,
		summarize:     summarize,
		yield:         yield,
		seenIDs:       make(map[string]struct{}, len(source.KnownProducts)),
	}
}

// SetExpectedPageSize sets the capacity that is allocated at the first changed product of a page.
func (c *Collector) SetExpectedPageSize(productCount int) { c.expectedPageSize = productCount }

// SeenCount returns the number of distinct products that were added.
func (c *Collector) SeenCount() int { return len(c.seenIDs) }

// IsStopped reports whether the caller has stopped the iteration or a variant limit was reached.
func (c *Collector) IsStopped() bool { return c.isStopped || c.limitErr != nil }

// HasSeen reports whether the product was already added.
func (c *Collector) HasSeen(id string) bool {
	_, found := c.seenIDs[id]
	return found
}

// HasMissingProducts reports whether a listed product has not been added, or is withdrawn or withheld.
func (c *Collector) HasMissingProducts() bool {
	if c.hasWithdrawnListedProduct {
		return true
	}

	for id, product := range c.knownProducts {
		if product.IsListed && (product.IsWithheld || !c.HasSeen(id)) {
			return true
		}
	}

	return false
}

// Add adds a product to the current page. It calls build only if the product is new or changed, and sets its ID.
func (c *Collector) Add(id string, fingerprint uint64, build func() (model.Product, error)) {
	if c.limitErr != nil {
		return
	}

	if c.HasSeen(id) {
		c.recordProduct(id, fingerprint)
		return
	}

	if !c.markSeen(id) {
		return
	}

	if c.knownProducts[id].IsUnchanged(fingerprint) {
		c.recordProduct(id, fingerprint)
		c.batch.UnchangedIDs = append(c.batch.UnchangedIDs, id)

		return
	}

	product, err := build()
	if err == nil {
		err = validateProduct(&product)
	}

	if err != nil {
		c.appendMalformed(MalformedProduct{ID: id, Err: err})
		return
	}

	c.recordProduct(id, fingerprint)

	product.ID = id
	normalizeProduct(&product)
	c.addChangedItem(Item{Product: product, Fingerprint: fingerprint})
}

// AddProduct is Add for a list whose entries have volatile fields, so that only the built product shows a change.
func (c *Collector) AddProduct(product model.Product) {
	c.Add(product.ID, HashProduct(&product), func() (model.Product, error) { return product, nil })
}

// Skip reports a product that exists but is not read in this crawl.
func (c *Collector) Skip(id string) {
	if c.markSeen(id) {
		c.batch.SkippedIDs = append(c.batch.SkippedIDs, id)
	}
}

func (c *Collector) addChangedItem(item Item) {
	c.pageVariantCount += len(item.Variants)
	c.crawlVariantCount += len(item.Variants)

	if c.pageVariantCount > maxVariantsPerPage || c.crawlVariantCount > maxVariantsPerCrawl {
		c.limitErr = Errorf(CauseBadResponse,
			"the shop has more than %d new or changed variants on one page, or %d in all; later crawls read the rest",
			maxVariantsPerPage, maxVariantsPerCrawl)

		return
	}

	if c.changedItems == nil {
		c.changedItems = make([]Item, 0, c.expectedPageSize)
	}

	c.changedItems = append(c.changedItems, item)
}

// AddMalformed adds a product that the adapter already knows to be malformed.
// id may be empty.
func (c *Collector) AddMalformed(id string, err error) {
	if c.HasSeen(id) {
		c.recordMalformed(MalformedProduct{ID: id, Err: err}) // the next crawl may encounter it only here
		return
	}

	if id == "" || c.markSeen(id) {
		c.appendMalformed(MalformedProduct{ID: id, Err: err})
	}
}

func (c *Collector) appendMalformed(product MalformedProduct) {
	c.batch.Malformed = append(c.batch.Malformed, product)
	c.recordMalformed(product)
}

// markSeen reports whether id is valid and was not seen before.
func (c *Collector) markSeen(id string) bool {
	if !IsValidID(id) {
		c.appendMalformed(MalformedProduct{Err: errInvalidProductID})
		return false
	}

	return c.insertSeenID(id)
}

// insertSeenID reports whether id was not seen before.
func (c *Collector) insertSeenID(id string) bool {
	previousCount := len(c.seenIDs)
	c.seenIDs[id] = struct{}{}

	return len(c.seenIDs) > previousCount
}

// Withdraw reports a product that the shop marks as not public.
func (c *Collector) Withdraw(id string) {
	c.batch.WithdrawnIDs = append(c.batch.WithdrawnIDs, id)

	if c.recording != nil {
		c.recording.WithdrawnIDs = append(c.recording.WithdrawnIDs, id)
	}

	if c.knownProducts[id].IsListed {
		c.hasWithdrawnListedProduct = true
	}
}

// ChangedItems returns the new and changed products of the current page.
func (c *Collector) ChangedItems() []Item { return c.changedItems }

// DropChangedItems removes the products with the given IDs from the current page.
func (c *Collector) DropChangedItems(ids map[string]bool) {
	c.changedItems = slices.DeleteFunc(c.changedItems, func(item Item) bool { return ids[item.ID] })
}

// ReserveMemory yields a batch that reports byteCount more retained bytes.
func (c *Collector) ReserveMemory(byteCount int) error {
	c.batch.MemoryDelta += byteCount
	return c.yieldBatch(nil)
}

// ReleaseMemory reports in the next batch that byteCount bytes are no longer retained.
func (c *Collector) ReleaseMemory(byteCount int) { c.batch.MemoryDelta -= byteCount }

// FlushPage yields the current page. It also returns an error if the page reached a variant limit.
func (c *Collector) FlushPage() error {
	c.batch.IsPageEnd = true
	c.batch.Changed = c.changedItems
	c.changedItems = nil
	c.pageVariantCount = 0

	if err := c.yieldBatch(nil); err != nil {
		return err
	}

	return c.limitErr
}

// Finish yields the last batch with readErr, the error that ended the adapter's reading, which may be nil.
func (c *Collector) Finish(readErr error) {
	_ = c.yieldBatch(readErr) // the iteration ends in either case
}

func (c *Collector) yieldBatch(readErr error) error {
	if c.isStopped {
		return errIterationStopped
	}

	c.batch.Summary = c.summarize()
	c.isStopped = !c.yield(c.batch, readErr)
	c.batch = Batch{UnchangedIDs: c.batch.UnchangedIDs[:0]}

	if c.isStopped {
		return errIterationStopped
	}

	return nil
}

package platform

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/catalog/platform/jsonlist"
	"github.com/shopwren/shopwren/internal/model"
)

// Pagination tracks the current page of one list, and detects pages that are inconsistent with earlier ones.
type Pagination struct {
	ListName   string         // for error messages
	PageNumber int            // of the current page, starting at 1
	Currency   model.Currency // of the first page that had one

	// TotalCount is the number of entries that the latest page states for the whole list, or 0.
	TotalCount int

	// ExpectedCount is the capacity to allocate for the entries of the whole list. It may be 0.
	ExpectedCount int

	previousPageSize int
	pageByIDHash     map[uint64]int32 // the latest page of each entry
	repeatedCount    int              // of entries that were on an earlier page
}

// maxShiftedEntries is the number of repeated entries that products added during a crawl can explain.
const maxShiftedEntries = 5

// IsLastPage reports whether the current page, with pageSize entries, ends the list.
// totalPages is the page count that the response states, or 0.
func (p *Pagination) IsLastPage(pageSize, totalPages int) (bool, error) {
	if pageSize == 0 && p.PageNumber < totalPages {
		return false, Errorf(CauseBadResponse, "page %d of the %s is empty, although it announces %d pages; try again later",
			p.PageNumber, p.ListName, totalPages)
	}

	return pageSize == 0 || totalPages > 0 && p.PageNumber >= totalPages, nil
}

// CheckCurrency returns an error if the currency of the current page differs from that of earlier pages.
func (p *Pagination) CheckCurrency(currency model.Currency) error {
	if p.Currency == "" {
		p.Currency = currency
	}

	if currency != "" && currency != p.Currency {
		return Errorf(CauseBadResponse, "the %s changed from %s to %s on page %d; try again later",
			p.ListName, p.Currency, currency, p.PageNumber)
	}

	return nil
}

// RecordPage records the entries of the current page by their IDs, and returns how many are new.
//
// It returns an error if the page only repeats earlier entries. A shorter page of duplicates is accepted,
// because a product that is added during the crawl shifts entries onto a new last page.
func (p *Pagination) RecordPage(entryIDs []string) (int, error) {
	if p.pageByIDHash == nil {
		p.pageByIDHash = make(map[uint64]int32, max(len(entryIDs), p.ExpectedCount))
	}

	previousCount := len(p.pageByIDHash)

	for _, id := range entryIDs {
		if id == "" {
			continue
		}

		hash := xxh3.HashString(id)
		if pageNumber, found := p.pageByIDHash[hash]; found && int(pageNumber) != p.PageNumber {
			p.repeatedCount++
		}

		p.pageByIDHash[hash] = int32(p.PageNumber)
	}

	unseenCount := len(p.pageByIDHash) - previousCount

	return unseenCount, p.checkProgress(len(entryIDs), unseenCount)
}

// HasNewEntry reports whether any of the entries was on no recorded page.
func (p *Pagination) HasNewEntry(entryIDs []string) bool {
	return slices.ContainsFunc(entryIDs, func(id string) bool {
		_, found := p.pageByIDHash[xxh3.HashString(id)]

		return !found && id != ""
	})
}

// CheckOrder returns an error if a finished list may have omitted entries: an entry that is repeated on a later page
// takes the position of another. isEntryMissing reports whether an expected entry was not in the list.
func (p *Pagination) CheckOrder(isEntryMissing func() bool) error {
	hasAllEntries := p.TotalCount > 0 && len(p.pageByIDHash) >= p.TotalCount
	if p.repeatedCount == 0 || hasAllEntries || p.repeatedCount <= maxShiftedEntries && !isEntryMissing() {
		return nil
	}

	return Errorf(CauseBadResponse, "the %s changed its order between pages and repeated %d of its entries, so others may be missing; "+
		"if this persists, name the shop's Google Merchant feed", p.ListName, p.repeatedCount)
}

func (p *Pagination) checkProgress(pageSize, unseenCount int) error {
	isRepeated := p.PageNumber > 1 && pageSize > 0 && unseenCount == 0 && pageSize >= p.previousPageSize
	p.previousPageSize = pageSize

	if isRepeated {
		return Errorf(CauseBadResponse, "page %d of the %s only repeats earlier products, so its end cannot be found; "+
			"a cache in front of the shop may be ignoring the page number", p.PageNumber, p.ListName)
	}

	return nil
}

// FindFirstCurrency returns the first valid currency that any of the products has at the key path.
func FindFirstCurrency(products []jsonlist.Element, path ...string) model.Currency {
	for _, product := range products {
		currency := model.ParseCurrency(product.FindScalar(path...))
		if currency != "" {
			return currency
		}
	}

	return ""
}

package lightspeed

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxConsecutiveFailures = 5

	// rotationStep is the time in which the first product to read advances by one. That is half the daily quota of
	// product pages, so consecutive crawls leave no gap at any crawl interval.
	rotationStep = 24 * time.Hour / 1000

	// A pending product's fingerprint has the hash of its list entry in the upper half. The lower half is the hash
	// of its page, or 0 if only the list's variant is stored.
	pageHashMask = 1<<32 - 1
)

// readProductPages adds the pending products, with all their variants for the first maxPageCount of them.
func (r *catalogReader) readProductPages(ctx context.Context, maxPageCount int) error {
	var (
		firstErr            error
		consecutiveFailures int
		remainingCount      int
	)

	for i, id := range r.sortPendingIDs() {
		if i >= maxPageCount {
			r.addWithoutPage(id)
			remainingCount++

			continue
		}

		err := r.readProductPage(ctx, id)
		if err == nil {
			consecutiveFailures = 0
		} else {
			r.addWithoutPage(id)
			consecutiveFailures++
			firstErr = cmp.Or(firstErr, err)
		}

		if err != nil && !platform.HasCause(err, platform.CauseBadResponse) || consecutiveFailures == maxConsecutiveFailures {
			maxPageCount = 0
		}

		if err := r.collector.FlushPage(); err != nil {
			return err
		}
	}

	if err := r.collector.FlushPage(); err != nil {
		return err
	}

	switch {
	case platform.HasCause(firstErr, platform.CauseBadResponse):
		// The list is still complete. The verb %.0w wraps the error without adding its text.
		return fmt.Errorf("%w%.0w", firstErr, platform.ErrPagesRemaining)
	case firstErr == nil && remainingCount > 0:
		return fmt.Errorf("%w: the variants of %d products are left for later ones", platform.ErrPagesRemaining, remainingCount)
	default:
		return firstErr
	}
}

// sortPendingIDs returns first the products whose list entry has changed, then those without stored variants.
// The others follow in a rotation, so that each is read even if no crawl can read all.
func (r *catalogReader) sortPendingIDs() []string {
	ids := slices.Sorted(maps.Keys(r.pendingByID))
	if len(ids) == 0 {
		return nil
	}

	start := uint64(r.source.Now.Unix()) / uint64(rotationStep/time.Second) % uint64(len(ids))

	var changed, incomplete, unchanged []string

	for _, id := range slices.Concat(ids[start:], ids[:start]) {
		switch {
		case !r.hasStoredVariants(id):
			incomplete = append(incomplete, id)
		case r.source.KnownProducts[id].Fingerprint&^pageHashMask != r.hashListEntry(id):
			changed = append(changed, id)
		default:
			unchanged = append(unchanged, id)
		}
	}

	return slices.Concat(changed, incomplete, unchanged)
}

func (r *catalogReader) hasStoredVariants(id string) bool {
	known := r.source.KnownProducts[id]

	return known.IsListed && known.Fingerprint&pageHashMask != 0
}

func (r *catalogReader) hashListEntry(id string) uint64 {
	return platform.HashProduct(new(r.pendingByID[id])) &^ pageHashMask
}

// addWithoutPage adds a product with the list's variant, unless that would delist its stored variants.
func (r *catalogReader) addWithoutPage(id string) {
	if r.hasStoredVariants(id) {
		r.collector.Skip(id)
		return
	}

	r.addProduct(r.pendingByID[id], r.hashListEntry(id))
}

func (r *catalogReader) addProduct(product model.Product, fingerprint uint64) {
	r.collector.Add(product.ID, fingerprint, func() (model.Product, error) { return product, nil })
}

// readProductPage adds the product unless it returns an error.
func (r *catalogReader) readProductPage(ctx context.Context, id string) error {
	listed := r.pendingByID[id]

	pageURL, err := url.Parse(listed.URL)
	if err != nil || pageURL.Host != r.shop.root.Host {
		r.addProduct(listed, r.hashListEntry(id))
		return nil //nolint:nilerr // the list's variant is valid without a page
	}

	pageURL.RawQuery = "format=json"

	response, err := platform.FetchOptional(ctx, r.source.Fetcher, pageURL, policy.ProductPage, "product page "+pageURL.Path)
	if err != nil {
		return err
	}

	product := listed
	err = errNoProductData

	if response != nil {
		product, err = r.shop.parseProductPage(response.Body, listed)
	}

	switch {
	case errors.Is(err, errNoProductData): // permanent, so other variants can no longer be confirmed
		r.addProduct(listed, r.hashListEntry(id))
	case err != nil:
		return platform.Errorf(platform.CauseBadResponse, "the product page %s answered, but %v; try again later", pageURL.Path, err)
	default:
		r.addProduct(product, r.hashListEntry(id)|platform.HashProduct(&product)&pageHashMask|1)
	}

	return nil
}

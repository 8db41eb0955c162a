package detailcrawl

import (
	"context"

	"github.com/shopwren/shopwren/internal/model"
)

// recordPageStatus notes whether the request for a product's page, which ended with fetchErr, found it.
func (r *crawlRun) recordPageStatus(listing *model.Listing, fetchErr error) {
	switch {
	case fetchErr == nil:
		r.hasWorkingPage = true
	case isGone(fetchErr) && listing.Page.Status != model.PageGone:
		r.goneProducts = append(r.goneProducts, listing.Number)
	}
}

// saveGonePages marks the pages that responded with 404 or 410. It does nothing for a shop of which no page was ever
// found, such as a headless one: there the URLs are wrong, and the products still exist.
func (r *crawlRun) saveGonePages(ctx context.Context) error {
	if !r.hasWorkingPage {
		return nil
	}

	markGone := func(facts *model.PageFacts) { facts.Status = model.PageGone }
	for _, product := range r.goneProducts {
		if err := r.Catalog.UpdatePageFacts(ctx, r.lease, r.shop.ID, product, markGone); err != nil {
			return err
		}
	}

	return nil
}

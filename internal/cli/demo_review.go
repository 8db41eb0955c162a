package cli

import (
	"context"

	"github.com/shopwren/shopwren/internal/catalog/review"
)

func (w *demoWalkthrough) showReviewQueue(ctx context.Context) error {
	w.printMessage("\nOne price is an outlier, and one match is doubtful. They wait for your decision:")
	w.printCommandLine("review list")
	w.addSuggestedLink("review offers", "/operator/queue")

	return w.listReviewEntries(ctx, w.demo.App, review.Filter{})
}

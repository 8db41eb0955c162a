package cli

import (
	"context"

	"github.com/shopwren/shopwren/internal/catalog/quarantine"
)

const maxDemoSamples = 3

func (w *demoWalkthrough) showQuarantine(ctx context.Context) error {
	shopName := w.demo.MisstatePrices()
	w.printMessage("\nOne shop suddenly states its prices in cents. Its crawl is quarantined, and waits for you.")

	if err := w.crawlSilently(ctx, []string{shopName}); err != nil {
		return err
	}

	entries, _, err := w.demo.Quarantine.List(ctx, quarantine.Filter{})
	if err != nil {
		return err
	}

	w.printCommandLine("quarantine list")
	w.addSuggestedLink("resolve a crawl", "/operator/quarantine")

	for _, entry := range entries {
		entry.Samples = entry.Samples[:min(maxDemoSamples, len(entry.Samples))]
		if err := w.printQuarantineEntry(entry); err != nil {
			return err
		}
	}

	return nil
}

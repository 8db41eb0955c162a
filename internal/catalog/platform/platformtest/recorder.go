package platformtest

import (
	"context"
	"errors"
	"iter"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/model"
)

// ErrMemoryLimit is returned if an adapter retains more than Recorder.MaxMemoryBytes.
var ErrMemoryLimit = errors.New("the adapter exceeds MaxMemoryBytes")

// Recorder consumes an adapter's batches and stores their products in memory. It can be used for several crawls.
type Recorder struct {
	MaxMemoryBytes int // per crawl; 0 means no limit

	Items        map[string]platform.Item
	ChangedCount int // new and changed products, summed over all crawls
	MalformedIDs []string
	SkippedIDs   []string
}

// Crawl reads a catalog, with the recorded products as source.KnownProducts, and returns the last summary.
func (r *Recorder) Crawl(ctx context.Context, adapter platform.Adapter, source platform.Source) (platform.Summary, error) {
	source.KnownProducts = r.ListKnownProducts()
	return r.Record(adapter.ReadCatalog(ctx, source))
}

// ListKnownProducts returns the recorded products as listed products.
func (r *Recorder) ListKnownProducts() map[string]model.KnownProduct {
	known := make(map[string]model.KnownProduct, len(r.Items))
	for id, item := range r.Items {
		known[id] = model.KnownProduct{Fingerprint: item.Fingerprint, IsListed: true}
	}

	return known
}

// Record consumes the batches of one crawl and returns the last summary.
func (r *Recorder) Record(batches iter.Seq2[platform.Batch, error]) (platform.Summary, error) {
	if r.Items == nil {
		r.Items = map[string]platform.Item{}
	}

	var summary platform.Summary

	retainedBytes := 0

	for batch, err := range batches {
		summary = batch.Summary
		retainedBytes += batch.MemoryDelta

		if r.MaxMemoryBytes > 0 && retainedBytes > r.MaxMemoryBytes {
			return summary, ErrMemoryLimit
		}

		for _, product := range batch.Malformed {
			r.MalformedIDs = append(r.MalformedIDs, product.ID)
		}

		for _, item := range batch.Changed {
			r.Items[item.ID] = item
		}

		r.SkippedIDs = append(r.SkippedIDs, batch.SkippedIDs...)
		r.ChangedCount += len(batch.Changed)

		if err != nil {
			return summary, err
		}
	}

	return summary, nil
}

package search

import (
	"context"
	"errors"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/config"
)

// blockingIndex reports each read, and then blocks it until its context is done.
type blockingIndex struct {
	Index
	startedReads chan struct{}
}

func (b blockingIndex) Read(ctx context.Context, _ func(*index.Snapshot) error) error {
	b.startedReads <- struct{}{}
	<-ctx.Done()

	return ctx.Err()
}

func TestSearchBeyondConcurrencyLimitWaitsUntilCanceled(t *testing.T) {
	blocking := blockingIndex{startedReads: make(chan struct{}, 1)}
	searcher := NewSearcher(blocking, nil, new(config.Config))

	for range cap(searcher.executionSemaphore) {
		go func() { _, _ = searcher.Search(t.Context(), Query{Text: "tea"}) }()

		<-blocking.startedReads
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()

	if _, err := searcher.Search(ctx, Query{Text: "tea"}); !errors.Is(err, context.Canceled) || len(blocking.startedReads) > 0 {
		t.Errorf("got error %v and %d further reads, expected context.Canceled and none", err, len(blocking.startedReads))
	}
}

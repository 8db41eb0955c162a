package platformtest

import (
	"context"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// cachingFetcher calls the handler once per URL, so that a benchmark measures only the adapter.
type cachingFetcher struct {
	handler        http.HandlerFunc
	responsesByURL map[string]*platform.Response
}

func (f *cachingFetcher) Get(ctx context.Context, target *url.URL, resourceType policy.ResourceType) (*platform.Response, error) {
	key := target.String()
	if response, ok := f.responsesByURL[key]; ok {
		return response, nil
	}

	fetcher := &FakeFetcher{Handler: f.handler}

	response, err := fetcher.Get(ctx, target, resourceType)
	if err != nil {
		return nil, err
	}

	f.responsesByURL[key] = response

	return response, nil
}

func (f *cachingFetcher) GetIfModified(
	ctx context.Context, target *url.URL, resourceType policy.ResourceType, _ httpcache.Validator,
) (*platform.Response, error) {
	return f.Get(ctx, target, resourceType)
}

// RunBenchmark measures a first and an unchanged crawl of the shop that handler serves.
func RunBenchmark(b *testing.B, adapter platform.Adapter, rootURL string, handler http.HandlerFunc) {
	source := platform.Source{
		Fetcher: &cachingFetcher{handler: handler, responsesByURL: map[string]*platform.Response{}},
		Root:    MustParseURL(rootURL),
	}

	var recorder Recorder
	if _, err := recorder.Crawl(b.Context(), adapter, source); err != nil {
		b.Fatal(err)
	}

	measure := func(b *testing.B) {
		b.ReportAllocs()

		for b.Loop() {
			if _, err := recorder.Record(adapter.ReadCatalog(b.Context(), source)); err != nil {
				b.Fatal(err)
			}
		}

		microseconds := float64(b.Elapsed()) / float64(time.Microsecond)
		b.ReportMetric(microseconds/float64(b.N*len(recorder.Items)), "µs/product")
	}

	b.Run("first", measure)

	source.KnownProducts = recorder.ListKnownProducts()
	b.Run("unchanged", measure)
}

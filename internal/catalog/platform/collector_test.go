package platform_test

import (
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

func newProductBuilder(variantCount int) func() (model.Product, error) {
	product := model.Product{Title: "Shirt", URL: "https://a.test/shirt", Variants: make([]model.Variant, variantCount)}
	for i := range product.Variants {
		product.Variants[i].ID = fmt.Sprintf("%05d", i)
	}

	return func() (model.Product, error) { return product, nil }
}

// collectBatches returns the iterator of an adapter that consists of read.
func collectBatches(known map[string]model.KnownProduct, read func(*platform.Collector) error) iter.Seq2[platform.Batch, error] {
	return func(yield func(platform.Batch, error) bool) {
		summarize := func() platform.Summary { return platform.Summary{} }
		collector := platform.NewCollector(platform.Source{KnownProducts: known}, summarize, yield)
		collector.Finish(read(collector))
	}
}

func TestPageVariantLimitDefersProductsToNextCrawl(t *testing.T) {
	read := func(collector *platform.Collector) error {
		collector.Add("oversized", 1, newProductBuilder(platform.MaxVariants+1))

		for id := range 8 {
			collector.Add(strconv.Itoa(id), 1, newProductBuilder(platform.MaxVariants))
		}

		return collector.FlushPage()
	}

	var recorder platformtest.Recorder

	_, err := recorder.Record(collectBatches(recorder.ListKnownProducts(), read))
	platformtest.AssertCause(t, err, platform.CauseBadResponse)

	if len(recorder.Items) != 5 {
		t.Errorf("first crawl: got %d products, expected 5", len(recorder.Items))
	}

	_, err = recorder.Record(collectBatches(recorder.ListKnownProducts(), read))
	if err != nil || len(recorder.Items) != 8 || !slices.Contains(recorder.MalformedIDs, "oversized") {
		t.Errorf("second crawl: got %d products, malformed IDs %q and error %v, expected 8 products and the ID oversized",
			len(recorder.Items), recorder.MalformedIDs, err)
	}
}

func TestCrawlVariantLimitIsEnforced(t *testing.T) {
	build := newProductBuilder(platform.MaxVariants)
	read := func(collector *platform.Collector) error {
		for id := range 200 {
			collector.Add(strconv.Itoa(id), 1, build)

			if err := collector.FlushPage(); err != nil {
				return err
			}
		}

		return nil
	}

	var recorder platformtest.Recorder

	_, err := recorder.Record(collectBatches(nil, read))
	platformtest.AssertCause(t, err, platform.CauseBadResponse)

	if len(recorder.Items) != 100 {
		t.Errorf("got %d products, expected 100", len(recorder.Items))
	}
}

func TestOnlyNewAndChangedProductsAreBuilt(t *testing.T) {
	known := map[string]model.KnownProduct{
		"unchanged": {Fingerprint: 1, IsListed: true},
		"withheld":  {Fingerprint: 2, IsWithheld: true},
		"changed":   {Fingerprint: 2, IsListed: true},
		"delisted":  {Fingerprint: 1},
	}

	var builtIDs, unchangedIDs []string

	read := func(collector *platform.Collector) error {
		for _, id := range []string{"unchanged", "withheld", "changed", "delisted", "new"} {
			collector.Add(id, 1, func() (model.Product, error) {
				builtIDs = append(builtIDs, id)
				return model.Product{}, errors.New("not needed")
			})
		}

		return collector.FlushPage()
	}

	for batch, err := range collectBatches(known, read) {
		if err != nil {
			t.Fatal(err)
		}

		unchangedIDs = append(unchangedIDs, batch.UnchangedIDs...)
	}

	if expected := []string{"changed", "delisted", "new"}; !slices.Equal(builtIDs, expected) {
		t.Errorf("built IDs: got %q, expected %q", builtIDs, expected)
	}

	if expected := []string{"unchanged", "withheld"}; !slices.Equal(unchangedIDs, expected) {
		t.Errorf("unchanged IDs: got %q, expected %q", unchangedIDs, expected)
	}
}

package cli

import (
	"context"
	"fmt"
	"sync"

	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/model"
)

// detailCrawlRecord is the JSON representation of a detail crawl.
type detailCrawlRecord struct {
	PageCount      int     `json:"pages"`
	ImageCount     int     `json:"pictures"`
	LabelCount     int     `json:"labels"`
	SkippedCount   int     `json:"skipped"`
	RemainingCount int     `json:"left"`
	Reason         *string `json:"reason"`
}

// detailCrawlRunner runs a shop's detail crawl after its catalog crawl, and keeps the result for the shop's output line.
type detailCrawlRunner struct {
	crawler  *detailcrawl.Crawler
	progress *progressDisplay

	mutex         sync.Mutex
	resultsByShop map[string]detailcrawl.Result
}

func newDetailCrawlRunner(crawler *detailcrawl.Crawler, progress *progressDisplay) *detailCrawlRunner {
	return &detailCrawlRunner{crawler: crawler, progress: progress, resultsByShop: map[string]detailcrawl.Result{}}
}

func (r *detailCrawlRunner) crawlDetails(ctx context.Context, shop *model.Shop) error {
	if shop.LastCrawl.ProductCount == 0 {
		return nil
	}

	result, err := r.crawler.CrawlAfterCatalog(ctx, shop, detailcrawl.Options{
		OnProgress: func(productCount, requestCount int) {
			r.progress.updateShop(shop.Name, productCount, shop.LastCrawl.RequestCount+requestCount)
		},
	})

	r.mutex.Lock()
	defer r.mutex.Unlock()

	r.resultsByShop[shop.Name] = result

	return err
}

// describeResult returns a shop's JSON record and output line, including its detail crawl if there was one.
func (r *detailCrawlRunner) describeResult(shop *model.Shop) (crawlRecord, string) {
	record := newCrawlRecord(shop)
	line := describeCrawl(shop)

	r.mutex.Lock()
	result, ok := r.resultsByShop[shop.Name]
	r.mutex.Unlock()

	if !ok {
		return record, line
	}

	record.RequestCount = new(shop.LastCrawl.RequestCount + result.RequestCount)
	record.Details = &detailCrawlRecord{
		PageCount:      result.PageCount,
		ImageCount:     result.ImageCount,
		LabelCount:     result.LabelCount,
		SkippedCount:   result.SkippedCount,
		RemainingCount: result.RemainingCount,
		Reason:         model.NilIfZero(result.Reason),
	}

	return record, line + "; details: " + describeDetailCrawl(result)
}

func describeDetailCrawl(result detailcrawl.Result) string {
	text := fmt.Sprintf("%s and %s in %s",
		formatCount(result.PageCount, "page"),
		formatCount(result.ImageCount, "picture"),
		formatCount(result.RequestCount, "request"),
	)

	switch {
	case result.RemainingCount > 0:
		text += fmt.Sprintf(", %s left for later: %s", formatCount(result.RemainingCount, "product"), result.Reason)
	case result.SkippedCount > 0:
		text += fmt.Sprintf(", %d skipped, the first because %s", result.SkippedCount, result.Reason)
	}

	return text
}

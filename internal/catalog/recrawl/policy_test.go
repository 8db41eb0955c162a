package recrawl

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

func TestCrawlTimesAreSpreadOverInterval(t *testing.T) {
	const (
		shopCount = 2400
		interval  = day
	)

	var crawlsByHour [24]int
	for i := range shopCount {
		shop := &model.Shop{Name: fmt.Sprintf("shop%d.example", i)}
		shop.LastCrawl = model.Crawl{StartedAt: time.Unix(1_800_000_000, 0).UTC(), Outcome: model.CrawlComplete}
		for range 12 {
			nextCrawlAt := computeNextCrawlTime(shop, interval)
			if gap := nextCrawlAt.Sub(shop.LastCrawl.StartedAt); gap < interval*79/100 || gap > interval*105/100 {
				t.Fatalf("%s: got gap %s, expected 0.8 to 1.05 intervals", shop.Name, gap)
			}

			shop.LastCrawl.StartedAt = nextCrawlAt.Add(3 * time.Second)
		}

		crawlsByHour[shop.LastCrawl.StartedAt.Hour()]++
	}

	if slices.Min(crawlsByHour[:]) < shopCount/24/2 || slices.Max(crawlsByHour[:]) > shopCount/24*3/2 {
		t.Errorf("got crawls by hour %v, expected an even distribution", crawlsByHour)
	}
}

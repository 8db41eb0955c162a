package sitemap

import (
	"fmt"
	"strings"
	"testing"
)

func TestVolatilePagesAreReadMoreOftenWithoutStarvingOthers(t *testing.T) {
	const (
		maxPageCount  = 8
		volatileCount = 2
		crawlCount    = 40
	)

	tests := map[string]struct{ pageCount, expectedMaxGap int }{
		"all can stay fresh":    {pageCount: 18, expectedMaxGap: 3},
		"freshness takes all":   {pageCount: 24, expectedMaxGap: 3},
		"too large to be fresh": {pageCount: 48, expectedMaxGap: 8}, // 6 in a plain rotation
	}

	for name, test := range tests {
		fixture := crawlFixture{freshCrawlCount: 3}
		lastCrawlByURL := map[string]int{}
		maxGap := 0
		volatileReadCount := 0

		for crawl := range 2 * crawlCount {
			fixture.runCrawl(buildVolatileShop(test.pageCount, volatileCount, crawl), maxPageCount)

			for _, pageURL := range fixture.requestedURLs {
				if crawl >= crawlCount {
					maxGap = max(maxGap, crawl-lastCrawlByURL[pageURL])
				}

				if crawl >= crawlCount && strings.Contains(pageURL, "volatile") {
					volatileReadCount++
				}

				lastCrawlByURL[pageURL] = crawl
			}
		}

		if maxGap > test.expectedMaxGap || len(lastCrawlByURL) != test.pageCount {
			t.Errorf("%s: got %d pages with gaps of up to %d crawls, expected %+v", name, len(lastCrawlByURL), maxGap, test)
		}

		hasSpareBudget := test.pageCount != 3*maxPageCount
		if hasSpareBudget && volatileReadCount != volatileCount*crawlCount {
			t.Errorf("%s: got %d reads of volatile pages, expected each in all %d crawls", name, volatileReadCount, crawlCount)
		}
	}
}

// buildVolatileShop returns pageCount product pages, of which volatileCount have another price in each crawl.
func buildVolatileShop(pageCount, volatileCount, crawl int) map[string]string {
	const template = `<script type="application/ld+json">{"@type":"Product","name":"Tea %d","sku":"T%[1]d",
		"offers":{"@type":"Offer","price":"%d.00","priceCurrency":"EUR"}}</script>`

	bodiesByPath := map[string]string{}

	for i := range pageCount {
		if i < volatileCount {
			bodiesByPath[fmt.Sprint("/volatile-", i)] = fmt.Sprintf(template, i, 5+crawl)
		} else {
			bodiesByPath[fmt.Sprint("/static-", i)] = fmt.Sprintf(template, i, 5)
		}
	}

	return bodiesByPath
}

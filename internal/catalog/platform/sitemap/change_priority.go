package sitemap

import (
	"cmp"
	"slices"
)

// volatileShareDivisor reserves a quarter of a crawl's product pages for volatile ones, in a shop that is too large to keep fresh.
const volatileShareDivisor = 4

// Budget is the number of pages that a crawl may fetch.
type Budget struct {
	MaxPageCount int

	// FreshCrawlCount is the number of crawls within which a page must be read again, so that its prices stay fresh.
	FreshCrawlCount int
}

// selectProductPages returns maxCount of pages, which are sorted stalest first. The stalest get as much of maxCount as
// keeps all pages fresh, and the pages that change most often get the rest.
func selectProductPages(pages []candidate, maxCount, freshCrawlCount int) []candidate {
	if len(pages) <= maxCount {
		return pages
	}

	freshCrawlCount = max(freshCrawlCount, 1)

	rotationCount := (len(pages) + freshCrawlCount - 1) / freshCrawlCount
	if rotationCount > maxCount {
		rotationCount = maxCount - maxCount/volatileShareDivisor
	}

	// The stable sort leaves the static pages stalest first, so they get what the volatile ones do not need.
	slices.SortStableFunc(pages[rotationCount:], func(a, b candidate) int {
		return cmp.Compare(b.changeRate*b.weightedAgeSeconds, a.changeRate*a.weightedAgeSeconds)
	})

	return pages[:maxCount]
}

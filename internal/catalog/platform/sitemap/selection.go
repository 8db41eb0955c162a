package sitemap

import (
	"cmp"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/extract/selector"
)

// Outcome is the classification of a fetched page. The values are stored and must not change.
type Outcome string

// The outcomes of reading a page.
const (
	OutcomeProduct    Outcome = "product"
	OutcomeDuplicate  Outcome = "copy"   // shows a product that has another primary page, possibly in another language
	OutcomeNotProduct Outcome = "other"  // for example a category page or an article
	OutcomeGone       Outcome = "gone"   // does not exist, or redirects to another shop
	OutcomeFailed     Outcome = "failed" // no information; its previous product is assumed to still exist
)

// PageRecord is the state of a page between crawls. The JSON names are a stored format.
type PageRecord struct {
	URL     string    `json:"url"`
	ReadAt  time.Time `json:"read_at"`
	Outcome Outcome   `json:"outcome"`

	// RedirectedSince is the first of the consecutive requests that were redirected temporarily to another shop.
	RedirectedSince time.Time `json:"redirected_since,omitzero"`

	// SelectorFingerprint identifies the selectors that found no product on the page.
	SelectorFingerprint uint64 `json:"selectors,omitempty"`

	// The following fields describe the product that was last seen on the page.
	// They remain after it is gone, so that it can be recognized at another URL.
	ProductID    string `json:"product_id,omitempty"`
	Title        string `json:"title,omitempty"`
	SKU          string `json:"sku,omitempty"`
	Language     string `json:"language,omitempty"`
	CanonicalURL string `json:"canonical,omitempty"`

	Reading Reading `json:"reading,omitzero"`
}

// IsPrimaryProductPage reports whether the product with ProductID is read from this page.
func (r PageRecord) IsPrimaryProductPage() bool {
	return r.ProductID != "" && (r.Outcome == OutcomeProduct || r.Outcome == OutcomeFailed)
}

const (
	day = 24 * time.Hour

	otherPageRecrawlInterval   = 30 * day
	changedPageRecrawlInterval = 7 * day // many sitemaps report every page as modified today
	gonePageRecrawlInterval    = day     // a product page that is still in the sitemap may return soon

	// changedAgeMultiplier weights the age of a product page that the sitemap reports as modified.
	changedAgeMultiplier = 4

	// productQuotaDivisor reserves a quarter of a crawl's pages for known products.
	productQuotaDivisor = 4
)

// ExpireClassifications makes the pages due on which other selectors than the present ones found no product.
func ExpireClassifications(records []PageRecord, selectors *selector.Fields) {
	fingerprint := selectors.ComputeFingerprint()

	for i := range records {
		if records[i].Outcome == OutcomeNotProduct && records[i].SelectorFingerprint != fingerprint {
			records[i].ReadAt = time.Time{}
		}
	}
}

// SelectURLs returns the URLs to fetch in this crawl. If both kinds of page compete, a quarter goes to
// known products, as selectProductPages chooses them, and the rest to pages that may be new products.
// It includes the known products that an incomplete listing omits.
func SelectURLs(listing Listing, records []PageRecord, now time.Time, budget Budget) []string {
	productPages, otherPages := listCandidates(listing, records, now)

	maxCount := max(budget.MaxPageCount, 0)
	reservedCount := min(len(productPages), maxCount/productQuotaDivisor)
	otherPages = otherPages[:min(len(otherPages), maxCount-reservedCount)]
	productPages = selectProductPages(productPages, maxCount-len(otherPages), budget.FreshCrawlCount)

	// The two kinds are interleaved, so that an interrupted crawl starves neither.
	selectedURLs := make([]string, 0, len(productPages)+len(otherPages))

	for i := range max(len(productPages), len(otherPages)) {
		for _, queue := range [...][]candidate{otherPages, productPages} {
			if i < len(queue) {
				selectedURLs = append(selectedURLs, queue[i].url)
			}
		}
	}

	return selectedURLs
}

type candidate struct {
	url                string
	weightedAgeSeconds float64
	changeRate         float64
}

// listCandidates returns the pages of known products and the other due pages, each in order of priority.
func listCandidates(listing Listing, records []PageRecord, now time.Time) (productPages, otherPages []candidate) {
	recordsByURL := map[string]PageRecord{}
	for _, record := range records {
		recordsByURL[record.URL] = record
	}

	pages := listExistingPages(listing, records)
	hasPrimaryPage := map[string]bool{} // by product ID

	for _, page := range pages {
		record := recordsByURL[page.URL]
		if record.IsPrimaryProductPage() {
			hasPrimaryPage[record.ProductID] = true
		}
	}

	var unreadPages, duePages []candidate

	for _, page := range pages {
		record, wasRead := recordsByURL[page.URL]
		age := now.Sub(record.ReadAt)
		hasChanged := page.ModifiedAt.After(record.ReadAt)
		entry := candidate{url: page.URL, weightedAgeSeconds: age.Seconds(), changeRate: float64(record.Reading.ChangeRate)}

		switch {
		case !wasRead:
			unreadPages = append(unreadPages, entry)
		case record.IsPrimaryProductPage() && hasChanged:
			entry.weightedAgeSeconds *= changedAgeMultiplier
			productPages = append(productPages, entry)
		case record.IsPrimaryProductPage(), record.Outcome == OutcomeDuplicate && !hasPrimaryPage[record.ProductID]:
			productPages = append(productPages, entry)
		case age >= record.computeRecrawlInterval(hasChanged):
			duePages = append(duePages, entry)
		}
	}

	oldestFirst := func(a, b candidate) int { return cmp.Compare(b.weightedAgeSeconds, a.weightedAgeSeconds) }
	slices.SortStableFunc(productPages, oldestFirst)
	slices.SortStableFunc(duePages, oldestFirst)

	return productPages, append(unreadPages, duePages...)
}

// computeRecrawlInterval returns the minimum time between two fetches of a page that is not a product's primary page.
func (r PageRecord) computeRecrawlInterval(hasChanged bool) time.Duration {
	switch {
	case r.Outcome == OutcomeFailed:
		return 0
	case r.Outcome != OutcomeDuplicate && r.ProductID != "":
		return gonePageRecrawlInterval
	case hasChanged:
		return changedPageRecrawlInterval
	default:
		return otherPageRecrawlInterval
	}
}

// listExistingPages returns the listed pages. For an incomplete listing, it adds the primary pages of known products.
func listExistingPages(listing Listing, records []PageRecord) []Page {
	if listing.IncompleteErr == nil && !listing.HasRepeatedPages {
		return listing.Pages
	}

	isListed := map[string]bool{}
	for _, page := range listing.Pages {
		isListed[page.URL] = true
	}

	pages := slices.Clone(listing.Pages)

	for _, record := range records {
		if record.IsPrimaryProductPage() && !isListed[record.URL] {
			pages = append(pages, Page{URL: record.URL, IsLikelyProduct: true})
		}
	}

	return pages
}

// IsReordered reports whether listing repeats pages and omits known products, which SelectURLs then includes.
func IsReordered(listing Listing, records []PageRecord) bool {
	return listing.HasRepeatedPages && len(listExistingPages(listing, records)) > len(listing.Pages)
}

package sitemap

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/model"
)

// Reader converts the pages of one crawl to products, and keeps each product's ID stable across crawls.
type Reader struct {
	Selectors   *selector.Fields // may be nil
	VersionHash uint64           // of the program, since another one may read a page differently

	recordsByURL      map[string]PageRecord
	existingURLs      map[string]bool   // listed, or possibly omitted from an incomplete listing
	visitedURLs       map[string]bool   // read in this crawl
	primaryURLByID    map[string]string // the URL at which each product was last read
	idByCanonicalPath map[string]string // the first product that had each canonical path
	idsByTitle        map[string][]string
	idBySKU           map[string]string // empty for a SKU that several products have
}

// NewReader returns a Reader for this crawl's listing and the shop's stored page records.
func NewReader(listing Listing, records []PageRecord) *Reader {
	reader := &Reader{
		recordsByURL:      map[string]PageRecord{},
		existingURLs:      map[string]bool{},
		visitedURLs:       map[string]bool{},
		primaryURLByID:    map[string]string{},
		idByCanonicalPath: map[string]string{},
		idsByTitle:        map[string][]string{},
		idBySKU:           map[string]string{},
	}

	for _, page := range listExistingPages(listing, records) {
		reader.existingURLs[page.URL] = true
	}

	compareReadTimes := func(a, b PageRecord) int { return a.ReadAt.Compare(b.ReadAt) }
	for _, record := range slices.SortedStableFunc(slices.Values(records), compareReadTimes) {
		reader.indexRecord(record)
	}

	return reader
}

func (r *Reader) indexRecord(record PageRecord) {
	r.recordsByURL[record.URL] = record

	if record.ProductID == "" || record.Outcome == OutcomeDuplicate {
		return
	}

	if _, ok := r.primaryURLByID[record.ProductID]; !ok {
		r.idsByTitle[record.Title] = append(r.idsByTitle[record.Title], record.ProductID)
	}

	if record.Outcome == OutcomeProduct || !r.isActive(record.ProductID) {
		r.primaryURLByID[record.ProductID] = record.URL
	}

	canonicalPath := buildPathID(record.CanonicalURL)
	if r.idByCanonicalPath[canonicalPath] == "" {
		r.idByCanonicalPath[canonicalPath] = record.ProductID
	}

	if ownerID, ok := r.idBySKU[record.SKU]; !ok && record.SKU != "" {
		r.idBySKU[record.SKU] = record.ProductID
	} else if ownerID != record.ProductID {
		r.idBySKU[record.SKU] = ""
	}
}

func (r *Reader) getPrimaryRecord(id string) PageRecord { return r.recordsByURL[r.primaryURLByID[id]] }

// isActive reports whether a product is assumed to be still at the URL where it was last read.
func (r *Reader) isActive(id string) bool {
	primary := r.getPrimaryRecord(id)
	return primary.ProductID == id && primary.IsPrimaryProductPage() && r.existingURLs[primary.URL]
}

// ListActiveProductIDs returns the products that are assumed to exist, whether or not this crawl read them.
// All other products are missing.
func (r *Reader) ListActiveProductIDs() []string {
	ids := slices.Sorted(maps.Keys(r.primaryURLByID))
	return slices.DeleteFunc(ids, func(id string) bool { return !r.isActive(id) })
}

// ListExpiredURLs returns the URLs that are no longer listed and were last read long ago, so that their records can be
// deleted. It excludes each product's primary URL, whose record identifies the product if it returns.
func (r *Reader) ListExpiredURLs(now time.Time) []string {
	var expiredURLs []string

	for pageURL, record := range r.recordsByURL {
		isPrimary := r.primaryURLByID[record.ProductID] == pageURL
		if !r.existingURLs[pageURL] && !isPrimary && now.Sub(record.ReadAt) > otherPageRecrawlInterval {
			expiredURLs = append(expiredURLs, pageURL)
		}
	}

	return expiredURLs
}

// Result is the result of reading one page.
type Result struct {
	Record     PageRecord             // replaces the page's stored record
	Item       platform.Item          // set only if the record's outcome is OutcomeProduct
	Extraction productpage.Extraction // for its nutrition text, label images and sources
}

// ReadPage processes the response for a selected URL. The result's record is valid even with an error.
func (r *Reader) ReadPage(pageURL string, response *platform.Response, now time.Time) (Result, error) {
	result := Result{Record: r.BuildFailureRecord(pageURL, now)}

	var err error
	if response.IsNotModified {
		result = r.confirmPage(pageURL, now)
	} else {
		err = r.processResponse(&result, response)
	}

	r.indexRecord(result.Record)
	r.visitedURLs[pageURL] = true

	return result, err
}

// BuildFailureRecord returns the record to store for a URL without a response, so that other URLs are selected before it.
func (r *Reader) BuildFailureRecord(pageURL string, now time.Time) PageRecord {
	record := r.recordsByURL[pageURL]
	if record.ProductID == "" || record.IsPrimaryProductPage() {
		record.Outcome = OutcomeFailed
	}

	record.URL = pageURL
	record.ReadAt = now
	record.RedirectedSince = time.Time{}

	return record
}

// BuildRedirectRecord returns the record to store for a URL that redirects temporarily to another shop. It returns
// false if the page counts as gone, because it had no product or has been redirecting for maxPeriod.
func (r *Reader) BuildRedirectRecord(pageURL string, now time.Time, maxPeriod time.Duration) (PageRecord, bool) {
	previous := r.recordsByURL[pageURL]

	record := r.BuildFailureRecord(pageURL, now)
	record.RedirectedSince = now

	if !previous.RedirectedSince.IsZero() {
		record.RedirectedSince = previous.RedirectedSince
	}

	return record, previous.IsPrimaryProductPage() && now.Sub(record.RedirectedSince) < maxPeriod
}

func (r *Reader) processResponse(result *Result, response *platform.Response) error {
	requestedURL, err := url.Parse(result.Record.URL)
	if err != nil {
		return fmt.Errorf("reading a product page: %w", err)
	}

	responseErr := checkResponse(response)
	isOtherShop := model.DeriveShopName(response.URL.Hostname()) != model.DeriveShopName(requestedURL.Hostname())

	if isOtherShop || platform.HasCause(responseErr, platform.CauseNotFound) {
		result.Record.Outcome = OutcomeGone
		return nil
	}

	if responseErr != nil {
		return responseErr
	}

	document, err := htmldoc.Parse(response.Body, response.Header.Get("Content-Type"), response.URL)
	if err != nil {
		return platform.Errorf(platform.CauseBadResponse, "%s was fetched, but %v", response.URL, err)
	}

	result.Extraction = productpage.ExtractWithSelectors(document, r.Selectors)
	if !result.Extraction.IsProduct {
		result.Record.Outcome = OutcomeNotProduct
		result.Record.SelectorFingerprint = r.Selectors.ComputeFingerprint()

		return nil
	}

	result.Extraction.Title = platform.SanitizeLine(result.Extraction.Title)
	observed := newObservation(result.Record.URL, document, result.Extraction)

	id, outcome := r.resolveProductID(observed)
	if outcome == OutcomeFailed {
		return nil
	}

	previousReading := result.Record.Reading

	result.Record = PageRecord{
		URL:          result.Record.URL,
		ReadAt:       result.Record.ReadAt,
		Outcome:      outcome,
		ProductID:    id,
		Title:        observed.Title,
		SKU:          observed.SKU,
		Language:     observed.language,
		CanonicalURL: observed.URL,
	}

	if outcome != OutcomeProduct {
		return nil
	}

	// A canonical URL that belongs to another product must not become this product's link.
	canonicalOwnerID := r.idByCanonicalPath[buildPathID(observed.URL)]
	if canonicalOwnerID != "" && canonicalOwnerID != id {
		observed.URL = response.URL.String()
	}

	result.Item, err = buildItem(id, observed)
	if err != nil {
		return err
	}

	result.Record.Reading = r.buildReading(previousReading, response, &result.Item)

	return nil
}

func buildItem(id string, observed observation) (platform.Item, error) {
	product := observed.Product
	product.ID = id
	product.Description = platform.SanitizeDescription(product.Description)
	product.Variants = slices.Clone(product.Variants)

	for i := range product.Variants {
		variant := &product.Variants[i]
		variant.ID = hashIfInvalidID(cmp.Or(variant.ID, id))
		variant.Name = platform.SanitizeLine(variant.Name)
	}

	fingerprint, err := computeFingerprint(product, &observed.Extraction)
	if err != nil {
		return platform.Item{}, err
	}

	return platform.Item{Product: product, Fingerprint: fingerprint}, nil
}

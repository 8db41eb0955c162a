package sitemap

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/productpage"
)

// Prefixes of the product IDs that are not the platform's own. They are stored.
const (
	skuPrefix  = "sku:"
	pathPrefix = "path:"
)

// observation is a product extracted from a page, with all attributes that can identify it.
type observation struct {
	productpage.Extraction

	requestedURL    string
	pathID          string // of the URL after redirects
	wasRedirected   bool
	language        string
	translationURLs []string
}

func newObservation(requestedURL string, document *htmldoc.Document, extraction productpage.Extraction) observation {
	pathID := buildPathID(document.URL.String())
	language, _, _ := strings.Cut(document.Language(), "-")

	var translationURLs []string

	for _, link := range document.FindLinksByRel("alternate") {
		if htmldoc.HasAttr(link.Node, "hreflang") {
			translationURLs = append(translationURLs, link.URL.String())
		}
	}

	return observation{
		Extraction:      extraction,
		requestedURL:    requestedURL,
		pathID:          pathID,
		wasRedirected:   pathID != buildPathID(requestedURL),
		language:        language,
		translationURLs: translationURLs,
	}
}

// buildPathID derives an ID from rawURL. It omits the scheme, host and trailing slash, which can change for the same page.
func buildPathID(rawURL string) string {
	path := rawURL

	parsed, err := url.Parse(rawURL)
	if err == nil {
		path = strings.TrimSuffix(parsed.RequestURI(), "/")
	}

	return hashIfInvalidID(pathPrefix + path)
}

// hashIfInvalidID replaces an ID that cannot be stored, such as one that is too long, with its hash.
func hashIfInvalidID(id string) string {
	if platform.IsValidID(id) {
		return id
	}

	return fmt.Sprintf("hash:%.16x", sha256.Sum256([]byte(id)))
}

// resolveProductID returns the product's ID, and whether this page is its primary page or a duplicate.
// It returns OutcomeFailed if the decision is deferred to the next crawl.
func (r *Reader) resolveProductID(observed observation) (string, Outcome) {
	id := r.findExistingID(observed)

	switch {
	case id == "" && r.isPossiblyMoved(observed):
		return "", OutcomeFailed
	case id == "":
		return r.allocateID(observed), OutcomeProduct
	case r.isActive(id) && r.primaryURLByID[id] != observed.requestedURL:
		return id, OutcomeDuplicate
	default:
		return id, OutcomeProduct
	}
}

// isPossiblyMoved reports whether a new page without an ID or SKU has the title of a product whose primary page was not
// fetched in this crawl. That page may now redirect to the new one, which is therefore deferred for one crawl.
func (r *Reader) isPossiblyMoved(observed observation) bool {
	ids := r.idsByTitle[observed.Title]
	if observed.ID != "" || observed.SKU != "" || len(ids) != 1 || !r.isActive(ids[0]) {
		return false
	}

	isPrimaryVisited := r.visitedURLs[r.primaryURLByID[ids[0]]]
	wasDeferred := r.recordsByURL[observed.requestedURL].Outcome == OutcomeFailed

	return !isPrimaryVisited && !wasDeferred
}

// findExistingID returns the ID of a product that was seen before at this or another URL, or "".
func (r *Reader) findExistingID(observed observation) string {
	previous := r.recordsByURL[observed.requestedURL]
	if previous.ProductID != "" && isSameProduct(previous, observed) {
		return previous.ProductID
	}

	if id := r.findByIdentifier(observed); id != "" {
		return id
	}

	if id := r.findByTranslation(observed); id != "" {
		return id
	}

	return r.findByTitle(observed)
}

// findByIdentifier matches the platform's ID, the SKU or the canonical URL.
func (r *Reader) findByIdentifier(observed observation) string {
	skuOwnerID := r.idBySKU[observed.SKU]
	canonicalOwnerID := r.idByCanonicalPath[buildPathID(observed.URL)]

	for _, id := range [...]string{observed.ID, skuOwnerID, canonicalOwnerID} {
		primary := r.getPrimaryRecord(id)
		if id == "" || primary.ProductID != id || hasConflictingIDs(primary, observed) {
			continue
		}

		isTranslation := primary.Language != observed.language && primary.Language != "" && observed.language != ""
		hasMoved := !r.isActive(id) && (id == observed.ID || id == skuOwnerID)

		if primary.Title == observed.Title || isTranslation || hasMoved {
			return id
		}
	}

	return ""
}

// findByTranslation matches the pages in the observation's hreflang links.
func (r *Reader) findByTranslation(observed observation) string {
	for _, translationURL := range observed.translationURLs {
		record := r.recordsByURL[translationURL]
		if record.ProductID == "" || translationURL == observed.requestedURL || hasConflictingIDs(record, observed) {
			continue
		}

		if record.Title == observed.Title || record.Language != observed.language {
			return record.ProductID
		}
	}

	return ""
}

// findByTitle matches the only product with the observed title, if it is no longer at its previous URL.
func (r *Reader) findByTitle(observed observation) string {
	ids := r.idsByTitle[observed.Title]
	if len(ids) != 1 || r.isActive(ids[0]) || hasConflictingIDs(r.getPrimaryRecord(ids[0]), observed) {
		return ""
	}

	return ids[0]
}

// isSameProduct reports whether a page still shows the product of its previous record.
// Shops rename products, but they also reuse URLs.
func isSameProduct(previous PageRecord, observed observation) bool {
	switch {
	case previous.ProductID == observed.ID:
		return true
	case previous.Title == observed.Title:
		return !observed.wasRedirected || !hasConflictingIDs(previous, observed)
	case previous.SKU != "" && previous.SKU == observed.SKU:
		return true
	default:
		return !observed.wasRedirected && !hasConflictingIDs(previous, observed)
	}
}

// hasConflictingIDs reports whether record and observed have different identifiers of the same kind.
func hasConflictingIDs(record PageRecord, observed observation) bool {
	if observed.ID != "" && observed.ID == record.ProductID {
		return false
	}

	if record.SKU != "" && observed.SKU != "" {
		return record.SKU != observed.SKU
	}

	hasPlatformID := !strings.Contains(record.ProductID, ":")

	return observed.ID != "" && hasPlatformID && record.Language == observed.language
}

// allocateID returns the most stable ID that no other product has had.
// Some shops use the same SKU or canonical URL on every page.
func (r *Reader) allocateID(observed observation) string {
	for _, id := range [...]string{observed.ID, skuPrefix + observed.SKU, buildPathID(observed.URL), observed.pathID} {
		if platform.IsValidID(id) && id != skuPrefix && r.primaryURLByID[id] == "" {
			return id
		}
	}

	for suffix := 2; ; suffix++ {
		id := hashIfInvalidID(observed.pathID + "#" + strconv.Itoa(suffix))
		if r.primaryURLByID[id] == "" {
			return id
		}
	}
}

package assess

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/redact"
)

// earlierExtraction tells a changed legal notice from a changed parser. Findings of data format 12 have no
// digest, so their page counts as unchanged as long as it contains the identity that was extracted from it.
type earlierExtraction struct {
	notice       Notice
	homeKind     homepage.Kind
	wasRefetched bool
	isOnPage     bool
}

// newEarlierExtraction returns nil unless the notice of previous was searched for by an earlier release.
func newEarlierExtraction(previous *Findings) *earlierExtraction {
	digest := previous.NoticeResponse
	if previous.Notice.Details == nil {
		digest = previous.HomeResponse
	}

	if previous.Notice.State == "" || digest.SHA256 != "" {
		return nil
	}

	return &earlierExtraction{notice: previous.Notice, homeKind: previous.Home.Kind}
}

// inspectDocument searches document for the earlier identity, if it is the page that the identity came from.
func (e *earlierExtraction) inspectDocument(document *htmldoc.Document) {
	noticeURL := parseAbsoluteURL(e.notice.URL)
	if e.notice.Details == nil || noticeURL == nil || noticeURL.RequestURI() != document.URL.RequestURI() {
		return
	}

	// The prefixes of numbers are left out, because the parser adds those that a page omits.
	details := e.notice.Details
	numbers := strings.FieldsFunc(details.VATID+" "+details.RegisterNumber, func(r rune) bool { return !unicode.IsDigit(r) })
	terms := append(strings.Fields(details.Company), numbers...)
	text := redact.NormalizeName(document.Text())

	e.wasRefetched = true
	e.isOnPage = !slices.ContainsFunc(terms, func(term string) bool { return !strings.Contains(text, redact.NormalizeName(term)) })
}

// isSupersededBy reports whether the notice of current corrects the earlier one, and is no change of the site.
func (e *earlierExtraction) isSupersededBy(current *Findings) bool {
	switch {
	case current.Home.Kind == homepage.KindParked || current.MovedTo != "":
		return false
	case e.notice.Details == nil:
		return current.Home.Kind == e.homeKind
	case e.wasRefetched:
		return e.isOnPage
	}

	// The parser now prefers another of the pages that the home page links to.
	links := append([]string{current.Home.TermsURL, current.Home.ContactURL}, current.Home.LegalURLs...)
	isStillLinked := e.notice.Link != "" && slices.Contains(links, e.notice.Link)

	return isStillLinked && current.Notice.Details != nil
}

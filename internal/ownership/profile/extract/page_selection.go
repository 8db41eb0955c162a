package extract

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/model"
)

// PageKind is the topic of a page.
type PageKind int

// The page kinds, in order of fetch priority.
const (
	PageHome PageKind = iota
	PageLegalNotice
	PageContact
	PageAbout
	PageServices
	PageProducts
	pageExcluded // pages about people, and unrelated pages whose names contain a keyword of another kind
)

const (
	maxPagesPerKind   = 3
	maxCandidatePages = 2000
	maxPageURLBytes   = 300

	// The maximum length of the text around the keywords in a page name, and in one that counts as exact.
	maxUnmatchedBytes      = 25
	maxExactUnmatchedBytes = 3

	maxLinkTextPenalty = 4
	pathOnlyPenalty    = 2 // for a page that only its path identifies
)

var pageKindKeywords = phrase.NewSet(map[PageKind]string{
	PageLegalNotice: "impressum|imprint|legal notice|legal disclosure|site notice|anbieterkennzeichnung|company information|company details|" +
		"mentions légales|aviso legal|note legali|colofon|künye",
	PageContact: "kontakt|contact|contact us|contacts|get in touch|find us|visit us|anfahrt|öffnungszeiten|oeffnungszeiten|opening hours|" +
		"opening times|hours|standort|location|contacto|contatti|iletisim",
	PageAbout: "about|about us|our story|who we are|company|our company|history|our history|über uns|ueber uns|wir über uns|wer wir sind|" +
		"unternehmen|firma|geschichte|philosophie|firmenprofil|à propos|qui sommes nous|chi siamo|quiénes somos|over ons|hakkimizda",
	PageServices: "services|service|our services|what we do|solutions|leistungen|unsere leistungen|dienstleistungen|leistungsspektrum|lösungen|" +
		"loesungen|angebot|unser angebot|was wir tun|prestations|servizi|servicios|diensten|hizmetler*",
	PageProducts: "products|our products|product range|catalog|catalogue|shop|collections|produkte|unsere produkte|sortiment|katalog|produits|" +
		"prodotti|productos|producten|ürünler*",
	pageExcluded: "team|staff|people|leadership|management|founder*|author*|mitarbeiter*|ansprechpartner*|vorstand|geschäftsführung|about me|" +
		"über mich|ueber mich|meet|career*|karriere|jobs|blog|news|tag|terms|privacy|datenschutz*|agb|customer service|order history",
})

var (
	// allowedPathWords and the page keywords are the only words of a path that RedactURL keeps.
	allowedPathWords = phrase.NewUnlabeledSet("robots|txt|sitemap*|xml|gz|wp|index|page|pages|posts|policies|html|htm|php|aspx|" +
		"en|de|fr|es|it|nl|tr|us|gb|at|ch|logo|img|images|assets|static|media|cdn|files|content|uploads|png|jpg|jpeg|gif|webp|all|info")

	pathWordPattern       = regexp.MustCompile(`\pL+(?:[-_]\pL+)*`)
	languagePrefixPattern = regexp.MustCompile(`^/[a-z]{2}(?:[-_][a-zA-Z]{2})?/`)
	pageExtensions        = []string{"", ".", ".html", ".htm", ".php", ".aspx"}
)

// CandidatePage is a page that may describe the business.
type CandidatePage struct {
	URL     *url.URL
	Kind    PageKind
	penalty int // orders pages of the same kind, lowest first
}

// pageNameMatch is the result of classifyPageName.
type pageNameMatch struct {
	kind           PageKind // of the first keyword, or pageExcluded if any keyword is excluded
	unmatchedBytes int      // length of the text outside the keywords
	isPageName     bool     // the text consists mostly of keywords, or has an excluded one
}

func (m pageNameMatch) isExact() bool {
	return m.isPageName && m.unmatchedBytes <= maxExactUnmatchedBytes
}

// classifyPageName matches a link text, heading or path segment against the page keywords.
func classifyPageName(text string) pageNameMatch {
	match := pageNameMatch{unmatchedBytes: len(text)}
	hasKeyword := false

	for keyword := range pageKindKeywords.FindAll(text) {
		if !hasKeyword || keyword.Label == pageExcluded {
			match.kind = keyword.Label
		}

		hasKeyword = true
		match.unmatchedBytes -= keyword.End - keyword.Start
	}

	match.isPageName = hasKeyword && (match.unmatchedBytes <= maxUnmatchedBytes || match.kind == pageExcluded)
	return match
}

func (p pageExtractor) collectCandidatePages() {
	for _, link := range p.links {
		p.addCandidatePage(link.URL, link.Text)
	}
}

// AddSitemapURL adds a sitemap entry as a candidate page if its path identifies a page kind.
func (s *SiteExtractor) AddSitemapURL(rawURL string) {
	if !pageKindKeywords.HasMatch(rawURL) {
		return
	}

	if pageURL, err := url.Parse(rawURL); err == nil {
		s.addCandidatePage(pageURL, "")
	}
}

func (s *SiteExtractor) addCandidatePage(pageURL *url.URL, linkText string) {
	fileName := path.Base(pageURL.Path)

	extension := path.Ext(fileName)
	if !slices.Contains(pageExtensions, extension) || len(s.candidatePages) == maxCandidatePages {
		return
	}

	if !strings.HasPrefix(pageURL.Scheme, "http") || !model.IsURLOfShop(s.domain, pageURL) || len(pageURL.String()) > maxPageURLBytes {
		return
	}

	textMatch := classifyPageName(linkText)
	fileMatch := classifyPageName(strings.TrimSuffix(fileName, extension))
	directoryMatch := classifyPageName(path.Dir(strings.TrimSuffix(pageURL.Path, "/")))

	if textMatch.kind == pageExcluded || fileMatch.kind == pageExcluded || directoryMatch.kind == pageExcluded {
		return
	}

	// Under a products directory, an inexact link text is the name of a product, such as "Contact grill".
	isTextPlausible := directoryMatch.kind != PageProducts && (textMatch.kind == fileMatch.kind || textMatch.kind == PageAbout)
	pathDepth := strings.Count(strings.Trim(pageURL.Path, "/"), "/")

	var page CandidatePage

	switch {
	case textMatch.isExact() || (textMatch.isPageName && isTextPlausible):
		page.Kind = textMatch.kind
		page.penalty = pathDepth + min(textMatch.unmatchedBytes, maxLinkTextPenalty)
	case fileMatch.isExact() && pageURL.RawQuery == "":
		page.Kind = fileMatch.kind
		page.penalty = pathDepth + pathOnlyPenalty
	default:
		return
	}

	page.URL = new(*pageURL)
	page.URL.Fragment = ""
	page.URL.RawFragment = ""
	page.URL.User = nil

	s.candidatePages = append(s.candidatePages, page)
}

// SelectNextPage returns the best candidate page that it has not returned before. Kinds with fewer visited pages
// have priority. If firstOfKindOnly is set, it skips the kinds that already have a visited page.
func (s *SiteExtractor) SelectNextPage(firstOfKindOnly bool) (CandidatePage, bool) {
	visitedPageCounts := map[PageKind]int{}
	for _, page := range s.visitedPages {
		visitedPageCounts[page.Kind]++
		s.requestedPages[buildPageKey(page.URL)] = true
	}

	slices.SortStableFunc(s.candidatePages, func(a, b CandidatePage) int {
		return cmp.Or(visitedPageCounts[a.Kind]-visitedPageCounts[b.Kind], cmp.Compare(a.Kind, b.Kind), a.penalty-b.penalty)
	})

	for _, page := range s.candidatePages {
		maxPages := maxPagesPerKind
		if firstOfKindOnly || page.Kind == PageLegalNotice {
			maxPages = 1
		}

		key := buildPageKey(page.URL)
		if visitedPageCounts[page.Kind] < maxPages && !s.requestedPages[key] && !s.isTranslation(page) && s.isNonPersonalURL(page.URL) {
			s.requestedPages[key] = true
			return page, true
		}
	}

	return CandidatePage{}, false
}

// isTranslation reports whether a page of the same kind was visited under another language prefix.
// A translation would duplicate every service.
func (s *SiteExtractor) isTranslation(page CandidatePage) bool {
	languagePrefix := languagePrefixPattern.FindString(page.URL.Path)

	return slices.ContainsFunc(s.visitedPages, func(visited CandidatePage) bool {
		return visited.Kind == page.Kind && languagePrefixPattern.FindString(visited.URL.Path) != languagePrefix
	})
}

func buildPageKey(pageURL *url.URL) string {
	pagePath := strings.TrimSuffix(pageURL.Path, "index.html")
	return strings.TrimSuffix(pagePath, "/") + "?" + pageURL.RawQuery
}

// RedactURL returns pageURL without its query, and with "*" for each word of its path that could be a person's name.
// It is needed because a URL is logged before its page can reveal that the path names a person.
func RedactURL(pageURL *url.URL) string {
	return pageURL.Scheme + "://" + pageURL.Host + pathWordPattern.ReplaceAllStringFunc(pageURL.Path, redactSlug)
}

// redactSlug returns slug if it consists of page keywords and allowedPathWords, and "*" otherwise.
func redactSlug(slug string) string {
	remainder := slug
	for match := range pageKindKeywords.FindAll(slug) {
		if match.Label != pageExcluded {
			remainder = strings.Replace(remainder, slug[match.Start:match.End], "", 1)
		}
	}

	for match := range allowedPathWords.FindAll(slug) {
		remainder = strings.Replace(remainder, slug[match.Start:match.End], "", 1)
	}

	if strings.Trim(remainder, "-_") != "" {
		return "*"
	}

	return slug
}

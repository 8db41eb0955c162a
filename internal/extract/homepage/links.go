package homepage

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/legalnotice"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/model"
)

// Links holds the URLs of a site's legal pages.
type Links struct {
	// LegalURLs are the links labeled as the legal notice, by descending score. They may point to another site.
	LegalURLs []string `json:"legal,omitzero"`
	// TermsURL and ContactURL identify the operator in countries that require no separate notice.
	ContactURL string `json:"contact,omitzero"`
	TermsURL   string `json:"terms,omitzero"`
	ReturnsURL string `json:"returns,omitzero"`
	PrivacyURL string `json:"privacy,omitzero"`
	// WithdrawalURL is the form for withdrawing from a contract, which is not a returns policy.
	WithdrawalURL string `json:"-"`
}

// FindOperatorPageURL returns the link to the legal notice, else to the terms, else to the contact page, or "".
func (l Links) FindOperatorPageURL() string {
	return cmp.Or(cmp.Or(l.LegalURLs...), l.TermsURL, l.ContactURL)
}

type linkTopic uint8

const (
	topicLegalNotice linkTopic = iota
	topicLikelyLegalNotice
	topicContact
	topicTerms
	topicReturns
	topicWithdrawalFunction
	topicWithdrawalForm
	topicConsentWithdrawal
	topicPrivacy
)

var linkTopicByKey = map[string]linkTopic{
	"notice": topicLegalNotice, "likely_notice": topicLikelyLegalNotice, "contact": topicContact, "terms": topicTerms,
	"returns": topicReturns, "withdrawal_function": topicWithdrawalFunction, "withdrawal_form": topicWithdrawalForm,
	"consent_withdrawal": topicConsentWithdrawal, "privacy": topicPrivacy,
}

// Link scores.
const (
	linkTextWeight      = 3
	linkURLWeight       = 1
	sameSiteBonus       = 4
	likelyNoticePenalty = 6
	minOffSiteScore     = 3 // applies to a legal notice; other topics must be on the same site
)

const (
	maxLegalURLs      = 3
	maxLinkTextLength = 70
)

type rankedLink struct {
	url   string
	score int
}

func extractLinks(document *htmldoc.Document, links []htmldoc.Link) Links {
	linksByTopic := map[linkTopic][]rankedLink{}
	for _, link := range links {
		if !isHTTPOrRelativeURL(link.URL) || isPlaceholderLink(link) {
			continue
		}

		for index, score := range scoreTopics(link) {
			topic := linkTopic(index)
			if score == 0 {
				continue
			}

			if isSameSite(document, link.URL) {
				score += sameSiteBonus
			} else if score < minOffSiteScore || topic != topicLegalNotice {
				continue
			}

			targetURL := *link.URL
			targetURL.Fragment = ""
			targetURL.RawFragment = ""

			if topic == topicLikelyLegalNotice {
				topic = topicLegalNotice
				score -= likelyNoticePenalty
			}

			linksByTopic[topic] = append(linksByTopic[topic], rankedLink{url: targetURL.String(), score: score})
		}
	}

	selectBestURL := func(topic linkTopic) string { return cmp.Or(selectTopURLs(linksByTopic[topic], 1)...) }

	return Links{
		LegalURLs:     selectTopURLs(linksByTopic[topicLegalNotice], maxLegalURLs),
		ContactURL:    selectBestURL(topicContact),
		TermsURL:      selectBestURL(topicTerms),
		ReturnsURL:    selectBestURL(topicReturns),
		PrivacyURL:    selectBestURL(topicPrivacy),
		WithdrawalURL: cmp.Or(selectBestURL(topicWithdrawalFunction), selectBestURL(topicWithdrawalForm)),
	}
}

// scoreTopics returns the score of link for each topic. The link text weighs more than the URL.
// For an article about a topic, both are too long to score.
func scoreTopics(link htmldoc.Link) [topicPrivacy + 1]int {
	var scores [topicPrivacy + 1]int
	if utf8.RuneCountInString(link.Text) <= maxLinkTextLength {
		for match := range getVocabulary().linkTopics.FindAll(link.Text) {
			scores[match.Label] = max(scores[match.Label], scoreTopicMatch(match, link.Text, linkTextWeight))
		}
	}

	// The URL of a withdrawal form often resembles that of a returns policy.
	withdrawalScore := scores[topicWithdrawalFunction] + scores[topicWithdrawalForm] + scores[topicConsentWithdrawal]
	isWithdrawalOnly := withdrawalScore > 0 && scores[topicReturns] == 0

	path := strings.TrimSuffix(strings.TrimSuffix(link.URL.Path, "index.html"), "/")
	lastSegment := path[strings.LastIndexByte(path, '/')+1:]
	for _, urlPart := range []string{lastSegment, link.URL.RawQuery} {
		urlPart = strings.TrimSuffix(urlPart, ".html")
		if match, ok := getVocabulary().linkTopics.FindFirst(model.TruncateBytes(urlPart, 100)); ok {
			scores[match.Label] += scoreTopicMatch(match, urlPart, linkURLWeight)
		}
	}

	if isWithdrawalOnly {
		scores[topicReturns] = 0
	}

	return scores
}

// scoreTopicMatch returns weight, plus 1 if match covers all of text, or 0 if it covers only a small part.
func scoreTopicMatch(match phrase.Match[linkTopic], text string, weight int) int {
	unmatchedLength := utf8.RuneCountInString(text[:match.Start]) + utf8.RuneCountInString(text[match.End:])
	switch {
	case unmatchedLength <= 2:
		return weight + 1
	case unmatchedLength <= 30 && match.Label != topicLikelyLegalNotice:
		return weight
	default:
		return 0
	}
}

// hasWithdrawalFunction reports whether a link or a line of text has the label of the EU's withdrawal function.
// Unlike a legal page, it may be a button, or lead to a service on another site.
func hasWithdrawalFunction(text string, links []htmldoc.Link) bool {
	hasLink := slices.ContainsFunc(links, func(link htmldoc.Link) bool { return scoreTopics(link)[topicWithdrawalFunction] > 0 })
	if hasLink {
		return true
	}

	for line := range strings.SplitSeq(text, "\n") {
		match, ok := getVocabulary().linkTopics.FindFirst(model.TruncateBytes(line, 2*maxLinkTextLength))
		if ok && match.Label == topicWithdrawalFunction && len(line) <= match.End-match.Start+maxControlPaddingBytes {
			return true
		}
	}

	return false
}

// findODRLink returns the URL of the EU's closed dispute resolution platform, if the page links to it or prints it.
func findODRLink(text string, links []htmldoc.Link) string {
	for _, link := range links {
		if odrURL := legalnotice.FindODRURL(htmldoc.Attr(link.Node, "href")); odrURL != "" {
			return odrURL
		}
	}

	return strings.Clone(legalnotice.FindODRURL(text))
}

func selectTopURLs(links []rankedLink, maxCount int) []string {
	slices.SortStableFunc(links, func(a, b rankedLink) int { return b.score - a.score })

	var urls []string
	for _, link := range links {
		if len(urls) < maxCount && !slices.Contains(urls, link.url) {
			urls = append(urls, link.url)
		}
	}

	return urls
}

func isPlaceholderLink(link htmldoc.Link) bool {
	href := strings.TrimSpace(htmldoc.Attr(link.Node, "href"))
	return href == "" || href == "#" || href == "#!"
}

// isHTTPOrRelativeURL accepts relative URLs too, which remain unresolved in a document without a URL.
func isHTTPOrRelativeURL(target *url.URL) bool {
	return target.Scheme == "https" || target.Scheme == "http" || target.Scheme == ""
}

func isSameSite(document *htmldoc.Document, target *url.URL) bool {
	return target.Host == document.URL.Host || model.DeriveSite(target.Hostname()) == model.DeriveSite(document.URL.Hostname())
}

// defaultFaviconMarkers are substrings of the URLs of the icons that platforms give to sites without their own.
const defaultFaviconMarkers = "default-favicon|default_favicon|favicon-default|/pfavico.ico|/w-logo-blue|/magento_theme/favicon.ico|" +
	"/frontend/base/default/favicon|/frontend/default/default/favicon|/bundles/storefront/assets/|/img/favicon.ico?1324977642|" +
	"/image/catalog/cart.png|.wp.com/i/favicon.ico|/web/static/img/favicon.ico|/vite.svg|/shopifycloud/|.weebly.com/favicon.ico"

// HasDefaultFavicon reports whether FaviconURL is known to be a platform's icon, which says nothing about the site.
func (f Facts) HasDefaultFavicon() bool {
	return findFirstMarker(strings.ToLower(f.FaviconURL), defaultFaviconMarkers) != ""
}

func extractFaviconURL(document *htmldoc.Document) string {
	icons := document.FindLinksByRel("icon")
	for _, link := range icons {
		if isHTTPOrRelativeURL(link.URL) {
			return link.URL.String()
		}
	}

	if len(icons) > 0 {
		return "" // the icon is inline, so there is nothing to fetch
	}

	return document.URL.ResolveReference(&url.URL{Path: "/favicon.ico"}).String()
}

package legalnotice

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

var (
	// tmgCitationPattern needs a section number or the law's full name, because a company may be named TMG.
	// It matches only the citation and its fixed introduction, so the quotation contains no personal name.
	tmgCitationPattern = compileLazily(`(?i)(?:(?:angaben|informationen|information|anbieter|verantwortlich) )?` +
		`(?:(?:gem(?:äß|äss|aess|\.)|nach|laut|im sinne (?:des|von)|according to|pursuant to) )?` +
		`(?:(?:§§?|section|sec\.|paragraph|art\.) ?\d{1,2}(?:[ ,.()\d§–-]|abs|nr|satz|bis|und|ff|des|of|the|to|para|german){0,24}` +
		`(?:TMG\b|Telemediengesetz(?:es)?|Telemedia Act)|Telemediengesetz(?:es)?)`)
	// successorLawPattern matches a remark that the TMG has been replaced, as in "§ 5 DDG (ehemals § 5 TMG)".
	successorLawPattern = compileLazily(`(?i)\b(?:ehem(?:als|alig\pL*|\.)|vormals|früher\pL*|bisher\pL*|zuvor|former(?:ly)?|previously)[ :]*$`)
	odrURLPattern       = compileLazily(`(?i)(?:https?://)?(?:www\.|webgate\.)?\bec\.europa\.eu/(?:consumers/)?odr\b`)
)

// findTMGCitation returns the first citation of the Telemediengesetz, which the DDG replaced in May 2024, or "".
func findTMGCitation(segments segmentList) string {
	for _, segment := range segments {
		if !strings.Contains(segment.text, "TMG") && !strings.Contains(segment.text, "Telemedi") {
			continue
		}

		span := tmgCitationPattern().FindStringIndex(segment.text)
		if span != nil && !successorLawPattern().MatchString(takeSuffix(segment.text[:span[0]], 30)) {
			return segment.text[span[0]:span[1]]
		}
	}

	return ""
}

// findODRLink returns the URL of the EU's online dispute resolution platform, which closed in July 2025,
// if the page links to it or prints it, or "".
func findODRLink(document *htmldoc.Document, segments segmentList) string {
	for node := range document.Body.Descendants() {
		if node.DataAtom != atom.A {
			continue
		}

		if link := FindODRURL(htmldoc.Attr(node, "href")); link != "" {
			return link
		}
	}

	for _, segment := range segments {
		if link := FindODRURL(segment.text); link != "" {
			return link
		}
	}

	return ""
}

// FindODRURL returns the first URL of the EU's online dispute resolution platform in text, or "".
func FindODRURL(text string) string {
	if !strings.Contains(text, "europa.eu/") {
		return ""
	}

	return odrURLPattern().FindString(text)
}

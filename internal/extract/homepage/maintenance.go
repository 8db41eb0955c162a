package homepage

import (
	"strings"

	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// IsMaintenancePage reports whether document temporarily replaces a page of a site.
func IsMaintenancePage(document *htmldoc.Document) bool {
	words := getVocabulary()
	text := document.Text()
	headings := []string{document.Title(), findMainHeading(document)}
	isShort := len(text) <= maxPlaceholderPageBytes

	announcesMaintenance := isShort && (words.maintenanceHeadings.HasMatch(text) || words.maintenanceWords.HasMatch(text))
	for _, heading := range headings {
		match, ok := words.maintenanceTitles.FindFirst(heading)
		isWholeHeading := ok && match.End-match.Start == len(heading)
		isWeakMatch := isWholeHeading || words.maintenanceWords.HasMatch(heading)
		announcesMaintenance = announcesMaintenance || words.maintenanceHeadings.HasMatch(heading) || isShort && isWeakMatch
	}

	if !announcesMaintenance {
		return false
	}

	// A page with prices is a working shop with an announcement.
	prices, _ := scanPrices(document, text, nil)

	return prices.DisplayedCount == 0
}

func findMainHeading(document *htmldoc.Document) string {
	const maxHeadingBytes = 200

	for node := range document.Body.Descendants() {
		if node.DataAtom == atom.H1 {
			return strings.TrimSpace(htmldoc.ExtractTextPrefix(node, maxHeadingBytes))
		}
	}

	return ""
}

// IsPlaceholderPage reports whether document says little but that the site is not open, without offering the domain for sale.
func IsPlaceholderPage(document *htmldoc.Document) bool {
	text := document.Text()
	titleAndText := document.Title() + "\n" + text
	isForSale := getVocabulary().forSalePhrases.HasMatch(titleAndText) || strings.Contains(strings.ToLower(titleAndText), "for sale")

	return len(text) <= maxPlaceholderPageBytes && getVocabulary().placeholders.HasMatch(titleAndText) && !isForSale
}

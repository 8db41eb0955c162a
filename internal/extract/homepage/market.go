package homepage

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// Market is the evidence that a site sells into a country whose law demands a legal notice. The zero value means none.
type Market struct {
	IsEU     bool
	Evidence string // in no language, such as ".de", "EUR" or "lang=pl"
}

// marketArea lists what points to a group of countries. Country and language codes are in lower case.
type marketArea struct {
	countries  []string // as top-level domains and as the regions of language tags
	currencies []string
	languages  []string // those that are rare elsewhere
}

var (
	euArea = marketArea{
		countries:  strings.Fields("eu at be bg cy cz de dk ee es fi fr gr hr hu ie it lt lu lv mt nl pl pt ro se si sk xn--90ae xn--qxam"),
		currencies: strings.Fields("EUR BGN CZK DKK HUF PLN RON SEK"),
		languages:  strings.Fields("bg cs da de el et fi fr ga hr hu it lt lv mt nl pl ro sk sl sv"),
	}
	// nonEUArea has Turkey, the rest of the EEA, Switzerland and the United Kingdom.
	nonEUArea = marketArea{
		countries:  strings.Fields("tr is li no ch gb uk"),
		currencies: strings.Fields("TRY ISK NOK CHF GBP"),
		languages:  strings.Fields("tr is no nb nn"),
	}
)

// FindMarket returns the evidence that the site at host sells into a country that demands a legal notice.
// It prefers evidence for the EU.
func (f Facts) FindMarket(host string) Market {
	topLevelDomain := host[strings.LastIndexByte(host, '.')+1:]

	if evidence := f.findAreaEvidence(euArea, topLevelDomain); evidence != "" {
		return Market{IsEU: true, Evidence: evidence}
	}

	if f.EULocale != "" {
		return Market{IsEU: true, Evidence: "hreflang=" + f.EULocale}
	}

	if evidence := f.findAreaEvidence(nonEUArea, topLevelDomain); evidence != "" {
		return Market{Evidence: evidence}
	}

	// Any currency at this point is a foreign one, which outweighs the language that a theme may declare by default.
	language, region := splitLanguageTag(f.Language)
	if len(f.Currencies) > 0 && slices.Contains([]string{"en", "es", "fr", "pt"}, language) {
		return Market{}
	}

	isEU := euArea.hasLocale(language, region)
	if isEU || nonEUArea.hasLocale(language, region) {
		return Market{IsEU: isEU, Evidence: "lang=" + f.Language}
	}

	return Market{}
}

func (f Facts) findAreaEvidence(area marketArea, topLevelDomain string) string {
	if slices.Contains(area.countries, topLevelDomain) {
		return "." + topLevelDomain
	}

	for _, currency := range f.Currencies {
		if slices.Contains(area.currencies, currency) {
			return currency
		}
	}

	return ""
}

func (a marketArea) hasLocale(language, region string) bool {
	if region != "" {
		return slices.Contains(a.countries, region)
	}

	return slices.Contains(a.languages, language)
}

func splitLanguageTag(tag string) (language, region string) {
	language, region, _ = strings.Cut(strings.ToLower(tag), "-")
	return language, region
}

// findEULocale returns the first hreflang value that names a country of the EU, or "".
func findEULocale(document *htmldoc.Document) string {
	for _, link := range document.FindLinksByRel("alternate") {
		language, region := splitLanguageTag(htmldoc.Attr(link.Node, "hreflang"))
		if len(language) == 2 && slices.Contains(euArea.countries, region) {
			return language + "-" + strings.ToUpper(region)
		}
	}

	return ""
}

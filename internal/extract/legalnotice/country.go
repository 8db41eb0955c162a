package legalnotice

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"
)

var countryNames = loadSharedPhrases(func(add addPhrasesFunc[string]) {
	for _, country := range loadCountries() {
		add(country.code, country.Names...)
	}
})

// findStatedCountry returns the code of the country named directly after the town or alone in nextLine, or "".
func findStatedCountry(afterCode, nextLine string) string {
	if match, ok := countryNames.FindFirst(afterCode); ok && !strings.HasSuffix(afterCode[:match.Start], ".") {
		return (*match.Label)[0]
	}

	match, ok := countryNames.FindFirst(nextLine)
	if ok && len(nextLine) < match.End-match.Start+16 && !strings.Contains(nextLine, "@") {
		return (*match.Label)[0]
	}

	return ""
}

// countryHints holds the codes of the countries that a page points to, the most reliable first.
type countryHints struct {
	fromNumbers []string // by the register entry, the VAT ID and the calling code
	fromPage    []string // by the top-level domains of the site and its email address, and the declared language
}

func (h countryHints) listAll() []string { return slices.Concat(h.fromNumbers, h.fromPage) }

// addNumberHint inserts code before the other hints, unless it is empty.
func (h *countryHints) addNumberHint(code string) {
	if code != "" {
		h.fromNumbers = slices.Insert(h.fromNumbers, 0, code)
	}
}

// collectCountryHints returns the hints that need no other field.
func collectCountryHints(segments segmentList, site, languageTag string) countryHints {
	language, region, _ := strings.Cut(languageTag, "-")
	languageCountries := listCountriesByLanguage(language)

	var hints countryHints
	hints.addNumberHint(inferCountryFromCallingCode(segments))
	hints.fromPage = append(hints.fromPage, convertTLDToCountry(site), convertTLDToCountry(findFirstEmail(segments)))

	if slices.Contains(languageCountries, region) {
		hints.fromPage = append(hints.fromPage, region)
	}

	hints.fromPage = append(hints.fromPage, languageCountries...)
	hints.fromPage = append(hints.fromPage, region)

	return hints
}

// convertTLDToCountry returns the country code that the top-level domain of name would be.
func convertTLDToCountry(name string) string {
	tld := strings.ToUpper(name[strings.LastIndexByte(name, '.')+1:])
	return strings.Replace(tld, "UK", "GB", 1)
}

func findFirstEmail(segments segmentList) string {
	for _, segment := range segments.filterOperatorSegments() {
		if strings.Contains(segment.text, "@") {
			return emailPattern().FindString(segment.text)
		}
	}

	return ""
}

// listCountriesByLanguage returns the countries that use language. Those with no other language come first.
func listCountriesByLanguage(language string) []string {
	var codes []string
	for _, country := range loadCountries() {
		if !slices.Contains(country.Languages, language) {
			continue
		}

		isMainCountry := country.code == strings.ToUpper(language) || len(country.Languages) == 1 && lookupCountry(strings.ToUpper(language)) == nil
		if isMainCountry {
			codes = slices.Insert(codes, 0, country.code)
		} else {
			codes = append(codes, country.code)
		}
	}

	return codes
}

// inferCountry returns the country that address states, or else the first hint that is consistent with its postal code format.
func inferCountry(address addressCandidate, hints countryHints) string {
	if address.statedCountry != "" {
		return address.statedCountry
	}

	if len(address.possibleCountries) == 1 {
		return address.possibleCountries[0]
	}

	codes := slices.Clone(hints.fromNumbers)
	if strings.Contains(address.street, "strasse") && slices.Contains(address.possibleCountries, "CH") {
		codes = append(codes, "CH") // Swiss spelling has no ß
	}

	codes = slices.Concat(codes, inferCountriesFromStreet(address.street, hints.fromPage), hints.fromPage)
	for _, code := range codes {
		isConsistent := slices.Contains(address.possibleCountries, code) || address.value == "" && lookupCountry(code) != nil
		if isConsistent && code != "US" {
			return code
		}
	}

	return ""
}

var callingCodePattern = compileLazily(`\+ ?([2-9]\d\d?)`)

func inferCountryFromCallingCode(segments segmentList) string {
	for _, segment := range segments.filterOperatorSegments() {
		if !strings.Contains(segment.text, "+") || !canContainPhone(segment.text) {
			continue
		}

		groups := callingCodePattern().FindStringSubmatch(segment.text)
		if groups == nil {
			continue
		}

		// No calling code is the prefix of another.
		for _, digits := range []string{groups[1][:2], groups[1]} {
			code, _ := strconv.Atoi(digits) // the group has only digits
			if region := phonenumbers.GetRegionCodeForCountryCode(code); region != phonenumbers.UNKNOWN_REGION {
				return region
			}
		}
	}

	return ""
}

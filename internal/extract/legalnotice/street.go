package legalnotice

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// streetWord is the use of a street type in one language.
type streetWord struct {
	language string
	isPrefix bool // it precedes the street's name, as "rue" does
}

var (
	streetWords = loadSharedPhrases(func(add addPhrasesFunc[streetWord]) {
		for _, line := range loadVocabularyLines() {
			if line.Section == "street prefix" || line.Section == "street type" {
				add(streetWord{language: line.Language, isPrefix: line.Section == "street prefix"}, line.Phrases...)
			}
		}
	})
	streetSuffixes = loadSuffixes("street suffix")

	houseNumberPattern = compileLazily(`\pL[\pL.]* ?,? ?\d{1,4} ?[a-zA-Z]?(?: ?[-–/] ?\w{1,4})*\.?(?: c/o .*)?$|^\d{1,4}\w?,? \pL`)
	// modelNumbersPattern matches more long numbers in a row than a street has.
	modelNumbersPattern = compileLazily(`\b\d{4} \d{4}\b`)
	// houseNumberLabelPattern matches the colon in "No:41", which separates no entries.
	houseNumberLabelPattern = compileLazily(`\b((?i:no|kat|daire|d|k)) ?: ?(\d)`)
)

// findStreetWord returns the first street type in text, and whether there is one.
// A single letter counts only with a period, in lower case, after a name.
func findStreetWord(text string) (phrase.Match[*[]streetWord], bool) {
	for match := range streetWords.FindAll(text) {
		isAbbreviation := match.Start > 0 && !isCapitalized(text[match.Start:]) && strings.HasPrefix(text[match.End:], ".")
		isTwoWords := match.End-match.Start <= 4 && strings.Contains(text[match.Start:match.End], " ")

		isCaseEnding := strings.HasSuffix(text[:match.Start], "-") && match.End-match.Start <= 2

		if !isTwoWords && !isCaseEnding && (match.End-match.Start > 1 || isAbbreviation) {
			return match, true
		}
	}

	return phrase.Match[*[]streetWord]{}, false
}

func hasStreetWord(text string) bool {
	_, ok := findStreetWord(text)
	return ok
}

// inferCountriesFromStreet returns the countries whose language has the street's type, those in preferred first.
func inferCountriesFromStreet(street string, preferred []string) []string {
	var languages []string
	if match, ok := findStreetWord(street); ok {
		for _, word := range *match.Label {
			languages = append(languages, word.language)
		}
	}

	for _, line := range loadVocabularyLines() {
		if line.Section == "street suffix" && suffixList(func() []string { return line.Phrases }).hasMatch(street) {
			languages = append(languages, line.Language)
		}
	}

	var codes []string
	for _, language := range languages {
		codes = append(codes, listCountriesByLanguage(language)...)
	}

	preferred = slices.DeleteFunc(slices.Clone(preferred), func(code string) bool { return !slices.Contains(codes, code) })

	return append(preferred, codes...)
}

// findStreet returns the street for a postal code in the segment at index, and the index of the street's segment.
// It searches before the code, then in the segments above, then after the code.
func findStreet(segments segmentList, index int, before, after string) (street string, segmentIndex int) {
	street = findLastStreet(before)
	if street != "" {
		return street, index
	}

	streetAfterCode := findStreetAfterCode(before, after)
	if hasStreetType(streetAfterCode) {
		return streetAfterCode, index
	}

	for distance := 1; distance <= 4 && countRunes(before) < 40; distance++ {
		line := segments.getNeighborText(index, -distance)
		street = findLastStreet(takeSuffix(line, 160))
		if street != "" && (distance == 1 || hasStreetType(street)) {
			return street, index - distance
		}
	}

	return streetAfterCode, index
}

// findStreetAfterCode returns the street in the entries after a postal code, as in Hungary and Bulgaria, or "".
func findStreetAfterCode(before, after string) string {
	const maxEntries = 4

	entries := entrySeparatorPattern().Split(after, maxEntries+1)
	for _, entry := range entries[:min(len(entries), maxEntries)] {
		if hasStreetWord(entry) && textnorm.HasDigit(entry) && countRunes(entry) < 70 {
			return findLastStreet(streetEndPattern().ReplaceAllString(entry, "$1"))
		}
	}

	startsEntry := before == "" || strings.HasSuffix(before, ": ")
	if _, afterTown, ok := strings.Cut(after, ", "); ok && startsEntry && len(afterTown) < 40 {
		return findLastStreet(afterTown)
	}

	return ""
}

// streetEndPattern matches the text after a house number, which may be another sentence.
var streetEndPattern = compileLazily(`(\pL.*? \d[\w/–-]*)[.)]? .*`)

// hasStreetType reports whether text contains a street type, as a word ("rue") or as a suffix ("Hauptstraße").
func hasStreetType(text string) bool {
	return hasStreetWord(text) || streetSuffixes.hasMatch(text)
}

// maxLowerCaseStreetWords is the maximum word count of a street that is written mostly in lower case.
const maxLowerCaseStreetWords = 8

// findLastStreet returns the last entry of text that is a street, or "". It includes a house number that is in an adjacent entry.
func findLastStreet(text string) string {
	text = houseNumberLabelPattern().ReplaceAllString(text, "$1 $2")
	entries := entrySeparatorPattern().Split(strings.TrimRight(text, " ,-–—(|·•/"), -1)
	for index := len(entries) - 1; index >= max(0, len(entries)-5); index-- {
		entry := strings.TrimSpace(careOfPattern().ReplaceAllString(entries[index], ""))
		if _, afterCompany, ok := strings.Cut(entry, "mbH "); ok && houseNumberPattern().MatchString(afterCompany) {
			entry = afterCompany
		}

		// After a label, an entry is part of the address even if a district follows it.
		entry, isLabeled := cutAddressLabel(entry)
		isLabeled = isLabeled || index > 0 && hasTrailingPhrase(addressLabels, entries[index-1])

		hasType := hasStreetType(entry) || strings.Contains(entry, "C/")
		isStreetPosition := isLabeled || areTownEntries(entries[index+1:])
		hasHouseNumber := isStreetPosition && countRunes(entry) < 50 && houseNumberPattern().MatchString(entry) && !isNonStreetEntry(entry)

		if modelNumbersPattern().MatchString(entry) {
			continue
		}

		if !hasType && !hasHouseNumber || isOnlyPhrase(addressLabels, entry) || hasLegalFormSuffix(entry) {
			continue
		}

		// "Floor 2" is not the street if an earlier entry has a street type.
		if !hasType && slices.ContainsFunc(entries[max(0, index-4):index], isStreetLine) {
			continue
		}

		if index+1 < len(entries) && isBareNumber(entries[index+1]) {
			entry += " " + strings.TrimSpace(entries[index+1])
		} else if index > 0 && isBareNumber(entries[index-1]) && !textnorm.HasDigit(entry) {
			entry = strings.TrimSpace(entries[index-1]) + " " + entry
		}

		// A street type of one language may be a preposition in another, and the sentence after it may name a person.
		street := trimTextBeforeStreet(entry)
		if len(strings.Fields(street)) > maxLowerCaseStreetWords && isSentence(street) {
			continue
		}

		return strings.TrimPrefix(strings.TrimSuffix(street, "."), "(")
	}

	return ""
}

// cutAddressLabel returns the part of entry after an address label, and whether there is such a label.
func cutAddressLabel(entry string) (rest string, ok bool) {
	match, ok := addressLabels.findLast(entry)
	rest = strings.TrimLeft(entry[match.End:], " ")

	if !ok || hasStreetWord(entry[:match.End]) || !isCapitalized(rest) {
		return entry, false
	}

	return rest, true
}

// areTownEntries reports whether entries, which stand between a street and its postal code, can be a district and a town.
func areTownEntries(entries []string) bool {
	return len(entries) <= 2 && !slices.ContainsFunc(entries, func(entry string) bool {
		return !isTownWord(entry) || countRunes(entry) > 30
	})
}

func isBareNumber(entry string) bool {
	return textnorm.HasDigit(entry) && len(strings.TrimSpace(entry)) <= 7
}

func isNonStreetEntry(entry string) bool {
	if hasLeadingPhrase(fieldLabels, entry) || registerLabels.HasMatch(entry) || strings.ContainsAny(entry, "©§*%€$") {
		return true
	}

	startsAndEndsWithDigit := textnorm.HasDigit(takePrefix(entry, 1)) && textnorm.HasDigit(takeSuffix(entry, 1))
	return startsAndEndsWithDigit || isBareNumber(entry) && !isCapitalized(entry)
}

var leadingHouseNumberPattern = compileLazily(`\d{1,4}\w?(?: bis| ter)?,? (?:\p{Lu}[\pL']+ ){0,3}$`)

// trimTextBeforeStreet removes the words before the street in entry, which may be a sentence or a person's name.
func trimTextBeforeStreet(entry string) string {
	if offset := strings.Index(entry, "C/"); offset >= 0 {
		return entry[offset:]
	}

	match, ok := findStreetWord(entry)
	if ok && !textnorm.HasDigit(takePrefix(strings.TrimLeft(entry[match.End:], ". "), 1)) {
		if numberSpan := leadingHouseNumberPattern().FindStringIndex(entry[:match.Start]); numberSpan != nil {
			return entry[numberSpan[0]:]
		}

		if slices.ContainsFunc(*match.Label, func(word streetWord) bool { return word.isPrefix }) {
			return entry[match.Start:]
		}

		// A Turkish address has several types, each after its name.
		if rest := entry[match.End:]; hasStreetWord(rest) || strings.Contains(rest, " No ") {
			return strings.TrimSpace(findLastWord(entry[:match.Start]) + " " + entry[match.Start:])
		}
	}

	words := strings.Fields(entry)
	if len(words) <= 3 {
		return entry
	}

	start := len(words) - 1
	for start > 0 && (textnorm.HasDigit(words[start]) || len(words[start]) < 3) {
		start--
	}

	if start > 0 && (isOnlyPhrase(streetWords, words[start]) || isOnlyPhrase(streetTypeWords, words[start])) {
		start--
	}

	for index := max(0, start-3); index < start; index++ {
		if streetPrefixWords.contains(words[index]) || index == 0 && textnorm.HasDigit(words[0]) {
			return strings.Join(words[index:], " ")
		}
	}

	return strings.Join(words[start:], " ")
}

var (
	streetPrefixWords = loadWords("street name start")
	streetTypeWords   = loadPhrases("ambiguous street type")
)

func isStreetLine(line string) bool {
	return countRunes(line) < 50 && textnorm.HasDigit(line) && hasStreetType(line)
}

package legalnotice

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const quotationMarks = `"„“”«»`

var (
	nameConnectors = loadWords("name connector")
	// nameStopWords are the left boundary of a name.
	nameStopWords = loadWords("name stop word")
	// namePrefixes start a name although their first word is a stop word, as "Società Agricola" does.
	namePrefixes = loadPhrases("name prefix")
	// nameAbbreviations end with a period that ends no sentence.
	nameAbbreviations = loadWords("name abbreviation")
	// ownershipNouns precede a connector, as in "ein Angebot der X GmbH", and are not part of the name.
	ownershipNouns = loadWords("ownership noun")
	// nameEndPhrases start a clause after a name.
	nameEndPhrases = loadPhrases("name end")
	// definedTermLeadIns start a parenthesis such as "(hereinafter the Seller)".
	definedTermLeadIns = loadPhrases("defined term")

	nameSeparatorPattern = compileLazily(`[:;|•·"„“«]|\((?:[^)]*$|[^)]*[ .][^)]*\))| [–—] |, |(?:©|Copyright) ?(?:\d{4}(?: ?[-–] ?\d{4})?)?|\b(?:19|20)\d\d |\b(?:TMG|DDG|ECG) |^\d{1,2}(?:\.\d{1,2})*[.)] |^\d\.\d `)
	nameEndPattern       = compileLazily(`[,;|•·("”“»]| [-–—] |\pL{3}\.(?: |$)`)
	entryBreakPattern    = compileLazily(`[:;|•·©"„“«]| [–—] |[^,] \S+, |\pL{5}\. |^\(?\d+[.)]`)
)

func startsWithQuotationMark(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return strings.ContainsRune(quotationMarks, first) || strings.HasPrefix(text, ",,")
}

func findLastWord(text string) string {
	text = strings.TrimRight(text, " ")
	return text[strings.LastIndexByte(text, ' ')+1:]
}

func isNameStopWord(word string) bool {
	return nameStopWords.contains(word) || utf8.RuneCountInString(word) > 3 && nameStopWords.contains(strings.ToLower(word))
}

// isStopWordAt reports whether the word at index of words, which end with a name, is left of that name.
// A stop word of one language may be a noun or a connector in another, so after a capitalized word it can be part of the name.
func isStopWordAt(words []string, index int) bool {
	word := words[index]
	canContinueName := index > 0 && isCapitalized(words[index-1]) && (index == len(words)-1 && len(word) > 2 || nameConnectors.contains(word))

	// A single capital is an article only before a name, and not in "A & B".
	if len(word) == 1 && isCapitalized(word) && (index > 0 || len(words) == 1 || !isCapitalized(words[1])) {
		return false
	}

	return isNameStopWord(word) && (!canContinueName || isCapitalized(word))
}

// trimDefinedTerm removes a final parenthesis that defines a short name for the rest of the document.
func trimDefinedTerm(text string) string {
	openIndex := strings.LastIndexByte(text, '(')
	if openIndex < 0 || !strings.HasSuffix(text, ")") {
		return text
	}

	content := text[openIndex+1:]
	if !strings.ContainsAny(content, quotationMarks) && !hasLeadingPhrase(definedTermLeadIns, content) {
		return text
	}

	return strings.TrimRight(text[:openIndex], " ,")
}

func truncateAtNameEnd(text string) string {
	for match := range nameEndPhrases.FindAll(text) {
		if match.Start > 0 && text[match.Start-1] == ' ' {
			text = text[:match.Start]
			break
		}
	}

	end := nameEndPattern().FindStringIndex(text)
	if end == nil {
		return strings.TrimSpace(text)
	}

	dotIndex := strings.IndexByte(text[end[0]:end[1]], '.')
	if dotIndex > 0 {
		return text[:end[0]+dotIndex]
	}

	return strings.TrimSpace(text[:end[0]])
}

// extractCapitalizedPrefix returns the leading words of text that are capitalized or contain a digit, with their connectors.
func extractCapitalizedPrefix(text string) string {
	words := strings.Fields(text)
	wordCount := 0
	for index, word := range words {
		if isCapitalized(word) || textnorm.HasDigit(word) {
			wordCount = index + 1
		} else if index == 0 || !nameConnectors.contains(word) {
			break
		}
	}

	return strings.Join(words[:wordCount], " ")
}

var (
	leadingQuotationPattern  = compileLazily(`^(?:,,|["„“”«»])[^"„“”«»]{2,80}["“”«»]`)
	trailingQuotationPattern = compileLazily(`(?:,,|["„“”«»])[^"„“”«» ][^"„“”«»]{1,80}["“”«»]$`)
)

// extractLeadingName returns the name at the start of text, which follows a legal form, or "".
func extractLeadingName(text string) string {
	const maxPhraseWords = 3

	text = takePrefix(strings.TrimLeft(text, " "), 150)
	if quotation := leadingQuotationPattern().FindString(text); quotation != "" {
		return quotation
	}

	text = truncateAtNameEnd(text)
	for _, set := range []phraseSet[bool]{fieldLabels, addressLabels} {
		if match, ok := set.FindFirst(text); ok && (match.Start == 0 || text[match.Start-1] == ' ') {
			text = strings.TrimSpace(text[:match.Start])
		}
	}

	if match, ok := registerLabels.FindFirst(text); ok && match.End-match.Start > 2 {
		text = strings.TrimSpace(text[:match.Start])
	}

	// Lithuanian and Latvian names capitalize only their first word.
	words := strings.Fields(text)
	if isCapitalized(text) && len(words) <= maxPhraseWords && !slices.ContainsFunc(words, isNameStopWord) {
		return text
	}

	if name := extractCapitalizedPrefix(text); isCapitalized(name) {
		return name
	}

	return ""
}

// isOnlyName reports whether text, which precedes the legal form at the end of a line, is entirely a name,
// including lowercase words and numbers.
func isOnlyName(text string) bool {
	words := strings.Fields(text)
	if len(words) == 0 || len(words) > 12 || entryBreakPattern().MatchString(text) {
		return false
	}

	if nameLabels.HasMatch(text) || roleKeywords.HasMatch(text) || noticeWords.HasMatch(text) {
		return false
	}

	for index, word := range words {
		if isStopWordAt(words, index) || determiners.contains(strings.ToLower(word)) {
			return false
		}

		if index > 0 && isSubordinatingConnector(word) && ownershipNouns.contains(strings.ToLower(words[index-1])) {
			return false
		}
	}

	return isCapitalized(text) && !personRoles.HasMatch(text)
}

// isSubordinatingConnector reports whether word is a name connector other than a conjunction and "&".
func isSubordinatingConnector(word string) bool {
	return nameConnectors.contains(word) && !conjunctions.contains(word) && word != "&"
}

// extractTrailingName returns the name at the end of text, by scanning backward to its first word.
func extractTrailingName(text string) string {
	text = takeSuffix(text, 240)
	if quotation := trailingQuotationPattern().FindString(text); quotation != "" {
		return quotation
	}

	words, isIntroduced := splitLastClause(strings.TrimRight(text, quotationMarks))
	isProse := hasSentenceFormat(words)

	start := len(words)
	for index, word := range slices.Backward(words) {
		if isStopWordAt(words, index) || endsSentence(word) && index < len(words)-1 {
			if isCapitalized(word) && hasLeadingPhrase(namePrefixes, strings.Join(words[index:], " ")) {
				start = index
			}

			break
		}

		if nameConnectors.contains(word) {
			if index == 0 || isSubordinatingConnector(word) && isOwnershipNounOrRole(words[index-1]) {
				break
			}

			continue
		}

		isLowerCase := word == strings.ToLower(word) && !textnorm.HasDigit(word)
		if isProse && isLowerCase && !isLowerCaseNamePart(words, index, start, isIntroduced) {
			break
		}

		start = index
	}

	return strings.Join(words[start:], " ")
}

// extractNameWithDescription returns the name at the end of text if a description in lower case follows it,
// as in "NOVA, trgovina in storitve", or "".
func extractNameWithDescription(text string) string {
	const maxDescriptionClauses = 3

	end := len(text)
	for range maxDescriptionClauses {
		end = strings.LastIndex(text[:end], ", ")
		if end < 0 || text[end:] != strings.ToLower(text[end:]) || textnorm.HasDigit(text[end:]) {
			return ""
		}

		if name := extractTrailingName(text[:end]); isCapitalized(name) && !isPersonName(name) {
			return name + text[end:]
		}
	}

	return ""
}

// splitLastClause returns the words after the last separator or lead-in of text, and whether a lead-in precedes them.
func splitLastClause(text string) (words []string, isIntroduced bool) {
	clauses := nameSeparatorPattern().Split(text, -1)
	clause := clauses[len(clauses)-1]

	match, ok := nameLabels.findLast(clause)
	if ok && (match.Label == genericNameLeadIn || match.Label == companyNameLeadIn) && !isStartOfNamePrefix(clause, match.Start, match.End) {
		return strings.Fields(clause[match.End:]), true
	}

	// A label may lack its colon.
	clause = strings.TrimSpace(clause)
	match, ok = nameLabels.FindFirst(clause)
	hasLabel := ok && match.Start == 0 && strings.HasPrefix(clause[match.End:], " ")

	if hasLabel && !hasLeadingPhrase(businessWords, clause) && !isStartOfNamePrefix(clause, 0, match.End) {
		return strings.Fields(clause[match.End:]), true
	}

	return strings.Fields(clause), false
}

// isStartOfNamePrefix reports whether the last word of the label at text[start:end] starts a name prefix.
func isStartOfNamePrefix(text string, start, end int) bool {
	rest := text[start+strings.LastIndexByte(text[start:end], ' ')+1:]
	return isCapitalized(rest) && hasLeadingPhrase(namePrefixes, rest)
}

func endsSentence(word string) bool {
	const maxAbbreviationLetters = 3

	letters, hasPeriod := strings.CutSuffix(word, ".")
	lastPart := letters[strings.LastIndexByte(letters, '.')+1:]

	return hasPeriod && utf8.RuneCountInString(lastPart) > maxAbbreviationLetters && !nameAbbreviations.contains(strings.ToLower(word))
}

// isLowerCaseNamePart reports whether the lowercase word at index belongs to the name that continues at start.
// It does if it is the only word after a stop word, or if it follows the name's capitalized first word, as in "Lipový med".
func isLowerCaseNamePart(words []string, index, start int, isIntroduced bool) bool {
	const maxLowerCaseWords = 3

	if slices.ContainsFunc(words[start:], isCapitalized) {
		return false
	}

	for previous := index - 1; previous >= max(0, len(words)-maxLowerCaseWords-1); previous-- {
		if isNameStopWord(words[previous]) || nameConnectors.contains(words[previous]) {
			return previous == len(words)-2
		}

		// The first word of a sentence is capitalized in any case.
		if isCapitalized(words[previous]) {
			return previous > 0 || isIntroduced
		}
	}

	return len(words) == 1
}

func hasSentenceFormat(words []string) bool {
	return len(words) > 6 || slices.ContainsFunc(words, func(word string) bool {
		return nameStopWords.contains(word) || len(words) > 3 && ownershipNouns.contains(strings.ToLower(word))
	})
}

func isOwnershipNounOrRole(word string) bool {
	return ownershipNouns.contains(strings.ToLower(word)) || isOnlyPhrase(personRoles, word)
}

package legalnotice

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

// PersonDetector collects the personal names on the pages of one site, so that they can be filtered from other text.
// It holds personal data and must never be stored.
type PersonDetector struct {
	businessNameText string          // the folded domain and company names
	companyNames     []string        // corporation names, which do not count as personal even if derived from a person's name
	nameWords        map[string]bool // single words of personal names
	nameBigrams      map[string]bool // adjacent words of personal names, concatenated
	siteCommonWords  map[string]bool // words that the site also uses as common words
}

var (
	honorifics = loadWords("honorific")
	// representativeTitles denote persons that a notice must name, and who therefore appear near the company's main number.
	representativeTitles = loadPhrases("representative title")
	jobTitles            = loadPhrases("job title")
	nameLeadIns          = loadPhrases("person lead-in")
	articles             = loadWords("article")
	// nonPersonPrecedingWords precede a location or an object, and rarely a person.
	nonPersonPrecedingWords  = loadWords("word before place")
	namePrecedingWords       = loadWords("word before surname")
	nameFollowingWords       = loadWords("word after surname")
	commonWords              = loadWords("common word")
	commonWordSuffixPattern  = compileLazily(`...(?:ung|ungen|heit|keit|schaft|tion|tions|tionen|ment|ments|ance|ence|ity|ics|ware|ware?n|liche[rnms]?|ische[rnms]?|ige[rnms]?|[^mnl]ing)$`)
	wordPattern              = compileLazily(`\pL[\pL\pM]*`)
	nameListSeparatorPattern = compileLazily(`[,;&/|(–]| und | and | - `)
	longNumberPattern        = compileLazily(`\d(?:[ ()./–-]{0,3}\d){6}`)
	transliterator           = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss", "ı", "i", "ł", "l")
)

// FoldAlphanumeric returns text as a domain or mailbox name would spell it: lowercase letters and digits, without accents.
// It does not use textnorm, because the stored fingerprints of profile entries depend on its exact output.
func FoldAlphanumeric(text string) string {
	text = transliterator.Replace(strings.ToLower(text))
	text = norm.NFD.String(text)

	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}

		return -1
	}, text)
}

// AddName records a person's name. Its words may be separated by any non-letter characters.
func (p *PersonDetector) AddName(name string) {
	previousWord := ""
	for _, word := range wordPattern().FindAllString(takePrefix(name, 100), 6) {
		word = FoldAlphanumeric(word)
		if len(word) < 3 || honorifics.contains(word) || nameParticles.contains(word) {
			continue
		}

		p.nameWords[word] = true
		if previousWord != "" {
			p.nameBigrams[previousWord+word] = true
		}

		previousWord = word
	}
}

func (p *PersonDetector) collectNames(segments segmentList) {
	for index, segment := range segments {
		p.collectNamesFromWords(strings.Fields(segment.text))
		for _, set := range []phraseSet[bool]{representativeTitles, jobTitles, nameLeadIns} {
			for match := range set.FindAll(segment.text) {
				p.collectNamesNearRole(segments, index, match)
			}
		}

		if !strings.Contains(segment.text, "@") {
			continue
		}

		for _, email := range emailPattern().FindAllString(segment.text, -1) {
			mailbox, _, _ := strings.Cut(email, "@")
			if strings.Contains(mailbox, ".") && !hasRoleMailboxWord(mailbox) {
				p.AddName(mailbox)
			}
		}
	}
}

func (p *PersonDetector) collectNamesFromWords(words []string) {
	for index, rawWord := range words {
		word := strings.TrimRight(rawWord, ".,;:!?)")
		isCommonWord := !isCapitalized(word) && !strings.ContainsAny(word, "@./_-") ||
			index > 0 && articles.contains(strings.ToLower(words[index-1])) && !isGivenName(word)
		if isCommonWord {
			p.siteCommonWords[FoldAlphanumeric(word)] = true
		}

		if index+1 == len(words) || !isCapitalized(word) || !isCapitalized(words[index+1]) {
			continue
		}

		next := words[index+1]
		if honorifics.contains(strings.ToLower(word)) {
			p.AddName(next)
			continue
		}

		if word != rawWord || !isGivenName(word) || businessWords.HasMatch(next) {
			continue
		}

		isStreetName := hasStreetWord(next) || index > 0 && hasStreetWord(words[index-1])
		if !isStreetName {
			p.AddName(word + " " + next)
		}
	}
}

// collectNamesNearRole records the names after and before the match role, and in the adjacent segments if its line is short.
func (p *PersonDetector) collectNamesNearRole(segments segmentList, index int, role phrase.Match[bool]) {
	line := segments[index].text
	rest := takePrefix(line[role.End:], 160)
	label, value, hasColon := strings.Cut(rest, ":")

	isLabel := hasColon && len(label) < 70
	if isLabel {
		rest = value
	}

	candidates := nameListSeparatorPattern().Split(rest, 6)
	labeledCount := len(candidates)

	if role.Start < 50 {
		candidates = append(candidates, nameListSeparatorPattern().Split(line[:role.Start], 2)[0])
	}

	if len(line) < 50 && !hasPersonNameFormat(strings.TrimSpace(rest)) {
		candidates = append(candidates, nameListSeparatorPattern().Split(segments.getNeighborText(index, 1), 4)...)
		if !strings.Contains(line, ":") {
			candidates = append(candidates, segments.getNeighborText(index, -1))
		}
	}

	for position, candidate := range candidates {
		candidate = takePrefix(strings.Trim(candidate, " .:"), 80)
		name := extractCapitalizedPrefix(candidate)
		if !isFullName(name) || HasLegalForm(candidate) {
			continue
		}

		// A labeled name is personal even if the domain is derived from it.
		if isLabel && position < labeledCount || !p.isPartOfBusinessName(name) {
			p.AddName(name)
		}
	}
}

func isFullName(text string) bool {
	if !strings.Contains(text, " ") || !hasPersonNameFormat(text) {
		return false
	}

	if jobTitles.HasMatch(text) || representativeTitles.HasMatch(text) || fieldLabels.HasMatch(text) {
		return false
	}

	return !slices.ContainsFunc(strings.Fields(text), func(word string) bool { return commonWords.contains(strings.ToLower(word)) })
}

func (p *PersonDetector) isPartOfBusinessName(text string) bool {
	return strings.Contains(p.businessNameText, FoldAlphanumeric(text))
}

func (p *PersonDetector) isCommonWord(word string) bool {
	folded := FoldAlphanumeric(word)
	return p.siteCommonWords[folded] || p.siteCommonWords[folded+"s"] || p.siteCommonWords[strings.TrimSuffix(folded, "s")] ||
		p.isPartOfBusinessName(folded)
}

// wordToken is a run of letters.
type wordToken struct {
	text       string
	isAdjacent bool // separated from the previous token by only a space or a hyphen
}

// tokenizeText returns the words of text, excluding company names.
func (p *PersonDetector) tokenizeText(text string) []wordToken {
	for _, companyName := range p.companyNames {
		text = strings.ReplaceAll(text, companyName, ";")
	}

	var tokens []wordToken
	previousEnd := 0
	for _, span := range wordPattern().FindAllStringIndex(text, -1) {
		separator := text[previousEnd:span[0]]
		isAdjacent := previousEnd > 0 && (separator == " " || separator == "-")
		tokens = append(tokens, wordToken{text: text[span[0]:span[1]], isAdjacent: isAdjacent})
		previousEnd = span[1]
	}

	return tokens
}

// HasPersonName reports whether text contains a recorded personal name, a given name or an honorific before a name.
func (p *PersonDetector) HasPersonName(text string) bool {
	tokens := p.tokenizeText(text)
	for index, token := range tokens {
		if !isCapitalized(token.text) {
			continue
		}

		precedesName := index+1 < len(tokens) && isCapitalized(tokens[index+1].text)
		if precedesName && honorifics.contains(strings.ToLower(token.text)) {
			return true
		}

		if isGivenName(token.text) && (precedesName && tokens[index+1].isAdjacent || !p.isCommonWord(token.text)) {
			return true
		}
	}

	return p.hasKnownName(tokens)
}

func (p *PersonDetector) hasKnownName(tokens []wordToken) bool {
	for index, token := range tokens {
		folded := FoldAlphanumeric(token.text)
		isNameWord := p.nameWords[folded] || p.nameWords[strings.TrimSuffix(folded, "s")]
		if isNameWord && !p.isCommonWord(folded) {
			return true
		}

		if index > 0 && p.nameBigrams[FoldAlphanumeric(tokens[index-1].text)+folded] {
			return true
		}
	}

	return false
}

// HasPossiblePersonName is like HasPersonName, for free text. It prefers false positives: a job title, contact details,
// or two capitalized words that the site never uses as common words are sufficient.
func (p *PersonDetector) HasPossiblePersonName(text string) bool {
	if p.HasPersonName(text) || nameLeadIns.HasMatch(text) || HasContactDetails(text) {
		return true
	}

	if jobTitles.HasMatch(text) && !isOnlyPhrase(jobTitles, text) {
		return true
	}

	tokens := p.tokenizeText(strings.ReplaceAll(text, "-", ""))
	tokens = slices.DeleteFunc(tokens, func(token wordToken) bool {
		return nameParticles.contains(token.text) && !articles.contains(token.text) && token.text != "von"
	})

	for index := 1; index < len(tokens); index++ {
		if !tokens[index].isAdjacent {
			continue
		}

		first := tokens[index-1].text
		second := tokens[index].text
		hasNonPersonContext := index > 1 && nonPersonPrecedingWords.contains(tokens[index-2].text)
		isSecondName := p.isUnknownProperNoun(second) &&
			(namePrecedingWords.contains(strings.ToLower(first)) || !hasNonPersonContext && p.isUnknownProperNoun(first))

		if isSecondName || nameFollowingWords.contains(second) && p.isUnknownProperNoun(first) {
			return true
		}
	}

	return false
}

// HasContactDetails reports whether text may contain an email address or a phone number.
func HasContactDetails(text string) bool {
	return longNumberPattern().MatchString(text) || strings.Contains(normalizeEmails(text), "@")
}

func (p *PersonDetector) isUnknownProperNoun(word string) bool {
	lower := strings.ToLower(word)
	return isCapitalized(word) && len(word) > 1 && !p.isCommonWord(word) && !commonWords.contains(lower) && !articles.contains(lower) &&
		!commonWordSuffixPattern().MatchString(lower) && !businessWords.HasMatch(word) && !hasBusinessSuffix(word)
}

// HasPersonNameInIdentifier is like HasPersonName, for a URL path, user name or host name,
// in which names are lowercase and may be concatenated.
func (p *PersonDetector) HasPersonNameInIdentifier(text string) bool {
	const minNameBytes = 5
	const maxNameBytes = 40

	tokens := p.tokenizeText(text)
	hasGivenName := slices.ContainsFunc(tokens, func(token wordToken) bool {
		return isGivenName(token.text) && !p.isCommonWord(token.text)
	})
	if hasGivenName || p.hasKnownName(tokens) {
		return true
	}

	folded := FoldAlphanumeric(text)
	for start := range folded {
		for end := start + minNameBytes; end <= min(len(folded), start+maxNameBytes); end++ {
			substring := folded[start:end]
			if p.nameBigrams[substring] || p.nameWords[substring] && !p.isCommonWord(substring) {
				return true
			}
		}
	}

	return false
}

// isPersonLine reports whether line contains a personal name or starts with an entry that may be one.
func (p *PersonDetector) isPersonLine(line string) bool {
	line = takePrefix(line, 400)
	if !isStreetLine(line) && p.HasPersonName(line) || p.hasKnownName(p.tokenizeText(line)) {
		return true
	}

	beforeColon, _, _ := strings.Cut(line, ":")
	firstEntry := nameListSeparatorPattern().Split(strings.TrimSuffix(beforeColon, "."), 2)[0]

	return isFullName(strings.TrimSpace(firstEntry)) && p.HasPossiblePersonName(firstEntry)
}

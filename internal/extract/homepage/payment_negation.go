package homepage

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

// polarity says whether a mention of a payment method offers it.
type polarity uint8

const (
	polarityOffered    polarity = iota
	polarityRestricted          // negated for some orders only, so it is no evidence either way
	polarityNegated
)

// maxScopeTokens bounds the distance between a negator and a method, and thereby the work per negator.
const maxScopeTokens = 24

var contractionExpander = strings.NewReplacer(
	"can't", "can not", "can’t", "can not", "won't", "will not", "won’t", "will not", "n't", " not", "n’t", " not", " n'", " ne ", " n’", " ne ")

var tokenPattern = regexp.MustCompile(`[\pL\d]+| - |[,/&:(?\t–—.!;)|•·\n]`)

type token struct {
	class      tokenClass
	matchIndex int // of a tokenMethod
}

// statement is a text that mentions payment methods.
type statement struct {
	tokens     []token
	polarities []polarity // by match index
}

// computePolarities returns the polarity of each of matches, which are the payment methods in text.
func computePolarities(text string, matches []phrase.Match[string], language string) []polarity {
	if len(matches) == 0 {
		return nil
	}

	language, _, _ = strings.Cut(language, "-")
	s := statement{polarities: make([]polarity, len(matches))}

	offset := 0
	for index, match := range matches {
		s.appendTokens(text[offset:match.Start], language)
		s.tokens = append(s.tokens, token{class: tokenMethod, matchIndex: index})
		offset = match.End
	}

	s.appendTokens(text[offset:], language)

	for index, token := range s.tokens {
		if token.class == tokenNegator || token.class == tokenUnavailable {
			s.applyNegator(index)
		}
	}

	return s.polarities
}

func (s *statement) appendTokens(text, language string) {
	text = contractionExpander.Replace(strings.ToLower(text))

	previousWord := ""
	for _, word := range tokenPattern.FindAllString(text, -1) {
		isAbbreviation := word == "." && slices.Contains([]string{"z", "zt", "zz", "zzt", "bzw"}, previousWord)
		if !isAbbreviation {
			s.tokens = append(s.tokens, token{class: classifyToken(word, language)})
		}

		previousWord = word
	}
}

func classifyToken(word, language string) tokenClass {
	if class, ok := tokenClassByPunctuation[word]; ok {
		return class
	}

	// Only the accent tells the Italian and Portuguese "is" from "and".
	if word == "è" || word == "é" {
		return tokenFiller
	}

	for _, words := range []*phrase.Set[tokenClass]{getVocabulary().localTokenClasses[language], getVocabulary().tokenClasses} {
		if words == nil {
			continue
		}

		if match, ok := words.FindFirst(word); ok && match.Start == 0 && match.End == len(word) {
			return match.Label
		}
	}

	return tokenUnknown
}

// getClass returns tokenClauseEnd if index is out of range.
func (s *statement) getClass(index int) tokenClass {
	if index < 0 || index >= len(s.tokens) {
		return tokenClauseEnd
	}

	return s.tokens[index].class
}

// findToken returns the index of the nearest token of classes from start in the direction of step, or the index at
// which the clause or the scope ends.
func (s *statement) findToken(start, step int, classes ...tokenClass) int {
	index := start
	for range maxScopeTokens {
		if class := s.getClass(index); class == tokenClauseEnd || slices.Contains(classes, class) {
			break
		}

		index += step
	}

	return index
}

// skipTokens returns the index of the nearest token from start in the direction of step that has none of classes.
func (s *statement) skipTokens(start, step int, classes ...tokenClass) int {
	index := start
	for range maxScopeTokens {
		if !slices.Contains(classes, s.getClass(index)) {
			break
		}

		index += step
	}

	return index
}

// hasClassBetween reports whether a token strictly between the indexes first and last has one of classes.
func (s *statement) hasClassBetween(first, last int, classes ...tokenClass) bool {
	for index := first + 1; index < last; index++ {
		if slices.Contains(classes, s.getClass(index)) {
			return true
		}
	}

	return false
}

// applyNegator sets the polarity of the methods that the negator at index refers to.
func (s *statement) applyNegator(index int) {
	objectIndex := s.skipTokens(index+1, 1, tokenFiller, tokenAvailability, tokenNegator)
	objectClass := s.getClass(objectIndex)
	negatesAvailability := s.getClass(index) == tokenUnavailable || s.hasClassBetween(index, objectIndex, tokenAvailability)

	switch {
	case s.getClass(index-1) == tokenOtherSubject && !negatesAvailability, objectClass == tokenOtherSubject:
		return // "why not", "no fees"
	case objectClass == tokenMethod:
		s.negateListFrom(index, objectIndex)
		return
	case (objectClass == tokenUnknown || objectClass == tokenOnly) && !negatesAvailability:
		return // "do not store", "not only"
	}

	if subjectIndex, ok := s.findSubject(index, negatesAvailability); ok {
		s.negateListUntil(index, subjectIndex)
	} else if methodIndex, ok := s.findLaterObject(objectIndex); ok && negatesAvailability {
		s.negateListFrom(index, methodIndex)
	}
}

// findSubject returns the index of the method that precedes the negator at index, as in "PayPal is not available".
func (s *statement) findSubject(index int, negatesAvailability bool) (int, bool) {
	subjectIndex := s.findToken(index-1, -1, tokenMethod, tokenConjunction, tokenOtherSubject, tokenNegator)

	// German "noch nicht" means "not yet".
	if subjectIndex == index-1 && s.getClass(subjectIndex) == tokenConjunction && negatesAvailability {
		subjectIndex = s.findToken(index-2, -1, tokenMethod, tokenConjunction, tokenOtherSubject, tokenNegator)
	}

	if s.getClass(subjectIndex) != tokenMethod {
		return 0, false
	}

	if !s.hasClassBetween(subjectIndex, index, tokenUnknown) {
		return subjectIndex, true
	}

	// An unknown word after a punctuation mark may be the subject, as in "PayPal – cheques are not accepted".
	if s.hasClassBetween(subjectIndex, index, tokenComma, tokenColon, tokenDash) {
		return 0, false
	}

	clauseStart := s.findToken(subjectIndex, -1, tokenComma)

	return subjectIndex, negatesAvailability || s.hasClassBetween(clauseStart, index, tokenAvailability)
}

// findLaterObject returns the index of a method that follows other objects, as in "do not accept cheques or PayPal".
func (s *statement) findLaterObject(start int) (int, bool) {
	index := s.findToken(start, 1, tokenMethod, tokenOnly, tokenDash, tokenComma)
	if s.getClass(index) == tokenComma && s.getClass(index+1) == tokenMethod && s.isListItem(index+1) {
		index++
	}

	if s.getClass(index) != tokenMethod {
		return 0, false
	}

	// A second verb starts another statement, as in "do not accept cash and take PayPal".
	return index, !s.hasClassBetween(start, index, tokenAvailability)
}

// isListItem reports whether the method at index has no predicate of its own.
func (s *statement) isListItem(index int) bool {
	return slices.Contains([]tokenClass{tokenComma, tokenConjunction, tokenClauseEnd}, s.getClass(index+1))
}

// negateListFrom negates the list of methods that starts at index.
func (s *statement) negateListFrom(negatorIndex, index int) {
	if s.getClass(index+1) == tokenOtherSubject {
		return // "no PayPal account"
	}

	for index-negatorIndex <= maxScopeTokens {
		s.negateMethod(negatorIndex, index)

		nextIndex := s.skipTokens(index+1, 1, tokenComma, tokenConjunction, tokenFiller)
		if s.getClass(nextIndex) != tokenMethod {
			return
		}

		hasConjunction := s.hasClassBetween(index, nextIndex, tokenConjunction)
		if !hasConjunction && (nextIndex > index+2 || !s.isListItem(nextIndex)) {
			return // "no PayPal, payment by bank transfer"
		}

		index = nextIndex
	}
}

// negateListUntil negates the list of methods that ends at index. Without a conjunction, a comma separates clauses.
func (s *statement) negateListUntil(negatorIndex, index int) {
	hasConjunction := false
	for negatorIndex-index <= maxScopeTokens {
		s.negateMethod(negatorIndex, index)

		previousIndex := s.skipTokens(index-1, -1, tokenComma, tokenConjunction, tokenFiller)
		hasConjunction = hasConjunction || s.hasClassBetween(previousIndex, index, tokenConjunction)

		if s.getClass(previousIndex) != tokenMethod || !hasConjunction {
			return
		}

		index = previousIndex
	}
}

func (s *statement) negateMethod(negatorIndex, methodIndex int) {
	clauseStart := s.findToken(min(negatorIndex, methodIndex), -1, tokenComma)
	clauseEnd := s.findToken(max(negatorIndex, methodIndex), 1, tokenComma)

	result := polarityNegated
	if s.hasClassBetween(clauseStart, clauseEnd, tokenRestriction) {
		result = polarityRestricted
	}

	matchIndex := s.tokens[methodIndex].matchIndex
	s.polarities[matchIndex] = max(s.polarities[matchIndex], result)
}

// computeListItemPolarity returns the polarity of a line that holds only a method name, from the heading of its list
// ("Not accepted:") and from the next line ("not available").
func computeListItemPolarity(heading, nextLine, language string) polarity {
	const maxLabelBytes = 60

	if len(heading) > maxLabelBytes || !strings.HasSuffix(heading, ":") {
		heading = ""
	}

	if len(nextLine) > maxLabelBytes || strings.HasSuffix(nextLine, ":") || getVocabulary().paymentMethods.HasMatch(nextLine) {
		nextLine = ""
	}

	item := phrase.Match[string]{Start: len(heading), End: len(heading)}

	return computePolarities(heading+":"+nextLine, []phrase.Match[string]{item}, language)[0]
}

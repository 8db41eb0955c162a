package legalnotice

import (
	"slices"
	"strings"
)

// personRoles are followed by a person's name.
var personRoles = loadPhrases("person role")

// fieldLabels start another field, and therefore end a name.
var fieldLabels = loadPhrases("field label", "phone label", "email label")

var (
	// noticeWords occur in the introductory sentence of a notice, and never in a name.
	noticeWords        = loadPhrases("introduction word")
	determiners        = loadWords("determiner")
	placeholderPhrases = loadPhrases("placeholder")
)

// isPlaceholder reports whether text is an unfilled template field or a phrase such as "pending".
func isPlaceholder(text string) bool {
	return strings.ContainsAny(text, "[]{}") || hasLeadingPhrase(placeholderPhrases, text) && !hasLegalFormWord(text)
}

var nameParticles = loadWords("name particle")

// hasPersonNameFormat reports whether name could be a person's: it starts with a role, or consists of two to four
// capitalized words that do not indicate a business.
func hasPersonNameFormat(name string) bool {
	if hasLeadingPhrase(personRoles, name) {
		return true
	}

	words := slices.DeleteFunc(strings.Fields(name), func(word string) bool { return nameParticles.contains(word) })
	hasUncapitalizedWord := slices.ContainsFunc(words, func(word string) bool { return !isCapitalized(word) })
	if hasUncapitalizedWord || len(words) < 2 || len(words) > 4 {
		return false
	}

	return !strings.ContainsAny(name, "&+0123456789") && !businessWords.HasMatch(name) && !hasBusinessSuffix(name)
}

// isPersonName is stricter than hasPersonNameFormat: it also requires a role, a given name or the ending of a surname.
// It is used for a name that is labeled as a company name.
func isPersonName(name string) bool {
	if !hasPersonNameFormat(name) {
		return false
	}

	if hasLeadingPhrase(personRoles, name) {
		return true
	}

	words := strings.Fields(strings.ToLower(name))
	hasGivenName := slices.ContainsFunc(words, func(word string) bool {
		firstPart, _, _ := strings.Cut(word, "-")
		return commonGivenNames.contains(firstPart)
	})

	return hasGivenName || isGivenName(words[0]) || surnameSuffixes.hasMatch(words[len(words)-1])
}

var surnameSuffixes = loadSuffixes("surname suffix")

var businessWords = loadPhrases("business word")

// businessSuffixes end German and Dutch compounds such as "Blumenladen".
var businessSuffixes = loadSuffixes("business suffix")

func hasBusinessSuffix(name string) bool { return businessSuffixes.hasMatch(name) }

var (
	commonGivenNames = loadWords("given name")
	// allGivenNames is too broad to distinguish a town or company from a person, and is used where false positives are acceptable.
	allGivenNames = loadWords("given name", "rare given name")
)

func isGivenName(word string) bool { return allGivenNames.contains(strings.ToLower(word)) }

package legalnotice

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// maxOperatorNames limits the names that are recorded before the operator's details are complete.
const maxOperatorNames = 8

// companyTracker recognizes a carrier, payment provider or other company that no keyword introduces:
// one that is first named after the operator's name and its address or number, or in prose after a lead-in named the operator.
type companyTracker struct {
	operatorKeys   []string // the first word of each name before that point
	hasSeenDetails bool
	hasSeenLeadIn  bool // a phrase such as "operated by" introduced one of the names
}

// buildNameKey returns the first word of name that is not a legal form, in lower case.
func buildNameKey(name string) string {
	if forms := findLegalForms(name); len(forms) > 0 && forms[0].start == 0 {
		name = name[forms[0].end:]
	}

	for word := range strings.FieldsSeq(strings.ToLower(name)) {
		if key := keepAlphanumeric(word); len(key) > 2 && !determiners.contains(key) {
			return key
		}
	}

	return strings.ToLower(name)
}

// namesOtherCompany reports whether text, a line that no keyword assigns to a third party, names only other companies
// than the operator. It must be called for each such line, in order.
func (t *companyTracker) namesOtherCompany(text string) bool {
	text = takePrefix(text, maxNameSearchBytes)
	name := findNameWithLegalForm(text)

	if t.hasSeenDetails {
		return name != "" && !t.hasOperatorName(text)
	}

	isOperatorNamed := name != "" && hasOperatorKeyword(text)
	if t.hasSeenLeadIn && name != "" && !isOperatorNamed && len(text) > minProseBytes && !t.hasOperatorName(text) {
		return true
	}

	t.hasSeenLeadIn = t.hasSeenLeadIn || isOperatorNamed

	if name != "" && len(t.operatorKeys) < maxOperatorNames {
		t.operatorKeys = append(t.operatorKeys, buildNameKey(name))
	}

	t.hasSeenDetails = len(t.operatorKeys) > 0 && canContainIdentifier(text)

	return false
}

func hasOperatorKeyword(text string) bool {
	match, ok := roleKeywords.FindFirst(text)
	return ok && (match.Label == keywordOperatorLeadIn || match.Label == keywordOperatorLabel && isLabel(text, match))
}

func (t *companyTracker) hasOperatorName(text string) bool {
	text = keepAlphanumeric(strings.ToLower(text))
	return slices.ContainsFunc(t.operatorKeys, func(key string) bool { return strings.Contains(text, key) })
}

// canContainIdentifier reports whether text seems to state a postal address or a labeled company number.
func canContainIdentifier(text string) bool {
	return textnorm.HasDigit(text) && (hasPostalCodeAndTown(text) || canContainPhone(text) && registerLabels.HasMatch(text))
}

var postalCodeAndTownPattern = compileLazily(`\b(?:\d{4,5}|\d{3} \d\d|\d\d-\d{3}|\d{4}-\d{3}|\d{4} ?[A-Z]{2}) \p{Lu}\p{Ll}`)

func hasPostalCodeAndTown(text string) bool {
	const maxAddressBytes = 600

	return textnorm.HasDigit(text) && postalCodeAndTownPattern().MatchString(takePrefix(text, maxAddressBytes))
}

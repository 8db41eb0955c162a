package legalnotice

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// findNameWithLegalForm returns the first company name in text that has a legal form, or "".
func findNameWithLegalForm(text string) string {
	description, hasDescription := formDescriptions.FindFirst(text)
	forms := findLegalForms(text)

	for index, form := range forms {
		if hasDescription && description.Start < form.start {
			break
		}

		if index+1 < len(forms) && isInsideName(text, form, forms[index+1]) {
			continue
		}

		if name := readNameAroundForm(text, form); name != "" {
			return name
		}
	}

	if !hasDescription {
		return ""
	}

	return extractDescribedName(text[:description.Start])
}

// isInsideName reports whether form is part of the name that ends with nextForm, as the Romanian prefix "S.C." is.
func isInsideName(text string, form, nextForm legalForm) bool {
	between := strings.TrimSpace(text[form.end:nextForm.start])
	isProperName := between != "" && between == extractCapitalizedPrefix(between) && !strings.ContainsAny(between, ",:;")

	return form.has(formUnincorporated) && isProperName
}

// extractDescribedName returns the name in before, the text up to a description such as "is a limited company".
func extractDescribedName(before string) string {
	before = copulaPattern().ReplaceAllString(strings.TrimRight(takeSuffix(before, 300), " "), "")
	before = trimDefinedTerm(strings.TrimRight(before, " ,-–"))

	return extractCapitalizedPrefix(extractTrailingName(before))
}

// isWordOfHeading reports whether form, which precedes after, is more likely a short word of a text in upper case.
func isWordOfHeading(form, after string) bool {
	nextWord, _, _ := strings.Cut(strings.TrimPrefix(after, " "), " ")
	isUpperCase := isCapitalized(nextWord) && nextWord == strings.ToUpper(nextWord)
	isUpperCaseWord := strings.HasPrefix(after, " ") && isUpperCase && !textnorm.HasDigit(nextWord)

	return countRunes(form) == 2 && isUpperCaseWord && !hasLeadingNumberLabel(after[1:])
}

func hasLeadingNumberLabel(text string) bool {
	return hasLeadingPhrase(fieldLabels, text) || hasLeadingPhrase(registerLabels, text) || hasLeadingPhrase(vatLabels, text)
}

var copulaPattern = compileLazily(`(?i) (?:(?:est )?une?|(?:is )?an?(?: private)?)$`)

func readNameAroundForm(text string, form legalForm) string {
	before := text[:form.start]
	formText := text[form.start:form.end]

	if form.has(formLeading) && canPrecedeName(before, text[form.end:]) && !isAmbiguousLeadingForm(text, form) {
		if name := extractLeadingName(text[form.end:]); name != "" {
			return formText + " " + name
		}
	}

	if !form.has(formTrailing) || isWordOfHeading(formText, text[form.end:]) {
		return ""
	}

	beforeSeparator := strings.TrimRight(before, ",-– ")
	if form.has(formDescriptive) && copulaPattern().MatchString(takeSuffix(beforeSeparator, 20)) {
		return extractDescribedName(beforeSeparator)
	}

	name := extractTrailingName(trimDefinedTerm(beforeSeparator))

	if strings.TrimSuffix(text[form.end:], ".") == "" && isOnlyName(beforeSeparator) {
		name = beforeSeparator
	}

	if name == strings.ToLower(name) && strings.HasSuffix(before, ", ") && !form.has(formDescriptive) {
		name = cmp.Or(extractNameWithDescription(beforeSeparator), name)
	}

	if form.has(formAfterActivity) {
		name = prependNameBeforeDash(beforeSeparator, name)
	}

	if !isCompanyNameAndForm(name, formText) || form.has(formSoleTrader) && hasPersonNameFormat(name) {
		return ""
	}

	separator := before[len(beforeSeparator):]
	switch {
	case separator == "" || separator == "-" || separator == " ":
		return name + separator + formText
	case form.has(formDescriptive) && formText != "S.A.":
		return name // in "Dupont, SAS au capital de", the form is not part of the name
	case strings.Contains(separator, ","):
		return name + ", " + formText
	default:
		return name + separator + formText
	}
}

// isAmbiguousLeadingForm detects a form of two letters that ends a Dutch postal code, or starts a phrase such as "AS IS".
func isAmbiguousLeadingForm(text string, form legalForm) bool {
	formText := text[form.start:form.end]
	return countRunes(formText) == 2 && textnorm.HasDigit(findLastWord(text[:form.start])) || isWordOfHeading(formText, text[form.end:])
}

// canPrecedeName reports whether a legal form between before and after starts a name, as opposed to ending one.
func canPrecedeName(before, after string) bool {
	if !strings.HasPrefix(after, " ") {
		return false
	}

	previousWord := findLastWord(before)
	if !isCapitalized(previousWord) || strings.HasSuffix(previousWord, ":") || strings.HasSuffix(previousWord, ".") {
		return true
	}

	return startsWithQuotationMark(after[1:]) || isNameStopWord(previousWord) || determiners.contains(strings.ToLower(previousWord)) ||
		isOnlyPhrase(nameLabels, previousWord)
}

// isCompanyNameAndForm rejects abbreviations that only look like a legal form, such as "AG" (Amtsgericht) in a register entry.
func isCompanyNameAndForm(name, form string) bool {
	if !strings.ContainsFunc(name, unicode.IsLetter) || name == form || isOnlyPhrase(nameLabels, name) {
		return false
	}

	if len(form) > 2 {
		return true
	}

	isRegisterEntry := courtLabels.HasMatch(name) || registerLabels.HasMatch(name)
	isAddress := textnorm.HasDigit(name) && (hasStreetType(name) || textnorm.HasDigit(takeSuffix(name, 1)) && len(extractDigits(name)) >= 4)

	return !isRegisterEntry && !isAddress
}

// prependNameBeforeDash extends activity, which ends text, to a name such as "Maré – Comércio de Vinhos".
func prependNameBeforeDash(text, activity string) string {
	before := strings.TrimRight(strings.TrimSuffix(text, activity), " ")
	beforeDash := strings.TrimRight(before, "–—")
	if beforeDash == before {
		return activity
	}

	name := extractTrailingName(strings.TrimSpace(beforeDash))
	if !isCapitalized(name) || !canBeName(name) || isPersonName(name) {
		return activity
	}

	return name + " – " + activity
}

// HasLegalForm reports whether name includes a legal form, such as GmbH or Ltd.
func HasLegalForm(name string) bool { return findNameWithLegalForm(name) != "" }

package legalnotice

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// legalFormTraits is a set of flags for the position and meaning of a legal form. See countryData.
type legalFormTraits uint8

const (
	formTrailing legalFormTraits = 1 << iota
	formLeading
	formUnincorporated
	formSoleTrader
	formDescriptive
	formAfterActivity
)

// legalFormSpelling is one entry of a country's lists of legal forms.
type legalFormSpelling struct {
	text   string
	traits legalFormTraits
}

var (
	legalFormSpellings = loadSharedPhrases(func(add addPhrasesFunc[legalFormSpelling]) {
		addList := func(spellings phraseList, traits legalFormTraits) {
			for _, text := range spellings {
				add(legalFormSpelling{text: text, traits: traits}, text)
			}
		}

		for _, country := range loadCountries() {
			addList(country.LegalForms, formTrailing)
			addList(country.LeadingLegalForms, formLeading)
			addList(country.UnincorporatedForms, formTrailing|formUnincorporated)
			addList(country.SoleTraderForms, formTrailing|formUnincorporated|formSoleTrader)
			addList(country.DescriptiveForms, formDescriptive)
			addList(country.FormsAfterActivity, formAfterActivity)
		}
	})
	legalFormExtensions = loadSharedPhrases(func(add addPhrasesFunc[bool]) {
		for _, country := range loadCountries() {
			add(true, country.LegalFormExtensions...)
		}
	})
	// formDescriptions follow a name that does not include its legal form, as in "Dupont, société anonyme".
	formDescriptions = loadPhrases("form description")
)

// matches reports whether text, which has the same letters apart from case and accents, is this spelling.
func (s legalFormSpelling) matches(text string) bool {
	const maxAmbiguousLetters = 3

	if s.text != strings.ToLower(s.text) {
		expected := strings.TrimSuffix(strings.ReplaceAll(s.text, " ", ""), ".")
		actual := strings.ReplaceAll(text, " ", "")
		hasSameWords := strings.Contains(s.text, " ") || strings.Contains(text, ".") || actual == text

		// In upper case, "eV" is another abbreviation.
		hasUpperCaseVariant := isCapitalized(expected) || strings.Contains(expected, ".") || len(expected) > maxAmbiguousLetters

		return hasSameWords && (actual == expected || hasUpperCaseVariant && actual == strings.ToUpper(expected))
	}

	// Without its punctuation, "a.s." is a word. With spaces in its place, so is "l da".
	if strings.ContainsAny(s.text, "./") {
		isAmbiguous := utf8.RuneCountInString(keepAlphanumeric(s.text)) <= maxAmbiguousLetters
		return !isAmbiguous || strings.ContainsAny(s.text, "/") == strings.Contains(text, "/") && strings.ContainsAny(text, "./")
	}

	return strings.Contains(s.text, " ") || strings.Contains(text, ".") || !strings.ContainsAny(text, " ',")
}

// legalForm is an occurrence of a legal form at text[start:end].
type legalForm struct {
	start, end int
	traits     legalFormTraits
}

func (f legalForm) has(trait legalFormTraits) bool { return f.traits&trait != 0 }

// maxLegalForms limits the legal forms that are examined in one text.
const maxLegalForms = 6

// findLegalForms returns the first legal forms in text, from left to right.
func findLegalForms(text string) []legalForm {
	var forms []legalForm

	// A German compound, as in "HandelsgmbH", has no word boundary before its form.
	searchText := strings.ReplaceAll(text, "gmbH", "GmbH")

	for match := range legalFormSpellings.FindAll(searchText) {
		if len(forms) > 0 && match.Start < forms[len(forms)-1].end {
			continue
		}

		form := legalForm{start: match.Start, end: match.End}
		for _, spelling := range *match.Label {
			if spelling.matches(text[match.Start:match.End]) {
				form.traits |= spelling.traits
			}
		}

		if form.traits == 0 || !hasFormStartBoundary(text, form) {
			continue
		}

		form.end = extendLegalForm(text, form)
		if !hasFormEndBoundary(text[form.end:]) {
			continue
		}

		forms = append(forms, form)
		if len(forms) == maxLegalForms {
			break
		}
	}

	return forms
}

func hasFormStartBoundary(text string, form legalForm) bool {
	previous, _ := utf8.DecodeLastRuneInString(text[:form.start])
	if form.start == 0 || strings.ContainsRune(" ,('"+quotationMarks, previous) {
		return true
	}

	// Abbreviated words are often written without spaces, as in "Tic.Ltd.Şti." and "Handelsges.m.b.H.".
	formText := text[form.start:form.end]
	return strings.HasSuffix(keepAlphanumeric(formText), "mbH") || previous == '.' && isCapitalized(formText) && strings.Contains(formText, ".")
}

// hasFormEndBoundary rejects the start of a host name, an email address or a number. A case ending may follow, as in "Kft.-nek".
func hasFormEndBoundary(after string) bool {
	after = strings.TrimPrefix(after, ".")
	next, _ := utf8.DecodeRuneInString(after)

	return after == "" || strings.ContainsRune(" ,;:()|'’–"+quotationMarks, next) || next == '-' && !textnorm.HasDigit(takePrefix(after, 3))
}

// extendLegalForm returns the end of form with its extensions, such as "& Co. KG", and the final period of an abbreviation.
func extendLegalForm(text string, form legalForm) int {
	end := form.end
	for {
		rest := takePrefix(text[end:], 40)
		match, ok := legalFormExtensions.FindFirst(rest)
		if !ok || match.Start > 4 || strings.Trim(rest[:match.Start], " .&+()") != "" || isLowerCaseWord(rest, match.Start, match.End) {
			break
		}

		end += match.End
		if strings.Contains(rest[:match.Start], "(") {
			end += len(rest[match.End:]) - len(strings.TrimPrefix(strings.TrimPrefix(rest[match.End:], "."), ")"))
		}
	}

	// After a single word, a period may also end the sentence.
	formText := text[form.start:end]
	isAbbreviation := strings.Contains(formText, ".") && !strings.HasSuffix(formText, ")") && !strings.HasSuffix(formText, " KG") ||
		abbreviatedForms.contains(strings.ToLower(findLastWord(formText)))
	if isAbbreviation && strings.HasPrefix(text[end:], ".") {
		end++
	}

	return end
}

var abbreviatedForms = loadWords("abbreviated legal form")

// isLowerCaseWord distinguishes the German word "ab" from the Swedish form at text[start:end].
func isLowerCaseWord(text string, start, end int) bool {
	return end-start == 2 && !isCapitalized(text[start:end])
}

func hasLegalFormWord(text string) bool {
	return slices.ContainsFunc(findLegalForms(text), func(form legalForm) bool { return form.start > 0 })
}

// findFinalLegalForm returns the legal form that ends text after a name, and whether there is one.
func findFinalLegalForm(text string) (legalForm, bool) {
	for _, form := range findLegalForms(text) {
		if form.start > 0 && form.end == len(text) && form.has(formTrailing) {
			return form, true
		}
	}

	return legalForm{}, false
}

func hasLegalFormSuffix(text string) bool {
	_, ok := findFinalLegalForm(text)
	return ok
}

// hasUnincorporatedForm reports whether name ends with the form of a business that is often named after its owners.
func hasUnincorporatedForm(name string) bool {
	form, ok := findFinalLegalForm(name)
	return ok && form.has(formUnincorporated)
}

func hasLegalFormPrefix(text string) bool {
	forms := findLegalForms(text)
	return len(forms) > 0 && forms[0].start == 0 || hasLeadingPhrase(formDescriptions, text)
}

package redact

import (
	"html"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minPhoneDigits = 6
	// minBareNumberDigits applies to a number without a prefix, which may be a price or an identifier.
	minBareNumberDigits = 8
	maxPhoneDigits      = 18 // E.164, an exit code and a trunk prefix

	maxNameWords = 24
	maxNameBytes = 300
)

const atSignExpression = `@|%40|&#0*64;|&#x0*40;| ?[\[(] ?at ?[\])] ?`

var (
	atSignPattern = regexp.MustCompile(`(?i)` + atSignExpression)
	emailPattern  = regexp.MustCompile(`(?i)[\pL\pN._%+'-]+?(?:` + atSignExpression + `)[\pL\pN.-]+`)

	digitSequencePattern = regexp.MustCompile(`\+?\d(?:(?:[\pZ\pP]|&nbsp;){0,3}\d){5,}`)
	digitGroupPattern    = regexp.MustCompile(`\+?\d+`)

	// wordPattern also matches character references, so that "amp" in "&amp;" is no word.
	wordPattern = regexp.MustCompile(`(?:[\pL\pN]|&[A-Za-z](?:uml|acute|grave|circ|cedil|tilde|zlig);)+|&#?\w+;`)
)

func (r *Redactor) redactEmails(text string) string {
	hasAtSign := strings.Contains(text, "@") || strings.ContainsAny(text, "%&[(") && atSignPattern.MatchString(text)
	if !hasAtSign {
		return text
	}

	return emailPattern.ReplaceAllStringFunc(text, r.redactEmail)
}

// redactEmail also tries the parts of candidate between punctuation, because the pattern may have matched adjacent text.
func (r *Redactor) redactEmail(candidate string) string {
	atSign := atSignPattern.FindStringIndex(candidate)

	for start := range atSign[0] {
		// A suffix after a period or a hyphen is another mailbox.
		if start > 0 && candidate[start-1] != '\'' && !strings.HasSuffix(candidate[:start], "..") && !strings.HasSuffix(candidate[:start], "%20") {
			continue
		}

		for end := len(candidate); end > atSign[1]; end-- {
			isBoundary := end == len(candidate) || candidate[end] == '.' || candidate[end] == '-'
			if isBoundary && r.IsErased(KindEmail, candidate[start:atSign[0]]+"@"+candidate[atSign[1]:end]) {
				return candidate[:start] + Placeholder + candidate[end:]
			}
		}
	}

	return candidate
}

func (r *Redactor) redactPhones(text string) string {
	return digitSequencePattern.ReplaceAllStringFunc(text, func(sequence string) string {
		groups := digitGroupPattern.FindAllStringIndex(sequence, -1)
		return replaceSpans(sequence, groups, r.matchPhone)
	})
}

// matchPhone returns the number of leading groups that form an erased phone number, or 0.
func (r *Redactor) matchPhone(text string, groups [][]int) int {
	digits := ""

	for i, group := range groups {
		// The trunk prefix in "+49 (0)30" is not dialed.
		if groupText := text[group[0]:group[1]]; i != 1 || groupText != "0" {
			digits += groupText
		}

		if len(digits) > maxPhoneDigits {
			break
		}

		number := strings.TrimLeft(digits, "+0")
		isPlausible := len(number) >= minBareNumberDigits || len(number) >= minPhoneDigits && number != digits

		if isPlausible && (r.IsErased(KindPhone, "+"+number) || r.IsErased(kindNationalNumber, number)) {
			return i + 1
		}
	}

	return 0
}

func (r *Redactor) redactNames(text string) string {
	if !r.hasNames {
		return text
	}

	return replaceSpans(text, wordPattern.FindAllStringIndex(text, -1), r.matchName)
}

// matchName returns the number of leading words that form an erased company name or VAT ID, or 0.
func (r *Redactor) matchName(text string, words [][]int) int {
	start := words[0][0]
	firstWord := NormalizeName(html.UnescapeString(text[start:words[0][1]]))

	initial, _ := utf8.DecodeRuneInString(firstWord)
	if firstWord == "" || !r.IsErased(kindInitial, string(initial)) {
		return 0
	}

	for i, word := range words[:min(len(words), maxNameWords)] {
		if word[1]-start > maxNameBytes {
			break
		}

		// Without white space, a company name cannot be told from a common word or a host name.
		name := html.UnescapeString(text[start:word[1]])
		if r.IsErased(KindVATID, name) || strings.ContainsFunc(name, unicode.IsSpace) && r.IsErased(KindCompany, name) {
			return i + 1
		}
	}

	return 0
}

// replaceSpans replaces with Placeholder each sequence of spans whose length match returns.
func replaceSpans(text string, spans [][]int, match func(text string, spans [][]int) int) string {
	var result strings.Builder
	copiedEnd := 0

	for i := 0; i < len(spans); i++ {
		spanCount := match(text, spans[i:])
		if spanCount == 0 {
			continue
		}

		result.WriteString(text[copiedEnd:spans[i][0]])
		result.WriteString(Placeholder)

		i += spanCount - 1
		copiedEnd = spans[i][1]
	}

	return result.String() + text[copiedEnd:]
}

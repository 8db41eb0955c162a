package locale

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// maxAttributeTermWords is the number of words in the longest term that has a message.
const maxAttributeTermWords = 3

// FormatAttribute returns the display name of a value of model.DerivedAttributes, such as "Äthiopien".
// attribute is "flavor", "origin", "roast", "process" or "grind". A combined flavor is translated term by term.
// A value with an unknown word, such as a shop's own name for a flavor, is only capitalized.
func (l *Locale) FormatAttribute(attribute, value string) string {
	translator := commonMessages.Translator(l)

	var names []string

	for words := strings.Fields(value); len(words) > 0; {
		id, wordCount := findAttributeTerm(translator, attribute, words)
		if wordCount == 0 {
			return capitalize(value, language.English)
		}

		names = append(names, translator.Translate(id))
		words = words[wordCount:]
	}

	if len(names) == 0 {
		return ""
	}

	name := names[len(names)-1]
	for _, first := range slices.Backward(names[:len(names)-1]) {
		name = translator.Translate("attribute.combination", "First", first, "Second", name)
	}

	return capitalize(name, language.Make(l.Code))
}

// findAttributeTerm returns the message of the longest term with which words begin. wordCount is 0 if there is none.
func findAttributeTerm(translator *Translator, attribute string, words []string) (id string, wordCount int) {
	for wordCount = min(len(words), maxAttributeTermWords); wordCount > 0; wordCount-- {
		id = "attribute." + attribute + "." + strings.Join(words[:wordCount], "_")
		if translator.HasMessage(id) {
			break
		}
	}

	return id, wordCount
}

func capitalize(text string, tag language.Tag) string {
	first, size := utf8.DecodeRuneInString(text)
	if !unicode.IsLower(first) {
		return text
	}

	return cases.Upper(tag).String(text[:size]) + text[size:]
}

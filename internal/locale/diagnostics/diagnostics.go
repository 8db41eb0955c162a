// Package diagnostics translates the English texts of errors and site check findings, which are also stored and
// returned by the API. Its English messages must equal the texts in the source code; see [locale.TextMatcher].
package diagnostics

import (
	"embed"
	"strings"

	"github.com/shopwren/shopwren/internal/locale"
)

const (
	clauseSeparator      = "; "
	maxClausesPerMessage = 3
)

//go:embed messages
var messageFiles embed.FS

var (
	messageCatalog = locale.Register("diagnostics", messageFiles)
	matcher        = locale.NewTextMatcher(messageCatalog)
)

// TranslateFinding translates a finding or a stored reason. A part without a translation, such as the error of a
// parser, stays in English, because nothing else would tell a site's owner what to fix.
func TranslateFinding(language *locale.Locale, text string) string {
	translation, _ := matcher.Translate(language, RemoveOperatorAdvice(text))
	return translation
}

// TranslateError translates the text of an error. It returns "" unless the whole text is available in the language.
func TranslateError(language *locale.Locale, text string) string {
	translation, isComplete := matcher.Translate(language, RemoveOperatorAdvice(text))
	if !isComplete && language.Code != "en" {
		return ""
	}

	return translation
}

// DescribeError is like TranslateError, but returns general advice for an error without a translation.
func DescribeError(language *locale.Locale, err error) string {
	if text := TranslateError(language, err.Error()); text != "" {
		return text
	}

	return messageCatalog.Translator(language).Translate("request.generic")
}

// TranslateReasons translates the reason of a crawl, which joins any number of messages with semicolons.
// As in TranslateFinding, a part without a translation stays in English.
func TranslateReasons(language *locale.Locale, text string) string {
	var translations []string

	for clauses := strings.Split(text, clauseSeparator); len(clauses) > 0; {
		translation, clauseCount := translateLeadingMessage(language, clauses)
		translations = append(translations, translation)
		clauses = clauses[clauseCount:]
	}

	return strings.Join(translations, clauseSeparator)
}

// translateLeadingMessage translates the shortest prefix of clauses that is a whole message, or else the first clause.
func translateLeadingMessage(language *locale.Locale, clauses []string) (translation string, clauseCount int) {
	for clauseCount := 1; clauseCount <= min(maxClausesPerMessage, len(clauses)); clauseCount++ {
		translation, isComplete := matcher.Translate(language, strings.Join(clauses[:clauseCount], clauseSeparator))
		if isComplete {
			return translation, clauseCount
		}
	}

	return TranslateFinding(language, clauses[0]), 1
}

package identity

import (
	"net/url"
	"path"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// normalizeName returns the folded words and numbers of name, separated by spaces. "250G" and "250 g" give the same result.
func normalizeName(name string) string {
	var (
		builder  strings.Builder
		wasDigit bool
	)

	for _, character := range textnorm.Fold(name) {
		isDigit := unicode.IsDigit(character)
		if isDigit != wasDigit {
			builder.WriteByte(' ')
		}

		if !isDigit && !unicode.IsLetter(character) && !unicode.IsMark(character) && character != '+' {
			character = ' '
		}

		builder.WriteRune(character)
		wasDigit = isDigit
	}

	return strings.Join(strings.Fields(builder.String()), " ")
}

// isSimilarName reports whether one normalized name has all words of the other.
// A replaced word usually names another flavor, size or model.
func isSimilarName(first, second string) bool {
	return first == second || containsAllWords(first, second) || containsAllWords(second, first)
}

func containsAllWords(name, otherName string) bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(name) {
		words[word] = true
	}

	for word := range strings.FieldsSeq(otherName) {
		if !words[word] {
			return false
		}
	}

	return true
}

// parseLink returns rawURL without scheme, host and trailing slash. Its slug also omits the directory and the file
// extension, which differ between platforms and markets.
func parseLink(rawURL string) (link, slug string) {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return rawURL, rawURL
	}

	pagePath := strings.TrimSuffix(parsed.Path, "/")
	pageName := strings.TrimSuffix(path.Base(pagePath), ".html")

	return pagePath + "?" + parsed.RawQuery, pageName + "?" + parsed.RawQuery
}

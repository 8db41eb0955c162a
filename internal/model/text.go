package model

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// SanitizeLine converts untrusted text to a single line that is safe for a terminal and for both databases:
// valid UTF-8, single spaces, and no control or bidirectional formatting characters.
func SanitizeLine(text string) string {
	if isSanitizedASCII(text) {
		return text
	}

	words := strings.Fields(strings.Map(sanitizeRune, text))
	return strings.Join(words, " ")
}

var emptyLinesPattern = regexp.MustCompile(`\n{3,}`)

// SanitizeParagraphs is like SanitizeLine, but keeps line breaks, and one empty line between paragraphs.
func SanitizeParagraphs(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = SanitizeLine(line)
	}

	text = strings.Trim(strings.Join(lines, "\n"), "\n")

	return emptyLinesPattern.ReplaceAllString(text, "\n\n")
}

func isSanitizedASCII(text string) bool {
	previous := byte(' ')
	for _, char := range []byte(text) {
		if char < ' ' || char > '~' || char == ' ' && previous == ' ' {
			return false
		}

		previous = char
	}

	return previous != ' '
}

func sanitizeRune(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r), r == '\uFEFF', r == '\u200B':
		return -1
	default:
		return r
	}
}

// TruncateBytes returns the longest prefix of text that has at most maxBytes bytes and ends at a rune boundary.
func TruncateBytes(text string, maxBytes int) string {
	if len(text) <= maxBytes {
		return text
	}

	end := maxBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}

	return text[:end]
}

// TruncateWithEllipsis limits text to maxRunes runes. If it truncates, the last rune of the result is "…".
func TruncateWithEllipsis(text string, maxRunes int) string {
	runeCount := 0
	previousOffset := 0

	for offset := range text {
		runeCount++
		if runeCount > maxRunes {
			return text[:previousOffset] + "…"
		}

		previousOffset = offset
	}

	return text
}

var unsafeQueryPattern = regexp.MustCompile(`[^!-~]+`)

// EscapeQuery percent-encodes everything except visible ASCII, as a browser does.
// Package net/url would pass such bytes on to the network and the terminal unchanged.
func EscapeQuery(query string) string {
	if query == "" {
		return ""
	}

	return unsafeQueryPattern.ReplaceAllStringFunc(query, url.PathEscape)
}

package htmldoc

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
)

// repairJSON fixes common errors of shop templates: wrappers and comments, HTML-escaped quotes, missing values,
// extra and missing commas, and unescaped line breaks, quotes and backslashes in strings.
func repairJSON(text string) string {
	if !strings.Contains(text, `"`) {
		text = html.UnescapeString(text)
	}

	text = strings.Replace(text, "<![CDATA[", "", 1)
	text = text[max(0, strings.IndexAny(text, "{[")):]
	repaired := make([]byte, 0, len(text))

	for text != "" {
		char := text[0]
		switch {
		case strings.HasPrefix(text, "//"):
			_, text, _ = strings.Cut(text, "\n")
			continue
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
			continue
		case char == '"':
			if endsWithAnyByte(repaired, `"}]`) {
				repaired = append(repaired, ',')
			}

			repaired, text = appendRepairedString(repaired, text[1:])
			continue
		case char == ',' || char == '}' || char == ']':
			repaired = appendDelimiter(repaired, char)
		case char > ' ' && char <= '~' && char != ';':
			repaired = append(repaired, char)
		}

		text = text[1:]
	}

	return string(repaired)
}

func endsWithAnyByte(text []byte, chars string) bool {
	return len(text) > 0 && strings.IndexByte(chars, text[len(text)-1]) >= 0
}

func appendDelimiter(repaired []byte, delimiter byte) []byte {
	switch {
	case endsWithAnyByte(repaired, ":"):
		repaired = append(repaired, "null"...)
	case delimiter == ',' && endsWithAnyByte(repaired, "[{"):
		return repaired
	}

	return append(bytes.TrimSuffix(repaired, []byte(",")), delimiter)
}

// appendRepairedString appends the string at the start of text, whose opening quote is already consumed.
func appendRepairedString(repaired []byte, text string) (extended []byte, rest string) {
	repaired = append(repaired, '"')
	for i := 0; i < len(text); i++ {
		switch char := text[i]; {
		case char == '"' && isClosingQuote(text[i+1:]):
			return append(repaired, '"'), text[i+1:]
		case char == '"':
			repaired = append(repaired, `\"`...)
		case char == '\\' && i+1 < len(text) && strings.IndexByte(`"\/bfnrtu`, text[i+1]) >= 0:
			repaired = append(repaired, char, text[i+1])
			i++
		case char == '\\':
		case char < ' ':
			repaired = append(repaired, ' ')
		default:
			repaired = append(repaired, char)
		}
	}

	return repaired, ""
}

// isClosingQuote distinguishes the quote that ends a string from the inch mark in `a 15" screen, new`, by the text after it.
func isClosingQuote(after string) bool {
	const space = " \t\r\n"
	next := strings.TrimLeft(after, space)
	switch {
	case next == "":
		return true
	case next[0] == ',':
		next = strings.TrimLeft(next[1:], space)
		return next == "" || strings.IndexByte(`"{}[],/`, next[0]) >= 0
	case next[0] == '"':
		return strings.Contains(after[:len(after)-len(next)], "\n")
	default:
		return strings.IndexByte(":}]", next[0]) >= 0 || strings.HasPrefix(next, "//") || strings.HasPrefix(next, "/*")
	}
}

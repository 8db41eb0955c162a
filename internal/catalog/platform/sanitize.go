package platform

import (
	"cmp"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/model"
)

// Limits for one product. All are higher than the limits of the platforms themselves.
const (
	maxLineBytes        = 1000
	maxDescriptionBytes = 512 << 10
	maxIDBytes          = 255
	maxListLength       = 250 // tags, categories, options, attributes or images
)

// SanitizeLine converts plain text from a shop to a single line without control characters, and limits its length.
func SanitizeLine(text string) string {
	return model.SanitizeLine(model.TruncateBytes(text, maxLineBytes))
}

// SanitizeEscapedLine is SanitizeLine for plain text that contains HTML entities.
func SanitizeEscapedLine(text string) string { return SanitizeLine(html.UnescapeString(text)) }

// SanitizeLines applies SanitizeLine to each text in place. It drops empty and duplicate texts, and limits their count.
func SanitizeLines(texts []string) []string { return sanitizeList(texts, SanitizeLine) }

func sanitizeList(texts []string, sanitize func(string) string) []string {
	sanitized := texts[:0]

	for _, text := range texts[:min(len(texts), maxListLength)] {
		text = sanitize(text)
		if text != "" && !slices.Contains(sanitized, text) {
			sanitized = append(sanitized, text)
		}
	}

	if len(sanitized) == 0 {
		return nil
	}

	return sanitized
}

// SanitizeDescription converts HTML to valid UTF-8 without NUL bytes, and limits its length.
func SanitizeDescription(markup string) string {
	markup = model.TruncateBytes(markup, maxDescriptionBytes)
	if !utf8.ValidString(markup) {
		markup = strings.ToValidUTF8(markup, "\uFFFD")
	}

	return strings.ReplaceAll(markup, "\x00", "")
}

// JoinDescriptions combines a short and a long description into one sanitized description.
func JoinDescriptions(short, long string) string {
	if short == "" || long == "" || short == long {
		return SanitizeDescription(cmp.Or(long, short))
	}

	return SanitizeDescription(short + "\n" + long)
}

// IsValidID reports whether id can be stored unmodified as a product or variant ID.
func IsValidID(id string) bool {
	return id != "" && len(id) <= maxIDBytes && model.SanitizeLine(id) == id
}

var gtinSeparatorRemover = strings.NewReplacer(" ", "", "_", "", "-", "")

// ParseFirstGTIN returns the digits of the first entry in a comma-separated list, or "" if it cannot be a GTIN.
func ParseFirstGTIN(list string) string {
	const minLength, maxLength = 8, 14

	firstEntry, _, _ := strings.Cut(list, ",")

	gtin := gtinSeparatorRemover.Replace(firstEntry)
	if len(gtin) < minLength || len(gtin) > maxLength || strings.Trim(gtin, "0123456789") != "" {
		return ""
	}

	return gtin
}

// PreserveLineBreaks converts the line breaks of a description without markup to HTML.
func PreserveLineBreaks(description string) string {
	if strings.Contains(description, "</") || strings.Contains(description, "<br") {
		return description
	}

	return strings.ReplaceAll(description, "\n", "<br>\n")
}

package facts

import (
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

const (
	maxSnippetRunes = 160
	// requiredTextRunes is the length of which a full snippet is two thirds.
	requiredTextRunes = maxSnippetRunes * 3 / 2
	// usualTextBytes holds requiredTextRunes of a Latin script.
	usualTextBytes = requiredTextRunes * 9 / 8
	// maxWordBytes is the length above which a run without spaces is taken for an unspaced script, and may be cut anywhere.
	maxWordBytes = 40
)

// BuildSnippet returns the beginning of an HTML description as one line of plain text.
// The snippet is at most two thirds of the text, so that even a short description is not reproduced in full.
func BuildSnippet(description string) string {
	return buildSnippet(htmldoc.NewFragment(description))
}

func buildSnippet(description *htmldoc.Fragment) string {
	text, end := findSnippetEnd(description)

	// One more byte shows whether the cut is at the end of a word.
	snippet := text[:min(end+1, len(text))]
	snippet = strings.ReplaceAll(snippet, "\n", " ")
	snippet = strings.ReplaceAll(snippet, "\t", " ")

	lastSpace := strings.LastIndexByte(snippet, ' ')
	if end-lastSpace <= maxWordBytes {
		end = max(lastSpace, 0)
	}

	snippet = strings.TrimRight(snippet[:end], " ,;:.-(")
	snippet = strings.TrimLeft(snippet, " ")

	// Empty table cells leave consecutive spaces.
	if strings.Contains(snippet, "  ") {
		snippet = strings.Join(strings.Fields(snippet), " ")
	}

	if snippet == "" {
		return ""
	}

	return snippet + "…"
}

// findSnippetEnd returns a prefix of the text of description, and the offset in it after the runes that a snippet may have.
func findSnippetEnd(description *htmldoc.Fragment) (text string, end int) {
	text = description.ExtractPrefix(usualTextBytes)

	// The margin covers the bytes of a truncated rune, each of which counts as one.
	runeCount := utf8.RuneCountInString(text)
	if runeCount < requiredTextRunes+utf8.UTFMax {
		text = description.ExtractPrefix(requiredTextRunes * utf8.UTFMax)
		runeCount = utf8.RuneCountInString(text)
	}

	snippetRuneCount := min(maxSnippetRunes-1, runeCount*2/3)
	if runeCount == len(text) {
		return text, snippetRuneCount
	}

	for range snippetRuneCount {
		_, size := utf8.DecodeRuneInString(text[end:])
		end += size
	}

	return text, end
}

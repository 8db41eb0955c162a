package nutrition

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// restoreLineBreaks repairs a text whose markup was removed without a separator, as in "Protein: 24gFat: 2g".
// It inserts a line break between a weight and a capitalized word.
func restoreLineBreaks(text string) string {
	var restored strings.Builder
	copiedEnd := 0

	for offset := 1; offset+1 < len(text); offset++ {
		if text[offset-1] == 'g' && startsCapitalizedWord(text[offset:]) && endsWithAmount(text[:offset-1]) {
			restored.WriteString(text[copiedEnd:offset])
			restored.WriteByte('\n')
			copiedEnd = offset
		}
	}

	if copiedEnd == 0 {
		return text
	}

	return restored.String() + text[copiedEnd:]
}

// startsCapitalizedWord needs a text of at least two bytes.
func startsCapitalizedWord(text string) bool {
	return 'A' <= text[0] && text[0] <= 'Z' && 'a' <= text[1] && text[1] <= 'z'
}

// endsWithAmount reports whether text ends with a digit, an optional space and an optional prefix of "kg" or "mg".
func endsWithAmount(text string) bool {
	for _, suffix := range [...]string{"k", "m", " "} {
		text = strings.TrimSuffix(text, suffix)
	}

	return text != "" && textnorm.IsDigit(text[len(text)-1])
}

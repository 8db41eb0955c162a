package title

import "github.com/shopwren/shopwren/internal/extract/token"

// splitCamelCase inserts a space before each inner capital of text: "BlueRaspberry". It returns text unchanged unless
// such a word contains a known flavor, so that "AeroPress" stays one word.
func splitCamelCase(text string) string {
	var spaced []byte
	var boundaries []int // the offset in spaced of each word that was split off
	copiedLength := 0

	for offset := 1; offset < len(text); offset++ {
		if text[offset-1]-'a' <= 'z'-'a' && text[offset]-'A' <= 'Z'-'A' {
			spaced = append(spaced, text[copiedLength:offset]...)
			spaced = append(spaced, ' ')
			boundaries = append(boundaries, len(spaced))
			copiedLength = offset
		}
	}

	if len(boundaries) == 0 {
		return text
	}

	result := string(spaced) + text[copiedLength:]
	tokens := token.Append(nil, result)

	for index := 1; index < len(tokens) && len(boundaries) > 0; index++ {
		if int(tokens[index].Offset) < boundaries[0] {
			continue
		}

		boundaries = boundaries[1:]
		previous, _ := matchFlavorTerm(tokens, index-1)
		current, _ := matchFlavorTerm(tokens, index)

		if previous.role == roleFlavor || current.role == roleFlavor {
			return result
		}
	}

	return text
}

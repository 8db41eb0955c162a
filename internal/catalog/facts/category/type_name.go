package category

import (
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// loadTypeNames omits the compounds that a wildcard stands for, because "Wheyland" may be a brand.
var loadTypeNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}

	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/supplements/*.txt") {
		if parseSectionName(line.Section)[roleDefinite] == 0 {
			continue
		}

		for _, phrase := range line.Phrases {
			names[normalizeTypeName(phrase)] = true
		}
	}

	return names
})

func normalizeTypeName(text string) string {
	return strings.TrimSuffix(strings.Join(token.Append(nil, text).Words(), " "), "s")
}

// IsSupplementType reports whether the whole of text names a category of supplements, as "Fat Burners" does.
func IsSupplementType(text string) bool {
	return loadTypeNames()[normalizeTypeName(text)]
}

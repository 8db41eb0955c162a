package homepage

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// detectLanguage returns the declared language, unless that is missing or a theme's default "en"
// and the stop words clearly indicate another language.
func detectLanguage(document *htmldoc.Document, text string) string {
	declaredLanguage := document.Language()
	if declaredLanguage != "" && !strings.HasPrefix(declaredLanguage, "en") {
		return declaredLanguage
	}

	const sampleBytes = 8000
	const minStopWordCount = 5

	countByLanguage := map[string]int{}
	totalCount := 0
	for match := range getVocabulary().stopWords.FindAll(model.TruncateBytes(text, sampleBytes)) {
		countByLanguage[match.Label]++
		totalCount++
	}

	for language, count := range countByLanguage {
		isDominant := count >= minStopWordCount && 3*count > 2*totalCount
		if isDominant && (language != "en" || declaredLanguage == "") {
			return language
		}
	}

	return declaredLanguage
}

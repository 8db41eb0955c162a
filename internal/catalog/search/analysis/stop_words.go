package analysis

import (
	"embed"
	"slices"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

//go:embed stopwords
var stopWordFiles embed.FS

var getStopWordSections = sync.OnceValue(func() map[string][]string {
	return wordlist.GroupBySection(wordlist.MustLoad(stopWordFiles, "stopwords/*.txt"))
})

// IsStopWord reports whether a token is a function word that a matching product need not contain.
func IsStopWord(token string) bool {
	stopWords := getStopWordSections()["stop"]
	isListed := slices.Contains(stopWords, token) || !textnorm.IsASCII(token) && slices.Contains(stopWords, textnorm.Fold(token))

	return isListed && !IsStopWordException(token)
}

// IsStopWordException reports whether text, one token or two with a space between them, contains no stop word after all.
func IsStopWordException(text string) bool {
	return slices.Contains(getStopWordSections()["exception"], text)
}

// IsElidedStopWord reports whether a token is a function word if an apostrophe follows it, as in "huile d'olive".
func IsElidedStopWord(token string) bool {
	return slices.Contains(getStopWordSections()["elided"], token)
}

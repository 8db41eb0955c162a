package facts

import (
	"embed"
	"slices"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// maxBundleTextBytes is the length of the description's text that is searched for a list of products.
const maxBundleTextBytes = 2048

//go:embed bundles
var bundleFiles embed.FS

// loadContentsPhrases returns the phrases that introduce the products of a bundle.
var loadContentsPhrases = sync.OnceValue(func() *token.PhraseMatcher[bool] {
	matcher := new(token.PhraseMatcher[bool])
	for _, phrase := range wordlist.GroupBySection(wordlist.MustLoad(bundleFiles, "bundles/*.txt"))["contents"] {
		matcher.MustAdd(phrase, true)
	}

	return matcher
})

// isDescribedBundle reports whether a title such as "Power Pack" has a description that lists products.
// A count in a variant is the total of one product's flavors.
func (d *Deriver) isDescribedBundle() bool {
	hasCount := func(variant *title.Title) bool { return variant.Statement.HasCount() }
	if !d.titles.Title.MayBeBundle || slices.ContainsFunc(d.titles.Variants, hasCount) {
		return false
	}

	text := d.description.ExtractPrefix(maxBundleTextBytes)
	tokens := token.Append(nil, text)

	for index := range tokens {
		if isMatch, _ := loadContentsPhrases().MatchLongest(tokens, index); isMatch {
			return true
		}
	}

	return strings.HasPrefix(text, "1. ")
}

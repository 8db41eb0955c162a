package facts

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
	"github.com/shopwren/shopwren/internal/model"
)

// phraseScope is the position in which a phrase marks a product as not goods.
type phraseScope uint8

const (
	scopeTitleSubject      phraseScope = iota // anywhere in the title's subject, or as a whole category
	scopeWholeTitle                           // as the whole title
	scopeWholeCategory                        // as a whole category
	scopeCategorySubstring                    // anywhere in a category; shop apps set these as the product type of their entries
	scopeGoodsOverride                        // in the title's subject, where it overrides all other scopes: a gift card holder is goods
	scopeCount
)

//go:embed notgoods
var notGoodsFiles embed.FS

var notGoodsPhrases = sync.OnceValue(buildNotGoodsPhrases)

func buildNotGoodsPhrases() *token.PhraseMatcher[phraseScope] {
	scopesBySection := map[string]phraseScope{
		"subject": scopeTitleSubject, "title": scopeWholeTitle, "category": scopeWholeCategory,
		"app-category": scopeCategorySubstring, "goods": scopeGoodsOverride,
	}

	matcher := new(token.PhraseMatcher[phraseScope])
	for section, phrases := range wordlist.GroupBySection(wordlist.MustLoad(notGoodsFiles, "notgoods/*.txt")) {
		scope, ok := scopesBySection[section]
		if !ok {
			panic(fmt.Sprintf("not-goods vocabulary: unknown section [%s]", section))
		}

		for _, phrase := range phrases {
			matcher.MustAdd(phrase, scope)
		}
	}

	return matcher
}

// isNotGoods detects gift cards, shipping protection, fees, one-cent rewards and similar entries.
func (d *Deriver) isNotGoods(product *model.Product) bool {
	parsed := d.titles.Title
	subject := parsed.Tokens[:parsed.SubjectEnd]

	containsPhrase, equalsPhrase := matchPhraseScopes(subject)
	if containsPhrase[scopeGoodsOverride] {
		return false
	}

	matchesWholeTitle := equalsPhrase[scopeWholeTitle] && len(subject) == len(parsed.Tokens)
	if containsPhrase[scopeTitleSubject] || matchesWholeTitle || hasOneCentPrice(product.Variants) {
		return true
	}

	// One category of goods is enough to make the product goods.
	return len(product.Categories) > 0 && !slices.ContainsFunc(product.Categories, func(category string) bool {
		return d.goodsCategories.Get(category, isGoodsCategory)
	})
}

func isGoodsCategory(category string) bool {
	containsPhrase, equalsPhrase := matchPhraseScopes(token.Append(nil, category))

	return !containsPhrase[scopeCategorySubstring] && !equalsPhrase[scopeTitleSubject] && !equalsPhrase[scopeWholeCategory]
}

// matchPhraseScopes reports for each scope whether tokens contain one of its phrases, and whether they equal one.
func matchPhraseScopes(tokens token.List) (containsPhrase, equalsPhrase [scopeCount]bool) {
	matcher := notGoodsPhrases()
	for start := range tokens {
		matcher.MatchAt(tokens, start, func(scope phraseScope, end int) {
			containsPhrase[scope] = true

			if start == 0 && end == len(tokens) {
				equalsPhrase[scope] = true
			}
		})
	}

	return containsPhrase, equalsPhrase
}

var oneCent = model.ParseAmount("0.01")

func hasOneCentPrice(variants []model.Variant) bool {
	return len(variants) == 1 && variants[0].Price == oneCent && !variants[0].CompareAtPrice.IsKnown()
}

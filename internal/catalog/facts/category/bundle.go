package category

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/title"
)

// restrictToUniformBundle returns the main category in result if parsed names only coffees or only teas, or else no category.
// A bundle of supplements is often named for one of its products.
func restrictToUniformBundle(result Result, parsed *title.Title) Result {
	result.categories &= brews

	phrases := collectEvidence(parsed.Tokens)
	named := (phrases[roleDefinite] | phrases[roleGeneric]) & mainCategories
	hasOtherNoun := slices.ContainsFunc(parsed.Nouns, func(noun title.Noun) bool { return !noun.Class.HasAny(title.Brew | title.Capsule) })

	if result.categories == 0 || named&^result.categories != 0 || hasOtherNoun {
		return Result{}
	}

	return result
}

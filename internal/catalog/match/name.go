package match

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/title"
)

// Units with special handling.
const (
	unitNetQuantity = "content" // compared as the offer's net quantity
	unitPack        = "pack"
	unitServings    = "servings"
)

// purityNumber is ignored as a word, because shops write or omit the "100%" of "100% Whey" at will.
const purityNumber = "100"

// measure is a number with its canonical unit.
type measure struct {
	number string
	unit   string
}

// parsedName is the view of a parsed title or variant name that comparison uses. It is immutable.
type parsedName struct {
	terms                   []term   // distinct words and bare numbers in order, without the brand and ignored words
	leadingTermCount        int      // the number of terms before the first "for" or "with"
	forms                   []string // the words of classForm, which are no terms
	baseFlavors             []string // sorted; the known flavors without their embellishments
	substances              []string // the nouns that are no terms, such as "protein"
	modelNumbers            []string
	compatibleModelNumbers  []string // model numbers of other products, which follow a "for"
	measures                []measure
	ratio                   *ingredientRatio // may be nil
	attributes              *classTokens     // the terms with a class that describe the product itself; nameParser sets it
	tokenized               tokenizedText
	subject                 tokenizedText // the tokens before those that name what the product fits
	bigrams                 bigramFilter  // nameParser sets it
	packages                packageKinds
	head                    title.Class
	isBundle                bool // it lists several products, or the servings of two
	hasNoun                 bool
	hasBestBeforeDate       bool // it was removed from the name
	endsWithModelNumber     bool
	lastModelMayBeReference bool // the last model number follows a "for", so it may be another product's
}

func (n *parsedName) hasWord(word string) bool {
	return slices.ContainsFunc(n.terms, func(t term) bool { return t.word == word })
}

func (n *parsedName) hasClass(class tokenClass) bool {
	return slices.ContainsFunc(n.terms, func(t term) bool { return t.class == class })
}

// leadingTerms returns the terms before the first "for" or "with".
func (n *parsedName) leadingTerms() []term {
	return n.terms[:n.leadingTermCount]
}

// isOwnAttribute reports whether the term at index describes the product, and not what it fits or is bundled with.
// A color also counts among the last two terms, as in "Case for tablets, black".
func (n *parsedName) isOwnAttribute(index int) bool {
	switch n.terms[index].class {
	case classAccessory, classMaterial:
		return index < n.leadingTermCount
	case classColor:
		return index < n.leadingTermCount || index >= len(n.terms)-2
	}

	return true
}

func (n *parsedName) listMeasureValues(unit string) []string {
	var numbers []string
	for _, m := range n.measures {
		if m.unit == unit {
			numbers = append(numbers, m.number)
		}
	}

	return numbers
}

package nutrition

import (
	"embed"
	"fmt"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// tokenClass is a bitmask of the roles that a word can have.
type tokenClass uint64

const (
	classProtein tokenClass = 1 << iota
	classFat
	classCarbohydrate
	classEnergy
	classCreatine
	classOtherNutrient // parsed only so that its values are not assigned to an adjacent nutrient
	classSubNutrient   // marks the adjacent nutrient as a part of it: "saturated fat"
	classQualifier     // may occur in a nutrient's name: "total fat", "protein content"
	classDryMatter

	classPer
	classServing
	classScoop
	classPiece           // a bar or a bag that is one portion
	classServingAfterPer // a serving only in "per shake"
	classFiller          // may occur in a basis: "2 heaping scoops"
	classSize            // "serving size"
	classContains        // makes the preceding amount a basis: "100 g contain"
	classReferenceIntake // after a percent sign, names a column of reference intakes
	classWithin          // "in 100 g"
	classHeading         // "nutrition facts"

	classConnector   // "25 g of protein"
	classApproximate // does not change a value
	classBound       // "up to", "less than"
	classLowerBound  // "over", "at least", "more than"
	classThan
	classIngredients     // begins a list of them
	classContrast        // the rest of the sentence may be about other food
	classOffTopic        // the sentence is about another food or product, or is dietary advice
	classLiquid          // after milliliters, means that the values include the liquid
	classPrepared        // marks a column for the cooked food
	classServingCount    // "20 servings per container" is not a basis
	classAbbreviation    // the dot after it does not end a sentence
	classUpperBound      // begins a bound of several words: "up to a full 25 g"
	classTrailingBound   // follows the amount that it bounds
	classUnusableBasis   // "per day", "per kg", "dry matter"
	classDaily           // "daily dose", which may be several servings
	classDouble          // "double the scoop"
	classPack            // a piece that may also be the whole package
	classProductNoun     // makes "protein" the name of a product or an ingredient: "protein powder", "isolat de protéines"
	classProteinCompound // a word for one source's protein, which is also the name of an ingredient
	classFunctionWord    // cannot be an adjective of a nutrient
	classBar
	classOr
	classAnd
	classWith
	classIncluding

	classMonohydrate
	classCreatineSalt // a form of creatine other than monohydrate
	classPure
	classBlend   // in a title, joins or implies several ingredients
	classCarrier // an ingredient that dilutes creatine
	classAdvice  // the rest of the sentence names what to take the product with, or what it lacks

	classOne // the number words are consecutive bits
	classTwo
	classThree
	classFour

	classGrams // the units are consecutive bits, in the order of the unit constants
	classMilligrams
	classOunces
	classMilliliters
	classKilocalories
	classKilojoules
	classPercent
	classOtherUnit

	classAnyNumberWord = classOne | classTwo | classThree | classFour
	classAnyUnit       = classGrams | classMilligrams | classOunces | classMilliliters |
		classKilocalories | classKilojoules | classPercent | classOtherUnit
	classAnyNutrient = classProtein | classFat | classCarbohydrate | classEnergy | classCreatine | classOtherNutrient
	classAnyPortion  = classServing | classScoop | classPiece
)

var classBySection = map[string]tokenClass{
	"abbreviation":      classAbbreviation,
	"advice":            classAdvice,
	"and":               classAnd,
	"approximate":       classApproximate,
	"bar":               classBar,
	"blend":             classBlend,
	"bound":             classBound,
	"carbohydrate":      classCarbohydrate,
	"carrier":           classCarrier,
	"connector":         classConnector,
	"contains":          classContains,
	"contrast":          classContrast,
	"creatine":          classCreatine,
	"creatine_salt":     classCreatineSalt,
	"daily":             classDaily,
	"double":            classDouble,
	"dry_matter":        classDryMatter,
	"energy":            classEnergy,
	"fat":               classFat,
	"filler":            classFiller,
	"four":              classFour,
	"function_word":     classFunctionWord,
	"grams":             classGrams,
	"heading":           classHeading,
	"including":         classIncluding,
	"ingredients":       classIngredients,
	"kilocalories":      classKilocalories,
	"kilojoules":        classKilojoules,
	"liquid":            classLiquid,
	"lower_bound":       classLowerBound,
	"milligrams":        classMilligrams,
	"milliliters":       classMilliliters,
	"monohydrate":       classMonohydrate,
	"off_topic":         classOffTopic,
	"one":               classOne,
	"or":                classOr,
	"other_nutrient":    classOtherNutrient,
	"other_unit":        classOtherUnit,
	"ounces":            classOunces,
	"pack":              classPack,
	"per":               classPer,
	"percent":           classPercent,
	"piece":             classPiece,
	"prepared":          classPrepared,
	"product_noun":      classProductNoun,
	"protein":           classProtein,
	"protein_compound":  classProteinCompound,
	"pure":              classPure,
	"qualifier":         classQualifier,
	"reference_intake":  classReferenceIntake,
	"scoop":             classScoop,
	"serving":           classServing,
	"serving_after_per": classServingAfterPer,
	"serving_count":     classServingCount,
	"size":              classSize,
	"sub_nutrient":      classSubNutrient,
	"than":              classThan,
	"three":             classThree,
	"trailing_bound":    classTrailingBound,
	"two":               classTwo,
	"unusable_basis":    classUnusableBasis,
	"upper_bound":       classUpperBound,
	"with":              classWith,
	"within":            classWithin,
}

//go:embed vocabulary/*.txt
var vocabularyFiles embed.FS

var loadVocabulary = sync.OnceValue(buildVocabulary)

// buildVocabulary returns the classes of each word.
func buildVocabulary() *token.WordMap[tokenClass] {
	classes := new(token.WordMap[tokenClass])

	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		for _, phrase := range line.Phrases {
			tokens := token.Append(nil, phrase)

			class, isKnown := classBySection[line.Section]
			if !isKnown || len(tokens) != 1 {
				panic(fmt.Sprintf("nutrition vocabulary %s: expected one word in a known section, got %q in [%s]", line.Language, phrase, line.Section))
			}

			classes.Set(tokens[0].Text, classes.Get(tokens[0].Text)|class)
		}
	}

	return classes
}

type unit uint8

const (
	unitNone unit = iota
	unitGrams
	unitMilligrams
	unitOunces
	unitMilliliters
	unitKilocalories
	unitKilojoules
	unitPercent
	unitOther
)

package quantity

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// Class is a bitmask of the roles that a word can have.
type Class uint64

// The word classes.
const (
	// Words in a count.
	ClassPack      Class = 1 << iota // "3 pack", "pack of 3": multiplies the size
	ClassBox                         // "box of 12": an adjacent size may be that of the box or of one piece
	classContainer                   // "6 bottles"
	classBag                         // a container below minSachetCount, and a piece from it on
	classPiece                       // "12 pcs"
	ClassPill                        // its weight is a dose
	classPod                         // a coffee pod
	classTeaBag
	ClassSachet
	ClassBar
	classGel          // a softgel or an energy gel
	classSheet        // counted, but never weighed individually
	classSingularNoun // counted only from minSingularNounCount on: "60 tablet"
	classModifier     // may occur between a number and its noun
	classCountSuffix  // "12er", "3'lü"
	classDouble       // "twin pack"
	ClassSingle
	classUncounted // the number before it describes the product: "4 cheeses", "18ct gold"

	// Words next to a number.
	classConnector // "pack of 3", "6 bottles of 1 l"
	classEach      // "60 g each", "je 60 g"
	classTotal
	classNamePrefix // the following number is part of a name: "Omega 3", "size 4"
	classLimit      // the following measurement is not the content: "up to 5 kg", "per 100 g"
	classRate       // "5 g per serving"
	ClassDose       // "serving", "daily"
	ClassServings   // "30 servings"
	ClassNutrient
	ClassCapacity
	classRange // "250 to 500 g"
	classFree
	classPromotion // "buy 2"
	ClassRecurring
	ClassSubscription
	ClassDelivery
	ClassPeriod

	// Words that describe the product. The first five classes come from the head noun, which the caller determines.
	ClassLikelyDurable // the noun of a durable may be part of a name: "Mount Kenya Peaberry 250 g"
	ClassDurable       // neither its weight nor its volume is a net content
	ClassConsumable    // sold by net quantity
	ClassDrink
	ClassSupplement     // a substance such as magnesium, whose capsules are no coffee pods
	ClassEquipment      // a shop category for vessels and durables
	classWirelessDevice // a small number of G is a network generation: "phone 5g"
	classLiquid         // its ounces are fluid ounces
	classDrinkName      // a liquid, unless it is the flavor of a powder: "lemonade"
	classViscous        // its ounces may be either
	ClassShake          // a powder or a ready drink
	ClassDry            // overrides a liquid: "juice powder"
	ClassTea            // its bags and sachets are tea bags
	ClassProtein        // its sachets hold a whole shake
	ClassBundle         // a size is that of one part
	ClassAssortment     // may be a bundle: "stack", "gift"
	ClassSample
	ClassSizeWord // "large", "family"

	// Words in the name of an option or attribute.
	ClassContentLabel
	classNetLabel // a content label that has no other meaning
	ClassWeightLabel
	ClassCountLabel
	ClassIgnoredLabel
	ClassPackageLabel
	ClassDurableLabel // only durable goods have such an attribute

	// Words in a description.
	classContainsVerb
	classFiller      // "approximately", "a generous"
	classInstruction // begins a recipe, directions or a nutrition table
	classFoodContext // only food is described with it

	ClassAnySmallPiece = ClassPill | classPod | classTeaBag | ClassSachet
	ClassAnyPieceType  = ClassAnySmallPiece | ClassBar | classGel | classSheet
	classAnyCountable  = ClassPack | classContainer | classBag | classPiece | ClassAnyPieceType
)

// HasAny reports whether c has any class in mask.
func (c Class) HasAny(mask Class) bool {
	return c&mask != 0
}

var classesBySection = map[string]Class{
	"pack": ClassPack, "box": ClassBox, "container": classContainer, "bag": classBag, "piece": classPiece, "pill": ClassPill,
	"pod": classPod, "tea bag": classTeaBag, "sachet": ClassSachet, "bar": ClassBar, "gel": classGel, "sheet": classSheet,
	"singular noun": classSingularNoun, "modifier": classModifier, "count suffix": classCountSuffix, "double": classDouble,
	"single": ClassSingle, "uncounted": classUncounted,

	"connector": classConnector, "each": classEach, "total": classTotal, "name prefix": classNamePrefix, "limit": classLimit,
	"rate": classRate, "dose": ClassDose, "servings": ClassServings, "nutrient": ClassNutrient, "capacity": ClassCapacity,
	"range": classRange, "free": classFree, "promotion": classPromotion, "recurring": ClassRecurring,
	"subscription": ClassSubscription, "delivery": ClassDelivery, "period": ClassPeriod,

	"equipment": ClassEquipment, "wireless": classWirelessDevice, "liquid": classLiquid, "viscous": classViscous, "dry": ClassDry,
	"tea": ClassTea, "protein": ClassProtein, "bundle": ClassBundle, "assortment": ClassAssortment, "sample": ClassSample,
	"size word": ClassSizeWord, "drink name": classDrinkName, "shake": ClassShake,

	"content label": ClassContentLabel, "net label": ClassContentLabel | classNetLabel, "weight label": ClassWeightLabel,
	"count label": ClassCountLabel, "ignored label": ClassIgnoredLabel, "package label": ClassPackageLabel,
	"durable label": ClassDurableLabel,

	"contains verb": classContainsVerb, "filler": classFiller, "instruction": classInstruction, "food context": classFoodContext,
}

//go:embed vocabulary/*.txt
var vocabularyFiles embed.FS

// lexicon holds the words of all languages, in folded form.
type lexicon struct {
	classes       *token.Vocabulary[Class]
	units         token.WordMap[unitDefinition]
	numbers       token.WordMap[float64] // number words and fractions
	doseUnits     []string
	yearUnits     []string      // units that also abbreviate "year"
	servingsStems *substringSet // see MayStateServings
}

var loadVocabulary = sync.OnceValue(buildLexicon)

func buildLexicon() *lexicon {
	result := &lexicon{}
	wordsByClass := map[Class]string{}

	for section, phrases := range wordlist.GroupBySection(wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt")) {
		words := strings.Fields(textnorm.Fold(strings.Join(phrases, " ")))
		class := classesBySection[section]
		unit := unitsBySection[section]

		switch {
		case class != 0:
			wordsByClass[class] = strings.Join(words, " ")
		case unit.isKnown():
			for _, word := range words {
				result.units.Set(word, unit)
			}
		case section == "number":
			result.addNumbers(words)
		case section == "servings stem":
			result.servingsStems = newSubstringSet(phrases)
		case section == "dose unit":
			result.doseUnits = words
		case section == "year unit":
			result.yearUnits = words
		default:
			panic(fmt.Sprintf("load quantity vocabulary: unknown section %q", section))
		}
	}

	result.classes = token.NewVocabulary(wordsByClass)

	return result
}

// addNumbers adds entries of the form "half=0.5".
func (l *lexicon) addNumbers(entries []string) {
	for _, entry := range entries {
		word, text, _ := strings.Cut(entry, "=")

		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			panic(fmt.Sprintf("load quantity vocabulary: number %q: %v", entry, err))
		}

		l.numbers.Set(word, value)
	}
}

// ClassifyWords returns the union of the classes of the words in tokens.
func ClassifyWords(tokens token.List) Class {
	vocabulary := loadVocabulary()

	var classes Class
	for _, t := range tokens {
		classes |= vocabulary.classes.Classify(t.Text)
	}

	return classes
}

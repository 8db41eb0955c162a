package match

import (
	_ "embed"
	"encoding/json/v2"
	"fmt"
	"sync"
)

// feature is an index into a featureVector.
type feature uint8

// The features of two foods of one brand. Those from featureOmittedType on count the words that only one title has.
const (
	featureBias feature = iota

	featureEqualWords        // apart from descriptions
	featureWeightedOverlap   // the share of common words, in which a word counts less the more lines of the brand have it
	featureServingsAgreement // 1 if they are equal, -1 if they are far apart
	featureEqualFlavor
	featureMutualBest     // the margin by which each offer is the other's closest one of this size and flavor
	featureSimilarFlavors // of the lines of a mutually best pair
	featureConfirmedPair  // a mutually best pair has one size, and close prices or equal flavor ranges
	featureEqualPrice     // of a mutually best pair

	featureUnknownSize
	featureOmittedSpecification
	featureEmbellishedFlavor
	featurePriceGap
	featureCloserLine   // one of the shops has a line that is closer to the other's title
	featureCloserOffer  // and sells it in this size and flavor
	featureSubstitution // each title has a word that the other lacks
	featureExplanation  // a later segment of a title
	featureSubtitle     // an explanation that may also name an edition
	featureOtherForm    // two of capsules, softgels and tablets

	featureOmittedType // the other title names no product type
	featureBoilerplateWord
	featureEmphaticWord
	featureLeadingWord
	featureTrailingWord
	featureContrastiveWord // the shop that omits it writes it in another line of the brand

	// The features from here on need more evidence than a score; see hasUnconfirmedWord.
	featureTypeWord         // the other title names a product type as well
	featureFoodWord         // a food that may be a flavor, such as "espresso"
	featureTwoNames         // each title has a word of its own that is no description
	featureDoubtfulSubtitle // the flavors of the lines do not confirm it
	featureBareSubstance    // nothing but a product type confirms the pair
	featureCount
)

var featureNames = [featureCount]string{
	"bias", "equal_words", "weighted_overlap", "servings_agreement", "equal_flavor",
	"mutual_best", "similar_flavors", "confirmed_pair", "equal_price",
	"unknown_size", "omitted_specification", "embellished_flavor", "price_gap", "closer_line", "closer_offer", "substitution",
	"explanation", "subtitle", "other_form",
	"omitted_type", "boilerplate_word", "emphatic_word", "leading_word", "trailing_word", "contrastive_word",
	"type_word", "food_word", "two_names", "doubtful_subtitle", "bare_substance",
}

type featureVector [featureCount]float64

func (v *featureVector) set(index feature, isPresent bool) {
	v[index] = float64(countTrue(isPresent))
}

func (v *featureVector) computeDotProduct(other *featureVector) float64 {
	var sum float64
	for index, value := range v {
		sum += value * other[index]
	}

	return sum
}

// rewordingWeights is the output of TestTrainRewordingModel. A change requires a new Revision.
//
//go:embed rewording_weights.json
var rewordingWeights []byte

// rewordingModel is a logistic regression that estimates whether two titles name one product.
type rewordingModel struct {
	weights featureVector
	// observe receives each scored pair during training. It may be nil.
	observe func(a, b *offerRecord, features *featureVector)
}

var loadRewordingModel = sync.OnceValue(func() *rewordingModel {
	var weightsByName map[string]float64
	if err := json.Unmarshal(rewordingWeights, &weightsByName); err != nil {
		panic(fmt.Sprintf("decode rewording_weights.json: %v", err))
	}

	loaded := &rewordingModel{}
	for index, name := range featureNames {
		loaded.weights[index] = weightsByName[name]
	}

	return loaded
})

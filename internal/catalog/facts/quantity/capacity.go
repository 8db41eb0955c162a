package quantity

import (
	"embed"
	"fmt"
	"slices"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	grammar "github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// minVolumeFeatureCount is the number of features that make a volume a capacity. A water's bottle may be BPA-free too.
	minVolumeFeatureCount = 2
	// minOunceFeatureCount is higher, because ounces are usually a weight.
	minOunceFeatureCount = 3
	// maxFeatureTextBytes is the length of the description's text that is searched for features.
	maxFeatureTextBytes = 2048
)

//go:embed vocabulary
var vocabularyFiles embed.FS

// vesselPhrase is a feature of an empty vessel, or a word for a vessel's content. The zero value is neither.
type vesselPhrase struct {
	feature   string
	isContent bool
}

var loadVesselPhrases = sync.OnceValue(func() *token.PhraseMatcher[vesselPhrase] {
	matcher := new(token.PhraseMatcher[vesselPhrase])
	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		for _, phrase := range line.Phrases {
			switch line.Section {
			case "feature":
				matcher.MustAdd(phrase, vesselPhrase{feature: phrase})
			case "content":
				matcher.MustAdd(phrase, vesselPhrase{isContent: true})
			default:
				panic(fmt.Sprintf("vessel vocabulary %q: unknown section [%s]", line.Language, line.Section))
			}
		}
	}

	return matcher
})

// vesselEvidence collects the phrases of a product's texts.
type vesselEvidence struct {
	features   []string // distinct, and at most minOunceFeatureCount
	hasContent bool
}

func (e *vesselEvidence) addFeature(feature string) {
	if feature != "" && len(e.features) < minOunceFeatureCount && !slices.Contains(e.features, feature) {
		e.features = append(e.features, feature)
	}
}

func (e *vesselEvidence) addTokens(tokens token.List) {
	for index := 0; index < len(tokens) && !e.hasContent; index++ {
		phrase, _ := loadVesselPhrases().MatchLongest(tokens, index)
		e.addFeature(phrase.feature)
		e.hasContent = phrase.isContent
	}
}

// isEmptyVessel reports whether a product without a head noun states a capacity, as its features and tags show.
func (r *Resolver) isEmptyVessel(product *model.Product, titles *title.Product, description *htmldoc.Fragment) bool {
	if titles.Title.Head.Class != 0 || r.productClass.HasAny(grammar.ClassConsumable|grammar.ClassEquipment) {
		return false
	}

	size, isFound := findPossibleCapacity(titles)
	if !isFound {
		return false
	}

	var evidence vesselEvidence
	evidence.addTokens(titles.Title.Tokens)

	for _, variant := range titles.Variants {
		evidence.addTokens(variant.Tokens)
	}

	evidence.addTokens(token.Append(nil, description.ExtractPrefix(maxFeatureTextBytes)))

	if evidence.hasContent {
		return false
	}

	for _, label := range slices.Concat(product.Categories, product.Tags) {
		if r.titleParser.Parse(label, "").Head.Class.HasAny(title.Vessel | title.Accessory) {
			evidence.addFeature(label)
		}
	}

	if size.Unit == model.UnitMilliliter {
		return len(evidence.features) >= minVolumeFeatureCount
	}

	return len(evidence.features) >= minOunceFeatureCount
}

// findPossibleCapacity returns the size of the title, or else of the first variant, if one vessel could have it as its capacity.
func findPossibleCapacity(titles *title.Product) (size grammar.Size, isFound bool) {
	statement := titles.Title.Statement
	if len(statement.Sizes) == 0 && len(titles.Variants) > 0 {
		statement = titles.Variants[0].Statement
	}

	size = statement.FirstSize()
	if len(statement.Sizes) == 0 || max(size.Multiplier, statement.TotalCount()) > grammar.MaxSmallPackCount {
		return size, false
	}

	statement.RemoveCapacities(grammar.ClassEquipment)

	return size, len(statement.Sizes) == 0
}

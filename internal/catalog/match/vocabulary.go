package match

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// tokenClass is the role of a word in a product name.
type tokenClass uint8

const (
	classPlain     tokenClass = iota
	classIgnored              // does not identify the product
	classConnector            // is also ignored in a brand

	// Attributes that distinguish the variants of a product.
	classColor
	classFlavor
	classGrind
	classSize
	classMaterial

	classForm        // capsules, tablets or gummies
	classEdition     // distinguishes models with the same name, as "Pro" does
	classAccessory   // names an accessory for another product
	classCondition   // used or refurbished
	classAftermarket // says that the brand in the title did not make the product
	tokenClassCount
)

var classesBySection = map[string]tokenClass{
	"synonym": classPlain, "ignored": classIgnored, "connector": classConnector, "color": classColor, "grind": classGrind,
	"size": classSize, "material": classMaterial, "form": classForm, "edition": classEdition, "accessory": classAccessory,
	"condition": classCondition, "aftermarket": classAftermarket,
}

// term is a word in its canonical spelling, with its class.
type term struct {
	word   string
	class  tokenClass
	isNoun bool // it says what kind of thing the product is

	isDistinctive     bool // a food with it is another product than one without it
	isIngredient      bool // it follows a "with" or a "+", or is a food that may be a flavor
	isAppended        bool // it follows the size or the first segment of the title
	isDescriptive     bool // retailers add it to the title of a food
	precedesConnector bool // it is the "Zinc" of "Zinc & Iron"
	followsBrand      bool // it is the next word after the brand
	isSpecification   bool // a ratio or the name of a series, which shops omit as they do a strength
	isExplanation     bool // it is in a phrase that a separator or a size divides from the name
}

//go:embed vocabulary
var vocabularyFiles embed.FS

// vocabulary holds folded words.
type vocabulary struct {
	terms             map[string]term
	modelSuffixes     map[string]string // the canonical spelling of each
	shortFlavors      map[string]string // what shops shorten each flavor to
	vitaminLetters    map[string]string // the Latin letter of each Cyrillic or Greek one
	skuPrefixes       []string
	placeholderBrands []string
	legalForms        []string

	descriptivePhrases map[string][]string // by each of their words
	isDistinctive      map[string]bool
	isSecondFlavor     map[string]bool
	isPillKind         map[string]bool
	packageKinds       map[string]packageKinds
	abbreviations      map[string][]string
	embellishments     []string
	intensifiers       []string
	specialSizes       []string
	bulkForms          []string
	pieceWords         []string
	countUnits         []string
	tradeQualifiers    []string
	proteinWords       []string
	gainerWords        []string
	emphaticWords      []string
	growerWords        []string
	genericVendorWords []string
	claimWords         []string
	seriesWords        []string
	benefitWords       []string
	assortmentWords    []string
	variantFillers     []string
	flavorNouns        []string
	implyingFlavors    map[string][]string // by the flavor that they imply
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	loaded := &vocabulary{
		terms:              map[string]term{},
		modelSuffixes:      map[string]string{},
		vitaminLetters:     map[string]string{},
		shortFlavors:       map[string]string{},
		descriptivePhrases: map[string][]string{},
		isDistinctive:      map[string]bool{},
		isPillKind:         map[string]bool{},
		isSecondFlavor:     map[string]bool{},
		packageKinds:       map[string]packageKinds{},
		abbreviations:      map[string][]string{},
		implyingFlavors:    map[string][]string{},
	}

	listsBySection := map[string]*[]string{
		"sku-prefix":        &loaded.skuPrefixes,
		"placeholder-brand": &loaded.placeholderBrands,
		"legal-form":        &loaded.legalForms,
		"embellishment":     &loaded.embellishments,
		"intensifier":       &loaded.intensifiers,
		"special-size":      &loaded.specialSizes,
		"bulk-form":         &loaded.bulkForms,
		"piece":             &loaded.pieceWords,
		"count-unit":        &loaded.countUnits,
		"trade-qualifier":   &loaded.tradeQualifiers,
		"protein":           &loaded.proteinWords,
		"gainer":            &loaded.gainerWords,
		"emphatic":          &loaded.emphaticWords,
		"grower":            &loaded.growerWords,
		"generic-vendor":    &loaded.genericVendorWords,
		"series":            &loaded.seriesWords,
		"claim":             &loaded.claimWords,
		"benefit":           &loaded.benefitWords,
		"assortment":        &loaded.assortmentWords,
		"variant-filler":    &loaded.variantFillers,
		"flavor-noun":       &loaded.flavorNouns,
	}

	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		for _, phrase := range line.Phrases {
			if list := listsBySection[line.Section]; list != nil {
				*list = append(*list, textnorm.Fold(phrase))
			} else {
				loaded.addWord(line, textnorm.Fold(phrase))
			}
		}
	}

	return loaded
})

func (v *vocabulary) addWord(line wordlist.Line, word string) {
	switch line.Section {
	case "model-suffix":
		v.modelSuffixes[word] = line.Phrases[0]
	case "vitamin-letter":
		v.vitaminLetters[word] = line.Phrases[0]
	case "short-flavor":
		v.shortFlavors[word] = line.Phrases[0]
	case "descriptive":
		for part := range strings.FieldsSeq(word) {
			v.descriptivePhrases[part] = append(v.descriptivePhrases[part], word)
		}
	case "pouch", "tub":
		v.packageKinds[word] = packageKindsBySection[line.Section]
	case "second-flavor":
		v.isSecondFlavor[word] = true
	case "distinctive":
		v.isDistinctive[word] = true
	case "pill-kind":
		v.isPillKind[word] = true
		v.isDistinctive[word] = true
	case "implied-flavor":
		v.implyingFlavors[line.Phrases[0]] = line.Phrases[1:]
	case "abbreviation":
		v.abbreviations[line.Phrases[0]] = line.Phrases[1:]
	default:
		class, ok := classesBySection[line.Section]
		if !ok {
			panic(fmt.Sprintf("load match vocabulary %q: unknown section [%s]", line.Language, line.Section))
		}

		v.terms[word] = term{word: line.Phrases[0], class: class}
	}
}

var (
	loadBenefitTerms       = sync.OnceValue(func() map[string]bool { return buildTermSet(loadVocabulary().benefitWords) })
	loadVariantFillerTerms = sync.OnceValue(func() map[string]bool { return buildTermSet(loadVocabulary().variantFillers) })
)

// buildTermSet returns words in the spelling of their terms.
func buildTermSet(words []string) map[string]bool {
	set := make(map[string]bool, len(words))
	for _, word := range words {
		set[lookupTerm(word).word] = true
	}

	return set
}

// lookupTerm returns the term of word. It reduces plurals, transliterated umlauts and the British "-sed" to a base form.
func lookupTerm(word string) term {
	terms := loadVocabulary().terms
	if t, ok := terms[word]; ok {
		return t
	}

	if len(word) > 3 && word[len(word)-1] == 's' && word[len(word)-2] != 's' {
		word = word[:len(word)-1]
		if t, ok := terms[word]; ok {
			return t
		}
	}

	if base, isBritish := strings.CutSuffix(word, "sed"); isBritish && len(base) > 4 {
		word = base + "zed"
	}

	return term{word: contractUmlauts(word)}
}

// contractUmlauts makes "mueller" equal to "muller", which is the folded form of "Müller".
func contractUmlauts(word string) string {
	for i := 1; i < len(word); i++ {
		if word[i] == 'e' && (word[i-1] == 'a' || word[i-1] == 'o' || word[i-1] == 'u') {
			return umlautContractor.Replace(word)
		}
	}

	return word
}

var umlautContractor = strings.NewReplacer("ae", "a", "oe", "o", "ue", "u")

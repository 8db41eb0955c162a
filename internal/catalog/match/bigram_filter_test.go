package match

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
)

func buildTestFeatures(titleText, variantName string) *offerFeatures {
	product := &productRecord{Title: titleText}
	newNameParser(new(title.Parser)).parseProduct(product)

	return (&offerRecord{Name: variantName, product: product}).getFeatures()
}

func TestBigramFilterAcceptsEachPartOfName(t *testing.T) {
	t.Parallel()

	for _, texts := range [][2]string{
		{"Zephyr Camera ZC-W150 Back", "Pack for QX-7700J"},
		{"Molkenprotein Müsli 1,5 kg", "Erdbeere / ganze Bohne"},
		{"Storm Whey", "Natural"},
		{"", "XL"},
	} {
		features := buildTestFeatures(texts[0], texts[1])

		words := append([]string{strings.ReplaceAll(string(features.tokenized), " ", ""), string(features.tokenized)}, features.modelNumbers...)
		for _, term := range features.terms {
			words = append(words, term.word)
		}

		for _, word := range words {
			if features.bigrams.rejectsWord(word) {
				t.Errorf("filter of %q rejects %q", texts, word)
			}
		}
	}
}

func TestBigramFilterRejectsAbsentWord(t *testing.T) {
	t.Parallel()

	if !buildTestFeatures("Storm Whey", "Mango").bigrams.rejectsWord("chocolate") {
		t.Error(`filter of "Storm Whey Mango" accepts "chocolate"`)
	}

	if new(bigramFilter).rejectsWord("chocolate") {
		t.Error(`the zero filter rejects "chocolate"`)
	}
}

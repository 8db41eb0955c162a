package bulk

import (
	"cmp"
	"html"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// A Corpus is the material from which a [Catalog] composes products. It is immutable.
type Corpus struct {
	titles     []title // sorted, so that neighbors have the same brand and similar subjects
	titleOrder []int   // a permutation of the indexes of titles
	shapes     []shape
	tags       []string
	text       *textModel
}

// title is a distinct product title and what it shows of its product.
type title struct {
	text, brand, category string
	words                 []string            // in lower case and escaped for HTML
	source                *storefront.Product // nil if only the title is known
}

// shape holds the proportions of a complete product.
type shape struct {
	optionSizes                        []int // the number of values of each option
	variantCount, imageCount, tagCount int
	layout                             []layoutSegment
}

// corpusSources are the inputs of newCorpus.
type corpusSources struct {
	titles           []string
	products         []storefront.Product // supply titles, brands and variants
	completeProducts []storefront.Product // supply shapes and tags
	descriptions     []string
}

// NewSyntheticCorpus returns a corpus of generated text, for machines without the data that [ReadCorpus] needs.
func NewSyntheticCorpus() *Corpus {
	const seedCount, productsPerSeed, completeProductsPerSeed = 50, 100, 4

	var sources corpusSources

	for seed := range uint64(seedCount) {
		products := GenerateProducts(seed, productsPerSeed)
		sources.products = append(sources.products, products...)
		sources.completeProducts = append(sources.completeProducts, products[:completeProductsPerSeed]...)
	}

	for _, product := range sources.completeProducts {
		sources.descriptions = append(sources.descriptions, product.Description)
	}

	return newCorpus(sources)
}

func newCorpus(sources corpusSources) *Corpus {
	corpus := &Corpus{titles: collectTitles(sources), text: newTextModel(sources.descriptions)}
	corpus.titleOrder = rand.New(rand.NewPCG(0, 0)).Perm(len(corpus.titles))

	for _, product := range sources.completeProducts {
		corpus.shapes = append(corpus.shapes, measureShape(product))
		corpus.tags = append(corpus.tags, product.Tags...)
	}

	return corpus
}

// collectTitles returns the sorted titles of sources, without those that differ only in case and punctuation.
func collectTitles(sources corpusSources) []title {
	var titles []title

	for i, product := range sources.products {
		titles = append(titles, title{text: product.Title, brand: product.Brand, category: product.Category, source: &sources.products[i]})
	}

	brands := newBrandDetector(sources.titles)
	for _, text := range sources.titles {
		titles = append(titles, title{text: text, brand: brands.detectBrand(text)})
	}

	isSeen := map[string]bool{}
	titles = slices.DeleteFunc(titles, func(t title) bool {
		slug := storefront.Slugify(t.text)
		isDuplicate := isSeen[slug]
		isSeen[slug] = true

		return isDuplicate || slug == ""
	})

	for i := range titles {
		t := &titles[i]
		t.category = cmp.Or(t.category, findHeadNoun(t.text))

		subject := cmp.Or(strings.TrimSpace(strings.TrimPrefix(t.text, t.brand)), t.text)
		t.words = strings.Fields(html.EscapeString(strings.ToLower(subject)))
	}

	slices.SortFunc(titles, func(a, b title) int { return strings.Compare(a.text, b.text) })

	return titles
}

func measureShape(product storefront.Product) shape {
	result := shape{variantCount: len(product.Variants), imageCount: len(product.Images), tagCount: len(product.Tags)}
	result.layout, _ = splitDescription(product.Description)

	for optionIndex := range product.Options {
		values := map[string]bool{}
		for _, variant := range product.Variants {
			values[variant.Values[optionIndex]] = true
		}

		result.optionSizes = append(result.optionSizes, len(values))
	}

	return result
}

// pickRelatedWord returns a word of a title near titleIndex.
func (c *Corpus) pickRelatedWord(random *rand.Rand, titleIndex int) string {
	const neighborCount = 200

	neighborIndex := titleIndex - neighborCount/2 + random.IntN(neighborCount)
	neighborIndex = min(max(neighborIndex, 0), len(c.titles)-1)

	return pickElement(random, c.titles[neighborIndex].words)
}

func pickElement[T any](random *rand.Rand, elements []T) T {
	return elements[random.IntN(len(elements))]
}

// Package bulk generates and serves large catalogs for benchmarks. Its statistics match 188 products of seven real
// Shopify shops, which average 6.2 KB of compact JSON, 5.5 variants, 3.9 images, 8 tags and 1.7 KB of description,
// with a gzip compression ratio of 7.5.
//
// [GenerateProducts] needs no data and invents its text. A [Catalog] composes shops that share items from real text.
package bulk

import (
	_ "embed" // for the common words
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const (
	rareWordCount = 50_000
	// stopWordCount is the number of words at the start of the vocabulary that titles do not use.
	stopWordCount = 27
	// boilerplateSentenceCount is the number of sentences that a shop repeats across products, such as shipping terms.
	boilerplateSentenceCount = 20
	// idStep is the granularity of the increments between generated IDs.
	idStep = 32_768
)

//go:embed words.txt
var commonWords string

// vocabulary returns words by descending frequency: English words, then synthetic words that represent names and jargon.
var vocabulary = sync.OnceValue(func() []string {
	words := strings.Fields(commonWords)
	syllables := strings.Fields(`ka lo mi ra ten vor su bel an dri po que zan ti mar el fo gu nis ha
		ber co lin sta ve ru dal im pe yo tor wen ci bra nu sel ok fi gra`)

	for i := range rareWordCount {
		var word strings.Builder
		for remaining := i + len(syllables); remaining > 0; remaining /= len(syllables) {
			word.WriteString(syllables[remaining%len(syllables)])
		}

		words = append(words, word.String())
	}

	return words
})

type generator struct {
	*rand.Rand
	wordRanks                       *rand.Zipf
	brands, categories, boilerplate []string
	imageDirectory                  string
	ids                             idSequence
}

// GenerateProducts returns productCount products. They are deterministic per seed; a larger productCount only appends.
func GenerateProducts(seed uint64, productCount int) []storefront.Product {
	random := rand.New(rand.NewPCG(seed, 0))
	maxWordRank := uint64(len(vocabulary()) - stopWordCount - 1)

	g := generator{Rand: random, wordRanks: rand.NewZipf(random, 1.15, 6, maxWordRank)}
	g.ids = newIDSequence(random)
	g.imageDirectory = generateImageDirectory(random)
	g.brands = generateSlice(8, func() string { return capitalizeWords(g.generateWords(2, stopWordCount+300)) })
	g.categories = generateSlice(12, func() string { return capitalizeWords(g.generateWords(1, stopWordCount)) })
	g.boilerplate = generateSlice(boilerplateSentenceCount, g.generateSentence)

	return generateSlice(productCount, g.generateProduct)
}

func generateSlice[T any](length int, next func() T) []T {
	values := make([]T, length)
	for i := range values {
		values[i] = next()
	}

	return values
}

// idSequence generates ascending IDs that resemble Shopify's.
type idSequence struct {
	random *rand.Rand
	lastID int64
}

func newIDSequence(random *rand.Rand) idSequence {
	return idSequence{random: random, lastID: 7_000_000_000_000 + random.Int64N(1_000_000_000_000)}
}

func (s *idSequence) generateID() int64 {
	s.lastID += idStep * (1 + s.random.Int64N(4))
	return s.lastID
}

func generateImageDirectory(random *rand.Rand) string {
	return fmt.Sprintf("/cdn/shop/s/files/1/%04d/%04d/files/", random.IntN(10_000), random.IntN(10_000))
}

func generateImagePath(random *rand.Rand, directory, name string) string {
	return fmt.Sprintf("%s%s_%08x.jpg?v=%d", directory, name, random.Uint32(), 1_700_000_000+random.IntN(50_000_000))
}

// generateWords returns wordCount random words, with word ranks offset by rankOffset to skip the most frequent ones.
func (g *generator) generateWords(wordCount, rankOffset int) string {
	allWords := vocabulary()
	words := generateSlice(wordCount, func() string {
		rank := rankOffset + int(g.wordRanks.Uint64())
		return allWords[rank%len(allWords)]
	})

	return strings.Join(words, " ")
}

func capitalizeWords(text string) string {
	words := strings.Fields(text)
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}

	return strings.Join(words, " ")
}

func (g *generator) generateSentence() string {
	return capitalizeWords(g.generateWords(1, 0)) + " " + g.generateWords(8+g.IntN(14), 0) + "."
}

func (g *generator) generateParagraph() string {
	switch g.IntN(5) {
	case 0:
		heading := g.generateWords(2, stopWordCount)
		sentence := g.generateSentence()
		boilerplate := pickElement(g.Rand, g.boilerplate)

		return "<ul>\n<li><strong>" + heading + ":</strong> " + sentence + "</li>\n<li>" + boilerplate + "</li>\n</ul>"
	case 1:
		return "<p>" + g.generateSentence() + " " + g.generateSentence() + "</p>"
	}

	return `<p><span style="font-weight: 400;">` + pickElement(g.Rand, g.boilerplate) + " " + pickElement(g.Rand, g.boilerplate) + "</span></p>"
}

func (g *generator) generateProduct() storefront.Product {
	product := storefront.Product{
		ID:          g.ids.generateID(),
		Title:       capitalizeWords(g.generateWords(3+g.IntN(4), stopWordCount)),
		Brand:       pickElement(g.Rand, g.brands),
		Category:    pickElement(g.Rand, g.categories),
		Description: strings.Join(generateSlice(2+g.IntN(13), g.generateParagraph), "\n"),
		Tags:        generateSlice(g.IntN(17), func() string { return g.generateWords(1+g.IntN(2), stopWordCount) }),
	}

	product.Handle = fmt.Sprint(storefront.Slugify(product.Title), "-", product.ID/idStep%100_000)
	product.Images = generateSlice(1+g.IntN(7), func() string { return generateImagePath(g.Rand, g.imageDirectory, product.Handle) })

	g.addVariants(&product)
	return product
}

var sizeSets = [][]string{
	{"250 g", "500 g", "1 kg"},
	{"12 oz", "2 lb", "5 lb"},
	{"S", "M", "L", "XL"},
	{"100g", "2 x 100g"},
}

// addVariants adds a single variant to 40% of products, and one variant per size and style to the others.
func (g *generator) addVariants(product *storefront.Product) {
	sizes := []string{""}
	styles := []string{""}

	if g.IntN(5) >= 2 {
		product.Options = []string{"Size", "Style"}
		sizes = sizeSets[g.IntN(len(sizeSets))]

		styles = generateSlice(1+g.IntN(5), func() string { return capitalizeWords(g.generateWords(1+g.IntN(2), stopWordCount)) })
		slices.Sort(styles)
		styles = slices.Compact(styles)
	}

	basePrice := 4 + g.Int64N(80)
	isDiscounted := g.IntN(5) == 0
	skuNumber := g.IntN(1_000_000)

	for sizeIndex, size := range sizes {
		for _, style := range styles {
			variant := storefront.Variant{
				ID:            g.ids.generateID(),
				Values:        []string{size, style}[:len(product.Options)],
				Price:         basePrice*int64(sizeIndex+1)*100 - 1,
				SKU:           fmt.Sprintf("SK%06d-%d", skuNumber, len(product.Variants)),
				SoldOut:       g.IntN(6) == 0,
				ShippingGrams: 300 * (sizeIndex + 1),
			}

			if isDiscounted {
				variant.CompareAtPrice = variant.Price + basePrice*25
			}

			product.Variants = append(product.Variants, variant)
		}
	}
}

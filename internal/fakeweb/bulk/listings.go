package bulk

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// These shares are assumptions, because the real catalogs have too few items in common to measure them.
const (
	copiedDescriptionShare = 0.5 // of all products: those with the maker's description, verbatim
	rewordedTitleShare     = 0.3 // of resold products
	makerSKUShare          = 0.3 // of shops
	maxPriceDeviation      = 0.15
)

const (
	discountedShare   = 0.2
	soldOutShare      = 1.0 / 6
	maxImageNameBytes = 20
	tagsPerShop       = 60
)

// seller lists items as the products of one shop.
type seller struct {
	idSequence
	corpus         *Corpus
	random         *rand.Rand
	seed           uint64
	name           string
	imageDirectory string
	tags           []string
	usesMakerSKUs  bool
}

func newSeller(corpus *Corpus, shopIndex int) *seller {
	random := newRandom(uint64(shopIndex), 0, listingStream)

	return &seller{
		idSequence:     newIDSequence(random),
		corpus:         corpus,
		random:         random,
		seed:           random.Uint64(),
		name:           FormatShopTitle(uint64(shopIndex)),
		imageDirectory: generateImageDirectory(random),
		tags:           generateSlice(tagsPerShop, func() string { return pickElement(random, corpus.tags) }),
		usesMakerSKUs:  random.Float64() < makerSKUShare,
	}
}

func (s *seller) listItem(source item, isResold bool) storefront.Product {
	product := storefront.Product{
		ID:          s.generateID(),
		Title:       source.title,
		Brand:       cmp.Or(source.brand, s.name), // Shopify's default vendor is the shop
		Category:    source.category,
		Description: s.describeItem(source),
		Tags:        s.generateTags(source),
		Options:     source.options,
		Variants:    s.listVariants(source),
	}

	if isResold && s.random.Float64() < rewordedTitleShare {
		product.Title = rewordTitle(s.random, source.title, source.brand)
	}

	slug := storefront.Slugify(product.Title)
	product.Handle = slug + "-" + strconv.FormatInt(product.ID/idStep%100_000, 10)

	imageName := slug[:min(len(slug), maxImageNameBytes)]
	product.Images = generateSlice(source.imageCount, func() string { return generateImagePath(s.random, s.imageDirectory, imageName) })

	return product
}

func (s *seller) describeItem(source item) string {
	if s.random.Float64() < copiedDescriptionShare {
		random := newRandom(uint64(source.number), 0, makerDescriptionStream)
		return s.corpus.composeDescription(random, source.layout, source.titleIndex, hashText(source.brand))
	}

	layout := pickElement(s.random, s.corpus.shapes).layout

	return s.corpus.composeDescription(s.random, layout, source.titleIndex, s.seed)
}

// generateTags mixes the shop's labels with words on the item's subject.
func (s *seller) generateTags(source item) []string {
	tags := generateSlice(source.tagCount, func() string {
		if s.random.IntN(3) == 0 {
			return storefront.Slugify(s.corpus.pickRelatedWord(s.random, source.titleIndex))
		}

		return pickElement(s.random, s.tags)
	})

	slices.Sort(tags)

	return slices.DeleteFunc(slices.Compact(tags), func(tag string) bool { return tag == "" })
}

// listVariants completes the variants of source in place.
func (s *seller) listVariants(source item) []storefront.Variant {
	priceFactor := 1 + maxPriceDeviation*(2*s.random.Float64()-1)
	isDiscounted := s.random.Float64() < discountedShare

	skuPrefix := fmt.Sprintf("SK%08d-", s.random.IntN(100_000_000))
	if s.usesMakerSKUs {
		skuPrefix = fmt.Sprintf("MP%08d-", source.number*7919%100_000_000)
	}

	for i := range source.variants {
		variant := &source.variants[i]
		variant.ID = s.generateID()
		variant.SKU = skuPrefix + strconv.Itoa(i)
		variant.Price = int64(float64(variant.Price)*priceFactor)/100*100 + 99
		variant.SoldOut = s.random.Float64() < soldOutShare
		variant.ShippingGrams = 300 * (1 + i%3)

		if isDiscounted {
			variant.CompareAtPrice = variant.Price * 5 / 4
		}
	}

	return source.variants
}

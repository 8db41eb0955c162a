package match

import (
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/title"
)

const (
	// maxGroupsPerKey bounds the candidates that one key yields. Later groups are not stored under it.
	maxGroupsPerKey = 64
	// maxModelNumberKeys limits a product's keys for the model numbers in its title, and separately those for its SKUs.
	maxModelNumberKeys = 3
	// maxWordKeyCount limits the keys for the words of a food's line.
	maxWordKeyCount = 4
	// maxStoredKeyWordCount allows for another shop omitting the first word of a line.
	maxStoredKeyWordCount = 2

	// The number of leading bytes of a brand and of a GTIN that form the prefix of their keys.
	brandPrefixLength = 6
	gtinPrefixLength  = 8

	// keysPerPrefix is the length of the range of keys with one prefix.
	keysPerPrefix = 1 << 32

	modelStemLength  = 6
	partNumberLength = 5
)

// makeKey puts the hash of prefix in the high 32 bits, so that the keys of one brand are a range of the database index.
func makeKey(prefix string, value signature) int64 {
	return int64(hashText(prefix))<<32 | int64(value)
}

func hashText(text string) signature {
	return signature(xxh3.HashString(text))
}

func (p *productRecord) hasSameKeyPrefix(other *productRecord) bool {
	return p.brand.keyPrefix == other.brand.keyPrefix
}

// makeUnbrandedPrefix returns the prefix of the keys of products whose title may begin with a brand that is not known yet.
func makeUnbrandedPrefix(titleStart string) string {
	return "?" + titleStart[:min(len(titleStart), brandPrefixLength)]
}

// getKeys returns the keys of the title, under which the product's group is stored.
func (p *productRecord) getKeys() []int64 {
	if p.cachedKeys == nil {
		p.cachedKeys = p.computeKeys()
	}

	return p.cachedKeys
}

func (p *productRecord) computeKeys() []int64 {
	keys := make([]int64, 0, 2)

	brandPrefix := p.brand.keyPrefix
	if brandPrefix != "" {
		keys = append(keys, makeKey(brandPrefix, p.line.complete))
	}

	if p.hasWordKeys() && p.line.withoutDescriptions != p.line.complete {
		keys = append(keys, makeKey(brandPrefix, p.line.withoutDescriptions))
	}

	// This key groups the products of one shop, and finds them when their brand becomes known.
	if brandPrefix == "" || p.BrandRole == brandGuessed || p.BrandRole == brandOfShop && !mentionsBrand(p, p) {
		titleStart := contractUmlauts(tokenizedText(strings.Replace(string(p.title.tokenized), " the ", " ", 1)).firstToken())
		lineInShop := p.line.complete + hashText(strconv.FormatInt(p.ShopID, 10))
		keys = append(keys, makeKey(makeUnbrandedPrefix(titleStart), lineInShop))

		if trailing, ok := findTrailingCandidate(p.Title); ok {
			keys = append(keys, makeKey(makeUnbrandedPrefix(contractUmlauts(trailing.words[0])), lineInShop))
		} else if ending, ok := findFinalCandidate(p.Title); ok && p.title.modelNumbers == nil && !p.title.head.HasAny(title.Durable) {
			keys = append(keys, makeKey(makeUnbrandedPrefix(contractUmlauts(ending.words[0])), lineInShop))
		}

		// Such a product is also found when a word inside its title becomes a brand.
		if p.BrandInTitle == "" && p.MayBeFood {
			for _, word := range p.line.keyWords {
				keys = append(keys, makeKey(makeUnbrandedPrefix(word), lineInShop))
			}
		}
	}

	if p.HasCompanyVendor {
		keys = p.appendCompanyKeys(keys)
	}

	modelNumbers := p.title.modelNumbers
	for _, modelNumber := range modelNumbers[max(len(modelNumbers)-maxModelNumberKeys, 0):] {
		stem := extractModelStem(modelNumber)
		if len(modelNumber) >= minDistinctiveModelLength-1 {
			keys = append(keys, makeKey(stem, 0))
		}

		keys = append(keys, makeKey(p.getMakerPrefix(), hashText(stem)))

		// The vendor field may hold a wholesaler, while the title begins with the maker.
		if p.getFirstWordPrefix() != p.getMakerPrefix() {
			keys = append(keys, makeKey(p.getFirstWordPrefix(), hashText(stem)))
		}
	}

	for _, word := range p.listStoredKeyWords() {
		keys = append(keys, makeKey(p.getMakerPrefix(), hashText(word)))
	}

	return keys
}

// appendStoredKeys appends the keys of the title, under which the product's group is stored. offers are its sampled ones.
func (p *productRecord) appendStoredKeys(keys []groupKey, offers []*offerRecord) []groupKey {
	for _, key := range p.listWordKeys() {
		keys = append(keys, groupKey{key: key, sketch: universalSketch})
	}

	// The keys of the title end with those for single words. The others are selective without a sketch.
	titleKeys := p.getKeys()
	firstWordIndex := len(titleKeys) - len(p.listStoredKeyWords())
	keySketch := universalSketch

	for i, key := range titleKeys {
		if i == firstWordIndex {
			keySketch = p.computeSketch(offers)
		}

		keys = append(keys, groupKey{key: key, sketch: keySketch})
	}

	return keys
}

// listStoredKeyWords returns the words by which a title without the product's model number finds it.
func (p *productRecord) listStoredKeyWords() []string {
	words := p.line.keyWords

	switch {
	case len(p.title.modelNumbers)+len(p.title.compatibleModelNumbers) > 0:
		return words[:min(len(words), maxStoredKeyWordCount)]
	case p.hasThirdPartyBrand() && p.mayBeHardware():
		return words[:min(len(words), 1)]
	}

	return nil
}

// hasWordKeys reports whether the product may be a food of a known brand.
func (p *productRecord) hasWordKeys() bool {
	if p.brand.core == "" || p.title.head.HasAny(title.Durable|title.Cosmetic) {
		return false
	}

	return p.MayBeFood || p.title.head.HasAny(title.Consumable) || p.title.forms != nil || p.title.statesBenefit()
}

// listWordKeys returns the keys that the rewordings of a food's title are likely to have in common.
func (p *productRecord) listWordKeys() []int64 {
	if !p.hasWordKeys() {
		return nil
	}

	stems := p.line.stems[:min(len(p.line.stems), maxWordKeyCount)]
	keys := make([]int64, len(stems))

	for i, stem := range stems {
		keys[i] = makeKey(p.brand.keyPrefix, hashText("~"+stem))
	}

	return keys
}

// mayBeHardware reports whether the product may be a manufacturer's model, whose title each shop words in its own way.
func (p *productRecord) mayBeHardware() bool {
	if p.title.modelNumbers != nil {
		return true
	}

	isOtherGoods := p.title.head.HasAny(title.Consumable|title.Cosmetic) || p.title.forms != nil

	return p.OfferCount == 1 && !isOtherGoods
}

// getMakerPrefix falls back on the first word of the title, which is usually the maker of a product with a model number.
func (p *productRecord) getMakerPrefix() string {
	if p.hasThirdPartyBrand() {
		return p.brand.keyPrefix
	}

	return p.getFirstWordPrefix()
}

func (p *productRecord) getFirstWordPrefix() string {
	firstToken := p.title.tokenized.firstToken()
	return firstToken[:min(len(firstToken), brandPrefixLength)]
}

// appendOfferKeys appends the keys of the offer's identifiers.
func (o *offerRecord) appendOfferKeys(keys []int64) []int64 {
	if o.GTIN != "" {
		keys = append(keys, makeGTINKey(o.GTIN))
	}

	if o.SKU != "" && o.product.hasThirdPartyBrand() && o.product.OfferCount <= maxModelNumberKeys {
		keys = append(keys, makeKey(o.product.getMakerPrefix(), hashText(extractModelStem(o.SKU))))
	}

	return keys
}

func (o *offerRecord) appendStoredKeys(keys []groupKey) []groupKey {
	var buffer [2]int64
	for _, key := range o.appendOfferKeys(buffer[:0]) {
		keys = append(keys, groupKey{key: key, sketch: universalSketch})
	}

	return keys
}

func makeGTINKey(gtin string) int64 {
	return makeKey(gtin[:gtinPrefixLength], hashText(gtin))
}

// listSearchKeys returns all keys under which the candidates of a product's offers may be stored.
func listSearchKeys(product *productRecord, offers []*offerRecord) []int64 {
	keys := append(make([]int64, 0, 16), product.getKeys()...)
	keys = product.appendSearchKeys(keys)

	for _, offer := range offers {
		keys = offer.appendSearchKeys(keys)
	}

	slices.Sort(keys)

	return slices.Compact(keys)
}

// appendSearchKeys appends the keys of titles that have a model number which the product lacks, that have as a variant
// what its title names, or whose flavor the parser has not recognized.
func (p *productRecord) appendSearchKeys(keys []int64) []int64 {
	if p.mayBeHardware() && (!p.isSoleSeller || !p.hasThirdPartyBrand()) {
		for _, word := range p.line.keyWords {
			keys = append(keys, makeKey(p.getMakerPrefix(), hashText(word)))
		}
	}

	brandPrefix := p.brand.keyPrefix
	if brandPrefix == "" || p.isSoleSeller {
		return keys
	}

	keys = append(keys, makeKey(brandPrefix, p.line.withoutDescriptions))

	for _, prefix := range p.line.prefixes {
		keys = append(keys, makeKey(brandPrefix, prefix))
	}

	return append(keys, makeKey(brandPrefix, p.line.complete+p.line.variantWords))
}

// appendSearchKeys appends the keys of the offer's identifiers, and that of a title which includes its variant name.
func (o *offerRecord) appendSearchKeys(keys []int64) []int64 {
	keys = o.appendOfferKeys(keys)

	product := o.product
	if brandPrefix := product.brand.keyPrefix; brandPrefix != "" && o.Name != "" && !product.isSoleSeller {
		keys = append(keys, makeKey(brandPrefix, product.line.complete+product.parser.parseVariant(o.Name).sumLineWords()))
	}

	return keys
}

// sumLineWords returns the signature of those parts of a variant's name that may be read as the line in a title.
func (n *parsedName) sumLineWords() signature {
	sum := n.sumCodes()
	for _, t := range n.terms {
		if t.class == classFlavor || !isVariantClass(t.class) {
			sum += computeSignature(t.word)
		}
	}

	return sum
}

// extractModelStem returns the part of a model number that shops do not alter: the six characters up to the end of its
// longest digit run. A run of exactly five digits is a part number by itself.
func extractModelStem(modelNumber string) string {
	digits := findLongestDigitRun(modelNumber)
	if len(digits) == partNumberLength {
		return strings.TrimLeft(digits, "0")
	}

	end := len(modelNumber)
	if len(digits) > 1 {
		end = strings.Index(modelNumber, digits) + len(digits)
	}

	start := max(end-modelStemLength, 0)

	return strings.TrimLeft(modelNumber[start:end], "0")
}

package match

import "slices"

// A word is boilerplate if a shop writes it for minBoilerplateBrandCount brands and in minBoilerplateShare of its lines.
const (
	minBoilerplateBrandCount = 3
	minBoilerplateShare      = 0.05
)

// shopUsage describes the words of one shop's titles, of which it counts one for each line.
// It is compact, because a pass keeps one for each shop of a large backlog.
type shopUsage struct {
	lineCount        int
	multiBrandWords  []signature // sorted; the hashes of the words in the titles of two or more brands
	boilerplateWords []signature // sorted
}

// wordUsage counts the titles of one shop that have a word.
type wordUsage struct {
	lineCount  int32
	brandCount int32                               // at most minBoilerplateBrandCount
	brands     [minBoilerplateBrandCount]signature // the hashes of their key prefixes
}

// getShopUsage prefers the recorded usage of a shop if it covers more lines than the batch does.
func (r *rangeIndex) getShopUsage(shopID int64) *shopUsage {
	shop := r.getShopRange(shopID)
	if shop.usage != nil {
		return shop.usage
	}

	products := make([]*productRecord, len(shop.offers))
	for i, offer := range shop.offers {
		products[i] = offer.product
	}

	shop.usage = selectShopUsage(computeShopUsage(products), r.recordedUsage[shopID])

	return shop.usage
}

// recordShopUsage keeps the usage of each shop for later batches of the pass, which may hold few of its titles.
func (b *matchBatch) recordShopUsage() {
	productsByShop := map[int64][]*productRecord{}
	for _, product := range b.pendingProducts {
		productsByShop[product.ShopID] = append(productsByShop[product.ShopID], product.productRecord)
	}

	for shopID, products := range productsByShop {
		b.usageByShop[shopID] = selectShopUsage(computeShopUsage(products), b.usageByShop[shopID])
	}
}

// selectShopUsage returns the usage that covers more lines. recorded may be nil.
func selectShopUsage(computed, recorded *shopUsage) *shopUsage {
	if recorded != nil && recorded.lineCount > computed.lineCount {
		return recorded
	}

	return computed
}

func computeShopUsage(products []*productRecord) *shopUsage {
	words := map[signature]wordUsage{}
	isCounted := map[int64]bool{}

	for _, product := range products {
		if lineKey := makeKey(product.brand.keyPrefix, product.line.withoutDescriptions); !isCounted[lineKey] {
			isCounted[lineKey] = true
			countWords(words, product)
		}
	}

	usage := &shopUsage{lineCount: len(isCounted)}
	for hash, word := range words {
		if word.brandCount > 1 {
			usage.multiBrandWords = append(usage.multiBrandWords, hash)
		}

		if word.brandCount >= minBoilerplateBrandCount && float64(word.lineCount) >= minBoilerplateShare*float64(usage.lineCount) {
			usage.boilerplateWords = append(usage.boilerplateWords, hash)
		}
	}

	slices.Sort(usage.multiBrandWords)
	slices.Sort(usage.boilerplateWords)

	return usage
}

// countWords adds the title of product to words.
func countWords(words map[signature]wordUsage, product *productRecord) {
	brand := hashText(product.brand.keyPrefix)

	for _, t := range product.title.terms {
		hash := hashText(t.word)
		usage := words[hash]
		usage.lineCount++

		if usage.brandCount < minBoilerplateBrandCount && !slices.Contains(usage.brands[:usage.brandCount], brand) {
			usage.brands[usage.brandCount] = brand
			usage.brandCount++
		}

		words[hash] = usage
	}
}

func (u *shopUsage) isMultiBrandWord(word string) bool {
	_, ok := slices.BinarySearch(u.multiBrandWords, hashText(word))
	return ok
}

func (u *shopUsage) isBoilerplate(word string) bool {
	_, ok := slices.BinarySearch(u.boilerplateWords, hashText(word))
	return ok
}

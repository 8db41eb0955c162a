package bulk

import (
	"math/rand/v2"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const (
	// resaleShare is the probability that a product is an item of an earlier shop. It leaves four fifths of the items
	// in one or two shops.
	resaleShare = 0.55
	// maxShopsPerItem limits the number of shops that sell one item.
	maxShopsPerItem = 100
	// One product in bestsellerInterval is an item that maxShopsPerItem consecutive shops sell.
	bestsellerInterval = 200
)

// Streams separate the random numbers of different purposes.
const (
	assortmentStream = iota + 1
	itemStream
	listingStream
	makerDescriptionStream
	boilerplateStream
	nameStream
)

// newRandom returns a generator that depends only on its arguments.
func newRandom(first, second uint64, stream int) *rand.Rand {
	const oddMultiplier = 0x9e3779b97f4a7c15 // spreads consecutive seeds

	return rand.New(rand.NewPCG((first+1)*oddMultiplier, (second<<8|uint64(stream))*oddMultiplier))
}

// CatalogOptions are the size of a [Catalog]. A larger ShopCount only appends shops.
type CatalogOptions struct {
	ShopCount, ProductsPerShop int
	// HasSharedRange makes shops resell each other's items. Otherwise each item is in one shop.
	HasSharedRange bool
}

// A Catalog generates the products of many shops deterministically, one shop at a time. It is safe for concurrent use.
//
// An item is what a maker sells, and a product is one shop's listing of it. Resellers choose items in proportion to
// the number of shops that already sell them, which yields a power law.
type Catalog struct {
	CatalogOptions
	corpus *Corpus

	itemNumbers      []int32 // of all products, shop by shop
	firstItemNumbers []int32 // by shop, the lowest number that no earlier shop sells
}

// NewCatalog distributes items over the shops.
func NewCatalog(corpus *Corpus, options CatalogOptions) *Catalog {
	catalog := &Catalog{CatalogOptions: options, corpus: corpus}
	random := newRandom(0, 0, assortmentStream)

	type itemUsage struct{ shopCount, lastShopIndex int }

	var usages []itemUsage // by item number

	for shopIndex := range options.ShopCount {
		catalog.firstItemNumbers = append(catalog.firstItemNumbers, int32(len(usages)))

		for productIndex := range options.ProductsPerShop {
			number, isResold := catalog.pickResoldItem(random, shopIndex, productIndex)
			if !isResold || usages[number].shopCount == maxShopsPerItem || usages[number].lastShopIndex == shopIndex {
				number = int32(len(usages))
				usages = append(usages, itemUsage{})
			}

			usages[number] = itemUsage{shopCount: usages[number].shopCount + 1, lastShopIndex: shopIndex}
			catalog.itemNumbers = append(catalog.itemNumbers, number)
		}
	}

	return catalog
}

// pickResoldItem returns an item of an earlier shop, or false if the product is to be a new item.
func (c *Catalog) pickResoldItem(random *rand.Rand, shopIndex, productIndex int) (int32, bool) {
	if !c.HasSharedRange || shopIndex == 0 {
		return 0, false
	}

	if productIndex%bestsellerInterval == 0 {
		return c.ListItemNumbers(shopIndex - 1)[productIndex], true
	}

	earlierIndex := random.IntN(c.ProductsPerShop)
	number := c.ListItemNumbers(random.IntN(shopIndex))[earlierIndex]

	return number, earlierIndex%bestsellerInterval != 0 && random.Float64() < resaleShare
}

// ListItemNumbers returns the item of each product of a shop. Products with equal numbers are the same item.
func (c *Catalog) ListItemNumbers(shopIndex int) []int32 {
	return c.itemNumbers[shopIndex*c.ProductsPerShop:][:c.ProductsPerShop]
}

// GenerateProducts returns the products of a shop.
func (c *Catalog) GenerateProducts(shopIndex int) []storefront.Product {
	seller := newSeller(c.corpus, shopIndex)
	products := make([]storefront.Product, c.ProductsPerShop)

	for i, number := range c.ListItemNumbers(shopIndex) {
		isResold := number < c.firstItemNumbers[shopIndex]
		products[i] = seller.listItem(c.corpus.generateItem(int(number)), isResold)
	}

	return products
}

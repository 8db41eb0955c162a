package identity

import (
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// Product contains the attributes that identify a stored or observed product.
type Product struct {
	id, title  string
	link, slug string
	isListed   bool
	skus       []string
	// independentSKUs omits SKUs that repeat the variant's ID, as those of a feed do, since they move with the ID.
	independentSKUs []string
	prices          []model.Amount
}

// NewObservedProduct returns the identity of a product in the shop's list.
func NewObservedProduct(product *model.Product) Product {
	result := newProduct(product.ID, product.Title, product.URL)
	for i := range product.Variants {
		result.addVariant(&product.Variants[i])
	}

	return result
}

// NewStoredProduct returns the identity of a stored product.
func NewStoredProduct(listing *model.Listing) Product {
	result := newProduct(listing.ID, listing.Title, listing.URL)
	result.isListed = listing.IsListed()

	offers := listing.Offers
	if result.isListed {
		offers = listing.ListedOffers()
	}

	for i := range offers {
		result.addVariant(&offers[i].Variant)
	}

	return result
}

func newProduct(id, title, rawURL string) Product {
	link, slug := parseLink(rawURL)
	return Product{id: id, title: normalizeName(title), link: link, slug: slug}
}

func (p *Product) addVariant(variant *model.Variant) {
	p.prices = append(p.prices, variant.Price)

	if variant.SKU != "" {
		p.skus = append(p.skus, variant.SKU)
	}

	if hasIndependentSKU(variant) {
		p.independentSKUs = append(p.independentSKUs, variant.SKU)
	}
}

func hasIndependentSKU(variant *model.Variant) bool {
	return variant.SKU != "" && variant.SKU != variant.ID
}

// ListKeys returns the keys of which two products share at least one if PairProducts can pair them.
func (p *Product) ListKeys() []string { return append([]string{p.id, p.slug, p.title}, p.skus...) }

// IsCertainlySame reports whether observed, which has the ID of stored, is that product whatever else the shop lists.
func IsCertainlySame(stored *model.Listing, observed *model.Product) bool {
	return stored.URL == observed.URL && stored.Title == observed.Title
}

// IsSameProduct reports whether two products with the same ID are the same, without regard to any others.
func IsSameProduct(first, second Product) bool {
	return len(PairProducts([]Product{first}, []Product{second}, Evidence{})) == 1
}

// Evidence is what a crawl knows beyond the products themselves.
type Evidence struct {
	// HasPlatformChanged makes a unique title sufficient, since a migration may replace all other attributes.
	HasPlatformChanged bool
	// IsListPartial means that a listed stored product may still exist under its own ID.
	IsListPartial bool
}

// PairProducts returns the index in stored for each index in observed that is the same product.
// stored must not contain the products that the crawl has already recognized.
func PairProducts(stored, observed []Product, evidence Evidence) map[int]int {
	matcher := productMatcher{storedTitles: map[string]bool{}}
	for i := range stored {
		matcher.storedTitles[stored[i].title] = true
	}

	rules := []rule[Product]{
		{listLinkAndTitle, acceptAny[Product]},
		{listSKUs, hasSameTitle},
		{listSKUs, matcher.hasSameLinkOrID},
		{listSlugAndTitle, hasNoSKUConflict},
		{listSKUs, matcher.hasSimilarTitle},
		{listLink, matcher.isSameAtLink},
		{listID, matcher.isSameWithID},
	}

	if evidence.HasPlatformChanged {
		rules = append(rules, rule[Product]{listTitle, hasNoSKUConflict})
	}

	pairs := pairRecords(stored, observed, rules, func(product *Product) bool { return product.isListed })

	if evidence.IsListPartial && !evidence.HasPlatformChanged {
		deleteUnconfirmedPairs(pairs, stored, observed)
	}

	return pairs
}

// deleteUnconfirmedPairs deletes the pairs whose stored product may be on a page that was not read.
// That is excluded if an observed product has its ID or its link.
func deleteUnconfirmedPairs(pairs map[int]int, stored, observed []Product) {
	observedIDs := make(map[string]bool, len(observed))
	for i := range observed {
		observedIDs[observed[i].id] = true
	}

	for observedIndex, storedIndex := range pairs {
		product := &stored[storedIndex]
		if product.isListed && !observedIDs[product.id] && product.link != observed[observedIndex].link {
			delete(pairs, observedIndex)
		}
	}
}

func listID(product *Product) []string    { return []string{product.id} }
func listLink(product *Product) []string  { return []string{product.link} }
func listTitle(product *Product) []string { return []string{product.title} }
func listSKUs(product *Product) []string  { return product.skus }

func listLinkAndTitle(product *Product) []string {
	return []string{product.link + "\n" + product.title}
}

func listSlugAndTitle(product *Product) []string {
	return []string{product.slug + "\n" + product.title}
}

func hasSameTitle(stored, observed *Product) bool { return stored.title == observed.title }

func hasNoSKUConflict(stored, observed *Product) bool {
	return len(stored.independentSKUs) == 0 || len(observed.independentSKUs) == 0 || sharesIndependentSKU(stored, observed)
}

func sharesIndependentSKU(stored, observed *Product) bool {
	storedSKUs := make(map[string]bool, len(stored.independentSKUs))
	for _, sku := range stored.independentSKUs {
		storedSKUs[sku] = true
	}

	return slices.ContainsFunc(observed.independentSKUs, func(sku string) bool { return storedSKUs[sku] })
}

// productMatcher contains the rules that permit a changed title.
type productMatcher struct {
	storedTitles map[string]bool
}

// hasOtherProductTitle reports whether observed has the title of a stored product other than stored.
func (m productMatcher) hasOtherProductTitle(stored, observed *Product) bool {
	return stored.title != observed.title && m.storedTitles[observed.title]
}

func (m productMatcher) hasSimilarTitle(stored, observed *Product) bool {
	hasWords := stored.title != "" && observed.title != ""
	return hasWords && isSimilarName(stored.title, observed.title) && !m.hasOtherProductTitle(stored, observed)
}

// hasSameLinkOrID decides on products that share a SKU.
func (m productMatcher) hasSameLinkOrID(stored, observed *Product) bool {
	isSameID := stored.id == observed.id && sharesIndependentSKU(stored, observed)
	return (isSameID || stored.slug == observed.slug) && !m.hasOtherProductTitle(stored, observed)
}

// isSameAtLink decides on products that share a link.
func (m productMatcher) isSameAtLink(stored, observed *Product) bool {
	isSameID := stored.id == observed.id
	return m.hasSimilarTitle(stored, observed) && (isSameID || hasNoSKUConflict(stored, observed))
}

// isSameWithID decides on products that share an ID. Renaming a product often changes its link too, but not its prices.
func (m productMatcher) isSameWithID(stored, observed *Product) bool {
	if !hasNoSKUConflict(stored, observed) || m.hasOtherProductTitle(stored, observed) {
		return false
	}

	hasSamePrices := slices.Equal(stored.prices, observed.prices)

	return stored.slug == observed.slug || m.hasSimilarTitle(stored, observed) || hasSamePrices
}

// Package storefront serves a mutable catalog as a Shopify, WooCommerce, Big Cartel, Lightspeed, VTEX or plain HTML
// shop, and replays recorded responses of real shops.
package storefront

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// Info describes a shop.
type Info struct {
	Name, Description string
	// Language, Currency and Country default to en, USD and US.
	Language, Currency, Country string
	// Footer is the HTML of every page's footer.
	Footer string
	// FallbackHandler serves the paths that the platform handler does not serve, such as images.
	FallbackHandler http.Handler
}

// A Product has at least one variant. A [Shop] generates missing IDs and a missing Handle.
type Product struct {
	ID            int64
	Title, Handle string
	// Description is HTML. Details is HTML that appears only on the product page.
	Description, Details string
	Brand, Category      string
	Tags                 []string
	// Options names the attributes in which the variants differ, such as "Size". Without options, there is one variant.
	Options  []string
	Variants []Variant
	// Images are paths on the shop's host, or absolute URLs.
	Images      []string
	Rating      float64
	ReviewCount int
	// Hidden is WooCommerce's catalog visibility. Protected is the password protection of WooCommerce and Big Cartel.
	Hidden, Protected bool
	// Visibility is WooCommerce's visibility "catalog" or "search".
	Visibility string
}

// A Variant is a purchasable version of a product.
type Variant struct {
	ID int64
	// Values holds one value for each of the product's options.
	Values    []string
	SKU, GTIN string
	// Price and CompareAtPrice (0 if there is none) are in hundredths of the shop's currency.
	Price, CompareAtPrice int64
	SoldOut, Backorder    bool
	ShippingGrams         int
}

// NewSimpleProduct returns a product without options, whose only variant has the same ID.
func NewSimpleProduct(id int64, title string, price int64) Product {
	return Product{ID: id, Title: title, Variants: []Variant{{ID: id, Price: price}}}
}

// NewNumberedProducts returns count simple products. Product i, from 1, has ID i, title "Product i" and price i.00.
func NewNumberedProducts(count int) []Product {
	products := make([]Product, count)
	for i := range products {
		products[i] = NewSimpleProduct(int64(i+1), fmt.Sprint("Product ", i+1), int64(i+1)*100)
	}

	return products
}

// A Shop is a catalog that can be modified while it is served. Modifying an unknown ID panics.
type Shop struct {
	mu      sync.Mutex
	current snapshot
	lastID  int64
}

// A snapshot is the state of a shop at one version. It is immutable once a request has read it.
type snapshot struct {
	Info
	// products is in insertion order, oldest first.
	products []Product
	version  int
}

// New returns a shop that contains products.
func New(info Info, products ...Product) *Shop {
	info.Language = cmp.Or(info.Language, "en")
	info.Currency = cmp.Or(info.Currency, "USD")
	info.Country = cmp.Or(info.Country, "US")

	if info.FallbackHandler == nil {
		info.FallbackHandler = http.NotFoundHandler()
	}

	shop := &Shop{current: snapshot{Info: info}, lastID: 1_000_000}
	shop.Add(products...)

	return shop
}

func (s *Shop) snapshot() snapshot {
	s.mu.Lock()
	defer s.mu.Unlock()

	return s.current
}

func (s *Shop) updateSnapshot(update func(*snapshot)) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.current.products = slices.Clone(s.current.products)
	s.current.version++
	update(&s.current)
}

// Products returns the catalog, oldest first. The caller must not modify the result.
func (s *Shop) Products() []Product { return s.snapshot().products }

// Version returns the number of modifications.
func (s *Shop) Version() int { return s.snapshot().version }

// Add appends products as the newest entries of the catalog.
func (s *Shop) Add(products ...Product) {
	s.updateSnapshot(func(state *snapshot) { state.products = append(state.products, s.applyDefaults(products)...) })
}

// Replace atomically replaces the catalog with products. Without arguments, it empties the catalog.
func (s *Shop) Replace(products ...Product) {
	s.updateSnapshot(func(state *snapshot) { state.products = s.applyDefaults(products) })
}

func (s *Shop) applyDefaults(products []Product) []Product {
	products = slices.Clone(products)
	for i := range products {
		product := &products[i]
		s.assignID(&product.ID)

		if product.Handle == "" {
			product.Handle = fmt.Sprint(Slugify(product.Title), "-", product.ID)
		}

		product.Variants = slices.Clone(product.Variants)
		for j := range product.Variants {
			s.assignID(&product.Variants[j].ID)
		}
	}

	return products
}

func (s *Shop) assignID(id *int64) {
	if *id == 0 {
		s.lastID++
		*id = s.lastID
	}
}

// Remove deletes a product from the catalog.
func (s *Shop) Remove(productID int64) {
	s.updateSnapshot(func(state *snapshot) {
		i := state.findProductIndex(productID)
		state.products = slices.Delete(state.products, i, i+1)
	})
}

// UpdateProduct applies update to a product. update may modify the variants in place, but must replace other slices.
func (s *Shop) UpdateProduct(productID int64, update func(*Product)) {
	s.updateSnapshot(func(state *snapshot) {
		product := &state.products[state.findProductIndex(productID)]
		product.Variants = slices.Clone(product.Variants)
		update(product)
	})
}

// SetPrice sets a variant's price and compare-at price.
func (s *Shop) SetPrice(variantID, price, compareAtPrice int64) {
	s.updateVariant(variantID, func(variant *Variant) {
		variant.Price = price
		variant.CompareAtPrice = compareAtPrice
	})
}

// SetStock sets whether a variant is in stock.
func (s *Shop) SetStock(variantID int64, inStock bool) {
	s.updateVariant(variantID, func(variant *Variant) { variant.SoldOut = !inStock })
}

// SetCurrency changes the currency without converting the amounts.
func (s *Shop) SetCurrency(code string) {
	s.updateSnapshot(func(state *snapshot) { state.Currency = code })
}

func (s *Shop) updateVariant(id int64, update func(*Variant)) {
	s.updateSnapshot(func(state *snapshot) {
		for i := range state.products {
			product := &state.products[i]
			if j := slices.IndexFunc(product.Variants, func(v Variant) bool { return v.ID == id }); j >= 0 {
				product.Variants = slices.Clone(product.Variants)
				update(&product.Variants[j])

				return
			}
		}

		panic(fmt.Sprint("storefront: unknown variant ID ", id))
	})
}

func (s snapshot) findProductIndex(productID int64) int {
	i := slices.IndexFunc(s.products, func(p Product) bool { return p.ID == productID })
	if i < 0 {
		panic(fmt.Sprint("storefront: unknown product ID ", productID))
	}

	return i
}

// listOptionValues returns the distinct values of the option at optionIndex.
func (p Product) listOptionValues(optionIndex int) []string {
	var values []string
	for _, variant := range p.Variants {
		if !slices.Contains(values, variant.Values[optionIndex]) {
			values = append(values, variant.Values[optionIndex])
		}
	}

	return values
}

var transliterator = strings.NewReplacer("ä", "ae", "ö", "oe", "ü", "ue", "ß", "ss", "é", "e")

// Slugify converts title to a lowercase ASCII path segment.
func Slugify(title string) string {
	transliterated := transliterator.Replace(strings.ToLower(title))
	words := strings.FieldsFunc(transliterated, func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})

	return strings.Join(words, "-")
}

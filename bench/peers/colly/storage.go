package main

import (
	"database/sql"
	"strings"
	"sync"
	"time"
)

type priceState struct {
	price          string
	compareAtPrice string
	currency       string
	available      bool
}

type variantState struct {
	priceState
	title string
	sku   string
}

// shopState is the crawl state of one shop.
type shopState struct {
	id             int64
	origin         string
	pageNumber     int
	storedVariants map[int64]variantState // by variant ID
}

type storage struct {
	mutex          sync.Mutex // held from BEGIN to COMMIT, because all goroutines share one connection
	database       *sql.DB
	upsertProduct  *sql.Stmt
	replaceVariant *sql.Stmt
	insertHistory  *sql.Stmt
	now            int64
}

func newStorage(database *sql.DB) *storage {
	const upsertProductSQL = `INSERT INTO products VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
		title = excluded.title, url = excluded.url, brand = excluded.brand, category = excluded.category,
		tags = excluded.tags, images = excluded.images, options = excluded.options,
		description = excluded.description, seen_at = excluded.seen_at`

	return &storage{
		database:       database,
		upsertProduct:  must(database.Prepare(upsertProductSQL)),
		replaceVariant: must(database.Prepare(`REPLACE INTO variants VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)`)),
		insertHistory:  must(database.Prepare(`INSERT INTO history VALUES (?, ?, ?, ?, ?, ?, ?)`)),
		now:            time.Now().Unix(),
	}
}

// loadShop inserts the shop unless it exists, and loads its variants.
func (s *storage) loadShop(origin, name string) *shopState {
	shop := &shopState{origin: origin, storedVariants: map[int64]variantState{}}

	row := s.database.QueryRow(`INSERT INTO shops (name) VALUES (?) ON CONFLICT DO UPDATE SET name = name RETURNING id`, name)
	exitOnError(row.Scan(&shop.id))

	const variantsQuery = `SELECT id, title, sku, price, compare_at_price, currency, available FROM variants WHERE shop_id = ?`

	var variantID int64
	var state variantState

	rows := must(s.database.Query(variantsQuery, shop.id))
	for rows.Next() {
		exitOnError(rows.Scan(&variantID, &state.title, &state.sku, &state.price, &state.compareAtPrice, &state.currency, &state.available))
		shop.storedVariants[variantID] = state
	}

	exitOnError(rows.Err())

	return shop
}

func (s *storage) savePage(shop *shopState, products []shopifyProduct, currency string) {
	s.mutex.Lock()
	defer s.mutex.Unlock()

	must(s.database.Exec(`BEGIN`))

	for i := range products {
		s.saveProduct(shop, &products[i])
		s.saveVariants(shop, &products[i], currency)
	}

	must(s.database.Exec(`COMMIT`))
}

func (s *storage) saveProduct(shop *shopState, product *shopifyProduct) {
	imageURLs := make([]string, len(product.Images))
	for i, image := range product.Images {
		imageURLs[i] = image.URL
	}

	optionNames := make([]string, len(product.Options))
	for i, option := range product.Options {
		optionNames[i] = option.Name
	}

	must(s.upsertProduct.Exec(
		shop.id, product.ID, product.Title, shop.origin+"/products/"+product.Handle, product.Vendor, product.Type,
		strings.Join(product.Tags, "\n"), strings.Join(imageURLs, "\n"), strings.Join(optionNames, "\n"),
		product.BodyHTML, s.now))
}

func (s *storage) saveVariants(shop *shopState, product *shopifyProduct, currency string) {
	for _, variant := range product.Variants {
		previous := shop.storedVariants[variant.ID]
		current := variantState{
			title: variant.Title,
			sku:   variant.SKU,
			priceState: priceState{
				price:          variant.Price,
				compareAtPrice: variant.CompareAtPrice,
				currency:       currency,
				available:      variant.Available,
			},
		}

		if current != previous {
			must(s.replaceVariant.Exec(shop.id, variant.ID, product.ID, variant.Title, variant.SKU,
				variant.Price, variant.CompareAtPrice, currency, variant.Available))
		}

		if current.priceState != previous.priceState {
			must(s.insertHistory.Exec(shop.id, variant.ID, s.now,
				variant.Price, variant.CompareAtPrice, currency, variant.Available))
		}
	}
}

package main

import (
	"context"
	"database/sql"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const peerDatabaseName = "peer.db"

// digest is an order-independent checksum of rows.
type digest struct {
	RowCount int
	Sum      uint64
}

func (d *digest) addRow(cells ...string) {
	d.RowCount++
	d.Sum += xxh3.HashString(strings.Join(cells, "\x00"))
}

// contents summarizes what a crawler stored, or what the shops serve.
type contents struct {
	Products digest // shop, ID, title, brand, description
	History  digest // shop, product ID, variant ID, price, compare-at price, currency, stock
}

func computeExpectedContents(generator *bulk.Catalog) contents {
	var expected contents

	for shopIndex := range generator.ShopCount {
		shopName := formatShopName(shopIndex)

		for _, product := range generator.GenerateProducts(shopIndex) {
			productID := fmt.Sprint(product.ID)
			expected.Products.addRow(shopName, productID, product.Title, product.Brand, product.Description)

			for _, variant := range product.Variants {
				stock := "in"
				if variant.SoldOut {
					stock = "out"
				}

				price := formatCents(variant.Price)
				compareAtPrice := formatCents(variant.CompareAtPrice)
				expected.History.addRow(shopName, productID, fmt.Sprint(variant.ID), price, compareAtPrice, "USD", stock)
			}
		}
	}

	return expected
}

// formatCents returns a decimal amount, or "" for 0.
func formatCents(cents int64) string {
	if cents == 0 {
		return ""
	}

	return fmt.Sprintf("%d.%02d", cents/100, cents%100)
}

func readPeerContents(dataDirectory string) (contents, error) {
	const (
		productsQuery = `SELECT s.name, p.id, p.title, p.brand, coalesce(p.description, '')
			FROM products p JOIN shops s ON s.id = p.shop_id`
		historyQuery = `SELECT s.name, v.product_id, v.id, h.price, h.compare_at_price, h.currency, iif(h.available, 'in', 'out')
			FROM history h
			JOIN variants v ON (v.shop_id, v.id) = (h.shop_id, h.variant_id)
			JOIN shops s ON s.id = h.shop_id`
	)

	database, err := sql.Open("sqlite", filepath.Join(dataDirectory, peerDatabaseName))
	if err != nil {
		return contents{}, err
	}
	defer database.Close()

	products, err := digestQuery(database, productsQuery)
	if err != nil {
		return contents{}, fmt.Errorf("read products: %w", err)
	}

	history, err := digestQuery(database, historyQuery)
	if err != nil {
		return contents{}, fmt.Errorf("read history: %w", err)
	}

	return contents{Products: products, History: history}, nil
}

func digestQuery(database *sql.DB, query string) (digest, error) {
	rows, err := database.Query(query)
	if err != nil {
		return digest{}, err
	}
	defer rows.Close()

	columns, err := rows.Columns()
	if err != nil {
		return digest{}, err
	}

	cells := make([]string, len(columns))
	destinations := make([]any, len(columns))

	for i := range cells {
		destinations[i] = &cells[i]
	}

	var result digest
	for rows.Next() {
		if err := rows.Scan(destinations...); err != nil {
			return digest{}, err
		}

		result.addRow(cells...)
	}

	return result, rows.Err()
}

// readShopwrenContents migrates the database to the current format, so an older -binary cannot open it afterwards.
func (h *harness) readShopwrenContents(ctx context.Context, dataDirectory string) (contents, error) {
	history, err := h.digestHistoryExport(ctx, dataDirectory)
	if err != nil {
		return contents{}, err
	}

	// No export has descriptions, so products are read from the database.
	store, err := storage.Open(ctx, db.Options{Directory: dataDirectory})
	if err != nil {
		return contents{}, err
	}
	defer store.DB.Close()

	var products digest

	err = store.Catalog.ForEachListingBatch(ctx, nil, catalogstore.WithDescription, func(listings []*model.Listing) error {
		for _, listing := range listings {
			products.addRow(listing.Shop.Name, listing.ID, listing.Title, listing.Brand, listing.Description)
		}

		return nil
	})

	return contents{Products: products, History: history}, err
}

// historyRow is a row of "export history".
type historyRow struct {
	Shop           string `json:"shop"`
	ProductID      string `json:"product_id"`
	VariantID      string `json:"variant_id"`
	Price          string `json:"price"`
	CompareAtPrice string `json:"was"`
	Currency       string `json:"currency"`
	Stock          string `json:"stock"`
}

func (h *harness) digestHistoryExport(ctx context.Context, dataDirectory string) (digest, error) {
	var history digest

	command := h.newShopwrenCommand(ctx, dataDirectory, "export", "history")
	err := forEachOutputRow(command, func(row historyRow) {
		history.addRow(row.Shop, row.ProductID, row.VariantID, row.Price, row.CompareAtPrice, row.Currency, row.Stock)
	})

	return history, err
}

// forbidProductWrites adds triggers that fail any write to a product, its history or its facts.
func forbidProductWrites(dataDirectory string) error {
	const triggerFormat = `CREATE TRIGGER no_%[1]s_%[2]s BEFORE %[1]s ON %[2]s
		BEGIN SELECT raise(FAIL, 'an unchanged crawl wrote to %[2]s'); END`

	database, err := sql.Open("sqlite", filepath.Join(dataDirectory, db.SQLiteFileName))
	if err != nil {
		return err
	}
	defer database.Close()

	// A -binary with data format 12 or older names the table "stretches".
	var historyTable string

	row := database.QueryRow(`SELECT name FROM sqlite_schema WHERE name IN ('price_intervals', 'stretches')`)
	if err := row.Scan(&historyTable); err != nil {
		return fmt.Errorf("find the price history table: %w", err)
	}

	for _, table := range []string{"products", historyTable, "facts"} {
		for _, operation := range []string{"insert", "update", "delete"} {
			if _, err := database.Exec(fmt.Sprintf(triggerFormat, operation, table)); err != nil {
				return fmt.Errorf("create %s trigger on %s: %w", operation, table, err)
			}
		}
	}

	return nil
}

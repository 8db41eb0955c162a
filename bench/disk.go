package main

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shopwren/shopwren/internal/fakeweb/bulk"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/storage/db"
)

const maxBytesPerProduct = 3500

// diskUsage is the size of a data directory after a checkpoint. It includes the database's free pages.
type diskUsage struct{ databaseBytes, indexBytes int64 }

func (u diskUsage) computeTotal() int64 { return u.databaseBytes + u.indexBytes }

// runDisk measures the data directory of a default crawl of the realistic catalog, with its further markets.
func (h *harness) runDisk(ctx context.Context) error {
	generator, err := newGenerator(bulk.CatalogOptions{ShopCount: *shopsFlag, ProductsPerShop: *shopSizeFlag, HasSharedRange: true})
	if err != nil {
		return err
	}

	shops, err := h.startShopServer()
	if err != nil {
		return err
	}
	defer shops.Close()

	shopList := bytes.NewBufferString("shop,market\n")

	for shopIndex := range generator.ShopCount {
		origin := shops.addMultiMarketShop(generator, shopIndex)
		fmt.Fprintf(shopList, "%s,%s\n", origin, strings.Join(listCountries(shopIndex), " "))
	}

	dataDirectory := filepath.Join(h.tempDirectory, "disk")

	command := h.newShopwrenCommand(ctx, dataDirectory, "crawl", "--from", "-")
	command.Stdin = shopList
	shops.configureNetwork(command)

	if err := runCommand(command); err != nil {
		return err
	}

	productCount := generator.ShopCount * generator.ProductsPerShop

	rows, err := formatTableSizes(dataDirectory, productCount)
	if err != nil {
		return err
	}

	printTable(fmt.Sprintf("disk: bytes per product in the largest tables and their indexes, for %d products.", productCount), rows...)

	if err := printDiskGoal(dataDirectory, productCount); err != nil {
		return err
	}

	return os.RemoveAll(dataDirectory)
}

// addMultiMarketShop adds a shop that serves every market that is requested, and returns its origin.
func (s *shopServer) addMultiMarketShop(generator *bulk.Catalog, shopIndex int) string {
	info := storefront.Info{Name: bulk.FormatShopTitle(uint64(shopIndex))}
	handler := newMultiMarketShopify(storefront.New(info, generator.GenerateProducts(shopIndex)...))

	return s.AddSite(formatShopName(shopIndex), handler).URL()
}

func printDiskGoal(dataDirectory string, productCount int) error {
	usage, err := readDiskUsage(dataDirectory)
	if err != nil {
		return err
	}

	label := fmt.Sprintf("bytes of disk per product (database %d, search index %d)",
		usage.databaseBytes/int64(productCount), usage.indexBytes/int64(productCount))
	printMaxGoal(label, float64(usage.computeTotal()/int64(productCount)), maxBytesPerProduct)

	return nil
}

func readDiskUsage(dataDirectory string) (diskUsage, error) {
	databaseBytes, err := readDatabaseSize(dataDirectory)

	return diskUsage{databaseBytes: databaseBytes, indexBytes: computeDirectorySize(filepath.Join(dataDirectory, "index"))}, err
}

// readDatabaseSize returns the size that the file has once the write-ahead log is checkpointed.
func readDatabaseSize(dataDirectory string) (int64, error) {
	database, err := sql.Open("sqlite", filepath.Join(dataDirectory, db.SQLiteFileName))
	if err != nil {
		return 0, err
	}
	defer database.Close()

	var size int64

	row := database.QueryRow(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`)
	if err := row.Scan(&size); err != nil {
		return 0, fmt.Errorf("read the database size in %s: %w", dataDirectory, err)
	}

	return size, nil
}

// formatTableSizes returns a row for each table that takes at least 10 bytes per product.
func formatTableSizes(dataDirectory string, productCount int) ([]string, error) {
	const query = `SELECT group_concat(tbl_name || char(9) || bytes, char(10) ORDER BY bytes DESC) FROM
		(SELECT tbl_name, sum(pgsize) / ? AS bytes FROM dbstat JOIN sqlite_schema USING (name) GROUP BY tbl_name)
		WHERE bytes >= 10`

	database, err := sql.Open("sqlite", filepath.Join(dataDirectory, db.SQLiteFileName))
	if err != nil {
		return nil, err
	}
	defer database.Close()

	var rows string
	if err := database.QueryRow(query, productCount).Scan(&rows); err != nil {
		return nil, fmt.Errorf("read the table sizes in %s: %w", dataDirectory, err)
	}

	return strings.Split(rows, "\n"), nil
}

func computeDirectorySize(directory string) int64 {
	var size int64

	_ = filepath.WalkDir(directory, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}

		info, err := entry.Info()
		if err == nil {
			size += info.Size()
		}

		return nil
	})

	return size
}

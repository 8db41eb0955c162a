package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

var groceriesFlag = flag.String("groceries", "../../shared/data/groceries", "accuracy: `directory` with real catalogs and their labels")

var exportFlag = flag.String("export", "", "accuracy: keep the offer export in this `file`, to look into errors")

const accuracyConfig = "[[collection]]\nname = \"default\"\ncategory_sets = [\"supplements\", \"coffee-and-tea\"]\n"

// exportedOffer is a row of "export offers".
type exportedOffer struct {
	offerKey
	ProductID    string              `json:"product_id"`
	Price        string              `json:"price"`
	Currency     string              `json:"currency"`
	Quantity     *quantity           `json:"quantity"`
	Nutrition    map[string]*float64 `json:"nutrition"`
	ProteinPrice string              `json:"protein_price"`
	MatchID      string              `json:"match"`
	Categories   []string            `json:"categories"`
	IsRanked     bool                `json:"ranked"`
}

func formatFraction(count, total int) string {
	if total == 0 {
		return "0 of 0"
	}

	return fmt.Sprintf("%d of %d\t%.1f%%", count, total, 100*float64(count)/float64(total))
}

func (h *harness) runAccuracy(ctx context.Context) error {
	labels, err := readLabels(*groceriesFlag)
	if errors.Is(err, fs.ErrNotExist) {
		logf("accuracy: skipped because %s has no labels; set their directory with -groceries", *groceriesFlag)
		return nil
	}

	if err != nil {
		return err
	}

	dataDirectory := filepath.Join(h.tempDirectory, "accuracy")
	defer os.RemoveAll(dataDirectory)

	catalogsByHost, err := readCatalogs()
	if err != nil {
		return err
	}

	offers, err := h.crawlAndExport(ctx, dataDirectory, catalogsByHost)
	if err != nil {
		return err
	}

	if *exportFlag != "" {
		if err := h.saveOfferExport(ctx, dataDirectory, *exportFlag); err != nil {
			return err
		}
	}

	if err := labels.checkOffersExist(offers); err != nil {
		return err
	}

	categories := map[productKey][]string{}
	for _, offer := range offers {
		categories[productKey{Shop: offer.Shop, ProductID: offer.ProductID}] = offer.Categories
	}

	title := fmt.Sprintf("accuracy: %d offers of %d real shops. %d products have a category label.",
		len(offers), len(catalogsByHost), len(labels.categories))
	printAccuracyTable(title, labels.scoreQuantities(offers), labels.scoreCategories(categories), labels.scorePairs(offers),
		labels.scoreProteinPrices(offers))

	if !*rankingsFlag {
		return nil
	}

	return h.printRankings(ctx, dataDirectory, offers)
}

func (h *harness) saveOfferExport(ctx context.Context, dataDirectory, path string) error {
	output, err := h.newShopwrenCommand(ctx, dataDirectory, "export", "offers").Output()
	if err != nil {
		return fmt.Errorf("export offers: %w", err)
	}

	return os.WriteFile(path, output, 0o644)
}

// catalogFile is the content of a NAME.json.gz in -groceries.
type catalogFile struct {
	Currency string
	Country  string
	Products []json.RawMessage
}

// readCatalogs returns the catalogs of -groceries by the host NAME.test.
func readCatalogs() (map[string]catalogFile, error) {
	paths, err := filepath.Glob(filepath.Join(*groceriesFlag, "*.json.gz"))
	if err != nil {
		return nil, err
	}

	catalogsByHost := map[string]catalogFile{}

	for _, path := range paths {
		values, err := readJSONFile[catalogFile](path)
		if err != nil {
			return nil, err
		}

		if len(values) != 1 {
			return nil, fmt.Errorf("%s: got %d JSON values, expected 1", path, len(values))
		}

		catalogsByHost[strings.TrimSuffix(filepath.Base(path), ".json.gz")+".test"] = values[0]
	}

	return catalogsByHost, nil
}

// crawlAndExport serves each catalog as a Shopify shop, crawls them with both category sets, and returns the offers.
func (h *harness) crawlAndExport(ctx context.Context, dataDirectory string, catalogsByHost map[string]catalogFile) (map[offerKey]exportedOffer, error) {
	configPath := filepath.Join(h.tempDirectory, "accuracy.toml")
	if err := os.WriteFile(configPath, []byte(accuracyConfig), 0o644); err != nil {
		return nil, err
	}

	shops, err := h.startShopServer()
	if err != nil {
		return nil, err
	}
	defer shops.Close()

	args := []string{"crawl", "--config", configPath}

	for host, file := range catalogsByHost {
		handler := storefront.NewRawShopify(storefront.Info{Currency: file.Currency, Country: file.Country}, file.Products)
		args = append(args, shops.AddSite(host, handler).URL())
	}

	command := h.newShopwrenCommand(ctx, dataDirectory, args...)
	shops.configureNetwork(command)
	enableProfiling(command, "accuracy")

	if err := runCommand(command); err != nil {
		return nil, err
	}

	offers := map[offerKey]exportedOffer{}
	export := h.newShopwrenCommand(ctx, dataDirectory, "export", "offers")

	if err := forEachOutputRow(export, func(offer exportedOffer) { offers[offer.offerKey] = offer }); err != nil {
		return nil, err
	}

	return offers, nil
}

func printAccuracyTable(title string, quantities quantityScore, categories, pairs confusionCounts, proteins quantityScore) {
	labeledCount := quantities.correct + quantities.wrong + quantities.missing

	printTable(title,
		"quantity found and correct\t"+formatFraction(quantities.correct, labeledCount),
		"quantity found but wrong\t"+formatFraction(quantities.wrong, labeledCount),
		"quantity not found\t"+formatFraction(quantities.missing, labeledCount),
		"quantity found where the label has none\t"+formatFraction(quantities.spurious, quantities.absent),
		"category precision\t"+categories.formatPrecision(),
		"category recall\t"+categories.formatRecall(),
		"same-item pair precision\t"+pairs.formatPrecision(),
		"same-item pair recall\t"+pairs.formatRecall(),
		fmt.Sprintf("protein price\t%d correct, %d wrong, %d not found", proteins.correct, proteins.wrong, proteins.missing))
}

package bulk

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// descriptionKeys are the JSON keys under which the platforms publish a description.
var descriptionKeys = []string{"body_html", "description", "short_description", "excerpt", "html"}

// ReadCorpus reads real titles and catalogs from the test data in directory. Its error wraps [fs.ErrNotExist] if
// files are missing.
func ReadCorpus(directory string) (*Corpus, error) {
	var sources corpusSources

	titlesErr := decodeFiles(directory, "relevance/products.jsonl.gz", func(row struct{ Title string }) {
		sources.titles = append(sources.titles, normalizeTitle(row.Title))
	})

	// The grocery catalogs lack images and mostly descriptions, so they would understate the size of a product.
	groceriesErr := decodeFiles(directory, "groceries/*.json.gz", func(feed shopifyFeed) {
		sources.products = append(sources.products, feed.convertProducts()...)
	})

	shopifyErr := decodeFiles(directory, "shopify/*.json.gz", func(feed shopifyFeed) {
		sources.completeProducts = append(sources.completeProducts, feed.convertProducts()...)
	})

	if err := errors.Join(titlesErr, groceriesErr, shopifyErr); err != nil {
		return nil, err
	}

	sources.products = append(sources.products, sources.completeProducts...)

	for _, pattern := range []string{"*/*.json.gz", "platforms/*/*.json.gz"} {
		err := decodeFiles(directory, pattern, func(document any) {
			sources.descriptions = appendDescriptions(sources.descriptions, document)
		})
		if err != nil {
			return nil, err
		}
	}

	slices.Sort(sources.descriptions)
	sources.descriptions = slices.Compact(sources.descriptions)

	return newCorpus(sources), nil
}

func normalizeTitle(text string) string {
	visibleText := strings.Map(dropInvisibleRune, html.UnescapeString(text))
	return strings.Join(strings.Fields(visibleText), " ")
}

func dropInvisibleRune(r rune) rune {
	if unicode.IsControl(r) && !unicode.IsSpace(r) {
		return -1
	}

	return r
}

// decodeFiles calls visit for each JSON value in the gzipped files that match pattern.
func decodeFiles[Value any](directory, pattern string, visit func(Value)) error {
	paths, _ := filepath.Glob(filepath.Join(directory, pattern))
	if len(paths) == 0 {
		return fmt.Errorf("find %s in %s: %w", pattern, directory, fs.ErrNotExist)
	}

	for _, path := range paths {
		if err := decodeFile(path, visit); err != nil {
			return fmt.Errorf("read %s: %w", path, err)
		}
	}

	return nil
}

func decodeFile[Value any](path string, visit func(Value)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	reader, err := gzip.NewReader(file)
	if err != nil {
		return err
	}

	decoder := json.NewDecoder(reader)
	for {
		var value Value

		err := decoder.Decode(&value)
		if errors.Is(err, io.EOF) {
			return nil
		}

		if err != nil {
			return err
		}

		visit(value)
	}
}

// appendDescriptions appends the strings that document holds under descriptionKeys, at any depth.
func appendDescriptions(descriptions []string, document any) []string {
	switch value := document.(type) {
	case []any:
		for _, element := range value {
			descriptions = appendDescriptions(descriptions, element)
		}
	case map[string]any:
		for _, key := range descriptionKeys {
			if text, isString := value[key].(string); isString {
				descriptions = append(descriptions, text)
			}
		}

		descriptions = appendDescriptions(descriptions, slices.Collect(maps.Values(value)))
	}

	return descriptions
}

// shopifyFeed is the part of products.json that a corpus uses.
type shopifyFeed struct {
	Products []struct {
		Title, Vendor string
		BodyHTML      string `json:"body_html"`
		ProductType   string `json:"product_type"`
		Tags          []string
		Images        []struct{}
		Options       []struct{ Name string }
		Variants      []struct{ Option1, Option2, Option3 string }
	}
}

func (f shopifyFeed) convertProducts() []storefront.Product {
	var products []storefront.Product

	for _, entry := range f.Products {
		product := storefront.Product{
			Title:       normalizeTitle(entry.Title),
			Brand:       normalizeTitle(entry.Vendor),
			Description: entry.BodyHTML,
			Category:    entry.ProductType,
			Tags:        entry.Tags,
			Images:      make([]string, len(entry.Images)),
		}

		if len(entry.Variants) > 1 || entry.Variants[0].Option1 != "Default Title" {
			for _, option := range entry.Options {
				product.Options = append(product.Options, option.Name)
			}
		}

		for _, variant := range entry.Variants {
			values := []string{variant.Option1, variant.Option2, variant.Option3}
			product.Variants = append(product.Variants, storefront.Variant{Values: values[:len(product.Options)]})
		}

		products = append(products, product)
	}

	return products
}

package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// The lower bounds of Shopwren's price and size facets.
var (
	priceBounds = []float64{0, 5, 10, 20, 30, 50, 100, 200, 500, 1000, 2000, 5000}
	sizeBounds  = []float64{0, 100, 250, 500, 1000, 2000, 5000}
)

// The peers derive no facts, so these patterns give them facet values of a similar number and frequency.
var (
	sizePattern = regexp.MustCompile(`(\d+(?:\.\d+)?)[ -]?(oz|lb|kg|g|ml|gal|qt|pack|count)\b`)
	unitFactors = map[string]float64{"oz": 28, "lb": 454, "kg": 1000, "g": 1, "ml": 1, "gal": 3785, "qt": 946, "pack": 10, "count": 10}

	flavorNames  = []string{"vanilla", "chocolate", "strawberry", "banana", "caramel", "lemon", "unflavored"}
	originNames  = []string{"ethiopia", "colombia", "brazil", "kenya", "guatemala", "sumatra"}
	roastNames   = []string{"light roast", "medium roast", "dark roast"}
	processNames = []string{"washed process", "natural process", "honey process"}
)

// document is a product as the peers index it: the fields that Shopwren searches, those that it counts, and those that a
// hit returns. Fields of offers hold only the values of in-stock offers in the home market, so that no nested filter is needed.
type document struct {
	Key         string   `json:"key"`
	ID          string   `json:"id"`
	Group       int      `json:"group"`
	Shop        string   `json:"shop"`
	Title       string   `json:"title"`
	Brand       string   `json:"brand"`
	Category    []string `json:"category"`
	Keywords    []string `json:"keywords"`
	Description string   `json:"description"`
	Snippet     string   `json:"snippet"`
	URL         string   `json:"url"`

	Prices      []float64 `json:"prices"`
	PriceRanges []string  `json:"price,omitempty"`
	Currency    string    `json:"currency"`
	Stock       string    `json:"stock"`
	Sizes       []string  `json:"size,omitempty"`
	Discounts   []string  `json:"discount,omitempty"` // always empty: a discount is verified only by a price history
	Flavors     []string  `json:"flavor,omitempty"`
	Origins     []string  `json:"origin,omitempty"`
	Roasts      []string  `json:"roast,omitempty"`
	Processes   []string  `json:"process,omitempty"`
}

// storedFields are the fields of a document that a hit returns.
var storedFields = []string{"id", "group", "shop", "title", "brand", "snippet", "url", "prices", "currency", "stock"}

// generateDocuments returns the documents of one shop.
func (c catalog) generateDocuments(shopIndex int) []document {
	products := c.generateProducts(shopIndex)
	documents := make([]document, len(products))

	for i, product := range products {
		documents[i] = newDocument(shopIndex, product)
		documents[i].Group = shopIndex*len(products) + i

		if c.listItemNumbers != nil {
			documents[i].Group = int(c.listItemNumbers(shopIndex)[i])
		}
	}

	return documents
}

func newDocument(shopIndex int, product model.Product) document {
	description := htmldoc.StripTags(product.Description)

	doc := document{
		Key:         fmt.Sprint(shopIndex, "-", product.ID),
		ID:          product.ID,
		Shop:        formatShopName(shopIndex),
		Title:       product.Title,
		Brand:       product.Brand,
		Category:    product.Categories,
		Keywords:    slices.Clone(product.Tags),
		Description: description,
		Snippet:     fmt.Sprintf("%.160s", description),
		URL:         product.URL,
		Currency:    "USD",
		Stock:       model.OutOfStock.String(),
	}

	offerText := product.Title

	for _, variant := range product.Variants {
		for _, keyword := range append(strings.Split(variant.Name, model.OptionSeparator), variant.SKU) {
			if keyword != "" {
				doc.Keywords = appendDistinct(doc.Keywords, keyword)
			}
		}

		if variant.Stock == model.InStock {
			doc.Stock = model.InStock.String()
			doc.Prices = appendDistinct(doc.Prices, variant.Price.Float())
			doc.PriceRanges = appendDistinct(doc.PriceRanges, formatRange(priceBounds, variant.Price.Float()))
			offerText += " " + variant.Name
		}
	}

	doc.deriveFacets(strings.ToLower(offerText))

	return doc
}

func (d *document) deriveFacets(text string) {
	for _, match := range sizePattern.FindAllStringSubmatch(text, -1) {
		amount, _ := strconv.ParseFloat(match[1], 64) // the pattern admits only numbers
		d.Sizes = appendDistinct(d.Sizes, formatRange(sizeBounds, amount*unitFactors[match[2]]))
	}

	findNames := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.Contains(text, name) })
	}

	d.Flavors = findNames(flavorNames)
	d.Origins = findNames(originNames)
	d.Roasts = findNames(roastNames)
	d.Processes = findNames(processNames)
}

// formatRange names the range that contains value.
func formatRange(lowerBounds []float64, value float64) string {
	index, isBound := slices.BinarySearch(lowerBounds, value)
	if !isBound {
		index--
	}

	return fmt.Sprint("from ", lowerBounds[index])
}

func appendDistinct[T comparable](values []T, value T) []T {
	if slices.Contains(values, value) {
		return values
	}

	return append(values, value)
}

// hashIndexInputs returns a value that changes with a peer's settings and with the fields of its documents.
func hashIndexInputs(source catalog, settings jsonObject) string {
	var inputs jsonLines
	inputs.add(settings)

	for _, doc := range source.generateDocuments(0) {
		// A change of Shopwren's HTML parser does not justify hours of loading.
		doc.Description = ""
		doc.Snippet = ""
		inputs.add(doc)
	}

	return fmt.Sprintf("-%x", xxh3.Hash(inputs))
}

// sendDocuments passes the documents of source to send, in batches of about batchBytes.
// If actionLine is not nil, it precedes each document.
func sendDocuments(source catalog, batchBytes int, actionLine any, send func(jsonLines) error) error {
	var batch jsonLines

	for shopIndex := range source.shopCount {
		for _, doc := range source.generateDocuments(shopIndex) {
			if actionLine != nil {
				batch.add(actionLine)
			}

			batch.add(doc)
		}

		isLastShop := shopIndex == source.shopCount-1
		if len(batch) < batchBytes && !isLastShop {
			continue
		}

		if err := send(batch); err != nil {
			return err
		}

		batch = batch[:0]

		logLoadProgress(shopIndex+1, source.shopCount)
	}

	return nil
}

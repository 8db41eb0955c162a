package market

import (
	"bytes"
	"embed"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"html/template"
	"math"
	"strconv"
	"strings"
)

// datasetFiles holds the dataset: shops.json lists the shops and the brands that they sell, products/ has one CSV file
// per brand, and product_types.json has the attributes shared by all products of a type. An invalid file is a build
// defect, so the functions that read them panic on errors.
//
//go:embed data
var datasetFiles embed.FS

type brand struct {
	Name  string
	Color [3]float64
}

type productType struct {
	Category, Packaging, UsageNotes string
	// Options names the size option and then, if there is one, the grind or flavor option.
	Options []string
	Choices []string
	Sizes   []sizeOption
}

type sizeOption struct {
	Label  string
	Factor float64
}

// A productTemplate is the brand's description of a product, shared by all shops that sell it.
type productTemplate struct {
	Title, Description string
	Type               productType
	brand              brand
	// price is the price of the first size, in US dollars.
	price     float64
	tags      []string
	nutrition *nutrition
}

// nutrition holds the serving size in grams, and the other values per 100 g.
type nutrition struct{ Serving, Energy, Protein, Fat, Carbohydrate float64 }

// PerServing converts an amount per 100 g to the amount per serving, rounded to one decimal.
func (n nutrition) PerServing(amount float64) float64 { return math.Round(amount*n.Serving/10) / 10 }

type seedDataset struct {
	productsByBrand map[string][]productTemplate
	templates       *template.Template
}

func loadDataset() seedDataset {
	functions := template.FuncMap{"decimalComma": formatDecimalComma}
	templates := template.New("").Funcs(functions)
	templates = must(templates.ParseFS(datasetFiles, "data/shop_fragments.html", "data/sites/pages.html"))

	productTypes := readJSON[map[string]productType]("product_types.json")
	productsByBrand := map[string][]productTemplate{}

	for brandKey, productBrand := range readJSON[map[string]brand]("brands.json") {
		content := must(datasetFiles.ReadFile("data/products/" + brandKey + ".csv"))
		reader := csv.NewReader(bytes.NewReader(content))
		reader.Comma = '|'
		rows := must(reader.ReadAll())

		for _, row := range rows[1:] {
			product := parseProductRow(row, productBrand, productTypes)
			productsByBrand[brandKey] = append(productsByBrand[brandKey], product)
		}
	}

	return seedDataset{productsByBrand: productsByBrand, templates: templates}
}

func formatDecimalComma(value float64) string {
	return strings.Replace(fmt.Sprint(value), ".", ",", 1)
}

func parseProductRow(row []string, productBrand brand, productTypes map[string]productType) productTemplate {
	title := row[0]
	typeName := row[1]
	price := row[2]
	tags := row[3]
	flavors := row[4]
	nutrients := row[5]
	description := row[6]

	product := productTemplate{
		Title:       title,
		Description: description,
		Type:        productTypes[typeName],
		brand:       productBrand,
		price:       must(strconv.ParseFloat(price, 64)),
		tags:        strings.Split(tags, ","),
	}

	if flavors != "" {
		product.Type.Choices = strings.Split(flavors, ",")
	}

	if nutrients != "" {
		var values nutrition
		must(fmt.Sscan(nutrients, &values.Serving, &values.Energy, &values.Protein, &values.Fat, &values.Carbohydrate))
		product.nutrition = &values
	}

	return product
}

func readJSON[T any](name string) T {
	content := must(datasetFiles.ReadFile("data/" + name))

	var value T
	err := json.Unmarshal(content, &value)

	return must(value, err)
}

func (d seedDataset) renderTemplate(name string, data any) string {
	var text strings.Builder
	err := d.templates.ExecuteTemplate(&text, name, data)

	return must(text.String(), err)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic("market: " + err.Error())
	}

	return value
}

// hashToRange returns a deterministic hash of keyParts in the range [0, limit).
func hashToRange(limit int, keyParts ...string) int {
	key := strings.Join(keyParts, "\x00")
	checksum := crc32.ChecksumIEEE([]byte(key))

	return int(checksum % uint32(limit))
}

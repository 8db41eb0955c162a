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
	"slices"
	"strconv"
)

var trapsFlag = flag.String("traps", "../../shared/data/product-traps.jsonl", "traps: `file` of difficult products with their expected facts")

const trapsHost = "traps.test"

// trapRow is one Shopify product with a single variant.
type trapRow struct {
	Trap, Title, Vendor, Variant, Price string
	Tags                                []string
	ProductType                         string                     `json:"product_type"`
	BodyHTML                            string                     `json:"body_html"`
	Expected                            map[string]json.RawMessage `json:"expected"`
}

func (r *trapRow) encodeProduct(id int) (json.RawMessage, error) {
	optionName := "Size"
	if r.Variant == "Default Title" {
		optionName = "Title"
	}

	return json.Marshal(jsonObject{
		"id": id, "handle": strconv.Itoa(id), "title": r.Title, "vendor": r.Vendor,
		"product_type": r.ProductType, "tags": r.Tags, "body_html": r.BodyHTML,
		"options":  []jsonObject{{"name": optionName, "values": []string{r.Variant}}},
		"variants": []jsonObject{{"id": id, "title": r.Variant, "option1": r.Variant, "price": r.Price, "available": true}},
	})
}

func (h *harness) runTraps(ctx context.Context) error {
	rows, err := readJSONFile[trapRow](*trapsFlag)
	if errors.Is(err, fs.ErrNotExist) {
		logf("traps: skipped because %s does not exist; name the file with -traps", *trapsFlag)
		return nil
	}

	if err != nil {
		return err
	}

	catalog := catalogFile{Currency: "USD", Country: "US", Products: make([]json.RawMessage, len(rows))}
	for i := range rows {
		catalog.Products[i], err = rows[i].encodeProduct(i + 1)
		if err != nil {
			return err
		}
	}

	dataDirectory := filepath.Join(h.tempDirectory, "traps")
	defer os.RemoveAll(dataDirectory)

	offers, err := h.crawlAndExport(ctx, dataDirectory, map[string]catalogFile{trapsHost: catalog})
	if err != nil {
		return err
	}

	var failures []string

	for i, row := range rows {
		offer, isExported := offers[offerKey{Shop: trapsHost, VariantID: strconv.Itoa(i + 1)}]

		for field, expected := range row.Expected {
			if !isExported || !offer.hasExpectedValue(field, expected) {
				failures = append(failures, fmt.Sprintf("%s\t%s\texpected %s %s", row.Trap, row.Title, field, expected))
				break
			}
		}
	}

	printTable("traps: correct are "+formatFraction(len(rows)-len(failures), len(rows)), failures...)

	return nil
}

// hasExpectedValue is false for a field or a value that it does not understand.
func (o *exportedOffer) hasExpectedValue(field string, encoded json.RawMessage) bool {
	switch field {
	case "quantity":
		return checkValue(encoded, o.Quantity == nil, func(expected quantity) bool { return o.Quantity != nil && o.Quantity.isCloseTo(&expected) })
	case "category":
		return checkValue(encoded, len(o.Categories) == 0, func(name string) bool { return slices.Contains(o.Categories, name) })
	case "not_category":
		return checkValue(encoded, false, func(name string) bool { return !slices.Contains(o.Categories, name) })
	case "ranked":
		return checkValue(encoded, false, func(expected bool) bool { return o.IsRanked == expected })
	case "protein_g", "serving_g":
		actual := o.Nutrition[field]
		return checkValue(encoded, actual == nil, func(expected float64) bool { return actual != nil && isClose(*actual, expected) })
	default:
		return false
	}
}

// checkValue returns isUnknown if encoded is null, and the result of matches otherwise.
func checkValue[Value any](encoded json.RawMessage, isUnknown bool, matches func(Value) bool) bool {
	var expected *Value
	if err := json.Unmarshal(encoded, &expected); err != nil {
		return false
	}

	if expected == nil {
		return isUnknown
	}

	return matches(*expected)
}

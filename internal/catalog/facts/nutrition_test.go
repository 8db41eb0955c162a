package facts_test

import (
	"fmt"
	"math"
	"net/url"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/productpage"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func buildTable(heading string, proteinGrams int) string {
	return fmt.Sprintf(`<h4>%s</h4><table><tr><td></td><td>per 100 g</td></tr><tr><td>Energy</td><td>380 kcal</td></tr>
		<tr><td>Fat</td><td>5 g</td></tr><tr><td>Protein</td><td>%d g</td></tr></table>`, heading, proteinGrams)
}

// derivePageProtein returns the protein per 100 g on a product page, or 0.
func derivePageProtein(t *testing.T, content []byte, rawURL string) float64 {
	pageURL, err := url.Parse(rawURL)
	if err != nil {
		t.Fatal(err)
	}

	document, err := htmldoc.Parse(content, "text/html; charset=utf-8", pageURL)
	if err != nil {
		t.Fatal(err)
	}

	extraction := productpage.Extract(document)
	listing := &model.Listing{Title: extraction.Title, Description: extraction.Description, Details: extraction.Details}
	listing.Page.Nutrition = extraction.NutritionText

	values := deriveFacts(listing).Nutrition
	if values == nil || values.ProteinG == nil {
		return 0
	}

	return *values.ProteinG
}

func TestProteinOnProductPages(t *testing.T) {
	buildState := func(state string) string { return `<script type="application/json">` + state + `</script>` }

	const panel = `"nutrition":{"per100g":{"protein":"80 g","fat":"5 g"},"perServing":{"protein":"24 g"}}`

	for name, test := range map[string]struct {
		body     string
		expected float64
	}{
		"tables of two flavors": {buildTable("Vanilla", 80) + buildTable("Chocolate", 72), 0},
		"review":                {`<div class="customer-reviews">` + buildTable("My analysis", 60) + `</div>`, 0},
		"repeated table":        {buildTable("Nutrition", 80) + buildTable("Nutrition", 80), 80},
		"nested tables": {`<table><tr><td><table><tr><td>Values<td>per 25 g<td>per 100 g</table><tr><td><table><tr><td>Energy<td>95 kcal<td>380 kcal
			<tr><td>Fat<td>1 g<td>4 g<tr><td>Protein<td>20 g<td>80 g</table></table>`, 80},
		"grid of spans": {`<div><div><span>Per 25g</span><span>Per 100g</span></div><div><span>Energy</span><span>95 kcal</span><span>380 kcal</span></div>
			<div><span>Fat</span><span>1g</span><span>4g</span></div><div><span>Protein</span><span>20g</span><span>80g</span></div></div>`, 80},
		"footnote after the table": {`<table><tr><td><td>per 50 g*<tr><td>Energy<td>210 kcal<tr><td>Fat<td>5 g<tr><td>Protein<td>25 g</table>
			<p>* made with milk</p>`, 0},
		"Czech table":      {`<table><tr><td><td>100 g<tr><td>Energie<td>380 kcal<tr><td>Tuky<td>5 g<tr><td>Bílkoviny<td>80 g</table>`, 80},
		"JSON basis field": {buildState(`{"product":{"name":"Whey","nutrition":{"servingSize":"60 g","valuesPer":"100g","protein":"30 g"}}}`), 30},
		"JSON basis key":   {buildState(`{"product":{"name":"Whey","nutrition":{"servingSize":"60 g","perHundred":{"protein":"30 g"}}}}`), 30},
		"JSON lists of cells": {buildState(`{"product":{"name":"Whey","nutrition":{"headers":["Per 30 g","Per 100 g"],
			"rows":[{"name":"Protein","values":["24 g","80 g"]}]}}}`), 80},
		"own JSON":         {buildState(`{"product":{"name":"Whey",` + panel + `}}`), 80},
		"recommended JSON": {buildState(`{"product":{"name":"Heron Whey","related":{"name":"Whey",` + panel + `}}}`), 0},
		"listed JSON":      {buildState(`{"items":[{"name":"Whey",` + panel + `}]}`), 0},
		"rows next to the product": {buildState(`{"Product":{"Name":"Heron Whey"},"NutritionalInformation":[
			{"Name":"Protein","ServingSize":"30 g","Values":{"Quantity Per Serving":"24g","Quantity Per 100g / 100mL":"80g"}}]}`), 80},
		"headings and rows": {buildState(`{"name":"Heron Whey","nutrients":{"perServingHeader":"Per serving","per100gHeader":"Per 100g",
			"rows":[{"name":"Protein","valuePerServing":"24g","valuePerUnit":"80g"}]}}`), 80},
		"GS1 rows": {buildState(`{"productName":"Heron Whey","nutritionFacts":[{"servingSize":{"value":100,"unit":"g"},
			"rows":[{"nutrientType":{"code":"PRO-"},"quantityContained":{"value":80,"unit":"g"}}]}]}`), 80},
		"JSON without a basis": {buildState(`{"name":"Heron Whey","nutrition":{"protein":"24 g"}}`), 0},
		"schema.org": {`<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Heron Whey",
			"nutrition":{"@type":"NutritionInformation","servingSize":"30 g","proteinContent":"24 g"}}</script>`, 80},
	} {
		page := `<title>Heron Whey</title><main><h1>Heron Whey</h1><p class="price">€29.00</p><button>Add to cart</button>` + test.body
		if got := derivePageProtein(t, []byte(page), "https://marsh.example/products/whey"); got != test.expected {
			t.Errorf("%s: got %g g of protein per 100 g, expected %g", name, got, test.expected)
		}
	}
}

func TestProteinAccuracyOnRealPages(t *testing.T) {
	type label struct {
		File, URL string
		ProteinG  float64 `json:"protein_g"`
	}

	var statedCount, correctCount int

	for _, page := range shareddata.ReadJSONLines[label](t, "nutrition-pages/labels.jsonl") {
		got := derivePageProtein(t, shareddata.ReadFile(t, "nutrition-pages/"+page.File), page.URL)
		if page.ProteinG > 0 {
			statedCount++
		}

		switch {
		case got == 0:
			t.Logf("%s: got no protein, expected %g", page.File, page.ProteinG)
		case math.Abs(got-page.ProteinG) < 0.1:
			correctCount++
		default:
			t.Errorf("%s: got %g g of protein per 100 g, expected %g", page.File, got, page.ProteinG)
		}
	}

	if 4*correctCount < 3*statedCount {
		t.Errorf("got %d of %d stated values, expected at least three in four", correctCount, statedCount)
	}
}

func TestSingleTableAppliesToFlavorInItsHeading(t *testing.T) {
	const table = "<table><tr><td></td><td>per 100 g</td></tr><tr><td>Energy</td><td>380 kcal</td></tr><tr><td>Protein</td><td>78 g</td></tr></table>"

	for heading, expected := range map[string][2]float64{
		"Nutrition (Vanilla)": {780, 0},
		"Nutrition":           {780, 780},
		"Vanilla":             {780, 780}, // may be the last entry of a menu
	} {
		listing := parseListing("Whey 1 kg | | | Vanilla,Chocolate")
		listing.Description = "<h2>" + heading + "</h2>" + table
		derived := deriveFacts(listing)

		for i, expectedGrams := range expected {
			offer := model.Offer{Facts: derived.Offers[i]}
			if got := offer.ProteinGrams(derived.Nutrition); got != expectedGrams {
				t.Errorf("heading %q, offer %d: got %g g of protein, expected %g", heading, i, got, expectedGrams)
			}
		}
	}
}

func TestFlavorInTableHeaderSelectsNutrition(t *testing.T) {
	for _, text := range []string{
		"Per 100 g\tVanilla\tChocolate\nEnergy\t390 kcal\t380 kcal\nProtein\t80 g\t72 g",
		"Per 50 g serving\n\tVanilla\tChocolate\nEnergy\t195 kcal\t190 kcal\nProtein\t40 g\t36 g",
		"Sabor vainilla\tPor 100 g\nEnergía\t390 kcal\nProteínas\t80 g\nSabor chocolate\tPor 100 g\nEnergía\t380 kcal\nProteínas\t72 g",
	} {
		listing := parseListing("Whey 1 kg | | | Vanilla,Chocolate,Banana")
		listing.Page.Nutrition = text
		derived := deriveFacts(listing)

		for i, expected := range []float64{800, 720, 0} {
			offer := model.Offer{Facts: derived.Offers[i]}
			if got := offer.ProteinGrams(derived.Nutrition); got != expected {
				t.Errorf("%q, offer %d: got %g, expected %g", text, i, got, expected)
			}
		}
	}
}

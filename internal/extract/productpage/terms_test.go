package productpage

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// formatTerms returns the price and the stated terms of each variant.
func formatTerms(extraction Extraction, country string) string {
	var lines []string

	for i, variant := range extraction.Variants {
		terms, _ := extraction.Terms[i].SelectMarket(country)
		line := variant.Price.String()

		for _, field := range []struct {
			name    string
			isKnown bool
			value   any
		}{
			{"subscription", terms.SubscriptionPrice.IsKnown(), terms.SubscriptionPrice},
			{"only", terms.IsSubscriptionOnly, true},
			{"min", terms.MinQuantity > 0, terms.MinQuantity},
			{"quantity", terms.Quantity.Unit != "", terms.Quantity.Resolve()},
			{"shipping", terms.ShippingCost.IsKnown(), terms.ShippingCost},
			{"free", terms.FreeShippingThreshold.IsKnown(), terms.FreeShippingThreshold},
		} {
			if field.isKnown {
				line += fmt.Sprintf(" %s=%v", field.name, field.value)
			}
		}

		lines = append(lines, line)
	}

	return strings.Join(lines, "; ")
}

const testSellingPlans = `"selling_plan_groups":[{"selling_plans":[{"id":1,"recurring_deliveries":true},{"id":2,"recurring_deliveries":false},
	{"id":3,"recurring_deliveries":true,"price_adjustments":[{"order_count":1}]},
	{"id":4,"recurring_deliveries":true,"price_adjustments":[{"order_count":1},{"order_count":null}]}]}]`

func buildShopifyProductJSON(variantFields string) string {
	return `{"id":7,"title":"Heron Kettle","variants":[{"id":70,"title":"Default Title","price":2000,"compare_at_price":null,` +
		variantFields + `}],` + testSellingPlans + `}`
}

var shopifyTermsCases = []struct{ name, fields, expected string }{
	{"no plan", `"selling_plan_allocations":[],"quantity_rule":{"min":1}`, "20.00"},
	{"plan", `"selling_plan_allocations":[{"selling_plan_id":1,"price":1800,"compare_at_price":2000,"per_delivery_price":1800}]`,
		"20.00 subscription=18.00"},
	{"prepaid", `"selling_plan_allocations":[{"selling_plan_id":1,"price":1800},{"selling_plan_id":1,"price":5100,"per_delivery_price":1700}]`,
		"20.00 subscription=17.00"},
	{"prepaid total", `"selling_plan_allocations":[{"selling_plan_id":1,"price":5100,"per_delivery_price":5100}]`, "20.00"},
	{"pre-order", `"requires_selling_plan":true,"selling_plan_allocations":[{"selling_plan_id":2,"price":1500}]`, "20.00"},
	{"discount on the first order", `"selling_plan_allocations":[{"selling_plan_id":3,"price":1000}]`, "20.00 subscription=20.00"},
	{"introductory price", `"selling_plan_allocations":[{"selling_plan_id":4,"price":1000,"price_adjustments":[{"price":1000},{"price":1900}]}]`,
		"20.00 subscription=19.00"},
	{"required plan", `"requires_selling_plan":true,"selling_plan_allocations":[{"selling_plan_id":1,"price":1800}]`,
		"unknown subscription=18.00 only=true"},
	{"minimum", `"quantity_rule":{"min":6,"increment":6}`, "20.00 min=6"},
	{"measurement", `"unit_price_measurement":{"quantity_value":"0.75","quantity_unit":"l","reference_value":1}`, "20.00 quantity=&{750 ml}"},
	{"length", `"unit_price_measurement":{"quantity_value":5,"quantity_unit":"m"}`, "20.00"},
}

func TestShopifyTermsAreExtracted(t *testing.T) {
	for _, test := range shopifyTermsCases {
		head := shopifyGlobalsHTML + `<script>var product = ` + buildShopifyProductJSON(test.fields) + `</script>`
		extraction := extractFromHTML(t, testProductURL, buildShopPage(head, titleHTML))

		if got := formatTerms(extraction, ""); got != test.expected || !extraction.Terms[0].IsComplete {
			t.Errorf("%s: got %q and %+v, expected %q and complete data", test.name, got, extraction.Terms, test.expected)
		}
	}
}

func TestEmbeddedVariantIsCompleteOnlyWithoutPlans(t *testing.T) {
	for allocations, isComplete := range map[string]bool{``: true, `{"selling_plan_id":2,"price":1500}`: false} {
		head := shopifyGlobalsHTML + buildProductJSONLD(`"offers":{"price":20,"url":"?variant=70"}`) +
			`<script>[{"id":70,"title":"A","price":2000,"barcode":"4006381333931","quantity_rule":{"min":2},"requires_selling_plan":false,
			"selling_plan_allocations":[` + allocations + `]},{"id":99,"title":"Other product","requires_selling_plan":true}]</script>`

		extraction := extractFromHTML(t, testProductURL, buildShopPage(head, titleHTML))

		got := fmt.Sprint(formatTerms(extraction, ""), " ", extraction.Variants[0].GTIN, " ", extraction.Terms[0].IsComplete)
		if expected := fmt.Sprint("20.00 min=2 4006381333931 ", isComplete); got != expected {
			t.Errorf("allocations %q: got %q, expected %q", allocations, got, expected)
		}
	}
}

func TestPreselectedSubscriptionIsNotThePrice(t *testing.T) {
	head := shopifyGlobalsHTML + `<script>var product = ` + buildShopifyProductJSON(shopifyTermsCases[1].fields) + `</script>`
	column := titleHTML + `<p class="price"><del>¥20</del> <ins>¥18</ins></p><button>Add to cart</button>`

	extraction := extractFromHTML(t, testProductURL, buildShopPage(head, column))

	const expected = "20.00 subscription=18.00"
	if got := formatTerms(extraction, ""); got != expected {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func buildShippingDetails(destination, rate string) string {
	return `{"@type":"OfferShippingDetails","shippingDestination":{` + destination + `},"shippingRate":{` + rate + `}}`
}

const (
	toGermany = `"addressCountry":"DE"`
	euroRate  = `"value":4.9,"currency":"EUR"`
)

var markupTermsCases = []struct{ name, fields, expected string }{
	{"minimum", `"eligibleQuantity":{"minValue":3}`, "8.00 min=3"},
	{"minimum weight", `"eligibleQuantity":{"minValue":3,"unitCode":"KGM"}`, "8.00"},
	{"unit price", `"priceSpecification":{"price":32,"referenceQuantity":{"value":1,"unitCode":"KGM"}}`, "8.00 quantity=&{250 g}"},
	{"content", `"priceSpecification":{"price":8,"referenceQuantity":{"value":750,"unitCode":"ML","valueReference":{"value":100,"unitCode":"ML"}}}`,
		"8.00 quantity=&{750 ml}"},
	{"one piece", `"priceSpecification":{"price":8,"referenceQuantity":{"value":1,"unitCode":"C62"}}`, "8.00"},
	{"subscription", `"priceSpecification":{"price":7.2,"priceComponentType":"https://schema.org/Subscription"}`, "8.00 subscription=7.20"},
	{"subscription only", `"priceSpecification":{"price":8,"billingDuration":"P1M"}`, "unknown subscription=8.00 only=true"},
	{"subscription as the offer's price", `"priceSpecification":[{"price":8,"billingDuration":"P1M"},{"price":9}]`, "9.00 subscription=8.00"},
	{"installment", `"priceSpecification":{"price":8,"billingDuration":1,"priceComponentType":"Installment"}`, "8.00"},
	{"service fee", `"priceSpecification":{"price":1,"priceComponentType":"Subscription"}`, "8.00"},
	{"lowest rate", `"shippingDetails":[` + buildShippingDetails(toGermany, `"value":12,"currency":"EUR"`) + `,` +
		buildShippingDetails(toGermany, euroRate) + `,` + buildShippingDetails(`"addressCountry":"AT"`, `"value":0,"currency":"EUR"`) + `]`,
		"8.00 shipping=4.90"},
	{"other destination", `"shippingDetails":` + buildShippingDetails(`"addressCountry":"AT"`, euroRate), "8.00"},
	{"no destination", `"shippingDetails":` + buildShippingDetails(``, euroRate), "8.00"},
	{"one region", `"shippingDetails":` + buildShippingDetails(toGermany+`,"addressRegion":"BE"`, euroRate), "8.00"},
	{"other currency", `"shippingDetails":` + buildShippingDetails(toGermany, `"value":0,"currency":"USD"`), "8.00"},
	{"no rate", `"shippingDetails":` + buildShippingDetails(toGermany, `"currency":"EUR"`), "8.00"},
	{"threshold", `"shippingDetails":` + buildShippingDetails(toGermany, `"shippingRate":{`+euroRate+`},"freeShippingThreshold":{"value":50}`),
		"8.00 shipping=4.90 free=50.00"},
	{"free only from a threshold", `"shippingDetails":` + buildShippingDetails(toGermany,
		`"value":0,"currency":"EUR","freeShippingThreshold":{"eligibleTransactionVolume":{"minPrice":50}}`), "8.00 free=50.00"},
	{"conditions", `"shippingDetails":{"hasShippingService":{"shippingConditions":[
		{"shippingDestination":{` + toGermany + `},"orderValue":{"maxValue":29.99},"shippingRate":{` + euroRate + `}},
		{"shippingDestination":{` + toGermany + `},"orderValue":{"minValue":30},"shippingRate":{"value":0,"currency":"EUR"}}]}}`,
		"8.00 shipping=4.90 free=30.00"},
	{"separate subscription offer", `"sku":"A"},{"sku":"A","price":7,"priceCurrency":"EUR","priceSpecification":{"price":7,"unitCode":"MON"}`,
		"8.00 subscription=7.00"},
	{"bulk offer", `"sku":"A"},{"price":7,"priceCurrency":"EUR","eligibleQuantity":{"minValue":10}`, "8.00"},
}

func buildMarkupTermsPage(offerFields string) string {
	return buildShopPage(buildProductJSONLD(`"offers":[{"price":8,"priceCurrency":"EUR",`+offerFields+`}]`), titleHTML)
}

func TestMarkupTermsAreExtracted(t *testing.T) {
	for _, test := range markupTermsCases {
		extraction := extractFromHTML(t, testProductURL, buildMarkupTermsPage(test.fields))
		if got := formatTerms(extraction, "DE"); got != test.expected {
			t.Errorf("%s: got %q, expected %q", test.name, got, test.expected)
		}
	}
}

var visibleTermsCases = []struct{ html, expected string }{
	{`Grundpreis 31,96 € / kg`, " quantity=&{250 g}"},
	{`Inhalt: 0.25 kg (31,96 €* / 1 kg)`, " quantity=&{250 g}"},
	{`<span>31,96 €</span><span>/</span><span class="visually-hidden"> per </span><span>kg</span>`, " quantity=&{250 g}"},
	{`1 l = 10,65 €`, " quantity=&{750 ml}"},
	{`Prix au kilo : 21,31 €`, " quantity=&{375 g}"},
	{`3,20 € pro 100 g, 31,96 € / 1.000 g`, " quantity=&{250 g}"},
	{`0,08 € / 100 ml`, " quantity=<nil>"},
	{`31,96 € / kg oder 25,00 € / kg`, ""},
	{`<del>39,96 € / kg</del>`, ""},
	{`1,20 € / 30 g Protein`, ""},
	{`0,27 € / Portion`, ""},
	{`Versand 1,50 € / kg`, ""},
	{`<input name="quantity" type="number" min="4">`, " min=4"},
	{`<input name="quantity" type="number" min="0.5">`, ""},
}

func buildVisibleTermsPage(html string) string {
	head := buildProductJSONLD(`"offers":{"price":7.99,"priceCurrency":"EUR"}`)
	return buildShopPage(head, titleHTML+`<p class="price">7,99 €</p><p>`+html+`</p>`)
}

func TestVisibleTermsAreExtracted(t *testing.T) {
	for _, test := range visibleTermsCases {
		extraction := extractFromHTML(t, testProductURL, buildVisibleTermsPage(test.html))

		expected := "7.99" + test.expected
		if got := formatTerms(extraction, ""); got != expected {
			t.Errorf("%s: got %q, expected %q", test.html, got, expected)
		}
	}
}

func TestWooCommerceTermsAreExtracted(t *testing.T) {
	form := `<form data-product_variations='[{"variation_id":1,"display_price":9,"min_qty":1},{"variation_id":2,"display_price":5,"min_qty":"3"}]'></form>`

	for class, expected := range map[string]string{
		"product-type-variable":              "9.00; 5.00 min=3",
		"product-type-variable-subscription": "unknown subscription=9.00 only=true; unknown subscription=5.00 only=true min=3",
	} {
		column := `<div class="product ` + class + `">` + titleHTML + form + `</div>`

		extraction := extractFromHTML(t, testProductURL, buildShopPage(buildProductJSONLD(`"sku":"A"`), column))
		if got := formatTerms(extraction, ""); got != expected {
			t.Errorf("%s: got %q, expected %q", class, got, expected)
		}
	}
}

func assertValidTerms(t *testing.T, extraction *Extraction) {
	if len(extraction.Terms) != len(extraction.Variants) {
		t.Fatalf("got terms for %d of %d variants", len(extraction.Terms), len(extraction.Variants))
	}

	for i := range extraction.Terms {
		terms, _ := extraction.Terms[i].SelectMarket("")

		quantity := terms.Quantity.Resolve()
		if quantity != nil && terms.Quantity.Contradicts(*quantity) && quantity.Amount >= 1 {
			t.Errorf("got quantity %v, expected one in %v", quantity, terms.Quantity)
		}

		if terms.MinQuantity < 0 || terms.MinQuantity == 1 || terms.MinQuantity > model.MaxMinQuantity {
			t.Errorf("got minimum quantity %d", terms.MinQuantity)
		}
	}
}

func FuzzExtractTerms(f *testing.F) {
	for _, test := range markupTermsCases {
		f.Add(buildMarkupTermsPage(test.fields))
	}

	for _, test := range visibleTermsCases {
		f.Add(buildVisibleTermsPage(test.html))
	}

	for _, test := range shopifyTermsCases {
		f.Add(buildShopPage(shopifyGlobalsHTML+`<script>`+buildShopifyProductJSON(test.fields)+`</script>`, titleHTML))
	}

	f.Fuzz(func(t *testing.T, page string) {
		document, err := htmldoc.Parse([]byte(page), "text/html", &url.URL{Scheme: "https", Host: "marsh.example"})
		if err != nil {
			return
		}

		extraction := Extract(document)
		assertValidTerms(t, &extraction)

		for i, variant := range extraction.Variants {
			if extraction.Terms[i].IsSubscriptionOnly && variant.Price.IsKnown() {
				t.Errorf("got price %s for a subscription-only variant, expected none", variant.Price)
			}
		}
	})
}

func FuzzApplyShopifyProduct(f *testing.F) {
	for _, test := range shopifyTermsCases {
		f.Add([]byte(buildShopifyProductJSON(test.fields)))
	}

	f.Fuzz(func(t *testing.T, body []byte) {
		extraction := Extraction{Variants: make([]model.Variant, 1), Terms: make([]VariantTerms, 1)}
		_ = extraction.ApplyShopifyProduct(body, "7")

		assertValidTerms(t, &extraction)
	})
}

package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func TestInspectProduct(t *testing.T) {
	const commandLine = "inspect product - --url https://shop.example/whey"

	f := newFixture(t)
	f.stdin = `<script type="application/ld+json">{"@type":"Product","name":"Whey 2 x 500 g","brand":"Fjell",
		"offers":{"@type":"Offer","price":"24.90","priceCurrency":"EUR","availability":"InStock"}}</script>
		<main><h1>Whey 2 x 500 g</h1><p class=price>24,90 €</p><div><table><tr><th><th>per 100 g
		<tr><td>Energy<td>390 kcal<tr><td>Fat<td>5 g<tr><td>Protein<td>78 g</table></div></main>`

	f.assertCommand(commandLine+" --json", 0,
		`"price":"24.90"`, `"stock":"in"`, `"sku":null`, `"brand":"Fjell"`,
		`"quantity":{"amount":1000,"unit":"g"}`, `"protein_g":78`, `"serving_g":null`, `"quantity":"title"`)

	f.assertCommand(commandLine, 0, "1000 g, 24.90 per kg", "78% protein")

	f.stdin = "<title>Our 250 g story</title>"
	f.assertCommand(commandLine+" --json", 0, `"is_product":false`, `"price":null`, `"quantity":null`)
}

func TestInspectProductOmitsQuantityOfPriceRange(t *testing.T) {
	const commandLine = "inspect product - --url https://shop.example/whey --json"
	const page = `<script type="application/ld+json">{"@type":"Product","name":"Whey 2 kg, 60 servings","sku":"W1",
		"offers":{"@type":"AggregateOffer","lowPrice":"4.50","highPrice":"%s","priceCurrency":"EUR"}}</script><h1>Whey 2 kg, 60 servings</h1>`

	f := newFixture(t)
	f.stdin = fmt.Sprintf(page, "4.50")
	f.assertCommand(commandLine, 0, `"price":"4.50"`, `"quantity":{"amount":2000,"unit":"g"}`, `"servings":60`)

	f.stdin = fmt.Sprintf(page, "59.00")
	f.assertCommand(commandLine, 0, `"price":"4.50"`, `"quantity":null`, `"servings":null`)
}

func TestInspectProductReadsQuantitiesOfFailingPages(t *testing.T) {
	type failingPage struct {
		File, URL string
		Expected  struct{ Quantity *model.Quantity }
	}

	f := newFixture(t)

	for _, page := range shareddata.ReadJSONLines[failingPage](t, "failing-pages/cases.jsonl") {
		if !strings.HasPrefix(page.File, "quantity-") {
			continue
		}

		expected := `"quantity":null`
		if quantity := page.Expected.Quantity; quantity != nil {
			expected = fmt.Sprintf(`"quantity":{"amount":%g,"unit":%q}`, quantity.Amount, quantity.Unit)
		}

		f.stdin = string(shareddata.ReadFile(t, "failing-pages/"+page.File))
		f.assertCommand("inspect product - --json --url "+page.URL, 0, expected)
	}
}

func TestInspectHomeAndLegal(t *testing.T) {
	f := newFixture(t)
	f.stdin = `<meta name=generator content=PrestaShop><a href=/panier>0</a><a href=/mentions-legales>Mentions légales</a>
		<p>Belle Laine SAS<br>14 cours Victor Hugo<br>33000 Bordeaux<br>TVA : FR11123456782`

	f.assertCommand("inspect home - --url shop.example", 0, "generator tag prestashop")
	f.assertCommand("inspect home - --url shop.example --json", 0,
		`"is_shop":true`, `"platform":"prestashop"`, `"payment_methods":[]`, `"legal_url":"https://shop.example/mentions-legales"`)

	f.assertCommand("inspect legal - --url shop.example", 0, "14 cours Victor Hugo, 33000 Bordeaux")
	f.assertCommand("inspect legal - --url shop.example --json", 0, `"company":"Belle Laine SAS"`, `"vat_valid":true`, `"phone":null`)
}

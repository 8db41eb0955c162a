package productpage

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

const testProductURL = "https://marsh.example/products/heron-kettle"

func TestDetailsAreExtractedWithSources(t *testing.T) {
	head := `<link rel="canonical" href="/kettle">` + buildProductJSONLD(`"sku":"HK-1","gtin13":"2000000000015","brand":{"name":"Reed &amp;amp; Co"},
		"image":["/a.jpg",{"url":"/b.jpg"},"javascript:x"],"aggregateRating":{"ratingValue":"8,6","bestRating":10,"reviewCount":"1,204"},
		"offers":{"price":68.5,"priceCurrency":"eur","availability":"https://schema.org/BackOrder"}`)

	column := `<ol class="breadcrumb"><li><a href="/">Marsh</a><li><a href="/k">Kitchen</a></ol>` + titleHTML +
		`<div class="product-description"><p>Boils <b>fast</b>.</p></div><table class="specs"><tr><th>Volume:<td>1 l</table>
		<div><p>Per 100 g</p><table><tr><td>Energy<td>380 kcal<tr><td>Fat<td>6 g<tr><td>Protein<td>78 g</table></div><img src="/nutrition-facts.png">`

	extraction := extractFromHTML(t, testProductURL+"?utm_source=x", buildShopPage(head, column))

	details, _ := json.Marshal(extraction.Details)
	for field, check := range map[string]struct{ got, expected any }{
		"details": {string(details), `{"brand":"Reed \u0026 Co","categories":["Kitchen"],"attributes":[{"name":"Volume","value":"1 l"}],` +
			`"images":["https://marsh.example/a.jpg","https://marsh.example/b.jpg"],"rating":{"value":4.3,"count":1204}}`},
		"URL":         {extraction.URL, "https://marsh.example/kettle"},
		"description": {extraction.Description, "<p>Boils <b>fast</b>.</p>"},
		"variants":    {formatVariants(extraction), "|HK-1|2000000000015|68.50 unknown EUR in"},
		"backorder":   {extraction.Offer.Backorder, true},
		"nutrition":   {extraction.NutritionText, "Boils fast.\nVolume:\t1 l\nPer 100 g\nEnergy\t380 kcal\nFat\t6 g\nProtein\t78 g"},
		"labels":      {fmt.Sprint(extraction.LabelImages), "[https://marsh.example/nutrition-facts.png]"},
		"sources": {strings.Join(slices.Sorted(maps.Keys(extraction.Sources)), " "),
			"attributes brand categories currency description gtin images nutrition price rating sku stock title"},
		"source of price": {extraction.Sources["price"], Source("JSON-LD")},
	} {
		if check.got != check.expected {
			t.Errorf("%s: got %v, expected %v", field, check.got, check.expected)
		}
	}
}

func formatVariants(extraction Extraction) string {
	var lines []string
	for _, variant := range extraction.Variants {
		idAndName := strings.TrimSpace(variant.ID + " " + variant.Name)
		lines = append(lines, fmt.Sprintf("%s|%s|%s|%s %s %s %s",
			idAndName, variant.SKU, variant.GTIN, variant.Price, variant.CompareAtPrice, variant.Currency, variant.Stock))
	}

	return strings.Join(lines, "; ")
}

const shopifyGlobalsHTML = `<script>Shopify.currency = {"active":"JPY","rate":"1.0"}; var meta = {"product":{"id":7},"page":{"pageType":"product"}};</script>`

func TestBasisNoteBelowNutritionTableIsExtracted(t *testing.T) {
	const table = `<table><tr><td>Energy<td>380 kcal<tr><td>Fat<td>6 g<tr><td>Protein<td>78 g</table>`

	for note, expected := range map[string]bool{"All values per 100 g": true, "Price per 100 g: 3 €": false} {
		extraction := extractFromHTML(t, testProductURL, buildShopPage("", titleHTML+`<p class="price">60 €</p>`+buyButtonHTML+`<div>`+table+`<p>`+note+`</p></div>`))

		if got := strings.HasSuffix(extraction.NutritionText, note); got != expected {
			t.Errorf("note %q: got text %q, expected the note in it: %t", note, extraction.NutritionText, expected)
		}
	}
}

func TestVariantsAreExtracted(t *testing.T) {
	inStockJSONLD := buildProductJSONLD(`"offers":{"price":60,"availability":"InStock"}`)

	for name, testCase := range map[string]struct{ body, expected string }{
		"product group": {
			`<script type="application/ld+json">{"@type":"ProductGroup","name":"Heron Kettle","variesBy":"https://schema.org/size","hasVariant":[
			{"@type":"Product","name":"Heron Kettle - 1 l","sku":"A","offers":{"price":60,"priceCurrency":"EUR","availability":"InStock"}},
			{"@type":"Product","size":"2 l","sku":"B","gtin":"2000000000016","offers":{"price":70,"priceCurrency":"EUR","availability":"SoldOut"}}]}</script>` + titleHTML,
			"A 1 l|A||60.00 unknown EUR in; B 2 l|B||70.00 unknown EUR out",
		},
		"several sellers": {buildProductJSONLD(`"offers":[{"price":70},{"price":50,"availability":"OutOfStock"},{"price":60}]`) + titleHTML, "|||60.00 unknown  unknown"},
		"sale that the markup misses": {
			buildProductJSONLD(`"offers":[{"sku":"A","price":80},{"sku":"B","price":80},{"sku":"C","price":90}]`) + titleHTML + `<p><s>80 €</s> 60 €</p>`,
			"A|A||60.00 80.00 EUR unknown; B|B||60.00 80.00 EUR unknown; C|C||unknown unknown EUR unknown",
		},
		"Shopify": {
			shopifyGlobalsHTML + `<script>a([{"id":6,"title":"Other","variants":[{"id":60,"price":100,"compare_at_price":null}]},{"id":7,"title":"Heron Kettle","variants":[
			{"id":70,"public_title":"1 l","price":680000,"compare_at_price":800000,"available":true,"barcode":"2000000000015"},
			{"id":71,"public_title":"2 l","price":900000,"compare_at_price":0,"available":false}]}])</script>` + titleHTML,
			"70 1 l||2000000000015|6800.00 8000.00 JPY in; 71 2 l|||9000.00 unknown JPY out",
		},
		"WooCommerce": {
			titleHTML + `<p class="price">9,90 €</p><form data-product_variations='[{"variation_id":3,"attributes":{"attribute_pa_size":"1-l"},"display_price":9.9,"display_regular_price":12,"is_in_stock":true},
			{"variation_id":4,"attributes":{"attribute_pa_size":""},"display_price":15,"display_regular_price":15,"is_in_stock":false}]'>
			<select name="attribute_pa_size"><option value="1-l">1 l</select></form>`,
			"3 1 l|||9.90 12.00 EUR in; 4|||15.00 unknown EUR out",
		},
		"Magento": {
			titleHTML + `<p class="price">£60.00</p><input name="product" value="5"><script type="text/x-magento-init">{"x":{"jsonConfig": {"productId":"5","sku":[],
			"attributes":{"93":{"label":"Size","options":[{"label":"1 l","products":["8"]},{"label":"2 l","products":["9"]}]}},
			"optionPrices":{"8":{"oldPrice":{"amount":80},"finalPrice":{"amount":60.000001}},"9":{"oldPrice":{"amount":90},"finalPrice":{"amount":90}}}}}}</script>`,
			"8 1 l|||60.00 80.00 GBP unknown; 9 2 l|||90.00 unknown GBP unknown",
		},
		"sold out":                  {titleHTML + `<p class="price">60 €</p><button name="add-to-cart" disabled>Sold out</button>`, "|||60.00 unknown EUR out"},
		"hidden badge":              {titleHTML + `<p class="price">60 €</p><p hidden>Sold out</p>` + buyButtonHTML, "|||60.00 unknown EUR in"},
		"conflicting stock":         {titleHTML + `<p class="price">60 €</p><p>Sold out</p>` + buyButtonHTML, "|||60.00 unknown EUR unknown"},
		"sold-out sentence":         {titleHTML + `<p class="price">60 €</p><p>Dieser Artikel ist leider ausverkauft.</p>`, "|||60.00 unknown EUR out"},
		"sentence about a size":     {titleHTML + `<p class="price">60 €</p><p>Sorry, this size is sold out</p>` + buyButtonHTML, "|||60.00 unknown EUR in"},
		"active theme badge":        {titleHTML + `<p class="price price--sold-out">60 € <b class="price__badge-sold-out">Sold out</b></p>`, "|||60.00 unknown EUR out"},
		"notice without a price":    {titleHTML + `<p id="availability">Currently unavailable.</p>`, "|||unknown unknown  out"},
		"markup against a text":     {inStockJSONLD + titleHTML + `<p>Sold out</p>`, "|||60.00 unknown  unknown"},
		"markup against an idiom":   {inStockJSONLD + titleHTML + `<p>Victime de son succès</p><button>Prévenez-moi</button>`, "|||60.00 unknown  unknown"},
		"markup against the button": {inStockJSONLD + titleHTML + `<button name="add-to-cart" disabled>Sold out</button>`, "|||60.00 unknown  out"},
		"stale markup against a button": {
			buildProductJSONLD(`"offers":{"price":70,"availability":"OutOfStock"}`) + titleHTML + `<p class="price">60 €</p>` + buyButtonHTML,
			"|||60.00 unknown EUR unknown",
		},
		"markup against a delivery time": {
			buildProductJSONLD(`"offers":{"price":60,"availability":"Discontinued"}`) + titleHTML + `<p>Usually ships in 2 days</p>` + buyButtonHTML,
			"|||60.00 unknown  unknown",
		},
		"uniform markup of variants against a waitlist": {
			buildProductJSONLD(`"offers":[{"sku":"A","price":60,"availability":"InStock"},{"sku":"B","price":60,"availability":"InStock"}]`) +
				titleHTML + `<button disabled>Join the waitlist</button>`,
			"A|A||60.00 unknown  unknown; B|B||60.00 unknown  unknown",
		},
		"markup against a template": {inStockJSONLD + titleHTML + `<p>Sold out</p>` + buyButtonHTML, "|||60.00 unknown  in"},
		"markup in own words":       {buildProductJSONLD(`"offers":{"price":60,"availability":"Op voorraad"}`) + titleHTML, "|||60.00 unknown  in"},
		"labeled identifiers":       {titleHTML + `<p class="price">60 €</p><p>Art.-Nr.: <b>HK-1</b></p><p>EAN: 2000000000015</p>`, "|HK-1|2000000000015|60.00 unknown EUR unknown"},
	} {
		got := formatVariants(extractFromHTML(t, testProductURL, testCase.body))
		if got != testCase.expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", name, got, testCase.expected)
		}
	}
}

func TestRatingsAreExtracted(t *testing.T) {
	const judgeMeBadgeFormat = `<div data-id="%d"><div class="jdgm-prev-badge" data-average-rating="%s" data-number-of-reviews="%d"></div></div>`
	for body, expected := range map[string]string{
		fmt.Sprintf(judgeMeBadgeFormat, 6, "3.00", 2) + fmt.Sprintf(judgeMeBadgeFormat, 7, "4.75", 12): `{"value":4.75,"count":12}`,
		fmt.Sprintf(judgeMeBadgeFormat, 7, "0.00", 0):                                                  "null",
		`<div class="loox-rating" data-id="7" data-rating="4.5" data-raters="3">`:                      `{"value":4.5,"count":3}`,
		buildProductJSONLD(`"aggregateRating":{"ratingValue":4}`):                                      `{"value":4,"count":null}`,
		buildProductJSONLD(`"aggregateRating":{"ratingValue":92,"ratingCount":3}`):                     "null",
		buildProductJSONLD(`"aggregateRating":{"ratingValue":5,"ratingCount":0}`):                      "null",
		buildProductJSONLD(`"brand":{"@type":"Organization","aggregateRating":{"ratingValue":4}}`):     "null",
	} {
		extraction := extractFromHTML(t, testProductURL, shopifyGlobalsHTML+titleHTML+body)

		got, _ := json.Marshal(extraction.Rating)
		if string(got) != expected {
			t.Errorf("%s: got rating %s, expected %s", body, got, expected)
		}
	}
}

func TestMagentoButtonThatAwaitsItsScriptMeansInStock(t *testing.T) {
	column := titleHTML + `<p class="price">€68</p><button id="product-addtocart-button" disabled>Add to cart</button>`

	if stock := extractFromHTML(t, testProductURL, buildShopPage("", column)).Offer.Stock; stock != model.InStock {
		t.Errorf("got stock %s, expected in", stock)
	}
}

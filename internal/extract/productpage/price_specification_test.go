package productpage

import (
	"strings"
	"testing"
)

func TestPriceStateFollowsSchemaOrg(t *testing.T) {
	buildOffer := func(list string) string { return `{"priceCurrency":"EUR","priceSpecification":[` + list + `]}` }
	for _, testCase := range []struct{ name, offers, visibleHTML, expected string }{
		{"type as a reference", buildOffer(`{"price":80,"priceType":{"@id":"https://schema.org/ListPrice"}},{"price":60}`), "", "60.00 80.00 EUR unknown"},
		{"sale after the plain price", buildOffer(`{"price":80},{"price":60,"priceType":"SalePrice"}`), "", "60.00 80.00 EUR unknown"},
		{"expired sale", buildOffer(`{"price":60,"priceType":"SalePrice"},{"price":80}`), `<p class="price">80 €</p>`, "80.00 unknown EUR unknown"},
		{"without and with tax", buildOffer(`{"price":50,"valueAddedTaxIncluded":false},{"price":60,"valueAddedTaxIncluded":true}`), "", "60.00 unknown EUR unknown"},
		{"only without tax", buildOffer(`{"price":50,"valueAddedTaxIncluded":"http://schema.org/False"}`), "", "50.00 unknown EUR unknown"},
		{"tax is not a discount", `{"price":50,"priceCurrency":"EUR","priceSpecification":{"price":60}}`, "", "50.00 unknown EUR unknown"},
		{"per kilogram", buildOffer(`{"price":12,"unitCode":"KGM"},{"price":60,"unitCode":"C62"}`), "", "60.00 unknown EUR unknown"},
		{"list price in another currency", buildOffer(`{"price":60},{"price":700,"priceCurrency":"SEK","priceType":"ListPrice"}`), "", "60.00 unknown EUR unknown"},
		{"the shop's former price before the MSRP", buildOffer(`{"price":60},{"price":70,"priceType":"StrikethroughPrice"},{"price":99,"priceType":"MSRP"}`), "", "60.00 70.00 EUR unknown"},
		{"stock as a reference", `{"price":60,"availability":{"@id":"schema:OutOfStock"}}`, "", "60.00 unknown  out"},
		{"condition as a reference", `[{"price":30,"itemCondition":{"@id":"schema:UsedCondition"}},{"price":60}]`, "", "60.00 unknown  unknown"},
		{"bulk offer", `[{"price":45,"eligibleQuantity":{"minValue":10}},{"price":60}]`, "", "60.00 unknown  unknown"},
		{"members", `[{"price":45,"validForMemberTier":{"@id":"#gold"}},{"price":60}]`, "", "60.00 unknown  unknown"},
		{"lease", `[{"@type":"OfferForLease","price":5},{"price":6,"businessFunction":"http://purl.org/goodrelations/v1#LeaseOut"},{"price":60}]`, "", "60.00 unknown  unknown"},
	} {
		body := buildProductJSONLD(`"offers":`+testCase.offers) + titleHTML + testCase.visibleHTML
		expected := "|||" + testCase.expected

		got := formatVariants(extractFromHTML(t, testProductURL, body))
		if got != expected {
			t.Errorf("%s: got %s, expected %s", testCase.name, got, expected)
		}
	}
}

func TestVariantsAreLinkedToProductGroup(t *testing.T) {
	body := `<script type="application/ld+json">[{"@type":"ProductGroup","@id":"#g","productGroupID":"7","name":"Heron Kettle"},
		{"@type":"Product","name":"Heron Kettle 1 l","sku":"A","isVariantOf":{"@id":"#g"},"offers":{"price":60}},
		{"@type":"Product","name":"Heron Kettle 2 l","sku":"B","inProductGroupWithID":"7","offers":{"price":70}},
		{"@type":"Product","name":"Lid","sku":"C","offers":{"price":5}}]</script>` + titleHTML

	const expected = "A 1 l|A||60.00 unknown  unknown; B 2 l|B||70.00 unknown  unknown"

	got := formatVariants(extractFromHTML(t, testProductURL, body))
	if got != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func TestProductSubtypesAreRecognized(t *testing.T) {
	const expected = "|||60.00 unknown EUR unknown"

	for _, itemType := range []string{"DietarySupplement", "Drug", "MotorizedBicycle"} {
		body := strings.Replace(buildOfferJSONLD("60"), `"Product"`, `"`+itemType+`"`, 1) + titleHTML

		got := formatVariants(extractFromHTML(t, testProductURL, body))
		if got != expected {
			t.Errorf("%s: got %s, expected %s", itemType, got, expected)
		}
	}
}

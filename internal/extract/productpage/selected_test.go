package productpage

import (
	"net/url"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/selector"
)

const unusualPage = `<html lang="de"><title>Laden</title><b id="n">Reiher-Tee</b>
	<i class="now">1.204,50</i><i class="old">1.300,00</i><i class="both">9,00 € 7,00 €</i><u data-cents="795" data-left="0"></u>
	<a href="/x.pdf" data-info='{"ean":"2000000000015"}'>Blatt</a>
	<ul><li><em>100 g</em><s>4,50 €</s><li class="gone"><em>250 g</em><s>9,90 €</s><small>aus</small></ul>
	<script id="data">var tee = {"sizes": [{"id": 7, "label": "50 g", "gross": 2.125, "left": 3}, {"id": 8, "label": "1 kg", "left": 0}]};</script>
	<script type="application/json">{"cost": "12.40"}</script>`

func extractWithSelectorText(selectorsTOML, page string) (Extraction, error) {
	var fields selector.Fields
	if err := toml.Unmarshal([]byte(selectorsTOML), &fields); err != nil {
		return Extraction{}, err
	}

	document, err := htmldoc.Parse([]byte(page), "text/html; charset=utf-8", &url.URL{Scheme: "https", Host: "laden.example", Path: "/tee"})
	if err != nil {
		return Extraction{}, err
	}

	return ExtractWithSelectors(document, &fields), fields.Validate()
}

var expectedVariantsBySelectors = map[string]string{
	"price = '.now'\nwas = '.old'\ncurrency = 'EUR'":                                        "|||1204.50 1300.00 EUR unknown",
	"price = 'u @data-cents'\nminor_units = true\ncurrency = 'EUR'\nstock = 'u @data-left'": "|||7.95 unknown EUR out",
	"price = '$.cost'\ncurrency = 'CHF'\ngtin = 'a[href$=\".pdf\"] @data-info $.ean'":       "||2000000000015|12.40 unknown CHF unknown",
	"variants = 'li'\nvariant = {name = 'em', price = 's', sold_out = 'small'}":             "100 g 100 g|||4.50 unknown EUR in; 250 g 250 g|||9.90 unknown EUR out",
	"currency = 'KWD'\nvariants = '#data $.sizes[*]'\n" +
		"variant = {id = '$.id', name = '$.label', price = '$.gross', stock = '$.left'}": "7 50 g|||2.125 unknown KWD in; 8 1 kg|||unknown unknown KWD out",
}

func TestSelectorsReadOffers(t *testing.T) {
	for selectors, expected := range expectedVariantsBySelectors {
		extraction, err := extractWithSelectorText("title = '#n'\n"+selectors, unusualPage)
		if err != nil {
			t.Fatal(err)
		}

		got := strings.ReplaceAll(formatVariants(extraction), "\n", "; ")
		if !extraction.IsProduct || extraction.Title != "Reiher-Tee" || got != expected {
			t.Errorf("%s: got %q with variants %q, expected %q", selectors, extraction.Title, got, expected)
		}
	}
}

func TestAmbiguousOrMissingSelectedPriceIsNotGuessed(t *testing.T) {
	page := buildProductJSONLD(`"offers":{"price":68.5,"priceCurrency":"EUR"}`) + unusualPage

	for _, priceSelector := range []string{".both", "s", ".missing", "$.missing"} {
		extraction, err := extractWithSelectorText("price = '"+priceSelector+"'", page)
		if err != nil || extraction.Offer.Price.IsKnown() {
			t.Errorf("%s: got price %s and error %v, expected neither", priceSelector, extraction.Offer.Price, err)
		}
	}
}

func FuzzSelectors(f *testing.F) {
	for selectors := range expectedVariantsBySelectors {
		f.Add(selectors, unusualPage)
	}

	f.Fuzz(func(t *testing.T, selectors, page string) {
		extraction, err := extractWithSelectorText(selectors, page)
		if err == nil && extraction.IsProduct && (len(extraction.Variants) == 0 || len(extraction.Variants) > selector.MaxMatches) {
			t.Errorf("got a product with %d variants", len(extraction.Variants))
		}
	})
}

package productpage

import (
	"strconv"
	"strings"
	"testing"
)

const (
	bigCommerceFormHTML = `<div><label>Size: <small>Required</small></label><select name="attribute[4]"><option value="">Choose
		<option value="11">1 l<option value="12">2 l</select></div><select name="attribute[5]"><option value="20">Gift box</select>`
	bigCommercePriceJSON = `"with_tax":{"value":60,"currency":"GBP"},"without_tax":{"value":50,"currency":"GBP"}`
	prestaShopFormHTML   = `<div><span>Size : 2 l</span><ul><li><label><input type="radio" data-product-attribute="1" name="group[1]" value="3">1 l</label>
		<li><label><input type="radio" data-product-attribute="1" name="group[1]" value="4" checked>2 l</label></ul></div>`
	prestaShopScript = `var currencyRate = 1; var productBasePriceTaxExcl = 50; var taxRate = 20; var combinations = {
		"7":{"attributes_values":{"1":"1 l"},"price":0,"specific_price":false,"quantity":2,"reference":"A"},
		"8":{"attributes_values":{"1":"2 l"},"price":25,"specific_price":{"price":"-1","reduction":"0.1","reduction_type":"percentage"},"quantity":0}};`
)

func buildScript(source string) string { return "<script>" + source + "</script>" }

func buildBigCommerceScript(priceJSON string) string {
	return buildScript(`var BCData = {"product_attributes":{"sku":"HK","gtin":"2000000000015","instock":true,"purchasable":true,
		"available_modifier_values":[20],"in_stock_attributes":[11,20],"price":{` + priceJSON + `}}};`)
}

// platformCases hold the page after its title, and the expected options and variants.
var platformCases = []struct{ name, body, options, variants string }{
	{
		"BigCommerce with one price", buildBigCommerceScript(bigCommercePriceJSON) + bigCommerceFormHTML,
		"Size", "options:11 1 l|||60.00 unknown GBP in; options:12 2 l|||60.00 unknown GBP out",
	},
	{
		"BigCommerce with a default",
		buildBigCommerceScript(bigCommercePriceJSON) + strings.Replace(bigCommerceFormHTML, `"11"`, `"11" selected`, 1),
		"Size", "options:11 1 l|HK|2000000000015|60.00 unknown GBP in; options:12 2 l|||unknown unknown GBP out",
	},
	{
		"BigCommerce with a range",
		buildBigCommerceScript(bigCommercePriceJSON+`,"price_range":{}`) + strings.Replace(bigCommerceFormHTML, `"12"`, `"12" selected`, 1),
		"Size", "|HK|2000000000015|60.00 unknown GBP in; options:11 1 l|||unknown unknown GBP in; options:12 2 l|||unknown unknown GBP out",
	},
	{
		"PrestaShop",
		`<p class="price">70,00 €</p>` + prestaShopFormHTML + `<div id="product-details" data-product='{"price_amount":70,"quantity":0,
		"availability":"unavailable","attributes":{"1":{"reference":"B","ean13":"2000000000015"}}}'></div>`,
		"Size", "options:3 1 l|||unknown unknown EUR unknown; options:4 2 l|B|2000000000015|70.00 unknown EUR out",
	},
	{
		"PrestaShop 1.6", `<p class="price">60,00 €</p>` + buildScript(prestaShopScript),
		"", "7 1 l|A||60.00 unknown EUR in; 8 2 l|||81.00 90.00 EUR out",
	},
	{"PrestaShop 1.6 with other prices", `<p class="price">55,00 €</p>` + buildScript(prestaShopScript), "", "|||55.00 unknown EUR unknown"},
	{
		"Squarespace",
		buildScript(`Static.SQUARESPACE_CONTEXT = {"product":{"variantAttributeNames":["Size"],"variants":[
		{"id":"a","price":{"currencyCode":"AUD","decimalValue":"60.00"},"salePrice":{"decimalValue":"48.00"},"stock":{"quantity":0},"attributes":{"Size":"1 l"}},
		{"id":"b","price":{"currencyCode":"AUD","decimalValue":"80.00"},"salePrice":{"decimalValue":"70.00"},"onSale":true,
		"stock":{"unlimited":true},"attributes":{"Size":"2 l"}}]}};`),
		"Size", "a 1 l|||60.00 unknown AUD out; b 2 l|||70.00 80.00 AUD in",
	},
	{
		"Wix",
		`<p class="price">60,00 €</p>` + buildScript(`[{"catalog":{"product":{"name":"Otter Mug","productItems":[{"price":9}]}}},
		{"catalog":{"product":{"name":"Heron Kettle","isTrackingInventory":true,"productItems":[
		{"id":"a","price":80,"comparePrice":60,"optionsSelections":[1],"inventory":{"status":"in_stock","quantity":2}},
		{"id":"b","price":90,"comparePrice":0,"optionsSelections":[2],"inventory":{"status":"in_stock","quantity":0}},
		{"id":"c","price":99,"isVisible":false}],
		"options":[{"title":"Color","selections":[{"id":1,"value":"#f00","description":"Red"},{"id":2,"value":"Blue"}]}]}}}]`),
		"Color", "a Red|||60.00 80.00 EUR in; b Blue|||90.00 unknown EUR out",
	},
	{
		"Shopware",
		buildProductJSONLD(`"sku":"HK.2","gtin13":"2000000000015","offers":{"price":70,"priceCurrency":"EUR"}`) +
			`<fieldset><legend>Size</legend><div>
			<div><input type="radio" name="g" value="a" id="a" class="product-detail-configurator-option-input"><label for="a" title="1 l"></label></div>
			<div><input type="radio" name="g" value="b" id="b" class="product-detail-configurator-option-input" checked><label for="b">2 l</label></div>
			</div></fieldset>`,
		"Size", "2 l|HK.2|2000000000015|70.00 unknown EUR unknown",
	},
	{
		"Magento with Hyvä",
		`<body class="catalog-product-view"><p class="price">60,00 €</p><form><input name="product" value="4"></form><template>
		<form id="product_addtocart_form"><input name="product" value="5"></form>` +
			buildScript(`a({"attributes":{},"productId":"4","optionPrices":{"1":{"finalPrice":{"amount":9}}}});
			a({"attributes":{"9":{"label":"Size","options":[{"label":"1 l","products":["6"]},{"label":"2 l","products":["7"]}]}},"productId":"5",
			"optionPrices":{"6":{"finalPrice":{"amount":60}},"7":{"finalPrice":{"amount":90}}},
			"canDisplayShowOutOfStockStatus":true,"salable":{"9":{"1":["6"]}}})`) + `</template>`,
		"Size", "6 1 l|||60.00 unknown EUR in; 7 2 l|||90.00 unknown EUR out",
	},
	{
		"ikas",
		buildScript(`{"list":{"pageSpecificData":null},"pageSpecificData":{"variantTypes":[{"variantType":{"name":"Boyut"}}],"variants":[
		{"id":"a","barcodeList":["x","2000000000015"],"variantValues":[{"name":"1 l"}],"stock":3,
		"prices":[{"sellPrice":900,"currency":"TRY"},{"priceListId":"eu","sellPrice":80,"discountPrice":60,"currency":"EUR"}]},
		{"id":"b","variantValues":[{"name":"2 l"}],"stocks":[{"stockCount":0}],"prices":[{"sellPrice":990,"currency":"TRY"}]},
		{"id":"c","isActive":false}]},"configJson":{"storefrontRoutingId":"2","routings":[{"id":"1"},{"id":"2","priceListId":"eu"}]}}`),
		"Boyut", "a 1 l||2000000000015|60.00 80.00 EUR in; b 2 l|||unknown unknown EUR out",
	},
	{
		"IdeaSoft",
		`<p class="price">500,00 TL + KDV</p><meta property="og:price:currency" content="TRY">` +
			buildScript(`pageParams = {product: {id: "1",sku: "HK",variantName: "",currency: "USD",priceWithCurrency: 12.5,salePrice: 600,tax: 20}};`) +
			`<div class="variant-list-group" data-group-id="2"><div class="variant-group-title">Boyut</div>
			<span data-option-id="6" data-option-title="1 l"></span><span data-option-id="7" data-option-title="2 l"></span></div>`,
		"Boyut", "|HK||600.00 unknown TRY unknown; options:6 1 l|||unknown unknown TRY unknown; options:7 2 l|||unknown unknown TRY unknown",
	},
	{
		"Ticimax",
		buildScript(`var productDetailModel = {"productCurrency":"TRY","products":[
		{"id":1,"barkod":"2000000000015","stokAdedi":2.0,"satisFiyati":666.6667,"satisKDV":133.3333,"indirimliFiyati":500,"indirimliKDV":100},
		{"id":2,"stokAdedi":0,"satisFiyati":900,"indirimliFiyati":0,"kdvOrani":10},{"id":3,"satisFiyati":950},{"id":4,"aktif":false}],
		"productVariantData":[{"urunID":1,"ekSecenekTipiTanim":"Hacim","tanim":"1 l"},{"urunID":2,"ekSecenekTipiTanim":"Hacim","tanim":"2 l"}]};`),
		"Hacim", "1 1 l||2000000000015|600.00 800.00 TRY in; 2 2 l|||990.00 unknown TRY out; 3|||unknown unknown TRY unknown",
	},
	{
		"Ticimax with a converted price",
		buildScript(`var productDetailModel = {"product":{"id":1,"paraBirimiKodu":"USD","satisFiyati":10,"satisKDV":2,"satisFiyatiStr":"₺480,00"}};`),
		"", "1|||480.00 unknown TRY unknown",
	},
	{
		"group of the displayed variant",
		`<script type="application/ld+json">{"@type":"Product","name":"1 l","sku":"A","offers":{"price":60},"isVariantOf":{"@type":"ProductGroup",
		"name":"Heron Kettle","hasVariant":[{"name":"1 l","sku":"A","offers":{"price":60}},{"name":"2 l","sku":"B","offers":{"price":90}}]}}</script>`,
		"", "A 1 l|A||60.00 unknown  unknown; B 2 l|B||90.00 unknown  unknown",
	},
}

func TestPlatformVariantsAreExtracted(t *testing.T) {
	for _, testCase := range platformCases {
		extraction := extractFromHTML(t, testProductURL, titleHTML+testCase.body)
		options := strings.Join(extraction.Options, ", ")

		if variants := formatVariants(extraction); variants != testCase.variants || options != testCase.options {
			t.Errorf("%s:\ngot      %s: %s\nexpected %s: %s", testCase.name, options, variants, testCase.options, testCase.variants)
		}
	}
}

func TestPlatformDataIsLimited(t *testing.T) {
	buildSelect := func(groupID string) string {
		var options strings.Builder
		for _, letter := range "abcdefghijklmnop" {
			options.WriteString(`<option selected value="` + string(letter) + `">` + string(letter))
		}

		return `<select data-product-attribute name="group[` + groupID + `]">` + options.String() + `</select>`
	}

	var variantsJSON strings.Builder
	for i := range maxVariants + 1 {
		variantsJSON.WriteString(`{"id":` + strconv.Itoa(i) + `,"price":{"decimalValue":"5"}},`)
	}

	productJSON := `"product":{"variants":[` + variantsJSON.String() + `{}]}}`
	paddingJSON := `"padding":"` + strings.Repeat("x", maxEmbeddedBytes) + `",`

	for name, testCase := range map[string]struct {
		body         string
		variantCount int
	}{
		"combinations": {buildSelect("1") + buildSelect("2"), 1},
		"variants":     {buildScript(`Static.SQUARESPACE_CONTEXT = {` + productJSON), maxVariants},
		"bytes":        {buildScript(`Static.SQUARESPACE_CONTEXT = {` + paddingJSON + productJSON), 1},
	} {
		extraction := extractFromHTML(t, testProductURL, titleHTML+`<p class="price">5,00 €</p>`+testCase.body)
		if len(extraction.Variants) != testCase.variantCount {
			t.Errorf("%s: got %d variants, expected %d", name, len(extraction.Variants), testCase.variantCount)
		}
	}
}

func FuzzExtractPlatformVariants(f *testing.F) {
	for _, testCase := range platformCases {
		f.Add(titleHTML + testCase.body)
	}

	f.Fuzz(assertValidExtraction)
}

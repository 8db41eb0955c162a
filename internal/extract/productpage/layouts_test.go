package productpage

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

func extractFromHTML(t testing.TB, rawURL, body string) Extraction {
	t.Helper()

	pageURL, err := url.Parse(rawURL)
	if err != nil {
		t.Fatal(err)
	}

	document, err := htmldoc.Parse([]byte(body), "text/html", pageURL)
	if err != nil {
		t.Fatal(err)
	}

	return Extract(document)
}

func buildProductCards(count int) string {
	var cards strings.Builder
	for i := range count {
		fmt.Fprintf(&cards, `<div class="x1"><a href="/p/%d"><img src="/%d.jpg"><h3>Other %d</h3></a><span class="price">%d,49 €</span></div>`, i, i, i, 3+i)
	}

	return "<div>" + cards.String() + "</div>"
}

// buildShopPage wraps the product's column in a typical header, navigation, product cards and footer.
func buildShopPage(head, column string) string {
	return `<html><head><title>Heron Kettle | Marsh Goods</title>` + head + `</head><body>
		<div>Free shipping over 50 €</div><div class="top"><a href="/cart">Cart <span class="price">0,00 €</span></a></div>
		<nav><a href="/gifts">Gifts under 25 €</a></nav><div>` + column + `</div>` + buildProductCards(4) + `<footer>Shipping 4,90 €</footer>`
}

func buildProductJSONLD(fields string) string {
	return `<script type="application/ld+json">{"@context":"https://schema.org","@type":"Product","name":"Heron Kettle",` + fields + `}</script>`
}

func buildOfferJSONLD(price string) string {
	return buildProductJSONLD(`"offers":{"@type":"Offer","price":` + price + `,"priceCurrency":"EUR"}`)
}

const (
	titleHTML     = `<h1>Heron Kettle</h1>`
	buyButtonHTML = `<button>Add to cart</button>`
)

var layoutCases = []struct{ name, head, column, expected string }{
	{"thousands separator", "", titleHTML + `<p>1.226 €</p>` + buyButtonHTML, "1226.00 EUR"},
	{"store card price marked by an icon", "", titleHTML + `<p class="price"><b>€60</b><i><img class="clubcard-logo"></i></p>
		<p class="price"><b>€68</b></p>` + buyButtonHTML, "68.00 EUR"},
	{"superscript cents", "", titleHTML + `<p class="price">€68<sup>50</sup></p>`, "68.50 EUR"},
	{"superscript cents and symbol", "", titleHTML + `<p class="price">1.068 <sup>50 €</sup></p>`, "1068.50 EUR"},
	{"symbol between euros and cents", "", titleHTML + `<p class="price">68<sup>€50</sup></p>`, "68.50 EUR"},
	{"price in blocks", "", titleHTML + `<div class="price"><div>€</div> <div class="whole">68</div> <div class="cents">50</div></div>`, "68.50 EUR"},
	{"separator in its own element", "", titleHTML + `<span class="a-price"><span class="a-offscreen">£68.50</span><span><span>£</span><span>68<span>.</span></span><span>50</span></span></span>`, "68.50 GBP"},
	{"dash for cents", "", titleHTML + `<span class="promo-price">68<sup>-</sup></span>` + buyButtonHTML, "68.00"},
	{"cents with their comma", "", titleHTML + `<p class="product-price">1.299<sup>,99</sup> <span>Lei</span></p>`, "1299.99 RON"},
	{"split thousands", "", titleHTML + `<p class="cost"><span>12</span> <span>490</span> <span>₽</span></p>`, "12490.00 RUB"},
	{"symbol rendered by CSS", "", titleHTML + `<div class="price"><span>2 490</span><i class="rub"></i></div>` + buyButtonHTML, "2490.00"},
	{"strikethrough first", "", titleHTML + `<p><del>80,00 €</del> <ins>68,50 €</ins></p>` + buyButtonHTML, "68.50 EUR was 80.00"},
	{"strikethrough without symbols", "", titleHTML + `<p class="price"><s>120</s> <b>100</b> zł</p>` + buyButtonHTML, "100.00 PLN was 120.00"},
	{"former price by class", "", titleHTML + `<div class="oldPrice">80 €</div><div class="newPrice">68 €</div>`, "68.00 EUR was 80.00"},
	{"former price by CSS rule", `<style>.k9{text-decoration:line-through}</style>`, titleHTML + `<p><span class="k9">80 €</span><span class="k2">68 €</span></p>` + buyButtonHTML, "68.00 EUR was 80.00"},
	{"former price by label", "", titleHTML + `<p>Was £80.00 Now £68.50 Save £11.50</p>` + buyButtonHTML, "68.50 GBP was 80.00"},
	{"former price without a hint", "", titleHTML + `<p><span class="a">80 €</span> <span class="b">68 €</span></p>` + buyButtonHTML, "68.00 EUR"},
	{"table of prices", "", titleHTML + `<table><tr><td>List Price:<td>£80.00<tr><td>Price:<td>£68.50 & FREE Delivery<tr><td>You Save:<td>£11.50 (14%)</table>`, "68.50 GBP was 80.00"},
	{"regular and special", "", titleHTML + `<p class="regular-price">Regular Price: 80,00 €</p><p class="special-price">Special Price 68,50 €</p>`, "68.50 EUR was 80.00"},
	{"regular alone", "", titleHTML + `<span class="regular-price"><span class="price">68,50 €</span></span>`, "68.50 EUR"},
	{"original alone", "", titleHTML + `<div class="product-price"><span class="original-price">68,50 €</span></div>` + buyButtonHTML, "68.50 EUR"},
	{"saving without a label", "", titleHTML + `<div class="prices"><span>11,50 €</span> <s>80,00 €</s> <span>68,50 €</span></div>` + buyButtonHTML, "68.50 EUR was 80.00"},
	{"saving badge", "", titleHTML + `<span>-30 €</span><p class="price">68,50 €</p>`, "68.50 EUR"},
	{"unit price first", "", titleHTML + `<p class="price">2,74 € / 100 g</p><p class="price">6,85 €</p>`, "6.85 EUR"},
	{"unit price in brackets", "", titleHTML + `<p class="price">68,50 € <small>(1 kg = 34,25 €)</small></p>`, "68.50 EUR"},
	{"installments first", "", titleHTML + `<p class="price">12x de R$ 57,08 sem juros</p><p class="price">R$ 685,00</p>`, "685.00 BRL"},
	{"monthly rate", "", titleHTML + `<p class="price">£22.83<span>/month</span></p><p>or 3 payments of £22.83</p><p class="price">£68.50</p>`, "68.50 GBP"},
	{"threshold first", "", titleHTML + `<p>Versandkostenfrei ab 39 €</p><p>68,50 € inkl. MwSt. zzgl. Versand</p>` + buyButtonHTML, "68.50 EUR"},
	{"shipping after", "", titleHTML + `<p><span class="price">£68.50</span> <span>Delivery from £3.95</span></p>`, "68.50 GBP"},
	{"badge before", "", titleHTML + `<p><span>Free shipping</span> <span class="price">£68.50</span></p>` + buyButtonHTML, "68.50 GBP"},
	{"from", "", titleHTML + `<p class="price">Dès 68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"without tax first", "", titleHTML + `<p class="price">£57.08 ex VAT</p><p class="price">£68.50 inc VAT</p>`, "68.50 GBP"},
	{"without tax after", "", titleHTML + `<ul><li><h2>£68.50</h2><li>Ex Tax: £57.08</ul>` + buyButtonHTML, "68.50 GBP"},
	{"without shipping", "", titleHTML + `<p class="price">68,50 € excl. verzendkosten</p><p class="price">Garantie 39,00 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"range", "", titleHTML + `<p class="price">68,50 € – 90,00 €</p>`, "68.50 EUR"},
	{"surcharges", "", titleHTML + `<select><option>Steel (+5,00 €)<option>Copper (+9,00 €)</select><p>68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"member price", "", titleHTML + `<p class="price">Members: £60.00</p><p class="price">£68.50</p>`, "68.50 GBP"},
	{"member prices in the markup of several variants", buildProductJSONLD(`"offers":[
		{"@type":"Offer","sku":"S","price":45,"priceCurrency":"EUR"},{"@type":"Offer","sku":"L","price":63,"priceCurrency":"EUR"}]`),
		titleHTML + `<p class="price">Members: €63.00</p><p class="price">€70.00</p>` + buyButtonHTML, "70.00 EUR"},
	{"sizes with their prices", buildOfferJSONLD("68.50"), titleHTML + `<div><p>1 l</p><span class="price">39,00 €</span></div>
		<div><p>1.7 l</p><span class="price-original">68,50 €</span></div>` + buyButtonHTML, "68.50 EUR"},
	{"price before the title", "", `<p class="price">68,50 €</p>` + titleHTML, "68.50 EUR"},
	{"title in an h2", "", `<h1 class="logo">Marsh Goods</h1><h2>Heron Kettle</h2><p>Preis: 68,50 EUR</p>`, "68.50 EUR"},
	{"other products in h1s", "", `<h2>Heron Kettle</h2><p class="price">68,50 €</p><a href="/p/2"><h1>Heron Kettle Lid</h1><p class="price">9 €</p></a>`, "68.50 EUR"},
	{"no labels or classes", "", titleHTML + strings.Repeat("<p>Nearly new</p>", 8) + `<p>68 €</p>`, "68.00 EUR"},
	{"bonus beside the price", "", titleHTML + `<p class="price">Back on your card: 1,37 €</p><p class="price">68,50 €</p>`, "68.50 EUR"},
	{"carousel between", "", titleHTML + buildProductCards(3) + `<p class="price">68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"buy box far below", "", titleHTML + strings.Repeat(`<p>Boils fast.</p>`, 200) + `<p class="price">68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"buy box in a slider", "", titleHTML + `<div class="info has-slider"><p class="price">68,50 €</p>` + buyButtonHTML + `</div>`, "68.50 EUR"},
	{"Japanese", "", titleHTML + `<dl><dt>希望小売価格<dd>8,000円<dt>販売価格<dd>6,850円（税込）<dt>送料<dd>500円</dl>`, "6850.00 JPY was 8000.00"},
	{"Korean", "", titleHTML + `<table><tr><th>소비자가<td>80,000원<tr><th>판매가<td>68,500원<tr><th>적립금<td>600원</table>`, "68500.00 KRW was 80000.00"},
	{"Turkish", "", titleHTML + `<span class="prc-org">800 TL</span><span class="prc-dsc">685,50 TL</span><button>Sepete Ekle</button>`, "685.50 TRY was 800.00"},
	{"Arabic", "", titleHTML + `<p>السعر: ٦٨٥ ر.س</p>`, "685.00 SAR"},
	{"Indian", "", titleHTML + `<p>M.R.P.: ₹1,20,000</p><p>₹99,990</p><p>EMI from ₹4,700</p>` + buyButtonHTML, "99990.00 INR was 120000.00"},
	{"dollar without hints", "", titleHTML + `<p class="price">$68.50</p>`, "68.50"},
	{"dollar with a stated currency", `<meta property="og:price:currency" content="CAD">`, titleHTML + `<p class="price">$68.50</p>`, "68.50 CAD"},
	{"only other products have prices", "", titleHTML + `<p>Ask us for a price.</p>` + buyButtonHTML, "unknown"},
	{"only a threshold", "", titleHTML + `<p>Free delivery on orders over £40</p>` + buyButtonHTML, "unknown"},
	{"only a voucher", "", titleHTML + `<p>Get £10 off your first order</p>` + buyButtonHTML, "unknown"},
	{"zero", buildOfferJSONLD(`"0.00"`), titleHTML + `<p class="price">0,00 €</p>` + buyButtonHTML, "unknown EUR"},

	{"only unit prices", "", titleHTML + `<p class="unit-price">1,50 € / Stück</p><p class="unit-price">7,50 € / kg</p>`, "1.50 EUR"},
	{"price per piece of a pack", "", titleHTML + `<p class="unit-price">1,50 € / Stück</p><p class="price">3,00 €</p>`, "3.00 EUR"},
	{"leading comma", "", titleHTML + `<p class="price">,45 €</p>`, "0.45 EUR"},
	{"space before the comma", "", titleHTML + `<p class="price">68 ,50 €</p>`, "68.50 EUR"},
	{"utility classes", "", titleHTML + `<p class="price">68,50 €</p><p class="text-base">2 l: 80,00 €</p>`, "68.50 EUR"},
	{"starting price against markup", buildOfferJSONLD(`80`), titleHTML + `<p>Dès</p><p class="main price">68 €</p><p>Neuf 80 €</p>`, "80.00 EUR"},
	{"currency in a script", `<script>var shop = {"currencyCode":"CAD"}</script>`, titleHTML + `<p class="price">$68.50</p>`, "68.50 CAD"},
	{"two currencies in scripts", `<script>a({currency: 'CAD'}, {currency: 'USD'})</script>`, titleHTML + `<p class="price">$68.50</p>`, "68.50"},
	{"recommendation by heading", "", titleHTML + buyButtonHTML + `<div><h3>Benzer Ürünler</h3><p>Otter Mug</p><p class="price">9,00 €</p></div>`, "unknown"},
	{"alternative to a sold-out product", buildProductJSONLD(`"sku":"A"`), titleHTML + `<p>Épuisé</p><div><a href="/p/9">Otter Mug</a> <b class="price">9,00 €</b></div>`, "unknown"},
	{"price of a sold-out product", "", titleHTML + `<p>Épuisé</p><div><b class="price">68,50 €</b></div>`, "68.50 EUR"},

	{"net and gross in one text", "", titleHTML + `<p class="price">£50.00 ex. VAT £60.00 inc. VAT</p>` + buyButtonHTML, "60.00 GBP"},
	{"gross in parentheses", "", titleHTML + `<p class="price">50,00 € HT</p><small>(60,00 € TTC)</small>` + buyButtonHTML, "60.00 EUR"},
	{"tax rate in the label", buildOfferJSONLD(`100`), titleHTML + `<p class="price">100,00 €</p><p>zzgl. 19 % MwSt.</p><p>119,00 €</p>`, "119.00 EUR"},
	{"plus KDV", "", titleHTML + `<p class="price">500,00 TL + KDV</p><p>KDV Dahil: 600,00 TL</p>` + buyButtonHTML, "600.00 TRY"},
	{"plus IVA", buildOfferJSONLD(`50`), titleHTML + `<p class="price">50,00 € + IVA</p><p>61,00 €</p>`, "61.00 EUR"},
	{"only the gross price is labeled", buildOfferJSONLD(`50`), titleHTML + `<p class="price">€ 50,00</p><p>€ 60,50 incl. btw</p>`, "60.50 EUR"},
	{"labels before the prices", "", titleHTML + `<p class="price">Cena netto: 100,00 zł</p><p>Cena brutto: 123,00 zł</p>` + buyButtonHTML, "123.00 PLN"},
	{"hidden gross price", buildOfferJSONLD(`50`), titleHTML + `<p class="price-excl">50,00 €</p><p class="price-incl" hidden>60,00 €</p>`, "60.00 EUR"},
	{"net price only in the markup", buildOfferJSONLD(`50`), titleHTML + `<p class="regular">60,50 €</p>`, "60.50 EUR"},
	{"gross price specification", buildProductJSONLD(`"offers":{"price":40,"priceSpecification":{"price":48,"valueAddedTaxIncluded":true}}`), titleHTML, "48.00"},
	{"two sizes with tax", buildOfferJSONLD(`50`), titleHTML + `<p class="price">50,00 € inkl. MwSt.</p><p>2 l: 60,00 € inkl. MwSt.</p>`, "50.00 EUR"},
	{"discount equal to a tax rate", "", titleHTML + `<p class="price"><b>50,00 €</b> TTC <s>60,00 €</s></p>`, "50.00 EUR was 60.00"},
	{"unmarked discount equal to a tax rate", buildOfferJSONLD(`50`), titleHTML + `<p class="price"><b>50,00 €</b> <i>60,00 €</i> inkl. MwSt.</p>`, "50.00 EUR"},
	{"net price alone", "", titleHTML + `<p class="price">50,00 € HT</p>` + buyButtonHTML, "50.00 EUR"},

	{"bid", buildOfferJSONLD(`12`), titleHTML + `<p class="price">Aktuelles Gebot: 12,00 €</p>`, "unknown EUR"},
	{"bid without a label", buildOfferJSONLD(`12`), titleHTML + `<p class="price">12,00 €</p><button>Place bid</button>`, "unknown EUR"},
	{"bid and fixed price", buildOfferJSONLD(`12`), titleHTML + `<p class="price">Current bid: 12,00 €</p><button>Place bid</button><p class="price">68,50 €</p><button>Buy it now</button>`, "68.50 EUR"},

	{"markup alone", buildOfferJSONLD(`68.5`), titleHTML, "68.50 EUR"},
	{"markup with a comma", buildOfferJSONLD(`"1.068,50"`), titleHTML, "1068.50 EUR"},
	{"markup with a thousands separator", buildOfferJSONLD(`1.226`), titleHTML + `<p>1.226 €</p>`, "1226.00 EUR"},
	{"markup with three decimals", buildOfferJSONLD(`"68.500"`), titleHTML + `<p>68,50 €</p>`, "68.50 EUR"},
	{"ambiguous markup", buildOfferJSONLD(`"68.500"`), titleHTML, "unknown EUR"},
	{"markup with float noise", buildOfferJSONLD(`68.49583`), titleHTML + `<p>68,50 €</p>`, "68.50 EUR"},
	{"markup in cents", buildOfferJSONLD(`6850`), titleHTML + `<p class="price">68,50 €</p>`, "68.50 EUR"},
	{"markup keeps the old price", buildOfferJSONLD(`"80.00"`), titleHTML + `<p><s>80,00 €</s> 68,50 €</p>`, "68.50 EUR was 80.00"},
	{"markup is stale", buildOfferJSONLD(`"64.00"`), titleHTML + `<p class="price">68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"markup is stale, generated class name", buildOfferJSONLD(`"64.00"`), titleHTML + `<p class="q7">68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"markup without tax", buildOfferJSONLD(`"57.08"`), titleHTML + `<p class="price">68,50 €</p><p>57,08 € HT</p>` + buyButtonHTML, "68.50 EUR"},
	{"markup against an accessory", buildOfferJSONLD(`"68.50"`), titleHTML + `<p class="price"></p>` + buyButtonHTML + `<label><input type="checkbox"> Gift wrap <span class="price">3,00 €</span></label>`, "68.50 EUR"},
	{"markup against a converted price", buildOfferJSONLD(`"68.50"`), titleHTML + `<p class="price">£59.00</p>` + buyButtonHTML, "68.50 EUR"},
	{"markup with a template's currency", buildProductJSONLD(`"offers":{"price":68.5,"priceCurrency":"USD"}`), titleHTML + `<p>68,50 €</p>`, "68.50 EUR"},
	{"markup of other products", `<script type="application/ld+json">[{"@type":"Product","name":"Otter Mug","offers":{"price":9}},{"@type":"Product","name":"Heron Kettle","offers":{"price":68.5}}]</script>`, titleHTML, "68.50"},
	{"markup of one other product", `<script type="application/ld+json">{"@type":"Product","name":"Otter Mug","url":"/p/otter","offers":{"price":9}}</script>`, titleHTML + `<p>68,50 €</p>` + buyButtonHTML, "68.50 EUR"},
	{"used offer", buildProductJSONLD(`"offers":[{"price":30,"itemCondition":"https://schema.org/UsedCondition"},{"price":68.5}]`), titleHTML, "68.50"},
	{"two markets", buildProductJSONLD(`"offers":[{"price":59,"priceCurrency":"GBP"},{"price":68.5,"priceCurrency":"EUR"}]`), titleHTML + `<p>68,50 €</p>`, "68.50 EUR"},
	{"unit and list prices in markup", buildProductJSONLD(`"offers":{"priceSpecification":[{"price":3,"referenceQuantity":{"value":1}},{"price":80,"priceType":"https://schema.org/StrikethroughPrice"},{"price":68.5,"priceCurrency":"EUR"}]}`), titleHTML, "68.50 EUR was 80.00"},
	{"regular before sale price", buildProductJSONLD(`"offers":{"priceSpecification":[{"price":80,"priceType":"https://schema.org/RegularPrice"},{"price":68.5,"priceType":"https://schema.org/SalePrice"}]}`), titleHTML, "68.50 was 80.00"},
	{"list price per kilogram", buildProductJSONLD(`"offers":{"price":68.5,"priceSpecification":{"price":160,"priceType":"ListPrice","referenceQuantity":{"value":1,"unitCode":"KGM"}}}`), titleHTML, "68.50"},
	{"price from ten pieces on", buildProductJSONLD(`"offers":{"priceSpecification":[{"price":55,"eligibleQuantity":{"minValue":10}},{"price":68.5,"eligibleQuantity":{"minValue":1}}]}`), titleHTML, "68.50"},
	{"damaged offer", buildProductJSONLD(`"offers":[{"price":30,"itemCondition":"https://schema.org/DamagedCondition"},{"price":68.5}]`), titleHTML, "68.50"},
	{"microdata with superscript cents", "", `<div itemscope itemtype="http://schema.org/Product"><h1 itemprop="name">Heron Kettle</h1><p itemprop="offers" itemscope itemtype="http://schema.org/Offer"><span itemprop="price">68<sup>50</sup></span> €</p></div>`, "68.50 EUR"},
	{"microdata without a scope", "", titleHTML + `<meta itemprop="price" content="68.50"><meta itemprop="priceCurrency" content="EUR">` + buyButtonHTML, "68.50 EUR"},
	{"RDFa", "", `<div vocab="https://schema.org/" typeof="Product"><h1 property="name">Heron Kettle</h1><p property="offers" typeof="Offer"><meta property="price" content="68.50"><meta property="priceCurrency" content="CHF"></p></div>`, "68.50 CHF"},
	{"meta tags", `<meta property="product:price:amount" content="80"><meta property="product:sale_price:amount" content="68,50"><meta property="product:price:currency" content="EUR">`, titleHTML, "68.50 EUR was 80.00"},
	{"Next state", `<script id="__NEXT_DATA__" type="application/json">{"props":{"others":[{"name":"Otter Mug","price":9.5}],"product":{"name":"Heron Kettle","price":{"value":68.5,"currencyCode":"EUR"}}}}</script>`, "", "68.50 EUR"},
	{"Nuxt state", `<script id="__NUXT_DATA__" type="application/json">[{"title":1,"price":2},"Heron Kettle",68.5]</script>`, titleHTML, "68.50"},
	{"state with an ambiguous integer", `<script>window.__STATE__ = {"name":"Heron Kettle","price":6850};</script>`, titleHTML, "unknown"},
}

func TestPriceIsExtractedFromSyntheticLayouts(t *testing.T) {
	for _, testCase := range layoutCases {
		body := buildShopPage(testCase.head, testCase.column)
		offer := extractFromHTML(t, "https://marsh.example/heron-kettle", body).Offer
		got := strings.TrimSpace(offer.Price.String() + " " + string(offer.Currency))

		if offer.CompareAtPrice.IsKnown() {
			got += " was " + offer.CompareAtPrice.String()
		}

		if got != testCase.expected {
			t.Errorf("%s: got %s, expected %s", testCase.name, got, testCase.expected)
		}
	}
}

func TestNonProductPagesAreRejected(t *testing.T) {
	for name, body := range map[string]string{
		"listing":                   buildShopPage("", titleHTML+buildProductCards(12)),
		"listing posing as product": buildShopPage(buildProductJSONLD(`"offers":{"@type":"AggregateOffer","lowPrice":3.49,"highPrice":14.49}`), titleHTML+buildProductCards(12)),
		"listing with markup":       buildShopPage(`<script type="application/ld+json">{"@type":"ItemList","itemListElement":[{"@type":"Product","name":"Heron Kettle","offers":{"price":9}}]}</script>`, titleHTML),
		"listing of one":            `<title>Kettles</title><h1>Kettles</h1><ul><li><a href="/p/1"><img src="1.jpg"></a><h2><a href="/p/1">Heron Kettle</a></h2><p class="price">68,50 €</p>` + buyButtonHTML + `</ul>`,
		"listing in a table":        `<title>Kettles</title><h1>Kettles</h1><table>` + strings.Repeat(`<tr><td><a href="/p/1">Heron</a><td class="price">68,50 €<td>`+buyButtonHTML, 5) + `</table>`,
		"article":                   buildShopPage(`<meta property="og:type" content="article">`, titleHTML+`<p>We tried it for a month, and at 68,50 € we think that it is a fair buy for most kitchens.</p>`),
		"review":                    buildShopPage(`<script type="application/ld+json">{"@type":"Review","itemReviewed":{"@type":"Product","name":"Heron Kettle","offers":{"price":9}}}</script>`, titleHTML),
		"shipping terms":            `<title>Shipping</title><h1>Shipping</h1><table><tr><td>Germany<td>4,90 €<tr><td>Austria<td>9,90 €</table>`,
		"empty":                     "",
	} {
		extraction := extractFromHTML(t, "https://marsh.example/page", body)
		if extraction.IsProduct {
			t.Errorf("%s: got a product with price %s, expected no product", name, extraction.Offer.Price)
		}
	}
}

func FuzzExtract(f *testing.F) {
	for _, testCase := range layoutCases {
		f.Add(testCase.head + testCase.column)
	}

	f.Fuzz(assertValidExtraction)
}

func assertValidExtraction(t *testing.T, body string) {
	document, err := htmldoc.Parse([]byte(body), "", nil)
	if err != nil {
		return
	}

	extraction := Extract(document)
	if extraction.IsProduct != (len(extraction.Variants) > 0) {
		t.Errorf("got IsProduct %v with %d variants", extraction.IsProduct, len(extraction.Variants))
	}

	seenIDs := map[string]bool{}
	for _, variant := range extraction.Variants {
		if seenIDs[variant.ID] {
			t.Errorf("got variant ID %q twice", variant.ID)
		}

		seenIDs[variant.ID] = true
		hasInvalidCompareAtPrice := variant.CompareAtPrice.IsKnown() && !variant.CompareAtPrice.IsGreaterThan(variant.Price)
		hasInvalidPrice := variant.Price.IsKnown() && !variant.Price.IsPositive()

		if hasInvalidCompareAtPrice || hasInvalidPrice {
			t.Errorf("invalid price state %+v", variant.PriceState)
		}
	}
}

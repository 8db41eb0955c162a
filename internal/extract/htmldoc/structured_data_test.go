package htmldoc

import (
	"strings"
	"testing"
)

func buildJSONLDScript(json string) string {
	return `<script type="application/ld+json">` + json + `</script>`
}

var structuredDataCases = map[string]struct {
	body       string
	errorCount int
}{
	"JSON-LD":    {buildJSONLDScript(`{"@type":["Thing","schema:Product"],"name":{"@value":"15&quot; Tray"},"offers":[{"price":9.50}]}`), 0},
	"references": {buildJSONLDScript(`{"@graph":[{"@type":"Product","@id":"#p","name":"15\" Tray","offers":{"@id":"#o"}}]}`) + buildJSONLDScript(`{"@id":"#o","price":"9.50","itemOffered":{"@id":"#p"}}`), 0},
	"wrappers":   {buildJSONLDScript("//<![CDATA[\n" + `{"@type":"Product", /* new */ "name":"15\" Tray","url":"https://a.example","offers":{"price":9.50}};` + "\n//]]>"), 1},
	"commas":     {buildJSONLDScript(`{"@type":"Product","sku":,"image":[,"a",],"name":"15\" Tray"` + "\n" + `"offers":{"price":9.50,},}`), 1},
	"strings":    {buildJSONLDScript(`{"@type":"Product","name":"15"` + "\n" + `Tray","description":"it\'s","offers":{"price":9.50}}`), 1},
	"escaped":    {buildJSONLDScript(`{&quot;@type&quot;:&quot;Product&quot;,&quot;name&quot;:&quot;15\&quot; Tray&quot;,&quot;offers&quot;:{&quot;price&quot;:9.50}}`), 1},
	"in a row":   {buildJSONLDScript(`{"@type":"WebSite"}{"@type":"Product","name":"15\" Tray","offers":{"price":9.50}}`), 1},
	"too deep":   {buildJSONLDScript(strings.Repeat("[", 20_000)) + buildJSONLDScript(`{"@type":"Product","name":"15\" Tray","offers":{"price":9.50}}`), 1},
	"microdata": {`<div itemscope itemtype="https://schema.org/Product"><p itemscope itemprop="brand"><b itemprop="name">Oak</b></p>
		<a itemprop="name" href="/t">15" <b>Tray</b></a><p itemprop="offers" itemscope><span itemprop="price" content="9.50">9,50</span></p></div>`, 0},
	"itemref": {`<h1 id="n" itemprop="name">15" Tray</h1><div id="all"><div itemscope itemtype="https://schema.org/Product" itemref="gone n o all"></div></div>
		<div id="o"><p itemprop="offers" itemscope itemref="p"></p></div><b id="p" itemprop="price">9.50</b><b id="p" itemprop="price">1</b>`, 0},
	"RDFa": {`<div typeof="schema:Product"><h1 property="schema:name">15" Tray</h1><p property="offers" typeof="Offer"><b property="price">9.50</b></p></div>`, 0},
}

func TestAllSyntaxesParseToSameItem(t *testing.T) {
	for name, testCase := range structuredDataCases {
		data := parseDocument(t, testCase.body).ParseStructuredData()
		products := data.FilterByType("product")
		if len(products) != 1 || len(data.Errors) != testCase.errorCount {
			t.Errorf("%s: got %d products and errors %v", name, len(products), data.Errors)
			continue
		}

		title := products[0].Text("name")
		price := products[0].FindItem("offers").Text("price")
		if title != `15" Tray` || price != "9.50" {
			t.Errorf("%s: got title %q and price %q", name, title, price)
		}
	}
}

func TestItemrefTargetIsAddedOnce(t *testing.T) {
	const page = `<div id="all"><b id="a" itemprop="x">1</b>` +
		`<p itemscope itemprop="x" itemref="a a b all"><b id="b" itemprop="x">2</b></p></div>`

	item := parseDocument(t, page).ParseStructuredData().Items[0]
	if values := item.FindProperties("x"); len(values) != 2 || values[0].Text != "2" || values[1].Text != "1" {
		t.Errorf("got %+v", values)
	}
}

func FuzzParseStructuredData(f *testing.F) {
	for _, testCase := range structuredDataCases {
		f.Add(testCase.body)
	}

	f.Fuzz(func(t *testing.T, body string) {
		document, err := Parse([]byte(body), "", nil)
		if err != nil {
			return
		}

		for _, item := range document.ParseStructuredData().Items {
			for _, property := range item.Properties {
				if (property.Text == "") == (property.Item == nil) || strings.ContainsAny(property.NormalizedText(), "\n\x1b") {
					t.Errorf("malformed property %+v", property)
				}
			}
		}
	})
}

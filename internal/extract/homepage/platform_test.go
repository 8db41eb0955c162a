package homepage

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

func parseHTML(source string) (*htmldoc.Document, error) {
	pageURL := &url.URL{Scheme: "https", Host: "www.shop.example", Path: "/"}
	return htmldoc.Parse([]byte(source), "text/html", pageURL)
}

func parseDocument(t testing.TB, source string) *htmldoc.Document {
	t.Helper()

	document, err := parseHTML(source)
	if err != nil {
		t.Fatalf("parse HTML %.90q: %v", source, err)
	}

	return document
}

func TestPlatformIsDetectedFromPageResources(t *testing.T) {
	for source, expected := range map[string]string{
		`<script src="//shop.example/cdn/shop/t/3/assets/global.js"></script>`:                          "shopify",
		`<script>var Shopify = Shopify || {}; Shopify.shop = "a.example";</script>`:                     "shopify",
		`<meta name=generator content="WordPress 6.4"><body class="home woocommerce-no-js">`:            "woocommerce",
		`<link rel=stylesheet href="wp-content/themes/a/style.css"><body class="tag-woocommerce">`:      "wordpress",
		`<script type="text/x-magento-init">{"*": {"Magento_Ui/js/core/app": {}}}</script>`:             "magento",
		`<body class="is-ctl-navigation is-act-home">`:                                                  "shopware",
		`<script src="templates/NOVA/js/app.js"></script>`:                                              "jtl",
		`<body class="lang-fr page-index tax-display-enabled">`:                                         "prestashop",
		`<body class="is-active-route-frontend-home-page">`:                                             "shopware",
		`<script src="/static/frontend/main.js"></script><script src="/storefront/js/app.js"></script>`: "",
		`<script src="https://cdn.myikas.com/sf/v1/a/main.js"></script>`:                                "ikas",
		`<script src="//a.example/8.4/storefront/assets/javascript/app.js"></script>`:                   "ideasoft",
		`<link rel=stylesheet href="https://static.ticimax.cloud/1/style.css">`:                         "ticimax",
		`<meta name="web_author" content="UPgates">`:                                                    "upgates",
		`<meta name="author" content="Ana, who left Gomag">`:                                            "",
		`<html data-wf-site="1">`: "webflow",
		`<h1>Leaving Shopify for WooCommerce</h1><code>Shopify.shop = 1; /wp-content/plugins/woocommerce/</code>`: "",
		`<a href="https://cdn.shopify.com/s/files/1/a.pdf"><img src="https://cdn.shopify.com/s/files/1/a.png">`:   "",
		`<script type="application/ld+json">{"articleBody": "set Shopify.theme = x"}</script>`:                    "",
	} {
		got := DetectPlatform(parseDocument(t, source), nil)
		if got.Name != expected || (got.Marker == "") != (expected == "") {
			t.Errorf("%s: got %+v, expected %q", source, got, expected)
		}
	}
}

func TestPlatformIsDetectedFromHeadersWithoutStoringValues(t *testing.T) {
	header := http.Header{"Set-Cookie": {"language=en", "OCSESSID=secret; path=/"}}
	expected := Platform{Name: "opencart", Marker: "header set-cookie: ocsessid=", IsEcommerce: true}
	if got := DetectPlatform(parseDocument(t, ""), header); got != expected {
		t.Errorf("got %+v, expected %+v", got, expected)
	}
}

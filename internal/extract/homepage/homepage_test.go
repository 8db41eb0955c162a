package homepage

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func buildProductTiles(count int, format string) string {
	var tiles strings.Builder
	for index := range count {
		fmt.Fprintf(&tiles, "<div><h3>Wool sock</h3>"+format+"</div>", 10+index)
	}

	return tiles.String()
}

func TestSiteKindClassification(t *testing.T) {
	const wooCommerceMeta = `<meta name=generator content="WooCommerce 9">`
	for source, expected := range map[string]Kind{
		wooCommerceMeta + `<a href="/warenkorb/">0</a>`:                                                  KindShop,
		buildProductTiles(3, `%d,00 € <button>In den Warenkorb</button>`) + "zzgl. Versand":              KindShop,
		`<a href="/panier"><svg></svg></a><p>Livraison offerte</p>` + buildProductTiles(4, "%d €"):       KindShop,
		buildProductTiles(9, `<a href="/product-page/sock">$%d.00</a><p>Out of stock</p>`):               KindShop,
		wooCommerceMeta + `<h1>Our choir</h1><p>Rehearsals are on Mondays.</p>`:                          KindOther,
		buildProductTiles(9, "$%d / month") + `<p>Start your free trial. We accept Visa and PayPal.</p>`: KindOther,
		`<p>Livraison</p><p>Paiement : Visa, PayPal</p>` + buildProductTiles(20, "%d,50 €"):              KindOther,
		`<h1>Aurin</h1><a href="/login">Anmelden</a> <a>Warenkorb</a> <a href="/faq">Häufige Fragen</a>`: KindShop,
		`<h1>Trattoria</h1>` + buildProductTiles(20, "%d,50 €"):                                          KindOther,
		`<a href="/blog/cart-tips">Why nobody presses your add to cart button on Shopify</a>`:            KindOther,
		`<title>shop.example is for sale</title><a href="/cart">Cart</a>` + buildProductTiles(9, "$%d"):  KindParked,
		`<h1>Diese Domain steht zum Verkauf</h1>`:                                                        KindParked,
		`<title>Welcome to nginx!</title>`:                                                               KindParked,
		`<script>Shopify.shop = "a"</script><h2>Opening soon</h2>`:                                       KindParked,
		`<script src="https://sedoparking.com/a.js"></script>`:                                           KindParked,
	} {
		got := Extract(parseDocument(t, source), nil)
		if got.Kind != expected || expected != KindOther && len(got.Evidence) == 0 {
			t.Errorf("%.90s: got %s with evidence %q, expected %s", source, got.Kind, got.Evidence, expected)
		}
	}
}

func TestPaymentMethodsAreDetected(t *testing.T) {
	for source, expected := range map[string]string{
		`<svg aria-labelledby="pi-master"></svg><svg><title>Apple Pay</title></svg><i class="fab fa-cc-visa"></i>`: "apple_pay mastercard visa",
		`<img src="/i/logoPayPal2.png?v=1"><img data-src="/i/ideal.svg">`:                                          "ideal paypal",
		`<h4>Zahlungsarten</h4><ul><li>Rechnung<li>Vorkasse<li>SOFORT</ul>`:                                        "invoice prepayment sofort",
		`<img src="/i/paypal-3f0cb71.svg">`:                                                                        "paypal",
		`<p>Betaal veilig met iDEAL of Bancontact</p>`:                                                             "bancontact ideal",
		`<script src="https://www.paypal.com/sdk/js?client-id=1"></script><script>var klarna = false</script>`:     "paypal",
		`<p>Discover the ideal gift, pay later.</p><p>Sofort lieferbar</p><img alt="Visa for India">`:              "",
	} {
		facts := Extract(parseDocument(t, source), nil)
		if got := strings.Join(facts.ListPaymentMethods(), " "); got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}

func TestLegalLinksAndFaviconAreExtracted(t *testing.T) {
	const site = "https://www.shop.example"
	facts := Extract(parseDocument(t, `<base href="/de/"><link rel="shortcut icon" href="i.png">
		<a href="https://agency.example/impressum">Pixelwerk</a> <a href="/legal">Legal</a> <a href="#">Impressum</a>
		<a href="/blog/was-in-ein-impressum-gehoert-und-was-man-besser-weglaesst">Mehr</a>
		<a href="index.php?id=4#top"><img alt="Impressum"></a> <a href="/cgv.html">Lire</a> <a href="/p/7">Zwroty i reklamacje</a>
		<a href="https://maps.example/privacy">Privacy</a> <a href="/p/8">Política de privacidad</a> <p>P.IVA 12345670017`), nil)

	expected := Links{
		LegalURLs:  []string{site + "/de/index.php?id=4", site + "/legal"},
		TermsURL:   site + "/cgv.html",
		ReturnsURL: site + "/p/7",
		PrivacyURL: site + "/p/8",
	}
	if !reflect.DeepEqual(facts.Links, expected) || facts.FaviconURL != site+"/de/i.png" || !facts.HasInlineLegalNotice {
		t.Errorf("got %+v, expected links %+v, favicon /de/i.png and an inline legal notice", facts, expected)
	}

	facts = Extract(parseDocument(t, "Hello"), nil)
	if facts.FaviconURL != site+"/favicon.ico" || facts.HasInlineLegalNotice || facts.ToRecord().LegalURL != nil {
		t.Errorf("page without links: got %+v, expected the default favicon and no legal notice", facts)
	}
}

func TestDiscountedPricesAreCounted(t *testing.T) {
	for source, expected := range map[string]Prices{
		buildProductTiles(4, `<del>€99,00</del> <ins>€%d,00</ins>`) + buildProductTiles(2, `<s>€21,00</s> €%d,90`):       {6, 4},
		buildProductTiles(3, `<p>Regular price</p><p><s>$80.00 USD</s></p><p>Sale price $%d.00 USD</p>`):                 {3, 3},
		buildProductTiles(2, `%d,00 € statt 50,00 €`):                                                                    {2, 2},
		buildProductTiles(2, `$%d.00 – $90.00`) + buildProductTiles(1, `<span class="old-price">$60</span> $%d save $1`): {3, 1},
		buildProductTiles(2, `<s>15,00 €</s> %d,00 € (2,00 € / kg)`):                                                     {2, 0},
	} {
		if got := Extract(parseDocument(t, source), nil).Prices; got != expected {
			t.Errorf("%.90s: got %+v, expected %+v", source, got, expected)
		}
	}
}

func TestLanguageDetection(t *testing.T) {
	const german = "Wir rösten für Sie und liefern mit dem Rad. Unsere Bohnen sind von hier und nicht von dort."
	for source, expected := range map[string]string{
		`<html lang="pt-BR">`:       "pt-BR",
		`<html lang="en">` + german: "de",
		german:                      "de",
		"Hello":                     "",
	} {
		if got := Extract(parseDocument(t, source), nil).Language; got != expected {
			t.Errorf("%s: got %q, expected %q", source, got, expected)
		}
	}
}

func TestFingerprintIgnoresShopName(t *testing.T) {
	fingerprintFakePage := func(shopName string, seed int) Fingerprint {
		words := strings.Fields("soft warm wool socks knitted slowly near quiet northern lakes keep tired feet happy through long winter nights")
		var text strings.Builder
		for index := range 600 {
			seed = (seed*1103515245 + 12345) % (1 << 31)
			text.WriteString(words[seed>>8%len(words)] + " ")

			if index%60 == 0 {
				fmt.Fprintf(&text, "%s %d € ", shopName, len(shopName))
			}
		}

		return computeFingerprint(parseDocument(t, text.String()))
	}

	original := fingerprintFakePage("Sockery", 1)
	renamed := fingerprintFakePage("Footland Outlet", 1)
	other := fingerprintFakePage("Sockery", 2)

	sharesBand := slices.ContainsFunc(original.ComputeBandKeys(), func(key int64) bool {
		return slices.Contains(renamed.ComputeBandKeys(), key)
	})
	if similarity := original.Similarity(renamed); similarity < 0.8 || !sharesBand {
		t.Errorf("renamed shop: got similarity %v and shared band %v, expected at least 0.8 and true", similarity, sharesBand)
	}

	if similarity := original.Similarity(other); similarity > 0.3 {
		t.Errorf("different text: got similarity %v, expected at most 0.3", similarity)
	}

	encoded, err := original.MarshalText()
	if err != nil {
		t.Fatal(err)
	}

	var decoded Fingerprint
	if err := decoded.UnmarshalText(encoded); err != nil || decoded != original {
		t.Errorf("UnmarshalText(%s): got %v (error %v), expected %v", encoded, decoded, err, original)
	}

	shortPage := computeFingerprint(parseDocument(t, "Hello"))
	if shortPage.Similarity(shortPage) != 0 || len(shortPage.ComputeBandKeys()) != 0 {
		t.Errorf("short page: got fingerprint %v, expected the zero value", shortPage)
	}
}

func TestHomePageDatasetMatchesLabels(t *testing.T) {
	type pageLabel struct {
		File, Platform string
		IsShop         bool     `json:"is_shop"`
		Payments       []string `json:"payment_methods"`
	}

	for _, expected := range shareddata.ReadJSONLines[pageLabel](t, "home-pages/labels.jsonl") {
		source := shareddata.ReadFile(t, "home-pages/"+expected.File)
		got := Extract(parseDocument(t, string(source)), nil)
		if got.IsShop() != expected.IsShop || got.Platform.Name != expected.Platform {
			t.Errorf("%s: got %s with evidence %q on %+v, expected %+v", expected.File, got.Kind, got.Evidence, got.Platform, expected)
		}

		slices.Sort(expected.Payments)
		if !slices.Equal(got.ListPaymentMethods(), expected.Payments) {
			t.Logf("%s: got payments %v, labeled %v", expected.File, got.Payments, expected.Payments)
		}
	}
}

func FuzzExtract(f *testing.F) {
	f.Add(buildProductTiles(2, `<del>€99</del> €%d <a href="/impressum?x"><img src="visa.png" alt="PayPal"></a>`))
	f.Fuzz(func(t *testing.T, source string) {
		document, err := parseHTML(source)
		if err != nil {
			return // the input exceeds the parser's limits
		}

		prices := Extract(document, nil).Prices
		if prices.DeepDiscountCount > prices.DisplayedCount {
			t.Errorf("got %+v, expected DeepDiscountCount <= DisplayedCount", prices)
		}
	})
}

func BenchmarkExtractHomePages(b *testing.B) {
	var pages []string
	for _, name := range shareddata.Glob(b, "home-pages/*.gz") {
		pages = append(pages, string(shareddata.ReadFile(b, name)))
	}

	b.Run("html.Parse", func(b *testing.B) {
		for b.Loop() {
			for _, source := range pages {
				_, _ = html.Parse(bytes.NewReader([]byte(source)))
			}
		}
	})

	b.Run("parse and extract", func(b *testing.B) {
		for b.Loop() {
			for _, source := range pages {
				Extract(parseDocument(b, source), nil)
			}
		}
	})
}

func TestShopPageDatasetIsClassifiedAsShops(t *testing.T) {
	for _, name := range shareddata.Glob(t, "shop-pages/*-home-*") {
		source := shareddata.ReadFile(t, name)
		got := Extract(parseDocument(t, string(source)), nil)

		platform, _, _ := strings.Cut(strings.TrimPrefix(name, "shop-pages/"), "-")
		if !got.IsShop() || !strings.HasPrefix(got.Platform.Name, platform) {
			t.Errorf("%s: got %s with evidence %q on %+v, expected a shop on %s", name, got.Kind, got.Evidence, got.Platform, platform)
		}
	}
}

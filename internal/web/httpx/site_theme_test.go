package httpx_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const pngSignature = "\x89PNG\r\n\x1a\n"

func buildLogo(text, color string) string {
	return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 40"><style>text { fill: ` + color + ` }</style>` +
		`<script>document.documentElement.id = "executed"</script><circle cx="18" cy="20" r="16" fill="#ffd400"/>` +
		`<text x="42" y="29" font-family="sans-serif" font-size="25" font-weight="800">` + text + `</text></svg>`
}

var brandedSiteFiles = webtest.Files{
	webtest.ConfigFileName: `
public_url = "https://all.example"

[[collection]]
name = "whey"
host = "whey.example"
title = "Whey Watch"
markets = ["DE", "GB"]
[collection.theme]
logo = "whey/logo.svg"
share_image = "whey/share.png"
accent = "#ffd400"
header_color = "#14213d"
stylesheet = "whey/style.css"
home_file.en = "whey/home.md"
footer_text = { en = "Run by **Whey Watch Ltd**\n1 Dairy Lane, Leeds", de = "Von der Whey Watch GmbH" }
[collection.menu]
hide = ["assessments", "checks"]
header = [
  { url = "/deals" },
  { url = "/search?q=whey", text = { en = "Whey protein", de = "Proteinpulver" } },
  { url = "/search?q=creatine", text = { en = "Creatine monohydrate" } },
  { url = "/search?q=bars", text = { en = "Protein bars & snacks" } },
  { url = "/search?q=vitamins", text = { en = "Vitamins and minerals" } },
  { url = "/categories" },
  { url = "/calculator" },
  { url = { en = "https://blog.example/en", de = "https://blog.example/de" }, text = "Blog" },
]
footer = [{ url = "/sitemap.xml", text = "Sitemap" }, { url = "mailto:hello@whey.example", text = "Contact" }]

[[collection]]
name = "coffee"
host = "kaffee.example"
title = "Bohnenpreis"
languages = ["de"]
markets = ["DE"]
theme = { logo = "coffee.svg", logo_dark = "coffee-dark.svg", accent = "#b4400f", home_text = "# Frisch geröstet" }

[[collection]]
name = "tea"
host = "cay.example"
title = "Çay Fiyatları"
languages = ["tr"]
`,
	"whey/logo.svg":           buildLogo("WheyWatch", "#fff"),
	"whey/share.png":          pngSignature + "share",
	"whey/fonts/Sans A.woff2": "wOF2",
	"whey/style.css": `/* url(missing.png) @import */ p.note::after { content: "url(missing.png)"; filter: url(#blur) }
@font-face { font-family: Own; src: URL( 'fonts/Sans%20A.woff2?v=2' ) format("woff2") }`,
	"whey/home.md":    "## Our method\n\nSee the [deals](/deals).<script>alert(1)</script>\n",
	"coffee.svg":      buildLogo("Bohnenpreis", "#3b1d0e"),
	"coffee-dark.svg": buildLogo("Bohnenpreis", "#fbeee4"),
}

func openBrandedSites(t *testing.T) *webtest.Installation {
	installation := webtest.Open(t, brandedSiteFiles)
	storetest.RequireNoError(t, installation.Handler.LoadSites())
	storetest.SeedCrawl(t, installation.Store, "a.test", webtest.Now, storetest.NewProduct("tub", "Vanilla Whey 1 kg", "30"))

	shop := catalogstore.ShopParams{Name: "a.test", Collections: []string{"whey", "coffee", "tea"}}
	_, err := installation.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{shop})
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, installation.UpdateDerivedDataAndIndex(t.Context()))

	return installation
}

// findSubmatch returns the first group of pattern in the response for target.
func findSubmatch(t *testing.T, installation *webtest.Installation, target, pattern string) string {
	t.Helper()

	match := regexp.MustCompile(pattern).FindStringSubmatch(installation.SendGet(target).Body.String())
	if match == nil {
		t.Fatalf("%s: the body does not match %s", target, pattern)
	}

	return match[1]
}

func TestBrandedSitesUseOnlyOwnNameAndHost(t *testing.T) {
	installation := openBrandedSites(t)

	for host, title := range map[string]string{"whey.example": "Whey Watch", "kaffee.example": "Bohnenpreis", "cay.example": "Çay Fiyatları"} {
		origin := "https://" + host
		for _, path := range []string{"/", "/deals", "/shops", "/about", "/search?q=whey", "/product/a.test/tub"} {
			installation.ExpectResponse(origin+path, http.StatusOK, `og:site_name" content="`+title+`"`, `!(?i)wren`, `!all\.example`)
		}

		installation.ExpectResponse(origin+"/about", http.StatusOK, `canonical" href="`+origin+`/`, `og:url" content="`+origin+`/`)
		installation.ExpectResponse(origin+"/sitemap-pages.xml", http.StatusOK, `<loc>`+origin+`/`, `!all\.example`)
		installation.ExpectResponse(origin+"/missing", http.StatusNotFound, `!(?i)wren`, `!og:title`)
	}

	installation.ExpectResponse("https://all.example/", http.StatusOK, `wren\.svg`)
	installation.ExpectResponse("https://kaffee.example/", http.StatusOK, `<source media="\(prefers-color-scheme: dark\)"`, `alt="Bohnenpreis"`, `!og:image`)
	installation.ExpectResponse("https://whey.example/de/about", http.StatusOK, `og:image" content="https://whey.example/assets/`, `og:locale" content="de_DE"`)

	iconPath := findSubmatch(t, installation, "https://cay.example/", `rel="icon" href="([^"]+)"`)
	installation.ExpectResponse(iconPath, http.StatusOK, `>Ç</text>`)
}

func TestMenusAndTextsFollowLanguage(t *testing.T) {
	installation := openBrandedSites(t)

	installation.ExpectResponse("https://whey.example/en/deals", http.StatusOK,
		`<a href="/en/deals" aria-current="page">Deals</a><a href="/en/search\?q=whey">Whey protein</a>`, `bars &amp; snacks`,
		`<a href="/sitemap.xml">Sitemap</a>`, `href="/en/bot"`, `!/en/checks`, `!/en/assess`, `<strong>Whey Watch Ltd</strong><br>`)

	installation.ExpectResponse("https://whey.example/de/about", http.StatusOK,
		`>Proteinpulver<`, `href="https://blog.example/de"`, `Von der Whey Watch GmbH`, `!Creatine`, `!Dairy Lane`)
	installation.ExpectResponse("https://kaffee.example/about", http.StatusOK, `href="/checks"`, `href="/assess"`, `href="/deals"`)
	installation.ExpectResponse("https://whey.example/checks", http.StatusOK)

	installation.ExpectResponse("https://whey.example/en/", http.StatusOK, `<h2>Our method</h2>`, `the <a href="/en/deals">`, `!<script>alert`)
	installation.ExpectResponse("https://whey.example/de/", http.StatusOK, `!Our method`)
	installation.ExpectResponse("https://kaffee.example/", http.StatusOK, `<h2>Frisch geröstet</h2>`)
}

func TestStylesheetReferencesArePublished(t *testing.T) {
	installation := openBrandedSites(t)

	stylesheetPath := findSubmatch(t, installation, "https://whey.example/", `palette\.css">\s*<link rel="stylesheet" href="([^"]+)">\s*</head>`)
	installation.ExpectResponse(stylesheetPath, http.StatusOK, `content: "url\(missing.png\)"`, `url\("#blur"\)`)

	font := installation.SendGet(findSubmatch(t, installation, stylesheetPath, `src: url\("([^"]+)"\) format`))
	if font.Body.String() != "wOF2" || font.Header().Get("Content-Type") != "font/woff2" {
		t.Errorf("got %q with headers %v, expected the font", font.Body, font.Header())
	}
}

func TestInvalidSiteFilesAreReported(t *testing.T) {
	for _, test := range []struct{ settings, fileName, content, pattern string }{
		{`theme.logo = "none.svg"`, "", "", `collection "tea": theme.logo: open .*none.svg`},
		{`theme.logo = "a.png"`, "a.png", pngSignature + strings.Repeat("x", 2<<20), `a.png is larger than 2 MiB`},
		{`theme.favicon = "a.svg"`, "a.svg", "<html></html>", `theme.favicon: .*a.svg does not contain an image`},
		{`theme.share_image = "a.svg"`, "a.svg", buildLogo("A", "red"), `use PNG or JPEG`},
		{`theme.stylesheet = "a.css"`, "a.css", "p {}\n@import 'b.css';", `a.css, line 2: @import`},
		{`theme.stylesheet = "a.css"`, "a.css", "p { background: url(//cdn.test/a.png) }", `line 1: "//cdn.test/a.png" is not a relative path`},
		{`theme.stylesheet = "a.css"`, "a.css", "p { background: url(shopwren.toml) }", `expected an image or a font`},
		{`theme.home_file = "a.md"`, "a.md", "Hello\n\nSee\n![](none.png)", `theme.home_file: .*a.md, line 4: image: open .*none.png`},
		{`theme.home_file = "a.md"`, "a.md", "Hello\nger\xf6stet", `a.md, line 2: invalid character`},
		{`menu.header = [{ url = "/dealz", text = "Deals" }]`, "", "", `menu.header, link 1: the site has no page "/dealz"`},
		{`menu.footer = [{ url = "/search" }]`, "", "", `menu.footer, link 1: text is required`},
	} {
		files := webtest.Files{webtest.ConfigFileName: "[[collection]]\nname = 'tea'\ntitle = 'Tea'\n" + test.settings}
		if test.fileName != "" {
			files[test.fileName] = test.content
		}

		webtest.ExpectLoadError(t, files, test.pattern)
	}
}

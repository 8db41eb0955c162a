package redirects_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

func buildFiles(table string) webtest.Files {
	return webtest.Files{"redirects.csv": table, webtest.ConfigFileName: `
[[collection]]
name = "tea"
host = "tea.example"
languages = ["en", "de"]
redirects = "redirects.csv"
redirect = [{ from = "/inline", to = "/about" }]
[[collection]]
name = "whey"
[[web.page]]
name = "imprint"
title = "Legal notice"
text = "Tea Ltd"
`}
}

func TestFormerURLsAreRedirected(t *testing.T) {
	installation := webtest.Open(t, buildFiles(`from,to
https://www.old.example/offers/,/deals
http://old.example/offers,/deals
https://old.example/,/
/grüner tee,/search?q=grüner tee
/caf%C3%A9/100%,https://blog.example/a#b
/index.php?page=shops&lang=de,/de/shops
/index.php,/
/?p=12,/about
/about/,/about
/fr/ancien,/offers
/shop/gone.test,/shops
/shop/a.test,/shops
/shop/b.test/,/shop/b.test
`))

	storetest.RequireNoError(t, installation.Handler.LoadSites())
	storetest.SeedCrawl(t, installation.Store, "a.test", webtest.Now, storetest.NewProduct("tin", "Tin", "5"))

	_, err := installation.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{{Name: "a.test", Collections: []string{"tea"}}})
	storetest.RequireNoError(t, err)

	for source, target := range map[string]string{
		"/inline":                  "/about",
		"/offers":                  "/deals",
		"/offers/?next=//a.test":   "/deals",
		"/gru%CC%88ner%20tee":      "/search?q=gr%c3%bcner%20tee",
		"/caf%c3%a9/100%25":        "https://blog.example/a#b",
		"/index.php?page=other":    "/",
		"/?p=12&utm_source=letter": "/about",
		"/about/":                  "/about",
		"/fr/ancien":               "/offers",
		"/shop/gone.test":          "/shops",
		"/shop/b.test/":            "/shop/b.test",

		"/index.php?lang=%64e&page=shops": "/de/shops",
	} {
		installation.ExpectRedirect("http://tea.example"+source, http.StatusMovedPermanently, target)
	}

	for _, path := range []string{"/", "/?p=13", "/about", "/shop/a.test"} {
		installation.ExpectRedirect("http://tea.example"+path, http.StatusOK, "")
	}

	installation.ExpectRedirect("http://tea.example/shop/b.test", http.StatusNotFound, "")
	installation.ExpectRedirect("http://all.example/offers", http.StatusNotFound, "")
}

func TestTableFormatsAreEquivalent(t *testing.T) {
	workbook := excelize.NewFile()
	storetest.RequireNoError(t, workbook.SetSheetRow("Sheet1", "B3", &[]string{"Old URL", "New URL"}))
	storetest.RequireNoError(t, workbook.SetSheetRow("Sheet1", "B4", &[]string{"/offers", "/deals"}))

	workbookFile, err := workbook.WriteToBuffer()
	storetest.RequireNoError(t, err)

	for _, table := range []string{
		"/offers,/deals",
		"\ufeffRedirects, March\r\n\r\nAlt;Besuche;Neu\r\n/offers;12;/deals\r\n;;\r\n",
		"Target\tCode\tSOURCE\n# a comment\n/deals\t301\t /offers \n",
		workbookFile.String(),
	} {
		webtest.Open(t, buildFiles(table)).ExpectRedirect("http://tea.example/offers", http.StatusMovedPermanently, "/deals")
	}
}

func TestInvalidRowsAreReportedWithPosition(t *testing.T) {
	var longLoop strings.Builder
	for i := range 20_000 {
		fmt.Fprintf(&longLoop, "/a%d,/a%d\n", i, (i+1)%20_000)
	}

	for table, pattern := range map[string]string{
		"/a,/b\n/b,https://www.tea.example/a/": `redirects.csv, line 1: redirect loop`,
		"/a,/a":                                `line 1: redirect loop`,
		"/?p=1,/?p=2\n/?p=2,/?p=1":             `line 1: redirect loop`,
		longLoop.String():                      `line 1: redirect loop`,
		"/a,/deals\n\n/a/,/about":              `line 3: duplicate source "/a/", which is also in .*line 1`,
		"/inline,/about":                       `duplicate source "/inline", which is also in redirect 1`,
		"/de/deals,/about":                     `line 1: "/de/deals" is a page of this site`,
		"/search?q=tea,/about":                 `is a page of this site`,
		"/?market=DE,/about":                   `is a page of this site`,
		"https://old.example,/about":           `is a page of this site`,
		"/legal/imprint,/about":                `is a page of this site`,
		"/a,/dealz":                            `line 1: to: the site has no page "/dealz"`,
		"/a,//other.test":                      `line 1: to: got "//other.test"`,
		"/a,/\\other.test":                     `line 1: to: got`,
		"from,to\n/a,":                         `line 2: to: got ""`,
		"from,to\nold.html,/deals":             `line 2: from: got "old.html"`,
		"from,to\n/a,/search?q=a,b":            `line 2: got more cells`,
		"/blog/*,/deals":                       `has a wildcard`,
		"/gr\xfcn,/deals":                      `CSV UTF-8`,
		"from,to":                              `has no redirects`,
	} {
		webtest.ExpectLoadError(t, buildFiles(table), pattern)
	}
}

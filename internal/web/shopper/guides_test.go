package shopper_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const guideSiteTOML = `
public_url = "https://whey.example"
[[collection]]
name = "default"
title = "Whey Watch"
languages = ["en", "de", "tr"]
category_sets = ["supplements"]
guides = "guides"
redirect = [{ from = "/blog/whey/", to = "/guides/best-whey" }]
[[collection]]
name = "other"
host = "other.example"
[shop."a.test"]
shipping = 20
affiliate = { ref = "us" }
[shop."b.test"]
shipping = 0
`

func buildRankingBlock(settings string) string { return "\n```ranking\n" + settings + "\n```\n" }

func openGuideSite(t *testing.T) *webtest.Installation {
	installation := webtest.Open(t, webtest.Files{
		webtest.ConfigFileName: guideSiteTOML,
		"guides/tub.svg":       `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 24"><rect width="80" height="24" fill="tan"/></svg>`,
		"guides/best-whey.md": "# The *best* whey & more\n\n![A tub](tub.svg)\n\nWe compare by weight. See [shipping](/guides/shipping).\n\n## Cheapest\n" +
			buildRankingBlock("category: Whey\nper: g\nrows: 2") + "\n## Terms\n\n| Type | Protein |\n| --- | --: |\n| Isolate | 90% |\n" +
			buildRankingBlock("brand: Nobody"),
		"guides/Best-Whey.de.md": "\ufeff# Das beste Whey\r\n" + buildRankingBlock(`category = "whey"`),
		"guides/shipping.md":     "# With shipping\n" + buildRankingBlock("category: whey\nper: pack\nshipping: yes\nrows: 1"),
	})

	storetest.RequireNoError(t, installation.Handler.LoadSites())

	storetest.SeedCrawl(t, installation.Store, "a.test", webtest.Now,
		newWheyProduct("sack", "Plain Whey Protein 5 kg", "100"), newWheyProduct("tub", "Vanilla Whey Isolate 1 kg", "25"))
	storetest.SeedCrawl(t, installation.Store, "b.test", webtest.Now, newWheyProduct("bag", "Clear Whey Hydrolysate 500 g", "30"))
	storetest.RequireNoError(t, installation.UpdateDerivedDataAndIndex(t.Context()))

	return installation
}

func TestGuideEmbedsLiveRanking(t *testing.T) {
	installation := openGuideSite(t)

	installation.ExpectResponse("/en/guides/best-whey", http.StatusOK,
		`<title>The best whey &amp; more ·`, `og:type" content="article"`, `og:description" content="We compare by weight. See shipping."`,
		`href="/en/guides/shipping"`, `<h2>Cheapest</h2>.*€20.00.*affiliate link.*€25.00.*<h2>Terms</h2>.*No offer fits`, `!Hydrolysate`,
		`href="/en/category/whey\?per=g"`, `!style=`, `!og:image`)

	installation.ExpectResponse("/en/guides/shipping", http.StatusOK, `Hydrolysate`, `!Isolate`)

	storetest.SeedCrawl(t, installation.Store, "c.test", webtest.Now, newWheyProduct("box", "Native Whey Concentrate 1 kg", "18"))
	storetest.RequireNoError(t, installation.UpdateDerivedDataAndIndex(t.Context()))
	installation.ExpectResponse("/en/guides/best-whey", http.StatusOK, `€18.00.*€20.00`, `!€25.00`)
}

func TestGuidesBelongToSiteAndLanguage(t *testing.T) {
	installation := openGuideSite(t)

	installation.ExpectResponse("/de/guides", http.StatusOK, `aria-current="page">Ratgeber<`, `Das beste Whey`, `!With shipping`)
	installation.ExpectResponse("/de/guides/best-whey", http.StatusOK, `20,00 €`, `alternate" hreflang="de"`, `!alternate" hreflang="tr"`)
	installation.ExpectResponse("/tr/guides/best-whey", http.StatusOK,
		`<h1 lang="en">`, `canonical" href="https://whey.example/en/guides/best-whey"`, `!>Rehberler</a>`)
	installation.ExpectResponse("/sitemap-pages.xml", http.StatusOK,
		`/de/guides<`, `/en/guides/shipping<`, `/de/guides/best-whey<`, `!/de/guides/shipping`, `!/tr/guides`)
	installation.ExpectRedirect("/blog/whey", http.StatusMovedPermanently, "/guides/best-whey")

	for _, target := range []string{"/guides/none", "http://other.example/guides", "http://other.example/guides/best-whey"} {
		installation.ExpectResponse(target, http.StatusNotFound)
	}
}

func TestGuideMistakesAreReportedWithFileAndLine(t *testing.T) {
	const title = "# Whey\n"

	for content, pattern := range map[string]string{
		"Whey": `line 1: expected the title`,
		title + buildRankingBlock("rows: 3\ncategory: wey"):     `line 5: category: got "wey", expected one of .*whey`,
		title + buildRankingBlock("color: red"):                 `line 4: unknown setting "color"`,
		title + buildRankingBlock("whey"):                       `line 4: got "whey", expected a setting`,
		title + buildRankingBlock("rows: 21"):                   `line 4: rows: got "21", expected 1 to 20`,
		title + buildRankingBlock("per: kilo"):                  `line 4: per: got "kilo"`,
		title + buildRankingBlock("per: g\n\nper: ml"):          `line 6: per is set too often`,
		title + buildRankingBlock("size: large"):                `line 4: .*size`,
		title + buildRankingBlock("max_price: 20"):              `line 3: min_price and max_price require currency`,
		title + "\n> ```ranking\n> ```":                         `line 3: a ranking block must be outside`,
		title + strings.Repeat(buildRankingBlock("rows: 1"), 6): `line 23: a guide may have at most 5 rankings`,
	} {
		webtest.ExpectLoadError(t, webtest.Files{webtest.ConfigFileName: guideSiteTOML, "guides/best-whey.md": content}, `best-whey.md, `+pattern)
	}

	for fileName, pattern := range map[string]string{
		"guides/best whey.md":    `best whey.md: expected a file name`,
		"guides/best-whey.en.md": `another file has the guide "best-whey" in language "en"`,
		"guides/best-whey.pl.md": `"pl" is not one of the site's languages`,
	} {
		webtest.ExpectLoadError(t, webtest.Files{webtest.ConfigFileName: guideSiteTOML, "guides/best-whey.md": title, fileName: title}, pattern)
	}
}

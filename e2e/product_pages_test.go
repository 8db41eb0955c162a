//go:build long

package e2e

import (
	"cmp"
	"fmt"
	"net/url"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

func TestCrawledPageVariantsEqualTheirLabels(t *testing.T) {
	t.Parallel()

	type labeledPage struct {
		File, URL string
		Variants  []struct{ Name, Price, Currency, Stock string }
	}

	f := newFixture(t)
	expected := map[string]string{}

	var shopURLs []string

	for i, page := range shareddata.ReadJSONLines[labeledPage](t, "platforms/labels.jsonl") {
		pageURL, err := url.Parse(page.URL)
		if err != nil {
			t.Fatal(err)
		}

		host := fmt.Sprintf("shop%d.test", i)
		site := f.web.AddSite(host, fakeweb.Pages{
			"/":            fakeweb.HTML("<title>A Shop</title>"),
			"/sitemap.xml": fakeweb.Content("application/xml", "<urlset><url><loc>"+pageURL.Path+"</loc></url></urlset>"),
			pageURL.Path:   fakeweb.HTML(string(shareddata.ReadFile(t, "platforms/"+page.File))),
		})

		shopURLs = append(shopURLs, site.URL())

		for _, variant := range page.Variants {
			expected[host+" "+variant.Name] = variant.Price + " " + variant.Currency + " " + variant.Stock
		}
	}

	f.run(0, "crawl", "--from", f.writeFile("shops.txt", strings.Join(shopURLs, "\n")))

	actual := map[string]string{}
	for _, offer := range f.exportOffers() {
		actual[offer.Shop+" "+cmp.Or(offer.Variant, offer.Title)] = offer.Price + " " + offer.Currency + " " + offer.Stock
	}

	if diff := gocmp.Diff(expected, actual); diff != "" {
		t.Errorf("offers (-expected +actual):\n%s", diff)
	}
}

package cli_test

import (
	"bufio"
	"image"
	"image/png"
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

const expectedRatingJSON = `"rating":{"value":4.5,"count":12}`

// startRatedShop serves a.test with one product, whose rating is on its page but not in the product list.
func (f *fixture) startRatedShop() *fakeweb.Site {
	product := storefront.NewSimpleProduct(1, "Beans", 900)
	product.Rating = 4.5
	product.ReviewCount = 12
	product.Images = []string{"/beans.png"}

	serveImage := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = png.Encode(w, image.NewGray(image.Rect(0, 0, 9, 9)))
	})

	shop := storefront.New(storefront.Info{FallbackHandler: serveImage}, product)

	return f.startFakeWeb().AddSite("a.test", storefront.NewShopify(shop))
}

func TestCrawlFetchesDetailsOnlyWithFlag(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.startRatedShop()

	f.assertCommand("crawl a.test --json", 0, `"moved_to":null,"markets":[]}`)
	f.assertCommand("export offers", 0, `"rating":null`)

	f.assertCommand("crawl a.test --json --details", 0, `"details":{"pages":1,"pictures":1,"labels":0,"skipped":0,"left":0,"reason":null}`)
	f.assertCommand("export offers", 0, expectedRatingJSON)
}

func TestThrottledCrawlSkipsDetails(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	site := f.startRatedShop()
	site.OverrideTimes("/products.json", 1, fakeweb.Throttle("1"))

	f.assertCommand("crawl a.test --details", 1, "complete", "1 product left")

	if site.Requests().CountPath("/products/beans-1") > 0 {
		t.Errorf("got requests %q, expected none for the product page", site.Requests().Targets())
	}
}

func TestWorkCrawlsDetailsAfterCatalog(t *testing.T) {
	t.Parallel()

	f := newFixture(t)
	f.startRatedShop()
	f.assertCommand("add a.test", 0, "added")

	worker := f.startCommand("work --contact operator@bot.example")

	scanner := bufio.NewScanner(worker.log)
	for scanner.Scan() {
		line := scanner.Text()
		if strings.Contains(line, "detail crawl finished") || strings.Contains(line, "ERROR") {
			worker.stop()
		}
	}

	f.assertCommand("export offers", 0, expectedRatingJSON)
}

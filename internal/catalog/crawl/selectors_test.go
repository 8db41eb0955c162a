package crawl_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/extract/selector"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
)

func TestNewSelectorsApplyToPagesThatHadNoProduct(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.test", fakeweb.HTML("<title>Tea</title><i>4.50</i>"))
		site.Override("/sitemap.xml", fakeweb.Text("https://a.test/tea\n"))
		f.crawlAndExpect("a.test", model.CrawlFailed, "no product on the pages")

		fields := &selector.Fields{Currency: "GBP"}
		if err := fields.Price.UnmarshalText([]byte("i")); err != nil {
			f.Fatal(err)
		}

		f.crawler.GetSelectors = func(string) *selector.Fields { return fields }
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", f.findProductID("a.test", "Tea"), "4.50 GBP unknown 1-1")
	})
}

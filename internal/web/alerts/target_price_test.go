package alerts_test

import (
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestTargetPriceIsParsedByPageLanguage(t *testing.T) {
	f := newFixture(t, false)
	f.storeProduct("Green tea", "12")

	const form = "by=feed&kind=below&currency=EUR&below="

	f.expectResponse("/de/alerts?q=tea", form+"24,50", 200, "below=24.50&")
	f.expectResponse("/en/alerts?q=tea", form+"24,50", 200, "below=24.50&")
	f.expectResponse("/de/alerts?q=tea", form+"1.200", 200, "below=1200.00&")
	f.expectResponse("/en/alerts?q=tea", form+"1,200", 200, "below=1200.00&")
	f.expectResponse("/de/alerts?q=tea", "_key=1&_page=/de/alerts%3Fq=tea&"+form+"24,5,0", 400, `value="24,5,0"`)
	f.expectResponse("/de/alerts?q=tea&below=1.125", "", 200, `value="1,125"`)
}

func TestAlertForRemovedVariantShowsNoOtherPrice(t *testing.T) {
	f := newFixture(t, true)
	f.storeProduct("Green tea", "12")
	f.expectResponse(productFormPath+"&variant=1", "by=mail&kind=stock&email=ann@example.org", 200, "Look in your inbox")
	confirmURL := linkPattern.FindString(f.expectEmails(1)[0].Text)

	product := storetest.NewProduct("1", "Green tea", "47")
	product.Variants[0].ID = "large"
	product.Variants[0].Name = "1 kg"
	storetest.SeedCrawl(t, f.Store, "shop.test", f.crawledAt.Add(time.Minute), product)

	if page := f.expectResponse(confirmURL, "", 200, "not listed now"); strings.Contains(page, "47.00") {
		t.Error("got the price of another variant, expected none")
	}
}

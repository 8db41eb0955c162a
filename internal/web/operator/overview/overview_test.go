package overview_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const day = 24 * time.Hour

// openInstallation has two shops that share one of three products. Only a.example is in the collection "sport".
func openInstallation(t *testing.T) *webtest.Installation {
	installation := webtest.Open(t, webtest.Files{webtest.ConfigFileName: "[[collection]]\nname = 'sport'\ncategory_sets = ['supplements']"})

	shop := catalogstore.ShopParams{Name: "a.example", StartURL: "https://a.example/", Collections: []string{"sport"}}
	_, err := installation.Store.Catalog.AddShops(t.Context(), []catalogstore.ShopParams{shop})
	storetest.RequireNoError(t, err)

	whey := storetest.NewProduct("1", "Ridgeline Whey Protein 1 kg", "30")
	whey.Variants[0].GTIN = "4006381333931"
	towel := storetest.NewProduct("2", "Towel", "9")
	giftCard := storetest.NewProduct("3", "Gift card", "10")

	for daysAgo := 20; daysAgo >= 0; daysAgo -= 5 {
		crawledAt := webtest.Now.Add(-time.Duration(daysAgo) * day)
		storetest.SeedCrawl(t, installation.Store, "a.example", crawledAt, whey, towel, giftCard)
		storetest.SeedCrawl(t, installation.Store, "b.example", crawledAt, whey)

		clicks := model.ClickCount{Day: model.TruncateToDate(crawledAt), Shop: "a.example", Count: int64(daysAgo + 1)}
		storetest.RequireNoError(t, installation.Store.Catalog.AddClicks(t.Context(), []model.ClickCount{clicks}))
	}

	storetest.RequireNoError(t, installation.UpdateDerivedDataAndIndex(t.Context()))

	return installation
}

func TestOverviewShowsActivityAndCoverage(t *testing.T) {
	installation := openInstallation(t)
	installation.SignInOperator()
	installation.ExpectResponse("/operator", http.StatusOK, "still being counted", "No process is reading", "!<progress")
	installation.ExpectResponse("/de/operator", http.StatusOK, `Kataloge \d+ · Einschätzungen 0`, "!scheduler.job")

	storetest.RequireNoError(t, installation.Statistics.Refresh(t.Context()))

	installation.ExpectResponse("/operator", http.StatusOK,
		`Crawls</h3>\s*<p><b>10</b>`, `Clicks to shops</h3>\s*<p><b>55</b></p>\s*<p class="axis">at most 21 a day`, `<title>12 May: 21</title>`,
		`All shops <span class="hint">3 offers</span></h3>\s*<label><span>Quantity</span><progress max="100" value="66">`,
		`sport <span class="hint">2 offers.*Quantity\D+100" value="50".*Category\D+100" value="50".*Nutrition\D+100" value="0".*Match\D+100" value="50"`)
}

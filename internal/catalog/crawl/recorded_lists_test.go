package crawl_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

// recordedOffer is a variant as a recording states it.
type recordedOffer struct {
	productID, variantID, title, path string
	price                             float64
	isAvailable                       bool
}

func decodeRecording[Value any](t *testing.T, body []byte) Value {
	t.Helper()

	var value Value
	if err := json.Unmarshal(body, &value); err != nil {
		t.Fatal(err)
	}

	return value
}

func listBigCartelOffers(t *testing.T, body []byte) (offers []recordedOffer) {
	for _, product := range decodeRecording[[]struct {
		ID        json.Number
		Name, URL string
		Options   []struct {
			ID        json.Number
			Price     float64
			IsSoldOut bool `json:"sold_out"`
		}
	}](t, body) {
		for _, option := range product.Options {
			offers = append(offers, recordedOffer{string(product.ID), string(option.ID), product.Name, product.URL, option.Price, !option.IsSoldOut})
		}
	}

	return offers
}

func listLightspeedOffers(t *testing.T, body []byte) (offers []recordedOffer) {
	type entry struct {
		VID        json.Number
		Title, URL string
		Available  bool
		Price      map[string]float64
	}

	for id, product := range decodeRecording[struct {
		Collection struct{ Products map[string]entry }
	}](t, body).Collection.Products {
		price := product.Price["price_incl"]
		offers = append(offers, recordedOffer{id, string(product.VID), product.Title, "/" + product.URL, price, product.Available})
	}

	return offers
}

func listVTEXOffers(t *testing.T, body []byte) (offers []recordedOffer) {
	type seller struct {
		Offer struct {
			Price       float64
			IsAvailable bool
		} `json:"commertialOffer"` // as VTEX spells it
	}

	for _, product := range decodeRecording[[]struct {
		ProductID, ProductName, Link string
		Items                        []struct {
			ItemID  string
			Sellers []seller
		}
	}](t, body) {
		path := "/" + strings.SplitN(product.Link, "/", 4)[3]

		for _, item := range product.Items {
			offer := item.Sellers[0].Offer
			offers = append(offers, recordedOffer{product.ProductID, item.ItemID, product.ProductName, path, offer.Price, offer.IsAvailable})
		}
	}

	return offers
}

func TestCrawlEqualsRecordedList(t *testing.T) {
	for name, testCase := range map[string]struct {
		listPath, homePage string
		currency           model.Currency
		outcome            model.CrawlOutcome
		listOffers         func(*testing.T, []byte) []recordedOffer
	}{
		"bigcartel": {"/products.json", `<script>bigcartel.account.currency = "USD"</script>`, "USD", model.CrawlComplete, listBigCartelOffers},
		// The recording is the first of several pages.
		"lightspeed": {"/collection/", `<script src="https://cdn.shoplightspeed.com/a.js"></script>`, "USD", model.CrawlPartial, listLightspeedOffers},
		"vtex": {
			"/api/catalog_system/pub/products/search", `<meta name="generator" content="vtex"><meta name="currency" content="CLP">`,
			"CLP", model.CrawlComplete, listVTEXOffers,
		},
	} {
		body := shareddata.ReadFile(t, shareddata.Glob(t, "platforms/"+name+"/*.json.gz")[0])

		t.Run(name, func(t *testing.T) {
			withLoopbackFixture(t, func(f *fixture) {
				f.addShop("shop.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					switch r.URL.Path {
					case "/":
						_, _ = io.WriteString(w, testCase.homePage)
					case testCase.listPath:
						_, _ = w.Write(body)
					default:
						http.NotFound(w, r)
					}
				}))

				crawled, err := f.crawler.Crawl(f.Context(), "shop.example", crawl.Options{})
				f.requireNoError(err)

				if shop := crawled[0]; shop.LastCrawl.Outcome != testCase.outcome || shop.Adapter != name {
					f.Fatalf("got adapter %q and crawl %+v, expected outcome %s", shop.Adapter, shop.LastCrawl, testCase.outcome)
				}

				f.assertRecordedOffers(crawled[0], testCase.listOffers(f.T, body), testCase.currency)
			})
		})
	}
}

func (f *fixture) assertRecordedOffers(shop *model.Shop, expectedOffers []recordedOffer, currency model.Currency) {
	f.Helper()

	offersByProduct := map[string][]recordedOffer{}
	for _, offer := range expectedOffers {
		offersByProduct[offer.productID] = append(offersByProduct[offer.productID], offer)
	}

	if shop.LastCrawl.ProductCount != len(offersByProduct) {
		f.Errorf("got %d products, expected %d", shop.LastCrawl.ProductCount, len(offersByProduct))
	}

	for id, offers := range offersByProduct {
		listing, err := f.store.Catalog.GetListing(f.Context(), shop.Name, id)
		f.requireNoError(err)

		var got, expected []string

		for _, offer := range listing.Offers {
			got = append(got, fmt.Sprintln(offer.ID, listing.Title, listing.URL, offer.Price.Float(), offer.Currency, offer.Stock == model.InStock))
		}

		for _, offer := range offers {
			title := model.SanitizeLine(offer.title)
			expected = append(expected, fmt.Sprintln(offer.variantID, title, "https://"+shop.Name+offer.path, offer.price, currency, offer.isAvailable))
		}

		if !slices.Equal(got, expected) {
			f.Errorf("product %s: got %q, expected %q", id, got, expected)
		}
	}
}

// withLoopbackFixture runs test in real time against servers on loopback, without request delays.
func withLoopbackFixture(t *testing.T, test func(f *fixture)) {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer web.Close()

	store := storetest.NewSQLite(t).Open(t)
	client := fetchtest.NewClient(t, store, web, fetchtest.DisableRateLimits)
	crawler := &crawl.Crawler{Catalog: store.Catalog, OptOuts: store.Ownership, Leases: store.DB, Client: client}

	test(&fixture{T: t, web: web, store: store, crawler: crawler})
}

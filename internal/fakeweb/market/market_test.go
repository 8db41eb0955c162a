package market

import (
	"image/jpeg"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

var testTime = time.Date(2026, time.May, 4, 12, 0, 0, 0, time.UTC)

func TestDatasetIsComplete(t *testing.T) {
	m := New(testTime)
	shopCountByGTIN := map[string]int{}
	for _, shop := range m.Shops {
		if productCount := len(shop.Products()); productCount < 15 || productCount > 40 {
			t.Errorf("%s: got %d products, expected 15 to 40", shop.Host, productCount)
		}

		for _, product := range shop.Products() {
			shopCountByGTIN[product.Variants[0].GTIN]++
			if product.Category == "" {
				t.Errorf("%s: unknown product type", product.Title)
			}
		}
	}

	sharedProductCount := 0
	for _, shopCount := range shopCountByGTIN {
		if shopCount > 1 {
			sharedProductCount++
		}
	}

	if len(m.Shops) != 12 || sharedProductCount < 30 {
		t.Errorf("got %d shops and %d shared products, expected 12 and at least 30", len(m.Shops), sharedProductCount)
	}
}

// collectServedVariants returns the variants of all shops that are not down, by ID.
func collectServedVariants(m *Market) map[int64]storefront.Variant {
	variants := map[int64]storefront.Variant{}
	for _, shop := range m.Shops {
		if shop.down.Load() {
			continue
		}

		for _, product := range shop.Products() {
			for _, variant := range product.Variants {
				variants[variant.ID] = variant
			}
		}
	}

	return variants
}

func TestPriceIntervalsMatchServedProducts(t *testing.T) {
	m := New(testTime)
	intervals := m.ListPriceIntervals(testTime)

	for _, daysAgo := range []time.Duration{HistoryDays, 97, 70, 9, 1, 0} {
		timestamp := testTime.Add(-daysAgo * day)
		m.SetTime(timestamp)
		servedVariants := collectServedVariants(m)

		intervalVariants := map[int64]storefront.Variant{}
		for _, interval := range intervals {
			if !timestamp.Before(interval.From) && !timestamp.After(interval.Until) {
				intervalVariants[interval.Variant.ID] = interval.Variant
			}
		}

		if len(servedVariants) == 0 || !reflect.DeepEqual(servedVariants, intervalVariants) {
			t.Errorf("%d days ago: %d served variants differ from the %d variants in the price intervals",
				daysAgo, len(servedVariants), len(intervalVariants))
		}
	}
}

func TestEveryShopHasPriceDropAtReferenceTime(t *testing.T) {
	m := New(testTime)
	shopsWithDrop := map[string]bool{}
	intervals := m.ListPriceIntervals(testTime)

	for i, interval := range intervals {
		if interval.From.Equal(testTime) && interval.Variant.Price < intervals[i-1].Variant.Price {
			shopsWithDrop[interval.Shop] = true
		}
	}

	if len(shopsWithDrop) != len(m.Shops) {
		t.Errorf("got price drops at %v, expected all %d shops", shopsWithDrop, len(m.Shops))
	}
}

func TestSitesAndImagesAreServed(t *testing.T) {
	web := fakeweb.NewInMemory()
	defer web.Close()

	if err := New(testTime).Serve(web); err != nil {
		t.Fatal(err)
	}

	fetchBody := func(hostAndPath string) string {
		response, err := web.Client().Get("https://" + hostAndPath)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()

		return string(must(io.ReadAll(response.Body)))
	}

	for hostAndPath, expected := range map[string]string{
		"kraftkammer.example/products.json":               "Nährwerte",
		"liftpantry.example/wp-json/wc/store/v1/products": "Amount per serving",
		"beanpost.example/shop/millrace-espresso":         `"gtin":"952`,
		LegitimateHost + "/impressum":                     "HRB 990417",
		LegitimateHost + "/.well-known/security.txt":      "Expires: 2027-04-04",
		CloneHost + "/impressum":                          "HRB 990417",
		CloneHost + "/":                                   "nur per Vorkasse",
		ParkedHost + "/":                                  "for sale",
	} {
		if body := fetchBody(hostAndPath); !strings.Contains(body, expected) {
			t.Errorf("GET %s: body does not contain %q: %.300s", hostAndPath, expected, body)
		}
	}

	imageBody := fetchBody("beanpost.example/pictures/millrace-espresso.jpg")
	if _, err := jpeg.Decode(strings.NewReader(imageBody)); err != nil {
		t.Error(err)
	}
}

package detailcrawl_test

import (
	"fmt"
	"image"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/image/draw"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/catalog/facts/ocr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
)

var (
	manualOptions    = detailcrawl.Options{}
	scheduledOptions = detailcrawl.Options{Scheduled: true}
)

const nutritionTableHTML = `<div><table><tr><th><th>per 100 g` +
	`<tr><td>Energy<td>390 kcal<tr><td>Fat<td>5 g<tr><td>Protein<td>78 g</table></div>`

func TestProductPageYieldsRatingGTINsAndNutrition(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := f.setUpShopifyShop(storefront.Product{
			ID: 1, Title: "Whey", Rating: 4.6, ReviewCount: 31, Details: nutritionTableHTML,
			Options: []string{"Size"},
			Images:  []string{f.serveNoiseImage("/a.png", 1)},
			Variants: []storefront.Variant{
				{ID: 11, Values: []string{"1 kg"}, Price: 2900, GTIN: "4006381333931"},
				{ID: 12, Values: []string{"2 kg"}, Price: 4900},
				{ID: 13, Values: []string{"3 kg"}, Price: 6900, GTIN: "2000000000022"},
				{ID: 14, Values: []string{"4 kg"}, Price: 8900, GTIN: "2000000000022"},
			},
		})

		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1, ImageCount: 1})
		got := f.loadListing("1")

		var gtins []string
		for _, offer := range got.Offers {
			gtins = append(gtins, offer.BestGTIN())
		}

		if expected := []string{"4006381333931", "", "", ""}; !slices.Equal(gtins, expected) {
			f.Errorf("got GTINs %q, expected %q", gtins, expected)
		}

		rating := got.Facts.Rating
		if rating.Value != 4.6 || *rating.Count != 31 || *got.Facts.Nutrition.ProteinG != 78 || got.Page.Thumbnail == "" {
			f.Errorf("got %+v and %+v, expected a rating of 4.6 from 31 reviews, 78 g of protein and a thumbnail", got.Page, got.Facts)
		}

		catalog.UpdateProduct(1, func(product *storefront.Product) {
			product.ReviewCount = 32
			product.Variants[0].Price = 2500
		})

		f.runCatalogCrawl()
		f.crawlAndExpect(scheduledOptions, detailcrawl.Result{})

		recrawled := f.loadListing("1")
		if *recrawled.Facts.Rating.Count != 31 || recrawled.Page.Thumbnail != got.Page.Thumbnail {
			f.Errorf("after a catalog crawl: got %+v, expected unchanged page facts", recrawled.Page)
		}

		time.Sleep(15 * 24 * time.Hour)
		f.crawlAndExpect(scheduledOptions, detailcrawl.Result{PageCount: 1})

		reviewCount := *f.loadListing("1").Facts.Rating.Count
		if reviewCount != 32 {
			f.Errorf("after the page's TTL: got %d reviews, expected 32", reviewCount)
		}
	})
}

func TestRedirectsToOtherProductsAndPersonalPagesAreSkipped(t *testing.T) {
	withFixture(t, func(f *fixture) {
		ratedProduct := storefront.NewSimpleProduct(3, "Tea", 500)
		ratedProduct.Rating = 5
		ratedProduct.ReviewCount = 9

		f.setUpShopifyShop(newProductWithImages(1), newProductWithImages(2), ratedProduct)
		f.site.Override("/products/beans-1", fakeweb.Redirect("/products/tea-3"))
		f.site.Override("/products/beans-2", fakeweb.Redirect("/kundenkonto"))
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 1, SkippedCount: 2})

		if f.loadListing("1").Facts.Rating != nil {
			f.Error("the redirected product has the rating of another product")
		}

		if f.site.Requests().CountPath("/kundenkonto") > 0 {
			f.Errorf("got requests %q, expected none for the account page", f.site.Requests().Targets())
		}
	})
}

func TestImagesAreFetchedAndStoredOnce(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.cdnMux.Handle("/robots.txt", fakeweb.Text("User-agent: *\nDisallow: /private/\nCrawl-delay: 7"))

		sharedURL := f.serveNoiseImage("/a.png", 1)
		catalog := f.setUpShopifyShop(
			newProductWithImages(1, sharedURL),
			newProductWithImages(2, sharedURL),
			newProductWithImages(3, f.serveNoiseImage("/copy.png", 1)),
			newProductWithImages(4, f.serveNoiseImage("/private/b.png", 2)),
			newProductWithImages(5, f.serveImage("/page.png", []byte("<html>"))),
			newProductWithImages(6, "https://cdn.test/gone.png"),
		)

		f.crawlAndExpect(scheduledOptions, detailcrawl.Result{PageCount: 6, ImageCount: 3, SkippedCount: 3})

		hash := f.loadListing("1").Page.Thumbnail
		content, err := f.store.Catalog.GetThumbnail(f.Context(), hash)
		requireNoError(t, err)

		storedBytes, err := f.store.Catalog.GetThumbnailBytes(f.Context())
		requireNoError(t, err)

		if storedBytes != int64(len(content)) || f.loadListing("3").Page.Thumbnail != hash {
			f.Errorf("got %d stored bytes, expected one shared thumbnail of %d", storedBytes, len(content))
		}

		requests := f.cdn.Requests()
		if requests.CountPath("/a.png") != 1 || requests.CountPath("/private/b.png") != 0 {
			f.Errorf("got requests %q, expected /a.png once and no disallowed image", requests.Targets())
		}

		newURL := f.serveNoiseImage("/new.png", 3)
		catalog.UpdateProduct(1, func(product *storefront.Product) { product.Images = []string{newURL} })
		catalog.UpdateProduct(2, func(product *storefront.Product) { product.Images = nil })
		f.runCatalogCrawl()
		f.crawlAndExpect(scheduledOptions, detailcrawl.Result{ImageCount: 1})

		newHash := f.loadListing("1").Page.Thumbnail
		if newHash == hash || newHash == "" || f.loadListing("2").Page.Thumbnail != "" {
			f.Error("expected a new thumbnail for product 1 and none for product 2")
		}
	})
}

func TestThumbnailStorageLimitIsEnforced(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.crawler.MaxThumbnailBytes = 15_000

		var products []storefront.Product

		for i := range uint32(6) {
			imageURL := f.serveNoiseImage(fmt.Sprintf("/%d.png", i), i)
			products = append(products, newProductWithImages(int64(i+1), imageURL))
		}

		f.setUpShopifyShop(products...)

		got, err := f.crawler.Crawl(f.Context(), testShopName, manualOptions)
		if err != nil || got.PageCount != 6 || got.ImageCount != 2 {
			f.Errorf("got %+v and error %v, expected 6 pages and 2 images", got, err)
		}

		storedBytes, err := f.store.Catalog.GetThumbnailBytes(f.Context())
		requireNoError(t, err)

		if storedBytes > f.crawler.MaxThumbnailBytes || len(f.cdn.Requests()) > 4 {
			f.Errorf("got %d stored bytes after requests %q, expected at most 15000 bytes and 4 requests",
				storedBytes, f.cdn.Requests().Targets())
		}

		f.crawler.MaxThumbnailBytes = 1 << 20
		time.Sleep(25 * time.Hour)
		f.crawlAndExpect(scheduledOptions, detailcrawl.Result{ImageCount: 4})
	})
}

func TestDailyPageLimitDoesNotBlockImages(t *testing.T) {
	withFixture(t, func(f *fixture) {
		imageURL := f.serveNoiseImage("/a.png", 1)
		products := []storefront.Product{newProductWithImages(1, imageURL), newProductWithImages(2, imageURL), newProductWithImages(3, imageURL)}

		// With embedded data, each product takes one request.
		for i := range products {
			products[i].Details = fmt.Sprintf(`<script>{"id":%d,"title":"Beans","variants":[{"id":%[1]d,"price":900,"compare_at_price":0}]}</script>`, i+1)
		}

		f.setUpShopifyShop(products...)

		reason := f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 2, ImageCount: 3, RemainingCount: 1})
		if !strings.Contains(reason, "2 product pages for a day") {
			f.Errorf("got reason %q, expected the daily page limit", reason)
		}

		dueShops, err := f.store.Catalog.ListShopsDueForDetailCrawl(f.Context(), 9)
		if err != nil || len(dueShops) > 0 {
			f.Errorf("after the crawl: got due shops %q and error %v, expected none", dueShops, err)
		}

		time.Sleep(25 * time.Hour)

		dueShops, err = f.store.Catalog.ListShopsDueForDetailCrawl(f.Context(), 9)
		if err != nil || len(dueShops) != 1 {
			f.Errorf("the next day: got due shops %q and error %v, expected one", dueShops, err)
		}

		f.crawlAndExpect(scheduledOptions, detailcrawl.Result{PageCount: 1})
	}, func(options *fetch.Options) { options.Policy.Catalog.MaxDailyProductPages = 2 })
}

func TestSitemapShopPagesAreNotFetchedAgain(t *testing.T) {
	withFixture(t, func(f *fixture) {
		product := newProductWithImages(1, f.serveNoiseImage("/a.png", 1))
		f.site.SetHandler(storefront.NewPlain(storefront.New(storefront.Info{Name: "Plain"}, product)))
		f.runCatalogCrawl()
		f.crawlAndExpect(manualOptions, detailcrawl.Result{ImageCount: 1})

		requestCount := f.site.Requests().CountPath("/shop/beans-1")
		if requestCount != 1 {
			f.Errorf("got %d requests for the product page, expected 1", requestCount)
		}
	})
}

func TestDetailCrawlPausesDuringCatalogCrawl(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog := f.setUpShopifyShop(storefront.NewNumberedProducts(12)...)

		var detailCrawl sync.WaitGroup
		detailCrawl.Go(func() {
			got, err := f.crawler.Crawl(f.Context(), testShopName, manualOptions)
			if err != nil || got.PageCount != 12 {
				f.Errorf("got %+v and error %v, expected 12 pages", got, err)
			}
		})

		time.Sleep(3500 * time.Millisecond)
		catalog.Add(storefront.NewNumberedProducts(520)[12:]...)

		previousRequestCount := len(f.site.Requests())
		f.runCatalogCrawl()
		targets := f.site.Requests()[previousRequestCount:].Targets()

		detailCrawl.Wait()

		firstFeedIndex := slices.IndexFunc(targets, func(target string) bool { return strings.HasPrefix(target, "/products.json") })
		if len(targets[firstFeedIndex:]) != 4 {
			f.Errorf("during the catalog crawl: got requests %q, expected 4 consecutive feed pages", targets)
		}
	})
}

func TestThrottlingAndRepeatedFailuresStopRequests(t *testing.T) {
	for status, expectedRequestCount := range map[int]int{http.StatusTooManyRequests: 1, http.StatusServiceUnavailable: 5} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				f.setUpShopifyShop(storefront.NewNumberedProducts(9)...)
				f.site.SetHandler(fakeweb.Status(status))

				got, err := f.crawler.Crawl(f.Context(), testShopName, manualOptions)
				if err != nil || got.RequestCount != expectedRequestCount || got.RemainingCount < 4 || got.Reason == "" {
					f.Errorf("got %+v and error %v, expected %d requests, remaining products and a reason", got, err, expectedRequestCount)
				}
			})
		})
	}
}

func TestPasswordProtectedProductIsDelistedUntilPublic(t *testing.T) {
	withFixture(t, func(f *fixture) {
		protectedProduct := newProductWithImages(2, f.serveNoiseImage("/secret.png", 1))
		protectedProduct.Protected = true

		catalog := storefront.New(storefront.Info{Name: "Woo"}, newProductWithImages(1), protectedProduct)
		f.site.SetHandler(storefront.NewWooCommerce(catalog))
		f.site.Override("/wp-json/wp/*", http.NotFoundHandler())
		f.runCatalogCrawl()
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 2})

		for range 2 {
			if f.loadListing("2").IsListed() || !f.loadListing("1").IsListed() {
				f.Fatal("expected only the unprotected product to be listed")
			}

			f.runCatalogCrawl()
		}

		catalog.UpdateProduct(2, func(product *storefront.Product) { product.Protected = false })
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 2})
		f.runCatalogCrawl()

		if !f.loadListing("2").IsListed() {
			f.Error("the product is not listed after its password was removed")
		}
	})
}

func renderLabelImage(t *testing.T, lines ...string) []byte {
	typeface, err := opentype.Parse(goregular.TTF)
	requireNoError(t, err)

	face, err := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 24, DPI: 72})
	requireNoError(t, err)

	canvas := image.NewGray(image.Rect(0, 0, 400, 260))
	draw.Draw(canvas, canvas.Rect, image.White, image.Point{}, draw.Src)

	drawer := font.Drawer{Dst: canvas, Src: image.Black, Face: face}
	for i, line := range lines {
		drawer.Dot = fixed.P(20, 45*(i+1))
		drawer.DrawString(line)
	}

	return encodePNG(t, canvas)
}

func TestLabelOCRRunsOnceAndOnlyWithoutProteinInText(t *testing.T) {
	if !ocr.IsInstalled() {
		t.Skip("tesseract is not installed")
	}

	withFixture(t, func(f *fixture) {
		frontImageURL := f.serveNoiseImage("/a.png", 1)
		label := renderLabelImage(t, "Nutrition per 100 g", "Energy 380 kcal", "Fat 6 g", "Carbohydrate 8 g", "Protein 73 g")

		withLabelOnly := newProductWithImages(1, frontImageURL, f.serveImage("/nutrition-facts.png", label))
		withTable := newProductWithImages(2, frontImageURL, f.serveImage("/other-nutrition.png", label))
		withTable.Details = nutritionTableHTML

		f.setUpShopifyShop(withLabelOnly, withTable)
		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 2, ImageCount: 2, LabelCount: 1})

		got := f.loadListing("1").Facts
		if got.NutritionSource != model.SourceLabel || *got.Nutrition.ProteinG != 73 {
			f.Errorf("got %+v, expected 73 g of protein from the label", got)
		}

		f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: 2})
	})
}

func TestPageIsGoneOnlyInShopWithWorkingPages(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.setUpShopifyShop(newProductWithImages(1), newProductWithImages(2))

		crawlAndExpectStatus := func(pageCount int, expected model.PageStatus) {
			t.Helper()

			f.crawlAndExpect(manualOptions, detailcrawl.Result{PageCount: pageCount, SkippedCount: 2 - pageCount})

			if status := f.loadListing("1").Page.Status; status != expected {
				f.Errorf("with %d working pages: got status %q, expected %q", pageCount, status, expected)
			}
		}

		f.site.OverrideTimes("/products/*", 2, http.NotFoundHandler())
		crawlAndExpectStatus(0, "")

		pageURL, err := url.Parse(f.loadListing("1").URL)
		requireNoError(f.T, err)

		f.site.OverrideTimes(pageURL.Path, 1, http.NotFoundHandler())
		crawlAndExpectStatus(1, model.PageGone)
		crawlAndExpectStatus(2, model.PageFound)
	})
}

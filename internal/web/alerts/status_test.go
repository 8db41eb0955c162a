package alerts_test

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// findLink returns the target of the first link in page whose start tag matches tagPattern.
func findLink(t *testing.T, page, tagPattern string) string {
	t.Helper()

	submatches := regexp.MustCompile(tagPattern + `[^>]*href="([^"]*)"`).FindStringSubmatch(page)
	if submatches == nil {
		t.Fatalf("got no link for %q in %s", tagPattern, page)
	}

	return html.UnescapeString(submatches[1])
}

func TestPagesSayThatAlertIsAlreadyMet(t *testing.T) {
	f := newFixture(t, true)
	f.storeProduct("Green tea", "12")

	const form = "kind=below&currency=EUR&email=ann@example.org"

	f.expectResponse(productFormPath, "", 200, "It costs €12.00 now")
	f.expectResponse(productFormPath, form+"&by=feed&below=15", 200, "already met")
	f.expectResponse(productFormPath, form+"&by=mail&below=15", 200, "already met")

	request := f.expectEmails(1)[0].Text
	if !strings.Contains(request, "already met") {
		t.Errorf("got %s, expected it to say that the alert is already met", request)
	}

	f.expectResponse(linkPattern.FindString(request), "", 200, "already met")

	if page := f.expectResponse(productFormPath, form+"&by=feed&below=12", 200, "Your feed"); strings.Contains(page, "already met") {
		t.Error("got an alert that is already met, expected a price equal to the target not to meet it")
	}
}

func TestFormOffersAlternativesToSearchWithoutMatches(t *testing.T) {
	f := newFixture(t, false)
	f.storeProduct("Green tea", "12")

	page := f.expectResponse("/en/alerts?kind=drop&q=green+tea+xylophone", "", 200, "No product matches all")
	alternativePath := findLink(t, page, `<li><a rel="nofollow"`)

	if page := f.expectResponse(alternativePath, "", 200, `value="drop" checked`); strings.Contains(page, "No product matches") ||
		!strings.Contains(page, "“green tea”") {
		t.Errorf("got %s, expected the form for a search that matches", page)
	}
}

func TestDelistedProductKeepsNameUntilHiddenOrOptedOut(t *testing.T) {
	f := newFixture(t, true)
	f.storeProduct("Green tea", "12")
	f.expectResponse(productFormPath, "by=mail&kind=below&below=10&currency=EUR&email=ann@example.org", 200, "Look in your inbox")
	confirmURL := linkPattern.FindString(f.expectEmails(1)[0].Text)

	storetest.SeedCrawl(t, f.Store, "shop.test", f.crawledAt.Add(time.Minute), storetest.NewProduct("2", "Mug", "5"))
	requireNoError(t, f.UpdateDerivedDataAndIndex(t.Context()))
	f.expectResponse(confirmURL, "", 200, "Green tea (not listed now)")

	id := confirmURL[strings.LastIndex(confirmURL, "/")+1:]
	token, err := f.NewAlertService().ConfirmSubscription(t.Context(), id)
	requireNoError(t, err)

	paths := []string{"/en/alerts/mine/" + token, "/en/alerts/feed?kind=stock&shop=shop.test&product=1"}
	for _, path := range paths {
		f.expectResponse(path, "", 200, "Green tea (not listed now)")
	}

	f.setHidden("yes")
	f.expectResponse(paths[0], "", 200, "A product that is not listed now")
	f.setHidden("no")
	f.expectResponse(paths[0], "", 200, "Green tea")

	requireNoError(t, f.Store.Ownership.SaveOptOut(t.Context(), "shop.test", false))
	for _, path := range paths {
		f.expectResponse(path, "", 200, "A product that is not listed now")
	}
}

func TestProductPageOffersAlertForAnyShop(t *testing.T) {
	f := newFixture(t, false)
	f.storeProduct("Green tea", "12")

	formPath := findLink(t, f.expectResponse("/en/product/shop.test/1", "", 200, ""), `id="alert"`)
	page := f.expectResponse(formPath, "", 200, "Lowest price in any shop")
	f.expectResponse(formPath, "by=feed&kind=drop", 200, "any_shop=true&amp;currency=EUR")
	f.expectResponse(findLink(t, page, `id="other-scope"`), "", 200, "Watch it in every shop")
}

func (f *fixture) setHidden(value string) {
	f.t.Helper()
	_, err := f.Corrections.Set(f.t.Context(), model.ProductKey{Shop: "shop.test", Product: "1"}, "hidden", value)
	requireNoError(f.t, err)
}

func TestSoldOutOfferIsNotShownAsLowestPrice(t *testing.T) {
	f := newFixture(t, false)

	product := storetest.NewProduct("1", "Green tea", "12")
	product.Variants[0].Stock = model.OutOfStock
	storetest.SeedCrawl(t, f.Store, "shop.test", f.crawledAt, product)

	page := f.expectResponse(productFormPath+"&variant=1&any_shop=true", "", 200, "Green tea")
	if strings.Contains(page, "Lowest price") {
		t.Errorf("got %s, expected no lowest price without a buyable offer", page)
	}
}

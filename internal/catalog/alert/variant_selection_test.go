package alert_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newSizedWhey(smallPrice, largePrice string) model.Product {
	product := newProduct("1", "Whey", smallPrice)
	large := product.Variants[0]
	large.ID = "large"
	large.Name = "1 kg"
	large.Price = model.ParseAmount(largePrice)

	product.Variants[0].Name = "250 g"
	product.Variants = append(product.Variants, large)

	return product
}

func TestSearchAlertsCoverOnlySelectedOffers(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	f.seedPriceHistory(newSizedWhey("10", "30"))

	watch := config.Watch{Kind: config.AlertDrop, Query: "whey 1kg"}
	f.subscribe("drop@example.org", watch)
	f.subscribe("below@example.org", withTargetPrice(watch, "28"))

	f.storeCrawlAndProcess(newSizedWhey("8", "30"))
	f.expectSubjects()

	if titles := f.listFeedTitles(watch); len(titles) != 0 {
		t.Errorf("got feed titles %q, expected none for a drop of 250 g", titles)
	}

	f.storeCrawlAndProcess(newSizedWhey("6", "27"))

	texts := f.listFeedTitles(watch)
	for _, email := range f.deliverEmails() {
		texts = append(texts, email.Subject)
	}

	if len(texts) != 3 || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(text, "27.00") }) {
		t.Errorf("got %q, expected one feed title and two subjects with the price of 1 kg", texts)
	}

	for range 6 {
		f.storeCrawl(day, newSizedWhey("6", "27"))
	}

	f.requireNoError(f.UpdateDerivedDataAndIndex(f.Context()))
	watch.Kind = config.AlertDigest
	entries, err := f.alerts.ListFeedEntries(f.Context(), f.Config.MainSite(), "en", watch)
	f.requireNoError(err)

	if len(entries) != 1 || !strings.Contains(entries[0].Text, "27.00") {
		t.Errorf("got digest %+v, expected the price of 1 kg", entries)
	}
}

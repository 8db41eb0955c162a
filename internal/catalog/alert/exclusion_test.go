package alert_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestExcludedOfferEmitsNoAlert(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	watch := withTargetPrice(config.Watch{Query: "tea"}, "9")

	listProducts := func(price string) []model.Product {
		return []model.Product{newTeaProduct(price), newProduct("2", "Black tea (expired)", price), newProduct("3", "White tea", price)}
	}

	f.seedPriceHistory(listProducts("10")...)
	f.storeCrawlAndProcess(listProducts("8")...)

	if titles := f.listFeedTitles(watch); len(titles) != 2 {
		t.Errorf("got entries %q, expected those of the two ranked products", titles)
	}

	_, err := f.Corrections.Set(t.Context(), model.ProductKey{Shop: shopName, Product: "3"}, model.HiddenField, "yes")
	f.requireNoError(err)

	if titles := f.listFeedTitles(watch); len(titles) != 1 || !strings.Contains(titles[0], "Green tea") {
		t.Errorf("got entries %q, expected only that of the product that is neither expired nor hidden", titles)
	}
}

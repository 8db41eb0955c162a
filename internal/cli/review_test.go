package cli_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestReviewListAcceptAndDismiss(t *testing.T) {
	f := newFixture(t)

	storetest.SeedCrawl(t, f.openStore(), "a.test", time.Now().Truncate(time.Second),
		storetest.NewProduct("1", "Espresso Machine", "9999"), storetest.NewProduct("2", "Build Your Bundle", "5"))

	f.assertCommand("review list --json", 0,
		`{"id":"1","kind":"placeholder","shop":"a.test","product_id":"1","variant_id":"1","reason":"The price 9999.00 EUR is a placeholder."`,
		`{"id":"2","kind":"placeholder","shop":"a.test","product_id":"2","variant_id":null,`)

	f.assertCommand("review list b.test", 1, "not found")

	f.assertCommand("review accept 1 --json", 0, `"status":"accepted"`)
	f.assertCommand("review dismiss 2", 0, "placeholder dismissed")
	f.assertCommand("review list a.test", 0, "The review queue is empty.")
	f.assertCommand("export offers --format jsonl", 0, `"ranked":true,"exclusion_reason":null`, `"ranked":false,"exclusion_reason":"placeholder"`)

	f.assertCommand("review accept 3", 1, "review entry 3 does not exist")
	f.assertCommand("review accept first", 2, `invalid ID "first"`)
}

func TestReviewSetJoinAndSeparate(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()
	crawledAt := time.Now().Truncate(time.Second)
	configFlag := " --config " + writeTempFile(t, "shopwren.toml", "[[collection]]\nname = 'default'\ncategory_sets = ['coffee-and-tea']\n")

	newZinc := func(id, title string) model.Product {
		product := storetest.NewProduct(id, title, "8")
		product.Brand = "Apex"

		return product
	}

	storetest.SeedCrawl(t, store, "a.test", crawledAt, storetest.NewProduct("1", "Harbor Coffee Beans", "9"),
		storetest.NewProduct("2", "Sencha Green Tea", "7"), newZinc("3", "Zinc 25 mg 90 Tablets"), newZinc("4", "Zinc 50 mg 60 Tablets"))
	f.assertCommand("review list --json --kind missing_quantity --collection Default"+configFlag, 0, `"id":"2",`, `"ranking_position":1,"field":"quantity"`)

	storetest.SeedCrawl(t, store, "b.test", crawledAt, newZinc("1", "Zinc 90 Tablets"))
	f.assertCommand("review list b.test --json", 0, `"id":"3","kind":"doubtful_match"`, `"related":"a.test/3/3"`)

	f.assertCommand("review list --kind odd", 2, `unknown kind "odd"`)
	f.assertCommand("review separate 1", 2, "does not apply")
	f.assertCommand("review set 1 2 250g", 0, "Harbor Coffee Beans", "Sencha Green Tea")
	f.assertCommand("review join 3", 0, "doubtful_match accepted")
	f.assertCommand("review list", 0, "The review queue is empty.")
	f.assertCommand("export offers", 0, `"unit_price":"36.00"`, `"unit_price":"28.00"`, `"match":"`)
}

package cli_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func newKettleFixture(t *testing.T) *fixture {
	f := newFixture(t)
	store := f.openStore()

	crawledAt := time.Unix(1_770_000_000, 0)
	storetest.SeedCrawl(t, store, "a.example", crawledAt, storetest.NewProduct("1", "Zephyr Kettle KT200UK", "30"))
	storetest.SeedCrawl(t, store, "b.example", crawledAt, storetest.NewProduct("2", "Zephyr KT-200UK kettle", "28"))
	storetest.SeedCrawl(t, store, "c.example", crawledAt, storetest.NewProduct("3", "Wasserkocher", "29"))

	return f
}

func TestCorrectWholeItem(t *testing.T) {
	f := newKettleFixture(t)

	f.assertCommand("correct set a.example/1 quantity 1.7 l --item", 0, "quantity is now 1.7 l")
	f.assertCommand("correct list b.example", 0, "b.example/2/2", "1.7 l")
	f.assertCommand("correct clear b.example/2 --item", 0, "cleared")
	f.assertCommand("correct list", 0, "There is no correction")
}

func TestMatchJoinAndSplitGroups(t *testing.T) {
	f := newKettleFixture(t)

	f.assertCommand("match join-groups c.example/3 a.example/1", 0, "b.example/2/2", "Wasserkocher")
	f.assertCommand("match split-group b.example/2", 0, "b.example/2/2")
	f.assertCommand("match show b.example/2", 1, "is in no match")
	f.assertCommand("match split-group b.example/2", 1, "must leave at least one product")
}

func TestBrandsSetListAndRemove(t *testing.T) {
	f := newKettleFixture(t)

	f.assertCommand("brands set Zephyr ZPH Zefir", 0, "Saved the brand Zephyr")
	f.assertCommand("brands set Other zph", 1, `"Other" shares one with "Zephyr"`)
	f.assertCommand("brands list --json", 0, `"aliases":["ZPH","Zefir"],"source":"database"`)
	f.assertCommand("brands remove ZEPHYR", 0)
	f.assertCommand("brands remove Zephyr", 1, "no brand")
}

func TestExclusionsPreviewAndAdd(t *testing.T) {
	f := newKettleFixture(t)

	f.assertCommand("exclusions preview kettle", 0, "Offers: 2", "b.example/2/2")
	f.assertCommand("exclusions preview kettle --json", 0, `"url":"https://shop.test/products/2"`)
	f.assertCommand("exclusions list", 0, "There is no exclusion rule")
	f.assertCommand("exclusions add", 2, "expected at least one of")
	f.assertCommand("exclusions add kettle --shop b.example", 0, "Added the rule r")
	f.assertCommand("exclusions list", 0, "kettle & b.example")
	f.assertCommand("export offers", 0, `"exclusion_reason":"rule"`)
	f.assertCommand("exclusions remove r0", 1, "no exclusion rule")
}

func TestSetShippingAndAffiliateLink(t *testing.T) {
	f := newKettleFixture(t)

	f.assertCommand("set a.example --shipping 4.90 --free-shipping-from 50 --affiliate ref=us --json", 0,
		`"shipping":"4.90"`, `"free_shipping_from":"50.00"`, `"affiliate":{"ref":"us"}`)
	f.assertCommand("set a.example --shipping= --json", 0, `"shipping":null`, `"free_shipping_from":"50.00"`)
	f.assertCommand("set a.example --shipping 4,90", 2, "invalid amount")
	f.assertCommand("set a.example --for-market GB --shipping 3", 1, "has no market GB")
	f.assertCommand("set a.example --market DE --market GB --for-market GB --shipping 3", 0, "shipping 3.00")
}

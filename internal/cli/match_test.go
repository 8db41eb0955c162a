package cli_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestMatchShowJoinAndSplit(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()

	crawledAt := time.Unix(1_770_000_000, 0)
	storetest.SeedCrawl(t, store, "a.example", crawledAt, storetest.NewProduct("1", "Zephyr Kettle KT200UK", "30"))
	storetest.SeedCrawl(t, store, "b.example", crawledAt, storetest.NewProduct("2", "Zephyr KT-200UK kettle", "28"))
	storetest.SeedCrawl(t, store, "c.example", crawledAt, storetest.NewProduct("p/3", "Wasserkocher", "29"))

	f.assertCommand("match show a.example/1", 0, "b.example/2/2")
	f.assertCommand("match show c.example/p%2F3", 1, "is in no match")

	f.assertCommand("match join a.example/1/1 c.example/p%2F3 --json", 0, `"product_id":"p/3"`)
	f.assertCommand("match split www.b.example/2", 0, "b.example/2/2: split from m")
	f.assertCommand("match show b.example/2", 1, "is in no match")
	f.assertCommand("match show a.example/1", 0, "Wasserkocher")

	f.assertCommand("match show a.example/9", 1, "not found")
	f.assertCommand("match show m00", 1, "not found", "specify a match by its ID")
	f.assertCommand("match split a.example", 2, "invalid product key")
}

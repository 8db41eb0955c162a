package cli_test

import "testing"

func TestShopsAreAddedListedAndRemoved(t *testing.T) {
	f := newFixture(t)
	f.stdin = "Name;Website;Market\nA;https://WWW.a.test/x;uk\nB;b test;\nC;c.test;\n"

	f.assertCommand("add --from - --collection Coffee", 1, "a.test: added", "c.test: added", "line 3")
	f.assertCommand("--json shops", 0,
		`"shop":"a.test","platform":null,"currency":null,"outcome":null`, `"collections":["coffee"]`, `"last_read":null`)
	f.assertCommand("__complete remove a", 0, "c.test")
	f.assertCommand("remove www.a.test d.test", 1, "a.test: removed", `shop "d.test": not found`)
	f.assertCommand("search tea", 0, "No product matches")
}

func TestRemoveWithCollectionKeepsShop(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("add a.test --collection coffee", 0)
	f.assertCommand("remove a.test --collection Coffee", 0, "a.test: removed")
	f.assertCommand("shops --json", 0, `"shop":"a.test"`, `"collections":[]`)
}

func TestPauseResumeAndSet(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("add a.test", 0, "added")

	f.assertCommand("pause www.a.test b.test", 1, "a.test: paused", `shop "b.test": not found`)
	f.assertCommand("shops --json", 0, `"next_read":null`)
	f.assertCommand("crawl", 0, "no shop to crawl")
	f.assertCommand("resume a.test", 0, "a.test: crawled every 6 h")

	f.assertCommand("set a.test --interval 2d --pace 10s --market uk", 0, "every 2 d, with 10 s between requests, for the market GB")
	f.assertCommand("set a.test --interval= --pace= --market= --json", 0, `"interval_seconds":21600,"market":null,"feed":null,"catalog_host":null,"pace_seconds":1,"markets":[],`)

	f.assertCommand("set a.test --pace 100ms", 2, "must be between")
	f.assertCommand("set a.test --interval 5", 2, "invalid duration")
	f.assertCommand("set a.test", 2, "specify at least one of")
}

func TestBareNameKeepsURLOfUnreadShop(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()

	for _, step := range [][2]string{
		{"a.test:8443", "https://a.test:8443/"},
		{"A.test", "https://a.test:8443/"},
		{"www.a.test", "https://www.a.test/"},
		{"a.test", "https://www.a.test/"},
		{"https://a.test", "https://a.test/"},
	} {
		input, expectedURL := step[0], step[1]
		f.assertCommand("add "+input, 0)

		shop, err := store.Catalog.GetShop(t.Context(), "a.test")
		requireNoError(t, err)

		if shop.StartURL != expectedURL {
			t.Errorf("after adding %s: got URL %s, expected %s", input, shop.StartURL, expectedURL)
		}
	}
}

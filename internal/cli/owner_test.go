package cli_test

import "testing"

func TestOwnerOptOutClaimAndUndo(t *testing.T) {
	f := newFixture(t)
	f.assertCommand("owner optout b.test nonsense", 2, "lacks an ending")
	f.assertCommand("owner optout shop.a.test --subdomains", 2, "registrable")
	f.assertCommand("owner list", 0, "Nobody")
	f.assertCommand("owner optout https://WWW.a.test/x --subdomains", 0, "a.test: opted out, with its subdomains")
	f.assertCommand("add shop.a.test", 0, "its owner opted out")
	f.assertCommand("crawl shop.a.test --json", 1, `"outcome":"refused"`, `"requests":0`)
	f.assertCommand("owner claim b.test --json", 0, `"token":"shopwren_`)
	f.assertCommand("owner list --json", 0, `"domain":"a.test","state":"opted_out","subdomains":true`, `"domain":"b.test","state":"claimed"`)
	f.assertCommand("owner undo a.test b.test", 0, "a.test: no longer opted out", "b.test: was not opted out")
	f.assertCommand("add shop.a.test --json", 0, `"opted_out":false`)
	f.assertCommand("owner optuot a.test", 2)
}

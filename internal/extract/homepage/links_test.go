package homepage

import "testing"

func TestWithdrawalFunctionIsNotReturnsPolicy(t *testing.T) {
	for source, expected := range map[string]string{
		`<a href="/widerruf">Vertrag widerrufen</a>`:                                       "",
		`<a href="/vertrag-widerrufen"><svg></svg></a>`:                                    "",
		`<a href="/p/1">Widerruf erklären</a>`:                                             "",
		`<a href="/p/1">Cookie-Einwilligung widerrufen</a>`:                                "",
		`<a href="/returns">Withdraw from contract here</a>`:                               "",
		`<a href="/retractation">Renoncer au contrat ici</a>`:                              "",
		`<a href="/widerruf">Vertrag widerrufen</a> <a href="/p/2">Widerrufsbelehrung</a>`: "https://www.shop.example/p/2",
		`<a href="/p/2">Widerrufsrecht &amp; Widerrufsformular</a>`:                        "https://www.shop.example/p/2",
	} {
		if got := Extract(parseDocument(t, source), nil).ReturnsURL; got != expected {
			t.Errorf("%s: got returns URL %q, expected %q", source, got, expected)
		}
	}
}

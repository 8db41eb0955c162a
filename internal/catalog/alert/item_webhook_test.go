package alert_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestItemWebhookNamesShopAndMatch(t *testing.T) {
	bodies := make(chan string, 10)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		bodies <- string(body)
	}))
	defer receiver.Close()

	f := newFixture(t, storetest.NewSQLite(t),
		"[[channel]]\nname = 'hook'\nwebhook = '"+receiver.URL+"'\nsecret = '"+notify.NewWebhookSecret()+"'")
	f.storeShopCrawl("a.test", newKettle("19"))
	f.storeShopCrawl("b.test", newKettle("25"))

	matchID := f.getMatchID("a.test")
	f.requireNoError(f.alerts.SaveOperatorAlert(t.Context(), config.Alert{Name: "kettle", Watch: withTargetPrice(config.Watch{MatchID: matchID}, "20")}))

	expectRequest := func(shop, isAlreadyMet string) {
		t.Helper()

		f.expectSubjects()

		if len(bodies) != 1 {
			t.Fatalf("got %d requests, expected 1", len(bodies))
		}

		body := <-bodies
		if !strings.Contains(body, `"shop":"`+shop+`"`) || !strings.Contains(body, `"match":"`+matchID+`","already_met":`+isAlreadyMet) {
			t.Errorf("got %s, expected shop %s, match %s and already_met %s", body, shop, matchID, isAlreadyMet)
		}
	}

	expectRequest("a.test", "true")
	f.storeShopCrawl("b.test", newKettle("18"))
	expectRequest("b.test", "false")
}

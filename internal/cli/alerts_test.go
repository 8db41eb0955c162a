package cli_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestAlertAndChannelCommands(t *testing.T) {
	// secret stands for the secret part of a URL or a password. No output may contain it.
	const secret = "hunter2"

	var webhookCount atomic.Int64

	// The receiver accepts the webhook and rejects ntfy messages, which are posted to the server's root.
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/"+secret {
			webhookCount.Add(1)
		} else {
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	defer receiver.Close()

	secretURL := receiver.URL + "/" + secret
	smtpServer := notifytest.StartServer(t)
	f := newFixture(t)
	store := f.openStore()

	// The file selects the data directory with a path relative to itself.
	configPath := filepath.Join(f.env["SHOPWREN_DATA"], "shopwren.toml")
	configContent := fmt.Sprintf("data = '.'\npublic_url = %q\n[mail]\nhost = '127.0.0.1'\nport = %d\nuser = 'wren'\nfrom = 'a@prices.test'",
		receiver.URL, smtpServer.Config.Port)
	requireNoError(t, os.WriteFile(configPath, []byte(configContent), 0o600))

	delete(f.env, "SHOPWREN_DATA")
	f.env["SHOPWREN_MAIL_PASSWORD"] = smtpServer.Config.Password

	assertCommand := func(commandLine string, expectedStatus int, expectedText string) {
		t.Helper()

		output := f.assertCommand(commandLine+" --config "+configPath, expectedStatus, expectedText)
		if strings.Contains(output, secret) {
			t.Errorf("%s: the output contains the secret\n%s", commandLine, output)
		}
	}

	crawledAt := time.Now().Add(-time.Hour).Truncate(time.Second)
	storetest.SeedCrawl(t, store, "a.example", crawledAt, storetest.NewProduct("1", "Green tea", "12"))

	assertCommand("alerts add tea new tea", 1, "there is no channel")
	assertCommand("channels add hook --webhook "+secretURL, 0, "signed with whsec_")
	assertCommand("channels add phone --ntfy "+secretURL, 0, "Added phone")
	assertCommand("channels add me --email op@example.org", 0, "Added me")
	assertCommand("channels add both --email op@example.org --ntfy "+secretURL, 2, "set only one of")
	assertCommand("channels test phone", 1, "returned status 403")
	assertCommand("channels list", 0, "webhook")

	assertCommand("alerts add tea below tea --below 10", 2, "and its currency")
	assertCommand("alerts add tea below tea --below 9,90 --currency EUR", 2, "with a decimal point")
	assertCommand("alerts add tea stock --shop a.example --product 2", 1, "lists no product")
	assertCommand("alerts add tea below tea --below 10 --currency eur", 0, "Added tea")
	assertCommand("alerts list", 0, "below=10.00, currency=EUR, q=tea")

	storetest.SeedCrawl(t, store, "a.example", crawledAt.Add(time.Minute), storetest.NewProduct("1", "Green tea", "9"))
	assertCommand("alerts send", 1, "phone: 1 waiting")
	assertCommand("alerts send", 1, "phone: 1 waiting")

	emails := smtpServer.DrainInbox()
	if webhookCount.Load() != 1 || len(emails) != 1 {
		t.Errorf("got %d webhooks and the emails %+v, expected one of each", webhookCount.Load(), emails)
	}

	assertCommand("doctor", 1, "127.0.0.1 responds, but")

	f.env["SHOPWREN_MAIL_PASSWORD"] = "wrong " + secret
	assertCommand("doctor", 1, "Authentication failed")

	assertCommand("alerts remove tea", 0, "Removed")
	assertCommand("alerts remove tea", 1, "there is no alert")
}

func TestAlertsForgetDeletesCheckSubscriptions(t *testing.T) {
	f := newFixture(t)
	store := f.openStore()

	credentials, err := ownership.NewOperatorService(store.Ownership).Claim(t.Context(), "a.example", "")
	requireNoError(t, err)

	subscription := sitecheckstore.CheckSubscription{MemberID: credentials.Member.ID, Email: "ann@example.org", Secret: "abc"}
	err = store.SiteCheck.SaveCheckSubscription(t.Context(), subscription, notifystore.OutboxMessage{ID: "confirmation"})
	requireNoError(t, err)

	f.assertCommand("alerts forget ann@example.org", 0, "Erased all alert data")

	remaining, err := store.SiteCheck.ListCheckSubscriptionsByEmail(t.Context(), subscription.Email)
	requireNoError(t, err)

	if len(remaining) > 0 {
		t.Errorf("got subscriptions %+v, expected none", remaining)
	}
}

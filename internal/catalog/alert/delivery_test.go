package alert_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestConcurrentWorkersSendEachAlertKindOnce(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		f.seedPriceHistory(newTeaProduct("10"), newProduct("2", "Coffee", "7 out"))
		f.subscribe("a@example.org", withTargetPrice(newProductWatch("1", ""), "9"))
		f.subscribe("b@example.org", newProductWatch("1", config.AlertDrop))
		f.subscribe("c@example.org", newProductWatch("2", config.AlertStock))
		f.subscribe("d@example.org", config.Watch{Kind: config.AlertNew, Query: "cocoa"})
		f.subscribe("e@example.org", withTargetPrice(newProductWatch("1", ""), "8"))
		f.requestSubscription("unconfirmed@example.org", "en", catchAllWatch)
		f.storeCrawl(time.Hour, newTeaProduct("8"), newProduct("2", "Coffee", "7"), newProduct("3", "Cocoa", "5"), newProduct("4", "Mate", "5"))

		var workers sync.WaitGroup
		for _, process := range []*app.App{f.App, f.openApp(f.Config), f.openApp(f.Config)} {
			workers.Go(func() {
				if _, err := process.AlertSender.SendDue(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}

		workers.Wait()
		f.expectSubjects("Back in stock at €7.00: Coffee", "Down 20% to €8.00: Green tea", "New at €5.00: Cocoa", "Now €8.00, below €9: Green tea")
		f.now = f.now.Add(2 * time.Hour)
		f.App = f.openApp(f.Config)
		f.expectSubjects()
	})
}

// operatorChannelConfig defines an email channel for the operator.
const operatorChannelConfig = "[[channel]]\nname = 'me'\nemail = 'op@example.org'\n"

// ProcessChanges reads the clock at each step, so the test clock can cancel it at every one of them.
func TestCanceledProcessingNeitherLosesNorDuplicatesAlerts(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), operatorChannelConfig+"[[alert]]\nname = 'all'\nkind = 'below'\nbelow = 1000\ncurrency = 'EUR'")
	f.storeCrawlAndProcess(newTeaProduct("999"))
	f.expectSubjects("Now €999.00, below €1,000: Green tea")
	f.subscribe("ann@example.org", catchAllWatch)
	var mutex sync.Mutex
	remainingClockReads := 0
	cancelProcessing := func() {}

	interruptedApp, err := app.Open(t.Context(), f.Config, app.Dependencies{Logger: f.alerts.Log, Clock: func() time.Time {
		mutex.Lock()
		defer mutex.Unlock()

		remainingClockReads--
		if remainingClockReads == 0 {
			cancelProcessing()
		}

		return f.now
	}})

	f.requireNoError(err)
	defer interruptedApp.Close()

	finished := false
	for step := 1; !finished; step++ {
		f.storeCrawl(2*time.Hour, newTeaProduct(fmt.Sprint(999-step)))
		ctx, cancel := context.WithCancel(t.Context())
		remainingClockReads = step
		cancelProcessing = cancel
		finished = interruptedApp.NewAlertService().ProcessChanges(ctx) == nil && ctx.Err() == nil
		cancel()
		subject := fmt.Sprintf("Now €%d.00, below €1,000: Green tea", 999-step)
		f.expectSubjects(subject, subject)

		if finished && step < 10 {
			t.Errorf("ProcessChanges finished after %d clock reads, expected at least 10", step)
		}
	}
}

func TestEventsWithinEmailIntervalAreBatchedWithCurrentPrices(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	storePrices := func(green, black, white string) {
		f.storeCrawl(time.Minute, newTeaProduct(green), newProduct("2", "Black tea", black), newProduct("3", "White tea", white))
	}

	storePrices("12", "12", "12")
	id := f.requestSubscription("ann@example.org", "de", withTargetPrice(config.Watch{Query: "tea"}, "10"))
	token, err := f.alerts.ConfirmSubscription(t.Context(), id)
	f.requireNoError(err)
	storePrices("9", "12", "12")
	f.expectSubjects("Jetzt 9,00 €, unter 10 €: Green tea")
	storePrices("8", "8", "8")
	f.expectSubjects()
	storePrices("8", "9.50", "12")
	f.now = f.now.Add(time.Hour)

	email := f.expectSubjects("2 Meldungen. Jetzt 9,50 €, unter 10 €: Black tea")[0]
	if strings.Contains(email.Text, "White") || email.Header.Get("List-Unsubscribe") != "<https://prices.test/de/alerts/mine/"+token+">" {
		t.Errorf("got email %+v, expected the unsubscribe link and no white tea", email)
	}
}

func TestDigestIsSentOnceOnMonday(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, operatorChannelConfig+"[[alert]]\nname = 'week'\nkind = 'digest'")
		storePrices := func(green, coffee, cocoa string) {
			f.storeCrawlAndProcess(newTeaProduct(green), newProduct("2", "Coffee", coffee), newProduct("3", "Cocoa", cocoa))
		}

		f.seedPriceHistory(newTeaProduct("10"), newProduct("2", "Coffee", "10"), newProduct("3", "Cocoa", "10")) // until Thursday, 25 June, 20:00
		f.subscribe("ann@example.org", config.Watch{Kind: config.AlertDigest})
		storePrices("9", "5", "2")

		for range 12 { // until Monday, 02:00
			storePrices("9", "5", "10")
		}

		f.expectSubjects()
		storePrices("9", "5", "10")
		const subject = "Shopwren: the deals of the week to 29 Jun 2026"

		text := f.expectSubjects(subject, subject)[0].Text
		if !strings.HasPrefix(text, "Down 50% to €5.00: Coffee") || !strings.Contains(text, "Down 10%") || strings.Contains(text, "Cocoa") {
			t.Errorf("got digest %q, expected coffee at 50%%, then tea at 10%%, and no cocoa", text)
		}

		f.expectSubjects()
		if fmt.Sprint(f.listFeedTitles(config.Watch{Kind: config.AlertDigest})) != "["+subject+"]" {
			t.Error("the feed lacks the digest")
		}

		f.now = f.now.Add(7 * day)
		storePrices("9", "5", "10")
		f.expectSubjects()
	})
}

func TestOperatorWebhookPayloadContainsOffers(t *testing.T) {
	bodies := make(chan string, 10)
	webhookServer := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- string(body)
	}))
	defer webhookServer.Close()

	webhookConfig := fmt.Sprintf("[[channel]]\nname = 'hook'\nwebhook = %q\nsecret = %q\n", webhookServer.URL, strings.Repeat("abcd", 8))
	f := newFixture(t, storetest.NewSQLite(t), webhookConfig+operatorChannelConfig)
	f.storeCrawl(0, newTeaProduct("12 out"))
	operatorAlert := config.Alert{Name: "back", Watch: newProductWatch("1", config.AlertStock), Channels: []string{"hook"}}
	f.requireNoError(f.alerts.SaveOperatorAlert(t.Context(), operatorAlert))
	f.storeCrawlAndProcess(newTeaProduct("12"))
	f.expectSubjects()

	const expectedPrefix = `{"data":{"alert":"back","offers":[{"shop":"shop.test","product_id":"1","variant_id":"1","title":"Green tea","variant":null,` +
		`"url":"https://shop.test/products/1","price":"12.00","prior_low":null,"currency":"EUR","stock":"in","seen_at":"2026-06-02T18:00:00Z",`
	if len(bodies) != 1 {
		t.Fatalf("got %d requests, expected 1", len(bodies))
	}

	body := <-bodies
	if !strings.HasPrefix(body, expectedPrefix) || !strings.Contains(body, `"type":"alert.stock"`) {
		t.Errorf("got body %s, expected type alert.stock and prefix %s", body, expectedPrefix)
	}
}

func TestConfirmationEmailsAreLimitedPerMailbox(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		watch := config.Watch{Kind: config.AlertNew, Query: "buy pills"}

		var ids []string
		for _, recipient := range []string{"ann@gmail.com", "Ann+1@gmail.com", "a.nn@googlemail.com", "an.n+2@gmail.com", "ann@gmail.com"} {
			id := f.requestSubscription(recipient, "en", watch)
			if id != "" {
				ids = append(ids, id)
			}
		}

		if len(ids) != alert.MaxUnconfirmedRequests {
			t.Fatalf("got %d emails to one mailbox, expected %d", len(ids), alert.MaxUnconfirmedRequests)
		}

		_, err := f.alerts.ConfirmSubscription(t.Context(), ids[0])
		f.requireNoError(err)
		f.requireNoError(f.alerts.RequestSubscription(t.Context(), f.Config.MainSite(), "tr", watch, "ann@gmail.com"))

		email := f.expectSubjects("Shopwren fiyat alarmınızı onaylayın")[0]
		if strings.Contains(email.Text, "pills") {
			t.Errorf("the confirmation email contains user input: %s", email.Text)
		}

		f.requireNoError(f.alerts.DeclineSubscription(t.Context(), confirmLinkPattern.FindStringSubmatch(email.Text)[1]))
		f.now = f.now.Add(300 * day)

		if f.requestSubscription("ann+3@gmail.com", "en", watch) != "" {
			t.Error("a mailbox that declined got another confirmation email")
		}
	})
}

func TestExpiredSubscriberEmailsAreErased(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database, "")
		f.storeCrawlAndProcess(newTeaProduct("12"))
		expiringID := f.requestSubscription("late@example.org", "en", catchAllWatch)
		f.subscribe("stays@example.org", catchAllWatch)
		f.subscribe("stays@example.org", catchAllWatch)
		token := f.subscribe("leaves@example.org", catchAllWatch)
		f.storeCrawlAndProcess(newTeaProduct("9"))
		_, err := f.alerts.Unsubscribe(t.Context(), token, "")
		f.requireNoError(err)

		email := f.expectSubjects("Now €9.00, below €1,000: Green tea")[0]
		if email.To != "stays@example.org" {
			t.Errorf("got recipient %s, expected stays@example.org", email.To)
		}

		f.now = f.now.Add(alert.ConfirmationTTLDays * day)
		if _, err := f.alerts.ConfirmSubscription(t.Context(), expiringID); !errors.Is(err, apperr.NotFound) {
			t.Errorf("confirming an expired request returned %v, expected NotFound", err)
		}

		// One subscriber row and one watch row remain.
		if got := f.dumpStoredEmails(); got != "stays@example.org stays@example.org" {
			t.Errorf("after a week the database contains %q, expected stays@example.org twice", got)
		}

		f.now = f.now.Add(365 * day)
		if got := f.dumpStoredEmails(); got != "" {
			t.Errorf("after a year the database contains %q, expected no email address", got)
		}
	})
}

package notify_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

const webhookSecret = "whsec_MDEyMzQ1Njc4OTAxMjM0NTY3ODkwMTIz"

type fixture struct {
	*testing.T
	*notify.Outbox
	database     storetest.Database
	store        *storage.Repositories
	settings     config.Config
	smtpServer   *notifytest.Server
	elapsedNanos atomic.Int64
}

func newFixture(t *testing.T, database storetest.Database) *fixture {
	f := &fixture{T: t, smtpServer: notifytest.StartServer(t), database: database}
	f.database.Clock = func() time.Time { return time.Unix(1_800_000_000, f.elapsedNanos.Load()) }
	f.settings = config.Config{PublicURL: "https://prices.test", Mail: f.smtpServer.Config}
	f.store = f.database.Open(t)
	f.Outbox = notify.New(f.store.Notify, f.store.Catalog, f.store.DB, &f.settings, nil)

	return f
}

func (f *fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) enqueueEmail(email string, message notify.Message) error {
	row, err := f.PrepareEmail(email, message)
	if err != nil {
		return err
	}

	return f.store.Notify.EnqueueMessages(f.Context(), []notifystore.OutboxMessage{row})
}

func (f *fixture) enqueueForChannels(message notify.Message) error {
	channels, err := f.ListChannels(f.Context())
	if err != nil {
		return err
	}

	rows, err := f.PrepareChannelMessages(channels, message)
	if err != nil {
		return err
	}

	return f.store.Notify.EnqueueMessages(f.Context(), rows)
}

func (f *fixture) deliverAfter(delay time.Duration) {
	f.Helper()
	f.elapsedNanos.Add(int64(delay))
	f.requireNoError(f.DeliverPending(f.Context()))
}

func (f *fixture) assertStates(expected string) {
	f.Helper()
	counts, err := f.store.Notify.CountDeliveries(f.Context(), time.Time{})
	f.requireNoError(err)

	var got []string
	for _, count := range counts {
		got = append(got, fmt.Sprint(count.Count, " ", count.State))
		if strings.Contains(count.ErrorMessage, "@example.org") || strings.Contains(count.ErrorMessage, "hidden") {
			f.Errorf("the error message leaks an email or a secret: %s", count.ErrorMessage)
		}
	}

	if strings.Join(got, ", ") != expected {
		f.Errorf("got %+v, expected %s", counts, expected)
	}
}

type recordedRequest struct {
	path   string
	header http.Header
	body   []byte
}

// startReceiver starts a server that responds with statuses in order, and then with 200.
func startReceiver(t *testing.T, statuses ...int) (string, chan recordedRequest) {
	requests := make(chan recordedRequest, 100)
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- recordedRequest{path: r.URL.Path, header: r.Header, body: body}

		index := int(count.Add(1)) - 1
		if index < len(statuses) {
			w.WriteHeader(statuses[index])
		}
	}))
	t.Cleanup(server.Close)

	return server.URL, requests
}

func TestConcurrentWorkersSendEachKeyOnce(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)
		var workers sync.WaitGroup
		for range 3 {
			store := f.database.Open(t)
			outbox := notify.New(store.Notify, store.Catalog, store.DB, &f.settings, nil)
			workers.Go(func() {
				for i := range 12 {
					message := notify.Message{DeduplicationKey: fmt.Sprint(i), Subject: fmt.Sprint(i)}
					if err := f.enqueueEmail("Ann@Example.org", message); err != nil {
						t.Error(err)
					}

					if err := outbox.DeliverPending(t.Context()); err != nil {
						t.Error(err)
					}
				}
			})
		}

		workers.Wait()
		emails := f.smtpServer.DrainInbox()
		subjects := map[string]bool{}

		for _, email := range emails {
			subjects[email.Subject] = true
		}

		if len(emails) != 12 || len(subjects) != 12 {
			t.Errorf("got %d emails with %d subjects, expected 12", len(emails), len(subjects))
		}

		f.assertStates("12 sent")
	})
}

func TestEmailHeadersAndBodyAreSanitized(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	link := "https://prices.test/alerts/stop/" + strings.Repeat("x", 90)
	const text = "<b>ö</b>\n.\nQUIT\n"

	for input, expected := range map[string]string{
		"Çay\r\nBcc: eve@example.org": "Çay Bcc: eve@example.org",
		"=?utf-8?q?a=0Ab?=":           "= ?utf-8?q?a=0Ab?=",
	} {
		message := notify.Message{DeduplicationKey: input, Subject: input, Text: text, Unsubscribe: link}
		f.requireNoError(f.enqueueEmail("ann@example.org", message))
		f.deliverAfter(0)

		email := f.smtpServer.DrainInbox()[0]
		if email.Subject != expected || email.Header.Get("Bcc") != "" || email.Text != text ||
			!strings.HasPrefix(email.Header.Get("Content-Type"), "text/plain") ||
			email.Header.Get("List-Unsubscribe") != "<"+link+">" ||
			email.Header.Get("List-Unsubscribe-Post") != "List-Unsubscribe=One-Click" {
			t.Errorf("got %+v", email)
		}
	}
}

func TestRejectedRecipientDoesNotBlockOthers(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)
		replyCodes := map[string]int{"gone@example.org": 550, "full@example.org": 452}
		f.smtpServer.OnRecipient = func(email string) error {
			if code, ok := replyCodes[email]; ok {
				return &smtp.SMTPError{Code: code, Message: email + ": mailbox unavailable"}
			}

			return nil
		}

		for _, name := range []string{"gone", "full", "ann"} {
			f.requireNoError(f.enqueueEmail(name+"@example.org", notify.Message{DeduplicationKey: "k"}))
		}

		f.deliverAfter(0)
		f.assertStates("1 failed, 1 sent, 1 waiting")
		f.deliverAfter(4 * 24 * time.Hour)
		f.assertStates("2 failed, 1 sent")
		f.elapsedNanos.Add(int64(notify.DeduplicationTTL + time.Hour))
		f.requireNoError(f.PruneExpired(t.Context()))
		f.assertStates("")
	})
}

func TestEmailIsDeferredOnAuthOrSTARTTLSFailure(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.requireNoError(f.enqueueEmail("ann@example.org", notify.Message{DeduplicationKey: "k"}))
	f.settings.Mail.Password = "hidden"
	f.deliverAfter(0)
	f.settings.Mail = f.smtpServer.Config
	f.settings.Mail.TLSMode = config.StartTLS
	f.deliverAfter(time.Minute)
	f.assertStates("1 waiting")
	f.settings.Mail = f.smtpServer.Config
	f.deliverAfter(time.Minute)
	f.assertStates("1 sent")
}

func TestUnacknowledgedEmailIsNotRetried(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.smtpServer.OnMessageReceived = func(connection net.Conn) { _ = connection.Close() }
	f.requireNoError(f.enqueueEmail("ann@example.org", notify.Message{DeduplicationKey: "k"}))
	f.deliverAfter(0)
	f.deliverAfter(time.Hour)
	f.assertStates("1 unsure")

	if len(f.smtpServer.DrainInbox()) != 1 {
		t.Error("expected exactly one email")
	}
}

func TestOnlyWebhooksAreRetriedAfterCrash(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		f := newFixture(t, database)
		receiverURL, requests := startReceiver(t)
		f.settings.Channels = []config.Channel{
			{Name: "a", WebhookURL: receiverURL, Secret: webhookSecret},
			{Name: "b", NtfyURL: receiverURL + "/t"},
			{Name: "c", Email: "op@example.org"},
		}

		f.requireNoError(f.enqueueForChannels(notify.Message{DeduplicationKey: "k"}))
		ids := map[string]string{}

		for _, channel := range f.settings.Channels {
			claimed, err := f.store.Notify.ClaimNextMessage(t.Context(), channel.Name, time.Minute) // by a process that then crashes
			f.requireNoError(err)
			ids[channel.Name] = claimed.ID
		}

		f.deliverAfter(0)
		f.assertStates("1 sending, 1 sending, 1 sending")
		f.deliverAfter(time.Minute)
		f.assertStates("1 sent, 1 unsure, 1 unsure")

		if len(requests) != 1 || (<-requests).header.Get("Webhook-Id") != ids["a"] || len(f.smtpServer.DrainInbox()) != 0 {
			t.Error("expected only the webhook to be sent again, with its original ID")
		}
	})
}

func TestWebhookIsSignedAndRetriedWithBackoff(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	receiverURL, requests := startReceiver(t, 500, 302, 429, 404)
	f.requireNoError(f.SaveChannel(t.Context(), config.Channel{Name: "hook", WebhookURL: receiverURL + "/hidden", Secret: webhookSecret}))
	f.requireNoError(f.enqueueForChannels(notify.Message{DeduplicationKey: "k", Type: "alert.drop", Data: map[string]string{"price": "1.50"}}))
	verifier, _ := standardwebhooks.NewWebhook(webhookSecret)

	var seconds []int
	for second := 0; second < 600; second += 15 {
		f.deliverAfter(0)
		if len(requests) > 0 {
			got := <-requests
			f.requireNoError(verifier.Verify(got.body, got.header))
			seconds = append(seconds, second)

			if !strings.Contains(string(got.body), `"data":{"price":"1.50"}`) {
				t.Errorf("got %s", got.body)
			}
		}

		f.elapsedNanos.Add(int64(15 * time.Second))
	}

	f.assertStates("1 sent")
	if fmt.Sprint(seconds) != "[0 30 60 120 240]" {
		t.Errorf("got attempts at seconds %v, expected [0 30 60 120 240]", seconds)
	}
}

func TestNtfyPostsJSONToServerRoot(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	receiverURL, requests := startReceiver(t)
	f.requireNoError(f.SaveChannel(t.Context(), config.Channel{Name: "phone", NtfyURL: receiverURL + "/prices", Token: "tk_1"}))

	f.requireNoError(f.enqueueForChannels(notify.Message{
		DeduplicationKey: "k",
		Subject:          "Çay",
		Text:             strings.Repeat("€", 2000),
		Link:             "https://shop.test/",
	}))

	f.deliverAfter(0)
	got := <-requests
	fields := map[string]string{}
	f.requireNoError(json.Unmarshal(got.body, &fields))

	if got.path != "/" || got.header.Get("Authorization") != "Bearer tk_1" || fields["topic"] != "prices" || fields["title"] != "Çay" ||
		fields["click"] != "https://shop.test/" || len(fields["message"]) > 4096 || !strings.HasSuffix(fields["message"], "€…") {
		t.Errorf("got %s %.200s", got.path, got.body)
	}

	f.requireNoError(f.enqueueForChannels(notify.Message{
		DeduplicationKey: "escapes",
		Text:             strings.Repeat("\"\n", 1999),
		Link:             "https://shop.test/" + strings.Repeat("a", 1000),
	}))

	f.deliverAfter(0)

	got = <-requests
	if len(got.body) >= 8192 || !json.Valid(got.body) {
		t.Errorf("got a body of %d bytes, expected valid JSON below the limit of ntfy", len(got.body))
	}
}

func TestCanceledAndUnlistedShopMessagesAreDropped(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	f.requireNoError(f.enqueueEmail("ann@example.org", notify.Message{DeduplicationKey: "a", Topic: "ann"}))
	f.requireNoError(f.enqueueEmail("bob@example.org", notify.Message{DeduplicationKey: "b", Shops: []string{"gone.test"}}))
	f.requireNoError(f.CancelTopic(t.Context(), "ann"))
	f.deliverAfter(0)
	f.assertStates("2 withdrawn")
}

type panickingShopStore struct{}

func (panickingShopStore) GetShop(context.Context, string) (*model.Shop, error) { panic("a bug") }

func TestPanicInSenderIsReturnedAndOtherChannelsContinue(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t))
	receiverURL, requests := startReceiver(t)
	f.settings.Channels = []config.Channel{{Name: "phone", NtfyURL: receiverURL + "/prices"}}
	f.requireNoError(f.enqueueForChannels(notify.Message{DeduplicationKey: "a"}))
	f.requireNoError(f.enqueueEmail("ann@example.org", notify.Message{DeduplicationKey: "b", Shops: []string{"a.test"}}))

	outbox := notify.New(f.store.Notify, panickingShopStore{}, f.store.DB, &f.settings, nil)

	err := outbox.DeliverPending(t.Context())
	if err == nil || !strings.Contains(err.Error(), "a bug") {
		t.Errorf("got error %v, expected the panic", err)
	}

	if len(requests) != 1 {
		t.Errorf("got %d ntfy requests, expected 1", len(requests))
	}
}

func FuzzParseEmail(f *testing.F) {
	for input, expected := range map[string]string{
		" Ann+x@Bücher.example ": "ann+x@xn--bcher-kva.example", "ann@localhost": "", "Ann <a@b.test>": "", "a@b.test, c@d.test": "",
		"a@b.test\r\nBcc: c": "", `"a"@b.test`: "", "a%c.test@b.test": "", "a@[127.0.0.1]": "", "a@b\xfccher.example": "", "": "",
	} {
		got, err := notify.ParseEmail(input)
		if got != expected || errors.Is(err, apperr.Invalid) != (expected == "") {
			f.Errorf("ParseEmail(%q) = %q, %v; expected %q", input, got, err, expected)
		}

		f.Add(input)
	}

	f.Fuzz(func(t *testing.T, input string) {
		email, err := notify.ParseEmail(input)
		if err != nil {
			return
		}

		reparsed, _ := notify.ParseEmail(email)
		if reparsed != email || strings.ContainsAny(email, " \r\n<>,") {
			t.Errorf("ParseEmail(%q) = %q, but parsing that again returns %q", input, email, reparsed)
		}
	})
}

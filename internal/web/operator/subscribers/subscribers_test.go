package subscribers_test

import (
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const (
	day            = 24 * time.Hour
	deliveriesPath = "/operator/deliveries"
)

var confirmationPattern = regexp.MustCompile(`/alerts/confirm/(\w+)`)

type fixture struct {
	*webtest.Installation
	t           *testing.T
	smtpServer  *notifytest.Server
	isRejecting atomic.Bool
}

// newFixture has one confirmed digest, and a failed confirmation request each to bob@ and eve@example.org.
func newFixture(t *testing.T) *fixture {
	f := &fixture{Installation: webtest.Open(t, webtest.Files{webtest.ConfigFileName: "public_url = 'http://prices.test'"}), t: t}
	f.smtpServer = notifytest.StartServer(t)
	f.Config.Mail = f.smtpServer.Config

	f.smtpServer.OnRecipient = func(string) error {
		if f.isRejecting.Load() {
			return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "no such <user>"}
		}

		return nil
	}

	emails := f.requestDigest("ann@example.org")
	_, err := f.NewAlertService().ConfirmSubscription(t.Context(), confirmationPattern.FindStringSubmatch(emails[0].Text)[1])
	storetest.RequireNoError(t, err)

	f.isRejecting.Store(true)
	f.requestDigest("bob@example.org")
	f.requestDigest("eve@example.org")
	f.isRejecting.Store(false)

	return f
}

func (f *fixture) requestDigest(email string) []notifytest.Email {
	err := f.NewAlertService().RequestSubscription(f.t.Context(), f.Config.MainSite(), "en", config.Watch{Kind: config.AlertDigest}, email)
	storetest.RequireNoError(f.t, err)

	return f.deliverEmails()
}

func (f *fixture) deliverEmails() []notifytest.Email {
	storetest.RequireNoError(f.t, f.Outbox.PruneExpired(f.t.Context()))
	storetest.RequireNoError(f.t, f.Outbox.DeliverPending(f.t.Context()))

	return f.smtpServer.DrainInbox()
}

func (f *fixture) retryAll(expectedEmailCount int) {
	f.t.Helper()
	f.SignInOperator()

	for range 2 {
		webtest.CheckResponse(f.t, "retry", f.SendForm(deliveriesPath+"/retry", url.Values{"message": {"all"}}), http.StatusSeeOther)
	}

	if emails := f.deliverEmails(); len(emails) != expectedEmailCount {
		f.t.Errorf("got %d emails after the retry, expected %d", len(emails), expectedEmailCount)
	}
}

// storeDeal makes a real discount in the current week.
func (f *fixture) storeDeal() {
	for _, price := range append(slices.Repeat([]string{"10"}, 22), "7") {
		storetest.SeedCrawl(f.t, f.Store, "a.example", f.AdvanceClock(day), storetest.NewProduct("1", "Green tea", price))
		storetest.RequireNoError(f.t, f.NewAlertService().ProcessChanges(f.t.Context()))
	}

	storetest.RequireNoError(f.t, f.Index.Refresh(f.t.Context()))
}

func TestFailedMessagesAreListedAndSentOnce(t *testing.T) {
	f := newFixture(t)
	f.SignInOperator()

	f.ExpectResponse(deliveriesPath, http.StatusOK, "Subscribers</dt><dd>1<", "Alerts</dt><dd>0<", "digests</dt><dd>1<", "yet</dt><dd>2<",
		"bob@example.org", "550", "!<user>", `E-mail</th><td class="num">1</td><td class="num">0</td>\s*<td class="num">2<`)
	f.ExpectResponse("/operator", http.StatusOK, "<b>2</b> Deliveries")

	f.AdvanceClock(2 * day)
	f.retryAll(2)
	f.ExpectResponse(deliveriesPath, http.StatusOK, "There are none", `E-mail</th><td class="num">3<`)
	f.ExpectResponse("/operator/changes", http.StatusOK, "Sent a failed message again", "!@example.org")

	response := f.SendForm(deliveriesPath+"/retry", url.Values{"message": {"unknown"}})
	webtest.CheckResponse(t, "retry", response, http.StatusNotFound, "is not waiting for a retry")
}

func TestErasedRecipientIsNotRetried(t *testing.T) {
	f := newFixture(t)
	storetest.RequireNoError(t, f.NewAlertService().EraseSubscriber(t.Context(), "eve@example.org"))
	f.SignInOperator()
	f.ExpectResponse(deliveriesPath, http.StatusOK, "bob@", "!eve@")
	f.retryAll(1)
}

func TestFailedMessageIsErasedAfterRetryPeriod(t *testing.T) {
	f := newFixture(t)
	f.AdvanceClock(3*day + time.Minute)
	f.deliverEmails()
	f.retryAll(0)
	f.ExpectResponse(deliveriesPath, http.StatusOK, "!bob@")
}

func TestDigestPreviewEqualsNextDigest(t *testing.T) {
	f := newFixture(t)
	f.SignInOperator()
	f.ExpectResponse(deliveriesPath+"/digest", http.StatusOK, "no deal so far")
	f.ExpectResponse(deliveriesPath+"/digest?collection=other", http.StatusBadRequest, "no collection")

	f.storeDeal()
	f.SignInOperator()
	f.ExpectResponse(deliveriesPath+"/digest?language=de", http.StatusOK, `<article[^>]*lang="de".*7,00 €`)

	preview, err := f.NewAlertService().PreviewDigest(t.Context(), "", "")
	storetest.RequireNoError(t, err)

	storetest.SeedCrawl(t, f.Store, "a.example", f.AdvanceClock(preview.DueAt.Sub(f.Store.DB.Now())), storetest.NewProduct("1", "Green tea", "7"))
	storetest.RequireNoError(t, f.NewAlertService().EnqueueDigests(t.Context()))

	emails := f.deliverEmails()
	expectedText := strings.Replace(preview.Text, "24 Jun 2026, 12:00", "29 Jun 2026, 07:00", 1) // the last crawl

	if len(emails) != 1 || emails[0].Subject != preview.Subject || !strings.HasPrefix(emails[0].Text, expectedText+"\n") {
		t.Errorf("got the emails %+v, expected one like the preview %+v", emails, preview)
	}
}

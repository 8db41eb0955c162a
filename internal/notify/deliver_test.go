package notify_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestSlowWebhookDoesNotDelayOtherChannels(t *testing.T) {
	const timeout = 10 * time.Second // below the timeout of a webhook request

	webhookStarted := make(chan struct{}, 2)
	releaseWebhook := make(chan struct{})
	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		webhookStarted <- struct{}{}
		<-releaseWebhook
	}))
	defer webhook.Close()

	f := newFixture(t, storetest.NewSQLite(t))
	receiverURL, requests := startReceiver(t)
	f.settings.Channels = []config.Channel{{Name: "slow", WebhookURL: webhook.URL, Secret: webhookSecret}}
	f.requireNoError(f.enqueueForChannels(notify.Message{DeduplicationKey: "first"}))

	result := make(chan error)
	go func() { result <- f.DeliverPending(t.Context()) }()
	<-webhookStarted

	f.requireNoError(f.SaveChannel(t.Context(), config.Channel{Name: "phone", NtfyURL: receiverURL + "/prices"}))
	f.requireNoError(f.enqueueForChannels(notify.Message{DeduplicationKey: "second"}))

	select {
	case <-requests:
	case <-time.After(timeout):
		t.Errorf("the ntfy message was not sent within %v while a webhook was pending", timeout)
	}

	close(releaseWebhook)
	f.requireNoError(<-result)
	f.assertStates("1 sent, 2 sent")
}

func TestOnlyRecipientRefusalIsFinal(t *testing.T) {
	tests := []struct {
		code          int
		text          string
		expectedState string
	}{
		{550, "5.1.1 <relay@example.org>: Recipient address rejected: User unknown in relay recipient table", "1 failed"},
		{550, "5.2.1 The account is disabled", "1 failed"},
		{550, "No such user <relay@example.org>", "1 failed"},
		{550, "Requested action not taken: mailbox unavailable", "1 failed"},
		{554, "5.7.1 <relay@example.org>: Relay access denied", "1 sent"},
		{554, "Relay access denied", "1 sent"},
		{550, "relay not permitted", "1 sent"},
		{550, "5.4.5 Daily user sending quota exceeded", "1 sent"},
		{552, "5.2.2 Mailbox full", "1 sent"},
		{550, "5.1.0 Sender address rejected: User unknown", "1 sent"},
		{553, "5.1.8 Domain of sender address does not exist", "1 sent"},
		{530, "5.7.0 Authentication required", "1 sent"},
	}

	for _, test := range tests {
		t.Run(test.text, func(t *testing.T) {
			var isRepaired atomic.Bool

			f := newFixture(t, storetest.NewSQLite(t))
			f.smtpServer.OnRecipient = func(string) error {
				if isRepaired.Load() {
					return nil
				}

				return &smtp.SMTPError{Code: test.code, EnhancedCode: smtp.NoEnhancedCode, Message: test.text}
			}

			f.requireNoError(f.enqueueEmail("relay@example.org", notify.Message{DeduplicationKey: "k"}))
			f.deliverAfter(0)
			isRepaired.Store(true)
			f.deliverAfter(time.Hour)
			f.assertStates(test.expectedState)
		})
	}
}

package doctor

import (
	"testing"
	"time"

	"github.com/emersion/go-smtp"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestMailServerRefusalIsReported(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		now := time.Unix(1_800_000_000, 0)
		database.Clock = func() time.Time { return now }
		store := database.Open(t)

		server := notifytest.StartServer(t)
		server.OnRecipient = func(string) error { return &smtp.SMTPError{Code: 554, Message: "Relay access denied"} }
		settings := &config.Config{PublicURL: "https://prices.test", Mail: server.Config}
		outbox := notify.New(store.Notify, store.Catalog, store.DB, settings, nil)
		mailCheck := NewMailCheck(settings, outbox)
		assertFinding(t, mailCheck, StatusPass, "responds")

		email, err := outbox.PrepareEmail("ann@example.org", notify.Message{DeduplicationKey: "k"})
		storetest.RequireNoError(t, err)
		storetest.RequireNoError(t, store.Notify.EnqueueMessages(t.Context(), []notifystore.OutboxMessage{email}))
		storetest.RequireNoError(t, outbox.DeliverPending(t.Context()))
		assertFinding(t, mailCheck, StatusFail, "Relay access denied")

		// An expired message keeps the cause of its last attempt.
		now = now.Add(4 * 24 * time.Hour)
		storetest.RequireNoError(t, outbox.DeliverPending(t.Context()))
		assertFinding(t, NewOutboxCheck(store.Notify, store.DB), StatusWarn, "Relay access denied")
	})
}

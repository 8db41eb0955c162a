package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

// DeliveryStore counts the messages in the outbox.
type DeliveryStore interface {
	CountDeliveries(ctx context.Context, since time.Time) ([]notifystore.DeliveryCount, error)
}

// NewMailCheck authenticates to the mail server without sending a message, and checks that it has not refused pending emails.
func NewMailCheck(settings *config.Config, outbox *notify.Outbox) Check {
	return Check{Name: "mail", Run: func(ctx context.Context) (Finding, error) {
		refusal, err := outbox.FindSMTPRefusal(ctx)
		if err != nil {
			return Finding{}, err
		}

		if refusal != "" {
			return newFailure(refusal, "check the relay permission, sender address and quota of the [mail] account; the emails are retried"), nil
		}

		return checkMailServer(ctx, settings, outbox), nil
	}}
}

func checkMailServer(ctx context.Context, settings *config.Config, outbox *notify.Outbox) Finding {
	if !outbox.CanSendEmail() {
		return newPass("no server is set, so shoppers are offered feeds only")
	}

	if err := outbox.CheckSMTPConnection(ctx); err != nil {
		return newFailure(err.Error(), "check host, port, tls, user and password under [mail]")
	}

	if !strings.HasPrefix(settings.PublicURL, "https:") {
		return newWarning(settings.Mail.Host+" responds, but mail clients offer one-click unsubscription only for https links",
			"begin public_url with https://")
	}

	return newPass("%s responds, and is ready to accept mail", settings.Mail.Host)
}

// NewOutboxCheck checks that the messages of the last 24 hours were delivered.
func NewOutboxCheck(store DeliveryStore, clock Clock) Check {
	const remedy = "fix that error; 'shopwren channels test NAME' tests a channel immediately"

	return Check{Name: "outbox", Run: func(ctx context.Context) (Finding, error) {
		groups, err := store.CountDeliveries(ctx, clock.Now().Add(-24*time.Hour))
		if err != nil {
			return Finding{}, err
		}

		var problems []string
		sentCount := 0

		for _, group := range groups {
			switch {
			case group.State == notifystore.DeliverySent:
				sentCount += group.Count
			case group.ErrorMessage != "" || group.State == notifystore.DeliveryFailed:
				channelName := cmp.Or(group.Channel, "mail")
				cause := cmp.Or(group.ErrorMessage, "expired before any process sent it")
				problems = append(problems, fmt.Sprintf("%s: %d %s (%s)", channelName, group.Count, group.State, cause))
			}
		}

		if len(problems) > 0 {
			return newWarning(strings.Join(problems, "; "), remedy), nil
		}

		return newPass("%d messages were sent in the last day, and none failed", sentCount), nil
	}}
}

// NewAlertsCheck checks that each of the operator's alerts can fire and has a destination.
func NewAlertsCheck(service *alert.Service) Check {
	return Check{Name: "alerts", Run: func(ctx context.Context) (Finding, error) {
		alerts, err := service.ListOperatorAlerts(ctx)
		if err != nil {
			return Finding{}, err
		}

		for _, operatorAlert := range alerts {
			if err := service.ValidateOperatorAlert(ctx, operatorAlert.Alert); err != nil {
				message := fmt.Sprintf("%q cannot be delivered: %v", operatorAlert.Name, err)
				return newWarning(message, "change or remove it"), nil
			}
		}

		return newPass("%d operator alerts are defined", len(alerts)), nil
	}}
}

package alert

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

const (
	// minEmailInterval batches a recipient's events, so that a sale in many shops does not flood the inbox.
	minEmailInterval    = time.Hour
	maxEventsPerMessage = 30
	// notificationTTL is how long delivery is attempted. After that the price is too old to report.
	notificationTTL = day
)

func (s *Service) listDueRecipients(ctx context.Context) ([]string, error) {
	if !s.Outbox.CanSendEmail() {
		return nil, nil
	}

	return s.Events.ListEmailsWithWatchHits(ctx, s.Now().Add(-minEmailInterval))
}

func (s *Service) enqueueEmails(ctx context.Context, lease db.Lease) error {
	recipients, err := s.listDueRecipients(ctx)
	if err != nil {
		return err
	}

	for _, recipient := range recipients {
		emails, err := s.buildRecipientEmails(ctx, recipient)
		if err != nil {
			return err
		}

		if err := s.Events.FlushWatchHits(ctx, lease, recipient, emails); err != nil {
			return err
		}
	}

	return nil
}

// emailGroup identifies the events that share one email. The field order is part of the stored deduplication key.
type emailGroup struct {
	collection, language, token string
}

// buildRecipientEmails returns one email for each site and language in which address has matching events.
func (s *Service) buildRecipientEmails(ctx context.Context, recipient string) ([]notifystore.OutboxMessage, error) {
	hits, err := s.Events.ListWatchHits(ctx, recipient)
	if err != nil {
		return nil, err
	}

	eventsByWatch := map[string][]alertstore.Event{}
	for _, hit := range hits {
		eventsByWatch[hit.WatchID] = append(eventsByWatch[hit.WatchID], hit.Event)
	}

	subscriptions, err := s.ListSubscriptionsByEmail(ctx, recipient)
	if err != nil {
		return nil, err
	}

	eventsByGroup := map[emailGroup][]offerEvent{}
	for _, subscription := range subscriptions {
		if eventsByWatch[subscription.ID] == nil {
			continue
		}

		events, err := loadCurrentOfferEvents(ctx, s.newSiteView(subscription.Alert), subscription.Watch, eventsByWatch[subscription.ID])
		if err != nil {
			return nil, err
		}

		if len(events) > 0 {
			group := emailGroup{collection: subscription.Collection, language: subscription.Language, token: subscription.token}
			eventsByGroup[group] = append(eventsByGroup[group], events...)
		}
	}

	var emails []notifystore.OutboxMessage
	for group, events := range eventsByGroup {
		subscription := Subscription{Collection: group.collection, Language: group.language, Email: recipient, token: group.token}
		message := s.newAlertFormatter(subscription.Alert).buildMessage(removeRepeatedOffers(events))
		message.DeduplicationKey = fmt.Sprint("news ", group, hits[0].ID)

		email, err := s.buildSubscriberEmail(subscription, message)
		if err != nil {
			return nil, err
		}

		emails = append(emails, email)
	}

	return emails, nil
}

// buildSubscriberEmail prepares message as an email, with a footer that says why it was sent and how to unsubscribe.
func (s *Service) buildSubscriberEmail(subscription Subscription, message notify.Message) (notifystore.OutboxMessage, error) {
	f := s.newAlertFormatter(subscription.Alert)
	message.Unsubscribe = f.buildPageURL(ManagePathPrefix + subscription.token)
	message.Topic = formatOutboxTopic(subscription.Email)
	message.Data = nil

	footer := f.Translate("email.footer", "Site", f.site.Title)
	message.Text = strings.Join([]string{message.Text, "", "-- ", footer, message.Unsubscribe, ""}, "\n")

	return s.Outbox.PrepareEmail(subscription.Email, message)
}

func formatOutboxTopic(recipient string) string { return "alerts " + recipient }

package alert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

func formatOperatorAlertID(name string) string { return "operator " + name }

// ListOperatorAlerts returns the operator's stored alerts, followed by those in the configuration file.
func (s *Service) ListOperatorAlerts(ctx context.Context) ([]Subscription, error) {
	rows, err := s.Watches.ListWatchesByEmail(ctx, "")
	if err != nil {
		return nil, err
	}

	return s.decodeWithConfiguredAlerts(rows)
}

// decodeWithConfiguredAlerts decodes rows and appends the configured alerts, each of which replaces a stored alert of the same name.
func (s *Service) decodeWithConfiguredAlerts(rows []alertstore.Watch) ([]Subscription, error) {
	subscriptions, err := decodeSubscriptions(rows)
	if err != nil {
		return nil, err
	}

	subscriptions = slices.DeleteFunc(subscriptions, func(subscription Subscription) bool { return s.isConfigured(subscription.Name) })
	for _, alert := range s.Config.Alerts {
		subscriptions = append(subscriptions, Subscription{Alert: alert, ID: formatOperatorAlertID(alert.Name), Confirmed: true, Configured: true})
	}

	return subscriptions, nil
}

func (s *Service) isConfigured(name string) bool {
	return slices.ContainsFunc(s.Config.Alerts, func(alert config.Alert) bool { return alert.Name == name })
}

func (s *Service) checkNotConfigured(name string) error {
	if s.isConfigured(name) {
		return apperr.Conflict.Errorf("the alert %q is set in the configuration: change it there", name)
	}

	return nil
}

// SaveOperatorAlert adds an operator alert, or replaces the one with the same name. It reports the offers that
// already meet it once, and then matches only later events.
func (s *Service) SaveOperatorAlert(ctx context.Context, alert config.Alert) error {
	if err := s.checkNotConfigured(alert.Name); err != nil {
		return err
	}

	if err := errors.Join(alert.Validate(), s.Config.ValidateLanguage(alert.Language)); err != nil {
		return apperr.Invalid.Errorf("%w", err)
	}

	if err := s.ProcessChanges(ctx); err != nil {
		return err
	}

	if err := s.ValidateOperatorAlert(ctx, alert); err != nil {
		return err
	}

	subscription := Subscription{Alert: alert, ID: formatOperatorAlertID(alert.Name), Confirmed: true}
	if err := s.Watches.SaveWatch(ctx, subscription.encodeRow()); err != nil {
		return err
	}

	return s.startSubscription(ctx, subscription, nil)
}

// ValidateOperatorAlert returns an error if alert could never match or be delivered.
func (s *Service) ValidateOperatorAlert(ctx context.Context, alert config.Alert) error {
	channels, err := s.Outbox.ListChannels(ctx)
	if err != nil {
		return err
	}

	if len(channels) == 0 {
		return apperr.Conflict.Errorf("there is no channel to send it to: add one with 'shopwren channels add'")
	}

	for _, name := range alert.Channels {
		if _, err := s.Outbox.GetChannel(ctx, name); err != nil {
			return err
		}
	}

	return s.ValidateWatch(ctx, s.Config.ResolveSiteByScope(alert.Collection), &alert.Watch)
}

// DeleteOperatorAlert deletes an alert that SaveOperatorAlert added.
func (s *Service) DeleteOperatorAlert(ctx context.Context, name string) error {
	if err := s.checkNotConfigured(name); err != nil {
		return err
	}

	deleted, err := s.Watches.DeleteWatch(ctx, "", formatOperatorAlertID(name))
	if err != nil || deleted {
		return err
	}

	return apperr.NotFound.Errorf("there is no alert %q", name)
}

// buildOperatorNotifications builds separate messages for each shop, so that an opt-out withdraws only that shop's events.
func (s *Service) buildOperatorNotifications(
	ctx context.Context, subscription Subscription, events []alertstore.Event,
) ([]notifystore.OutboxMessage, error) {
	currentEvents, err := loadCurrentOfferEvents(ctx, s.newSiteView(subscription.Alert), subscription.Watch, events)
	if err != nil {
		return nil, err
	}

	eventsByShop := map[string][]offerEvent{}
	for _, event := range currentEvents {
		shopName := event.offer.Product.Shop.Name
		eventsByShop[shopName] = append(eventsByShop[shopName], event)
	}

	var outgoing []notifystore.OutboxMessage
	for _, shopName := range slices.Sorted(maps.Keys(eventsByShop)) {
		for chunk := range slices.Chunk(eventsByShop[shopName], maxEventsPerMessage) {
			message := s.newAlertFormatter(subscription.Alert).buildMessage(chunk)
			message.DeduplicationKey = formatDeduplicationKey(subscription, chunk[0])

			channelMessages, err := s.buildChannelMessages(ctx, subscription, message, chunk)
			if err != nil {
				return nil, err
			}

			outgoing = append(outgoing, channelMessages...)
		}
	}

	return outgoing, nil
}

// formatDeduplicationKey includes the watch and the offer, because an event of stateEventKinds is not stored and has no ID.
func formatDeduplicationKey(subscription Subscription, event offerEvent) string {
	return fmt.Sprintln(subscription.ID, EncodeWatch(event.watch).Encode(), event.ID, event.Product, event.Price, event.SeenAt.Unix())
}

func (s *Service) buildChannelMessages(
	ctx context.Context, subscription Subscription, message notify.Message, events []offerEvent,
) ([]notifystore.OutboxMessage, error) {
	channels, err := s.Outbox.ListChannels(ctx)
	if err != nil {
		return nil, err
	}

	// An alert that names no channel is sent to all channels.
	if len(subscription.Channels) > 0 {
		channels = slices.DeleteFunc(channels, func(channel config.Channel) bool { return !slices.Contains(subscription.Channels, channel.Name) })
	}

	message.Data = map[string]any{"alert": subscription.Name, "offers": buildOfferPayloads(events)}
	return s.Outbox.PrepareChannelMessages(channels, message)
}

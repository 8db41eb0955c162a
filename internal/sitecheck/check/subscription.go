package check

import (
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/ownershipstore"
	"github.com/shopwren/shopwren/internal/storage/sitecheckstore"
)

const (
	// maxConfirmationEmailsPerDay is per site, so that its members cannot flood a third party with confirmation requests.
	maxConfirmationEmailsPerDay = 20
	// subscriptionKey is the stored name of the quota, and the prefix of outbox topics and deduplication keys.
	subscriptionKey = "check-alerts"
)

// Subscription is a member's subscription to alerts by email. It is deleted with the membership.
type Subscription = sitecheckstore.CheckSubscription

// BuildSubscriptionPath returns the path, without a language prefix, of the page that confirms or ends a subscription.
func BuildSubscriptionPath(secret string) string { return "/check-alerts/" + secret }

func buildOutboxTopic(subscription Subscription) string {
	return subscriptionKey + " " + strconv.FormatInt(subscription.MemberID, 10)
}

// CanSendEmail reports whether members can subscribe, which requires a configured mail server.
func (m *Monitor) CanSendEmail() bool { return m.Outbox.CanSendEmail() }

// Subscribe replaces a member's subscription with an unconfirmed one for emailInput. Until it is confirmed, the address
// receives only the message that buildConfirmation creates from the path of the confirmation page. Later emails link to the
// site with siteScope.
func (m *Monitor) Subscribe(
	ctx context.Context,
	member ownershipstore.Member,
	emailInput, siteScope string,
	buildConfirmation func(path string) notify.Message,
) error {
	email, err := notify.ParseEmail(emailInput)
	if err != nil {
		return err
	}

	subscription := Subscription{MemberID: member.ID, Email: email, Scope: siteScope, Secret: strings.ToLower(rand.Text())}
	confirmation := buildConfirmation(BuildSubscriptionPath(subscription.Secret))
	confirmation.DeduplicationKey = subscriptionKey + " " + subscription.Secret
	confirmation.Topic = buildOutboxTopic(subscription)
	subscription.Language = confirmation.Language

	outboxMessage, err := m.Outbox.PrepareEmail(email, confirmation)
	if err != nil {
		return err
	}

	site := model.DeriveSite(member.Domain)
	retryAfter, err := m.Organizations.ConsumeSiteQuota(ctx, site, subscriptionKey, maxConfirmationEmailsPerDay, 24*time.Hour)
	if err != nil {
		return err
	}

	if retryAfter > 0 {
		err := apperr.RateLimited.Errorf("this site's members asked for %d such mails within a day; try again tomorrow", maxConfirmationEmailsPerDay)
		return err.WithRetryAfter(retryAfter)
	}

	return m.Store.SaveCheckSubscription(ctx, subscription, outboxMessage)
}

// GetMemberSubscription returns a member's subscription, or nil.
func (m *Monitor) GetMemberSubscription(ctx context.Context, member ownershipstore.Member) (*Subscription, error) {
	subscriptions, err := m.Store.ListCheckSubscriptionsByDomain(ctx, member.Domain)
	if err != nil {
		return nil, err
	}

	for _, subscription := range subscriptions {
		if subscription.MemberID == member.ID {
			return &subscription, nil
		}
	}

	return nil, nil
}

// GetSubscriptionBySecret returns the subscription whose emails link to secret, or apperr.NotFound.
func (m *Monitor) GetSubscriptionBySecret(ctx context.Context, secret string) (Subscription, error) {
	notFoundErr := apperr.NotFound.Errorf("these alerts have ended, or the link is incomplete")
	if !idPattern.MatchString(secret) {
		return Subscription{}, notFoundErr
	}

	subscription, err := m.Store.GetCheckSubscription(ctx, secret)
	if errors.Is(err, db.ErrNotFound) {
		return Subscription{}, notFoundErr
	}

	return subscription, err
}

// ConfirmSubscription enables a subscription's alerts.
func (m *Monitor) ConfirmSubscription(ctx context.Context, subscription Subscription) error {
	return m.Store.ConfirmCheckSubscription(ctx, subscription.Secret)
}

// Unsubscribe deletes a subscription with its email address, and cancels its undelivered messages.
func (m *Monitor) Unsubscribe(ctx context.Context, subscription Subscription) error {
	deleteErr := m.Store.DeleteCheckSubscription(ctx, subscription.Secret)
	cancelErr := m.Outbox.CancelTopic(ctx, buildOutboxTopic(subscription))

	return errors.Join(deleteErr, cancelErr)
}

// ListSubscriptionsByEmail returns the subscriptions of a normalized email address.
func (m *Monitor) ListSubscriptionsByEmail(ctx context.Context, email string) ([]Subscription, error) {
	return m.Store.ListCheckSubscriptionsByEmail(ctx, email)
}

// UnsubscribeEmail deletes all subscriptions of a normalized email address. It continues after an error.
func (m *Monitor) UnsubscribeEmail(ctx context.Context, email string) error {
	subscriptions, err := m.Store.ListCheckSubscriptionsByEmail(ctx, email)
	if err != nil {
		return err
	}

	var errs []error
	for _, subscription := range subscriptions {
		errs = append(errs, m.Unsubscribe(ctx, subscription))
	}

	return errors.Join(errs...)
}

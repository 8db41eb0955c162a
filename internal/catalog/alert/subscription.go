package alert

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// Path prefixes of the pages that emails link to, each followed by a secret. A POST to the last two is a one-click unsubscribe.
const (
	ConfirmPathPrefix = "/alerts/confirm/"
	DeclinePathPrefix = "/alerts/refuse/"
	ManagePathPrefix  = "/alerts/mine/"
)

// Subscription limits. Pages and emails state the exported ones.
const (
	ConfirmationTTLDays      = 7
	MaxUnconfirmedRequests   = 3
	MaxSubscriptionsPerEmail = 50

	subscriptionTTL    = 365 * day // also how long a declined mailbox gets no confirmation requests
	maxRequestsPerHour = 1000
	requestRetryDelay  = 10 * time.Minute
)

// ErrTooManySubscriptions means that an email address already has MaxSubscriptionsPerEmail subscriptions.
var ErrTooManySubscriptions = alertstore.ErrTooManyWatches

// RequestSubscription sends a confirmation email for a new subscription. If the mailbox has too many unconfirmed
// requests or has declined them, it succeeds without sending, so that the result reveals nothing about the address.
func (s *Service) RequestSubscription(ctx context.Context, site config.Site, language string, watch config.Watch, rawEmail string) error {
	email, err := notify.ParseEmail(rawEmail)
	if err != nil {
		return err
	}

	if err := s.ValidateWatch(ctx, site, &watch); err != nil {
		return err
	}

	subscription := Subscription{
		Watch:      watch,
		Collection: site.Scope,
		Language:   language,
		ID:         rand.Text(),
		Email:      email,
		ExpiresAt:  s.Now().Add(ConfirmationTTLDays * day),
	}

	metOffers, err := listMetOffers(ctx, s.newSiteView(subscription.Alert), watch)
	if err != nil {
		return err
	}

	f := s.newAlertFormatter(subscription.Alert)
	message := f.buildConfirmationMessage(subscription)

	if len(metOffers) > 0 {
		message.Text += "\n" + f.Translate("state.request_met") + "\n"
	}

	outboxMessage, err := s.Outbox.PrepareEmail(email, message)
	if err != nil {
		return err
	}

	limits := alertstore.ConfirmationLimits{MaxUnconfirmed: MaxUnconfirmedRequests, MaxPerHour: maxRequestsPerHour}
	err = s.Watches.CreateUnconfirmedWatch(ctx, subscription.encodeRow(), hashMailbox(email), limits, outboxMessage)
	if errors.Is(err, alertstore.ErrTooManyConfirmations) {
		// The visitor sees this text, so it omits the operation that the repository adds.
		return apperr.RateLimited.Errorf("%w", alertstore.ErrTooManyConfirmations).WithRetryAfter(requestRetryDelay)
	}

	return err
}

// buildConfirmationMessage includes no user input, so that the form cannot be used to send text to a third party.
func (f formatter) buildConfirmationMessage(subscription Subscription) notify.Message {
	confirmURL := f.buildPageURL(ConfirmPathPrefix + subscription.ID)
	declineURL := f.buildPageURL(DeclinePathPrefix + subscription.ID)

	return notify.Message{
		DeduplicationKey: "confirm " + subscription.ID,
		Topic:            formatOutboxTopic(subscription.Email),
		Language:         f.Code,
		Unsubscribe:      declineURL,
		TTL:              day,
		Subject:          f.Translate("request.subject", "Site", f.site.Title),
		Text: f.Translate("request.text",
			"Site", f.site.Title, "ConfirmURL", confirmURL, "DeclineURL", declineURL, "Days", ConfirmationTTLDays),
	}
}

// hashMailbox returns the same hash for all spellings of an email address that are known to reach one mailbox.
func hashMailbox(email string) string {
	local, domain, _ := strings.Cut(email, "@")
	local, _, _ = strings.Cut(local, "+")

	if domain == "gmail.com" || domain == "googlemail.com" {
		local = strings.ReplaceAll(local, ".", "")
		domain = "gmail.com"
	}

	sum := sha256.Sum256([]byte(local + "@" + domain))
	return hex.EncodeToString(sum[:])
}

var secretPattern = regexp.MustCompile(`^[A-Z2-7]{26,64}$`)

func mapNotFoundError(err error) error {
	if errors.Is(err, db.ErrNotFound) {
		return apperr.NotFound
	}

	return err
}

// GetSubscription returns the subscription with the id from a confirmation link, or apperr.NotFound.
func (s *Service) GetSubscription(ctx context.Context, id string) (Subscription, error) {
	if !secretPattern.MatchString(id) {
		return Subscription{}, apperr.NotFound
	}

	row, err := s.Watches.GetWatch(ctx, id)
	if err != nil {
		return Subscription{}, mapNotFoundError(err)
	}

	return decodeSubscription(row)
}

// ConfirmSubscription activates a subscription for a year, and reports offers that already meet it.
// It returns the token that manages all of the subscriber's subscriptions.
func (s *Service) ConfirmSubscription(ctx context.Context, id string) (token string, err error) {
	subscription, err := s.GetSubscription(ctx, id)
	if err != nil || subscription.Confirmed {
		return subscription.token, err
	}

	subscription.ExpiresAt = s.Now().Add(subscriptionTTL)
	token, err = s.Watches.ConfirmWatch(ctx, subscription.encodeRow(), hashMailbox(subscription.Email), MaxSubscriptionsPerEmail)
	if err != nil {
		return "", mapNotFoundError(err)
	}

	return token, s.startSubscription(ctx, subscription, nil)
}

// DeclineSubscription deletes a requested subscription and blocks confirmation requests to its mailbox for a year.
func (s *Service) DeclineSubscription(ctx context.Context, id string) error {
	subscription, err := s.GetSubscription(ctx, id)
	if err != nil {
		return err
	}

	blockedUntil := s.Now().Add(subscriptionTTL)
	if err := s.Watches.BlockConfirmationRequests(ctx, subscription.Email, hashMailbox(subscription.Email), blockedUntil); err != nil {
		return err
	}

	if !subscription.Confirmed {
		return nil
	}

	_, err = s.Unsubscribe(ctx, subscription.token, id)
	return err
}

// ListSubscriptionsByToken returns the confirmed subscriptions of the subscriber with token, or apperr.NotFound if there are none.
func (s *Service) ListSubscriptionsByToken(ctx context.Context, token string) ([]Subscription, error) {
	if !secretPattern.MatchString(token) {
		return nil, apperr.NotFound
	}

	email, err := s.Watches.GetSubscriberEmail(ctx, token)
	if err != nil {
		return nil, mapNotFoundError(err)
	}

	subscriptions, err := s.ListSubscriptionsByEmail(ctx, email)
	if err != nil {
		return nil, err
	}

	subscriptions = slices.DeleteFunc(subscriptions, func(subscription Subscription) bool { return !subscription.Confirmed })
	if len(subscriptions) == 0 {
		return nil, apperr.NotFound
	}

	return subscriptions, nil
}

// Unsubscribe deletes the subscription id of the subscriber with token, or all of them if id is empty, and returns
// how many remain. Deleting the last one also erases the email address and withdraws its pending emails.
func (s *Service) Unsubscribe(ctx context.Context, token, id string) (remainingCount int, err error) {
	subscriptions, err := s.ListSubscriptionsByToken(ctx, token)
	if err != nil {
		return 0, err
	}

	email := subscriptions[0].Email
	exists := slices.ContainsFunc(subscriptions, func(subscription Subscription) bool { return subscription.ID == id })

	switch {
	case id == "", exists && len(subscriptions) == 1:
		return 0, s.Watches.DeleteSubscriber(ctx, email, formatOutboxTopic(email))
	case !exists:
		return len(subscriptions), nil
	}

	_, err = s.Watches.DeleteWatch(ctx, email, id)
	return len(subscriptions) - 1, err
}

// ListSubscriptionsByEmail returns all subscriptions of an email address, including unconfirmed ones.
func (s *Service) ListSubscriptionsByEmail(ctx context.Context, rawEmail string) ([]Subscription, error) {
	email, err := notify.ParseEmail(rawEmail)
	if err != nil {
		return nil, err
	}

	rows, err := s.Watches.ListWatchesByEmail(ctx, email)
	if err != nil {
		return nil, err
	}

	return decodeSubscriptions(rows)
}

// EraseSubscriber deletes all alert data of an email address, including its block on confirmation requests.
func (s *Service) EraseSubscriber(ctx context.Context, rawEmail string) error {
	email, err := notify.ParseEmail(rawEmail)
	if err != nil {
		return err
	}

	// The second deletion is attempted even if the first fails.
	subscriberErr := s.Watches.DeleteSubscriber(ctx, email, formatOutboxTopic(email))
	requestsErr := s.Watches.DeleteConfirmationRequests(ctx, hashMailbox(email))

	return errors.Join(subscriberErr, requestsErr)
}

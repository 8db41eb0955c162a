package alert

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// SubscriberCounts describe the shoppers' subscriptions.
type SubscriberCounts struct {
	Subscribers int `json:"subscribers"`
	Alerts      int `json:"alerts"`
	Digests     int `json:"digests"`
	Unconfirmed int `json:"unconfirmed"`
}

// CountSubscribers counts the shoppers' subscriptions on all sites.
func (s *Service) CountSubscribers(ctx context.Context) (SubscriberCounts, error) {
	counts, err := s.Watches.CountSubscribers(ctx, digestSubject)

	return SubscriberCounts{
		Subscribers: counts.Subscribers,
		Alerts:      counts.Confirmed - counts.WithSubject,
		Digests:     counts.WithSubject,
		Unconfirmed: counts.Unconfirmed,
	}, err
}

// DigestPreview is the next digest as it would be sent now.
type DigestPreview struct {
	DueAt   time.Time `json:"due_at"`
	Subject string    `json:"subject"`
	Text    string    `json:"text"` // empty if there is no deal, and so no message
}

// PreviewDigest returns the next digest without filters of the site with this scope. An empty language
// selects the first of the site. It sends and stores nothing.
func (s *Service) PreviewDigest(ctx context.Context, scope, language string) (DigestPreview, error) {
	isScope := func(collection config.Collection) bool { return collection.Name == scope }
	if scope != "" && !slices.ContainsFunc(s.Config.Collections, isScope) {
		return DigestPreview{}, apperr.Invalid.Errorf("the configuration has no collection %q", scope)
	}

	languages := s.Config.ResolveSiteByScope(scope).Languages
	language = cmp.Or(language, languages[0])

	if !slices.Contains(languages, language) {
		return DigestPreview{}, apperr.Invalid.Errorf("the site has no language %q; it has %s", language, strings.Join(languages, ", "))
	}

	previous := computeDigestPeriod(s.Now())
	period := model.Period{From: previous.Until, Until: previous.Until.Add(week)}
	subscription := Subscription{Collection: scope, Language: language, Kind: config.AlertDigest}

	deals, err := s.findSubscribedDeals(ctx, subscription, period)
	if err != nil {
		return DigestPreview{}, err
	}

	f := s.newAlertFormatter(subscription.Alert)
	preview := DigestPreview{DueAt: period.Until.UTC(), Subject: f.formatDigestTitle(period)}

	if len(deals) > 0 {
		preview.Text = f.buildMessage(deals).Text
	}

	return preview, nil
}

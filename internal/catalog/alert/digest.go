package alert

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/notifystore"
)

const (
	digestTimeOfDay = 7 * time.Hour
	maxDigestDeals  = 15
	// maxDigestCandidates exceeds maxDigestDeals because some discounts have ended and some are variants of one product.
	maxDigestCandidates = 500
)

// computeDigestPeriod returns the week that ended on the latest Monday at 07:00 UTC. Truncate counts from the zero time, a Monday.
func computeDigestPeriod(now time.Time) model.Period {
	end := now.Add(-digestTimeOfDay).Truncate(week).Add(digestTimeOfDay)
	return model.Period{From: end.Add(-week), Until: end}
}

// EnqueueDigests enqueues last week's deals for each digest subscription that has not received them.
// A week without deals produces no message.
func (s *Service) EnqueueDigests(ctx context.Context) error {
	period := computeDigestPeriod(s.Now())
	rows, err := s.Watches.ListWatchesDueForDigest(ctx, digestSubject, period.Until)
	if err != nil {
		return err
	}

	subscriptions, err := s.decodeWithConfiguredAlerts(rows)
	if err != nil {
		return err
	}

	for _, subscription := range subscriptions {
		isDeliverable := subscription.Email == "" || s.Outbox.CanSendEmail()
		if subscription.Kind != config.AlertDigest || !isDeliverable {
			continue
		}

		if err := s.enqueueDigest(ctx, subscription, period); err != nil {
			return err
		}
	}

	return nil
}

func (s *Service) findSubscribedDeals(ctx context.Context, subscription Subscription, period model.Period) ([]offerEvent, error) {
	watched, err := s.findSubscribedProducts(ctx, subscription, nil)
	if err != nil {
		return nil, err
	}

	return s.findDeals(ctx, s.newSiteView(subscription.Alert), subscription.Watch, watched, period)
}

func (s *Service) enqueueDigest(ctx context.Context, subscription Subscription, period model.Period) error {
	deals, err := s.findSubscribedDeals(ctx, subscription, period)
	if err != nil {
		return err
	}

	outgoing, err := s.buildDigestMessages(ctx, subscription, deals, period)
	if err != nil {
		return err
	}

	// A configured alert has no row to mark, so only the deduplication key prevents a second delivery.
	if subscription.Configured {
		return s.Messages.EnqueueMessages(ctx, outgoing)
	}

	return s.Watches.EnqueueDigest(ctx, subscription.ID, period.Until, outgoing)
}

func (s *Service) buildDigestMessages(
	ctx context.Context, subscription Subscription, deals []offerEvent, period model.Period,
) ([]notifystore.OutboxMessage, error) {
	if len(deals) == 0 {
		return nil, nil
	}

	f := s.newAlertFormatter(subscription.Alert)
	message := f.buildMessage(deals)
	message.DeduplicationKey = fmt.Sprint("digest ", subscription.ID, " ", period.Until.Unix())
	message.Subject = f.formatDigestTitle(period)

	if subscription.Email == "" {
		return s.buildChannelMessages(ctx, subscription, message, deals)
	}

	email, err := s.buildSubscriberEmail(subscription, message)
	if err != nil {
		return nil, err
	}

	return []notifystore.OutboxMessage{email}, nil
}

func (f formatter) formatDigestTitle(period model.Period) string {
	return f.Translate("email.digest", "Site", f.site.Title, "Date", f.FormatDate(period.Until))
}

// findDeals returns the largest real discounts that began in period and still apply.
func (s *Service) findDeals(
	ctx context.Context, siteView *listing.SiteView, watch config.Watch, watched search.Matches, period model.Period,
) ([]offerEvent, error) {
	var events []alertstore.Event
	err := s.Events.ForEachEvent(ctx, watched.Products, alertstore.EventRealDiscount, period, func(event alertstore.Event) bool {
		if watched.ContainsOffer(event.Product, event.Variant) && matchesEvent(watch, event) {
			events = append(events, event)
		}

		return true
	})
	if err != nil {
		return nil, err
	}

	slices.SortFunc(events, compareByDiscountDescending)
	candidates := events[:min(len(events), maxDigestCandidates)]

	deals, err := loadCurrentOfferEvents(ctx, siteView, watch, candidates)
	if err != nil {
		return nil, err
	}

	slices.SortFunc(deals, func(left, right offerEvent) int { return compareByDiscountDescending(left.Event, right.Event) })
	return deals[:min(len(deals), maxDigestDeals)], nil
}

func compareByDiscountDescending(left, right alertstore.Event) int {
	leftPercent := left.Price.PercentBelow(left.PriorLow)
	rightPercent := right.Price.PercentBelow(right.PriorLow)

	return cmp.Or(cmp.Compare(rightPercent, leftPercent), cmp.Compare(left.ID, right.ID))
}

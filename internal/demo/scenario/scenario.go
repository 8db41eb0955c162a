// Package scenario assesses three domains of the fake market, for the demo and for tests:
// a legitimate shop, its clone and a parked domain.
package scenario

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/sources"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/model"
)

// RunAssessments ingests the three domains as registrations, assesses them, and calls onAssessed with each result.
// The assessor's fetch client must be able to reach the fake market.
func RunAssessments(ctx context.Context, assessor *assess.Assessor, now time.Time, onAssessed func(*assess.DomainRecord) error) error {
	observations := []sources.Observation{
		newRegistration(market.LegitimateHost, time.Date(2011, time.March, 14, 0, 0, 0, 0, time.UTC)),
		newRegistration(market.CloneHost, now.AddDate(0, 0, -3)),
		newRegistration(market.ParkedHost, now.AddDate(0, 0, -1)),
	}

	shopURLs := make([]model.ShopURL, len(observations))
	for i, observation := range observations {
		shopURL, err := model.ParseShopURL(observation.Site)
		if err != nil {
			return err
		}

		shopURLs[i] = shopURL
	}

	if _, err := assessor.IngestObservations(ctx, observations); err != nil {
		return err
	}

	return assessor.AssessDomains(ctx, shopURLs, onAssessed)
}

func newRegistration(host string, registeredAt time.Time) sources.Observation {
	return sources.Observation{Site: host, Timestamp: registeredAt, Source: "registrations.csv", IsRegistration: true}
}

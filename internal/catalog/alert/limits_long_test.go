//go:build long

package alert_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/storage/alertstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestSubscriptionCountAndHourlyRequestLimitsAreEnforced(t *testing.T) {
	f := newFixture(t, storetest.NewSQLite(t), "")
	newWatch := func(number int) config.Watch {
		return config.Watch{Kind: config.AlertNew, Query: fmt.Sprint("tea ", number)}
	}

	for i := range alert.MaxSubscriptionsPerEmail {
		f.subscribe("ann@example.org", newWatch(i))
	}

	id := f.requestSubscription("ann@example.org", "en", newWatch(-1))
	if _, err := f.alerts.ConfirmSubscription(t.Context(), id); !errors.Is(err, alert.ErrTooManySubscriptions) {
		t.Errorf("confirming beyond the limit returned %v, expected ErrTooManySubscriptions", err)
	}

	f.now = f.now.Add(2 * time.Hour)
	for i := range 1001 {
		err := f.alerts.RequestSubscription(t.Context(), f.Config.MainSite(), "en", newWatch(0), fmt.Sprint(i, "@example.org"))
		if errors.Is(err, apperr.RateLimited) != (i == 1000) {
			t.Fatalf("request %d returned %v, expected only request 1001 to be rate limited", i+1, err)
		}

		if err != nil && err.Error() != alertstore.ErrTooManyConfirmations.Error() {
			t.Errorf("got the public message %q, expected %q", err, alertstore.ErrTooManyConfirmations)
		}
	}
}

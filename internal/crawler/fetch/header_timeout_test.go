package fetch_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestSilentServerFailsAfterHeaderTimeoutWithoutRetry(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/hang", fakeweb.Hang())

		for _, resourceType := range []policy.ResourceType{policy.CatalogPage, policy.Sitemap, policy.HTML} {
			session := f.openSession(defaultPolicy.Catalog, "a.example")
			session.mustGet("https://a.example/") // the next request reuses this connection

			startedAt := time.Now()
			err := session.tryGet("https://a.example/hang", resourceType)

			if elapsed := time.Since(startedAt); fetch.GetFailureCause(err) != fetch.TimedOut || elapsed > 32*time.Second {
				f.Errorf("%s: got %v after %s, expected a timeout after 30s", resourceType.Name, err, elapsed)
			}
		}
	})
}

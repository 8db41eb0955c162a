package fetch_test

import (
	"fmt"
	"net/http"
	"net/netip"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestPlatformRateRisesOnlyWhileNotThrottled(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const (
			siteCount       = 90 // each gets two requests, and the default rate is reached after 150
			initialInterval = 2 * time.Second
			finalInterval   = time.Second / 2
		)

		client := f.newClient(func(options *fetch.Options) {
			options.Policy.Platforms = []policy.HostedPlatform{{Name: "hosted", IPRanges: []netip.Prefix{netip.MustParsePrefix("127.2.0.0/16")}}}
		})

		sites := make([]*fakeweb.Site, siteCount+2)
		for i := range sites {
			sites[i] = f.addShop(fmt.Sprintf("t%d.example", i), fakeweb.WithIP(fmt.Sprintf("127.2.0.%d", i+1)))
		}

		measureInterval := func(index int) time.Duration {
			requests := f.web.Requests()
			return requests[index+1].StartedAt.Sub(requests[index].StartedAt)
		}

		f.fetchHomePages(sites[:siteCount], client)
		f.assertRequestInterval(f.web.Requests()[150:], finalInterval)

		if first, middle := measureInterval(0), measureInterval(50); first < initialInterval || middle < time.Second {
			f.Errorf("got intervals of %v at first and %v after 50 requests, expected %v and 1s", first, middle, initialInterval)
		}

		throttlingSite := sites[siteCount]
		throttlingSite.Override("/robots.txt", fakeweb.Status(http.StatusTooManyRequests))

		session := f.openInteractiveSession(client, defaultPolicy.Check, throttlingSite.Host)
		if err := session.tryGet("https://"+throttlingSite.Host+"/", policy.HTML); err == nil {
			f.Fatal("got no error from a throttling site")
		}

		f.fetchHomePages(sites[siteCount+1:], client)
		f.assertRequestInterval(f.web.Requests()[2*siteCount:], initialInterval)
	})
}

// Package fetchtest builds real fetch clients that connect to a fake web.
package fetchtest

import (
	"net/netip"
	"testing"

	"golang.org/x/sync/semaphore"

	"github.com/shopwren/shopwren/internal/app/fetchclient"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/membudget"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage"
)

// NewOptions returns options with the default crawl policy that route all DNS queries and connections to web.
func NewOptions(web *fakeweb.Web) fetch.Options {
	return fetch.Options{
		Policy:          policy.Default(),
		Version:         "1.0",
		PublicURL:       "https://bot.example",
		ContactEmail:    "operator@bot.example",
		AllowedNetworks: []netip.Prefix{netip.MustParsePrefix(fakeweb.AllowedCIDR)},
		ResolverAddress: web.DNS.Addr(),
		LargeBudget:     semaphore.NewWeighted(membudget.LargeBytes),
		RootCAs:         web.RootCAs(),
		MapPort:         web.MapPort,
		Dial:            web.Dial,
	}
}

// NewClient returns a client with the result of NewOptions, modified by each of overrides.
func NewClient(t testing.TB, repositories *storage.Repositories, web *fakeweb.Web, overrides ...func(*fetch.Options)) *fetch.Client {
	t.Helper()

	options := NewOptions(web)
	for _, override := range overrides {
		override(&options)
	}

	client, err := fetchclient.New(repositories, options)
	if err != nil {
		t.Fatal(err)
	}

	return client
}

// DisableRateLimits removes all request delays, for benchmarks and for tests that run in real time.
func DisableRateLimits(options *fetch.Options) {
	options.Policy.MinRequestDelay = 0
	options.Policy.GroupRequestsPerSecond = 1e9
}

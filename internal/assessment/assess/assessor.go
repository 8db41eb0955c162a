// Package assess determines which domains are shops, who operates them, and which risk signals apply.
//
// An assessment session fetches a site and stores Findings. Signals are derived on each read from the findings of a
// domain and its linked domains, so data that is erased or opted out at one domain disappears from all evidence.
package assess

import (
	"cmp"
	"log/slog"
	"net/http"
	"sync/atomic"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
)

const (
	// MaxConcurrency is the maximum number of concurrent sessions per process. Sessions mostly wait for the network.
	MaxConcurrency = 256

	// sessionLeaseName is held by every session. onDemandLeaseName serializes on-demand requests, so that they share one session.
	sessionLeaseName  = "assess"
	onDemandLeaseName = "assess-asked"

	// The stored sources of domains that came from no list, zone file or log.
	onDemandSource = "asked"
	redirectSource = "redirect"
)

// Assessor assesses domains and returns their records. It is safe for concurrent use.
type Assessor struct {
	// OnListRowSkipped receives the position and cause of each skipped row of a domain list. The default logs it.
	OnListRowSkipped func(error)

	store          Store
	optOuts        OptOutStore
	shops          ShopStore
	shopAdder      ShopAdder
	leases         LeaseManager
	clock          Clock
	audit          *audit.Log
	client         *fetch.Client
	config         *config.Config
	registries     *registryClient
	sourceClient   *http.Client
	activeSessions sessionCounter
	protectedNames atomic.Pointer[protectedNames]
}

// New returns an Assessor. It starts no goroutine.
func New(dependencies Dependencies) *Assessor {
	client := dependencies.Client
	logger := cmp.Or(dependencies.Logger, slog.New(slog.DiscardHandler))
	userAgent := client.UserAgent(client.Policy().Assess)

	// Only the operator configures sources and registries, so the crawl policy does not apply to them.
	httpTransport := client.Resolver().NewHTTPTransport()
	transport := &backoffTransport{
		next:            httpTransport,
		clock:           dependencies.Clock,
		parseRetryAfter: client.ParseRetryAfter,
	}

	assessor := &Assessor{
		OnListRowSkipped: func(err error) { logger.Warn("skipped a row of a domain list", "error", err) },

		store:          dependencies.Store,
		optOuts:        dependencies.OptOuts,
		shops:          dependencies.Shops,
		shopAdder:      dependencies.ShopAdder,
		leases:         dependencies.Leases,
		clock:          dependencies.Clock,
		audit:          dependencies.Audit,
		client:         client,
		config:         dependencies.Config,
		registries:     newRegistryClient(transport, userAgent, dependencies.Clock, logger),
		sourceClient:   &http.Client{Transport: httpTransport},
		activeSessions: sessionCounter{countByGroup: map[string]int{}},
	}

	assessor.registerStateKinds()

	return assessor
}

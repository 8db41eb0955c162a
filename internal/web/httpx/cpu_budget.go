package httpx

import (
	"net/netip"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/cputime"
)

// Request counts do not bound a client's load, because one request can cost a thousand times more than another.
const (
	// clientCPUShare is the share of one core that a client may use. The remainder of a tenth is for what is not
	// measured: garbage collection, TLS and HTTP parsing, which can be almost as much.
	clientCPUShare = 0.05
	// cpuBudgetWindow is the time whose share a client may use at once.
	cpuBudgetWindow = time.Minute
	// baseRateLimit is the configured rate limit above which the share grows in proportion.
	baseRateLimit = 300
)

// cpuBudget is a token bucket of CPU time for each client. A request's cost is known only afterwards, so a bucket
// can go into debt, and the client is refused until the debt is repaid.
type cpuBudget struct {
	share float64

	mutex sync.Mutex
	// fullAt is the time at which each client's bucket is full again.
	fullAt *simplelru.LRU[netip.Addr, time.Time]
}

func newCPUBudget(rateLimit int) *cpuBudget {
	return &cpuBudget{
		share:  clientCPUShare * max(1, float64(rateLimit)/baseRateLimit),
		fullAt: must(simplelru.NewLRU[netip.Addr, time.Time](maxRateLimitBuckets, nil)),
	}
}

func (b *cpuBudget) charge(clientIP netip.Addr, used time.Duration, now time.Time) {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	fullAt, _ := b.fullAt.Get(clientIP)
	if fullAt.Before(now) {
		fullAt = now
	}

	refillTime := time.Duration(float64(used) / b.share)
	b.fullAt.Add(clientIP, fullAt.Add(refillTime))
}

// computeDelay returns the time until the client's debt is repaid. It is not positive if there is no debt.
func (b *cpuBudget) computeDelay(clientIP netip.Addr, now time.Time) time.Duration {
	b.mutex.Lock()
	defer b.mutex.Unlock()

	fullAt, ok := b.fullAt.Get(clientIP)
	if !ok {
		return 0
	}

	return fullAt.Sub(now) - cpuBudgetWindow
}

// checkCPUBudget returns apperr.RateLimited while the client's CPU budget is in debt.
func (r *Request) checkCPUBudget(clientIP netip.Addr) error {
	delay := r.server.cpuBudget.computeDelay(clientIP, r.Now())
	if delay <= 0 {
		return nil
	}

	return apperr.RateLimited.Errorf("your recent requests took too much processor time; wait a moment and try again").
		WithRetryAfter(max(delay, time.Second))
}

// newCPURecorder returns a recorder that charges the client, or nil if no rate limit applies.
func (r *Request) newCPURecorder(limits Limits) cputime.Recorder {
	if r.isExemptFromRateLimit(limits) {
		return nil
	}

	clientIP := r.ClientIP()
	return func(used time.Duration) { r.server.cpuBudget.charge(clientIP, used, r.Now()) }
}

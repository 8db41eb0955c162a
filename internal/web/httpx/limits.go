package httpx

import (
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"golang.org/x/time/rate"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
)

// Limits are the request limits of one route. To change MaxBodyBytes or Timeout, copy one of the predefined values.
type Limits struct {
	MaxBodyBytes int64
	Timeout      time.Duration // of the request's context
	// IsStateless makes each submission of a form run the handler, which must be idempotent or change only cookies.
	IsStateless bool
	rateClass   rateClass
}

// rateClass scales the configured requests per minute. Each client has a separate token bucket for each class.
type rateClass struct {
	multiplier float64
	isWrite    bool
}

// Predefined limits. At the default rate limit, the first four allow a client 3,000, 300, 30 and 10 requests per minute.
var (
	// StaticLimits is for assets, images, suggestions and other small responses of which a page requests many.
	StaticLimits = Limits{Timeout: 10 * time.Second, rateClass: rateClass{multiplier: 10}}
	// ReadLimits is for pages and queries.
	ReadLimits = Limits{MaxBodyBytes: 64 << 10, Timeout: 15 * time.Second, rateClass: rateClass{multiplier: 1}}
	// FormLimits is for requests that change stored data or check a secret.
	FormLimits = Limits{MaxBodyBytes: 64 << 10, Timeout: 15 * time.Second, rateClass: rateClass{multiplier: 1.0 / 10, isWrite: true}}
	// ExpensiveLimits is for requests that fetch from another site or send email.
	ExpensiveLimits = Limits{MaxBodyBytes: 64 << 10, Timeout: 2 * time.Minute, rateClass: rateClass{multiplier: 1.0 / 30, isWrite: true}}
	// OperatorLimits is for the operator, who may make many changes in a minute, and waits for their derived data.
	OperatorLimits = Limits{MaxBodyBytes: 256 << 10, Timeout: 2 * time.Minute, rateClass: rateClass{multiplier: 1}}
	// UploadLimits is for the operator's lists and files.
	UploadLimits = Limits{MaxBodyBytes: 8 << 20, Timeout: 2 * time.Minute, rateClass: rateClass{multiplier: 1.0 / 10, isWrite: true}}
)

const (
	maxURLBytes          = 8 << 10
	bodyReadTimeout      = 15 * time.Second
	responseWriteTimeout = 15 * time.Second // added to the route's timeout, for slow connections
	minRequestsPerMinute = 5                // allows a multi-step form under a low rate limit
	maxRateLimitBuckets  = 100_000          // about 25 MB; the least recently used is evicted first
	ipv6ClientPrefixBits = 64
)

func (l Limits) enforce(r *Request) error {
	// The errors are ignored: a writer without a connection supports no deadlines, and needs none.
	controller := http.NewResponseController(r.Writer)
	_ = controller.SetWriteDeadline(time.Now().Add(l.Timeout + responseWriteTimeout))

	if r.ContentLength != 0 {
		_ = controller.SetReadDeadline(time.Now().Add(bodyReadTimeout))
		r.Body = http.MaxBytesReader(r.Writer, r.Body, l.MaxBodyBytes)
	}

	if r.ContentLength > l.MaxBodyBytes {
		return &http.MaxBytesError{Limit: l.MaxBodyBytes}
	}

	if len(r.RequestURI) > maxURLBytes {
		return &Problem{Status: http.StatusRequestURITooLong, Detail: "an address may have at most 8,192 characters"}
	}

	return nil
}

// ConsumeRateLimit takes a token from the client's bucket for the rate class of limits, and returns
// apperr.RateLimited if it or the CPU budget is empty. The server has already done so for the route's own limits.
func (r *Request) ConsumeRateLimit(limits Limits) error {
	if r.isExemptFromRateLimit(limits) {
		return nil
	}

	clientIP := r.ClientIP()
	if err := r.checkCPUBudget(clientIP); err != nil {
		return err
	}

	configuredLimit := r.server.Config.RateLimit
	scaledLimit := int(float64(configuredLimit) * limits.rateClass.multiplier)
	perMinute := max(scaledLimit, min(configuredLimit, minRequestsPerMinute))
	key := bucketKey{clientIP: clientIP, rateClass: limits.rateClass}

	retryAfter := r.server.rateLimiter.takeToken(key, perMinute, r.Now())
	if retryAfter > 0 {
		return apperr.RateLimited.Errorf("a visitor may make %d such requests a minute; wait a moment and try again", perMinute).
			WithRetryAfter(retryAfter)
	}

	return nil
}

func (r *Request) isExemptFromRateLimit(limits Limits) bool {
	return r.server.Config.RateLimit == 0 || r.Site.DisableReadRateLimit && !limits.rateClass.isWrite
}

// ClientIP returns the IP address that rate limits apply to: an IPv4 address, or the first address of an IPv6 /64.
func (r *Request) ClientIP() netip.Addr {
	ip := parseHopIP(r.RemoteAddr)

	// Each trusted proxy appended its peer's IP address. Earlier entries come from the client and are not trusted.
	forwardedFor := strings.Join(r.Header.Values("X-Forwarded-For"), ",")
	for _, hop := range slices.Backward(strings.Split(forwardedFor, ",")) {
		hopIP := parseHopIP(strings.TrimSpace(hop))
		if !hopIP.IsValid() || !r.server.rateLimiter.isTrustedProxy(ip) {
			break
		}

		ip = hopIP
	}

	if ip.Is6() {
		return netip.PrefixFrom(ip, ipv6ClientPrefixBits).Masked().Addr()
	}

	return ip
}

func parseHopIP(text string) netip.Addr {
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		return withPort.Addr().Unmap()
	}

	ip, _ := netip.ParseAddr(text)
	return ip.Unmap()
}

type bucketKey struct {
	clientIP  netip.Addr
	rateClass rateClass
}

type clientRateLimiter struct {
	trustedProxies []netip.Prefix
	mutex          sync.Mutex
	buckets        *simplelru.LRU[bucketKey, *rate.Limiter]
}

func newClientRateLimiter(settings *config.Config) *clientRateLimiter {
	return &clientRateLimiter{
		trustedProxies: must(settings.Web.ParseTrustedProxies()),
		buckets:        must(simplelru.NewLRU[bucketKey, *rate.Limiter](maxRateLimitBuckets, nil)),
	}
}

func (l *clientRateLimiter) isTrustedProxy(ip netip.Addr) bool {
	return slices.ContainsFunc(l.trustedProxies, func(proxy netip.Prefix) bool { return proxy.Contains(ip) })
}

// takeToken returns 0 if the bucket had a token, and otherwise the time until it has one, at least a second.
func (l *clientRateLimiter) takeToken(key bucketKey, perMinute int, now time.Time) time.Duration {
	l.mutex.Lock()
	defer l.mutex.Unlock()

	limiter, ok := l.buckets.Get(key)
	if !ok {
		limiter = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
		l.buckets.Add(key, limiter)
	}

	if limiter.AllowN(now, 1) {
		return 0
	}

	missingTokens := 1 - limiter.TokensAt(now)
	refillTime := time.Duration(missingTokens / float64(perMinute) * float64(time.Minute))

	return max(time.Second, refillTime)
}

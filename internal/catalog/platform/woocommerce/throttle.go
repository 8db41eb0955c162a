package woocommerce

import (
	"net/http"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// The rate limiter of the Store API responds with status 400, this header and this error code.
const (
	rateLimitRetryHeader = "RateLimit-Retry-After"
	rateLimitErrorCode   = "rate_limit_exceeded"
)

// ThrottleSignals returns the responses, other than status 429, by which WooCommerce throttles a client.
func ThrottleSignals() []policy.ThrottleSignal {
	return []policy.ThrottleSignal{
		{Status: http.StatusBadRequest, RetryAfterHeader: rateLimitRetryHeader},
		{Status: http.StatusBadRequest, BodyMarker: rateLimitErrorCode},
	}
}

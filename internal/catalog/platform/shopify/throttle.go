package shopify

import "github.com/shopwren/shopwren/internal/crawler/policy"

// statusSecurityRejection is Shopify's non-standard status for a client that it rejects because of its traffic.
const statusSecurityRejection = 430

// ThrottleSignals returns the responses, other than status 429, by which Shopify throttles a client.
func ThrottleSignals() []policy.ThrottleSignal {
	return []policy.ThrottleSignal{{Status: statusSecurityRejection}}
}

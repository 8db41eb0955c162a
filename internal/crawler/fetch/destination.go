package fetch

import (
	"cmp"
	"context"
	"net/netip"
	"net/url"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/policy"
)

// Destination is where a session sends its requests to one origin.
type Destination struct {
	IPs            []netip.Addr // those that passed the SSRF guard, in the order in which they are tried
	RateLimitGroup string
}

// ResolveDestination resolves the host of inputURL as a request would, and caches the result for that request.
// It sends nothing to the site.
func (s *Session) ResolveDestination(ctx context.Context, inputURL *url.URL) (Destination, error) {
	requestURL, err := s.validateURL(inputURL)
	if err != nil {
		return Destination{}, err
	}

	route, err := s.resolveRoute(ctx, requestURL)
	if err != nil {
		return Destination{}, err
	}

	var destination Destination
	for _, target := range route.targets {
		destination.IPs = append(destination.IPs, target.Addr())
	}

	destination.RateLimitGroup = s.client.getRateLimitGroup(route.targets[0]).name
	return destination, nil
}

// rateLimitGroup is a set of sites that share a request rate (P8).
type rateLimitGroup struct {
	name     string
	interval time.Duration // the minimum time between the starts of two requests
	rampUp   policy.RampUp
}

func (c *Client) getRateLimitGroup(target netip.AddrPort) rateLimitGroup {
	crawlPolicy := &c.options.Policy

	group := rateLimitGroup{name: target.Addr().String()}
	if !isPublicIP(target.Addr()) {
		group.name = target.String() // in an allowlisted network, each port is a separate group
	}

	requestsPerSecond := crawlPolicy.GroupRequestsPerSecond

	for _, platform := range crawlPolicy.Platforms {
		if containsIP(platform.IPRanges, target.Addr()) {
			group.name = platform.Name
			group.rampUp = crawlPolicy.PlatformRampUp
			requestsPerSecond = cmp.Or(platform.RequestsPerSecond, requestsPerSecond)
		}
	}

	group.interval = policy.ComputeRequestInterval(requestsPerSecond)

	return group
}

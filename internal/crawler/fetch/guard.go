package fetch

import (
	"context"
	"net/netip"
	"net/url"
	"slices"

	"code.dny.dev/ssrf"

	"github.com/shopwren/shopwren/internal/locale/diagnostics"
)

// maxIPv4Targets is the number of a host's IPv4 addresses that are tried before one IPv6 address.
const maxIPv4Targets = 2

// noPublicIPMessage is used both for an unknown host and for one with only private IPs, so that the error cannot be
// used to enumerate an internal network.
const noPublicIPMessage = "%s has no public address: check its spelling" + diagnostics.AllowNetAdvice

// ssrfGuard also denies Azure's host agent, whose IP lies in a public range.
var ssrfGuard = ssrf.New(ssrf.WithDeniedV4Prefixes(netip.MustParsePrefix("168.63.129.16/32")))

func isPublicIP(ip netip.Addr) bool { return ssrfGuard.SafeAddr(ip.Unmap()) == nil }

func containsIP(ranges []netip.Prefix, ip netip.Addr) bool {
	return slices.ContainsFunc(ranges, func(prefix netip.Prefix) bool { return prefix.Contains(ip.Unmap()) })
}

// checkTarget returns a *RefusalError if target must not be dialed. It precedes every connection (P2, P9).
func (c *Client) checkTarget(requestURL *url.URL, target netip.AddrPort) error {
	isPublic := isPublicIP(target.Addr())
	isAllowlisted := containsIP(c.options.AllowedNetworks, target.Addr())

	switch {
	case !isAllowlisted && !isPublic:
		return newRefusalError(NonPublicAddress, requestURL, noPublicIPMessage, requestURL.Hostname())
	case !isAllowlisted && target.Port() != httpPort && target.Port() != httpsPort:
		return newRefusalError(NonPublicAddress, requestURL,
			"%s is on port %d, and only ports 80 and 443 are visited", truncateURL(requestURL), target.Port())
	case isPublic && c.options.ContactEmail == "":
		return newRefusalError(NoContact, requestURL,
			"%s is not visited until site owners can reach the operator"+diagnostics.ContactAdvice, requestURL.Hostname())
	}

	return nil
}

// IsAllowedIP reports whether ip is public or in one of Options.AllowedNetworks.
func (c *Client) IsAllowedIP(ip netip.Addr) bool {
	return isPublicIP(ip) || containsIP(c.options.AllowedNetworks, ip)
}

// CheckURL returns the error with which a request to requestURL would fail before connecting, and does not connect.
// It only provides early feedback: every connection is still checked.
func (c *Client) CheckURL(ctx context.Context, requestURL *url.URL) error {
	if err := c.checkOptOut(ctx, getShopName(requestURL), requestURL); err != nil {
		return err
	}

	ips, err := c.resolver.LookupIPs(ctx, requestURL.Hostname())
	if err != nil {
		return err
	}

	_, err = c.selectTargets(requestURL, ips)
	return err
}

// selectTargets returns the allowed targets among ips: up to maxIPv4Targets of IPv4, then one of IPv6. It sorts ips,
// so that the result does not depend on the order of the DNS records.
func (c *Client) selectTargets(requestURL *url.URL, ips []netip.Addr) ([]netip.AddrPort, error) {
	slices.SortFunc(ips, netip.Addr.Compare)

	var targets []netip.AddrPort
	var lastRefusal error

	for _, ip := range slices.Compact(ips) {
		if ip.Is4() && len(targets) == maxIPv4Targets {
			continue
		}

		target := netip.AddrPortFrom(ip, c.getTargetPort(requestURL))
		if err := c.checkTarget(requestURL, target); err != nil {
			lastRefusal = err
			continue
		}

		targets = append(targets, target)
		if ip.Is6() {
			break
		}
	}

	switch {
	case len(targets) > 0:
		return targets, nil
	case lastRefusal != nil:
		return nil, lastRefusal
	}

	return nil, newRequestError(NoSuchHost, requestURL, nil, noPublicIPMessage, requestURL.Hostname())
}

func (c *Client) getTargetPort(requestURL *url.URL) uint16 {
	port := getPort(requestURL)
	if c.options.MapPort == nil {
		return port
	}

	return uint16(c.options.MapPort(requestURL.Hostname(), int(port)))
}

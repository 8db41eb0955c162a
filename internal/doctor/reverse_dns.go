package doctor

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
)

// maxHostBits limits the size of a checked range, so that its lookups fit into checkTimeout.
const maxHostBits = 6

// NewReverseDNSCheck checks that each of the crawler's IPs has forward-confirmed reverse DNS.
func NewReverseDNSCheck(settings *config.Config, resolver *fetch.Resolver) Check {
	return Check{Name: "reverse DNS", Run: func(ctx context.Context) (Finding, error) {
		ranges, err := settings.Bot.ParseIPRanges()
		if err != nil {
			return Finding{}, err
		}

		if len(ranges) == 0 {
			return newPass("bot.addresses is not set, so no IP is published or checked"), nil
		}

		return checkReverseDNS(ctx, resolver, ranges)
	}}
}

func checkReverseDNS(ctx context.Context, resolver *fetch.Resolver, ranges []netip.Prefix) (Finding, error) {
	const remedy = "list only the IPs in use, have your provider point each PTR record at one of your host names, and point that name at the IP"

	var problems []string
	checkedCount := 0

	for _, prefix := range ranges {
		if prefix.Addr().BitLen()-prefix.Bits() > maxHostBits {
			problems = append(problems, fmt.Sprintf("%s has over %d IPs and was not checked", prefix, 1<<maxHostBits))
			continue
		}

		for ip := prefix.Addr(); prefix.Contains(ip); ip = ip.Next() {
			problem, err := findReverseDNSProblem(ctx, resolver, ip)
			if err != nil {
				return Finding{}, fmt.Errorf("look up reverse DNS of %s: %w", ip, err)
			}

			checkedCount++
			if problem != "" {
				problems = append(problems, problem)
			}
		}
	}

	if len(problems) > 0 {
		return newWarning(joinFirst(problems, "; "), remedy), nil
	}

	return newPass("each IP (%d in total) has a host name that resolves back to it", checkedCount), nil
}

// findReverseDNSProblem returns an empty string if any PTR record of ip resolves back to it.
func findReverseDNSProblem(ctx context.Context, resolver *fetch.Resolver, ip netip.Addr) (string, error) {
	reverseName, err := dns.ReverseAddr(ip.String())
	if err != nil {
		return "", err
	}

	response, err := resolver.Query(ctx, reverseName, dns.TypePTR)
	if err != nil {
		return "", err
	}

	problem := ip.String() + " has no PTR record"

	for _, record := range response.Records {
		hostName := strings.TrimSuffix(dns.Field(record, 1), ".")

		forwardIPs, err := resolver.LookupIPs(ctx, hostName)
		if err != nil || slices.Contains(forwardIPs, ip) {
			return "", err
		}

		problem = fmt.Sprintf("%s is named %s, which does not resolve back to it", ip, hostName)
	}

	return problem, nil
}

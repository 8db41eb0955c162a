// Package dnscheck evaluates the DNS records of a domain: A, AAAA, NS, MX, CAA, SPF, DMARC and DNSSEC.
package dnscheck

import (
	"context"
	"errors"
	"iter"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

const (
	checkTimeout = 20 * time.Second

	// The positions of RDATA fields, for dns.Field.
	ipField     = 1
	nsHostField = 1
	mxHostField = 2
)

var errCheckTimeout = errors.New("the look-ups took over 20 s; try again later")

type checker struct {
	client *fetch.Client
	host   string // the host that serves the site
	domain string // host without "www.", which is the mail domain
}

// CheckRecords returns the findings about the DNS records of host, in unspecified order.
// A check whose lookup fails has the status rules.NotChecked.
func CheckRecords(ctx context.Context, client *fetch.Client, host string) []rules.Finding {
	ctx, cancel := context.WithTimeoutCause(ctx, checkTimeout, errCheckTimeout)
	defer cancel()

	c := checker{client: client, host: host, domain: model.DeriveShopName(host)}
	checks := []struct {
		id  string
		run checkFunc
	}{
		{"dns_a", c.checkIPv4},
		{"dns_aaaa", c.checkIPv6},
		{"dns_ns", c.checkNS},
		{"dnssec", c.checkDNSSEC},
		{"caa", c.checkCAA},
		{"dns_mx", c.checkMX},
		{"spf", c.checkSPF},
		{"dmarc", c.checkDMARC},
	}

	findings := make([]rules.Finding, len(checks))

	var waitGroup sync.WaitGroup
	for i, check := range checks {
		waitGroup.Go(func() {
			findings[i] = c.runCheck(ctx, check.run)
			findings[i].ID = check.id
		})
	}

	waitGroup.Wait()
	return findings
}

// checkFunc evaluates one kind of record. It returns an error if a lookup fails.
type checkFunc func(context.Context) (rules.Finding, error)

func (c checker) runCheck(ctx context.Context, check checkFunc) rules.Finding {
	if _, err := netip.ParseAddr(c.host); err == nil {
		return rules.NewFinding(rules.NotChecked, "%s is an IP address, which has no records.", c.host)
	}

	finding, err := check(ctx)
	if err != nil {
		return rules.NewFinding(rules.NotChecked, "A look-up failed: %v.", err)
	}

	return finding
}

func (c checker) queryRecords(ctx context.Context, name string, recordType uint16) (fetch.DNSAnswer, error) {
	return c.client.Resolver().Query(ctx, name, recordType)
}

// queryTXTRecords returns the TXT records of name whose lowercase form satisfies hasVersionTag.
func (c checker) queryTXTRecords(ctx context.Context, name string, hasVersionTag func(record string) bool) ([]string, error) {
	response, err := c.queryRecords(ctx, name, dns.TypeTXT)
	if err != nil {
		return nil, err
	}

	var records []string
	for _, record := range response.TXTValues() {
		if hasVersionTag(strings.ToLower(record)) {
			records = append(records, record)
		}
	}

	return records, nil
}

// walkDomainAndParents yields name and then each of its parent domains.
func walkDomainAndParents(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name != "" && yield(name) {
			_, name, _ = strings.Cut(name, ".")
		}
	}
}

func (c checker) checkIPv4(ctx context.Context) (rules.Finding, error) {
	return c.checkIPRecords(ctx, dns.TypeA, "IPv4")
}

func (c checker) checkIPv6(ctx context.Context) (rules.Finding, error) {
	return c.checkIPRecords(ctx, dns.TypeAAAA, "IPv6")
}

// queryPublicIPs omits the IP addresses that the client may not dial, so that no report reveals an internal network.
func (c checker) queryPublicIPs(ctx context.Context, name string, recordType uint16) ([]string, error) {
	response, err := c.queryRecords(ctx, name, recordType)
	if err != nil {
		return nil, err
	}

	var ips []string
	for _, record := range response.Records {
		ip, err := netip.ParseAddr(dns.Field(record, ipField))
		if err == nil && c.client.IsAllowedIP(ip) {
			ips = append(ips, ip.String())
		}
	}

	return ips, nil
}

func (c checker) checkIPRecords(ctx context.Context, recordType uint16, ipVersion string) (rules.Finding, error) {
	ips, err := c.queryPublicIPs(ctx, c.host, recordType)
	if err != nil {
		return rules.Finding{}, err
	}

	if len(ips) > 0 {
		slices.Sort(ips)
		return rules.NewFinding(rules.Pass, "%s is at %s.", c.host, rules.FormatList(ips)), nil
	}

	typeName := dns.Type(recordType).String()
	finding := rules.NewFinding(rules.Warn, "%s has no %s record with a public address, so it cannot be reached over %s.",
		c.host, typeName, ipVersion)
	advice := "If your server has an " + ipVersion + " address, enter it in this record."

	return finding.WithAdvice(advice, c.host+". IN "+typeName+" ADDRESS"), nil
}

// extractHostNames returns the sorted, distinct host names in one field of records.
func extractHostNames(records []dns.RR, field int) []string {
	var hosts []string
	for _, record := range records {
		host := strings.ToLower(dns.Field(record, field))
		hosts = append(hosts, strings.TrimSuffix(host, "."))
	}

	slices.Sort(hosts)
	return slices.Compact(hosts)
}

// findZoneApex returns the apex and name servers of the zone that contains the domain. If only the top-level domain
// has NS records, it returns the registrable domain and no servers.
func (c checker) findZoneApex(ctx context.Context) (apex string, nameServers []string, err error) {
	for name := range walkDomainAndParents(c.domain) {
		if !strings.Contains(name, ".") {
			break
		}

		response, err := c.queryRecords(ctx, name, dns.TypeNS)
		if err != nil {
			return "", nil, err
		}

		// Records that were reached through a CNAME belong to another zone.
		records := slices.DeleteFunc(response.Records, func(record dns.RR) bool {
			return !strings.EqualFold(record.Header().Name, name+".")
		})
		if len(records) > 0 {
			return name, extractHostNames(records, nsHostField), nil
		}
	}

	return model.DeriveSite(c.domain), nil, nil
}

func (c checker) checkNS(ctx context.Context) (rules.Finding, error) {
	const advice = "Enter at least two of your DNS provider's name servers, in the zone and at the registrar."

	apex, nameServers, err := c.findZoneApex(ctx)
	if err != nil {
		return rules.Finding{}, err
	}

	switch len(nameServers) {
	case 0:
		return rules.NewFinding(rules.Warn, "%s has no NS record.", apex).WithAdvice(advice), nil
	case 1:
		return rules.NewFinding(rules.Warn, "%s has only one name server, %s.", apex, nameServers[0]).WithAdvice(advice), nil
	default:
		return rules.NewFinding(rules.Pass, "The name servers of %s are %s.", apex, rules.FormatList(nameServers)), nil
	}
}

func (c checker) checkMX(ctx context.Context) (rules.Finding, error) {
	response, err := c.queryRecords(ctx, c.domain, dns.TypeMX)
	if err != nil {
		return rules.Finding{}, err
	}

	// A null MX (RFC 7505) has an empty host name, which sorts first.
	hosts := extractHostNames(response.Records, mxHostField)
	switch {
	case len(hosts) == 0:
		const advice = "Enter your mail provider's MX records. If the domain neither takes nor sends mail, say so:"
		return rules.NewFinding(rules.Warn, "%s has no MX record, so mail to it goes to the web server.", c.domain).
			WithAdvice(advice, c.domain+". IN MX 0 ."), nil
	case hosts[0] == "" && len(hosts) == 1:
		return rules.NewFinding(rules.Pass, "%s says with a null MX that it takes no mail.", c.domain), nil
	case hosts[0] == "":
		return rules.NewFinding(rules.Fail, "%s has a null MX, which refuses mail, beside %s.", c.domain, rules.FormatList(hosts[1:])).
			WithAdvice("Remove the record “MX 0 .”."), nil
	default:
		return rules.NewFinding(rules.Pass, "Mail to %s goes to %s.", c.domain, rules.FormatList(hosts)), nil
	}
}

// checkDNSSEC queries the zone apex, because the host may be a CNAME into another zone.
func (c checker) checkDNSSEC(ctx context.Context) (rules.Finding, error) {
	apex, _, err := c.findZoneApex(ctx)
	if err != nil {
		return rules.Finding{}, err
	}

	soaResponse, err := c.queryRecords(ctx, apex, dns.TypeSOA)
	if err != nil {
		return rules.Finding{}, err
	}

	if soaResponse.Authenticated {
		return rules.NewFinding(rules.Pass, "The resolver validated the answers about %s.", apex), nil
	}

	dsResponse, err := c.queryRecords(ctx, apex, dns.TypeDS)
	if err != nil {
		return rules.Finding{}, err
	}

	if len(dsResponse.Records) > 0 {
		return rules.NewFinding(rules.NotChecked, "%s has a DS record, but the resolver used here did not validate it.", apex), nil
	}

	return rules.NewFinding(rules.Warn, "The answers about %s are not validated, and it has no DS record.", apex).
		WithAdvice("Turn on DNSSEC at your DNS provider, and give the DS record that it shows to your registrar."), nil
}

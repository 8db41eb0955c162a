package fetch

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"time"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/locale/diagnostics"
)

const (
	lookupTimeout     = 3 * time.Second
	maxLookupAttempts = 2
	// maxUDPPayloadBytes avoids IP fragmentation on common paths. Longer responses use TCP.
	maxUDPPayloadBytes = 1232
)

var errNoDNSServer = errors.New("this system names no DNS server" + diagnostics.ResolverAdvice)

// Resolver performs DNS queries. A query is not a request to a site, and needs no session.
// An error always means that the lookup failed: a nonexistent name or record is a successful result.
type Resolver struct {
	server string // empty for the system's resolver
	dial   DialFunc
}

// DNSAnswer is the result of a query for one name and record type.
type DNSAnswer struct {
	Records       []dns.RR // of the queried type, including those behind a CNAME
	NameExists    bool
	Authenticated bool // the resolver validated the response with DNSSEC
}

// TXTValues returns each TXT record as one string.
func (a DNSAnswer) TXTValues() []string {
	var values []string
	for _, record := range a.Records {
		if txtRecord, ok := record.(*dns.TXT); ok {
			values = append(values, unescapeTXT(strings.Join(txtRecord.Txt, "")))
		}
	}

	return values
}

// unescapeTXT decodes the zone file escapes (\" and \DDD) that package dns uses in strings.
func unescapeTXT(text string) string {
	var unescaped strings.Builder
	for {
		literal, rest, found := strings.Cut(text, `\`)
		unescaped.WriteString(literal)

		if !found || rest == "" {
			return unescaped.String()
		}

		char, length := decodeEscape(rest)
		unescaped.WriteByte(char)
		text = rest[length:]
	}
}

// decodeEscape decodes the escape at the start of text, which follows a backslash and is not empty.
func decodeEscape(text string) (char byte, length int) {
	const digitCount = 3

	if len(text) >= digitCount {
		code, err := strconv.ParseUint(text[:digitCount], 10, 8)
		if err == nil {
			return byte(code), digitCount
		}
	}

	return text[0], 1
}

// Query looks up the records of name that have recordType, such as dns.TypeMX.
func (r *Resolver) Query(ctx context.Context, name string, recordType uint16) (DNSAnswer, error) {
	query := new(dns.Msg)
	query.SetQuestion(dns.Fqdn(name), recordType)
	query.SetEdns0(maxUDPPayloadBytes, false)
	query.AuthenticatedData = true // requests the validation result without signatures (RFC 6840, section 5.7)

	response, err := r.exchangeWithRetry(ctx, query)

	switch {
	case ctx.Err() != nil:
		return DNSAnswer{}, context.Cause(ctx)
	case errors.Is(err, errNoDNSServer):
		return DNSAnswer{}, newLookupError(name, recordType, err, err.Error())
	case err != nil:
		return DNSAnswer{}, newLookupError(name, recordType, err, "the DNS server did not answer")
	case response.Rcode != dns.RcodeSuccess && response.Rcode != dns.RcodeNameError:
		return DNSAnswer{}, newLookupError(name, recordType, nil, "the DNS server answered "+dns.RcodeToString[response.Rcode])
	}

	answer := DNSAnswer{NameExists: response.Rcode == dns.RcodeSuccess, Authenticated: response.AuthenticatedData}
	for _, record := range response.Answer {
		if record.Header().Rrtype == recordType {
			answer.Records = append(answer.Records, record)
		}
	}

	return answer, nil
}

func newLookupError(name string, recordType uint16, err error, reason string) *RequestError {
	return newRequestError(LookupFailed, nil, err,
		"cannot look up the %s records of %s: %s; try again later", dns.Type(recordType), name, reason)
}

func (r *Resolver) listServers() ([]string, error) {
	if r.server != "" {
		return []string{r.server}, nil
	}

	systemConfig, err := dns.ClientConfigFromFile("/etc/resolv.conf")
	if err != nil || len(systemConfig.Servers) == 0 {
		return nil, errNoDNSServer
	}

	servers := make([]string, len(systemConfig.Servers))
	for i, host := range systemConfig.Servers {
		servers[i] = net.JoinHostPort(host, systemConfig.Port)
	}

	return servers, nil
}

func (r *Resolver) exchangeWithRetry(ctx context.Context, query *dns.Msg) (*dns.Msg, error) {
	servers, err := r.listServers()
	if err != nil {
		return nil, err
	}

	var lastErr error
	for attempt := range maxLookupAttempts {
		server := servers[attempt%len(servers)]

		response, err := r.exchangeOnce(ctx, "udp", server, query)
		if response != nil && response.Truncated {
			response, err = r.exchangeOnce(ctx, "tcp", server, query)
		}

		if err == nil {
			return response, nil
		}

		lastErr = err
	}

	return nil, lastErr
}

func (r *Resolver) exchangeOnce(ctx context.Context, network, server string, query *dns.Msg) (*dns.Msg, error) {
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()

	connection, err := r.dial(ctx, network, server)
	if err != nil {
		return nil, err
	}
	defer connection.Close()

	// Closing the connection interrupts a blocked read when ctx is canceled.
	stopInterrupt := context.AfterFunc(ctx, func() { _ = connection.Close() })
	defer stopInterrupt()

	client := dns.Client{Timeout: lookupTimeout}
	response, _, err := client.ExchangeWithConnContext(ctx, query, &dns.Conn{Conn: connection})

	return response, err
}

// LookupIPs returns the IPs of host, including non-public ones. It returns none if the name does not exist.
func (r *Resolver) LookupIPs(ctx context.Context, host string) ([]netip.Addr, error) {
	literalIP, err := netip.ParseAddr(host)
	if err == nil {
		return []netip.Addr{literalIP.Unmap()}, nil
	}

	if r.server == "" {
		return lookupSystemIPs(ctx, host)
	}

	ipv4Answer, err := r.Query(ctx, host, dns.TypeA)
	if err != nil || !ipv4Answer.NameExists {
		return nil, err
	}

	ipv6Answer, err := r.Query(ctx, host, dns.TypeAAAA)
	if err != nil && len(ipv4Answer.Records) == 0 {
		return nil, err
	}

	var ips []netip.Addr
	for _, record := range append(ipv4Answer.Records, ipv6Answer.Records...) {
		ip, err := netip.ParseAddr(dns.Field(record, 1))
		if err == nil {
			ips = append(ips, ip.Unmap())
		}
	}

	return ips, nil
}

func lookupSystemIPs(ctx context.Context, host string) ([]netip.Addr, error) {
	// The trailing dot prevents the system's search domains from resolving an unknown name to an internal host.
	ips, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host+".")
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok && dnsErr.IsNotFound {
		return nil, nil
	}

	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}

	if err != nil {
		return nil, newRequestError(LookupFailed, nil, err, "cannot look up the address of %s; try again later", host)
	}

	for i, ip := range ips {
		ips[i] = ip.Unmap()
	}

	return ips, nil
}

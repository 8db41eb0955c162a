package fetch_test

import (
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

func TestTransportErrorNamesTheConfiguredServer(t *testing.T) {
	web := startLoopbackWeb(t)
	resolver := fetchtest.NewClient(t, storetest.NewSQLite(t).Open(t), web).Resolver()
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "http://missing.example./", nil)

	response, err := resolver.NewHTTPTransport().RoundTrip(request)
	if err == nil {
		response.Body.Close()
	}

	if dnsErr, ok := errors.AsType[*net.DNSError](err); !ok || dnsErr.Server != web.DNS.Addr() {
		t.Errorf("got %v, expected a DNS error that names %s", err, web.DNS.Addr())
	}
}

func TestLookupFailureDiffersFromEmptyAnswer(t *testing.T) {
	withFixture(t, func(f *fixture) {
		f.addShop("a.example")
		f.web.DNS.SetAuthenticated("a.example")
		f.web.DNS.InjectFailure("a.example", "CAA", "AAAA")
		f.web.DNS.InjectFailure("broken.example")

		resolver := f.client.Resolver()

		answer, err := resolver.Query(f.Context(), "a.example", dns.TypeMX)
		if err != nil || !answer.NameExists || !answer.Authenticated || len(answer.Records) > 0 {
			f.Errorf("MX: got %+v, %v, expected an authenticated answer without records", answer, err)
		}

		if _, err := resolver.Query(f.Context(), "a.example", dns.TypeCAA); fetch.GetFailureCause(err) != fetch.LookupFailed {
			f.Errorf("CAA: got %v, expected LookupFailed", err)
		}

		for host, expectsIPs := range map[string]bool{"a.example": true, "unknown.example": false} {
			ips, err := resolver.LookupIPs(f.Context(), host)
			if err != nil || (len(ips) > 0) != expectsIPs {
				f.Errorf("%s: got %v, %v, expected IPs: %t", host, ips, err, expectsIPs)
			}
		}

		f.openSession(defaultPolicy.Assess, "broken.example").assertFails("https://broken.example/", fetch.LookupFailed)
		f.assertRequestURLs()
	})
}

func TestTruncatedDNSResponseIsRetriedOverTCP(t *testing.T) {
	t.Parallel()

	expected := []string{strings.Repeat("long ", 400), `a "quoted" \ grüß`}

	web := startLoopbackWeb(t)
	web.DNS.Set("a.example", "TXT", expected...)
	web.DNS.Set("alias.example", "CNAME", "a.example.")

	client := fetchtest.NewClient(t, storetest.NewSQLite(t).Open(t), web)

	answer, err := client.Resolver().Query(t.Context(), "alias.example", dns.TypeTXT)
	if err != nil || !slices.Equal(answer.TXTValues(), expected) {
		t.Errorf("got %q, %v, expected %q", answer.TXTValues(), err, expected)
	}
}

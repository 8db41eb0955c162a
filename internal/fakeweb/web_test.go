package fakeweb_test

import (
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

func TestMain(m *testing.M) {
	fakeweb.InitResolver()
	os.Exit(m.Run())
}

func runOnBothNetworks(t *testing.T, test func(*testing.T, *fakeweb.Web)) {
	t.Run("sockets", func(t *testing.T) {
		web, err := fakeweb.Start()
		if err != nil {
			t.Fatal(err)
		}
		defer web.Close()

		test(t, web)
	})

	t.Run("memory", func(t *testing.T) { runInMemory(t, test) })
}

func runInMemory(t *testing.T, test func(*testing.T, *fakeweb.Web)) {
	synctest.Test(t, func(t *testing.T) {
		web := fakeweb.NewInMemory()
		defer web.Close()

		test(t, web)
	})
}

// fetchBody returns the response body of url, or the error message if the request fails.
func fetchBody(web *fakeweb.Web, url string) string {
	response, err := web.Client().Get(url)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()

	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err.Error()
	}

	return string(body)
}

func TestSiteOptionsAreApplied(t *testing.T) {
	runOnBothNetworks(t, func(t *testing.T, web *fakeweb.Web) {
		largeBody := strings.Repeat("bean ", 200_000)
		siteA := web.AddSite("a.example", fakeweb.RedirectToHTTPS(fakeweb.Text("site a")),
			fakeweb.WithWWW(), fakeweb.WithHTTP(), fakeweb.WithIP("127.0.0.1"))
		web.AddSite("b.example", fakeweb.Text(largeBody), fakeweb.WithIP("127.0.0.1"), fakeweb.WithHTTP2())
		web.AddSite("plain.example", fakeweb.Text("no TLS"), fakeweb.WithHTTPOnly())
		web.AddSite("old.example", nil, fakeweb.WithCertificate(fakeweb.CertificateOptions{Expired: true}))
		web.AddSite("other.example", nil, fakeweb.WithCertificate(fakeweb.CertificateOptions{WrongName: true}))
		web.AddSite("self.example", nil, fakeweb.WithCertificate(fakeweb.CertificateOptions{SelfSigned: true}))

		for url, expected := range map[string]string{
			"http://www.a.example/":  "site a",
			siteA.URL():              "site a",
			"https://b.example/":     largeBody,
			"http://plain.example/":  "no TLS",
			"https://plain.example/": "refused",
			"https://www.b.example/": "no such host",
			"https://old.example/":   "expired",
			"https://other.example/": "somebody-else",
			"https://self.example/":  "unknown authority",
		} {
			if got := fetchBody(web, url); !strings.Contains(got, expected) {
				t.Errorf("GET %s: got %.100q, expected substring %.100q", url, got, expected)
			}
		}

		if web.MapPort("a.example", 443) != web.MapPort("b.example", 443) {
			t.Error("sites with the same IP address have different ports")
		}

		if _, err := web.DialHost(t.Context(), "tcp", "b.example:80"); !errors.Is(err, syscall.ECONNREFUSED) {
			t.Errorf("dial a closed port: got error %v, expected ECONNREFUSED", err)
		}
	})
}

func TestOverridesAreRecordedInRequestLog(t *testing.T) {
	runOnBothNetworks(t, func(t *testing.T, web *fakeweb.Web) {
		site := web.AddSite("a.example", fakeweb.Text("fine"))
		site.Override("/list?page=2", fakeweb.Status(http.StatusBadGateway))
		site.OverrideTimes("/cut*", 1, fakeweb.Disconnect())
		site.OverrideNext(1, fakeweb.Throttle("7"))

		for _, target := range []string{"/", "/list?page=1", "/list?n=5&page=2", "/cut/1", "/cut/2"} {
			fetchBody(web, "https://a.example"+target)
		}

		site.SetDown(true)
		fetchBody(web, site.URL())
		site.ClearFailures()
		fetchBody(web, "https://a.example/list?page=2")

		var statuses []int
		for _, request := range site.Requests() {
			statuses = append(statuses, request.Status)
		}

		expected := []int{429, 200, 502, 0, 200, 200}
		if !slices.Equal(statuses, expected) {
			t.Errorf("got statuses %v, expected %v", statuses, expected)
		}
	})
}

func TestLoggedEndTimeMatchesLastWrite(t *testing.T) {
	runInMemory(t, func(t *testing.T, web *fakeweb.Web) {
		web.AddSite("a.example", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			time.Sleep(time.Second)
			w.Header().Set("Content-Length", "2")
			_, _ = io.WriteString(w, "ok")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		}))

		fetchBody(web, "https://a.example/")
		receivedAt := time.Now()

		time.Sleep(time.Minute)
		web.Close()
		synctest.Wait()

		request := web.Requests()[0]
		if !request.EndedAt.Equal(receivedAt) || request.EndedAt.Sub(request.StartedAt) != time.Second {
			t.Errorf("logged %v to %v, expected one second ending at %v", request.StartedAt, request.EndedAt, receivedAt)
		}
	})
}

func TestMemoryConnectionHonorsDeadline(t *testing.T) {
	runInMemory(t, func(t *testing.T, web *fakeweb.Web) {
		web.AddSite("a.example", fakeweb.Hang())
		connection, err := web.DialHost(t.Context(), "tcp", "a.example:443")
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()

		deadline := time.Now().Add(time.Hour)
		_ = connection.SetDeadline(deadline)

		_, err = connection.Read(make([]byte, 1))
		if !errors.Is(err, os.ErrDeadlineExceeded) || !time.Now().Equal(deadline) {
			t.Errorf("Read returned %v at %v, expected a deadline error at %v", err, time.Now(), deadline)
		}
	})
}

func TestStandardResolverResolvesRecords(t *testing.T) {
	runOnBothNetworks(t, func(t *testing.T, web *fakeweb.Web) {
		resolver := web.Resolver()
		ctx := t.Context()
		longText := strings.Repeat(`a"b\c `, 400)

		web.DNS.SetSequence("a.example", "A", []string{"127.0.0.7"}, []string{"127.0.0.8"})
		web.DNS.Set("alias.example", "CNAME", "a.example.")
		web.DNS.Set("a.example", "TXT", longText)
		web.DNS.Set("127.0.0.8", "PTR", "a.example.")
		web.DNS.InjectFailure("broken.example")

		for _, expectedIP := range []string{"127.0.0.7", "127.0.0.8", "127.0.0.8"} {
			if got, err := resolver.LookupHost(ctx, "alias.example."); !slices.Equal(got, []string{expectedIP}) {
				t.Errorf("LookupHost: got %v (error %v), expected %s", got, err, expectedIP)
			}
		}

		if got, err := resolver.LookupTXT(ctx, "a.example."); !slices.Equal(got, []string{longText}) {
			t.Errorf("LookupTXT: got %.50q (error %v), expected %.50q", got, err, longText)
		}

		if got, err := resolver.LookupAddr(ctx, "127.0.0.8"); !slices.Equal(got, []string{"a.example."}) {
			t.Errorf("LookupAddr: got %q (error %v), expected a.example.", got, err)
		}

		for name, expectedNotFound := range map[string]bool{"unknown.example.": true, "broken.example.": false} {
			_, err := resolver.LookupHost(ctx, name)
			if dnsErr, ok := errors.AsType[*net.DNSError](err); !ok || dnsErr.IsNotFound != expectedNotFound {
				t.Errorf("LookupHost(%q): got error %v, expected a DNSError with IsNotFound %t", name, err, expectedNotFound)
			}
		}
	})
}

func TestDNSResponseSetsAuthenticatedDataBit(t *testing.T) {
	runOnBothNetworks(t, func(t *testing.T, web *fakeweb.Web) {
		web.DNS.Set("a.example", "CAA", `0 issue "ca.example"`)
		web.DNS.SetAuthenticated("a.example")

		connection, err := web.Dial(t.Context(), "udp", web.DNS.Addr())
		if err != nil {
			t.Fatal(err)
		}
		defer connection.Close()

		query := new(dns.Msg).SetQuestion("A.example.", dns.TypeCAA).SetEdns0(1232, true)
		client := &dns.Client{Timeout: time.Minute}

		reply, _, err := client.ExchangeWithConn(query, &dns.Conn{Conn: connection})
		if err != nil || !reply.AuthenticatedData || len(reply.Answer) != 1 {
			t.Errorf("got reply %v (error %v), expected one record and the AD bit", reply, err)
		}
	})
}

// Package fakeweb simulates a small web for tests, benchmarks and the demo. It provides named sites, a DNS server, a
// certificate authority, a request log and a crawl policy checker for that log. It shares no code with the crawler.
//
// A site serves any [http.Handler]; the subpackages provide predefined handlers.
package fakeweb

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/netip"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// AllowedCIDR is the IP range that a crawler must be allowed to dial to reach the fake sites.
const AllowedCIDR = "127.0.0.0/8"

const (
	httpPort  = 80
	httpsPort = 443
)

// A network is the transport of a [Web]: loopback sockets or in-memory connections.
type network interface {
	// listen opens the listener that represents the well-known port of address. Its actual port may differ.
	listen(address netip.AddrPort) (net.Listener, error)
	// listenDNS opens the DNS server's port. The PacketConn is nil if all queries use stream connections.
	listenDNS() (net.Listener, net.PacketConn, error)
	dial(ctx context.Context, protocol string, address netip.AddrPort) (net.Conn, error)
	// allocateIP returns an IP address for a site that was added without [WithIP].
	allocateIP() netip.Addr
	// closedPort returns a port that refuses connections.
	closedPort() int
	close()
}

// A Web is a set of fake sites. Its methods are safe for concurrent use.
type Web struct {
	// DNS resolves the added sites and all records that are set on it.
	DNS *DNSServer

	network         network
	authority       *certificateAuthority
	server          *http.Server
	serveGroup      sync.WaitGroup
	connectionCount atomic.Int64
	log             requestLog

	mu              sync.RWMutex
	sites           map[string]*Site
	sharedEndpoints map[netip.AddrPort]*endpoint
}

// Start returns an empty Web that listens on loopback sockets.
func Start() (*Web, error) {
	loopback, err := newLoopbackNetwork()
	if err != nil {
		return nil, fmt.Errorf("open a loopback socket: %w", err)
	}

	return startOnNetwork(loopback)
}

// NewInMemory returns an empty Web that is reachable only through [Web.Dial]. It works inside a synctest bubble if it
// is also created and closed there. Each site has its own IP address, with ports 443 and 80.
func NewInMemory() *Web {
	return must(startOnNetwork(newMemoryNetwork()))
}

func startOnNetwork(network network) (*Web, error) {
	dnsServer, err := startDNS(network)
	if err != nil {
		network.close()
		return nil, fmt.Errorf("start the fake DNS server: %w", err)
	}

	web := &Web{
		DNS:             dnsServer,
		network:         network,
		authority:       newCertificateAuthority(),
		sites:           map[string]*Site{},
		sharedEndpoints: map[netip.AddrPort]*endpoint{},
	}

	web.server = &http.Server{
		Handler:  http.HandlerFunc(web.serveRequest),
		ErrorLog: log.New(io.Discard, "", 0),
		ConnContext: func(ctx context.Context, _ net.Conn) context.Context {
			return context.WithValue(ctx, connectionIDKey{}, web.connectionCount.Add(1))
		},
	}

	return web, nil
}

// Close stops all servers and closes all connections.
func (w *Web) Close() {
	_ = w.server.Close()
	w.serveGroup.Wait()
	w.DNS.close()
	w.network.close()
}

// Site returns the site that has the hostname host, or nil if there is none.
func (w *Web) Site(host string) *Site {
	w.mu.RLock()
	defer w.mu.RUnlock()

	return w.sites[normalizeHost(host)]
}

// RootCAs returns a pool with the root certificate, which signs all leaf certificates that are not self-signed.
func (w *Web) RootCAs() *x509.CertPool { return w.authority.newCertPool() }

// RootPEM returns the root certificate in PEM format, as required for SSL_CERT_FILE.
func (w *Web) RootPEM() []byte { return w.authority.encodeRootPEM() }

// MapPort maps port 443 or 80 of host to the actual port. If host is unknown, is down or does not serve that scheme,
// it returns a port that refuses connections. Other ports are returned unchanged.
func (w *Web) MapPort(host string, port int) int {
	if port != httpsPort && port != httpPort {
		return port
	}

	if site := w.Site(host); site != nil && site.endpoints[port] != nil && !site.down.Load() {
		return int(site.endpoints[port].address.Port())
	}

	return w.network.closedPort()
}

// Dial connects to an IP address and actual port of a site or of the DNS server. It never connects to another machine.
func (w *Web) Dial(ctx context.Context, protocol, address string) (net.Conn, error) {
	target, err := netip.ParseAddrPort(address)
	if err != nil {
		return nil, fmt.Errorf("dial fake address %q: %w", address, err)
	}

	return w.network.dial(ctx, protocol, netip.AddrPortFrom(target.Addr().Unmap(), target.Port()))
}

// DialHost connects to a site by hostname and well-known port, such as "shop.example:443".
func (w *Web) DialHost(ctx context.Context, protocol, address string) (net.Conn, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("dial fake host %q: %w", address, err)
	}

	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, fmt.Errorf("parse the port of %q: %w", address, err)
	}

	site := w.Site(host)
	if site == nil {
		return nil, &net.DNSError{Err: "no such host", Name: host, IsNotFound: true}
	}

	actualPort := uint16(w.MapPort(host, port))
	return w.network.dial(ctx, protocol, netip.AddrPortFrom(site.Addr, actualPort))
}

// Resolver returns a resolver that queries only w.DNS. For use in a synctest bubble, see [InitResolver].
func (w *Web) Resolver() *net.Resolver {
	return &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, protocol, _ string) (net.Conn, error) {
		return w.Dial(ctx, protocol, w.DNS.Addr())
	}}
}

// InitResolver must be called once outside any synctest bubble, as in TestMain, by tests that use a
// [net.Resolver] inside one. Package net creates process-wide channels on its first lookup, and they must not belong
// to a bubble.
func InitResolver() {
	offline := net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.ErrUnsupported
	}}

	_, _ = offline.LookupHost(context.Background(), "prepare.example.")
}

// Client returns a standard HTTP client that reaches the sites by hostname. It enforces no crawl policy.
func (w *Web) Client() *http.Client {
	return &http.Client{Transport: &http.Transport{
		DialContext:       w.DialHost,
		TLSClientConfig:   &tls.Config{RootCAs: w.RootCAs()},
		ForceAttemptHTTP2: true,
	}}
}

func (w *Web) serveRequest(response http.ResponseWriter, request *http.Request) {
	recorder := w.log.startRecording(response, request)
	defer recorder.finishRecording()

	site := w.Site(request.Host)
	if site == nil {
		http.Error(recorder, "unknown host "+request.Host, http.StatusMisdirectedRequest)
		return
	}

	site.selectHandler(request).ServeHTTP(recorder, request)
}

// normalizeHost returns host in lowercase, without port and trailing dot.
func normalizeHost(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}

	return strings.ToLower(strings.TrimSuffix(host, "."))
}

// must returns value, and panics if err is not nil. It is for errors that only a bug in the caller can cause.
func must[T any](value T, err error) T {
	if err != nil {
		panic("fakeweb: " + err.Error())
	}

	return value
}

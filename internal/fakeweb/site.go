package fakeweb

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
)

// A Site is a hostname, optionally with its www alias, and the handler that serves it.
type Site struct {
	Host string
	Addr netip.Addr

	web           *Web
	hostnames     []string
	ports         []int
	endpoints     map[int]*endpoint
	http2         bool
	maxTLSVersion uint16
	down          atomic.Bool

	mu                 sync.Mutex
	handler            http.Handler
	robotsHandler      http.Handler
	overrides          []*handlerOverride
	certificateOptions CertificateOptions
	leafCertificate    *tls.Certificate
}

// An Option configures a site. By default, a site serves only HTTPS with HTTP/1.1, and only under its own hostname.
type Option func(*Site)

// WithWWW also serves the hostname with the prefix "www.".
func WithWWW() Option { return func(s *Site) { s.hostnames = append(s.hostnames, "www."+s.Host) } }

// WithHTTP also serves the handler over plain HTTP. See [RedirectToHTTPS].
func WithHTTP() Option { return func(s *Site) { s.ports = []int{httpsPort, httpPort} } }

// WithHTTPOnly leaves port 443 closed.
func WithHTTPOnly() Option { return func(s *Site) { s.ports = []int{httpPort} } }

// WithHTTP2 offers HTTP/2 in the TLS handshake.
func WithHTTP2() Option { return func(s *Site) { s.http2 = true } }

// WithMaxTLSVersion sets the maximum TLS version that the site supports, such as [tls.VersionTLS12].
func WithMaxTLSVersion(version uint16) Option { return func(s *Site) { s.maxTLSVersion = version } }

// WithCertificate serves a certificate issued with options instead of the default valid one.
func WithCertificate(options CertificateOptions) Option {
	return func(s *Site) { s.certificateOptions = options }
}

// WithIP sets the site's IP address. Sites with the same ip share its listeners. On sockets, ip must be a loopback
// address, and macOS has only 127.0.0.1; in memory, any address is allowed.
func WithIP(ip string) Option { return func(s *Site) { s.Addr = netip.MustParseAddr(ip) } }

// AddSite is [Web.Listen] for tests: it panics on an error.
func (w *Web) AddSite(host string, handler http.Handler, options ...Option) *Site {
	return must(w.Listen(host, handler, options...))
}

// Listen serves handler under the hostname host, and adds the site's A or AAAA records to the DNS server.
func (w *Web) Listen(host string, handler http.Handler, options ...Option) (*Site, error) {
	host = normalizeHost(host)
	site := &Site{Host: host, web: w, hostnames: []string{host}, ports: []int{httpsPort}, handler: handler}
	for _, option := range options {
		option(site)
	}

	w.mu.Lock()
	defer w.mu.Unlock()

	if slices.ContainsFunc(site.hostnames, func(name string) bool { return w.sites[name] != nil }) {
		return nil, fmt.Errorf("add fake site %s: duplicate hostname", host)
	}

	if err := w.openPorts(site); err != nil {
		return nil, fmt.Errorf("open a port for fake site %s: %w", host, err)
	}

	recordType := "A"
	if site.Addr.Is6() {
		recordType = "AAAA"
	}

	for _, name := range site.hostnames {
		w.sites[name] = site
		w.DNS.Set(name, recordType, site.Addr.String())
	}

	return site, nil
}

func (w *Web) openPorts(site *Site) error {
	isSharedIP := site.Addr.IsValid()
	if !isSharedIP {
		site.Addr = w.network.allocateIP()
	}

	site.endpoints = map[int]*endpoint{}
	for _, port := range site.ports {
		wellKnownAddress := netip.AddrPortFrom(site.Addr, uint16(port))
		if existing := w.sharedEndpoints[wellKnownAddress]; isSharedIP && existing != nil {
			site.endpoints[port] = existing
			continue
		}

		newEndpoint, err := w.openEndpoint(wellKnownAddress, site)
		if err != nil {
			return err
		}

		site.endpoints[port] = newEndpoint
		if isSharedIP {
			w.sharedEndpoints[wellKnownAddress] = newEndpoint
		}
	}

	return nil
}

// An endpoint is a listener that counts the connections that it accepts.
type endpoint struct {
	net.Listener
	address       netip.AddrPort
	acceptedCount atomic.Int64
}

func (e *endpoint) Accept() (net.Conn, error) {
	connection, err := e.Listener.Accept()
	if err == nil {
		e.acceptedCount.Add(1)
	}

	return connection, err
}

// openEndpoint starts serving a port. A TLS handshake with an unknown server name gets the certificate of defaultSite.
func (w *Web) openEndpoint(wellKnownAddress netip.AddrPort, defaultSite *Site) (*endpoint, error) {
	listener, err := w.network.listen(wellKnownAddress)
	if err != nil {
		return nil, err
	}

	actualAddress := netip.MustParseAddrPort(listener.Addr().String())
	newEndpoint := &endpoint{Listener: listener, address: actualAddress}
	listener = newEndpoint

	if wellKnownAddress.Port() == httpsPort {
		selectConfig := func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if site := w.Site(hello.ServerName); site != nil {
				return site.buildTLSConfig(hello.Conn)
			}

			return defaultSite.buildTLSConfig(hello.Conn)
		}

		listener = tls.NewListener(newEndpoint, &tls.Config{GetConfigForClient: selectConfig})
	}

	w.serveGroup.Go(func() { _ = w.server.Serve(listener) })
	return newEndpoint, nil
}

func (s *Site) buildTLSConfig(connection net.Conn) (*tls.Config, error) {
	if s.down.Load() {
		// Closing first prevents the TLS alert, so the client sees a dropped connection.
		_ = connection.Close()
		return nil, net.ErrClosed
	}

	s.mu.Lock()
	defer s.mu.Unlock()

	if s.leafCertificate == nil {
		s.leafCertificate = s.web.authority.issueCertificate(s.hostnames, s.certificateOptions)
	}

	config := &tls.Config{
		Certificates:           []tls.Certificate{*s.leafCertificate},
		NextProtos:             []string{"http/1.1"},
		MinVersion:             tls.VersionTLS10,
		MaxVersion:             s.maxTLSVersion,
		SessionTicketsDisabled: true,
	}

	if s.http2 {
		config.NextProtos = []string{"h2", "http/1.1"}
	}

	return config, nil
}

// URL returns the site's base URL with its actual port and no trailing slash, for a crawler that has no port map.
func (s *Site) URL() string {
	if httpsEndpoint := s.endpoints[httpsPort]; httpsEndpoint != nil {
		return fmt.Sprintf("https://%s:%d", s.Host, httpsEndpoint.address.Port())
	}

	return s.HTTPURL()
}

// HTTPURL is like [Site.URL] for plain HTTP. It returns "" if the site serves only HTTPS.
func (s *Site) HTTPURL() string {
	if httpEndpoint := s.endpoints[httpPort]; httpEndpoint != nil {
		return fmt.Sprintf("http://%s:%d", s.Host, httpEndpoint.address.Port())
	}

	return ""
}

// ConnectionCount returns the number of connections accepted on the site's ports, including those without a request.
func (s *Site) ConnectionCount() int {
	total := 0
	for _, siteEndpoint := range s.endpoints {
		total += int(siteEndpoint.acceptedCount.Load())
	}

	return total
}

// Requests returns the logged requests to the site's hostnames.
func (s *Site) Requests() Log {
	return s.web.log.filterRequests(func(request *Request) bool { return slices.Contains(s.hostnames, request.Host) })
}

// SetHandler replaces the site's handler.
func (s *Site) SetHandler(handler http.Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.handler = handler
}

// SetCertificate replaces the certificate for new connections.
func (s *Site) SetCertificate(options CertificateOptions) {
	s.mu.Lock()
	defer s.mu.Unlock()

	s.certificateOptions = options
	s.leafCertificate = nil
}

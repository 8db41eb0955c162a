package fetch

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"time"
)

const (
	dialTimeout    = 8 * time.Second
	idleTimeout    = 30 * time.Second
	routeTTL       = 5 * time.Minute // after which the host is resolved again
	maxRoutes      = 4               // enough for a shop, its www host and its image hosts
	maxHeaderBytes = 256 << 10
)

// route holds a session's resolved targets and connection for one origin. It uses an http.ClientConn, because an
// http.Transport immediately retries a request when a reused connection fails, which would bypass the permit.
type route struct {
	targets         []netip.AddrPort // the first is the one that last accepted a connection
	resolvedAt      time.Time
	tlsSessionCache tls.ClientSessionCache

	connection *http.ClientConn
	idleTimer  *time.Timer
}

// resolveRoute returns the cached route to the origin of requestURL, or resolves its host and checks the IPs.
func (s *Session) resolveRoute(ctx context.Context, requestURL *url.URL) (*route, error) {
	origin := getOrigin(requestURL)

	cachedRoute := s.routes[origin]
	if cachedRoute != nil && time.Since(cachedRoute.resolvedAt) < routeTTL {
		return cachedRoute, nil
	}

	if cachedRoute != nil || len(s.routes) == maxRoutes {
		s.closeRoutes()
	}

	ips, err := s.client.resolver.LookupIPs(ctx, requestURL.Hostname())
	if err != nil {
		if requestErr, ok := errors.AsType[*RequestError](err); ok {
			requestErr.URL = requestURL
		}

		return nil, err
	}

	targets, err := s.client.selectTargets(requestURL, ips)
	if err != nil {
		return nil, err
	}

	newRoute := &route{targets: targets, resolvedAt: time.Now(), tlsSessionCache: tls.NewLRUClientSessionCache(1)}
	s.routes[origin] = newRoute

	return newRoute, nil
}

func (s *Session) closeRoutes() {
	for _, route := range s.routes {
		route.closeConnection()
	}

	clear(s.routes)
}

// rotateTargets moves the first target to the end.
func (r *route) rotateTargets() { r.targets = append(r.targets[1:], r.targets[0]) }

// tryReuseConnection stops the idle timer, and reports whether the connection of the last request is still open.
func (r *route) tryReuseConnection() bool {
	if r.connection == nil {
		return false
	}

	wasIdle := r.idleTimer.Stop()
	if wasIdle && r.connection.Err() == nil {
		return true
	}

	r.closeConnection()
	return false
}

// startIdleTimer closes the connection after idleTimeout, unless it is reused before.
func (r *route) startIdleTimer() { r.idleTimer.Reset(idleTimeout) }

func (r *route) closeConnection() {
	if r.connection != nil {
		r.idleTimer.Stop()
		_ = r.connection.Close()
		r.connection = nil
	}
}

// openConnection connects to the first target of route, which has passed checkTarget. It resolves no name and uses no
// proxy. HTTP/2 is disabled, because its receive windows would lie outside the memory budget.
func (c *Client) openConnection(ctx context.Context, requestURL *url.URL, route *route) error {
	isConnected := false
	transport := &http.Transport{
		DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
			ctx, cancel := context.WithTimeout(ctx, dialTimeout)
			defer cancel()

			connection, err := c.options.Dial(ctx, "tcp", route.targets[0].String())
			isConnected = err == nil

			return connection, err
		},
		TLSClientConfig: &tls.Config{
			RootCAs:            c.options.RootCAs,
			ClientSessionCache: route.tlsSessionCache,
			NextProtos:         []string{"http/1.1"},
		},
		DisableCompression:     true,
		MaxResponseHeaderBytes: maxHeaderBytes,
	}

	port := strconv.Itoa(int(getPort(requestURL)))

	connection, err := transport.NewClientConn(ctx, requestURL.Scheme, net.JoinHostPort(requestURL.Hostname(), port))
	if err != nil {
		return wrapConnectionError(requestURL, err, isConnected)
	}

	route.connection = connection
	route.idleTimer = time.AfterFunc(idleTimeout, func() { _ = connection.Close() })
	route.idleTimer.Stop()

	return nil
}

// wrapConnectionError classifies err. The TCP connection was established if isConnected is true.
func wrapConnectionError(requestURL *url.URL, err error, isConnected bool) *RequestError {
	host := requestURL.Hostname()
	port := getPort(requestURL)

	if certificateErr, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		requestErr := newRequestError(BadCertificate, requestURL, certificateErr.Err,
			"the certificate of %s %s, so no request was sent; its owner must replace it",
			host, describeCertificateError(certificateErr.Err))

		requestErr.CertificateChain = certificateErr.UnverifiedCertificates

		return requestErr
	}

	if isConnected {
		return newRequestError(TLSHandshakeFailed, requestURL, err,
			"%s answers on port %d, but not with TLS 1.2 or newer; its owner must fix that", host, port)
	}

	return newRequestError(ConnectionFailed, requestURL, err,
		"nothing answers at %s on port %d; check the address, or try again later", host, port)
}

func describeCertificateError(err error) string {
	if _, ok := errors.AsType[x509.HostnameError](err); ok {
		return "is made out to another name"
	}

	if _, ok := errors.AsType[x509.UnknownAuthorityError](err); ok {
		return "is not signed by a known authority, or lacks its intermediate certificate"
	}

	if invalidErr, ok := errors.AsType[x509.CertificateInvalidError](err); ok && invalidErr.Reason == x509.Expired {
		return "has expired or is not yet valid"
	}

	return "is not valid"
}

package fetch

import (
	"context"
	"errors"
	"net"
	"net/http"
	"time"
)

const (
	configuredURLDialTimeout = 30 * time.Second
	configuredURLIdleTimeout = 90 * time.Second
)

// NewHTTPTransport returns a transport that looks up host names at the Resolver's DNS server.
// It enforces no crawl policy and no address guard, so it is only for URLs that the operator configured.
func (r *Resolver) NewHTTPTransport() http.RoundTripper {
	if r.server == "" {
		return http.DefaultTransport
	}

	// Unlike LookupIPs, package net also reads the hosts file, so "localhost" still resolves.
	dialer := &net.Dialer{
		Timeout: configuredURLDialTimeout,
		Resolver: &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return r.dial(ctx, network, r.server)
		}},
	}

	// Package net names the server of resolv.conf in its errors, even though Dial went elsewhere.
	dialHost := func(ctx context.Context, network, address string) (net.Conn, error) {
		connection, err := dialer.DialContext(ctx, network, address)
		if dnsErr, isDNSError := errors.AsType[*net.DNSError](err); isDNSError {
			corrected := *dnsErr
			corrected.Server = r.server

			return nil, &corrected
		}

		return connection, err
	}

	return &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         dialHost,
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: configuredURLDialTimeout,
		IdleConnTimeout:     configuredURLIdleTimeout,
	}
}

// Package server runs an HTTP server with timeouts, connection limits, graceful shutdown and automatic TLS certificates.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"syscall"
	"time"
)

// shutdownTimeout is how long active requests may continue during shutdown. Docker kills a container after ten seconds.
const shutdownTimeout = 5 * time.Second

// ServeFunc serves until ctx is done, and returns nil after a graceful shutdown.
type ServeFunc func(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error

// Listen listens on a TCP address. Its errors for an address in use and for a privileged port include the remedy.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", address)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("cannot listen on %s, since another program does: stop that one, or choose another port", address)
	case errors.Is(err, os.ErrPermission):
		return nil, fmt.Errorf("this user may not listen on %s: choose a port above 1023, or give the program CAP_NET_BIND_SERVICE", address)
	}

	return listener, err
}

// NewServeFunc returns a ServeFunc that serves the listener without adding TLS.
// The proxies are exempt from the per-client connection limit.
func NewServeFunc(proxies []netip.Prefix) ServeFunc {
	return func(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
		return serve(ctx, listener, handler, log, newConnectionLimiter(proxies))
	}
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger, limiter *connectionLimiter) error {
	requestCtx, cancelRequests := context.WithCancel(context.WithoutCancel(ctx))
	defer cancelRequests()

	server := &http.Server{
		Handler:           handler,
		BaseContext:       func(net.Listener) context.Context { return requestCtx },
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       30 * time.Second,
		WriteTimeout:      time.Minute, // a route that needs longer sets its own deadline
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
		ConnState:         limiter.trackState,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}

	serveResult := make(chan error, 1)
	go func() { serveResult <- server.Serve(listener) }()

	select {
	case err := <-serveResult:
		closeErr := server.Close()
		return fmt.Errorf("stopped serving on %s: %w", listener.Addr(), errors.Join(err, closeErr))
	case <-ctx.Done():
	}

	if !tryShutdown(requestCtx, server, shutdownTimeout) {
		// Cancel the remaining requests, and allow them a second to release their leases.
		cancelRequests()
		tryShutdown(context.WithoutCancel(ctx), server, time.Second)
	}

	serveErr := <-serveResult
	_ = server.Close() // can only report that the listener is closed

	if errors.Is(serveErr, http.ErrServerClosed) {
		return nil
	}

	return serveErr
}

func tryShutdown(ctx context.Context, server *http.Server, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()

	return server.Shutdown(ctx) == nil
}

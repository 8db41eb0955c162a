package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/caddyserver/certmagic"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"
	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/config"
)

// WithAutomaticHTTPS wraps serve with TLS. It obtains and renews certificates through ACME, and stores them in the data
// directory. On port 443 it also listens on port 80, for HTTP challenges and redirects.
func WithAutomaticHTTPS(settings *config.Config, serve ServeFunc) ServeFunc {
	return func(ctx context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
		host, port, _ := net.SplitHostPort(listener.Addr().String())
		manager, issuer, stop := newCertificateManager(settings, listener, log)
		defer stop()

		group, ctx := errgroup.WithContext(ctx)
		issuer.DisableHTTPChallenge = port != "443"
		if !issuer.DisableHTTPChallenge {
			httpListener, err := Listen(ctx, net.JoinHostPort(host, "80"))
			if err != nil {
				return err
			}

			redirectHandler := newHTTPSRedirectHandler(settings.HostNames())
			group.Go(func() error {
				return serve(ctx, httpListener, issuer.HTTPChallengeHandler(redirectHandler), log)
			})
		}

		tlsConfig := manager.TLSConfig()
		tlsConfig.NextProtos = append([]string{"h2", "http/1.1"}, tlsConfig.NextProtos...)
		group.Go(func() error { return serve(ctx, tls.NewListener(listener, tlsConfig), handler, log) })

		group.Go(func() error {
			if err := manager.ManageAsync(ctx, settings.HostNames()); err != nil {
				return fmt.Errorf("manage certificates for %v: %w", settings.HostNames(), err)
			}

			return nil
		})

		return group.Wait()
	}
}

func newCertificateManager(
	settings *config.Config, listener net.Listener, log *slog.Logger,
) (manager *certmagic.Config, issuer *certmagic.ACMEIssuer, stop func()) {
	logger := newCertificateLogger(log)
	cache := certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert: func(certmagic.Certificate) (*certmagic.Config, error) { return manager, nil },
		Logger:           logger,
	})

	manager = certmagic.New(cache, certmagic.Config{
		Storage: &certmagic.FileStorage{Path: filepath.Join(settings.DataDirectory, "certificates")},
		Logger:  logger,
	})

	listenAddr := listener.Addr().(*net.TCPAddr)
	issuer = certmagic.NewACMEIssuer(manager, certmagic.ACMEIssuer{
		CA:     cmp.Or(settings.ACMEDirectoryURL, certmagic.LetsEncryptProductionCA),
		Email:  settings.ContactEmail,
		Agreed: true,
		Logger: logger,

		// CertMagic finds this port in use, and leaves the TLS-ALPN challenge to our listener.
		ListenHost:     listenAddr.IP.String(),
		AltTLSALPNPort: listenAddr.Port,
	})

	manager.Issuers = []certmagic.Issuer{issuer}
	return manager, issuer, cache.Stop
}

// newCertificateLogger returns a zap logger that forwards CertMagic's warnings and errors to log.
func newCertificateLogger(log *slog.Logger) *zap.Logger {
	handler := log.With("work", "certificates").Handler()
	writer := slog.NewLogLogger(handler, slog.LevelWarn).Writer()
	encoder := zapcore.NewConsoleEncoder(zapcore.EncoderConfig{MessageKey: "message"})

	return zap.New(zapcore.NewCore(encoder, zapcore.AddSync(writer), zap.WarnLevel))
}

// newHTTPSRedirectHandler redirects to HTTPS. A Host header that is not in hosts is replaced with the first of them.
func newHTTPSRedirectHandler(hosts []string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		target := url.URL{Scheme: "https", Host: hosts[0], Path: r.URL.Path, RawPath: r.URL.RawPath, RawQuery: r.URL.RawQuery}
		if requestedHost := strings.ToLower(strings.TrimSuffix(r.Host, ":80")); slices.Contains(hosts, requestedHost) {
			target.Host = requestedHost
		}

		http.Redirect(w, r, target.String(), http.StatusPermanentRedirect)
	})
}

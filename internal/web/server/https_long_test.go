//go:build long && linux

package server

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

// startACMEServer starts Pebble, the test server of Let's Encrypt, which validates names on the given loopback port.
func startACMEServer(t *testing.T, port int, names []string) (directoryURL string, roots *x509.CertPool) {
	web, err := fakeweb.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(web.Close)

	for _, name := range names {
		web.DNS.Set(name, "A", "127.0.0.1")
	}

	t.Setenv("PEBBLE_VA_NOSLEEP", "1")
	t.Setenv("PEBBLE_WFE_NONCEREJECT", "0")
	discardLogger := log.New(io.Discard, "", 0)
	store := db.NewMemoryStore()
	authority := ca.New(discardLogger, store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {}})
	validator := va.New(discardLogger, port, port, false, web.DNS.Addr(), store)
	frontEnd := wfe.New(discardLogger, store, validator, authority, []string{"pebble.test"}, false, false, 1, 1)
	acme := httptest.NewTLSServer(frontEnd.Handler())
	t.Cleanup(acme.Close)

	rootsPath := filepath.Join(t.TempDir(), "roots.pem")
	certificatePEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: acme.Certificate().Raw})
	if err := os.WriteFile(rootsPath, certificatePEM, 0o600); err != nil {
		t.Fatal(err)
	}

	t.Setenv("SSL_CERT_FILE", rootsPath)
	roots = x509.NewCertPool()
	roots.AddCert(authority.GetRootCert(0).Cert)

	return acme.URL + wfe.DirectoryPath, roots
}

func TestCertificateIsIssuedForEveryHost(t *testing.T) {
	listener, err := Listen(t.Context(), "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}

	settings := &config.Config{
		DataDirectory: t.TempDir(),
		PublicURL:     "https://all.test",
		ContactEmail:  "operator@all.test",
		Collections:   []config.Collection{{Host: "tea.test"}},
	}

	var roots *x509.CertPool
	settings.ACMEDirectoryURL, roots = startACMEServer(t, listener.Addr().(*net.TCPAddr).Port, settings.HostNames())
	ctx, stop := context.WithTimeout(t.Context(), 3*time.Minute)
	serveResult := make(chan error)

	go func() {
		serveHTTPS := WithAutomaticHTTPS(settings, NewServeFunc(nil))
		serveResult <- serveHTTPS(ctx, listener, http.NotFoundHandler(), slog.New(slog.NewTextHandler(t.Output(), nil)))
	}()

	for _, name := range []string{"all.test", "tea.test"} {
		client := http.Client{Transport: &http.Transport{ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{ServerName: name, RootCAs: roots}}}
		serverURL := "https://" + listener.Addr().String()

		response, err := client.Get(serverURL)
		for err != nil && ctx.Err() == nil {
			time.Sleep(500 * time.Millisecond)
			response, err = client.Get(serverURL)
		}

		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}

		response.Body.Close()
		if response.ProtoMajor != 2 {
			t.Errorf("%s: got protocol %s, expected HTTP/2", name, response.Proto)
		}

		client.CloseIdleConnections()
	}

	stop()
	if err := <-serveResult; err != nil {
		t.Errorf("shutdown returned %v, expected nil", err)
	}
}

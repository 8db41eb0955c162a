package notify_test

import (
	"crypto/tls"
	"encoding/pem"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/notify/notifytest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// The system's root certificates are loaded once, so this must stay the package's only test with TLS.
func TestSMTPOverTLSVerifiesHostname(t *testing.T) {
	certificateSource := httptest.NewTLSServer(nil)
	rootsPath := filepath.Join(t.TempDir(), "roots.pem")
	certificateSource.Close()
	f := newFixture(t, storetest.NewSQLite(t))

	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateSource.Certificate().Raw})
	f.requireNoError(os.WriteFile(rootsPath, certificate, 0o600))
	t.Setenv("SSL_CERT_FILE", rootsPath)

	for _, tlsMode := range []string{config.StartTLS, config.ImplicitTLS} {
		server := notifytest.StartTLSServer(t, tlsMode, &tls.Config{Certificates: certificateSource.TLS.Certificates})
		f.settings.Mail = server.Config
		f.requireNoError(f.enqueueEmail("ann@example.org", notify.Message{DeduplicationKey: tlsMode}))
		f.deliverAfter(0)

		if len(server.DrainInbox()) != 1 {
			t.Errorf("%s: expected one email", tlsMode)
		}

		f.settings.Mail.Host = "localhost"
		if f.CheckSMTPConnection(t.Context()) == nil {
			t.Errorf("%s: a certificate for another name was accepted", tlsMode)
		}
	}
}

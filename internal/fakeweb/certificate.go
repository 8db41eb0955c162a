package fakeweb

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"time"
)

// CertificateOptions selects the defects of a site's certificate. The zero value selects a certificate that is valid
// from 1990 to 2099, and thus also under the clock of a synctest bubble, which starts in 2000.
type CertificateOptions struct {
	Expired    bool
	WrongName  bool
	SelfSigned bool
	// NotAfter, if set, is the expiry time.
	NotAfter time.Time
}

func startOfYear(year int) time.Time { return time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC) }

// A certificateAuthority issues leaf certificates. They share one key, so issuing one costs a single signature.
type certificateAuthority struct {
	root             *x509.Certificate
	rootKey, leafKey *ecdsa.PrivateKey
}

func newCertificateAuthority() *certificateAuthority {
	rootKey := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "Fake Web Root"},
		NotBefore:             startOfYear(1990),
		NotAfter:              startOfYear(2100),
		IsCA:                  true,
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageCertSign,
	}

	rootDER := must(x509.CreateCertificate(rand.Reader, template, template, rootKey.Public(), rootKey))
	return &certificateAuthority{
		root:    must(x509.ParseCertificate(rootDER)),
		rootKey: rootKey,
		leafKey: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)),
	}
}

func (a *certificateAuthority) newCertPool() *x509.CertPool {
	pool := x509.NewCertPool()
	pool.AddCert(a.root)

	return pool
}

func (a *certificateAuthority) encodeRootPEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.root.Raw})
}

func (a *certificateAuthority) issueCertificate(hostnames []string, options CertificateOptions) *tls.Certificate {
	if options.WrongName {
		hostnames = []string{"somebody-else.example"}
	}

	if options.Expired {
		options.NotAfter = startOfYear(1999)
	}

	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: hostnames[0]},
		DNSNames:    hostnames,
		NotBefore:   startOfYear(1990),
		NotAfter:    cmp.Or(options.NotAfter, startOfYear(2099)),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}

	issuer := a.root
	issuerKey := a.rootKey

	if options.SelfSigned {
		issuer = template
		issuerKey = a.leafKey
	}

	leaf := must(x509.CreateCertificate(rand.Reader, template, issuer, a.leafKey.Public(), issuerKey))
	return &tls.Certificate{Certificate: [][]byte{leaf}, PrivateKey: a.leafKey}
}

package rules

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"slices"
	"strings"
	"time"
)

const (
	day                  = 24 * time.Hour
	renewalWarningWindow = 14 * day
	// maxShortLivedValidity is the CA/Browser Forum's limit for short-lived certificates, which are renewed every few days.
	// Their warning window is a quarter of their lifetime.
	maxShortLivedValidity = 7 * day
)

const renewAdvice = "Get a new certificate, and have it renewed automatically. On a hosted platform, ask its support. With certbot:"

func formatCertbotCommand(host string) string { return "certbot run -d " + host }

func formatIssuer(certificate *x509.Certificate) string {
	organization := strings.Join(certificate.Issuer.Organization, ", ")
	return QuoteText(cmp.Or(organization, certificate.Issuer.CommonName))
}

func formatTimestamp(timestamp time.Time) string {
	return timestamp.UTC().Format("2006-01-02 15:04 UTC")
}

// EvaluateCertificate evaluates a certificate that passed verification for host.
func EvaluateCertificate(host string, leaf *x509.Certificate, now time.Time) Finding {
	finding := NewFinding(Pass, "The certificate fits %s, comes from %s by a trusted chain, and is valid until %s.",
		host, formatIssuer(leaf), formatTimestamp(leaf.NotAfter))

	warningWindow := renewalWarningWindow
	if lifetime := leaf.NotAfter.Sub(leaf.NotBefore); lifetime <= maxShortLivedValidity {
		warningWindow = lifetime / 4
	}

	remaining := leaf.NotAfter.Sub(now)
	if remaining >= warningWindow {
		return finding
	}

	remainingDays := int(max(remaining, 0)/day) + 1
	return finding.withViolation(Warn, "It expires within %s.", FormatCount(remainingDays, "day", "days")).
		WithAdvice(renewAdvice, formatCertbotCommand(host))
}

// EvaluateRejectedCertificate lists the reasons why chain failed verification with the error cause.
func EvaluateRejectedCertificate(host string, chain []*x509.Certificate, cause error, now time.Time) Finding {
	finding := NewFinding(Fail, "The certificate of %s was rejected, so no request was sent over it.", host).
		WithAdvice(renewAdvice, formatCertbotCommand(host))
	leaf := chain[0]

	if leaf.VerifyHostname(host) != nil {
		finding = finding.WithEvidence("It is made out to another name: %s.", cmp.Or(FormatList(leaf.DNSNames), "it lists none"))
	}

	if now.After(leaf.NotAfter) {
		finding = finding.WithEvidence("It expired on %s.", formatTimestamp(leaf.NotAfter))
	} else if now.Before(leaf.NotBefore) {
		finding = finding.WithEvidence("It is not valid before %s.", formatTimestamp(leaf.NotBefore))
	}

	_, isUnknownIssuer := errors.AsType[x509.UnknownAuthorityError](cause)
	switch {
	case slices.Equal(leaf.RawIssuer, leaf.RawSubject):
		return finding.WithEvidence("It is self-signed, and not issued by a trusted authority.")
	case isUnknownIssuer && len(chain) == 1:
		return finding.WithEvidence("Its issuer %s is unknown, and the server sends no intermediate certificate.", formatIssuer(leaf)).
			WithAdvice("Serve the whole chain. With certbot's files in nginx:", "ssl_certificate /etc/letsencrypt/live/"+host+"/fullchain.pem;")
	case isUnknownIssuer:
		return finding.WithEvidence("Its chain from %s leads to no trusted authority.", formatIssuer(leaf))
	case len(finding.EvidenceLines()) == 1: // no specific reason was found
		return finding.WithEvidence("Its chain is not valid: %v.", cause)
	}

	return finding
}

// AddTLSAdvice returns finding with advice on protocol versions.
func AddTLSAdvice(finding Finding) Finding {
	return finding.WithAdvice("Turn on TLS 1.3, and nothing older than 1.2. In nginx:", "ssl_protocols TLSv1.2 TLSv1.3;")
}

// EvaluateTLSVersion evaluates the negotiated version, which is the newest that the server supports.
func EvaluateTLSVersion(host string, connection *tls.ConnectionState) Finding {
	version := tls.VersionName(connection.Version)
	cipherSuite := tls.CipherSuiteName(connection.CipherSuite)
	finding := NewFinding(Pass, "%s speaks %s, with %s.", host, version, cipherSuite)

	if connection.Version < tls.VersionTLS13 {
		return AddTLSAdvice(finding.withViolation(Warn, "It does not offer TLS 1.3."))
	}

	return finding
}

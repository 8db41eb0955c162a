package config

import (
	"cmp"
	"errors"
	"math"
	"net/mail"
	"net/netip"
	"slices"
	"strings"
)

// The values of Mail.TLSMode.
const (
	StartTLS    = "starttls"
	ImplicitTLS = "implicit"
	NoTLS       = "none"
)

// The mail submission ports of RFC 8314.
const (
	startTLSPort    = 587
	implicitTLSPort = 465
)

// Mail configures the SMTP server for outgoing mail.
type Mail struct {
	Host     string `toml:"host"` // empty disables mail
	Port     int    `toml:"port"`
	TLSMode  string `toml:"tls"`
	User     string `toml:"user"`
	Password string `toml:"password"`
	From     string `toml:"from"`
}

func (c *Config) validateMail() error {
	if c.Mail == (Mail{}) {
		return nil
	}

	if c.Mail.Host == "" {
		return errors.New("mail.host: required if any other mail setting is set")
	}

	c.Mail.applyDefaults()

	var errs errorList
	errs.add(c.Mail.validate())

	if c.PublicURL == "" {
		errs.addf("mail: set public_url, because emails link to the confirmation and unsubscribe pages")
	}

	return errs.join()
}

func (m *Mail) applyDefaults() {
	m.Port = cmp.Or(m.Port, startTLSPort)

	switch {
	case m.TLSMode != "":
		m.TLSMode = strings.ToLower(m.TLSMode)
	case m.Port == implicitTLSPort:
		m.TLSMode = ImplicitTLS
	case m.isLoopback():
		m.TLSMode = NoTLS
	default:
		m.TLSMode = StartTLS
	}
}

func (m *Mail) isLoopback() bool {
	ip, err := netip.ParseAddr(m.Host)

	return m.Host == "localhost" || err == nil && ip.IsLoopback()
}

func (m *Mail) validate() error {
	var errs errorList

	_, err := netip.ParseAddr(m.Host)
	if err != nil && strings.ContainsAny(m.Host, ":/@ ") {
		errs.addf("mail.host: expected only a host name; set the port in mail.port")
	}

	if m.Port <= 0 || m.Port > math.MaxUint16 {
		errs.addf("mail.port: invalid port %d", m.Port)
	}

	if !slices.Contains([]string{StartTLS, ImplicitTLS, NoTLS}, m.TLSMode) {
		errs.addf("mail.tls must be %q, %q or %q, got %q", StartTLS, ImplicitTLS, NoTLS, m.TLSMode)
	}

	if (m.User == "") != (m.Password == "") {
		errs.addf("mail: set both user and password, or neither; every command needs the password, in the file or in SHOPWREN_MAIL_PASSWORD")
	}

	if m.User != "" && m.TLSMode == NoTLS && !m.isLoopback() {
		errs.addf("mail.tls: TLS is required to send a password to a remote host")
	}

	if _, err := mail.ParseAddress(m.From); err != nil {
		errs.addf(`mail.from: invalid sender %q, expected a value such as "Prices <alerts@prices.example>"`, m.From)
	}

	return errs.join()
}

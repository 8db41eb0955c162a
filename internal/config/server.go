package config

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// DefaultListenAddr accepts only loopback connections.
const DefaultListenAddr = "127.0.0.1:8080"

const minSecretLength = 12

// Server configures the listeners and credentials of the serve and work commands.
type Server struct {
	Listen string `toml:"listen"`
	// HTTPS enables automatic certificates for the public URL and the collections' hosts.
	HTTPS             bool   `toml:"https"`
	ACMEDirectoryURL  string `toml:"acme_directory"` // empty for Let's Encrypt
	MetricsListenAddr string `toml:"metrics_listen"`
	MetricsToken      string `toml:"metrics_token"`
	OperatorPassword  string `toml:"operator_password"`
}

// ListenAddr returns the address on which pages are served.
func (s Server) ListenAddr() string {
	if s.HTTPS {
		return cmp.Or(s.Listen, ":443")
	}

	return cmp.Or(s.Listen, DefaultListenAddr)
}

// HostNames returns the distinct host names of this installation, starting with that of the public URL.
func (c *Config) HostNames() []string {
	var names []string

	publicURL, err := url.Parse(c.PublicURL)
	if err == nil && publicURL.Hostname() != "" {
		names = append(names, publicURL.Hostname())
	}

	for _, collection := range c.Collections {
		if collection.Host != "" && !slices.Contains(names, collection.Host) {
			names = append(names, collection.Host)
		}
	}

	return names
}

// CanCrawl reports whether the crawler may request any site. Public sites require a contact email.
func (c *Config) CanCrawl() bool {
	return c.ContactEmail != "" || len(c.AllowedNetworks) > 0
}

func (c *Config) validateServer() error {
	var errs errorList
	errs.add(validateListenAddr("listen", c.Listen))
	errs.add(validateListenAddr("metrics_listen", c.MetricsListenAddr))

	if c.HTTPS && !strings.HasPrefix(c.PublicURL, "https://") {
		errs.addf("https: set public_url to the https:// URL that needs a certificate")
	}

	if c.MetricsListenAddr != "" && c.MetricsToken == "" && !isPrivateListenAddr(c.MetricsListenAddr) {
		errs.addf("metrics_listen: %q may be publicly reachable; use a loopback or private IP address, such as 127.0.0.1:9090, "+
			"or set metrics_token", c.MetricsListenAddr)
	}

	errs.add(validateSecret("metrics_token", c.MetricsToken))
	errs.add(validateSecret("operator_password", c.OperatorPassword))

	return errs.join()
}

func validateListenAddr(setting, listenAddr string) error {
	if listenAddr == "" {
		return nil
	}

	// A malformed address yields an empty port, which ParseUint rejects.
	_, port, _ := net.SplitHostPort(listenAddr)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf("%s: %q is not of the form HOST:PORT, such as %s", setting, listenAddr, DefaultListenAddr)
	}

	return nil
}

func isPrivateListenAddr(listenAddr string) bool {
	host, _, _ := net.SplitHostPort(listenAddr)
	ip, _ := netip.ParseAddr(host)

	return host == "localhost" || ip.IsLoopback() || ip.IsPrivate()
}

func validateSecret(setting, secret string) error {
	if secret != "" && len(secret) < minSecretLength {
		return fmt.Errorf("%s: must have at least %d characters, to resist guessing", setting, minSecretLength)
	}

	return nil
}

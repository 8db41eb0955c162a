// Package config defines, reads and validates the operator's settings.
// A flag overrides a SHOPWREN_* environment variable, which overrides the TOML file.
package config

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/locale"
)

const (
	defaultRequestsPerMinute = 300
	dnsPort                  = 53
)

// Config holds all settings.
type Config struct {
	DataDirectory   string   `toml:"data"`
	DatabaseURL     string   `toml:"db"`
	PublicURL       string   `toml:"public_url"`
	ContactEmail    string   `toml:"contact"`
	AllowedNetworks []string `toml:"allow_net"`
	Resolver        string   `toml:"resolver"`
	RateLimit       int      `toml:"rate_limit"` // requests per minute and client; 0 disables the limit
	JSON            bool     `toml:"json"`

	Server

	Bot        Bot        `toml:"bot"`
	Retention  Retention  `toml:"retention"`
	Images     Images     `toml:"images"`
	Assessment Assessment `toml:"assess"`
	Web        Web        `toml:"web"`
	Mail       Mail       `toml:"mail"`

	MessageFiles map[string]string `toml:"messages"` // paths by language

	Channels []Channel `toml:"channel"`
	Alerts   []Alert   `toml:"alert"`

	Brands      []Brand                 `toml:"brand"`
	Synonyms    []Synonym               `toml:"synonym"`
	Vocabulary  []title.Definition      `toml:"vocabulary"`
	Collections []Collection            `toml:"collection"`
	Shops       map[string]ShopSettings `toml:"shop"` // by shop name

	hasFile          bool
	messageOverrides *locale.Overrides
}

// Default returns the settings that apply without flags, environment variables or a file.
func Default() Config {
	return Config{
		DataDirectory: findDefaultDataDirectory(),
		RateLimit:     defaultRequestsPerMinute,
		Retention:     newDefaultRetention(),
		Images:        Images{DiskBudget: ByteSize{Bytes: defaultImageBudgetBytes}},
		Bot:           newDefaultBot(),
	}
}

// findDefaultDataDirectory returns an empty string if the user has no home directory.
func findDefaultDataDirectory() string {
	dataHome := os.Getenv("XDG_DATA_HOME")
	if filepath.IsAbs(dataHome) {
		return filepath.Join(dataHome, "shopwren")
	}

	getBaseDirectory := os.UserHomeDir
	relativePath := ".local/share/shopwren"

	if runtime.GOOS == "darwin" || runtime.GOOS == "windows" {
		getBaseDirectory = os.UserConfigDir
		relativePath = "shopwren"
	}

	baseDirectory, err := getBaseDirectory()
	if err != nil {
		return ""
	}

	return filepath.Join(baseDirectory, relativePath)
}

// ParseAllowedNetworks returns the non-public IP ranges to which the crawler may connect.
func (c *Config) ParseAllowedNetworks() ([]netip.Prefix, error) {
	return parseIPRanges("allow-net", c.AllowedNetworks)
}

// Validate normalizes the settings in place, and returns an error that lists every invalid one.
func (c *Config) Validate() error {
	var errs errorList
	errs.add(c.validateStorage())
	errs.add(c.validatePublicURL())
	errs.add(validateEmail("contact", c.ContactEmail))

	_, err := c.ParseAllowedNetworks()
	errs.add(err)
	errs.add(c.validateResolver())

	if c.RateLimit < 0 {
		errs.addf("rate-limit: got %d, expected requests per minute, or 0 for no limit", c.RateLimit)
	}

	errs.add(c.Bot.validate())
	errs.add(c.validateServer())
	errs.add(c.Retention.validate())
	errs.add(c.Assessment.validate())
	errs.add(c.validateBrands())
	errs.add(c.loadMessageFiles())
	errs.add(c.validateCollections())
	errs.add(c.validateShopSettings())
	errs.add(c.validateSynonyms())
	errs.add(c.validateVocabulary())
	errs.add(c.validateWeb())
	errs.add(c.validateMail())
	errs.add(c.validateAlerts())
	errs.add(c.validateChannels())

	return errs.join()
}

// validateStorage never quotes the database URL in an error, because it may contain a password.
func (c *Config) validateStorage() error {
	var errs errorList
	if c.DataDirectory == "" {
		errs.addf("data: this user has no home directory, so specify a directory with --data")
	}

	isPostgresURL := strings.HasPrefix(c.DatabaseURL, "postgres://") || strings.HasPrefix(c.DatabaseURL, "postgresql://")
	if c.DatabaseURL != "" && !isPostgresURL {
		errs.addf("db: expected a URL that starts with postgres://; omit it to use SQLite in the data directory")
	}

	return errs.join()
}

func (c *Config) validatePublicURL() error {
	if c.PublicURL == "" {
		return nil
	}

	publicURL, err := url.Parse(strings.TrimRight(c.PublicURL, "/"))
	if err != nil || !isOrigin(publicURL) {
		return errors.New("public-url: expected scheme and host only, such as https://prices.example, " +
			"because the key directory is served at the root of a host")
	}

	c.PublicURL = publicURL.Scheme + "://" + strings.ToLower(publicURL.Host)

	return nil
}

// isOrigin reports whether u consists of only an HTTP scheme, a host and an optional port.
func isOrigin(u *url.URL) bool {
	hasOtherParts := u.Path != "" || u.RawQuery != "" || u.Fragment != ""

	return isAbsoluteHTTPURL(u) && isHeaderSafe(u.Host) && !hasOtherParts
}

func (c *Config) validateResolver() error {
	if c.Resolver == "" {
		return nil
	}

	ip, err := netip.ParseAddr(c.Resolver)
	if err == nil {
		c.Resolver = netip.AddrPortFrom(ip, dnsPort).String()
	}

	_, port, err := net.SplitHostPort(c.Resolver)
	if err != nil || port == "" {
		return fmt.Errorf("resolver: %q is not of the form HOST:PORT", c.Resolver)
	}

	return nil
}

package model

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
)

// Hosts with underscores exist on the web, although DNS forbids them as host names.
var idnaProfile = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.BidiRule(), idna.VerifyDNSLength(true))

// ShopURL is a parsed reference to a shop.
type ShopURL struct {
	Name string   // the host in lowercase ASCII, without "www."
	URL  *url.URL // the input without credentials and fragment; a bare host name gets the scheme https

	// IsBareName is true if the input was only the name, without a scheme, "www.", a port or a path.
	IsBareName bool
}

// Origin returns the scheme, host and port of the URL.
func (u ShopURL) Origin() string { return u.URL.Scheme + "://" + u.URL.Host }

// MaxURLBytes is the maximum length of a URL that is stored or fetched.
const MaxURLBytes = 8 << 10

// ParseShopURL parses a bare host name or any URL on a shop's site. Its error messages are shown to visitors.
func ParseShopURL(input string) (ShopURL, error) {
	text := strings.TrimSpace(input)
	if len(text) > MaxURLBytes {
		return ShopURL{}, fmt.Errorf("%.60q… is longer than 8 KiB", text)
	}

	scheme, _, hasScheme := strings.Cut(text, "://")
	hasScheme = hasScheme && !strings.ContainsAny(scheme, "/?#")

	if !hasScheme {
		text = "https://" + strings.TrimPrefix(text, "//")

		withScheme, err := url.Parse(text)
		if err == nil && withScheme.User != nil {
			return ShopURL{}, fmt.Errorf("%q looks like an e-mail address; give the shop's name, such as shop.example", input)
		}
	}

	parsed, err := url.Parse(text)
	if err != nil {
		return ShopURL{}, fmt.Errorf("%q is neither a host name nor a URL", input)
	}

	if parsed.Scheme != "https" && parsed.Scheme != "http" {
		return ShopURL{}, fmt.Errorf("%q is no web address: it must start with https:// or http://", input)
	}

	host, err := CanonicalizeHost(parsed.Hostname())
	if err != nil {
		return ShopURL{}, fmt.Errorf("%q names no shop: %w", input, err)
	}

	name := DeriveShopName(host)
	isBareName := !hasScheme && host == name && parsed.Port() == "" && parsed.Path == ""

	parsed.Host = joinHostPort(host, parsed.Port(), parsed.Scheme)
	parsed.User = nil
	parsed.Fragment = ""
	parsed.RawFragment = ""

	return ShopURL{Name: name, URL: parsed, IsBareName: isBareName}, nil
}

func joinHostPort(host, port, scheme string) string {
	isDefault := port == "" || port == "443" && scheme == "https" || port == "80" && scheme == "http"
	if isDefault {
		return strings.TrimSuffix(net.JoinHostPort(host, ""), ":")
	}

	return net.JoinHostPort(host, port)
}

// CanonicalizeHost returns the canonical form of a host name or IP address: lowercase ASCII without a trailing dot.
func CanonicalizeHost(host string) (string, error) {
	if ip, err := netip.ParseAddr(host); err == nil && ip.Zone() == "" {
		return ip.Unmap().String(), nil
	}

	ascii, err := idnaProfile.ToASCII(strings.TrimSuffix(host, "."))

	// Package idna also encodes invalid UTF-8, to a name that it later rejects.
	if err != nil || !utf8.ValidString(host) || strings.ContainsFunc(ascii, isInvalidHostRune) {
		return "", fmt.Errorf("%q is no valid host name", host)
	}

	lastDot := strings.LastIndexByte(ascii, '.')
	if lastDot < 0 || strings.Trim(ascii[lastDot+1:], "0123456789") == "" {
		return "", fmt.Errorf("%q lacks an ending such as .com", host)
	}

	return ascii, nil
}

func isInvalidHostRune(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '-' && r != '.' && r != '_'
}

// DeriveShopName returns the name of the shop that a canonical host belongs to. Data, claims and opt-outs are per shop.
func DeriveShopName(host string) string {
	name, hasPrefix := strings.CutPrefix(host, "www.")
	if hasPrefix && strings.Contains(name, ".") {
		return name
	}

	return host
}

// DeriveSite returns the registrable domain of a canonical host, or the IP address itself.
// Request delays apply per site.
func DeriveSite(host string) string {
	if _, err := netip.ParseAddr(host); err == nil {
		return host
	}

	shopName := DeriveShopName(host)

	site, err := publicsuffix.EffectiveTLDPlusOne(shopName)
	if err != nil {
		return shopName
	}

	return site
}

// IsURLOfShop reports whether pageURL belongs to the shop named shopName.
func IsURLOfShop(shopName string, pageURL *url.URL) bool {
	host, err := CanonicalizeHost(pageURL.Hostname())
	return err == nil && DeriveShopName(host) == shopName
}

// RedactedPath stands for a path and query that may contain a secret.
const RedactedPath = "/(redacted)"

// RedactURL returns the origin of secretURL with RedactedPath.
func RedactURL(secretURL *url.URL) *url.URL {
	return &url.URL{Scheme: secretURL.Scheme, Host: secretURL.Host, Path: RedactedPath, RawPath: RedactedPath}
}

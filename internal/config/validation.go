package config

import (
	"errors"
	"fmt"
	"net/mail"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
)

// errorList collects validation errors, so that all invalid settings are reported at once.
type errorList []error

// add appends err unless it is nil.
func (l *errorList) add(err error) {
	if err != nil {
		*l = append(*l, err)
	}
}

// addf appends a formatted error.
func (l *errorList) addf(format string, args ...any) {
	l.add(fmt.Errorf(format, args...))
}

// join returns all errors as one, or nil if there is none.
func (l *errorList) join() error {
	return errors.Join(*l...)
}

// parseIPRanges parses CIDR ranges and single IP addresses. setting is the name used in the error.
func parseIPRanges(setting string, values []string) ([]netip.Prefix, error) {
	var ranges []netip.Prefix
	for _, value := range values {
		prefix, err := parseIPRange(value)
		if err != nil {
			return nil, fmt.Errorf("%s: invalid IP range %q, expected a value such as 127.0.0.0/8", setting, value)
		}

		ranges = append(ranges, prefix.Masked())
	}

	return ranges, nil
}

func parseIPRange(value string) (netip.Prefix, error) {
	ip, err := netip.ParseAddr(value)
	if err == nil {
		return ip.Prefix(ip.BitLen())
	}

	return netip.ParsePrefix(strings.TrimSpace(value))
}

// validateEmail accepts an empty string, or a bare email address that is safe in an HTTP header.
func validateEmail(setting, email string) error {
	if email == "" {
		return nil
	}

	parsed, err := mail.ParseAddress(email)
	if err != nil || parsed.Address != email || !isHeaderSafe(email) {
		return fmt.Errorf("%s: invalid email address %q, expected a bare address such as bot@prices.example", setting, email)
	}

	return nil
}

// isHeaderSafe reports whether text is printable ASCII that needs no escaping in a header value or comment.
func isHeaderSafe(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		return r <= ' ' || r > '~' || strings.ContainsRune(`()"\;`, r)
	})
}

func isHTTPURL(rawURL string) bool {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return false
	}

	return parsed.Hostname() != "" && (parsed.Scheme == "https" || parsed.Scheme == "http")
}

// identifierPattern matches the names of alerts and channels. It is also ntfy's pattern for a topic name.
var identifierPattern = regexp.MustCompile(`^[A-Za-z0-9_-]{1,64}$`)

func validateIdentifier(name string) error {
	if !identifierPattern.MatchString(name) {
		return errors.New("name must be 1 to 64 letters, digits, hyphens or underscores")
	}

	return nil
}

package notify

import (
	"net/mail"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"

	"github.com/shopwren/shopwren/internal/apperr"
)

// maxEmailBytes follows from the path limit in RFC 5321, section 4.5.3.1.3.
const maxEmailBytes = 254

// ParseEmail returns the canonical form of an email address from user input, or apperr.Invalid.
func ParseEmail(input string) (string, error) {
	email, ok := normalizeEmail(input)
	if !ok {
		return "", apperr.Invalid.Errorf("that is no e-mail address such as name@example.org")
	}

	return email, nil
}

func normalizeEmail(input string) (string, bool) {
	localPart, domain, _ := strings.Cut(strings.TrimSpace(input), "@")
	if !utf8.ValidString(input) || strings.ContainsFunc(localPart, isForbiddenInLocalPart) {
		return "", false
	}

	domain, err := idna.Lookup.ToASCII(domain)
	if err != nil || !strings.Contains(domain, ".") {
		return "", false
	}

	email := strings.ToLower(localPart) + "@" + domain

	parsed, err := mail.ParseAddress(email)
	if err != nil || parsed.Address != email || len(email) > maxEmailBytes {
		return "", false
	}

	return email, true
}

// isForbiddenInLocalPart excludes quotes, % and !, which allow many spellings of one mailbox or a route to another.
func isForbiddenInLocalPart(r rune) bool {
	return r <= ' ' || r > '~' || strings.ContainsRune(`"%!`, r)
}

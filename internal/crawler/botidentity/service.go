// Package botidentity lets site owners verify the crawler. It publishes the crawler's keys, IP ranges and contacts,
// rotates the keys, and determines whether an observed request came from the crawler.
package botidentity

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

// SecurityTxtPath is the URL path of a site's security contact (RFC 9116).
const SecurityTxtPath = "/.well-known/security.txt"

const (
	securityTxtValidityMonths = 6
	syncTokenBytes            = 8
)

// Store holds the signing keys and the request log.
type Store interface {
	GetOrCreateSigningKeys(ctx context.Context, newSeed func() []byte) ([]crawlerstore.SigningKey, error)
	RotateSigningKey(ctx context.Context, seed []byte, activeFrom, retireOthersAt time.Time) error
	ListLoggedRequests(ctx context.Context, filter crawlerstore.RequestFilter) ([]crawlerstore.LoggedRequest, error)
	GetRequestLogCompleteSince(ctx context.Context) (time.Time, error)
}

// Service provides the identity of one installation's crawler.
type Service struct {
	Store  Store
	Sites  SiteStore
	Clock  fetch.Clock
	Client *fetch.Client
	Config *config.Config
}

// Contacts holds the operator's email addresses. Each may be empty.
type Contacts struct{ Questions, Privacy, Abuse string }

// Contacts returns the configured contacts, each of which defaults to the general one.
func (s *Service) Contacts() Contacts {
	generalEmail := s.Config.ContactEmail

	return Contacts{
		Questions: generalEmail,
		Privacy:   cmp.Or(s.Config.Bot.PrivacyContact, generalEmail),
		Abuse:     cmp.Or(s.Config.Bot.AbuseContact, generalEmail),
	}
}

// IPRangeList has the JSON format in which search engines publish their crawlers' IP ranges.
type IPRangeList struct {
	SyncToken    string          `json:"synctoken"`
	CreationTime time.Time       `json:"creationTime"`
	Prefixes     []ipPrefixEntry `json:"prefixes"`
}

type ipPrefixEntry struct {
	IPv4 netip.Prefix `json:"ipv4Prefix,omitzero"`
	IPv6 netip.Prefix `json:"ipv6Prefix,omitzero"`
}

// BuildIPRangeList returns exactly the configured IP ranges. Its SyncToken changes when they do.
func (s *Service) BuildIPRangeList() (IPRangeList, error) {
	ranges, err := s.Config.Bot.ParseIPRanges()
	if err != nil {
		return IPRangeList{}, err
	}

	entries := make([]ipPrefixEntry, len(ranges))
	for i, prefix := range ranges {
		if prefix.Addr().Is4() {
			entries[i].IPv4 = prefix
		} else {
			entries[i].IPv6 = prefix
		}
	}

	digest := sha256.Sum256(fmt.Append(nil, ranges))

	return IPRangeList{
		SyncToken:    hex.EncodeToString(digest[:syncTokenBytes]),
		CreationTime: s.Clock.Now().UTC().Truncate(time.Second),
		Prefixes:     entries,
	}, nil
}

// BuildSecurityTxt returns the security.txt of site, or a NotFound error if no contact is configured.
func (s *Service) BuildSecurityTxt(site *config.Site) (string, error) {
	email := s.Contacts().Abuse
	if email == "" {
		return "", apperr.NotFound.Errorf("the operator has set no contact")
	}

	today := s.Clock.Now().UTC().Truncate(24 * time.Hour)
	expiresAt := today.AddDate(0, securityTxtValidityMonths, 0)
	text := fmt.Sprintf("Contact: %s\nExpires: %s\n", BuildMailtoURL(email), expiresAt.Format(time.RFC3339))

	if strings.HasPrefix(site.URL, "https:") { // RFC 9116 allows no other scheme in Canonical
		text += "Canonical: " + site.URL + SecurityTxtPath + "\n"
	}

	return text, nil
}

// BuildMailtoURL returns the mailto URI of email (RFC 6068).
func BuildMailtoURL(email string) string {
	localPartEnd := max(strings.LastIndexByte(email, '@'), 0)
	return "mailto:" + url.QueryEscape(email[:localPartEnd]) + email[localPartEnd:]
}

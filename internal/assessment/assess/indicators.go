package assess

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/extract/redact"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// The kinds of indicator, which is a value that several domains can share.
const (
	EmailIndicator = "email"
	PhoneIndicator = "phone"

	vatIndicator        = "vat_id"
	registerIndicator   = "register_number"
	companyIndicator    = "company"
	faviconIndicator    = "favicon"
	textIndicator       = "text"
	analyticsIndicator  = "analytics_id"
	paymentIndicator    = "payment_account"
	ipIndicator         = "ip_address"
	nameServerIndicator = "name_server"
)

const (
	// A favicon or an account on maxDomainsPerIndicator sites may be a platform's.
	maxDomainsPerIndicator = 20
	minTextSimilarity      = 0.8
	maxIndicatorBytes      = 300
)

var (
	identityIndicators = []string{vatIndicator, registerIndicator, companyIndicator, EmailIndicator, PhoneIndicator}
	accountIndicators  = []string{analyticsIndicator, paymentIndicator}
)

func extractIndicators(findings *Findings) []assessmentstore.Indicator {
	var indicators []assessmentstore.Indicator
	add := func(kind string, values ...string) {
		for _, value := range values {
			if value != "" && len(value) <= maxIndicatorBytes {
				indicators = append(indicators, assessmentstore.Indicator{Kind: kind, Value: strings.ToLower(value)})
			}
		}
	}

	details := findings.noticeDetails()
	add(vatIndicator, details.VATID)
	add(EmailIndicator, details.Email)
	add(PhoneIndicator, details.Phone)

	// A German register number is unique only per court.
	hasNationalRegister := details.Country != "" && details.Country != "DE"
	if details.RegisterNumber != "" && (details.RegisterCourt != "" || hasNationalRegister) {
		number := redact.NormalizeName(details.RegisterNumber)
		court := redact.NormalizeName(details.RegisterCourt)
		add(registerIndicator, number+" "+court+" "+details.Country)
	}

	// A company name is unique only per location.
	if details.Company != "" && details.PostalCode != "" {
		add(companyIndicator, redact.NormalizeName(details.Company)+" "+redact.NormalizeName(details.PostalCode))
	}

	add(ipIndicator, findings.IPs...)

	if findings.IsShop() {
		add(faviconIndicator, findings.Favicon.Hash)
		add(analyticsIndicator, findings.Home.Accounts.AnalyticsIDs...)
		add(paymentIndicator, findings.Home.Accounts.PaymentIDs...)
		add(nameServerIndicator, findings.NameServers...)

		for _, bandKey := range findings.Home.Fingerprint.ComputeBandKeys() {
			add(textIndicator, strconv.FormatInt(bandKey, 36))
		}
	}

	return indicators
}

// DomainLink is an indicator that a domain shares with a domain of another site.
type DomainLink struct {
	Domain            string // the other domain
	IndicatorKind     string
	IndicatorValue    string
	LocalFirstSeenAt  time.Time // when the indicator was first observed on this domain
	RemoteFirstSeenAt time.Time // when it was first observed on the other domain
	LocalEndedAt      time.Time // zero while this domain has the indicator
	RemoteEndedAt     time.Time // zero while the other domain has it
}

// isPlatformDefault reports whether the domains in matches share a favicon or an account only through their platform.
// Many copies of one shop differ from the tenants of a platform in that most of them also share their text.
func isPlatformDefault(kind string, matches []assessmentstore.DomainIndicator, fingerprint homepage.Fingerprint) bool {
	mayBeDefault := kind == faviconIndicator || slices.Contains(accountIndicators, kind)
	if !mayBeDefault || len(matches) < maxDomainsPerIndicator {
		return false
	}

	copyCount := 0
	for _, match := range matches {
		if isNearDuplicate(fingerprint, match.Fingerprint) {
			copyCount++
		}
	}

	return 2*copyCount <= len(matches)
}

// signalID returns the signal that the link raises on both domains.
func (l DomainLink) signalID() string {
	if slices.Contains(identityIndicators, l.IndicatorKind) {
		return "identity_shared"
	}

	if slices.Contains(accountIndicators, l.IndicatorKind) {
		return "account_shared"
	}

	return l.IndicatorKind + "_shared"
}

// JoinsCluster reports whether the link suffices to put two domains into one cluster. A favicon does not, because that
// of a platform or theme cannot be told from a copied one while few of its sites are known.
func (l DomainLink) JoinsCluster() bool { return l.IndicatorKind != faviconIndicator }

// subtractLinks returns the links that are not in excluded, comparing and deduplicating by domain and signal.
func subtractLinks(links, excluded []DomainLink) []DomainLink {
	type linkKey struct{ domain, signalID string }

	seen := map[linkKey]bool{}
	for _, link := range excluded {
		seen[linkKey{domain: link.Domain, signalID: link.signalID()}] = true
	}

	var difference []DomainLink
	for _, link := range links {
		key := linkKey{domain: link.Domain, signalID: link.signalID()}
		if !seen[key] {
			difference = append(difference, link)
		}

		seen[key] = true
	}

	return difference
}

// Package sources reads new domain names from lists, zone files and Certificate Transparency logs.
// It streams its results and keeps no state between calls.
package sources

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/shopwren/shopwren/internal/model"
)

// Observation is one occurrence of a site in a source.
type Observation struct {
	Site      string
	Source    string // the file path or URL, without credentials or query
	Timestamp time.Time
	// IsRegistration is true if Timestamp approximates the registration date. Otherwise the domain may be much older.
	IsRegistration bool
}

// EmitFunc receives each observation of a source. An error stops the reading.
type EmitFunc func(Observation) error

// Stats counts the entries of a source by outcome.
type Stats struct {
	FoundCount        int // emitted observations
	DuplicateCount    int // entries for a site that was already emitted
	OtherSuffixCount  int // entries excluded by Reader.Suffixes
	InvalidEntryCount int // entries that are not a site
	InvalidDateCount  int // observations whose registration date is invalid or ambiguous, such as 01/02/2026
}

// Reader reads the sources that an operator configured. A location is a file path, or an http or https URL.
// The error for a location that does not exist wraps fs.ErrNotExist.
type Reader struct {
	Client    *http.Client
	UserAgent string
	Now       func() time.Time
	// Suffixes, such as "de" or ".co.uk", restricts the results to sites that end in one of them. Empty means all sites.
	Suffixes []string
	// OnRowSkipped, if set, receives the position and cause of each skipped row of a list.
	OnRowSkipped func(error)
}

// domainFilter accepts each site that has a configured suffix once, and counts the outcomes.
type domainFilter struct {
	suffixes []string
	seen     *nameSet
	stats    Stats
}

func (r Reader) newDomainFilter() (*domainFilter, error) {
	filter := &domainFilter{seen: newNameSet()}
	for _, suffix := range r.Suffixes {
		// A placeholder label turns the suffix into a host name that can be canonicalized.
		host, err := model.CanonicalizeHost("a." + strings.Trim(suffix, " *."))
		if err != nil {
			return nil, fmt.Errorf("invalid domain suffix %q: expected one such as de or co.uk", suffix)
		}

		filter.suffixes = append(filter.suffixes, strings.TrimPrefix(host, "a"))
	}

	return filter, nil
}

// acceptSite counts site, which is empty for an invalid entry, and reports whether to emit it.
func (f *domainFilter) acceptSite(site string) bool {
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(site, suffix) }
	switch {
	case site == "":
		f.stats.InvalidEntryCount++
	case len(f.suffixes) > 0 && !slices.ContainsFunc(f.suffixes, hasSuffix):
		f.stats.OtherSuffixCount++
	case !f.seen.add([]byte(site)):
		f.stats.DuplicateCount++
	default:
		f.stats.FoundCount++
		return true
	}

	return false
}

// parseSite reduces a host name or wildcard to its site. It returns "" for an IP address, a public suffix or an invalid name.
func parseSite(name string) string {
	host, err := model.CanonicalizeHost(strings.TrimPrefix(name, "*."))
	if err != nil {
		return ""
	}

	return reduceHostToSite(host)
}

func reduceHostToSite(host string) string {
	if _, err := netip.ParseAddr(host); err == nil || host == "" {
		return ""
	}

	site := model.DeriveSite(host)
	if suffix, _ := publicsuffix.PublicSuffix(site); suffix == site {
		return ""
	}

	return site
}

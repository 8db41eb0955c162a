package config

import (
	"strings"
	"time"
)

// DatePlaceholder in the location of a DomainSource is replaced by a date such as 2026-01-31.
const DatePlaceholder = "{date}"

// Assessment configures the sources of new domains, the lookup services, and the rules that add shops to collections.
type Assessment struct {
	DomainSuffixes []string       `toml:"endings"`
	VIESURL        string         `toml:"vies_url"`
	RDAPURL        string         `toml:"rdap_url"`
	Sources        []DomainSource `toml:"source"`
	Rules          []JoinRule     `toml:"rule"`
}

// DomainSource is exactly one of a domain list, a daily zone file and a Certificate Transparency log.
type DomainSource struct {
	ListLocation    string   `toml:"list"`
	ZoneLocation    string   `toml:"zone"`
	CTLogURL        string   `toml:"log"`
	NewlyRegistered bool     `toml:"newly_registered"`
	PollInterval    Duration `toml:"every"`
}

// Location returns the source's path or URL, which may contain an API key.
func (s DomainSource) Location() string {
	return s.ListLocation + s.ZoneLocation + s.CTLogURL
}

// EffectivePollInterval returns PollInterval if it is set, or else the default for the type of source.
func (s DomainSource) EffectivePollInterval() time.Duration {
	switch {
	case s.PollInterval.Duration > 0:
		return s.PollInterval.Duration
	case s.CTLogURL != "":
		return time.Minute
	case strings.Contains(s.Location(), DatePlaceholder):
		return time.Hour
	default:
		return day
	}
}

func (s DomainSource) hasExactlyOneLocation() bool {
	location := s.Location()

	return location != "" && (location == s.ListLocation || location == s.ZoneLocation || location == s.CTLogURL)
}

// JoinRule adds the shops that meet all of its conditions to a collection.
type JoinRule struct {
	Collection  string   `toml:"collection"`
	Keywords    []string `toml:"words"`
	Platforms   []string `toml:"platforms"`
	Languages   []string `toml:"languages"`
	MaxWarnings int      `toml:"most_warnings"`
	MinAge      Duration `toml:"known_for"`
}

func (a *Assessment) resolvePaths(configPath string) {
	for i := range a.Sources {
		source := &a.Sources[i]
		for _, location := range []*string{&source.ListLocation, &source.ZoneLocation} {
			if !strings.Contains(*location, "://") {
				*location = resolveRelativePath(configPath, *location)
			}
		}
	}
}

// validate never quotes a location in an error, because it may contain an API key.
func (a *Assessment) validate() error {
	var errs errorList
	if a.VIESURL != "" && !isHTTPURL(a.VIESURL) {
		errs.addf("assess.vies_url: expected an http or https URL")
	}

	if a.RDAPURL != "" && !isHTTPURL(a.RDAPURL) {
		errs.addf("assess.rdap_url: expected an http or https URL")
	}

	for i, source := range a.Sources {
		if !source.hasExactlyOneLocation() {
			errs.addf("assess.source %d: set exactly one of list, zone and log", i+1)
		}

		if source.ZoneLocation != "" && !strings.Contains(source.ZoneLocation, DatePlaceholder) {
			errs.addf("assess.source %d: zone must contain %s, because the files of two days are compared", i+1, DatePlaceholder)
		}

		if source.CTLogURL != "" && !isHTTPURL(source.CTLogURL) {
			errs.addf("assess.source %d: log must be the URL of a log's monitoring prefix", i+1)
		}
	}

	for i := range a.Rules {
		collection, err := NormalizeCollectionName(a.Rules[i].Collection)
		if err != nil {
			errs.addf("assess.rule %d: %w", i+1, err)
		}

		a.Rules[i].Collection = collection
	}

	return errs.join()
}

package assess

import (
	"context"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// maxLinksPerIndicator bounds the work for one domain. Its cluster has the other domains.
const maxLinksPerIndicator = 50

// hostingIndicators serve only the review filter, because millions of unrelated sites share them.
var hostingIndicators = []string{ipIndicator, nameServerIndicator}

// linkSet holds the links of one domain.
type linkSet struct {
	current []DomainLink
	former  []DomainLink // at least one of the two domains no longer has the indicator
	isCut   bool         // an indicator is on more than maxLinksPerIndicator other domains
}

// linkKey identifies a link. The several indicators of one text are one link.
type linkKey struct {
	domain, kind, value         string
	localEndedAt, remoteEndedAt time.Time
}

func (a *Assessor) findDomainLinks(ctx context.Context, name string) (linkSet, error) {
	indicators, err := a.store.ListDomainIndicators(ctx, name)
	if err != nil {
		return linkSet{}, err
	}

	var links linkSet
	isKnown := map[linkKey]bool{}

	for _, indicator := range indicators {
		if slices.Contains(hostingIndicators, indicator.Kind) {
			continue
		}

		matches, err := a.store.ListDomainsSharingIndicator(ctx, indicator, maxLinksPerIndicator+1)
		if err != nil {
			return linkSet{}, err
		}

		links.addMatches(indicator, matches, isKnown)
	}

	return links, nil
}

func (s *linkSet) addMatches(local assessmentstore.DomainIndicator, matches []assessmentstore.DomainIndicator, isKnown map[linkKey]bool) {
	fingerprint := decodeFingerprint(local.Fingerprint)
	if isPlatformDefault(local.Kind, matches, fingerprint) {
		return
	}

	localSite := model.DeriveSite(local.Domain)

	for index, remote := range matches {
		key := linkKey{domain: remote.Domain, kind: local.Kind, localEndedAt: local.EndedAt, remoteEndedAt: remote.EndedAt}
		if local.Kind != textIndicator {
			key.value = local.Value
		}

		if isKnown[key] || model.DeriveSite(remote.Domain) == localSite {
			continue
		}

		// A shared band key only makes two texts candidates.
		if local.Kind == textIndicator && !isNearDuplicate(fingerprint, remote.Fingerprint) {
			continue
		}

		if index == maxLinksPerIndicator {
			s.isCut = true
			break
		}

		isKnown[key] = true
		s.addLink(local, remote)
	}
}

func (s *linkSet) addLink(local, remote assessmentstore.DomainIndicator) {
	link := DomainLink{
		Domain:            remote.Domain,
		IndicatorKind:     local.Kind,
		IndicatorValue:    local.Value,
		LocalFirstSeenAt:  local.FirstSeenAt,
		RemoteFirstSeenAt: remote.FirstSeenAt,
		LocalEndedAt:      local.EndedAt,
		RemoteEndedAt:     remote.EndedAt,
	}

	if local.EndedAt.IsZero() && remote.EndedAt.IsZero() {
		s.current = append(s.current, link)
	} else {
		s.former = append(s.former, link)
	}
}

func encodeFingerprint(fingerprint homepage.Fingerprint) string {
	encoded, _ := fingerprint.MarshalText() // an array of integers always has an encoding
	return string(encoded)
}

// decodeFingerprint returns the zero value, which is similar to no text, for a domain without a fingerprint.
func decodeFingerprint(encoded string) homepage.Fingerprint {
	var fingerprint homepage.Fingerprint
	if encoded == "" || fingerprint.UnmarshalText([]byte(encoded)) != nil {
		return homepage.Fingerprint{}
	}

	return fingerprint
}

func isNearDuplicate(fingerprint homepage.Fingerprint, encodedOther string) bool {
	return fingerprint.Similarity(decodeFingerprint(encodedOther)) >= minTextSimilarity
}

// markLinkedDomains makes a domain and those that it shares a cluster with starting points of ListClusters.
func (a *Assessor) markLinkedDomains(ctx context.Context, record *DomainRecord) error {
	names := []string{record.Name}
	for _, link := range record.listAllLinks() {
		if link.JoinsCluster() {
			names = append(names, link.Domain)
		}
	}

	if len(names) == 1 {
		return nil
	}

	return a.store.MarkDomainsLinked(ctx, names)
}

func (d *DomainRecord) listAllLinks() []DomainLink { return slices.Concat(d.Links, d.FormerLinks) }

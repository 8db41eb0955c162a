package assess

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// minUnchangedTextSimilarity lets the products on a home page change without a snapshot on each visit.
const minUnchangedTextSimilarity = 0.5

// hasShopEvidence reports whether the findings are those of a shop or a business. It is false for most domains.
func (f *Findings) hasShopEvidence() bool { return f.IsShop() || f.Notice.Details != nil }

// getLastReadTime returns when a page of the findings was last fetched.
func (f *Findings) getLastReadTime() time.Time {
	if f.Notice.ReadAt.After(f.ReadAt) {
		return f.Notice.ReadAt
	}

	return f.ReadAt
}

// getFirstReadTime returns the earliest time at which the pages are known to have had these findings.
func (f *Findings) getFirstReadTime() time.Time { return cmp.Or(f.UnchangedSince, f.getLastReadTime()) }

// archiveFindings returns a snapshot of the previous findings if the current ones differ in what serves as evidence,
// and otherwise nil. It sets update.current.UnchangedSince.
func (a *Assessor) archiveFindings(
	ctx context.Context, name string, update findingsUpdate, previousLinks []DomainLink,
) (*assessmentstore.Snapshot, error) {
	previous, findings := update.previous, update.current
	isArchived := previous.hasShopEvidence() && isEvidenceReplaced(name, update.buildBaseline(), findings, previousLinks)

	switch {
	case !findings.hasShopEvidence():
		findings.UnchangedSince = time.Time{}
	case isArchived || !previous.hasShopEvidence():
		findings.UnchangedSince = findings.VisitedAt
	default:
		findings.UnchangedSince = previous.getFirstReadTime()
	}

	if !isArchived {
		return nil, nil
	}

	snapshot, err := a.buildSnapshot(ctx, name, *previous, findings.VisitedAt)
	return &snapshot, err
}

func (a *Assessor) buildSnapshot(ctx context.Context, name string, findings Findings, endedAt time.Time) (assessmentstore.Snapshot, error) {
	if err := a.removeErasedValues(ctx, &findings); err != nil {
		return assessmentstore.Snapshot{}, err
	}

	findingsJSON, err := findings.encodeJSON()
	if err != nil {
		return assessmentstore.Snapshot{}, err
	}

	searchText, err := a.buildSearchText(ctx, name, &findings)

	return assessmentstore.Snapshot{Domain: name, EndedAt: endedAt, SearchText: searchText, Findings: findingsJSON}, err
}

func isEvidenceReplaced(name string, before, after *Findings, previousLinks []DomainLink) bool {
	if before.Title != after.Title || len(diffFindings(before, after)) > 0 {
		return true
	}

	if !slices.Equal(listPageWarningIDs(name, before), listPageWarningIDs(name, after)) {
		return true
	}

	// A text that is known to be shared is kept as soon as it would no longer match its copies.
	minSimilarity := minUnchangedTextSimilarity
	if slices.ContainsFunc(previousLinks, func(link DomainLink) bool { return link.IndicatorKind == textIndicator }) {
		minSimilarity = minTextSimilarity
	}

	if isTextWorthKeeping(before, after) && before.Home.Fingerprint.Similarity(after.Home.Fingerprint) < minSimilarity {
		return true
	}

	currentIndicators := extractIndicators(after)

	return slices.ContainsFunc(extractIndicators(before), func(indicator assessmentstore.Indicator) bool {
		isVolatile := indicator.Kind == textIndicator || slices.Contains(hostingIndicators, indicator.Kind)
		return !isVolatile && !slices.Contains(currentIndicators, indicator)
	})
}

// isTextWorthKeeping is false for the fingerprint of an earlier format, which includes the platform's default text,
// as long as a new one takes its place.
func isTextWorthKeeping(before, after *Findings) bool {
	isOutdated := before.HomeResponse.SHA256 == "" && after.IsShop()
	return before.Home.Fingerprint != homepage.Fingerprint{} && !isOutdated
}

// listPageWarningIDs returns the warnings that follow from findings alone.
func listPageWarningIDs(name string, findings *Findings) []string {
	record := DomainRecord{Name: name, Findings: *findings}

	var ids []string
	for _, warning := range record.deriveWarnings() {
		ids = append(ids, warning.id)
	}

	return ids
}

func decodeFindings(name, findingsJSON string) (Findings, error) {
	var findings Findings
	if err := json.Unmarshal([]byte(findingsJSON), &findings); err != nil {
		return Findings{}, fmt.Errorf("decode findings of %s: %w", name, err)
	}

	return findings, nil
}

// restoreSnapshot returns the record as it was when the pages of snapshot were last read.
func (d *DomainRecord) restoreSnapshot(snapshot assessmentstore.Snapshot) (*DomainRecord, error) {
	findings, err := decodeFindings(d.Name, snapshot.Findings)
	if err != nil {
		return nil, err
	}

	// A later visit that failed says nothing about these pages.
	readAt := findings.getLastReadTime()
	findings.State = StateRead
	findings.Reason = ""

	restored := &DomainRecord{Assessment: d.Assessment, Findings: findings, loadedAt: readAt, hiddenDomains: d.hiddenDomains}
	restored.imitation = d.imitation
	restored.isPublic = d.isPublic

	for _, change := range d.Changes {
		if !change.ChangedAt.After(readAt) {
			restored.Changes = append(restored.Changes, change)
		}
	}

	for _, link := range d.listAllLinks() {
		isLocalActive := !link.LocalFirstSeenAt.After(readAt) && (link.LocalEndedAt.IsZero() || link.LocalEndedAt.After(readAt))
		hasRemoteEnded := !link.RemoteEndedAt.IsZero() && link.RemoteEndedAt.Before(findings.getFirstReadTime())

		if isLocalActive && !hasRemoteEnded && link.RemoteFirstSeenAt.Before(snapshot.EndedAt) {
			restored.Links = append(restored.Links, link)
		}
	}

	return restored, nil
}

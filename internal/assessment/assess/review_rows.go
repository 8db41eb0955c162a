package assess

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/storage/assessmentstore"
)

// ReviewRow is a domain in the review list.
type ReviewRow struct {
	Domain, Kind string
	IsOffline    bool // the last visit got no response, or an error
	// Label is the company or else the title. For a former shop it is the one that the shop had.
	Label       string
	FirstSeenAt time.Time
	ShopSeenAt  time.Time // zero unless the domain is a former shop
	Hosts       []string  // IP addresses and name servers

	WarningIDs, FormerWarningIDs []string
	MatchedWatchWords            []string

	Note                                 string
	Reviewed, OptedOut, HasOwnerResponse bool
}

// ListReviewRows returns the rows of those of names that are assessed, in their order, with a constant number of queries.
func (a *Assessor) ListReviewRows(ctx context.Context, names []string) ([]ReviewRow, error) {
	rowByName, err := a.loadReviewRows(ctx, names)
	if err != nil {
		return nil, err
	}

	periods, err := a.store.ListSignalPeriods(ctx, names)
	if err != nil {
		return nil, err
	}

	for _, period := range periods {
		row := rowByName[period.Domain]

		switch {
		case row == nil || directionBySignalID[period.Signal] != DirectionWarning:
		case period.EndedAt.IsZero():
			row.WarningIDs = append(row.WarningIDs, period.Signal)
		default:
			row.FormerWarningIDs = append(row.FormerWarningIDs, period.Signal)
		}
	}

	hidden, err := a.optOuts.ListHiddenDomains(ctx, names)
	if err != nil {
		return nil, err
	}

	var rows []ReviewRow
	for _, name := range names {
		if row := rowByName[name]; row != nil {
			row.OptedOut = hidden.OptedOut[name]
			rows = append(rows, *row)
		}
	}

	return rows, a.redactLabels(ctx, rows)
}

// redactLabels removes the names of hidden domains from the labels of other domains.
func (a *Assessor) redactLabels(ctx context.Context, rows []ReviewRow) error {
	labels := make([]string, len(rows))
	for index, row := range rows {
		labels[index] = row.Label
	}

	hiddenDomains, err := a.findHiddenDomains(ctx, strings.Join(labels, " "), "")
	if err != nil {
		return err
	}

	for index, row := range rows {
		if !row.OptedOut {
			rows[index].Label = hiddenDomains.RedactText(row.Label, "…")
		}
	}

	return nil
}

func (a *Assessor) loadReviewRows(ctx context.Context, names []string) (map[string]*ReviewRow, error) {
	assessments, err := a.store.ListAssessments(ctx, names)
	if err != nil {
		return nil, err
	}

	snapshots, err := a.store.ListLatestSnapshots(ctx, names)
	if err != nil {
		return nil, err
	}

	watchWords, err := a.store.ListWatchWords(ctx)
	if err != nil {
		return nil, err
	}

	snapshotByName := map[string]assessmentstore.Snapshot{}
	for _, snapshot := range snapshots {
		snapshotByName[snapshot.Domain] = snapshot
	}

	rowByName := map[string]*ReviewRow{}
	for _, assessment := range assessments {
		rowByName[assessment.Name], err = buildReviewRow(assessment, snapshotByName[assessment.Name], watchWords)
		if err != nil {
			return nil, err
		}
	}

	return rowByName, nil
}

// buildReviewRow takes the zero value as snapshot if the domain has none.
func buildReviewRow(assessment assessmentstore.Assessment, snapshot assessmentstore.Snapshot, watchWords []string) (*ReviewRow, error) {
	findings, err := decodeFindings(assessment.Name, assessment.Findings)
	if err != nil {
		return nil, err
	}

	row := &ReviewRow{
		Domain:           assessment.Name,
		Kind:             findings.Kind(),
		IsOffline:        findings.isOffline(),
		FirstSeenAt:      assessment.SeenAt,
		Hosts:            slices.Concat(findings.IPs, findings.NameServers),
		Note:             assessment.Note,
		Reviewed:         assessment.Reviewed,
		HasOwnerResponse: assessment.OwnerResponse != "",
	}

	if !findings.IsShop() && snapshot.Findings != "" {
		row.ShopSeenAt = assessment.ShopSeenAt
		findings, err = decodeFindings(assessment.Name, snapshot.Findings)
		if err != nil {
			return nil, err
		}
	}

	row.Label = cmp.Or(findings.noticeDetails().Company, findings.Title)

	for _, word := range watchWords {
		if strings.Contains(assessment.SearchText, word) || strings.Contains(snapshot.SearchText, word) {
			row.MatchedWatchWords = append(row.MatchedWatchWords, word)
		}
	}

	return row, nil
}

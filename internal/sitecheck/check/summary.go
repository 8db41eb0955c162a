package check

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

// Summary is what other pages say about a report.
type Summary struct {
	Path      string // of the report's page
	CheckedAt time.Time
	// CheckedCount omits the checks that could not be made.
	PassedCount, CheckedCount int
}

// GetSummaries returns the summary of the newest report of those of shopNames that have one, with one query.
// The caller must have verified that the shops have not opted out.
func (c *Checker) GetSummaries(ctx context.Context, shopNames []string) (map[string]*Summary, error) {
	checks, err := c.store.ListLatestChecks(ctx, shopNames)
	if err != nil {
		return nil, err
	}

	summaries := make(map[string]*Summary, len(checks))
	for _, check := range checks {
		report, err := decodeReport(check)
		if err != nil {
			return nil, err
		}

		summaries[check.Domain] = &Summary{
			Path:         BuildReportPath(check.ID),
			CheckedAt:    report.CheckedAt,
			PassedCount:  report.CountByStatus(rules.Pass),
			CheckedCount: len(report.Checks) - report.CountByStatus(rules.NotChecked),
		}
	}

	return summaries, nil
}

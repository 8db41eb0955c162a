package assessmentstore

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Summary is the part of an assessment that needs no decoding of its findings.
type Summary struct {
	Domain, Kind string
	VisitedAt    time.Time
	WarningCount int
}

// ListAssessmentSummaries returns the summaries of those of names that have an assessment.
func (r *Repository) ListAssessmentSummaries(ctx context.Context, names []string) ([]Summary, error) {
	summaries, err := db.Collect(ctx, r.db.Session, func(row db.Scanner) (Summary, error) {
		var summary Summary
		err := row.Scan(&summary.Domain, &summary.Kind, db.ScanIntoTime(&summary.VisitedAt), &summary.WarningCount)

		return summary, err
	}, `SELECT domain, kind, visited_at, warning_count FROM assessments WHERE domain {in texts}`, db.EncodeList(r.db.Session, names))

	return summaries, db.WrapError(err, "list assessment summaries of %d domains", len(names))
}

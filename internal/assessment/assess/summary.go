package assess

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/extract/homepage"
)

// Summary is what other pages say about a public assessment.
type Summary struct {
	VisitedAt time.Time
	// HasWarningCount is false unless the home page was read as a shop's. The absence of warnings then means nothing.
	HasWarningCount bool
	WarningCount    int
}

// GetSummaries returns the summaries of those of shopNames that have been assessed, with one query.
// The caller must have verified that the shops have not opted out.
func (a *Assessor) GetSummaries(ctx context.Context, shopNames []string) (map[string]*Summary, error) {
	storedSummaries, err := a.store.ListAssessmentSummaries(ctx, shopNames)
	if err != nil {
		return nil, err
	}

	summaries := make(map[string]*Summary, len(storedSummaries))
	for _, stored := range storedSummaries {
		if stored.VisitedAt.IsZero() {
			continue
		}

		summaries[stored.Domain] = &Summary{
			VisitedAt:       stored.VisitedAt,
			HasWarningCount: stored.Kind == string(homepage.KindShop),
			WarningCount:    stored.WarningCount,
		}
	}

	return summaries, nil
}

package doctor

import (
	"context"

	"github.com/shopwren/shopwren/internal/config"
)

const imageBudgetWarningPercent = 95

// ThumbnailStore reports the total size of the thumbnails.
type ThumbnailStore interface {
	GetThumbnailBytes(ctx context.Context) (int64, error)
}

// NewImageBudgetCheck checks how much of their disk budget the thumbnails use.
func NewImageBudgetCheck(store ThumbnailStore, settings *config.Config) Check {
	return Check{Name: "images", Run: func(ctx context.Context) (Finding, error) {
		usedBytes, err := store.GetThumbnailBytes(ctx)
		if err != nil {
			return Finding{}, err
		}

		budgetBytes := settings.Images.DiskBudget.Bytes
		finding := newPass("thumbnails use %.0f of %.0f MB", float64(usedBytes)/megabyte, float64(budgetBytes)/megabyte)

		if budgetBytes > 0 && usedBytes > budgetBytes/100*imageBudgetWarningPercent {
			return newWarning(finding.Message, "raise images.budget, or new products get no thumbnail"), nil
		}

		return finding, nil
	}}
}

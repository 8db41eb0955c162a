// Package validation decides which offers are excluded from rankings, deals and alerts. It does not access storage.
//
// [Screener.ScreenProduct] checks what a product states about itself. [FindOutliers] then compares the prices of the remaining
// offers with their peers, which a [Distribution] summarizes.
package validation

import (
	"fmt"
	"slices"

	"github.com/shopwren/shopwren/internal/model"
)

// OutlierKind is the kind of the review entries of FindOutliers.
const OutlierKind = model.ReviewKind(model.ExcludedPriceOutlier)

// ReviewKinds are the kinds of all review entries of this package.
var ReviewKinds = slices.Concat(ExclusionKinds, missingFactKinds)

// ExclusionKinds are the kinds of the review entries that exclude an offer.
var ExclusionKinds = []model.ReviewKind{
	model.ReviewKind(model.ExcludedPlaceholder),
	model.ReviewKind(model.ExcludedHiddenTag),
	model.ReviewKind(model.ExcludedPageGone),
	model.ReviewKind(model.ExcludedNotPurchasable),
	model.ReviewKind(model.ExcludedExpired),
	model.ReviewKind(model.ExcludedWholesale),
	model.ReviewKind(model.ExcludedUnroasted),
	model.ReviewKind(model.ExcludedOutOfBounds),
	OutlierKind,
}

// The values of model.ReviewEvidence.Source.
const (
	sourceTitle    = "title"
	sourceVariant  = "variant"
	sourceLabel    = "tag or category"
	sourcePage     = "page"
	sourcePlatform = "platform"
	sourcePrice    = "price"
	SourceQuantity = "quantity"
	sourceBounds   = "bounds"
	sourceItem     = "item"
	SourceVariants = "other variants"
	sourceHistory  = "history"
	sourceCategory = "category"
	SourcePrior    = "usual range"
)

// Queue collects the review entries of a batch of products.
type Queue struct {
	Stored  map[model.ReviewKey]model.ReviewEntry // the entries before the batch, with the operator's decisions
	Entries []model.ReviewEntry
}

// finding is a reason to exclude an offer or a product. The zero value is no finding.
type finding struct {
	reason   model.ExclusionReason
	value    string // see model.ReviewKey
	message  string
	evidence model.ReviewEvidence
}

func newFinding(reason model.ExclusionReason, source, value, format string, args ...any) finding {
	return finding{reason: reason, value: value, message: fmt.Sprintf(format, args...), evidence: model.ReviewEvidence{Source: source}}
}

// fileFindings adds an entry for each finding up to the first that the operator has not accepted, and returns the
// reason of that one. It returns "" if there is none.
func (q *Queue) fileFindings(product uint32, offerNumber int, findings ...finding) model.ExclusionReason {
	for _, found := range findings {
		if found.reason == "" {
			continue
		}

		key := model.ReviewKey{Product: product, Offer: offerNumber, Kind: model.ReviewKind(found.reason), Value: found.value}
		q.Entries = append(q.Entries, model.ReviewEntry{ReviewKey: key, Reason: found.message, Evidence: found.evidence})

		if q.Stored[key].Status != model.ReviewAccepted {
			return found.reason
		}
	}

	return ""
}

// FormatMoney returns a price as review entries state it, such as "29.90 EUR".
func FormatMoney(amount model.Amount, currency model.Currency) string {
	if currency == "" {
		return amount.FormatDecimal(currency)
	}

	return amount.FormatDecimal(currency) + " " + string(currency)
}

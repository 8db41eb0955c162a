package model

// ExclusionReason states why an offer is excluded from rankings, deals and alerts. It is empty for a ranked offer.
type ExclusionReason string

// The values of ExclusionReason are stored and published.
const (
	ExcludedDelisted         ExclusionReason = "delisted"
	ExcludedHidden           ExclusionReason = "hidden" // by the operator
	ExcludedNotGoods         ExclusionReason = "not_goods"
	ExcludedNoPrice          ExclusionReason = "no_price"
	ExcludedSubscriptionOnly ExclusionReason = "subscription_only"
	ExcludedPlaceholder      ExclusionReason = "placeholder"
	ExcludedHiddenTag        ExclusionReason = "hidden_tag"
	ExcludedPageGone         ExclusionReason = "page_gone"
	ExcludedNotPurchasable   ExclusionReason = "not_purchasable"
	ExcludedExpired          ExclusionReason = "expired"
	ExcludedWholesale        ExclusionReason = "wholesale"
	ExcludedUnroasted        ExclusionReason = "unroasted" // a variant of a roasted coffee
	ExcludedOutOfBounds      ExclusionReason = "out_of_bounds"
	ExcludedByRule           ExclusionReason = "rule" // see ExclusionRule
	ExcludedPriceOutlier     ExclusionReason = "price_outlier"
)

// ExclusionReason returns why the offer is not ranked, or "" if it is.
func (o *Offer) ExclusionReason() ExclusionReason {
	switch {
	case !o.Listed:
		return ExcludedDelisted
	case o.Facts.Exclusion != "":
		return o.Facts.Exclusion
	case !o.Price.IsKnown():
		return ExcludedNoPrice
	case !o.Price.IsPositive():
		return ExcludedPlaceholder
	default:
		return ""
	}
}

// IsRanked reports whether the offer may appear in rankings, deals and alerts. Stock and staleness are separate filters.
func (o *Offer) IsRanked() bool {
	return o.ExclusionReason() == ""
}

// RankingRecord is the published form of [Offer.ExclusionReason].
type RankingRecord struct {
	Ranked          bool    `json:"ranked" parquet:"ranked" doc:"False if the offer is excluded from rankings, deals and alerts."`
	ExclusionReason *string `json:"exclusion_reason" parquet:"exclusion_reason" doc:"Such as price_outlier or expired. Null for a ranked offer."`
}

// RankingRecord returns the published form of the offer's exclusion.
func (o *Offer) RankingRecord() RankingRecord {
	reason := o.ExclusionReason()
	return RankingRecord{Ranked: reason == "", ExclusionReason: NilIfZero(string(reason))}
}

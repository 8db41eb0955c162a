package model

import "time"

// Quarantine describes the anomalous result of a crawl of one market, which is not applied.
type Quarantine struct {
	MarketID int64
	// ResultID is equal for crawls that found the same prices and the same missing products.
	ResultID    string
	CrawledAt   time.Time
	Anomaly     string // see CrawlState.Anomaly
	Description string // of the anomaly, in English

	RequiresDecision bool      // prices moved tenfold or more, so no later crawl confirms the result
	RejectedAt       time.Time // zero unless the operator rejected the result

	QuarantineSummary
}

// IsRejected reports whether the operator rejected the result.
func (q *Quarantine) IsRejected() bool { return !q.RejectedAt.IsZero() }

// QuarantineStatus tells what ends a quarantine.
type QuarantineStatus string

// The values of QuarantineStatus. Each also ends when the shop shows something else.
const (
	QuarantineUnconfirmed QuarantineStatus = "unconfirmed" // the operator or a later crawl can confirm the result
	QuarantineWaiting     QuarantineStatus = "waiting"     // only the operator can
	QuarantineRejected    QuarantineStatus = "rejected"
)

// DescribeNextStep returns English advice for the operator. An empty status is that of a result that was not stored.
func (s QuarantineStatus) DescribeNextStep() string {
	switch s {
	case QuarantineUnconfirmed:
		return "accept or reject the result; otherwise it is applied once later crawls confirm it"
	case QuarantineWaiting:
		return "prices moved tenfold or more, so the result waits until you accept or reject it, and the old prices go stale"
	case QuarantineRejected:
		return "you rejected this result, so it stays out until the shop shows something else, and the old prices go stale"
	default:
		return "crawl the shop again to get a result that you can accept or reject"
	}
}

// GetStatus returns the status of the quarantine.
func (q *Quarantine) GetStatus() QuarantineStatus {
	switch {
	case q.IsRejected():
		return QuarantineRejected
	case q.RequiresDecision:
		return QuarantineWaiting
	default:
		return QuarantineUnconfirmed
	}
}

// QuarantineSummary is what accepting a quarantined result changes. The JSON names are a storage format.
type QuarantineSummary struct {
	RepricedCount int                `json:"repriced"` // the counts are of products
	DelistedCount int                `json:"delisted"`
	NewCount      int                `json:"new"`
	Samples       []QuarantineSample `json:"samples"`
}

// QuarantineSample compares an offer's stored price with that in a quarantined result. The JSON names are a storage format.
type QuarantineSample struct {
	ProductID   string `json:"product_id"`
	VariantID   string `json:"variant_id"`
	Title       string `json:"title"`
	VariantName string `json:"variant"`
	URL         string `json:"url"`

	OldPrice    Amount   `json:"old_price,omitzero"`
	OldCurrency Currency `json:"old_currency"`
	NewPrice    Amount   `json:"new_price,omitzero"`
	NewCurrency Currency `json:"new_currency"`
	IsDelisted  bool     `json:"delisted"` // the result lacks the product, so there is no new price
}

package sitemap

import (
	"time"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxValidatorAge is the time after which a product page is requested unconditionally.
	maxValidatorAge = 7 * day

	// changeRateWeight is the weight of the latest read in Reading.ChangeRate.
	changeRateWeight = 0.25
	// minChangeRate is the rate below which a page counts as static again, which is five reads after a single change.
	minChangeRate = 0.07
)

// Reading describes the last response that showed a page's product. The JSON names are a stored format.
type Reading struct {
	Validator   httpcache.Validator `json:"validator,omitzero"`
	InputHash   uint64              `json:"input_hash"` // of the program's version and the selectors
	Fingerprint uint64              `json:"fingerprint"`
	Currency    model.Currency      `json:"currency,omitempty"`

	// ChangeRate is the exponential moving average of the share of reads that found the product changed.
	ChangeRate float32 `json:"change_rate,omitzero"`
}

func (r *Reader) computeInputHash() uint64 { return r.VersionHash ^ r.Selectors.ComputeFingerprint() }

// buildReading returns the successor of previous after response has yielded item.
func (r *Reader) buildReading(previous Reading, response *platform.Response, item *platform.Item) Reading {
	reading := Reading{InputHash: r.computeInputHash(), Fingerprint: item.Fingerprint, Currency: model.FindCurrency(item.Variants)}
	hasChanged := previous.InputHash == reading.InputHash && previous.Fingerprint != 0 && previous.Fingerprint != item.Fingerprint

	reading.Validator = previous.Validator.Renew(response.Validator, hasChanged)
	reading.ChangeRate = updateChangeRate(previous.ChangeRate, hasChanged)

	return reading
}

func updateChangeRate(rate float32, hasChanged bool) float32 {
	rate *= 1 - changeRateWeight
	if hasChanged {
		rate += changeRateWeight
	}

	if rate < minChangeRate {
		return 0
	}

	return rate
}

// SelectValidator returns the validator for a request for pageURL. It is zero unless that is still the primary page of
// a product, and isStored confirms that the product is stored as the page last showed it.
func (r *Reader) SelectValidator(pageURL string, now time.Time, isStored func(id string, fingerprint uint64) bool) httpcache.Validator {
	record := r.recordsByURL[pageURL]
	reading := record.Reading
	isPrimary := record.Outcome == OutcomeProduct && r.primaryURLByID[record.ProductID] == pageURL

	if !isPrimary || reading.InputHash != r.computeInputHash() || !reading.Validator.IsUsable(now, maxValidatorAge) {
		return httpcache.Validator{}
	}

	if !isStored(record.ProductID, reading.Fingerprint) {
		return httpcache.Validator{}
	}

	return reading.Validator
}

// confirmPage returns the result of a page that has responded with 304. Its item has only an ID and a fingerprint.
func (r *Reader) confirmPage(pageURL string, now time.Time) Result {
	record := r.recordsByURL[pageURL]
	record.ReadAt = now
	record.Reading.ChangeRate = updateChangeRate(record.Reading.ChangeRate, false)

	item := platform.Item{Product: model.Product{ID: record.ProductID}, Fingerprint: record.Reading.Fingerprint}

	return Result{Record: record, Item: item}
}

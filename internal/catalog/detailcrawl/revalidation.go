package detailcrawl

import (
	"encoding/json/v2"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	// minPageTTL is the interval of a page that has changed at each read. That of a static page is pageTTL.
	minPageTTL = 2 * day

	// After these periods, a request is unconditional.
	maxPageValidatorAge  = 3 * pageTTL
	maxImageValidatorAge = 3 * imageTTL
)

// hashValue hashes values that can be encoded as JSON.
func hashValue(values ...any) uint64 {
	encoded, _ := json.Marshal(values, json.Deterministic(true)) // an error yields a constant, like any unchanged value

	return xxh3.Hash(encoded)
}

// hashPageInputs hashes everything but the page that determines its facts: they refer to the offers of listing.
func (r *crawlRun) hashPageInputs(listing *model.Listing) uint64 {
	var variants []model.Variant

	for _, offer := range listing.Offers {
		if offer.Listed {
			variants = append(variants, offer.Variant)
		}
	}

	userAgent := r.Client.UserAgent(r.Client.Policy().Catalog) // has the program's version

	return hashValue(userAgent, listing.Shop.Market, listing.ID, listing.Title, len(listing.Images) == 0, variants)
}

// hashPageFacts omits the facts that come from images.
func hashPageFacts(facts model.PageFacts) uint64 {
	facts.Thumbnail = ""
	facts.Label = ""

	return hashValue(facts)
}

// selectPageValidator returns zero unless the stored facts are those that the page would yield again.
func (r *crawlRun) selectPageValidator(listing *model.Listing, state *catalogstore.Revalidation) httpcache.Validator {
	isStored := listing.Page.Status == model.PageFound && !r.withheld.Contains(listing.Number)
	if !isStored || !state.Page.IsUsable(r.Leases.Now(), maxPageValidatorAge) || state.PageInputHash != r.hashPageInputs(listing) {
		return httpcache.Validator{}
	}

	return state.Page
}

// recordPageRead updates state after the facts of listing were read from a response that had validator.
func (r *crawlRun) recordPageRead(listing *model.Listing, state *catalogstore.Revalidation, validator httpcache.Validator) {
	inputHash := r.hashPageInputs(listing)
	factsHash := hashPageFacts(listing.Page)
	hasChanged := state.PageFactsHash != 0 && state.PageFactsHash != factsHash

	state.Page = state.Page.Renew(validator, hasChanged && inputHash == state.PageInputHash)
	state.PageInputHash = inputHash
	state.PageFactsHash = factsHash

	recordPageChange(state, hasChanged)
}

// recordPageChange halves the interval of a page after a change, and doubles it otherwise.
func recordPageChange(state *catalogstore.Revalidation, hasChanged bool) {
	switch {
	case !hasChanged:
		state.ChangeLevel = max(0, state.ChangeLevel-1)
	case computePageTTL(state) > minPageTTL:
		state.ChangeLevel++
	}
}

// computePageTTL returns the time until a page is due again. Pages are read in the order of their due times,
// so a volatile page never overtakes one that is overdue.
func computePageTTL(state *catalogstore.Revalidation) time.Duration {
	return max(minPageTTL, pageTTL>>max(0, state.ChangeLevel))
}

// selectImageValidator returns zero unless the stored thumbnail is that of imageURL.
func (r *crawlRun) selectImageValidator(listing *model.Listing, state *catalogstore.DetailCrawlState, imageURL string) httpcache.Validator {
	validator := state.Revalidation.Image
	if listing.Page.Thumbnail == "" || imageURL != state.ImageURL || !validator.IsUsable(r.Leases.Now(), maxImageValidatorAge) {
		return httpcache.Validator{}
	}

	return validator
}

package match

import (
	"regexp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// abbreviatedLegalFormPattern matches the end of "Valdora Iberia, S.A." and of "Valdora B.V".
var abbreviatedLegalFormPattern = regexp.MustCompile(`[ ,](\pL\. ?){1,3}\pL\.?$`)

// hasCompanyVendor reports whether the vendor field of a food ends in a legal form and its title omits that name.
// Such a field may name the parent company or the distributor.
func (r *brandRegistry) hasCompanyVendor(listing *model.Listing) bool {
	vendor := r.parser.parseBrand(listing.Facts.Brand)
	if len(vendor.words) < 2 || listing.Facts.BrandSource == model.SourceCorrection {
		return false
	}

	hasLegalForm := isLegalForm(vendor.words[len(vendor.words)-1]) ||
		strings.Contains(listing.Facts.Brand, ".") && abbreviatedLegalFormPattern.MatchString(listing.Facts.Brand)
	if !hasLegalForm || !mayBeFood(listing.ListedOffers()) {
		return false
	}

	return !strings.Contains(joinBrandWords(listBrandWords(truncateName(listing.Title))), vendor.core)
}

// listCompanyCandidates returns the phrases of the title that may name a brand of the vendor, longest first.
func (r *brandRegistry) listCompanyCandidates(listing *model.Listing) []brandCandidate {
	if !r.hasCompanyVendor(listing) {
		return nil
	}

	candidates := listPhraseCandidates(listing.Title, 0)
	slices.SortStableFunc(candidates, func(a, b brandCandidate) int { return len(b.words) - len(a.words) })

	return candidates
}

// appendCompanyKeys appends the keys by which the product is found when a word of its title becomes a brand.
func (p *productRecord) appendCompanyKeys(keys []int64) []int64 {
	for _, candidate := range listPhraseCandidates(p.Title, 0) {
		// A brand such as "D'Oro" begins with a word of one letter.
		if len(candidate.words) == 1 || len(candidate.words) == 2 && len(candidate.words[0]) == 1 {
			keys = append(keys, makeKey(makeUnbrandedPrefix(candidate.spelling), signature(p.Number)))
		}
	}

	return keys
}

package match

import (
	"slices"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// resolveBrand returns a record with the title and the brand of listing. candidates are those of its title.
func (r *brandRegistry) resolveBrand(listing *model.Listing, candidates []brandCandidate) productRecord {
	vendor := listing.Facts.Brand
	record := productRecord{Title: truncateName(listing.Title), Brand: r.findBrand(vendor).Brand}

	if r.isShopName[shopVendor{shopID: listing.Shop.ID, vendor: vendor}] {
		record.BrandRole = brandOfShop
	}

	if record.Brand != "" {
		record.BrandInTitle = vendor
	}

	companyCandidates := r.listCompanyCandidates(listing)
	record.HasCompanyVendor = companyCandidates != nil

	if record.BrandRole == brandOfThirdParty && r.guessKnownBrand(&record, companyCandidates) {
		return record
	}

	candidate, spelling := r.findBrandAtEnds(listing, candidates, record.Brand != "")
	if spelling.Brand == "" {
		if record.Brand == "" {
			r.guessBrand(&record, listing)
		}

		return record
	}

	if r.parser.parseBrand(spelling.Brand).core == r.parser.parseBrand(record.Brand).core {
		record.BrandInTitle = strings.Join(candidate.words, " ")
		return record
	}

	// A maker ends its titles with an origin or a flavor, which another shop's vendor field may hold.
	mayBeAttribute := candidate.followsSeparator() && !r.isRetailer(listing.Shop.ID)
	if record.Brand != "" && (record.BrandRole == brandOfThirdParty || listing.Facts.BrandSource == model.SourceCorrection || mayBeAttribute) {
		return record
	}

	isInferred := spelling.Hash == hashInferredName(candidate.spelling) && spelling.SellerID != 0

	record.Brand = spelling.Brand
	record.BrandInTitle = strings.Join(candidate.words, " ")
	record.BrandRole = brandOfThirdParty
	record.isBrandUnconfirmed = isInferred || r.mayBeWordOfMaker(candidate, listing)

	// A retailer's title names a maker, while that of another maker may begin with the same word by chance.
	if spelling.ShopID != 0 && (spelling.ShopID == listing.Shop.ID || !r.isRetailer(listing.Shop.ID)) {
		record.BrandRole = brandOfOtherShop
	}

	return record
}

// mayBeWordOfMaker reports whether candidate is one short word in the title of a shop whose vendor field names its trade,
// as "Tall" is in "Tall Cube" of "Heron Roasters".
func (r *brandRegistry) mayBeWordOfMaker(candidate brandCandidate, listing *model.Listing) bool {
	isShortWord := candidate.isShortWord() && !candidate.isAcronym

	return isShortWord && r.parser.parseBrand(listing.Facts.Brand).tradeWords != nil && !r.isRetailer(listing.Shop.ID)
}

// findBrandAtEnds returns the one of candidates that names a brand, or zero values.
func (r *brandRegistry) findBrandAtEnds(
	listing *model.Listing, candidates []brandCandidate, hasVendor bool,
) (brandCandidate, catalogstore.BrandSpelling) {
	candidate, spelling := r.findBrandInTitle(candidates)
	if spelling.Brand == "" && !hasVendor {
		candidate, spelling = r.findBrandBySuffix(candidates)
	}

	if spelling.Brand == "" {
		return r.findInferredBrand(listing, candidates)
	}

	return candidate, spelling
}

// guessBrand sets the brand of a product without a vendor to one inside its title, as in "Ground Coffee Valdora 250 g".
// Otherwise a retailer's title begins with a brand that is too rare to be inferred, and a maker's omits it.
// No guess rules out a match with another brand.
func (r *brandRegistry) guessBrand(record *productRecord, listing *model.Listing) {
	record.isBrandUnconfirmed = true

	if r.guessKnownBrand(record, listInnerCandidates(listing)) {
		return
	}

	if r.isRetailer(listing.Shop.ID) {
		if name := r.findRareBrand(listing); name != "" {
			record.Brand = name
			record.BrandInTitle = name
			record.BrandRole = brandGuessed
		}

		return
	}

	record.Brand = r.findBrand(r.getVendor(listing)).Brand
	if record.Brand != "" {
		record.BrandRole = brandOfShop
	}
}

// guessKnownBrand sets the brand of record to the first of candidates that spells a known one, and reports whether any does.
func (r *brandRegistry) guessKnownBrand(record *productRecord, candidates []brandCandidate) bool {
	for _, candidate := range candidates {
		spelling := r.findSpelling(hashSpelling(candidate.spelling), hashInferredName(candidate.spelling))
		brand := r.parser.parseBrand(spelling.Brand)
		isComplete := candidate.spelling == brand.spelling || len(candidate.spelling) >= minShortenedBrandLength

		if spelling.Brand != "" && spelling.ShopID == 0 && isComplete && r.parser.isProperName(brand) && !r.isDescription(candidate) {
			record.Brand = spelling.Brand
			record.BrandInTitle = strings.Join(candidate.words, " ")
			record.BrandRole = brandGuessed
			record.isBrandUnconfirmed = true

			return true
		}
	}

	return false
}

// findRareBrand returns the name after "by" in the title of a food, or its first word, or "" if that is no name.
func (r *brandRegistry) findRareBrand(listing *model.Listing) string {
	// minWordCount excludes a title that is only an unknown ingredient, a size and a form.
	const minWordCount = 3

	text := truncateName(listing.Title)
	words := slices.DeleteFunc(strings.Fields(text), func(word string) bool { return !strings.ContainsFunc(word, unicode.IsLetter) })

	if len(words) < minWordCount || !mayBeFood(listing.ListedOffers()) || listing.Facts.BrandSource == model.SourceCorrection {
		return ""
	}

	name := strings.TrimRight(words[0], ",:")
	if trailing, ok := findTrailingCandidate(text); ok && !trailing.followsSeparator() {
		name = text[trailing.offset:]
	}

	if !r.parser.isProperName(r.parser.parseBrand(name)) {
		return ""
	}

	return name
}

// getVendor returns the vendor field, or for a food without one the shop's name, because a maker's shop often omits its brand.
func (r *brandRegistry) getVendor(listing *model.Listing) string {
	shop := listing.Shop
	hasVendor := r.parser.parseBrand(listing.Facts.Brand).core != ""
	if hasVendor || listing.Facts.BrandSource == model.SourceCorrection || !mayBeFood(listing.ListedOffers()) {
		return listing.Facts.Brand
	}

	name, ok := r.shopNames[shop.ID]
	if !ok {
		name = r.findShopName(shop)
		r.shopNames[shop.ID] = name
	}

	return name
}

// findShopName returns the shop's title if its host name confirms it, or else the longest label of the host name.
func (r *brandRegistry) findShopName(shop *model.Shop) string {
	name := shop.Title
	if brand := r.parser.parseBrand(name); brand.core == "" || !brand.identifiesShop(shop, &parsedBrand{}) {
		labels := strings.Split(shop.Name, ".")
		name = slices.MaxFunc(labels[:max(len(labels)-1, 1)], func(a, b string) int { return len(a) - len(b) })
	}

	if brand := r.parser.parseBrand(name); len(brand.core) < minBrandLengthInHost || !r.parser.isProperName(brand) {
		return ""
	}

	return name
}

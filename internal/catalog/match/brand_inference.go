package match

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

const (
	// minInferenceTitleCount is the number of titles from which their statistics describe a shop.
	minInferenceTitleCount = 10
	// representativeTitleCount is the number of titles from which they need not be half of the shop's catalog.
	representativeTitleCount = 200
	// The share of a retailer's titles that have a repeated name at one end. Coffees and teas need a larger one,
	// because their titles also begin with growers and regions.
	minBrandedShare              = 0.6
	minBrandedShareOfSupplements = 0.25
	minRetailerNameCount         = 6
	// minSupplementShare is the share of titles with a noun such as "whey" in a shop for supplements.
	minSupplementShare = 0.2
)

// hashInferredName differs from hashSpelling, because an inferred name applies to fewer titles than a vendor's.
// The SellerID of its entry is 0 once the name is confirmed by a trade word or by a second shop.
func hashInferredName(spelling string) int64 {
	return hashSpelling("~" + spelling)
}

// hashRetailer is the key of the entry that marks a shop whose titles name the brands of others.
func hashRetailer(shopID int64) int64 {
	return hashSpelling("@" + strconv.FormatInt(shopID, 10))
}

func (r *brandRegistry) isRetailer(shopID int64) bool {
	return r.stored[hashRetailer(shopID)].Brand != ""
}

// shopTitles holds the listings of one shop whose vendor field is empty or holds the shop's own name.
type shopTitles struct {
	shop         *model.Shop
	listingCount int
	hasOwnVendor bool
	unbranded    []*model.Listing // the foods whose titles name no known brand
	brandedCount int              // the number of further ones, whose titles name a vendor's brand
}

// inferBrands adds the brands that only titles name. candidates is parallel to listings.
func (r *brandRegistry) inferBrands(listings []*model.Listing, candidates [][]brandCandidate) {
	titlesByShop := map[int64]*shopTitles{}

	for i, listing := range listings {
		vendor := shopVendor{shopID: listing.Shop.ID, vendor: listing.Facts.Brand}
		if r.parser.parseBrand(vendor.vendor).core != "" && !r.isShopName[vendor] {
			continue
		}

		titles := titlesByShop[vendor.shopID]
		if titles == nil {
			titles = &shopTitles{shop: listing.Shop}
			titlesByShop[vendor.shopID] = titles
		}

		titles.listingCount++
		titles.hasOwnVendor = titles.hasOwnVendor || r.isShopName[vendor]

		if _, spelling := r.findBrandInTitle(candidates[i]); spelling.Brand != "" && spelling.ShopID == 0 {
			titles.brandedCount++
		} else if candidates[i] != nil && mayBeFood(listing.ListedOffers()) {
			titles.unbranded = append(titles.unbranded, listing)
		}
	}

	compareNames := func(x, y *shopTitles) int { return strings.Compare(x.shop.Name, y.shop.Name) }
	for _, titles := range slices.SortedFunc(maps.Values(titlesByShop), compareNames) {
		r.inferShopBrands(titles)
	}
}

// inferShopBrands accepts a name without a trade word only from a shop in which many titles have a brand at one end.
// A maker's titles begin with ingredients and origins instead, which also repeat.
func (r *brandRegistry) inferShopBrands(titles *shopTitles) {
	shop := titles.shop
	names, minorNames := r.parser.findRepeatedNames(titles.unbranded)

	isOwnName := func(name repeatedName) bool {
		return r.parser.parseBrand(name.text).identifiesShop(shop, r.parser.parseBrand(shop.Title))
	}

	names = slices.DeleteFunc(names, isOwnName)
	minorNames = slices.DeleteFunc(minorNames, func(name repeatedName) bool { return !name.hasTradeWord || isOwnName(name) })

	isRepresentative := titles.listingCount >= max(minInferenceTitleCount, min(shop.LastCrawl.ProductCount/2, representativeTitleCount))
	brandedShare := float64(titles.brandedCount+countTitles(names)) / float64(titles.listingCount)

	// A shop that enters its own name as the vendor is a maker with a few ranges, unless it has many names.
	hasManyNames := len(names) >= minRetailerNameCount || titles.brandedCount > countTitles(names)
	mayBeRetailer := !titles.hasOwnVendor || hasManyNames || brandedShare >= minBrandedShare

	if isRepresentative && mayBeRetailer && !r.isRetailer(shop.ID) && r.isShareOfRetailer(countTitles(names), titles) {
		r.saveSpelling(catalogstore.BrandSpelling{Hash: hashRetailer(shop.ID), Brand: shop.Name, ShopID: shop.ID})
	}

	for _, name := range slices.Concat(names, minorNames) {
		name.isCertain = name.hasTradeWord && (name.titleCount >= minBrandLineCount || r.isRetailer(shop.ID))

		if name.hasTradeWord || isRepresentative && r.isRetailer(shop.ID) {
			r.addInferredName(name, shop.ID)
		}
	}
}

// isShareOfRetailer reports whether enough of titles name a brand. namedCount is the number of those with a repeated name.
func (r *brandRegistry) isShareOfRetailer(namedCount int, titles *shopTitles) bool {
	brandedCount := float64(titles.brandedCount + namedCount)
	if brandedCount >= minBrandedShare*float64(titles.listingCount) {
		return true
	}

	// A title without a size is not searched for a name, so it does not count against a shop with many foods.
	listings := titles.unbranded
	searchedCount := titles.listingCount

	if len(listings) >= minInferenceTitleCount {
		searchedCount = titles.brandedCount + len(listings)
	}

	if brandedCount < minBrandedShareOfSupplements*float64(searchedCount) {
		return false
	}

	supplementCount := 0
	for _, listing := range listings {
		supplementCount += countTrue(slices.ContainsFunc(r.parser.titleParser.Parse(truncateName(listing.Title), "").Nouns, isSupplementNoun))
	}

	return float64(supplementCount) >= minSupplementShare*float64(len(listings))
}

func isSupplementNoun(noun title.Noun) bool {
	return noun.Class == title.Substance
}

// addInferredName stores the spellings of name that are new, and confirms those that another shop has suggested.
func (r *brandRegistry) addInferredName(name repeatedName, shopID int64) {
	brand := r.parser.parseBrand(name.text)
	spellings := []string{brand.spelling}

	if len(brand.core) >= minShortenedBrandLength {
		spellings = append(spellings, brand.core)
	}

	if singular, ok := strings.CutSuffix(brand.core, "s"); ok && len(brand.words) > 1 && len(brand.tradeWords) == 0 {
		spellings = append(spellings, singular)
	}

	for _, spelling := range spellings {
		entry := r.stored[hashInferredName(spelling)]
		if entry.Brand != "" && (entry.SellerID == 0 || entry.SellerID == shopID && !name.isCertain) {
			continue
		}

		isConfirmed := entry.Brand != "" || name.isCertain
		if entry.Brand == "" || name.hasTradeWord {
			entry.Brand = model.SanitizeLine(name.text)
		}

		entry.Hash = hashInferredName(spelling)
		entry.SellerID = shopID

		if isConfirmed {
			entry.SellerID = 0
		}

		r.saveSpelling(entry)
		r.addedBrands = append(r.addedBrands, brand)
		r.updatedBrands = append(r.updatedBrands, brand)
	}
}

// findInferredBrand returns the first of candidates that is an inferred name. One word counts only in a retailer's shop.
func (r *brandRegistry) findInferredBrand(
	listing *model.Listing, candidates []brandCandidate,
) (brandCandidate, catalogstore.BrandSpelling) {
	for _, candidate := range candidates {
		spelling := r.stored[hashInferredName(candidate.spelling)]
		if spelling.Brand != "" && (r.isRetailer(listing.Shop.ID) || len(candidate.words) > 1 && listing.Facts.Brand == "") {
			return candidate, spelling
		}
	}

	return brandCandidate{}, catalogstore.BrandSpelling{}
}

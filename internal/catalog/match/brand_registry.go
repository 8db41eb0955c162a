package match

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// brandRegistry maps the spellings of brands to their names. It holds the spellings that one batch needs.
type brandRegistry struct {
	parser     *nameParser
	configured map[int64]catalogstore.BrandSpelling
	stored     map[int64]catalogstore.BrandSpelling // the zero value marks a spelling that is not stored
	changed    map[int64]catalogstore.BrandSpelling
	isShopName map[shopVendor]bool
	shopNames  map[int64]string // by shop ID; see getVendor

	isInferenceDisabled bool // the listings are no representative sample of their shops

	// The products that may have one of these brands must be resolved again.
	addedBrands   []*parsedBrand
	aliasedBrands []*parsedBrand
	updatedBrands []*parsedBrand // renamed, or formerly known only as a shop's own name
}

type shopVendor struct {
	shopID int64
	vendor string
}

func newBrandRegistry(parser *nameParser, brands []model.Brand) *brandRegistry {
	registry := &brandRegistry{
		parser:     parser,
		configured: map[int64]catalogstore.BrandSpelling{},
		stored:     map[int64]catalogstore.BrandSpelling{},
		changed:    map[int64]catalogstore.BrandSpelling{},
		isShopName: map[shopVendor]bool{},
		shopNames:  map[int64]string{},
	}

	for _, brand := range brands {
		for _, name := range brand.ListNames() {
			spelling := joinBrandWords(token.Append(nil, name).Words())
			parsed := parser.parseBrand(name)

			for _, hash := range parsed.appendShortNameHash(parsed.appendHashes([]int64{hashSpelling(spelling)})) {
				registry.configured[hash] = catalogstore.BrandSpelling{Hash: hash, Brand: brand.Name}
			}
		}
	}

	return registry
}

func hashSpelling(spelling string) int64 {
	return int64(xxh3.HashString(spelling))
}

// appendHashes appends the hashes of the brand's spellings, the complete one first.
func (b *parsedBrand) appendHashes(hashes []int64) []int64 {
	if b.core == "" {
		return hashes
	}

	return append(hashes, hashSpelling(b.spelling), hashSpelling(b.core))
}

// resolveBrands returns a record for each of listings in which only the title and the brand are set.
// It adds the vendors that are new to the registry.
func (r *brandRegistry) resolveBrands(ctx context.Context, catalog CatalogStore, listings []*model.Listing) ([]productRecord, error) {
	var hashes []int64
	for _, listing := range listings {
		vendor := r.parser.parseBrand(r.getVendor(listing))
		hashes = vendor.appendSuffixHash(vendor.appendShortNameHash(vendor.appendHashes(hashes)))
		hashes = append(hashes, hashRetailer(listing.Shop.ID))
	}

	if err := r.loadSpellings(ctx, catalog, hashes); err != nil {
		return nil, err
	}

	candidatesByListing := make([][]brandCandidate, len(listings))
	hashes = hashes[:0]

	for i, listing := range listings {
		r.addVendor(listing)

		if r.mayNameOtherSpelling(listing) {
			candidatesByListing[i] = listBrandCandidates(listing.Title)
		}

		for _, candidate := range slices.Concat(listInnerCandidates(listing), r.listCompanyCandidates(listing)) {
			hashes = append(hashes, hashSpelling(candidate.spelling), hashInferredName(candidate.spelling))
		}

		for _, candidate := range candidatesByListing[i] {
			hashes = append(hashes, hashSpelling(candidate.spelling), hashInferredName(candidate.spelling))
			if len(candidate.spelling) < minShortenedBrandLength {
				hashes = append(hashes, hashShortName(candidate.spelling))
			}

			if len(candidate.words) == brandSuffixWordCount {
				hashes = append(hashes, hashBrandSuffix(candidate.spelling))
			}
		}
	}

	if err := r.loadSpellings(ctx, catalog, hashes); err != nil {
		return nil, err
	}

	if !r.isInferenceDisabled {
		r.inferBrands(listings, candidatesByListing)
	}

	records := make([]productRecord, len(listings))
	hashes = hashes[:0]

	for i, listing := range listings {
		records[i] = r.resolveBrand(listing, candidatesByListing[i])
		hashes = r.parser.parseBrand(records[i].Brand).appendHashes(hashes)
	}

	// A brand that a title names in a shorter spelling may not be loaded yet.
	if err := r.loadSpellings(ctx, catalog, hashes); err != nil {
		return nil, err
	}

	for i, listing := range listings {
		r.addSeller(records[i].Brand, listing.Shop.ID)
		r.proposeDisplayName(records[i].Brand, listing.Facts.Brand)
	}

	for i, listing := range listings {
		records[i].DisplayBrand = r.selectDisplayBrand(&records[i], listing.Facts.Brand)
		records[i].isSoleSeller = r.findBrand(records[i].Brand).SellerID != 0
	}

	return records, nil
}

// mayNameOtherSpelling reports whether the title may begin with a brand or an alias that the vendor field does not name.
func (r *brandRegistry) mayNameOtherSpelling(listing *model.Listing) bool {
	vendor := listing.Facts.Brand
	if r.parser.parseBrand(vendor).core == "" {
		return true
	}

	isShopName := r.isShopName[shopVendor{shopID: listing.Shop.ID, vendor: vendor}]
	mayHaveAlias := len(r.configured) > 0 || r.findBrand(vendor).Brand != vendor

	return (isShopName || mayHaveAlias) && !hasPrefixIgnoringCase(listing.Title, vendor)
}

// addSeller records that a shop sells brand.
func (r *brandRegistry) addSeller(brand string, shopID int64) {
	if spelling := r.findBrand(brand); spelling.SellerID != 0 && spelling.SellerID != shopID {
		spelling.SellerID = 0
		r.saveSpelling(spelling)
	}
}

// findBrand returns the entry of a brand's name, or the zero value.
func (r *brandRegistry) findBrand(name string) catalogstore.BrandSpelling {
	var buffer [2]int64
	return r.findSpelling(r.parser.parseBrand(name).appendHashes(buffer[:0])...)
}

func hasPrefixIgnoringCase(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

func (r *brandRegistry) loadSpellings(ctx context.Context, catalog CatalogStore, hashes []int64) error {
	var missingHashes []int64
	for _, hash := range hashes {
		if _, isLoaded := r.stored[hash]; !isLoaded {
			r.stored[hash] = catalogstore.BrandSpelling{}
			missingHashes = append(missingHashes, hash)
		}
	}

	// SQLite builds an index of the list, which is faster in ascending order.
	slices.Sort(missingHashes)

	spellings, err := catalog.ListBrandSpellings(ctx, missingHashes)
	for _, spelling := range spellings {
		r.stored[spelling.Hash] = spelling
	}

	return err
}

// findSpelling returns the entry of the first of hashes that has one, or the zero value. A configured one wins.
func (r *brandRegistry) findSpelling(hashes ...int64) catalogstore.BrandSpelling {
	for _, spellings := range [...]map[int64]catalogstore.BrandSpelling{r.configured, r.stored} {
		for _, hash := range hashes {
			if spelling := spellings[hash]; spelling.Brand != "" {
				return spelling
			}
		}
	}

	return catalogstore.BrandSpelling{}
}

func (r *brandRegistry) saveSpelling(spelling catalogstore.BrandSpelling) {
	r.stored[spelling.Hash] = spelling
	r.changed[spelling.Hash] = spelling
}

func (r *brandRegistry) listChangedSpellings() []catalogstore.BrandSpelling {
	return slices.Collect(maps.Values(r.changed))
}

// addVendor stores the spellings of the listing's vendor field that are new, or were known only as a shop's own name.
func (r *brandRegistry) addVendor(listing *model.Listing) {
	key := shopVendor{shopID: listing.Shop.ID, vendor: r.getVendor(listing)}
	if _, isAdded := r.isShopName[key]; isAdded {
		return
	}

	vendor := r.parser.parseBrand(key.vendor)
	hashes := vendor.appendShortNameHash(vendor.appendHashes(nil))
	entry := catalogstore.BrandSpelling{Brand: key.vendor, SellerID: key.shopID}

	r.isShopName[key] = vendor.core != "" && vendor.identifiesShop(listing.Shop, r.parser.parseBrand(listing.Shop.Title))
	if r.isShopName[key] {
		entry.ShopID = key.shopID
	}

	for _, hash := range hashes {
		if known := r.stored[hash]; known.Brand != "" && known.ShopID == 0 {
			entry.Brand = known.Brand
			entry.ShopID = 0
			entry.SellerID = 0

			break
		}
	}

	for _, hash := range hashes {
		if known := r.stored[hash]; known.Brand == "" || known.ShopID != 0 && entry.ShopID == 0 {
			entry.Hash = hash
			entry.DisplayName = known.DisplayName

			if known.Brand != "" {
				entry.SellerID = 0
				r.updatedBrands = append(r.updatedBrands, vendor)
			}

			r.saveSpelling(entry)
			r.addedBrands = append(r.addedBrands, vendor)
		}
	}

	if entry.ShopID == 0 {
		r.addBrandSuffix(vendor, entry.Brand)
	}
}

// appendShorterNameHashes appends the hashes of the entries under which a title that begins with b may have been
// resolved while b was unknown: its inferred name, and its leading words.
func (b *parsedBrand) appendShorterNameHashes(hashes []int64) []int64 {
	for count := 1; count < len(b.words); count++ {
		spelling := joinBrandWords(b.words[:count])
		hashes = append(hashes, hashSpelling(spelling), hashInferredName(spelling))
	}

	return append(hashes, hashInferredName(b.spelling))
}

// loadShorterNames loads the entries that mayReplaceBrand needs for addedBrands.
func (r *brandRegistry) loadShorterNames(ctx context.Context, catalog CatalogStore) error {
	var hashes []int64
	for _, brand := range r.addedBrands {
		hashes = brand.appendShorterNameHashes(hashes)
	}

	return r.loadSpellings(ctx, catalog, hashes)
}

// mayReplaceBrand reports whether added may replace a brand that was read from titles. Otherwise each new brand would
// requeue the products of all brands with its first word. A single word may replace any longer inferred name.
func (r *brandRegistry) mayReplaceBrand(added *parsedBrand) bool {
	return len(added.words) == 1 || r.findSpelling(added.appendShorterNameHashes(nil)...).Brand != ""
}

package match

import (
	"strings"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// learnAlias is called for two products that share a GTIN. If one brand abbreviates or misspells the other, it becomes
// an alias. Other pairs teach nothing, because a vendor field may name a wholesaler of many brands.
func (r *brandRegistry) learnAlias(product, known *productRecord) {
	if !product.hasThirdPartyBrand() || !known.hasThirdPartyBrand() {
		return
	}

	if compareBrands(product, known) == brandSame && product.hasSameKeyPrefix(known) {
		return
	}

	alias := product
	brand := known

	if isAbbreviation(known.brand, product.brand) {
		alias = known
		brand = product
	} else if !isAbbreviation(product.brand, known.brand) && !isMisspelling(product.brand.core, known.brand.core) {
		return
	}

	// A brand that became an alias in this batch must not get one, which could form a cycle.
	if r.changed[hashSpelling(brand.brand.core)].Brand == alias.Brand {
		return
	}

	for _, hash := range alias.brand.appendHashes(nil) {
		r.saveSpelling(catalogstore.BrandSpelling{Hash: hash, Brand: brand.Brand})
	}

	r.aliasedBrands = append(r.aliasedBrands, alias.brand)
}

// isAbbreviation reports whether short consists of the initials of long, as "ON" does of "Optimum Nutrition".
func isAbbreviation(short, long *parsedBrand) bool {
	var initials string
	for _, word := range long.words {
		initials += word[:1]
	}

	return len(short.core) > 1 && len(short.core) < len(long.core) && strings.HasPrefix(initials, short.core)
}

// isMisspelling reports whether a and b differ only in two adjacent letters, or by a prefix or suffix.
func isMisspelling(a, b string) bool {
	const maxDifferenceLength = 2

	if min(len(a), len(b)) < minBrandLengthInHost {
		return false
	}

	if strings.Contains(a, b) || strings.Contains(b, a) {
		return true
	}

	for a != "" && b != "" && a[0] == b[0] {
		a = a[1:]
		b = b[1:]
	}

	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a = a[:len(a)-1]
		b = b[:len(b)-1]
	}

	return max(len(a), len(b)) <= maxDifferenceLength
}

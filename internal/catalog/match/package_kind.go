package match

import "github.com/shopwren/shopwren/internal/extract/token"

// packageKinds is the set of the kinds of package that a name states.
type packageKinds uint8

const (
	packagePouch packageKinds = 1 << iota
	packageTub
)

var packageKindsBySection = map[string]packageKinds{"pouch": packagePouch, "tub": packageTub}

func findPackageKinds(tokens token.List) packageKinds {
	var kinds packageKinds
	for _, t := range tokens {
		kinds |= loadVocabulary().packageKinds[t.Text]
	}

	return kinds
}

func (o *offerRecord) isPouch() bool {
	return o.getFeatures().packages&packagePouch != 0
}

// haveConflictingPackages reports whether one offer is a pouch and the other a tub, which makers sell at two prices.
func haveConflictingPackages(a, b *offerRecord) bool {
	packagesA := a.getFeatures().packages
	packagesB := b.getFeatures().packages

	return packagesA != 0 && packagesB != 0 && packagesA&packagesB == 0
}

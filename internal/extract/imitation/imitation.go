// Package imitation finds the protected name, a brand or a shop, that a domain name imitates.
//
// The same name under another top-level domain, or with other hyphens, is never an imitation: brands have many of those.
package imitation

import (
	"strings"

	"golang.org/x/net/idna"

	"github.com/shopwren/shopwren/internal/model"
)

// Technique is the way in which a name imitates another.
type Technique string

// The techniques, from the most to the least deliberate.
const (
	LookAlike  Technique = "look_alike"  // characters that resemble the right ones
	AddedWords Technique = "added_words" // such as "outlet"
	Typo       Technique = "typo"
)

// Match is an imitation of a protected name. The zero value means none.
type Match struct {
	Name      string // the brand or the shop's domain, as given to NewIndex
	Technique Technique
	IsBrand   bool

	label string
}

// IsGenuineDomain reports whether domain has the very name that is imitated.
func (m Match) IsGenuineDomain(domain string) bool {
	label, _ := splitDomain(domain)
	return label == m.label
}

// The minimum lengths of a protected name. The shorter a name, the more ordinary words resemble it.
const (
	minNameLength = 4
	// minASCIILookAlikeLength applies to a swap of plain letters, as in "mail" and "mall".
	minASCIILookAlikeLength = 6
	minTypoLength           = 6
	// minShopLengthSurplus is added for a shop, because nobody chose it as a distinctive name, and thousands are compared.
	minShopLengthSurplus = 2
)

type protectedName struct {
	name    string
	label   string // lower-case letters and digits
	isBrand bool
}

func (p protectedName) newMatch(technique Technique) Match {
	return Match{Name: p.name, Technique: technique, IsBrand: p.isBrand, label: p.label}
}

// hasMinLength reports whether the name is distinctive enough for a rule that needs a brand of minLength.
func (p protectedName) hasMinLength(minLength int) bool {
	if !p.isBrand {
		minLength += minShopLengthSurplus
	}

	return len([]rune(p.label)) >= minLength
}

// Index holds protected names. It is safe for concurrent use.
type Index struct {
	namesBySkeleton map[string]protectedName
	namesByTypoKey  map[typoKey][]protectedName
	brandLabels     map[string]bool
}

// NewIndex indexes brands, which may be words or domains, and the domains of shops. Of two names that look alike,
// the first is protected. A name that consists of ordinary words is not protected.
func NewIndex(brands, shopDomains []string) *Index {
	index := &Index{
		namesBySkeleton: map[string]protectedName{},
		namesByTypoKey:  map[typoKey][]protectedName{},
		brandLabels:     map[string]bool{},
	}

	for _, brand := range brands {
		label := removeSeparators(brand)
		if strings.Contains(brand, ".") && !strings.Contains(brand, " ") {
			label, _ = splitDomain(brand)
		}

		index.brandLabels[label] = true
		index.addName(protectedName{name: brand, label: label, isBrand: true})
	}

	for _, domain := range shopDomains {
		label, _ := splitDomain(domain)
		index.addName(protectedName{name: domain, label: label})
	}

	return index
}

func (x *Index) addName(name protectedName) {
	skeleton := computeSkeleton(name.label)
	_, exists := x.namesBySkeleton[skeleton]

	if exists || len([]rune(name.label)) < minNameLength || isOrdinary(skeleton) {
		return
	}

	key := typoKey{firstByte: name.label[0], length: len(name.label)}
	x.namesBySkeleton[skeleton] = name
	x.namesByTypoKey[key] = append(x.namesByTypoKey[key], name)
}

// splitDomain returns the first label of a domain's site in Unicode and without separators, and its top-level domain.
func splitDomain(domain string) (label, topLevelDomain string) {
	label, _, _ = strings.Cut(model.DeriveSite(domain), ".")
	label, _ = idna.ToUnicode(label) // returns label unchanged if it cannot be decoded

	return removeSeparators(label), domain[strings.LastIndexByte(domain, '.')+1:]
}

// FindMatch returns the protected name that domain imitates. The domain of a listed shop imitates only brands,
// and shops that it looks like: two similar names in the operator's own list are more likely two honest shops.
func (x *Index) FindMatch(domain string) Match {
	label, topLevelDomain := splitDomain(domain)
	skeleton := computeSkeleton(label)

	if len(x.namesBySkeleton) == 0 || label == "" || x.brandLabels[label] || isOrdinary(skeleton) {
		return Match{}
	}

	twin, hasTwin := x.namesBySkeleton[skeleton]
	if hasTwin && isLookAlike(label, twin, topLevelDomain) {
		return twin.newMatch(LookAlike)
	}

	if hasTwin && twin.isBrand {
		return Match{}
	}

	isCandidate := func(name protectedName) bool { return name.isBrand || !hasTwin }
	if name, ok := x.findWithAddedWords(skeleton); ok && isCandidate(name) {
		return name.newMatch(AddedWords)
	}

	if name, ok := x.findWithTypo(label); ok && isCandidate(name) {
		return name.newMatch(Typo)
	}

	return Match{}
}

// findWithAddedWords returns the protected name that is left after removing known words from both ends of skeleton.
func (x *Index) findWithAddedWords(skeleton string) (protectedName, bool) {
	prefixClasses := classifyPrefixes(skeleton, addedWordClasses)

	for start, prefixClass := range prefixClasses {
		if prefixClass == 0 {
			continue
		}

		for end := len(skeleton); end >= start+minNameLength; end-- {
			name, ok := x.namesBySkeleton[skeleton[start:end]]
			if !ok {
				continue
			}

			suffixClass := classifyPrefixes(skeleton[end:], addedWordClasses)[len(skeleton)-end]
			if suffixClass != 0 && name.isImitatedBy(prefixClass|suffixClass) {
				return name, true
			}
		}
	}

	return protectedName{}, false
}

// isImitatedBy reports whether added words of classes suffice. Many honest shops are a common name plus "shop".
func (p protectedName) isImitatedBy(classes wordClass) bool {
	return classes&lureWord != 0 && p.hasMinLength(minNameLength) ||
		classes&shopWord != 0 && (p.isBrand || p.hasMinLength(minTypoLength))
}

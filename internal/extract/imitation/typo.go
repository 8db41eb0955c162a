package imitation

import "strings"

// minSubstitutionLength is the length from which a name with one letter more, less or changed is rarely another word.
const minSubstitutionLength = 7

// typoKey narrows the search for a typo. An edit of the first letter is none, because it often makes another word.
type typoKey struct {
	firstByte byte
	length    int
}

// findWithTypo returns a protected name that differs from label by one typing error.
func (x *Index) findWithTypo(label string) (protectedName, bool) {
	for length := len(label) - 1; length <= len(label)+1; length++ {
		for _, name := range x.namesByTypoKey[typoKey{firstByte: label[0], length: length}] {
			if name.isMistypedAs(label) {
				return name, true
			}
		}
	}

	return protectedName{}, false
}

func (p protectedName) isMistypedAs(label string) bool {
	shorter := label
	longer := p.label

	if len(shorter) > len(longer) {
		shorter, longer = longer, shorter
	}

	index := 0
	for index < len(shorter) && shorter[index] == longer[index] {
		index++
	}

	// A different number names another thing.
	if index == len(longer) || strings.IndexByte("0123456789", longer[index]) >= 0 {
		return false
	}

	// A different last letter makes an inflection or another word.
	isLast := index == len(longer)-1

	if len(shorter) < len(longer) {
		isDoubled := longer[index] == longer[index-1]
		isJoiningLetter := longer[index] == 's' && !p.isBrand // as in "sportshop" and "sportsshop"
		isDistinctive := isDoubled && p.hasMinLength(minTypoLength) || !isLast && p.hasMinLength(minSubstitutionLength)

		return shorter[index:] == longer[index+1:] && isDistinctive && !isJoiningLetter
	}

	if isLast {
		return false
	}

	// No length makes a substitution safe among thousands of shops: "bikeshop" and "bakeshop" are both honest.
	if shorter[index+1:] == longer[index+1:] {
		return p.isBrand && p.hasMinLength(minSubstitutionLength)
	}

	isSwapped := shorter[index] == longer[index+1] && shorter[index+1] == longer[index]

	return isSwapped && shorter[index+2:] == longer[index+2:] && p.hasMinLength(minTypoLength)
}

package title

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// maxBrandBytes bounds the work for each token. A longer brand field holds something else, such as a slogan.
const maxBrandBytes = 64

// markBrand masks the brand wherever it occurs. Case, spacing and punctuation are ignored, and the title may lack or
// add a suffix such as "Nutrition". The span's value is the brand's folded words without spaces.
func markBrand(b *builder) {
	if b.brand == "" || len(b.brand) > maxBrandBytes {
		return
	}

	key := b.brandKeys.Get(b.brand, func(brand string) brandKey { return buildBrandKey(token.Append(nil, brand)) })
	if key.coreLength == 0 {
		return
	}

	for start := 0; start < len(b.tokens); start++ {
		end, length := matchKeyPrefix(b.tokens, start, key.text)

		// A shortened name may be an ordinary word, so it counts only where a brand usually stands.
		isBrand := length == len(key.text) || length >= key.coreLength && b.isBrandPosition(start)
		if !isBrand || start == 0 && end == len(b.tokens) {
			continue
		}

		end = b.skipBrandSuffixes(end)
		b.mark(Span{Kind: Brand, Start: start, End: end, Value: key.text})
		b.hideTerms(start, end)
		start = end - 1
	}
}

// brandKey is the form in which a brand is searched for in a title.
type brandKey struct {
	text       string // the brand's words without spaces
	coreLength int    // the length of text without the brand's suffixes
}

// buildBrandKey returns the zero key if tokens are no brand but a product type, such as "Whey Protein" or "Organic Beans".
func buildBrandKey(tokens token.List) brandKey {
	var buffer [maxBrandBytes]byte
	words := buffer[:0]
	hasName := false
	coreLength := 0
	var current term

	for index, t := range tokens {
		if index >= current.end {
			current = lookupTerm(tokens, index)
		}

		if isIgnoredInBrand(t) || index == 0 && t.Text == "the" {
			continue
		}

		words = append(words, t.Text...)

		isCommonWord := current.class != 0 || current.has(traitBrandSuffix|traitDescriptor|traitNoise)
		isSuffix := hasName && (current.has(traitBrandSuffix) || current.class.HasAny(Substance))
		hasName = hasName || !isCommonWord

		if !isSuffix {
			coreLength = len(words)
		}
	}

	if hasName {
		return brandKey{text: string(words), coreLength: coreLength}
	}

	// Common words can form a name with a suffix, as in "Whey Labs". Such a name cannot be shortened.
	if current.has(traitBrandSuffix) && len(tokens) > 1 {
		return brandKey{text: string(words), coreLength: len(words)}
	}

	return brandKey{}
}

func isIgnoredInBrand(t token.Token) bool {
	return t.Kind == token.Symbol || t.Text == "and"
}

// matchKeyPrefix returns the end of the tokens from start that spell a prefix of key, and that prefix's length.
func matchKeyPrefix(tokens token.List, start int, key string) (end, length int) {
	// maxIgnoredTokens bounds the punctuation between two words.
	const maxIgnoredTokens = 2

	end = start
	for index := start; index < len(tokens) && length < len(key) && index-end <= maxIgnoredTokens; index++ {
		word := tokens[index].Text
		rest := key[length:]

		switch {
		case index > start && isIgnoredInBrand(tokens[index]):
		case strings.HasPrefix(rest, word):
			length += len(word)
			end = index + 1
		default:
			return end, length
		}
	}

	return end, length
}

func (b *builder) isBrandPosition(start int) bool {
	previous := b.tokens.Text(start - 1)
	return start == 0 || start == 1 && previous == "the" || previous == "by" || IsSeparator(b.tokens, start-1)
}

// skipBrandSuffixes returns the index after the suffixes, possessives and trademark signs that begin at index.
func (b *builder) skipBrandSuffixes(index int) int {
	for {
		text := b.tokens.Text(index)

		switch {
		case text == "®" || text == "™" || text == "©":
			index++
		case text == "'" && b.tokens.Text(index+1) == "s":
			index += 2
		case b.getTerm(index).has(traitBrandSuffix) && b.terms[index].class == 0:
			index = b.terms[index].end
		default:
			return index
		}
	}
}

// hideTerms removes the meanings of the tokens from start to end. A phrase that began among them is read again from
// end, so that "Ridge Protein Powder" keeps its "powder".
func (b *builder) hideTerms(start, end int) {
	overlaps := slices.ContainsFunc(b.terms[start:end], func(t term) bool { return t.end > end })
	clear(b.terms[start:end])

	if overlaps {
		b.terms[end] = lookupTerm(b.tokens, end)
	}
}

package segment

import (
	"math/bits"
	"slices"
)

// The scores of a satisfied condition. Each exceeds the sum of all lower ones, so the words choose the variants and
// the measures choose among those: a flavor is never dropped to satisfy a size.
const (
	wordScore             = 1 << 24
	productLevelWordScore = 1 << 16
	measureScore          = 1 << 8
	inexactMatchPenalty   = 1
)

// maxVariantConditions is the number of bits in a mask of conditions.
const maxVariantConditions = 64

// VariantQuery holds the parts of a query that select variants.
type VariantQuery struct {
	Conditions []VariantCondition // at most maxVariantConditions
	ExactTerms []TermID           // of all words, including those without a condition

	// These are set by Segment.PrepareVariantQuery.
	termFilter termFilter
	codes      []codeEntry // of the conditions, in document order
}

// VariantCondition is one clause of a query. A variant satisfies it if it has the code or any of the phrases.
type VariantCondition struct {
	Phrases   []VariantPhrase
	CodeKey   uint32 // see EncodeCodeKey; 0 for none
	IsMeasure bool
}

// VariantPhrase is one expansion of a clause. A word is a phrase of one term.
type VariantPhrase struct {
	Terms         []TermPostings
	IsApproximate bool // such as "aeropress" for "press"
}

// SelectedVariant identifies a variant of a document.
type SelectedVariant struct {
	VariantIndex   uint32 // into MarketDocument.Variants
	OfferIndex     uint32 // into the result of Segment.AppendOffers
	ExactTermCount int    // in the options that satisfy a condition other than a measure
}

// termFilter is a Bloom filter of terms with one hash function.
type termFilter [4]uint64

func (f *termFilter) add(term TermID) { f[term/64%4] |= 1 << (term % 64) }

func (f *termFilter) mayContain(term TermID) bool { return f[term/64%4]>>(term%64)&1 != 0 }

// PrepareVariantQuery completes query for [Segment.SelectVariants], and sets masks[doc] for each of docs of which it
// may select variants.
func (s *Segment) PrepareVariantQuery(query *VariantQuery, docs DocSet, masks []OfferMask) {
	for _, term := range query.ExactTerms {
		query.termFilter.add(term)
	}

	for _, condition := range query.Conditions {
		for _, phrase := range condition.Phrases {
			addOfferMasks(masks, docs, phrase.Terms)

			for i := range phrase.Terms {
				query.termFilter.add(phrase.Terms[i].Term)
			}
		}

		if condition.CodeKey != 0 {
			query.codes = s.appendCodeEntries(query.codes, condition.CodeKey, docs)
		}
	}

	slices.SortFunc(query.codes, compareCodeEntries)

	for _, code := range query.codes {
		masks[code.Doc] = UnresolvedOfferMask
	}
}

// matchKeys returns the key by which a variant satisfies the condition, or 0. An exact match takes precedence.
func (c *VariantCondition) matchKeys(keys []uint32) (matchedKey uint32, isExact bool) {
	if c.CodeKey != 0 && slices.Contains(keys, c.CodeKey) {
		return c.CodeKey, true
	}

	for _, phrase := range c.Phrases {
		key := matchPhraseKeys(keys, phrase.Terms)
		if key == 0 {
			continue
		}

		if !phrase.IsApproximate && key&keyKindMask != packItemKeyKind {
			return key, true
		}

		matchedKey = key
	}

	return matchedKey, false
}

// matchPhraseKeys returns the most specific key among the terms of phrase, or 0 if keys lacks a term or all are shared.
func matchPhraseKeys(keys []uint32, phrase []TermPostings) uint32 {
	var bestKey uint32

	for i := range phrase {
		term := phrase[i].Term

		keyIndex := slices.IndexFunc(keys, func(key uint32) bool { return isKeyOfTerm(key, term) })
		if keyIndex < 0 {
			return 0
		}

		if keys[keyIndex]&keyKindMask > bestKey&keyKindMask {
			bestKey = keys[keyIndex]
		}
	}

	return bestKey
}

// variantMatch describes how one variant satisfies a query.
type variantMatch struct {
	score          int
	exactTermCount int
	satisfied      uint64 // one bit per condition
	wordOptions    uint8  // one bit per option that satisfies a condition other than a measure
}

// variantScan holds the state of selecting the variants of one document.
type variantScan struct {
	keyLists     []byte // the section
	query        *VariantQuery
	codes        []codeEntry // of the query and the document
	demotedWords uint64      // the conditions that score productLevelWordScore

	best                              variantMatch
	satisfiedByAny, productLevelWords uint64
	optionsByCondition                [maxVariantConditions]uint8 // set only for productLevelWords
}

// SelectVariants returns the variants of doc that satisfy query best, or none if no variant satisfies a condition.
// It overwrites buffer. The result hasConflict if other variants satisfy a condition that these do not.
//
// A product-level word is no conflict if another word selects a different value of its option, as "beans" does for
// "coffee" with the grinds "Whole Beans" and "Coffee Filter".
func (s *Segment) SelectVariants(buffer []SelectedVariant, doc DocID, query *VariantQuery) (selected []SelectedVariant, hasConflict bool) {
	chunks := s.readVariantChunks(doc)

	scan := variantScan{query: query, keyLists: s.readSection[byte](variantKeysSection), codes: findDocCodes(query.codes, doc)}
	selected = scan.selectBestVariants(buffer, chunks)

	hasConflict = scan.satisfiedByAny != scan.best.satisfied
	if !hasConflict || scan.productLevelWords == 0 {
		return selected, hasConflict
	}

	scan.demotedWords = scan.productLevelWords
	selected = scan.selectBestVariants(selected, chunks)

	unsatisfied := scan.satisfiedByAny &^ scan.best.satisfied
	for i := range query.Conditions {
		if scan.optionsByCondition[i]&scan.best.wordOptions != 0 {
			unsatisfied &^= 1 << i
		}
	}

	return selected, unsatisfied != 0
}

func (v *variantScan) selectBestVariants(buffer []SelectedVariant, chunks []byte) []SelectedVariant {
	selected := buffer[:0]
	v.best = variantMatch{score: 1}

	var (
		offerIndexes [chunkVariantCount]uint32
		matches      [chunkVariantCount]variantMatch
	)

	for firstIndex := uint32(0); len(chunks) > 0; firstIndex += chunkVariantCount {
		var variantCount, offerIndex, keyListOffset uint64

		variantCount, chunks = cutUvarint(chunks)
		for i := range variantCount {
			offerIndex, chunks = cutUvarint(chunks)
			offerIndexes[i] = uint32(offerIndex)
		}

		keyListOffset, chunks = cutUvarint(chunks)
		keyList, _ := cutLengthPrefixed(v.keyLists[keyListOffset:])
		v.matchChunk(matches[:variantCount], keyList, firstIndex)

		for i := range uint32(variantCount) {
			match := &matches[i]
			if match.score > v.best.score {
				selected = selected[:0]
			}

			if match.score >= v.best.score {
				v.best = *match
				selected = append(selected, SelectedVariant{VariantIndex: firstIndex + i, OfferIndex: offerIndexes[i], ExactTermCount: match.exactTermCount})
			}
		}
	}

	return selected
}

// maskedKey is a variant key with the variants of a chunk that have it.
type maskedKey struct {
	key  uint32
	mask variantMask
}

// matchChunk sets the match of each variant of a chunk. Variants that have the same keys of the query are matched once.
func (v *variantScan) matchChunk(matches []variantMatch, keyList []byte, firstIndex uint32) {
	const typicalKeyCount = 8

	keyCount := len(keyList) / (variantKeySize + variantMaskSize)
	masks := castSlice[variantMask](keyList[variantKeySize*keyCount:])
	queryKeys := make([]maskedKey, 0, typicalKeyCount)

	for i, key := range castSlice[uint32](keyList[:variantKeySize*keyCount]) {
		if v.query.termFilter.mayContain(TermID(key >> keyTermShift)) {
			queryKeys = append(queryKeys, maskedKey{key: key, mask: masks[i]})
		}
	}

	for _, code := range v.codes {
		if offset := uint32(code.VariantIndex) - firstIndex; offset < chunkVariantCount {
			queryKeys = append(queryKeys, maskedKey{key: code.Key, mask: 1 << offset})
		}
	}

	keys := make([]uint32, 0, typicalKeyCount)

	for unmatched := variantMask(1<<len(matches) - 1); unmatched != 0; {
		var equalVariants variantMask
		keys, equalVariants = appendFirstVariantKeys(keys[:0], queryKeys, unmatched)
		unmatched &^= equalVariants

		match := v.matchVariant(keys)
		match.exactTermCount = v.query.countExactTerms(keys, match.wordOptions)
		v.satisfiedByAny |= match.satisfied

		for ; equalVariants != 0; equalVariants &= equalVariants - 1 {
			matches[bits.TrailingZeros16(equalVariants)] = match
		}
	}
}

// appendFirstVariantKeys appends the keys of the first of variants, and also returns those of variants with the same keys.
func appendFirstVariantKeys(keys []uint32, maskedKeys []maskedKey, variants variantMask) ([]uint32, variantMask) {
	firstVariant := variants & -variants

	for _, masked := range maskedKeys {
		if masked.mask&firstVariant != 0 {
			keys = append(keys, masked.key)
			variants &= masked.mask
		} else {
			variants &^= masked.mask
		}
	}

	return keys, variants
}

// matchVariant scores an inexact match slightly less, so "1kg" selects "5 x 1 kg" only if there is no "1 kg", and
// "press" selects "Aeropress" only if there is no "French Press".
func (v *variantScan) matchVariant(keys []uint32) variantMatch {
	var match variantMatch

	for i := range v.query.Conditions {
		condition := &v.query.Conditions[i]

		key, isExact := condition.matchKeys(keys)
		if key == 0 {
			continue
		}

		match.satisfied |= 1 << i
		if !isExact {
			match.score -= inexactMatchPenalty
		}

		switch {
		case condition.IsMeasure:
			match.score += measureScore
			continue
		case v.demotedWords&(1<<i) != 0:
			match.score += productLevelWordScore
		default:
			match.score += wordScore
		}

		if key&keyKindMask != codeKeyKind {
			match.wordOptions |= decodeOptionBit(key)
		}

		if key&keyKindMask == productLevelKeyKind {
			v.productLevelWords |= 1 << i
			v.optionsByCondition[i] |= decodeOptionBit(key)
		}
	}

	return match
}

// countExactTerms ignores the options outside optionMask, so that "coffee 250g" does not prefer "250g / Coffee Filter".
func (q *VariantQuery) countExactTerms(keys []uint32, optionMask uint8) int {
	if optionMask == 0 || len(q.ExactTerms) < 2 {
		return 0
	}

	termCount := 0
	for _, term := range q.ExactTerms {
		if slices.ContainsFunc(keys, func(key uint32) bool { return isKeyOfTerm(key, term) && decodeOptionBit(key)&optionMask != 0 }) {
			termCount++
		}
	}

	return termCount
}

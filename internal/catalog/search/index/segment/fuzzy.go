package segment

import (
	"math/bits"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

// fuzzyEntry is a word with the set of its letters, which bounds its edit distance from another word.
type fuzzyEntry struct {
	LetterMask uint32
	Term       TermOrdinal
}

// Fuzzy entries are bucketed by length, and by whether the word occurs in a primary field.
const fuzzyBucketCount = 2 * (analysis.MaxFuzzyTermLength + 1)

func computeFuzzyBucket(length int, inPrimaryField bool) int {
	if inPrimaryField {
		return length
	}

	return analysis.MaxFuzzyTermLength + 1 + length
}

// FindFuzzyTerms returns the words within maxEdits edits of word: those that occur in a primary field if
// inPrimaryField is set, and otherwise those that occur in none.
func (d *Dictionary) FindFuzzyTerms(word string, maxEdits int, inPrimaryField bool) []TermOrdinal {
	wordRunes := []rune(word)
	if len(wordRunes) > analysis.MaxFuzzyTermLength {
		return nil
	}

	candidates := d.findFuzzyCandidates(analysis.ComputeLetterMask(word), len(wordRunes), maxEdits, inPrimaryField)

	// Copying all texts first lets their cache misses overlap. A zero byte terminates each text.
	var texts []byte
	for _, term := range candidates {
		texts = d.appendTermText(texts, term)
		texts = append(texts, 0)
	}

	var matches []TermOrdinal
	candidateRunes := make([]rune, 0, analysis.MaxFuzzyTermLength)

	for _, r := range string(texts) {
		if r != 0 {
			candidateRunes = append(candidateRunes, r)
			continue
		}

		if analysis.ComputeEditDistance(wordRunes, candidateRunes, maxEdits) <= maxEdits {
			matches = append(matches, candidates[0])
		}

		candidates = candidates[1:]
		candidateRunes = candidateRunes[:0]
	}

	return matches
}

// findFuzzyCandidates returns the words whose length and letters permit an edit distance of at most maxEdits.
func (d *Dictionary) findFuzzyCandidates(letterMask uint32, wordLength, maxEdits int, inPrimaryField bool) []TermOrdinal {
	offsets := d.readSection[uint32](fuzzyOffsetsSection)
	minLength := max(1, wordLength-maxEdits)
	maxLength := min(analysis.MaxFuzzyTermLength, wordLength+maxEdits)

	var candidates []TermOrdinal
	for length := minLength; length <= maxLength; length++ {
		// An insertion cannot remove a letter, and a deletion cannot add one.
		maxRemoved := maxEdits - max(0, length-wordLength)
		maxAdded := maxEdits - max(0, wordLength-length)

		bucket := computeFuzzyBucket(length, inPrimaryField)
		entryCount := int(offsets[bucket+1] - offsets[bucket])

		for _, entry := range d.readSectionRange[fuzzyEntry](fuzzyEntriesSection, int(offsets[bucket]), entryCount) {
			// This branch is nearly always taken, so it is well predicted.
			if bits.OnesCount32(letterMask^entry.LetterMask) > maxRemoved+maxAdded {
				continue
			}

			removedCount := bits.OnesCount32(letterMask &^ entry.LetterMask)
			addedCount := bits.OnesCount32(entry.LetterMask &^ letterMask)

			if removedCount <= maxRemoved && addedCount <= maxAdded {
				candidates = append(candidates, entry.Term)
			}
		}
	}

	return candidates
}

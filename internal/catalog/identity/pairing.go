// Package identity decides which stored product or variant an observed one is. Platforms reassign their IDs, so it
// requires two attributes to agree, and pairs nothing that is ambiguous: a wrong join is worse than a split history.
package identity

import "strconv"

// ambiguousIndex marks a key or record that has more than one counterpart.
const ambiguousIndex = -1

// rule pairs a stored and an observed record if a key is unique to them and accept returns true.
type rule[Record any] struct {
	listKeys func(record *Record) []string // empty keys are ignored
	accept   func(stored, observed *Record) bool
}

// pairing is a one-to-one assignment of observed records to stored ones.
type pairing[Record any] struct {
	stored, observed []Record

	storedByObserved map[int]int
	isStoredPaired   []bool
}

// pairRecords applies rules in order, and returns the index in stored for each paired index in observed.
// Each rule prefers the stored records that are listed. The time is linear in the number of keys.
func pairRecords[Record any](stored, observed []Record, rules []rule[Record], isListed func(*Record) bool) map[int]int {
	result := pairing[Record]{
		stored:           stored,
		observed:         observed,
		storedByObserved: map[int]int{},
		isStoredPaired:   make([]bool, len(stored)),
	}

	for _, current := range rules {
		result.applyRule(current, isListed)
		result.applyRule(current, func(*Record) bool { return true })
	}

	return result.storedByObserved
}

func (p *pairing[Record]) applyRule(current rule[Record], isEligible func(*Record) bool) {
	if len(p.storedByObserved) == min(len(p.stored), len(p.observed)) {
		return
	}

	storedByKey := indexKeys(p.stored, current, func(index int) bool { return !p.isStoredPaired[index] && isEligible(&p.stored[index]) })
	observedByKey := indexKeys(p.observed, current, func(index int) bool {
		_, isPaired := p.storedByObserved[index]
		return !isPaired
	})

	storedByObserved := map[int]int{}
	observedByStored := map[int]int{}

	for key, observedIndex := range observedByKey {
		storedIndex, found := storedByKey[key]
		if found && storedIndex != ambiguousIndex && observedIndex != ambiguousIndex {
			setUniqueIndex(storedByObserved, observedIndex, storedIndex)
			setUniqueIndex(observedByStored, storedIndex, observedIndex)
		}
	}

	for observedIndex, storedIndex := range storedByObserved {
		isUnique := storedIndex != ambiguousIndex && observedByStored[storedIndex] == observedIndex
		if isUnique && current.accept(&p.stored[storedIndex], &p.observed[observedIndex]) {
			p.storedByObserved[observedIndex] = storedIndex
			p.isStoredPaired[storedIndex] = true
		}
	}
}

func indexKeys[Record any](records []Record, current rule[Record], isIncluded func(index int) bool) map[string]int {
	indexByKey := map[string]int{}

	for i := range records {
		if !isIncluded(i) {
			continue
		}

		for _, key := range current.listKeys(&records[i]) {
			if key != "" {
				setUniqueIndex(indexByKey, key, i)
			}
		}
	}

	return indexByKey
}

func setUniqueIndex[Key comparable](indexByKey map[Key]int, key Key, index int) {
	if previous, found := indexByKey[key]; found && previous != index {
		index = ambiguousIndex
	}

	indexByKey[key] = index
}

func acceptAny[Record any](_, _ *Record) bool { return true }

// FormatRetiredID returns the ID under which a stored product or offer is kept after another one has taken its ID.
func FormatRetiredID(id string, number int) string { return id + "~" + strconv.Itoa(number) }

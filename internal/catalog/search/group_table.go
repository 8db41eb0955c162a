package search

import (
	"math/bits"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
)

// groupTable assigns consecutive indexes to the keys of product groups. It is an open-addressing hash table.
type groupTable struct {
	slots []int32  // an index into keys plus one, or 0
	keys  []uint64 // which are hashes
}

// reset empties the table, and sizes it for up to maxKeyCount keys.
func (t *groupTable) reset(maxKeyCount int) {
	slotCount := 2 << bits.Len(uint(maxKeyCount))
	t.slots = slices.Grow(t.slots[:0], slotCount)[:slotCount]
	t.keys = t.keys[:0]

	clear(t.slots)
}

// getOrAssignIndex returns the index of key. Each call with index.NoGroup assigns a new one.
func (t *groupTable) getOrAssignIndex(key uint64) int32 {
	for probe := key; key != index.NoGroup; probe++ {
		slot := &t.slots[probe&uint64(len(t.slots)-1)]
		if *slot == 0 {
			*slot = int32(len(t.keys) + 1)
			break
		}

		if t.keys[*slot-1] == key {
			return *slot - 1
		}
	}

	t.keys = append(t.keys, key)

	return int32(len(t.keys) - 1)
}

func (t *groupTable) countKeys() int { return len(t.keys) }

// countGroups resets the table, and returns the number of indexes that keys need.
func (t *groupTable) countGroups(keys []uint64) int {
	t.reset(len(keys))

	for _, key := range keys {
		t.getOrAssignIndex(key)
	}

	return t.countKeys()
}

package token

const (
	// filterHashBits is the number of bits of a hash that index the filter of a WordMap.
	filterHashBits = 16
	minSlotCount   = 16
)

// WordMap maps the words of a vocabulary to values. Most words of a text are in no vocabulary, so a Bloom filter
// rejects them before the hash table is probed. The zero value is an empty map.
//
// The hash is fast and unseeded: shop text may be looked up, but must not be inserted.
type WordMap[Value any] struct {
	filter  [1 << filterHashBits / 64]uint64
	slots   []uint32 // 1 + an index in entries, or 0; the length is a power of two, and collisions probe linearly
	entries []wordEntry[Value]
}

type wordEntry[Value any] struct {
	word  string
	value Value
}

// Get returns the value of word, or the zero value.
func (m *WordMap[Value]) Get(word string) (value Value) {
	if word == "" {
		return value
	}

	hash := hashWord(word)
	if m.filter[uint16(hash)/64]&(1<<(hash%64)) == 0 {
		return value
	}

	if slot := *m.findSlot(word, hash); slot != 0 {
		return m.entries[slot-1].value
	}

	return value
}

// Set stores the value of word, which must not be empty.
func (m *WordMap[Value]) Set(word string, value Value) {
	if 2*len(m.entries) >= len(m.slots) {
		m.growSlots()
	}

	hash := hashWord(word)
	m.filter[uint16(hash)/64] |= 1 << (hash % 64)

	slot := m.findSlot(word, hash)
	if *slot == 0 {
		m.entries = append(m.entries, wordEntry[Value]{word: word})
		*slot = uint32(len(m.entries))
	}

	m.entries[*slot-1].value = value
}

// findSlot returns the slot of word, or else the empty slot that it would take.
func (m *WordMap[Value]) findSlot(word string, hash uint32) *uint32 {
	for index := int(hash >> 8); ; index++ {
		slot := &m.slots[index&(len(m.slots)-1)]
		if *slot == 0 || m.entries[*slot-1].word == word {
			return slot
		}
	}
}

func (m *WordMap[Value]) growSlots() {
	m.slots = make([]uint32, max(minSlotCount, 4*len(m.slots)))

	for index, entry := range m.entries {
		*m.findSlot(entry.word, hashWord(entry.word)) = uint32(index + 1)
	}
}

// hashWord applies Fibonacci hashing to the length of word and to four of its bytes, without a loop or a branch.
func hashWord(word string) uint32 {
	length := uint(len(word))
	sample := uint64(word[0]) | uint64(word[length/4])<<8 | uint64(word[length/2])<<16 | uint64(word[length-1])<<24

	return uint32((sample<<8 + uint64(length)) * 0x9E3779B97F4A7C15 >> 32)
}

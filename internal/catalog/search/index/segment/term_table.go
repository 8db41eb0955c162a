package segment

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"
)

// termTable maps tokens to terms. Term lookup dominates indexing time, and a Go map needs three memory accesses per
// lookup. Nearly all tokens fit inline in a slot of this open-addressing table, which needs one.
type termTable struct {
	slots      []termSlot
	usedCount  int
	seed       uint64 // random, so that a shop cannot craft colliding tokens
	longTokens map[string]TermID
}

type termSlot struct {
	head        uint64
	tail        uint32
	termPlusOne TermID // 0 in an empty slot
}

const (
	// fibonacciHashMultiplier is 2^64 divided by the golden ratio.
	fibonacciHashMultiplier = 0x9E3779B97F4A7C15

	maxInlineTokenBytes  = 12
	initialTermSlotCount = 256
)

func newTermTable() termTable {
	return termTable{slots: make([]termSlot, initialTermSlotCount), seed: rand.Uint64() | 1, longTokens: map[string]TermID{}}
}

// packToken requires a token of at most maxInlineTokenBytes bytes that does not end in a zero byte.
func packToken(token []byte) (head uint64, tail uint32) {
	if cap(token) < maxInlineTokenBytes {
		token = append(make([]byte, 0, maxInlineTokenBytes), token...)
	}

	padded := token[:maxInlineTokenBytes]
	head = binary.LittleEndian.Uint64(padded) & (1<<(8*uint(len(token))) - 1)
	tail = binary.LittleEndian.Uint32(padded[8:]) & (1<<(8*uint(max(0, len(token)-8))) - 1)

	return head, tail
}

func (t *termTable) findSlot(head uint64, tail uint32) *termSlot {
	high, low := bits.Mul64(head^t.seed, uint64(tail)^fibonacciHashMultiplier)
	for probe := high ^ low; ; probe++ {
		slot := &t.slots[probe&uint64(len(t.slots)-1)]
		if slot.head == head && slot.tail == tail || slot.termPlusOne == 0 {
			return slot
		}
	}
}

func (t *termTable) get(token []byte) (term TermID, ok bool) {
	if len(token) > maxInlineTokenBytes {
		term, ok = t.longTokens[string(token)]
		return term, ok
	}

	slot := t.findSlot(packToken(token))
	return slot.termPlusOne - 1, slot.termPlusOne != 0
}

// put adds a token that is not in the table yet.
func (t *termTable) put(token []byte, term TermID) {
	if len(token) > maxInlineTokenBytes {
		t.longTokens[string(token)] = term
		return
	}

	head, tail := packToken(token)
	*t.findSlot(head, tail) = termSlot{head: head, tail: tail, termPlusOne: term + 1}

	t.usedCount++
	if 2*t.usedCount >= len(t.slots) {
		t.grow()
	}
}

func (t *termTable) grow() {
	oldSlots := t.slots
	t.slots = make([]termSlot, 2*len(oldSlots))

	for _, slot := range oldSlots {
		if slot.termPlusOne != 0 {
			*t.findSlot(slot.head, slot.tail) = slot
		}
	}
}

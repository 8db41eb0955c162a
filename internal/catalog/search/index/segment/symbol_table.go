package segment

import (
	"cmp"
	"encoding/binary"
	"math/bits"
	"slices"
)

// This file implements FSST (Boncz, Neumann and Leis, "FSST: Fast Random Access String Compression", 2020). It replaces
// frequent strings of up to seven bytes with one-byte codes. Unlike a general compressor it shrinks a text as short as
// a title, and a search can decode each text on its own with a table that it uses in place.

const (
	maxSymbolLength = 7
	symbolSize      = 8
	// escapeCode precedes a byte that no symbol matches. All smaller codes are symbols.
	escapeCode = 255
)

// symbol is a string whose first byte is the lowest. The highest byte is its length.
type symbol uint64

// newSymbol returns the symbol of the first length bytes of word, or of as many as fit.
func newSymbol(word uint64, length int) symbol {
	length = min(length, maxSymbolLength)
	return symbol(word&(1<<(8*uint(length))-1) | uint64(length)<<(8*maxSymbolLength))
}

func (s symbol) length() int { return int(s >> (8 * maxSymbolLength)) }

func (s symbol) concat(next symbol) symbol {
	bytes := uint64(s) & (1<<(8*maxSymbolLength) - 1)
	return newSymbol(bytes|uint64(next)<<(8*uint(s.length())), s.length()+next.length())
}

// symbolTable is indexed by code. An unused entry is zero.
type symbolTable [escapeCode + 1]symbol

// appendDecoded appends the text of codes.
func (t *symbolTable) appendDecoded(text, codes []byte) []byte {
	end := len(text)
	text = slices.Grow(text, symbolSize*len(codes))
	text = text[:cap(text)]

	for i := 0; i < len(codes); i++ {
		s := t[codes[i]]
		if codes[i] == escapeCode {
			i++
			s = newSymbol(uint64(codes[i]), 1)
		}

		binary.LittleEndian.PutUint64(text[end:end+symbolSize], uint64(s))
		end += s.length()
	}

	return text[:end]
}

// symbolEncoder finds the longest symbol at the start of a text.
type symbolEncoder struct {
	table symbolTable
	// The symbols of several bytes are sorted by their first two bytes, and then by descending length.
	firstCodeByPair [1 << 16]uint8 // escapeCode if there is none
	codeByByte      [1 << 8]uint8  // escapeCode if there is none
	counts          map[symbol]int // scratch memory of train
}

func (e *symbolEncoder) setSymbols(symbols []symbol) {
	slices.SortFunc(symbols, func(a, b symbol) int {
		return cmp.Or(cmp.Compare(uint16(a), uint16(b)), cmp.Compare(b, a))
	})

	e.table = symbolTable{}
	copy(e.table[:], symbols)

	fillWithEscapeCode(e.firstCodeByPair[:])
	fillWithEscapeCode(e.codeByByte[:])

	for code, s := range slices.Backward(symbols) {
		if s.length() == 1 {
			e.codeByByte[uint8(s)] = uint8(code)
		} else {
			e.firstCodeByPair[uint16(s)] = uint8(code)
		}
	}
}

func fillWithEscapeCode(codes []uint8) {
	codes[0] = escapeCode
	for filled := 1; filled < len(codes); filled *= 2 {
		copy(codes[filled:], codes[:filled])
	}
}

// loadWord returns the first eight bytes of text, padded with zeros.
func loadWord(text []byte) uint64 {
	if len(text) >= symbolSize {
		return binary.LittleEndian.Uint64(text)
	}

	var padded [symbolSize]byte
	copy(padded[:], text)

	return binary.LittleEndian.Uint64(padded[:])
}

// findSymbol returns the code and length of the longest symbol that starts word and has at most maxLength bytes.
// It returns escapeCode and 1 if there is none.
func (e *symbolEncoder) findSymbol(word uint64, maxLength int) (code uint8, length int) {
	for code = e.firstCodeByPair[uint16(word)]; e.table[code].length() > 1; code++ {
		matchLength := bits.TrailingZeros64(word^uint64(e.table[code])) / 8
		if matchLength < 2 {
			break
		}

		if length = e.table[code].length(); length <= min(matchLength, maxLength) {
			return code, length
		}
	}

	return e.codeByByte[uint8(word)], 1
}

func (e *symbolEncoder) appendEncoded(codes, text []byte) []byte {
	for len(text) > 0 {
		code, length := e.findSymbol(loadWord(text), len(text))

		codes = append(codes, code)
		if code == escapeCode {
			codes = append(codes, text[0])
		}

		text = text[length:]
	}

	return codes
}

func newSymbolEncoder() *symbolEncoder {
	encoder := &symbolEncoder{counts: map[symbol]int{}}
	encoder.setSymbols(nil)

	return encoder
}

// train adapts the symbols to texts that resemble samples. Each round encodes the samples, and keeps the most valuable
// of the symbols that it used and of the concatenations of adjacent ones.
func (e *symbolEncoder) train(samples [][]byte) {
	const firstRoundCount, laterRoundCount = 5, 3

	roundCount := laterRoundCount
	if e.table[0] == 0 {
		roundCount = firstRoundCount
	}

	for round := range roundCount {
		clear(e.counts)

		// The last round only drops the symbols that longer ones made needless.
		for _, sample := range samples {
			e.countSymbols(sample, round < roundCount-1)
		}

		e.setSymbols(selectSymbols(e.counts))
	}
}

func (e *symbolEncoder) countSymbols(text []byte, countsPairs bool) {
	var previous symbol

	for len(text) > 0 {
		word := loadWord(text)
		_, length := e.findSymbol(word, len(text))
		current := newSymbol(word, length)
		e.counts[current]++

		if countsPairs && previous != 0 && previous.length() < maxSymbolLength {
			e.counts[previous.concat(current)]++
		}

		previous = current
		text = text[length:]
	}
}

// selectSymbols returns the symbols that cover the most bytes.
func selectSymbols(counts map[symbol]int) []symbol {
	const (
		// A byte without a symbol takes two bytes, and also separates the longer symbols around it.
		singleByteWeight = 8
		minCount         = 3
	)

	type candidate struct {
		symbol
		gain int
	}

	var candidates []candidate

	for s, count := range counts {
		switch {
		case s.length() == 1:
			candidates = append(candidates, candidate{symbol: s, gain: singleByteWeight * count})
		case count >= minCount:
			candidates = append(candidates, candidate{symbol: s, gain: s.length() * count})
		}
	}

	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Or(b.gain-a.gain, cmp.Compare(a.symbol, b.symbol)) })

	symbols := make([]symbol, min(len(candidates), escapeCode))
	for i := range symbols {
		symbols[i] = candidates[i].symbol
	}

	return symbols
}

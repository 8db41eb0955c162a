package nutrition

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// keywords are five-byte fragments of the words for protein, creatine, energy and serving size.
// An escaped byte is the second of a two-byte letter: "é", "ó", "е" or "ρ".
var keywords = []string{
	"rotei", "roté", "oteí", "oteï", "prot&", "rote&", "eiwei", "eiwit", " kcal", "alori", "g siz", "onsgr", "eatin", "\xa9atin", "iałk",
	"lkovi", "ehér", "altym", "baltu", "valgu", "valku", "ljako", "lanč", "\xb3ité", "eatí", "eatī", "eatii",
	"\xb5ин", "\xb5лт", "\xb5ат", "\x81ωτ", "\x81εα",
}

const (
	keywordBytes = 5
	// gramBytes is the length of the two overlapping grams of a keyword. One of them is at an even offset of any text.
	gramBytes = keywordBytes - 1
	// gramHashBits is the size of an index in keywordIndex.hasGram.
	gramHashBits = 12
	// lowerCaseBit converts an ASCII letter to lower case.
	lowerCaseBit = 0x20
)

// keywordIndex holds the keywords in the forms in which HasKeyword compares them.
type keywordIndex struct {
	hasGram [1 << gramHashBits]bool // a Bloom filter of their grams
	windows []uint64                // see foldWindow
}

var indexedKeywords = buildKeywordIndex()

func buildKeywordIndex() *keywordIndex {
	index := new(keywordIndex)
	for _, keyword := range keywords {
		index.hasGram[hashGram(keyword[:gramBytes])] = true
		index.hasGram[hashGram(keyword[1:])] = true
		index.windows = append(index.windows, foldWindow(keyword))
	}

	return index
}

// hashGram applies Fibonacci hashing to the lower case of gram.
func hashGram(gram string) uint32 {
	return (binary.LittleEndian.Uint32([]byte(gram)) | lowerCaseBit*0x01010101) * 0x9E3779B1 >> (32 - gramHashBits)
}

// HasKeyword reports whether text, which may be HTML, can contain nutrition values. It runs on every description,
// so it compares the keywords only where the filter has the gram at an even offset.
func HasKeyword(text string) bool {
	filter := &indexedKeywords.hasGram

	for offset := 0; offset < len(text)-gramBytes+1; offset += 2 {
		if !filter[hashGram(text[offset:offset+gramBytes])] {
			continue
		}

		if startsWithKeyword(text[offset:]) || offset > 0 && startsWithKeyword(text[offset-1:]) {
			return true
		}
	}

	return false
}

func startsWithKeyword(text string) bool {
	if len(text) < keywordBytes {
		return false
	}

	// "Heating" and "creating" are far more common than creatine.
	isParticiple := text[keywordBytes-1]|lowerCaseBit == 'n' && strings.HasPrefix(text[keywordBytes:], "g")

	return !isParticiple && slices.Contains(indexedKeywords.windows, foldWindow(text))
}

// foldWindow packs the first keywordBytes bytes of text, with ASCII letters in lower case.
func foldWindow(text string) uint64 {
	var window uint64
	for _, c := range []byte(text[:keywordBytes]) {
		window = window<<8 | uint64(c|lowerCaseBit)
	}

	return window
}

// canContainWeight is false if text has neither a weight nor a percentage, so that it states no value.
// That is true of most texts that only advertise their protein.
func canContainWeight(text string) bool {
	for offset := range len(text) {
		if !textnorm.IsDigit(text[offset]) {
			continue
		}

		// A 9 may be an OCR error for g.
		if text[offset] == '9' {
			return true
		}

		next := offset + 1
		for next < len(text) && (text[next] <= ' ' || text[next] == '-') {
			next++
		}

		// The unit begins with g, m, o or p. A non-ASCII rune may be a space or a hyphen before it.
		if next < len(text) && (strings.IndexByte("gmop", text[next]|0x20) >= 0 || text[next] >= utf8.RuneSelf) {
			return true
		}
	}

	return strings.Contains(text, "%")
}

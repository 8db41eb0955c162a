package homepage

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math/bits"
	"strings"
	"unicode"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	minHashBinCount = 32
	binsPerBand     = 4
	minShingleCount = 100 // a shorter page consists mostly of its theme's boilerplate
)

// Fingerprint is a one-permutation MinHash sketch of the three-word shingles of a page's own text, excluding the shop's name and numbers.
// The zero value means that the page has too little text. Its text encoding is a stored format.
type Fingerprint [minHashBinCount]uint16

func computeFingerprint(document *htmldoc.Document) Fingerprint {
	domainLabel, _, _ := strings.Cut(model.DeriveShopName(document.URL.Hostname()), ".")
	shopNames := strings.ToLower(strings.ReplaceAll(domainLabel, "-", "") + " " + document.Meta("og:site_name"))

	var minHashes [minHashBinCount]uint64
	var firstWordHash, secondWordHash uint64
	shingleCount := 0

	for word := range strings.FieldsFuncSeq(strings.ToLower(extractOwnText(document)), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) < 3 || strings.Contains(shopNames, word) {
			continue
		}

		thirdWordHash := xxh3.HashString(word)
		hash := (bits.RotateLeft64(firstWordHash, 42) ^ bits.RotateLeft64(secondWordHash, 21) ^ thirdWordHash) | 1

		bin := (hash >> 8) % minHashBinCount
		if minHashes[bin] == 0 || hash < minHashes[bin] {
			minHashes[bin] = hash
		}

		firstWordHash = secondWordHash
		secondWordHash = thirdWordHash
		shingleCount++
	}

	var sketch Fingerprint
	if shingleCount >= minShingleCount {
		for index, hash := range minHashes {
			sketch[index] = uint16(hash >> 16)
		}
	}

	return sketch
}

// Similarity estimates the Jaccard similarity of two pages' text, from 0 to 1. Pages at 0.8 or above are duplicates.
func (f Fingerprint) Similarity(other Fingerprint) float64 {
	equalBinCount := 0
	filledBinCount := 0
	for index, binHash := range f {
		if binHash != 0 || other[index] != 0 {
			filledBinCount++
		}

		if binHash != 0 && binHash == other[index] {
			equalBinCount++
		}
	}

	return float64(equalBinCount) / float64(max(filledBinCount, 1))
}

// ComputeBandKeys returns the locality-sensitive hash keys of f. Duplicates almost always share a key,
// so only pages with a common key need to be compared.
func (f Fingerprint) ComputeBandKeys() []int64 {
	var keys []int64
	for band := range minHashBinCount / binsPerBand {
		var key uint64
		for _, binHash := range f[band*binsPerBand:][:binsPerBand] {
			key = key<<16 | uint64(binHash)
		}

		if key != 0 {
			keys = append(keys, int64(key))
		}
	}

	return keys
}

// MarshalText encodes f in hexadecimal.
func (f Fingerprint) MarshalText() ([]byte, error) {
	data, err := binary.Append(nil, binary.BigEndian, f)
	if err != nil {
		return nil, fmt.Errorf("encode fingerprint: %w", err)
	}

	return hex.AppendEncode(nil, data), nil
}

// UnmarshalText decodes the output of MarshalText.
func (f *Fingerprint) UnmarshalText(text []byte) error {
	data, err := hex.AppendDecode(nil, text)
	if err != nil {
		return fmt.Errorf("decode fingerprint %q: %w", text, err)
	}

	if _, err := binary.Decode(data, binary.BigEndian, f); err != nil {
		return fmt.Errorf("decode fingerprint %q: %w", text, err)
	}

	return nil
}

package sources

import (
	"hash/maphash"
	"slices"
)

const bucketBits = 18

// nameSet is a probabilistic set that uses about six bytes per name. Of a name's hash, 18 bits select a bucket and
// 32 are stored in it. With 20 million names, the false positive rate is 1 in 50 million.
type nameSet struct {
	seed    maphash.Seed
	buckets [][]uint32 // each sorted
}

func newNameSet() *nameSet {
	return &nameSet{seed: maphash.MakeSeed(), buckets: make([][]uint32, 1<<bucketBits)}
}

// add inserts name and reports whether it was absent.
func (s *nameSet) add(name []byte) bool {
	hash := maphash.Bytes(s.seed, name)
	bucket := &s.buckets[hash>>(64-bucketBits)]

	index, exists := slices.BinarySearch(*bucket, uint32(hash))
	if !exists {
		*bucket = slices.Insert(*bucket, index, uint32(hash))
	}

	return !exists
}

// Package segment implements the file formats of the search index.
//
// A [Segment] is an immutable set of up to [MaxDocuments] products, with doc values for filters, facets and sorting,
// titles, variants and stored fields. A [Dictionary] has the terms, postings and positions of one or more segments.
// A [Builder] writes a segment with a dictionary of its own, and [MergeDictionaries] combines those of several
// segments, so that a search looks a word up once and reads its postings in one piece. The same bytes are used from a
// file and from memory.
//
// The checksum of each block is verified on first access, so opening a file is cheap.
// Reading a corrupt file panics: do all reading inside [RecoverCorruption].
package segment

import "errors"

// Segment is safe for concurrent use.
type Segment struct {
	File
	layers []*Segment // nil in a further layer
}

// Open maps the segment at path. It returns ErrCorrupt if the file is missing or does not match checksum, which is
// the result of [Builder.Finish].
func Open(path string, checksum uint32) (*Segment, error) {
	s := new(Segment)
	if err := s.open(path, checksum, false); err != nil {
		return nil, err
	}

	if err := s.runValidation(s.loadLayers); err != nil {
		return nil, errors.Join(err, s.Close())
	}

	return s, nil
}

// FromBytes returns an in-memory segment with a copy of the output of a [Builder].
func FromBytes(content []byte) *Segment {
	s := new(Segment)
	s.loadBytes(content)
	s.loadLayers()

	return s
}

// Verify reads the whole segment and returns ErrCorrupt if a checksum does not match.
func (s *Segment) Verify() error {
	return s.runValidation(func() {
		s.verifyBody()

		var buffer []byte
		for doc := range s.Len() {
			buffer = s.readStoredRecord(DocID(doc), buffer)
		}

		for _, layer := range s.layers {
			for _, location := range layer.readSection[recordLocation](codeBucketsSection) {
				buffer = s.readRecord(location, buffer)
			}
		}
	})
}

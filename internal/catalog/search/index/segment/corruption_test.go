package segment

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/apperr"
)

func formatTeaTitle(doc int) string {
	return fmt.Sprint("tea ", doc)
}

func TestByteCorruptionIsDetected(t *testing.T) {
	content, dictionary := buildSegment(t, 304, formatTeaTitle)

	assertCorruptionIsDetected(t, content, func() error { return FromBytes(content).Verify() })
	assertCorruptionIsDetected(t, dictionary, func() error { return DictionaryFromBytes(dictionary).Verify() })
}

func assertCorruptionIsDetected(t *testing.T, content []byte, verify func() error) {
	t.Helper()

	if err := verify(); err != nil {
		t.Fatal(err)
	}

	bodyOffset := int(castSlice[trailer](content[len(content)-trailerSize:])[0].BodyOffset)

	// The offsets are densest at the end, where the trailer and the checksums are.
	for offset := len(content) - 1; offset >= 0; offset -= 1 + (len(content)-offset)/20 {
		if offset < bodyOffset && offset > bodyOffset-sectionAlignment {
			continue // padding
		}

		content[offset] ^= 0x10

		var verifyErr error
		loadErr := RecoverCorruption(nil, func() { verifyErr = verify() })

		if err := errors.Join(loadErr, verifyErr); !errors.Is(err, ErrCorrupt) {
			t.Errorf("byte %d of %d: got error %v, expected ErrCorrupt", offset, len(content), err)
		}

		content[offset] ^= 0x10
	}
}

func TestOpenRejectsFilesShorterThanHeader(t *testing.T) {
	path := filepath.Join(t.TempDir(), "segment")

	// A file of trailerSize zero bytes has a consistent trailer and an empty body.
	for _, length := range []int{1, trailerSize - 1, trailerSize, headerSize} {
		if err := os.WriteFile(path, make([]byte, length), 0o600); err != nil {
			t.Fatal(err)
		}

		if _, err := Open(path, 0); !errors.Is(err, ErrCorrupt) {
			t.Errorf("%d bytes: got error %v, expected ErrCorrupt", length, err)
		}
	}
}

func readBeyondLastDocument(s *Segment) {
	_ = s.DocValues()[s.Len()+1]
}

func TestProgrammingErrorKeepsPanicAndStack(t *testing.T) {
	content, _ := buildSegment(t, 10, formatTeaTitle)
	s := FromBytes(content)

	err := apperr.RunWithRecover(func() error {
		return RecoverCorruption([]*File{&s.File}, func() { readBeyondLastDocument(s) })
	})
	if err == nil || errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), "readBeyondLastDocument") {
		t.Errorf("got error %v, expected a panic with its original stack", err)
	}
}

func TestPanicAfterOverwritingVerifiedBlockIsCorruption(t *testing.T) {
	content, _ := buildSegment(t, 10, formatTeaTitle)
	s := FromBytes(content)

	// The first access verifies the block, so the second does not notice the change.
	s.readSection[byte](offerOffsetsSection)[0] = 0xFF

	err := RecoverCorruption([]*File{&s.File}, func() { s.AppendOffers(nil, 0) })
	if !errors.Is(err, ErrCorrupt) {
		t.Errorf("got error %v, expected ErrCorrupt", err)
	}
}

func TestOverwrittenRecordLocationAllocatesNothing(t *testing.T) {
	content, _ := buildSegment(t, 10, formatTeaTitle)
	s := FromBytes(content)

	// A failed read would also find the corruption, but only after it allocated this length.
	s.readSection[uint32](storedFieldOffsetsSection)[1] = 1 << 28

	var before, after runtime.MemStats

	runtime.ReadMemStats(&before)
	err := RecoverCorruption([]*File{&s.File}, func() { s.ReadStoredFields(0, 0, new(StoredFieldsBuffer)) })
	runtime.ReadMemStats(&after)

	if allocatedBytes := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrCorrupt) || allocatedBytes >= 1<<28 {
		t.Errorf("got error %v after allocating %d bytes, expected ErrCorrupt without the record's length", err, allocatedBytes)
	}
}

package config

import (
	"fmt"
	"math"
	"regexp"

	"github.com/dustin/go-humanize"
)

// defaultImageBudgetBytes is enough for about 100,000 thumbnails.
const defaultImageBudgetBytes = 2 * humanize.GByte

// Images configures the storage of thumbnails.
type Images struct {
	DiskBudget ByteSize `toml:"budget"`
}

// ByteSize is a number of bytes written as "500 MB" or "2 GiB".
type ByteSize struct{ Bytes int64 }

// byteSizePattern rejects ambiguous input: a comma could be a decimal or a thousands separator,
// and a bare number could be in any unit.
var byteSizePattern = regexp.MustCompile(`^ *(0|\d+(\.\d{1,2})? *[A-Za-z]+) *$`)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *ByteSize) UnmarshalText(text []byte) error {
	size, err := humanize.ParseBytes(string(text))
	if err != nil || size > math.MaxInt64 || !byteSizePattern.Match(text) {
		return fmt.Errorf(`invalid size %q, expected a value such as "500 MB", "1.5 GB" or "0"`, text)
	}

	s.Bytes = int64(size)

	return nil
}

package fieldcodec

import (
	"math"
	"slices"
	"testing"
)

func TestEncodingIsStable(t *testing.T) {
	encoded := AppendInt(nil, -1)
	encoded = AppendInt(encoded, 64)
	encoded = AppendFloat(encoded, 2)
	encoded = AppendStrings(encoded, []string{"ab", ""})

	if expected := "\x01\x80\x01\x80\x01\x04\x04ab\x00"; string(encoded) != expected {
		t.Errorf("got %q, expected %q", encoded, expected)
	}
}

func TestNumbersRoundTrip(t *testing.T) {
	for _, number := range []int64{0, -1, 1, 63, -64, 64, -65, math.MaxInt64, math.MinInt64} {
		decoder := NewDecoder(AppendFloat(AppendInt(nil, number), float64(number)/3))

		if integer, float := decoder.ReadInt(), decoder.ReadFloat(); integer != number || float != float64(number)/3 || !decoder.IsComplete() {
			t.Errorf("got %d and %g, expected %d and a third of it", integer, float, number)
		}
	}
}

func TestStringsDoNotReferToInput(t *testing.T) {
	expected := []string{"", "tea", "thé"}
	encoded := AppendStrings(nil, expected)

	decoder := NewDecoder(encoded)
	texts := decoder.ReadStrings()
	clear(encoded)

	if !slices.Equal(texts, expected) || !decoder.IsComplete() {
		t.Errorf("got %q, expected %q", texts, expected)
	}
}

func TestInvalidInputIsCorrupt(t *testing.T) {
	for name, encoded := range map[string]string{
		"empty input":      "",
		"truncated number": "\x80",
		"negative length":  "\x01",
		"oversized list":   "\xfe\xff\xff\xff\x7f",
		"truncated string": "\x02\x06ab",
	} {
		decoder := NewDecoder([]byte(encoded))
		decoder.ReadStrings()

		if !decoder.IsCorrupt() || decoder.IsComplete() {
			t.Errorf("%s: %q was accepted, expected an error", name, encoded)
		}
	}
}

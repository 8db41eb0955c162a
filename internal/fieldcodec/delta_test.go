package fieldcodec

import (
	"math"
	"reflect"
	"slices"
	"testing"
)

var similarTexts = []string{
	"", "0", "000", "100", "007", "41710598160439", "41710598193207", "999999999999999999", "1234567890123456789012", "-5",
	"aaa", "aaaa", "aa", "Vanilla / 1 kg", "Chocolate / 1 kg", "TEA-09", "TEA-10", "TEA-", "ä.jpg?v=17", "ö.jpg?v=16",
}

func assertTextsRoundTrip(t *testing.T, expected ...string) {
	t.Helper()

	encoded := AppendSimilarStrings(nil, expected)
	decoder := NewDecoder(encoded)
	actual := decoder.ReadSimilarStrings()
	clear(encoded)

	if !slices.Equal(actual, expected) || !decoder.IsComplete() {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestEachTextRoundTripsAfterEachOther(t *testing.T) {
	for _, first := range similarTexts {
		for _, second := range similarTexts {
			assertTextsRoundTrip(t, first, second)
		}
	}

	// These expand to more than the initial capacity of the decoder's buffer.
	assertTextsRoundTrip(t, slices.Repeat([]string{"Chocolate / 1 kg"}, 100)...)
}

func TestTextDeltaIsStable(t *testing.T) {
	for _, test := range []struct{ previous, text, expected string }{
		{"", "tea", "\x10tea"},
		{"tea", "tea", "\x00"},
		{"41710598160439", "41710598160441", "\x01\x04"},
		{"img/a.jpg?v=17", "img/b.jpg?v=16", "\x0b\x04\x07b\x01"},
	} {
		if actual := AppendTextDelta(nil, test.text, test.previous); string(actual) != test.expected {
			t.Errorf("%q after %q: got %q, expected %q", test.text, test.previous, actual, test.expected)
		}
	}
}

func newSampleTables() []Table {
	tables := make([]Table, 3)
	for i, text := range similarTexts {
		tables[0].AddRow(Row{Texts: []string{text, "EUR"}, Numbers: []int64{int64(i / 2)}})
	}

	for _, number := range []int64{math.MinInt64, math.MaxInt64, 0, 0} {
		tables[2].AddRow(Row{Numbers: []int64{number}})
	}

	return tables
}

func TestTablesRoundTrip(t *testing.T) {
	expected := newSampleTables()
	encoded := AppendTables(nil, expected)

	decoder := NewDecoder(encoded)
	if actual := decoder.ReadTables(); !reflect.DeepEqual(actual, expected) || !decoder.IsComplete() {
		t.Errorf("got %+v, expected %+v", actual, expected)
	}

	for length := range len(encoded) {
		decoder := NewDecoder(encoded[:length])
		if decoder.ReadTables(); decoder.IsComplete() {
			t.Errorf("%d of %d bytes were accepted, expected an error", length, len(encoded))
		}
	}
}

func TestUnchangedRowTakesOneByte(t *testing.T) {
	row := Row{Texts: []string{"tea", "EUR"}, Numbers: []int64{7}}
	previous := Row{Texts: make([]string, 2), Numbers: make([]int64, 1)}

	encoded := AppendRow(AppendRow(nil, row, previous), row, previous)
	if expected := "\x07\x10tea\x10EUR\x0e\x00"; string(encoded) != expected {
		t.Errorf("got %q, expected %q", encoded, expected)
	}
}

func FuzzTextDelta(f *testing.F) {
	f.Add("img/a.jpg?v=17", "img/b.jpg?v=16")

	f.Fuzz(func(t *testing.T, first, second string) { assertTextsRoundTrip(t, first, second) })
}

func FuzzReadTables(f *testing.F) {
	f.Add(AppendTables(nil, newSampleTables()))

	f.Fuzz(func(_ *testing.T, encoded []byte) {
		decoder := NewDecoder(encoded)
		AppendTables(nil, decoder.ReadTables())
	})
}

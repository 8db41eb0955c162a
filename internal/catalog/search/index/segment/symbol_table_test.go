package segment

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
)

func FuzzSymbolTable(f *testing.F) {
	f.Add(strings.Repeat("green tea, black tea, ", 9), "green tea or black coffee")
	f.Add(strings.Repeat("a\x00\x00\x00\xff\xff", 9), "\xffa\x00")
	f.Add(strings.Repeat("\x00", 99), "\x00\x00\x00")
	f.Add("", "Möhre")

	f.Fuzz(func(t *testing.T, sample, text string) {
		encoder := newSymbolEncoder()
		encoder.train([][]byte{[]byte(sample)})

		for _, expected := range []string{sample, text} {
			if got := encoder.table.appendDecoded(nil, encoder.appendEncoded(nil, []byte(expected))); string(got) != expected {
				t.Errorf("got %q, expected %q", got, expected)
			}
		}
	})
}

func TestStoredFieldsOfEachMarketAreCompressedAndRestored(t *testing.T) {
	formatFields := func(doc, layerIndex int) StoredFields {
		text := fmt.Appendf(nil, "https://shop-%d.example/products/green-tea-%d-%d", doc/docsPerSymbolTable, doc, layerIndex)
		return StoredFields{Binary: []byte{byte(doc), byte(layerIndex)}, Text: text}
	}

	documents := make([]Document, 2*docsPerSymbolTable+1)
	for doc := range documents {
		documents[doc].StoredFields = formatFields(doc, 0)

		for i := range doc % 3 {
			documents[doc].FurtherMarkets = append(documents[doc].FurtherMarkets, MarketDocument{StoredFields: formatFields(doc, i+1)})
		}
	}

	content, _ := writeDocuments(t, documents)
	s := FromBytes(content)

	var buffer StoredFieldsBuffer

	for doc := range documents {
		layerIndex := doc % 3

		got, further := s.ReadStoredFields(DocID(doc), layerIndex, &buffer)
		if layerIndex > 0 {
			got = further
		}

		if expected := formatFields(doc, layerIndex); !bytes.Equal(got.Binary, expected.Binary) || !bytes.Equal(got.Text, expected.Text) {
			t.Fatalf("document %d: got %q, expected %q", doc, got, expected)
		}
	}

	if got, limit := len(s.readStoredRecord(3, nil)), len(formatFields(3, 0).Text)/2; got > limit {
		t.Errorf("got a record of %d bytes, expected at most %d", got, limit)
	}
}

package segment

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/model"
)

func formatStoredFields(doc int) string {
	return fmt.Sprint("data ", doc+1000)
}

// buildSegment returns the content of a segment with up to documentCount documents, and that of its dictionary.
func buildSegment(t *testing.T, documentCount int, formatTitle func(doc int) string) (content, dictionary []byte) {
	t.Helper()

	documents := make([]Document, documentCount)
	for doc := range documents {
		documents[doc] = Document{
			Title:        formatTitle(doc),
			Brand:        fmt.Sprint("b", doc),
			Offers:       []Offer{{Price: int64(doc)}},
			StoredFields: StoredFields{Text: []byte(formatStoredFields(doc))},
		}
	}

	return writeDocuments(t, documents)
}

// writeDocuments numbers documents, and adds them until the segment is full.
func writeDocuments(t *testing.T, documents []Document) (content, dictionary []byte) {
	t.Helper()

	var segmentOutput, dictionaryOutput bytes.Buffer
	builder := NewBuilder(&segmentOutput)

	for doc := 0; doc < len(documents) && !builder.IsFull(); doc++ {
		documents[doc].ProductNumber = uint32(doc + 1)
		builder.Add(&documents[doc])
	}

	if _, err := builder.Finish(); err != nil {
		t.Fatal(err)
	}

	if _, err := builder.WriteDictionary(&dictionaryOutput); err != nil {
		t.Fatal(err)
	}

	return segmentOutput.Bytes(), dictionaryOutput.Bytes()
}

// readWords returns the postings of each word of text in one slot. They are empty for an unknown word.
func readWords(d *Dictionary, slot int, text string) []TermPostings {
	var terms []TermPostings

	for word := range strings.FieldsSeq(text) {
		var postings TermPostings
		d.Lookup(NewTermKey(word), func(term TermOrdinal, relation analysis.Relation) {
			if relation == analysis.RelationExact {
				postings = d.ReadPostings(term, new(PostingsBuffer))[slot]
			}
		})

		terms = append(terms, postings)
	}

	return terms
}

func listAllDocs(s *Segment) DocSet {
	docs := make(DocSet, ComputeDocSetLength(s.Len()))
	docs.AddRange(0, s.Len())

	return docs
}

func TestLastDocumentOfFullSegmentIsReadable(t *testing.T) {
	const lastDoc = MaxDocuments - 1

	titles := []string{"green tea", "tea green"}
	content, dictionaryContent := buildSegment(t, MaxDocuments+2, func(doc int) string { return titles[doc%2] })
	s := FromBytes(content)
	dictionary := DictionaryFromBytes(dictionaryContent)

	offers := s.AppendOffers(nil, lastDoc)
	brands := s.Brands()[s.DocValues()[lastDoc].BrandOrdinal]

	if s.Len() != MaxDocuments || offers[0].Price != lastDoc || brands[0] != fmt.Sprint("b", lastDoc) {
		t.Errorf("got %d documents, the last with offers %v and brands %v", s.Len(), offers, brands)
	}

	if got, _ := s.ReadStoredFields(lastDoc, 0, new(StoredFieldsBuffer)); string(got.Text) != formatStoredFields(lastDoc) {
		t.Errorf("stored fields: got %q, expected %q", got.Text, formatStoredFields(lastDoc))
	}

	terms := readWords(dictionary, 0, "green tea")
	if got := terms[1].Len(); got != s.Len() {
		t.Errorf("term: got %d documents, expected %d", got, s.Len())
	}

	for _, primaryOnly := range []bool{false, true} {
		phrase := s.MatchPhrase(dictionary, terms, listAllDocs(s), primaryOnly)
		if phrase.Len() != 1<<15 || !slices.Contains(phrase.sparseDocs, lastDoc) {
			t.Errorf("phrase: got %d documents, expected %d including the last", phrase.Len(), 1<<15)
		}
	}
}

func TestVariantsAreSelectedInEveryChunk(t *testing.T) {
	const variantCount = 2*chunkVariantCount + 3

	document := Document{Title: "Shirt"}
	for i := range variantCount {
		name := []string{"red", "blue"}[i%2]
		document.Variants = append(document.Variants, Variant{Name: name, SKU: fmt.Sprint("ab-", i)})
		document.Offers = append(document.Offers, Offer{Price: int64(i)})
	}

	content, dictionary := writeDocuments(t, []Document{document})
	s := FromBytes(content)
	isBlue := VariantCondition{Phrases: []VariantPhrase{{Terms: readWords(DictionaryFromBytes(dictionary), 0, "blue")}}}

	for i := range variantCount {
		hasCode := VariantCondition{CodeKey: EncodeCodeKey(fmt.Append(nil, "ab", i))}
		query := VariantQuery{Conditions: []VariantCondition{isBlue, hasCode}}
		s.PrepareVariantQuery(&query, listAllDocs(s), make([]OfferMask, 1))

		selected, hasConflict := s.SelectVariants(nil, 0, &query)
		expected := []SelectedVariant{{VariantIndex: uint32(i), OfferIndex: uint32(i)}}

		if isRed := i%2 == 0; hasConflict != isRed || !isRed && !slices.Equal(selected, expected) {
			t.Errorf("blue with the code of variant %d: got %v and conflict %t", i, selected, hasConflict)
		}
	}
}

func TestFullPostingsBufferDoesNotGrow(t *testing.T) {
	_, content := buildSegment(t, 100, formatTeaTitle)
	dictionary := DictionaryFromBytes(content)
	expected := readWords(dictionary, 0, "tea")[0]

	buffer := PostingsBuffer{copiedBytes: maxCopiedPostingsBytes}
	got := dictionary.ReadPostings(expected.Ordinal, &buffer)[0]

	if !reflect.DeepEqual(got, expected) || len(buffer.chunks) > 0 {
		t.Errorf("got %+v and %d chunks, expected %+v and 0", got, len(buffer.chunks), expected)
	}
}

func TestPostingsBufferAllocationsDoNotOverlap(t *testing.T) {
	var buffer PostingsBuffer

	for range 2 {
		var allocations [][]byte

		for i, length := range []int{5, minPostingsChunkBytes - 5, 1, 3 * minPostingsChunkBytes, minPostingsChunkBytes, 7} {
			allocation := buffer.allocateBytes(length)
			copy(allocation, bytes.Repeat([]byte{byte(i)}, length))
			allocations = append(allocations, allocation)
		}

		for i, allocation := range allocations {
			if bytes.Count(allocation, []byte{byte(i)}) != len(allocation) {
				t.Errorf("allocation %d was overwritten", i)
			}
		}

		buffer.Reset()
	}
}

func TestOffersKeepAllFields(t *testing.T) {
	offers := []Offer{{Price: NoPrice}, {Price: 129_900, Size: 500}, {Size: 1e10}, {Price: math.MaxInt64 - 1, Stock: model.OutOfStock, Unit: Unit(len(Units) - 1)}}

	// Each field is set alone, so that a new field fails this test until it is encoded.
	for i := range reflect.TypeFor[Offer]().NumField() {
		var offer Offer

		switch field := reflect.ValueOf(&offer).Elem().Field(i); {
		case field.CanInt():
			field.SetInt(1 << 40)
		case field.CanUint():
			field.SetUint(2)
		case field.CanFloat():
			field.SetFloat(0.25)
		default:
			field.SetBool(true)
		}

		offers = append(offers, offer)
	}

	for _, expected := range offers {
		var got Offer
		if rest := got.decode(appendOffer(nil, &expected)); got != expected || len(rest) > 0 {
			t.Errorf("got %+v and %d further bytes, expected %+v", got, len(rest), expected)
		}
	}
}

func TestPhraseMatchStartsAtTermBoundary(t *testing.T) {
	// The second byte of term 127 equals the only byte of term 0.
	tokens := appendTerm(appendTerm(nil, 127), 5)
	pattern := appendTerm(appendTerm(nil, 0), 5)

	if containsTerms(tokens, pattern) {
		t.Error("containsTerms matched a phrase that starts inside a term")
	}
}

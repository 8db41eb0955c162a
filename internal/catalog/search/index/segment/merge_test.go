package segment

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
)

func mergeContents(t *testing.T, sources ...MergeSource) *Dictionary {
	t.Helper()

	var output bytes.Buffer
	if _, err := MergeDictionaries(&output, sources); err != nil {
		t.Fatal(err)
	}

	return DictionaryFromBytes(output.Bytes())
}

// generateText returns up to maxWordCount words, the first of which are the most frequent.
func generateText(random *rand.Rand, maxWordCount int) string {
	words := strings.Fields("oak red table with two legs and round top mat")

	var text []string
	for range 1 + random.IntN(maxWordCount) {
		text = append(text, words[min(int(random.ExpFloat64()), len(words)-1)])
	}

	return strings.Join(text, " ")
}

func listDocsWithPhrase(documents []Document, phrase string) []DocID {
	var docs []DocID

	for doc, document := range documents {
		if strings.Contains(" "+document.Title+" | "+document.Description+" ", " "+phrase+" ") {
			docs = append(docs, DocID(doc))
		}
	}

	return docs
}

func TestMergedDictionaryMatchesPhrasesOfEachSegment(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))

	var (
		documentsBySlot [][]Document
		segments        []*Segment
		sources         []MergeSource
	)

	for slot, documentCount := range []int{3000, 1, 70} {
		documents := make([]Document, documentCount)
		for doc := range documents {
			documents[doc] = Document{Title: generateText(random, 3), Description: generateText(random, 400>>(doc%8))}
		}

		content, dictionary := writeDocuments(t, documents)
		documentsBySlot = append(documentsBySlot, documents)
		segments = append(segments, FromBytes(content))
		sources = append(sources, MergeSource{Dictionary: DictionaryFromBytes(dictionary), NewSlots: map[int]int{0: slot}})
	}

	merged := mergeContents(t, sources...)

	for range 200 {
		phrase := generateText(random, 2) + " " + []string{"oak", "table", "legs", "round"}[random.IntN(4)]

		for slot, s := range segments {
			got := s.MatchPhrase(merged, readWords(merged, slot, phrase), listAllDocs(s), false).sparseDocs
			if expected := listDocsWithPhrase(documentsBySlot[slot], phrase); !slices.Equal(got, expected) {
				t.Fatalf("%q in slot %d: got documents %v, expected %v", phrase, slot, got, expected)
			}
		}
	}
}

func buildTitleDictionary(t *testing.T, languages analysis.Languages, titles ...string) *Dictionary {
	t.Helper()

	documents := make([]Document, len(titles))
	for i, title := range titles {
		documents[i] = Document{Title: title, Languages: languages}
	}

	_, dictionary := writeDocuments(t, documents)

	return DictionaryFromBytes(dictionary)
}

func TestMergeCombinesSpellingsAndDropsReplacedSegments(t *testing.T) {
	merged := mergeContents(t,
		MergeSource{Dictionary: buildTitleDictionary(t, 0, "mohre teak", "teak", "teapot"), NewSlots: map[int]int{0: 0}},
		MergeSource{Dictionary: buildTitleDictionary(t, analysis.German, "Möhre teapot", "teapot teal"), NewSlots: map[int]int{0: 1}},
	)

	listCompletions := func(d *Dictionary) (texts []string) {
		for _, term := range d.FindPrefixTerms([]string{"tea"}, 10, true) {
			texts = append(texts, d.TermText(term))
		}

		return texts
	}

	if got := listCompletions(merged); !slices.Equal(got, []string{"teapot", "teak", "teal"}) {
		t.Errorf("got completions %q, expected them by their frequency in both segments", got)
	}

	if got := readWords(merged, 0, "moehre")[0].Len(); got != 1 {
		t.Errorf("got %d documents for the alias from the other segment, expected 1", got)
	}

	remaining := mergeContents(t, MergeSource{Dictionary: merged, NewSlots: map[int]int{1: 0}})
	if got := listCompletions(remaining); !slices.Equal(got, []string{"teapot", "teal"}) {
		t.Errorf("got completions %q, expected those of the second segment", got)
	}
}

func TestMergeDropsSpellingsOfReplacedSegment(t *testing.T) {
	merged := mergeContents(t,
		MergeSource{Dictionary: buildTitleDictionary(t, analysis.German, "Möhre"), NewSlots: map[int]int{0: 0}},
		MergeSource{Dictionary: buildTitleDictionary(t, 0, "mohre"), NewSlots: map[int]int{0: 1}},
	)

	if got := merged.SurfaceForm(0); got != "möhre" {
		t.Errorf("got surface form %q, expected that of the first segment", got)
	}

	remaining := mergeContents(t, MergeSource{Dictionary: merged, NewSlots: map[int]int{1: 0}})
	if _, got := remaining.readKindAndSpellings(0); got.surfaceForm != "" || len(got.aliases) > 0 {
		t.Errorf("got spellings %+v, expected none", got)
	}
}

func TestDistancesRoundTrip(t *testing.T) {
	for expected := range 70_000 {
		encoded := appendDistance(nil, uint32(expected))
		if got, length := decodeDistance(encoded); got != expected || length != len(encoded) {
			t.Fatalf("got distance %d of %d bytes, expected %d of %d", got, length, expected, len(encoded))
		}
	}
}

package jsonlist

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

const envelopeFixture = `{"before":{"products":1},"products":[{"id":1,"t":"a}\"]\\"}, [2,"|{"],null,"x\\",-1.5 ],"after":["}"]}`

func TestSplitRejectsEveryTruncation(t *testing.T) {
	elements, err := Split([]byte(envelopeFixture), "products")
	if err != nil || len(elements) != 5 {
		t.Fatalf("complete page: got %d elements and error %v, expected 5", len(elements), err)
	}

	for end := 1; end < len(envelopeFixture); end++ {
		elements, err := Split([]byte(envelopeFixture[:end]), "products")
		if err == nil {
			t.Errorf("%s: got %d elements, expected an error", envelopeFixture[:end], len(elements))
		}
	}
}

func TestSplitReturnsErrNoListForNonLists(t *testing.T) {
	for _, text := range []string{`<html>`, `{}`, `{"errors":"Not Found"}`, `{"products":null}`, `[1]`} {
		if _, err := Split([]byte(text), "products"); !errors.Is(err, ErrNoList) {
			t.Errorf("%s: got error %v, expected ErrNoList", text, err)
		}
	}
}

func TestSizeAndDepthLimitsAreEnforced(t *testing.T) {
	const validElement = "{}"

	values := []string{
		strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000),
		"[" + strings.Repeat("{},", maxContainers) + "{}]",
		`"` + strings.Repeat("a", maxElementBytes) + `"`,
		"[" + strings.Repeat("null,", maxValues+1) + "null]",
		validElement,
	}

	elements, err := Split([]byte("[" + strings.Join(values, ",") + "]"))
	if err != nil || len(elements) != len(values) {
		t.Fatalf("got %d elements and error %v, expected %d", len(elements), err, len(values))
	}

	for i, element := range elements {
		isValid := values[i] == validElement

		if err := element.Decode(new(any)); (err == nil) != isValid {
			t.Errorf("element %d: Decode returned %v, expected success to be %t", i, err, isValid)
		}

		var reader Reader
		reader.Reset(element)

		if err := reader.Finish(); (err == nil) != isValid {
			t.Errorf("element %d: Reader returned %v, expected success to be %t", i, err, isValid)
		}
	}

	if _, err := Split([]byte("[" + strings.Repeat("1,", maxElements) + "1]")); err == nil {
		t.Error("got no error for a list with more than maxElements elements")
	}
}

// generateDelimiterHeavyString returns a short string that consists mostly of JSON delimiters.
func generateDelimiterHeavyString(random *rand.Rand) string {
	const alphabet = `{}[]"\,:aa`

	chars := make([]byte, random.IntN(4))
	for i := range chars {
		chars[i] = alphabet[random.IntN(len(alphabet))]
	}

	return string(chars)
}

func generateDelimiterHeavyValue(random *rand.Rand, maxDepth int) any {
	if maxDepth == 0 {
		return generateDelimiterHeavyString(random)
	}

	list := []any{}
	object := map[string]any{}

	for range random.IntN(4) {
		value := generateDelimiterHeavyValue(random, random.IntN(maxDepth))
		list = append(list, value)
		object[generateDelimiterHeavyString(random)] = value
	}

	if random.IntN(2) == 0 {
		return list
	}

	return object
}

func TestSplitIgnoresBracketsInStrings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))

	for range 20_000 {
		encoded, _ := json.Marshal(generateDelimiterHeavyValue(random, 5))
		page := "[" + string(encoded) + "," + string(encoded) + "]"

		got, err := Split([]byte(page))
		if err != nil || len(got) != 2 || !bytes.Equal(got[0].Raw, encoded) {
			t.Fatalf("%s: got %s and error %v, expected 2 equal elements", page, got, err)
		}
	}
}

func TestAppendWithoutTimestamps(t *testing.T) {
	replacer := strings.NewReplacer("TIME", `"2026-01-02T03:04:05-04:00"`)
	text := replacer.Replace(
		`{"at":TIME,"in":[{"at" : TIME,"name":"at"},"at",TIME],"created_at":TIME,"html":"T \"at\":\"2026-01-02T","at":null,"at":TIME}`)
	expected := replacer.Replace(
		`{"at":,"in":[{"at" : ,"name":"at"},"at",TIME],"created_at":TIME,"html":"T \"at\":\"2026-01-02T","at":null,"at":}`)

	got := AppendWithoutTimestamps(nil, []byte(text), []byte(`"at"`))
	if string(got) != expected {
		t.Errorf("got %s, expected %s", got, expected)
	}
}

func FuzzSplitMatchesEncodingJSON(f *testing.F) {
	for _, seed := range []string{
		`[]`, ` [ 1 , "a\\" ,{"id":"\"}"}] `, `[[[]],{"a":["\u005d","ü]"]}]`, `[` + envelopeFixture + `]`, `[{"id":`,
		`[{"a":"}","b":"{\"c\"}\\","d":["{","e"],"}":{"id":"2026-01-02T03"}},["]\"a","[",["b"]]]`,
	} {
		f.Add([]byte(seed))
	}

	f.Fuzz(func(t *testing.T, text []byte) {
		// These two calls are only checked for panics.
		AppendWithoutTimestamps(nil, text, []byte(`"id"`))
		Element{Raw: text}.FindScalar("id", "id")

		got, err := Split(text)

		var expected []json.RawMessage
		if json.Unmarshal(text, &expected) != nil || expected == nil {
			return
		}

		if err != nil || len(got) != len(expected) {
			t.Fatalf("got %d elements and error %v, expected %d", len(got), err, len(expected))
		}

		for i := range expected {
			if !bytes.Equal(got[i].Raw, expected[i]) {
				t.Errorf("element %d: got %s, expected %s", i, got[i].Raw, expected[i])
			}
		}
	})
}

package token_test

import (
	"fmt"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/token"
)

func TestWordMapDistinguishesWordsWithEqualHashes(t *testing.T) {
	const wordCount = 1000

	var values token.WordMap[int]
	if values.Get("") != 0 || values.Get("tea") != 0 {
		t.Error("an empty map has a value")
	}

	// The hash samples only some of the digits.
	formatWord := func(number int) string { return fmt.Sprintf("word%04dsuffix", number) }

	for number := range wordCount {
		values.Set(formatWord(2*number), -1)
		values.Set(formatWord(2*number), number+1)
	}

	for number := range wordCount {
		if present, absent := values.Get(formatWord(2*number)), values.Get(formatWord(2*number+1)); present != number+1 || absent != 0 {
			t.Fatalf("number %d: got %d and %d, expected %d and 0", number, present, absent, number+1)
		}
	}
}

package textcache

import (
	"strconv"
	"strings"
	"testing"
)

func TestGetComputesEachTextOnce(t *testing.T) {
	var cache Cache[int]
	callCount := 0

	countBytes := func(text string) int {
		callCount++
		return len(text)
	}

	for _, text := range []string{"", "Red", "", "Blue", "Red"} {
		if actual := cache.Get(text, countBytes); actual != len(text) {
			t.Errorf("Get(%q) = %d, expected %d", text, actual, len(text))
		}
	}

	if callCount != 3 {
		t.Errorf("got %d calls for 3 distinct texts", callCount)
	}
}

func TestCacheSizeIsBounded(t *testing.T) {
	var cache Cache[string]

	cache.Get(strings.Repeat("a", maxTextBytes+1), strings.ToUpper)

	if len(cache.values) != 0 {
		t.Errorf("a text of more than %d bytes is cached", maxTextBytes)
	}

	for number := range maxEntryCount + 1 {
		cache.Get(strconv.Itoa(number), strings.ToUpper)
	}

	if len(cache.values) > maxEntryCount {
		t.Errorf("got %d entries, expected at most %d", len(cache.values), maxEntryCount)
	}
}

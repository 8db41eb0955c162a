package match

import (
	"regexp"
	"strconv"
	"testing"
)

func TestNewMatchIDsAreAdjacentOnlyWithinBatch(t *testing.T) {
	t.Parallel()

	// assignIDs returns the high 40 bits of the IDs of two new matches.
	assignIDs := func() (first, second uint64) {
		twoShops := []int64{1, 2}
		items := []*item{{ShopIDs: twoShops}, {ShopIDs: twoShops[:1]}, {ShopIDs: twoShops, MatchID: "former"}, {ShopIDs: twoShops}}
		assignNewMatchIDs(items)

		if items[1].MatchID != "" || items[2].MatchID != "former" {
			t.Errorf("IDs of an unmatched and a stored item: got %q and %q", items[1].MatchID, items[2].MatchID)
		}

		return parseSequenceNumber(t, items[0].MatchID), parseSequenceNumber(t, items[3].MatchID)
	}

	first, second := assignIDs()
	if second != first+1 {
		t.Errorf("sequence numbers in one batch: got %x and %x, expected consecutive ones", first, second)
	}

	if next, _ := assignIDs(); next == first {
		t.Errorf("two batches begin with the sequence number %x", first)
	}
}

func parseSequenceNumber(t *testing.T, matchID string) uint64 {
	t.Helper()

	if !regexp.MustCompile(`^m[0-9a-f]{16}$`).MatchString(matchID) {
		t.Fatalf("match ID: got %q, expected m and 16 hexadecimal digits", matchID)
	}

	number, err := strconv.ParseUint(matchID[1:11], 16, 64)
	if err != nil {
		t.Fatal(err)
	}

	return number
}

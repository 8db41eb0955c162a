package catalogstore

import (
	"math"
	"slices"
	"testing"
)

func TestMatchIDEncodingRoundTrips(t *testing.T) {
	for matchID, expected := range map[string]int64{
		"m0000000000000000": 0, "m00000000000001ab": 0x1ab, "m8000000000000000": math.MinInt64, "mffffffffffffffff": -1,
	} {
		number, err := encodeMatchID(matchID)
		if err != nil || number != expected {
			t.Errorf("encode %q: got %d and error %v, expected %d", matchID, number, err, expected)
		}

		var decoded string
		if err := scanIntoMatchID(&decoded).Scan(number); err != nil || decoded != matchID {
			t.Errorf("decode %d: got %q and error %v, expected %q", number, decoded, err, matchID)
		}
	}
}

func TestOnlyCanonicalMatchIDsAreEncoded(t *testing.T) {
	actual := encodeMatchIDs([]string{"", "m", "m1ab", "00000000000001ab", "m00000000000001AB", "m000000000000001ab", "m0000000000000002"})
	if expected := []int64{2}; !slices.Equal(actual, expected) {
		t.Errorf("got %v, expected %v", actual, expected)
	}
}

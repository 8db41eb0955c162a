package model

import "testing"

func TestTruncationRespectsRuneBoundaries(t *testing.T) {
	for _, test := range []struct {
		text                            string
		limit                           int
		expectedBytes, expectedEllipsis string
	}{
		{"", 3, "", ""},
		{"abc", 3, "abc", "abc"},
		{"abcd", 3, "abc", "ab…"},
		{"äöü", 3, "ä", "äöü"},
		{"äöüß", 1, "", "…"},
	} {
		if got := TruncateBytes(test.text, test.limit); got != test.expectedBytes {
			t.Errorf("TruncateBytes(%q, %d): got %q, expected %q", test.text, test.limit, got, test.expectedBytes)
		}

		if got := TruncateWithEllipsis(test.text, test.limit); got != test.expectedEllipsis {
			t.Errorf("TruncateWithEllipsis(%q, %d): got %q, expected %q", test.text, test.limit, got, test.expectedEllipsis)
		}
	}
}

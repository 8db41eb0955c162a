package sources

import (
	"testing"
	"time"
)

func TestParseDateAcceptsOnlyUnambiguousDates(t *testing.T) {
	for text, expected := range map[string]string{
		"46380":      "2026-12-24",
		"24/12/2026": "2026-12-24",
		"12/24/2026": "2026-12-24",
		"3/3/2026":   "2026-03-03",
		"01/02/2026": "0001-01-01",
		"2026":       "0001-01-01",
	} {
		if got := parseDate(text).Format(time.DateOnly); got != expected {
			t.Errorf("parseDate(%q): got %s, expected %s", text, got, expected)
		}
	}
}

package config

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// Duration is a non-negative duration written as "90s", "6h", "1h30m", "7d" or "6 hours".
// It is a struct so that a bare number in the file is an error instead of a count of nanoseconds.
type Duration struct{ time.Duration }

var (
	durationPattern = regexp.MustCompile(`^(\d{1,5}) *(s|seconds?|m|min|minutes?|h|hours?|d|days?|w|weeks?)$`)
	unitByInitial   = map[byte]time.Duration{'s': time.Second, 'm': time.Minute, 'h': time.Hour, 'd': day, 'w': 7 * day}
)

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) {
	return []byte(d.String()), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	normalized := strings.ToLower(strings.TrimSpace(string(text)))

	duration, ok := parseDuration(normalized)
	if !ok {
		return fmt.Errorf(`invalid duration %q, expected a value such as "30m", "6h" or "7d"`, text)
	}

	d.Duration = duration

	return nil
}

// parseDuration accepts a count with one unit, or the syntax of time.ParseDuration.
func parseDuration(text string) (time.Duration, bool) {
	groups := durationPattern.FindStringSubmatch(text)
	if groups == nil {
		duration, err := time.ParseDuration(text)
		return duration, err == nil && duration >= 0
	}

	count, err := strconv.Atoi(groups[1])
	unit := unitByInitial[groups[2][0]]

	if err != nil || time.Duration(count) > math.MaxInt64/unit {
		return 0, false
	}

	return time.Duration(count) * unit, true
}

package locale

import (
	"fmt"
	"strings"
	"time"
)

// FormatDuration formats duration for operators, with one unit and at most one decimal, such as "1.5 h".
func FormatDuration(duration time.Duration) string {
	const hoursPerDay = 24

	amount := duration.Seconds()
	unit := "s"

	switch {
	case duration >= 2*hoursPerDay*time.Hour:
		amount = duration.Hours() / hoursPerDay
		unit = "d"
	case duration >= time.Hour:
		amount = duration.Hours()
		unit = "h"
	case duration >= time.Minute:
		amount = duration.Minutes()
		unit = "min"
	}

	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + unit
}

package export

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// ParsePeriod parses two times as in a history file. An until without a time of day includes that whole day.
func ParsePeriod(fromText, untilText string) (model.Period, error) {
	from, err := parseTime("from", fromText)
	if err != nil {
		return model.Period{}, err
	}

	until, err := parseTime("until", untilText)
	if err != nil {
		return model.Period{}, err
	}

	if !strings.Contains(untilText, ":") {
		until = until.AddDate(0, 0, 1).Add(-time.Second)
	}

	if until.Before(from) {
		return model.Period{}, fmt.Errorf("until %q is before from %q", untilText, fromText)
	}

	return model.Period{From: from, Until: until}, nil
}

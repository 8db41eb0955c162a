package validation

import (
	"strconv"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/extract/token"
)

const (
	// Years outside this range are other numbers, such as a lot number or a day.
	minYear = 2015
	maxYear = 2060

	maxDateFieldCount = 3
	// maxDateTokenCount covers ": end of 3rd of March, 2027".
	maxDateTokenCount = 12
)

// dateField is a number or a month name.
type dateField struct {
	value      int
	digitCount int // 0 for a month name
}

// parseBestBeforeDate returns the last day of the date that begins at tokens[start].
// Of the possible meanings of an ambiguous date, such as 03/04/2027, it returns the latest.
func parseBestBeforeDate(tokens token.List, start int) (time.Time, bool) {
	fields, _ := scanDateFields(tokens[start:min(len(tokens), start+maxDateTokenCount)])

	var latest time.Time
	consider := func(year, month dateField, day *dateField) {
		if date := buildDate(year, month, day); date.After(latest) {
			latest = date
		}
	}

	if len(fields) >= maxDateFieldCount {
		consider(fields[2], fields[1], &fields[0])
		consider(fields[2], fields[0], &fields[1])

		if fields[0].digitCount == 4 {
			consider(fields[0], fields[1], &fields[2])
		}
	}

	// A third number may follow a month and a year, as in "03/2027 60 capsules".
	hasFullYear := len(fields) >= 2 && max(fields[0].digitCount, fields[1].digitCount) == 4
	if len(fields) == 2 || hasFullYear && latest.IsZero() {
		consider(fields[1], fields[0], nil)

		if fields[0].digitCount == 4 {
			consider(fields[0], fields[1], nil)
		}
	}

	return latest, !latest.IsZero()
}

// RemoveBestBeforeDate returns name, a title or a variant name, without a note such as "Exp 03/27".
// It returns false if name has none.
func RemoveBestBeforeDate(name string) (string, bool) {
	if !mayContainDate(name) {
		return name, false
	}

	tokens := token.Append(nil, name)

	var matches phraseMatches
	matches.findPhrases(tokens, 0, len(tokens))

	label := matches[sectionDateLabel]
	if _, hasDate := parseBestBeforeDate(tokens, label.end); label.text == "" || !hasDate {
		return name, false
	}

	_, tokenCount := scanDateFields(tokens[label.end:min(len(tokens), label.end+maxDateTokenCount)])
	shortened := name[:tokens[label.start].Offset]

	if end := label.end + tokenCount; end < len(tokens) {
		shortened += name[tokens[end].Offset:]
	}

	return shortened, true
}

// mayContainDate reports whether name has two digits after a slash, a dot, a hyphen or "20". It spares most names the tokenizer.
func mayContainDate(name string) bool {
	for index := 2; index+1 < len(name); index++ {
		if name[index]-'0' > 9 || name[index+1]-'0' > 9 {
			continue
		}

		if strings.IndexByte("/.-", name[index-1]) >= 0 || name[index-2:index] == "20" {
			return true
		}
	}

	return false
}

// scanDateFields returns the numbers and month names at the start of tokens, and the index after the last one.
func scanDateFields(tokens token.List) (fields []dateField, end int) {
	for index, current := range tokens {
		month := getVocabulary().monthsByName[current.Text]

		switch {
		case current.Kind == token.Number:
			if !continuesDate(tokens, index, fields) {
				return fields, end
			}

			end = index + 1

			for digits := range strings.FieldsFuncSeq(current.Text, func(r rune) bool { return r == '.' || r == ',' }) {
				value, _ := strconv.Atoi(digits) // an overflow yields a value that buildDate rejects
				fields = append(fields, dateField{value: value, digitCount: len(digits)})
			}
		case month > 0:
			fields = append(fields, dateField{value: month})
			end = index + 1
		case current.Kind == token.Word && !isSectionWord(sectionDateFiller, current.Text):
			return fields, end
		}
	}

	return fields, end
}

// continuesDate reports whether the number at index belongs to the date that has fields so far. After a space it does
// only as a year or beside a month name, so "03/27 - 20 servings" has two fields.
func continuesDate(tokens token.List, index int, fields []dateField) bool {
	if len(fields) == 0 || tokens[index].IsAdjacent && tokens[index-1].IsAdjacent {
		return true
	}

	return fields[len(fields)-1].digitCount == 0 || len(tokens[index].Text) == 4
}

// buildDate returns the zero time for an invalid date. A nil day selects the last day of the month.
func buildDate(year, month dateField, day *dateField) time.Time {
	const century = 2000

	if year.digitCount == 2 {
		year.value += century
	}

	if year.value < minYear || year.value > maxYear || month.value < 1 || month.value > int(time.December) {
		return time.Time{}
	}

	lastDay := time.Date(year.value, time.Month(month.value)+1, 0, 0, 0, 0, 0, time.UTC)
	if day == nil {
		return lastDay
	}

	if day.digitCount == 0 || day.value < 1 || day.value > lastDay.Day() {
		return time.Time{}
	}

	return lastDay.AddDate(0, 0, day.value-lastDay.Day())
}

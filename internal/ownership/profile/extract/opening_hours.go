package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/phrase"
)

const (
	dayNameExpression = `(?:montags?|dienstags?|mittwochs?|donnerstags?|freitags?|samstags?|sonnabends?|sonntags?|` +
		`(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thurs?|thu|fri|sat|sun|mo|di|mi|do|fr|sa|so|tu|we|th|su)\b\.?`
	rangeSeparatorExpression = `\s*(?:[-–—]|bis|to|through|until)\s*`
	listSeparatorExpression  = `\s*(?:[,&+/]|und|and|u\.)\s*`
	timeOfDayExpression      = `(\d\d?)(?:[:.](\d\d))?(?::00)?(?: ?([ap])\.?m\b\.?| ?uhr| ?h\b)?`
	timeRangeExpression      = timeOfDayExpression + rangeSeparatorExpression + timeOfDayExpression

	dayListExpression = dayNameExpression + `(?:(?:` + rangeSeparatorExpression + `|` + listSeparatorExpression + `)` +
		dayNameExpression + `)*`
	timeRangeListExpression = timeRangeExpression + `(?:(?:` + listSeparatorExpression + `|\s+)(?:von )?` + timeRangeExpression + `)*`
)

const (
	daysPerWeek           = 7
	maxHoursEntries       = 2 * daysPerWeek
	maxTimeRangesPerEntry = 3

	maxHoursLabelLineBytes = 300
	maxHoursLineBytes      = 200 // exclusive
	maxHoursLines          = 22  // including the label
)

// Times of day, in minutes after midnight.
const (
	dawnMinutes     = 6 * 60
	noonMinutes     = 12 * 60
	midnightMinutes = 24 * 60
)

var (
	// hoursEntryPattern captures the days in group 1 and their time ranges in group 2.
	hoursEntryPattern = regexp.MustCompile(`(?i)\b(täglich|daily|every day|` + dayListExpression + `)[\s:,]*(?:von |from )?` +
		`(` + timeRangeListExpression + `)`)

	// hoursLinePattern matches a line that continues a block of opening hours.
	hoursLinePattern = regexp.MustCompile(`(?i)^(?:` + dayNameExpression + `|täglich|daily|every day|geschlossen|closed|` +
		`(?:von |und |and )?` + timeRangeExpression + `)`)

	dayRangePattern  = regexp.MustCompile(`(?i)(` + dayNameExpression + `)(?:` + rangeSeparatorExpression + `(` + dayNameExpression + `))?`)
	timeRangePattern = regexp.MustCompile(`(?i)` + timeRangeExpression)

	hoursLabels = phrase.NewUnlabeledSet("öffnungszeit*|oeffnungszeit*|geschäftszeit*|bürozeit*|sprechzeit*|servicezeit*|geöffnet|" +
		"opening hours|opening times|hours|open")
	germanDayCodeReplacer = strings.NewReplacer("di", "tu", "mi", "we", "do", "th", "so", "su")
)

// ParseHours parses opening hours in English, German or schema.org format. It returns them in schema.org format, such as
// "Mo-Fr 09:00-18:00; Sa 10:00-14:00", with the substrings of text that it parsed. Both are empty if text has no valid hours.
func ParseHours(text string) (hours string, parsedParts []string) {
	var entries []string
	for _, entryMatch := range hoursEntryPattern.FindAllStringSubmatch(text, maxHoursEntries) {
		days := parseDays(entryMatch[1])

		var previous timeRange
		for _, rangeMatch := range timeRangePattern.FindAllStringSubmatch(entryMatch[2], maxTimeRangesPerEntry) {
			current, ok := parseTimeRange(rangeMatch, previous)
			if !ok {
				return "", nil
			}

			entry := days + " " + current.String()
			if !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}

			previous = current
		}

		if !slices.Contains(parsedParts, entryMatch[0]) {
			parsedParts = append(parsedParts, entryMatch[0])
		}
	}

	return strings.Join(entries, "; "), parsedParts
}

// parseDays converts a list of days and day ranges to schema.org format. A text without day names means every day.
func parseDays(text string) string {
	var days []string
	for _, match := range dayRangePattern.FindAllStringSubmatch(text, daysPerWeek) {
		dayRange := parseDayCode(match[1])
		if match[2] != "" {
			dayRange += "-" + parseDayCode(match[2])
		}

		days = append(days, dayRange)
	}

	if days == nil {
		return "Mo-Su"
	}

	return strings.Replace(strings.Join(days, ","), "Mo,Tu,We,Th,Fr", "Mo-Fr", 1)
}

// parseDayCode returns the two-letter schema.org code for a match of dayNameExpression.
func parseDayCode(name string) string {
	name = strings.ToLower(name)
	if strings.HasPrefix(name, "sonnabend") {
		return "Sa"
	}

	prefix := string([]rune(name)[:2])
	code := []rune(germanDayCodeReplacer.Replace(prefix))

	return strings.ToUpper(string(code[0])) + string(code[1])
}

// timeRange is an interval in minutes after midnight.
type timeRange struct{ openMinute, closeMinute int }

func (r timeRange) String() string {
	return fmt.Sprintf("%02d:%02d-%02d:%02d", r.openMinute/60, r.openMinute%60, r.closeMinute/60, r.closeMinute%60)
}

// timeOfDay holds the groups of timeOfDayExpression.
type timeOfDay struct {
	hour     string
	minute   string // may be empty
	meridiem string // "a", "p" or empty
}

// isAmbiguous reports whether the time could be a.m. or p.m. A leading zero implies the 24-hour clock.
func (t timeOfDay) isAmbiguous() bool {
	return t.meridiem == "" && t.hour[0] != '0'
}

func (t timeOfDay) minuteOfDay() int {
	// The pattern admits only digits, and an empty minute yields 0.
	hour, _ := strconv.Atoi(t.hour)
	minute, _ := strconv.Atoi(t.minute)

	if t.meridiem != "" && hour <= 12 {
		hour %= 12
		if t.meridiem == "p" {
			hour += 12
		}
	}

	return hour*60 + minute
}

// parseTimeRange converts a match of timeRangePattern and reports whether it is valid.
// previous is the preceding range on the same days, or zero.
func parseTimeRange(match []string, previous timeRange) (timeRange, bool) {
	start := timeOfDay{hour: match[1], minute: match[2], meridiem: strings.ToLower(match[3])}
	end := timeOfDay{hour: match[4], minute: match[5], meridiem: strings.ToLower(match[6])}
	opens := start.minuteOfDay()
	closes := end.minuteOfDay()

	closesBeforeOpening := closes < opens && closes <= noonMinutes && closes+noonMinutes > opens
	isBeforeNoon := opens < closes && closes < noonMinutes
	overlapsPrevious := previous.openMinute < noonMinutes && opens < previous.closeMinute

	switch {
	case strings.Contains(strings.ToLower(match[0]), "uhr"):
	// German uses the 24-hour clock.
	case start.meridiem == "" && end.meridiem == "p" && opens+noonMinutes < closes:
		// "1-5pm"
		opens += noonMinutes
	case end.isAmbiguous() && closesBeforeOpening && (opens <= noonMinutes || start.meridiem != ""):
		// "9-5", "6pm-11"
		closes += noonMinutes
	case start.isAmbiguous() && end.isAmbiguous() && isBeforeNoon && (closes <= dawnMinutes || overlapsPrevious):
		// "1-5", and the second range of "9-12, 2-8"
		opens += noonMinutes
		closes += noonMinutes
	}

	isValid := opens < midnightMinutes && closes <= midnightMinutes && start.minute < "60" && end.minute < "60"
	return timeRange{openMinute: opens, closeMinute: closes}, isValid
}

// extractHours parses the first block of opening hours: a line with a label, and the following lines with days or times.
func (p pageExtractor) extractHours(lines []string) {
	blockEnd := 0
	for index, line := range lines {
		if p.candidateCounts[FieldOpeningHours] > 0 {
			return
		}

		if index < blockEnd || len(line) > maxHoursLabelLineBytes || !hoursLabels.HasMatch(line) {
			continue
		}

		maxBlockEnd := min(len(lines), index+maxHoursLines)

		blockEnd = index + 1
		for blockEnd < maxBlockEnd && len(lines[blockEnd]) < maxHoursLineBytes && hoursLinePattern.MatchString(lines[blockEnd]) {
			blockEnd++
		}

		hours, parsedParts := ParseHours(strings.Join(lines[index:blockEnd], "\n"))
		p.addCandidate(FieldOpeningHours, rankExplicit, hours, strings.Join(parsedParts, " … "))
	}
}

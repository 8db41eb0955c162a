package sources

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"time"

	"github.com/shopwren/shopwren/internal/extract/tabular"
)

// maxListBytes is a hundred times the size of one day's new domains with their registration data.
const maxListBytes = 4 << 30

// maxReportedRowCount keeps a broken feed from flooding the log. Further invalid rows are only counted.
const maxReportedRowCount = 1000

// ReadList reads a plain list, a table or a workbook of domains, which may be compressed with gzip or zip.
// newlyRegistered states that the list has only new registrations. A row's own registration date takes precedence.
func (r Reader) ReadList(ctx context.Context, location string, newlyRegistered bool, observations EmitFunc) (Stats, error) {
	filter, err := r.newDomainFilter()
	if err != nil {
		return Stats{}, err
	}

	source := RedactLocation(location)
	now := r.Now()
	err = r.forEachStream(ctx, location, maxListBytes, func(content io.Reader) error {
		for entry, err := range tabular.ReadShopList(content) {
			if err != nil {
				return err
			}

			site := reduceHostToSite(entry.ShopURL.Name)
			if site == "" && filter.stats.InvalidEntryCount < maxReportedRowCount {
				r.reportSkippedRow(source, entry)
			}

			if entry.IsTitle || !filter.acceptSite(site) {
				continue
			}

			observation := Observation{Site: site, Source: source, Timestamp: now, IsRegistration: newlyRegistered}
			if !observation.applyRegistrationDate(entry.Field(dateHeaders...)) {
				filter.stats.InvalidDateCount++
			}

			if err := observations(observation); err != nil {
				return err
			}
		}

		return nil
	})

	return filter.stats, err
}

func (r Reader) reportSkippedRow(source string, entry tabular.Entry) {
	if r.OnRowSkipped == nil {
		return
	}

	cause := entry.Err
	if cause == nil {
		cause = fmt.Errorf("%s: %q is not a registrable domain", entry.FormatPosition(), entry.ShopURL.Name)
	}

	r.OnRowSkipped(fmt.Errorf("%s, %w", source, cause))
}

// applyRegistrationDate replaces the time of observation with a row's own date. It reports whether dateText is empty or valid.
func (o *Observation) applyRegistrationDate(dateText string) bool {
	if dateText == "" {
		return true
	}

	// Allow one day for a list from a time zone that is ahead.
	date := parseDate(dateText)
	o.IsRegistration = !date.IsZero() && date.Before(o.Timestamp.AddDate(0, 0, 1))

	if o.IsRegistration {
		o.Timestamp = date
	}

	return o.IsRegistration
}

var dateHeaders = []string{"registered", "registered at", "registration date", "create date", "created date", "creation date"}

// dateLayouts omits layouts with slashes and the year last, because their day and month can be ambiguous.
var dateLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", "2.1.2006",
	"2-Jan-2006", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006",
}

var (
	timeOfDayPattern = regexp.MustCompile(`[ T]\d\d?:.*`)
	// serialDatePattern matches a spreadsheet's count of days since serialDateEpoch, for the years 1982 to 2064.
	serialDatePattern = regexp.MustCompile(`^[3-5]\d{4}$`)
	serialDateEpoch   = time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
)

// parseDate ignores the time of day. It returns the zero time if no layout matches.
func parseDate(dateText string) time.Time {
	dateText = timeOfDayPattern.ReplaceAllString(dateText, "")
	for _, layout := range dateLayouts {
		if date, err := time.Parse(layout, dateText); err == nil {
			return date
		}
	}

	if serialDatePattern.MatchString(dateText) {
		dayCount, _ := strconv.Atoi(dateText) // the pattern admits only digits
		return serialDateEpoch.AddDate(0, 0, dayCount)
	}

	return parseSlashDate(dateText)
}

// parseSlashDate returns the zero time unless the orders day/month and month/day yield exactly one date.
func parseSlashDate(dateText string) time.Time {
	dayFirst, dayFirstErr := time.Parse("2/1/2006", dateText)
	monthFirst, monthFirstErr := time.Parse("1/2/2006", dateText)

	switch {
	case dayFirstErr == nil && (monthFirstErr != nil || dayFirst.Equal(monthFirst)):
		return dayFirst
	case dayFirstErr != nil && monthFirstErr == nil:
		return monthFirst
	default:
		return time.Time{}
	}
}

package httpcache

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"
)

const (
	responseDate = "Mon, 01 Mar 2027 12:00:00 GMT"
	earlierDate  = "Mon, 01 Mar 2027 11:59:59 GMT"
)

var (
	testURL = &url.URL{Scheme: "https", Host: "a.example", Path: "/feed"}
	testNow = time.Date(2027, time.March, 1, 12, 0, 0, 0, time.UTC)
)

func parseHeaders(etag, lastModified string, now time.Time) Validator {
	return ParseValidator(testURL, http.Header{"Etag": {etag}, "Last-Modified": {lastModified}, "Date": {responseDate}}, now)
}

func formatPrecondition(validator Validator) string {
	header := http.Header{}
	validator.SetPrecondition(header)

	return header.Get("If-None-Match") + header.Get("If-Modified-Since")
}

func TestPrecondition(t *testing.T) {
	tests := map[string]struct{ etag, lastModified, expected string }{
		"strong ETag":             {`"a,1"`, "", `"a,1"`},
		"weak ETag":               {`W/"page_cache:1"`, "", `W/"page_cache:1"`},
		"unquoted ETag":           {`cacheable:1f`, "", `cacheable:1f`},
		"ETag and time":           {`"a"`, earlierDate, `"a"`},
		"wildcard":                {`*`, "", ""},
		"list":                    {`"a","b"`, "", ""},
		"empty ETag":              {`W/""`, "", ""},
		"line break":              {"\"a\r\nCookie: b\"", "", ""},
		"not ASCII":               {"\"\xff\"", "", ""},
		"long ETag and time":      {strings.Repeat("a", maxETagBytes+1), earlierDate, earlierDate},
		"obsolete time format":    {"", "Monday, 01-Mar-27 11:59:59 GMT", earlierDate},
		"bare integer":            {"", "1803900000", ""},
		"time of the response":    {"", responseDate, ""},
		"time after the response": {"", "Tue, 02 Mar 2027 12:00:00 GMT", ""},
		"epoch":                   {"", "Thu, 01 Jan 1970 00:00:00 GMT", ""},
	}

	for name, test := range tests {
		if got := formatPrecondition(parseHeaders(test.etag, test.lastModified, testNow)); got != test.expected {
			t.Errorf("%s: got %q, expected %q", name, got, test.expected)
		}
	}
}

func TestDistrustOutlastsNewValidatorAndThenEnds(t *testing.T) {
	const maxAge = time.Hour

	validator := parseHeaders(`"a"`, "", testNow)

	steps := []struct {
		etag              string
		elapsed           time.Duration
		hasContentChanged bool
		isUsable          bool
	}{
		{`"a"`, 0, false, true},
		{`"b"`, 0, true, true},
		{`"b"`, 0, true, false},
		{`"c"`, distrustPeriod - maxAge, true, false},
		{`"c"`, distrustPeriod, false, true},
	}

	for i, step := range steps {
		now := testNow.Add(step.elapsed)
		validator = validator.Renew(parseHeaders(step.etag, "", now), step.hasContentChanged)

		if got := validator.IsUsable(now, maxAge); got != step.isUsable {
			t.Errorf("step %d: got IsUsable %v, expected %v", i, got, step.isUsable)
		}
	}
}

func FuzzParseValidator(f *testing.F) {
	f.Add(`W/"a"`, "")
	f.Add("", earlierDate)

	f.Fuzz(func(t *testing.T, etag, lastModified string) {
		validator := parseHeaders(etag, lastModified, testNow)
		precondition := formatPrecondition(validator)
		hasControlByte := strings.ContainsFunc(precondition, func(char rune) bool { return char < ' ' || char > '~' })

		if hasControlByte || len(precondition) > maxETagBytes || precondition == "*" || validator.IsZero() != (precondition == "") {
			t.Errorf("got precondition %q for %+v", precondition, validator)
		}
	})
}

package rules

import (
	"net/http"
	"net/url"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

var fixedTime = time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

var headerRules = map[string]func(HomePage) Finding{
	"hsts":                 EvaluateHSTS,
	"csp":                  EvaluateCSP,
	"frame_options":        EvaluateFrameOptions,
	"content_type_options": EvaluateContentTypeOptions,
	"referrer_policy":      EvaluateReferrerPolicy,
	"cookies":              func(home HomePage) Finding { return EvaluateCookies(home, fixedTime) },
}

type headerCase struct {
	text                   string
	ruleID                 string
	expected               Status
	differsFromObservatory bool
	header                 http.Header
	headHTML               string
}

func loadHeaderCases(t *testing.T) (testCases []headerCase) {
	text, err := os.ReadFile("testdata/headers.txt")
	if err != nil {
		t.Fatal(err)
	}

	for _, block := range strings.Split(strings.TrimSpace(string(text)), "\n\n")[1:] {
		lines := strings.Split(block, "\n")
		fields := strings.Fields(lines[0])
		testCase := headerCase{
			text:                   block,
			ruleID:                 fields[0],
			expected:               Status(fields[1]),
			differsFromObservatory: len(fields) > 2,
			header:                 http.Header{},
		}

		for _, line := range lines[1:] {
			if line[0] == '<' {
				testCase.headHTML += line
			} else {
				name, value, _ := strings.Cut(line, ": ")
				testCase.header.Add(name, value)
			}
		}

		testCases = append(testCases, testCase)
	}

	return testCases
}

func newHomePage(header http.Header, markup string) HomePage {
	home := HomePage{URL: &url.URL{Scheme: "https", Host: "a.test", Path: "/"}, Header: header}
	home.Document, _ = htmldoc.Parse([]byte(markup), "text/html", home.URL)

	return home
}

func TestHeaderRulesEvaluateValues(t *testing.T) {
	for _, testCase := range loadHeaderCases(t) {
		got := headerRules[testCase.ruleID](newHomePage(testCase.header, testCase.headHTML))
		if got.Status != testCase.expected || got.Status != Pass && got.AdviceText() == "" {
			t.Errorf("%s\ngot %s %q with advice %q, expected %s", testCase.text, got.Status, got.Evidence, got.AdviceText(), testCase.expected)
		}

		if strings.Contains(got.Evidence+got.AdviceSnippet(), "secret") {
			t.Errorf("%s\nfinding contains a cookie value: %+v", testCase.text, got)
		}
	}
}

func TestRecommendedHeadersPassRules(t *testing.T) {
	for _, testCase := range loadHeaderCases(t) {
		snippet := headerRules[testCase.ruleID](newHomePage(testCase.header, testCase.headHTML)).AdviceSnippet()
		recommendedHeader := http.Header{}
		for line := range strings.SplitSeq(strings.Replace(snippet, "-Report-Only", "", 1), "\n") {
			if name, value, isHeader := strings.Cut(line, ": "); isHeader {
				recommendedHeader.Add(name, value)
			}
		}

		got := headerRules[testCase.ruleID](newHomePage(recommendedHeader, ""))
		if len(recommendedHeader) > 0 && got.Status != Pass {
			t.Errorf("%s\nwith recommended header %s: got %q, expected pass", testCase.text, snippet, got.Evidence)
		}
	}
}

// Package rules evaluates a site's responses and returns findings. It uses neither the network nor the clock.
package rules

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
)

// Status is the outcome of one check.
type Status string

// The statuses.
const (
	Pass       Status = "pass"
	Warn       Status = "warn" // missing or weak
	Fail       Status = "fail" // broken or harmful
	NotChecked Status = "not_checked"
)

// IsWorseThan reports whether s is worse than other, in the order Pass, Warn, Fail. It is false if either is NotChecked.
func (s Status) IsWorseThan(other Status) bool {
	return s == Fail && (other == Warn || other == Pass) || s == Warn && other == Pass
}

// Finding is the result of one check. Its texts are sanitized for terminal output.
type Finding struct {
	ID       string `json:"id"`
	Status   Status `json:"status" enum:"pass,warn,fail,not_checked"`
	Evidence string `json:"evidence" doc:"What was seen, one fact a line."`
	// Advice is nil if there is nothing to fix.
	Advice *string `json:"advice" doc:"What to do. Text to paste follows after an empty line."`
}

const (
	snippetSeparator = "\n\n"

	// These limit the length of text that comes from the checked site.
	maxEvidenceLineLength = 700
	maxQuoteLength        = 300
	maxListItemLength     = 80
	maxListItems          = 12
)

// EvidenceLines returns the lines of the evidence.
func (f Finding) EvidenceLines() []string { return strings.Split(f.Evidence, "\n") }

// AdviceText returns the instructions of the advice, or "".
func (f Finding) AdviceText() string {
	if f.Advice == nil {
		return ""
	}

	text, _, _ := strings.Cut(*f.Advice, snippetSeparator)
	return text
}

// AdviceSnippet returns the part of the advice that can be pasted into a configuration or file, or "".
func (f Finding) AdviceSnippet() string {
	if f.Advice == nil {
		return ""
	}

	_, snippet, _ := strings.Cut(*f.Advice, snippetSeparator)
	return snippet
}

// NewFinding returns a finding with one line of evidence.
func NewFinding(status Status, format string, args ...any) Finding {
	return Finding{Status: status}.WithEvidence(format, args...)
}

// WithEvidence returns the finding with another line of evidence.
func (f Finding) WithEvidence(format string, args ...any) Finding {
	if f.Evidence != "" {
		f.Evidence += "\n"
	}

	line := diagnostics.RemoveOperatorAdvice(fmt.Sprintf(format, args...))
	f.Evidence += sanitizeAndTruncate(line, maxEvidenceLineLength)
	return f
}

// WithAdvice returns the finding with its advice replaced. snippetLines are not sanitized.
func (f Finding) WithAdvice(text string, snippetLines ...string) Finding {
	advice := model.SanitizeLine(text)
	if len(snippetLines) > 0 {
		advice += snippetSeparator + strings.Join(snippetLines, "\n")
	}

	f.Advice = &advice
	return f
}

// withAdviceIfChecked is like WithAdvice, but does nothing if the status is NotChecked.
func (f Finding) withAdviceIfChecked(text string, snippetLines ...string) Finding {
	if f.Status == NotChecked {
		return f
	}

	return f.WithAdvice(text, snippetLines...)
}

// withViolation adds a line of evidence, and sets the status if it is worse than the current one.
func (f Finding) withViolation(status Status, format string, args ...any) Finding {
	if status.IsWorseThan(f.Status) {
		f.Status = status
	}

	return f.WithEvidence(format, args...)
}

func sanitizeAndTruncate(text string, maxLength int) string {
	return model.TruncateWithEllipsis(model.SanitizeLine(text), maxLength)
}

// QuoteText sanitizes, truncates and quotes untrusted text for use in evidence.
func QuoteText(text string) string {
	return "“" + sanitizeAndTruncate(text, maxQuoteLength) + "”"
}

// FormatList joins the first untrusted items with commas, and counts the omitted ones.
func FormatList(items []string) string {
	listed := slices.Clone(items[:min(len(items), maxListItems)])
	for i, item := range listed {
		listed[i] = sanitizeAndTruncate(item, maxListItemLength)
	}

	text := strings.Join(listed, ", ")
	if omittedCount := len(items) - len(listed); omittedCount > 0 {
		return fmt.Sprintf("%s and %d more", text, omittedCount)
	}

	return text
}

// FormatCount returns count with the matching noun, such as "1 item" or "2 items".
func FormatCount(count int, singular, plural string) string {
	if count == 1 {
		return "1 " + singular
	}

	return fmt.Sprintf("%d %s", count, plural)
}

// encodeJSONString returns a JSON string that is safe inside a script element, because < and > are escaped.
func encodeJSONString(text string) string {
	encoded, _ := json.Marshal(text) // encoding a string cannot fail
	return string(encoded)
}

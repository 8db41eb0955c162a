// Package doctor diagnoses an installation, and suggests a remedy for each problem.
package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// checkTimeout keeps one check from blocking the others.
const checkTimeout = 15 * time.Second

// Status is the severity of a finding.
type Status string

// The statuses, by increasing severity.
const (
	StatusPass Status = "ok"
	StatusWarn Status = "warn" // the installation works, but is degraded
	StatusFail Status = "fail" // some work is not being done
)

// Finding is the result of one check.
type Finding struct {
	CheckName string // set by RunChecks
	Status    Status
	Message   string
	Remedy    string // empty for StatusPass
}

// Check diagnoses one aspect of the installation. An error from Run means that the check could not be performed.
type Check struct {
	Name string
	Run  func(ctx context.Context) (Finding, error)
}

// Clock returns the database's time.
type Clock interface {
	Now() time.Time
}

// RunChecks runs checks in order, and returns one finding for each.
func RunChecks(ctx context.Context, checks []Check) []Finding {
	findings := make([]Finding, len(checks))
	for i, check := range checks {
		findings[i] = check.runWithTimeout(ctx)
	}

	return findings
}

func (c Check) runWithTimeout(ctx context.Context) Finding {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()

	finding, err := c.Run(ctx)
	if err != nil {
		finding = newFailure("could not be checked: "+err.Error(), "fix that error, and run 'shopwren doctor' again")
	}

	finding.CheckName = c.Name

	return finding
}

func newPass(format string, args ...any) Finding {
	return Finding{Status: StatusPass, Message: fmt.Sprintf(format, args...)}
}

func newWarning(message, remedy string) Finding {
	return Finding{Status: StatusWarn, Message: message, Remedy: remedy}
}

func newFailure(message, remedy string) Finding {
	return Finding{Status: StatusFail, Message: message, Remedy: remedy}
}

// joinFirst joins the first few items with separator, and appends the number of omitted ones.
func joinFirst(items []string, separator string) string {
	const maxItemCount = 3

	if len(items) <= maxItemCount {
		return strings.Join(items, separator)
	}

	return fmt.Sprintf("%s and %d more", strings.Join(items[:maxItemCount], separator), len(items)-maxItemCount)
}

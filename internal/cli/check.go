package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

const maxConcurrentChecks = 32

// failOnPolicy holds the --fail-on and --ignore flags, which select the findings that cause exit status 1.
type failOnPolicy struct {
	statuses   []string
	ignoredIDs []string
}

func (p failOnPolicy) validate() error {
	validStatuses := []rules.Status{rules.Fail, rules.Warn, rules.NotChecked}
	for _, status := range p.statuses {
		if !slices.Contains(validStatuses, rules.Status(status)) {
			return newUsageError("--fail-on: got %q, expected fail, warn or not_checked", status)
		}
	}

	var validIDs []string
	for _, group := range check.ListGroups() {
		validIDs = append(validIDs, group.IDs...)
	}

	for _, id := range p.ignoredIDs {
		if !slices.Contains(validIDs, id) {
			return newUsageError("--ignore: unknown check %q, expected one of %s", id, strings.Join(validIDs, ", "))
		}
	}

	return nil
}

func (p failOnPolicy) listFailingIDs(report *check.Report) []string {
	var ids []string
	for _, finding := range report.Checks {
		if p.failsOn(finding.Status) && !slices.Contains(p.ignoredIDs, finding.ID) {
			ids = append(ids, finding.ID)
		}
	}

	return ids
}

func (p failOnPolicy) failsOn(status rules.Status) bool {
	for _, name := range p.statuses {
		threshold := rules.Status(name)
		if status == threshold || status.IsWorseThan(threshold) {
			return true
		}
	}

	return false
}

func (inv *invocation) newCheckCommand() *cobra.Command {
	var failOn failOnPolicy
	var inputPath string

	command := &cobra.Command{
		Use:   "check DOMAIN…",
		Short: "Check a site's technical health and suggest fixes",
		Long: "Check a site's HTTPS, security headers, DNS and mail records, structured data and well-known files.\n" +
			"A result under five minutes old is reused. Findings affect the exit status only with --fail-on.",
		Example: "  shopwren check roastery.example --contact you@example.org\n" +
			"  shopwren check roastery.example --fail-on warn,not_checked --ignore llms_txt,dns_aaaa",
		RunE: inv.withPrunedApp(func(ctx context.Context, application *app.App, args []string) error {
			entries, allValid, err := inv.parseTargets(args, inputPath)
			if err != nil {
				return err
			}

			if err := failOn.validate(); err != nil {
				return err
			}

			if len(entries) == 0 {
				return errNoDomainSpecified
			}

			allPassed, err := inv.runChecks(ctx, application.Checker, entries, failOn)
			if err != nil {
				return err
			}

			return failIfIncomplete(allValid && allPassed)
		}),
	}

	flags := command.Flags()
	flags.StringVar(&inputPath, "from", "", "a `FILE` that lists domains; - is standard input")
	flags.StringSliceVar(&failOn.statuses, "fail-on", nil, "exit with 1 if a check has this `STATUS`: fail, warn (includes fail) or not_checked")
	flags.StringSliceVar(&failOn.ignoredIDs, "ignore", nil, "`ID`s of checks that --fail-on ignores")

	return command
}

// runChecks checks the sites concurrently, and prints each report as soon as it is complete.
func (inv *invocation) runChecks(ctx context.Context, checker *check.Checker, entries []tabular.Entry, failOn failOnPolicy) (bool, error) {
	if isTerminal(inv.Stderr) {
		inv.printMessage("Checking %s, at one request per second each…", formatCount(len(entries), "site"))
	}

	var mutex sync.Mutex // guards the output and allPassed
	allPassed := true

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(maxConcurrentChecks)

	for _, entry := range entries {
		group.Go(func() error {
			report, err := checker.RunCheck(ctx, entry.ShopURL.Origin())

			mutex.Lock()
			defer mutex.Unlock()

			// An apperr.Error concerns only this site, so the other checks continue.
			if _, isSiteError := errors.AsType[*apperr.Error](err); isSiteError && ctx.Err() == nil {
				allPassed = false
				inv.printError(err)

				return nil
			}

			if err != nil {
				return err
			}

			if err := inv.printCheckReport(report); err != nil {
				return err
			}

			failingIDs := failOn.listFailingIDs(report)
			if len(failingIDs) > 0 {
				allPassed = false
				inv.printMessage("shopwren: %s does not pass --fail-on: %s", report.Domain, strings.Join(failingIDs, ", "))
			}

			return nil
		})
	}

	if err := group.Wait(); err != nil {
		return false, err
	}

	return allPassed, nil
}

func (inv *invocation) printCheckReport(report *check.Report) error {
	if inv.config.JSON {
		return inv.printJSON(report)
	}

	var text strings.Builder
	text.WriteString(formatCheckSummary(report) + "\n\n")

	for _, finding := range report.Checks {
		writeFinding(&text, finding)
	}

	if len(report.Changes) > 0 {
		fmt.Fprintf(&text, "\nChanged since %s:\n", formatLocalTime(report.Previous.CheckedAt))
	}

	for _, change := range report.Changes {
		fmt.Fprintf(&text, "  %s: %s → %s\n", change.ID, change.From, change.To)
	}

	_, err := fmt.Fprintln(inv.Stdout, text.String())

	return err
}

func formatCheckSummary(report *check.Report) string {
	return fmt.Sprintf("%s: %d pass, %d warn, %d fail, %d not checked (%s, %s)",
		report.Domain,
		report.CountByStatus(rules.Pass),
		report.CountByStatus(rules.Warn),
		report.CountByStatus(rules.Fail),
		report.CountByStatus(rules.NotChecked),
		formatLocalTime(report.CheckedAt),
		formatCount(report.RequestCount, "request"),
	)
}

func writeFinding(text *strings.Builder, finding rules.Finding) {
	status := string(finding.Status)
	if finding.Status == rules.NotChecked {
		status = "-"
	}

	prefix := fmt.Sprintf("%-4s  %-20s  ", status, finding.ID)
	indentedNewline := "\n" + strings.Repeat(" ", len(prefix))
	text.WriteString(prefix + strings.ReplaceAll(finding.Evidence, "\n", indentedNewline))

	advice := finding.AdviceText()
	if advice != "" {
		text.WriteString(indentedNewline + "→ " + advice)
	}

	for line := range strings.Lines(finding.AdviceSnippet()) {
		text.WriteString(indentedNewline + "    " + strings.TrimSuffix(line, "\n"))
	}

	text.WriteString("\n")
}

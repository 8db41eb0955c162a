package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/assessment/sources"
)

const defaultCTLogBackfill = 10_000

func (inv *invocation) newDomainsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "domains",
		Short: "Import new domains, review their assessments, and show or erase stored data",
		Long:  "Import new domains, which 'serve' and 'work' then assess. Review the assessments, and show or erase stored data.",
	}

	command.AddCommand(
		inv.newDomainsListCommand(),
		inv.newDomainsZoneCommand(),
		inv.newDomainsLogCommand(),
		inv.newDomainsPullCommand(),
		inv.newDomainsBacklogCommand(),
		inv.newDomainsReviewCommand(),
		inv.newDomainsClustersCommand(),
		inv.newDomainsClusterCommand(),
		inv.newDomainsReportCommand(),
		inv.newDomainsNoteCommand(),
		inv.newDomainsWatchCommand(),
		inv.newDomainsShowCommand(),
		inv.newDomainsEraseCommand(),
	)

	return command
}

// ingestFunc imports the domains of the source that args specify.
type ingestFunc func(ctx context.Context, assessor *assess.Assessor, args []string) (assess.IngestResult, error)

// configureIngestCommand adds the --ending flag to command, and makes it call ingest and print the result.
func (inv *invocation) configureIngestCommand(command *cobra.Command, ingest ingestFunc) {
	suffixes := command.Flags().StringSlice("ending", nil, "import only the domains with this `ENDING`, such as de; repeatable")

	command.RunE = inv.withCreatedApp(func(ctx context.Context, application *app.App, args []string) error {
		if len(*suffixes) > 0 {
			application.Config.Assessment.DomainSuffixes = *suffixes
		}

		application.Assessor.OnListRowSkipped = inv.printError

		result, ingestErr := ingest(ctx, application.Assessor, args)
		if ingestErr != nil && result.FoundCount == 0 {
			if errors.Is(ingestErr, fs.ErrNotExist) {
				return usageError{ingestErr}
			}

			return ingestErr
		}

		// The domains found before an error were stored, so they are reported too.
		printErr := inv.printIngestResult(args[len(args)-1], result)

		return errors.Join(ingestErr, printErr)
	})
}

func (inv *invocation) printIngestResult(location string, result assess.IngestResult) error {
	source := sources.RedactLocation(location)
	line := fmt.Sprintf("%s: %s, %d of them new", source, formatCount(result.FoundCount, "site"), result.NewCount)

	if result.OtherSuffixCount > 0 {
		line += fmt.Sprintf("; %d with other endings", result.OtherSuffixCount)
	}

	if result.InvalidEntryCount > 0 {
		line += fmt.Sprintf("; %d invalid entries", result.InvalidEntryCount)
	}

	if result.InvalidDateCount > 0 {
		inv.printMessage("%s: %s ignored as ambiguous or invalid; use the format 2026-01-31.", source, formatCount(result.InvalidDateCount, "date"))
	}

	record := map[string]any{
		"source":        source,
		"sites":         result.FoundCount,
		"new":           result.NewCount,
		"repeated":      result.DuplicateCount,
		"other_endings": result.OtherSuffixCount,
		"unreadable":    result.InvalidEntryCount,
		"unread_dates":  result.InvalidDateCount,
	}

	return inv.printResult(record, "%s", line)
}

func (inv *invocation) newDomainsListCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "list FILE|URL",
		Short:   "Import the domains of a text, CSV or .xlsx list, optionally compressed with gzip or zip",
		Example: "  shopwren domains list 2026-01-31.txt.gz --newly-registered --ending de",
		Args:    cobra.ExactArgs(1),
	}

	newlyRegistered := command.Flags().Bool("newly-registered", false, "the list contains only newly registered domains")

	inv.configureIngestCommand(command, func(ctx context.Context, assessor *assess.Assessor, args []string) (assess.IngestResult, error) {
		result, err := assessor.IngestList(ctx, args[0], *newlyRegistered)
		if err == nil && result.FoundCount == 0 && result.OtherSuffixCount == 0 {
			return result, newUsageError("%s lists no domain", sources.RedactLocation(args[0]))
		}

		return result, err
	})

	return command
}

func (inv *invocation) newDomainsZoneCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "zone OLDER NEWER",
		Short: "Import the domains that are only in the newer of two zone files",
		Args:  cobra.ExactArgs(2),
	}

	inv.configureIngestCommand(command, func(ctx context.Context, assessor *assess.Assessor, args []string) (assess.IngestResult, error) {
		return assessor.IngestZoneDiff(ctx, args[0], args[1])
	})

	return command
}

func (inv *invocation) newDomainsLogCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "log URL",
		Short: "Import the domains added to a Certificate Transparency log since the last run",
		Args:  cobra.ExactArgs(1),
	}

	backfillCount := command.Flags().Uint32("back", defaultCTLogBackfill, "on the first run, start this many entries before the end of the log")

	inv.configureIngestCommand(command, func(ctx context.Context, assessor *assess.Assessor, args []string) (assess.IngestResult, error) {
		return assessor.IngestCTLog(ctx, args[0], int64(*backfillCount))
	})

	return command
}

func (inv *invocation) newDomainsPullCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pull",
		Short: "Poll the configured sources now",
		Args:  cobra.NoArgs,
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, _ []string) error {
			domainSources := application.Config.Assessment.Sources
			if len(domainSources) == 0 {
				return newUsageError("the configuration has no [[assess.source]]")
			}

			application.Assessor.OnListRowSkipped = inv.printError

			// A failed source does not prevent polling the others.
			var errs []error
			for _, source := range domainSources {
				result, pollErr := application.Assessor.PollSource(ctx, source)
				printErr := inv.printIngestResult(source.Location(), result)
				errs = append(errs, pollErr, printErr)
			}

			return errors.Join(errs...)
		}),
	}
}

func (inv *invocation) newDomainsBacklogCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backlog",
		Short: "Count the assessments that are due, and those queued for a shared rate limit",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.showAssessmentBacklog),
	}
}

func (inv *invocation) showAssessmentBacklog(ctx context.Context, application *app.App, _ []string) error {
	backlog, err := application.Assessor.GetBacklog(ctx)
	if err != nil {
		return err
	}

	sentences := []string{
		fmt.Sprintf("Due: %s and %s.", formatCount(backlog.InitialCount, "first visit"), formatCount(backlog.ReassessmentCount, "revisit")),
	}

	queuedCountByGroup := map[string]int{}
	for _, queue := range backlog.WaitQueues {
		queuedCount := queue.FirstVisitCount + queue.RevisitCount
		queuedCountByGroup[queue.RateLimitGroup] = queuedCount
		sentences = append(sentences, fmt.Sprintf("%d wait for the rate limit of %s.", queuedCount, queue.RateLimitGroup))
	}

	record := map[string]any{
		"first_visits":       backlog.InitialCount,
		"revisits":           backlog.ReassessmentCount,
		"waiting_for_budget": queuedCountByGroup,
	}

	return inv.printResult(record, "%s", strings.Join(sentences, " "))
}

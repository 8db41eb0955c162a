package cli

import (
	"context"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

const defaultReviewLimit = 50

func (inv *invocation) newDomainsReviewCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "review",
		Short: "List assessed shops and former shops by descending number of warnings",
		Example: "  shopwren domains review --days 1 --warnings 2\n" +
			"  shopwren domains review --signal identity_shared --export csv > shared.csv",
		Args: cobra.NoArgs,
	}

	var filter assess.Filter

	flags := command.Flags()
	flags.StringVar(&filter.Kind, "kind", "", "one of "+strings.Join(assess.ListKinds(), ", ")+" and "+assess.AllKinds+
		"; by default shops and former shops, or all kinds with --signal or --has")
	flags.StringVar(&filter.Query, "words", "", "a substring of the domain, title or company")
	flags.StringVar(&filter.SignalID, "signal", "", "only domains with the signal of this `ID`")
	flags.StringVar(&filter.IndicatorValue, "has", "", "only domains with this IP address, name server, VAT ID, email address or phone number")
	flags.IntVar(&filter.MinWarningCount, "warnings", 0, "only domains with at least this many warnings")
	flags.IntVar(&filter.MaxAgeDays, "days", 0, "only domains first assessed within this many days")
	flags.BoolVar(&filter.WatchedOnly, "watched", false, "only domains that match a watch word")
	flags.BoolVar(&filter.UnreviewedOnly, "open", false, "omit domains that are marked as done")
	flags.BoolVar(&filter.CurrentOnly, "current", false, "ignore what a domain no longer shows")

	limit := flags.Uint16("limit", defaultReviewLimit, "the maximum number of domains to list")
	exportFormat := flags.String("export", "", "write all matching domains as csv or jsonl")
	language := bindLanguageFlag(command)

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
		if *exportFormat == "" {
			return inv.printReviewList(ctx, application.Assessor, filter, int(*limit), language.Locale)
		}

		err := application.Assessor.ExportReviewList(ctx, inv.Stdout, *exportFormat, filter, language.Locale)

		return wrapInvalidAsUsageError(err)
	})

	return command
}

func (inv *invocation) printReviewList(
	ctx context.Context, assessor *assess.Assessor, filter assess.Filter, limit int, language *locale.Locale,
) error {
	var reports []*assess.Report

	nextCursor, err := assessor.ForEachReviewRecord(ctx, filter, limit, func(record *assess.DomainRecord) error {
		reports = append(reports, record.BuildReport(language))
		return nil
	})
	if err != nil {
		return wrapInvalidAsUsageError(err)
	}

	if len(reports) == 0 {
		inv.printMessage("No assessment matches the filter.")
		return nil
	}

	if err := printTable(inv, reports, []string{"domain", "warnings", "which", "note"}, formatReviewRow); err != nil {
		return err
	}

	if nextCursor.Domain != "" {
		inv.printMessage("There are more: raise --limit, or use --export.")
	}

	return nil
}

func formatReviewRow(report *assess.Report) []string {
	var warningIDs []string
	for _, warning := range report.FilterSignals(assess.DirectionWarning) {
		warningIDs = append(warningIDs, warning.ID)
	}

	for _, warning := range report.FormerWarnings {
		warningIDs = append(warningIDs, "former:"+warning.ID)
	}

	name := model.FormatDomainName(report.Domain)

	return []string{name, strconv.Itoa(report.WarningCount), strings.Join(warningIDs, " "), valueOrZero(report.Review.Note)}
}

func (inv *invocation) newDomainsNoteCommand() *cobra.Command {
	var isDone bool
	command := &cobra.Command{
		Use:   "note DOMAIN TEXT",
		Short: "Set your private note on a domain",
		Args:  cobra.ExactArgs(2),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			domain, err := parseShopName(args[0])
			if err != nil {
				return err
			}

			err = application.Assessor.SetReview(ctx, domain, args[1], isDone)

			return wrapInvalidAsUsageError(err)
		}),
	}

	command.Flags().BoolVar(&isDone, "done", false, "mark the domain as done until it has a new warning")

	return command
}

func (inv *invocation) newDomainsWatchCommand() *cobra.Command {
	hasWords := func(args []string) bool { return len(args) > 0 }

	return &cobra.Command{
		Use:   "watch [WORD…]",
		Short: "Show or replace the watch words",
		RunE: inv.withAppCreatedIf(hasWords, func(ctx context.Context, application *app.App, args []string) error {
			if hasWords(args) {
				if err := application.Assessor.SetWatchWords(ctx, strings.Join(args, ",")); err != nil {
					return wrapInvalidAsUsageError(err)
				}
			}

			words, err := application.Assessor.ListWatchWords(ctx)
			if err != nil {
				return err
			}

			if len(words) == 0 {
				inv.printMessage("There is no watch word.")
			}

			return inv.printResult(map[string]any{"watch_words": emptyIfNil(words)}, "%s", strings.Join(words, ", "))
		}),
	}
}

package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/export"
)

func (inv *invocation) newExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export offers|history",
		Short: "Write all offers, or their price history, to standard output",
		Example: "  shopwren export offers --format csv > offers.csv\n" +
			"  shopwren export history --format parquet > history.parquet",
	}

	formatName := command.PersistentFlags().String("format", string(export.JSONLines), "`FORMAT`: jsonl, csv or parquet")
	completeFormat := cobra.FixedCompletions([]string{"jsonl", "csv", "parquet"}, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(command.RegisterFlagCompletionFunc("format", completeFormat))

	command.AddCommand(&cobra.Command{
		Use:     "offers",
		Short:   "Write one row per variant, with its price, stock and derived facts",
		Example: "  shopwren export offers --format csv > offers.csv",
		Args:    cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			format, err := inv.parseExportFormat(*formatName, "offers")
			if err != nil {
				return err
			}

			if err := application.UpdateDerivedData(ctx); err != nil {
				return err
			}

			return application.Exporter.WriteOffers(ctx, inv.Stdout, format)
		}),
	})

	command.AddCommand(&cobra.Command{
		Use:     "history",
		Short:   "Write one row per interval in which an offer did not change",
		Example: "  shopwren export history --format csv > history.csv",
		Args:    cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			format, err := inv.parseExportFormat(*formatName, "history")
			if err != nil {
				return err
			}

			return application.Exporter.WriteHistory(ctx, inv.Stdout, format)
		}),
	})

	return command
}

// parseExportFormat rejects a binary format on a terminal. baseName is the file name that the error suggests.
func (inv *invocation) parseExportFormat(formatName, baseName string) (export.Format, error) {
	format, err := export.ParseFormat(formatName)
	if err != nil {
		return "", usageError{err}
	}

	if format == export.Parquet && isTerminal(inv.Stdout) {
		return "", newUsageError("Parquet is a binary format: redirect it to a file with > %s.parquet", baseName)
	}

	return format, nil
}

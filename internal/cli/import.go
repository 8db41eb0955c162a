package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newImportCommand() *cobra.Command {
	command := &cobra.Command{Use: "import", Short: "Import price history that was recorded elsewhere"}

	var replacesConflicts bool
	historyCommand := &cobra.Command{
		Use:   "history FILE",
		Short: "Merge the output of 'export history' into existing offers",
		Long: "Merge the output of 'export history', in any of its formats, into existing offers; crawl their shops first.\n" +
			"An invalid row is reported with its line number and skipped. Importing a file again changes nothing.",
		Example: "  shopwren import history history.csv",
		Args:    cobra.ExactArgs(1),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			return inv.importHistory(ctx, application, args[0], replacesConflicts)
		}),
	}

	historyCommand.Flags().BoolVar(&replacesConflicts, "replace", false, "let each row overwrite the stored history of its offer and period")
	command.AddCommand(historyCommand)

	return command
}

func (inv *invocation) importHistory(ctx context.Context, application *app.App, path string, replacesConflicts bool) error {
	file, err := inv.openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()

	importer := application.NewHistoryImporter()
	importer.ReplacesConflicts = replacesConflicts
	importer.OnLeaseWait = inv.printHistoryLeaseWait

	hasConflict := false
	importer.OnRowRejected = func(rowErr error) {
		hasConflict = hasConflict || errors.Is(rowErr, model.ErrContradiction)
		if importer.RejectedCount <= maxPrintedErrors {
			inv.printError(fmt.Errorf("%s, %w", path, rowErr))
		}
	}

	if err := importer.Import(ctx, file); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}

	if hasConflict && !replacesConflicts {
		inv.printMessage("To overwrite the stored history with the contradicting rows, add --replace.")
	}

	counts := importer.ImportCounts

	err = inv.printResult(counts, "Added %s; %d were already there, and %d were refused.",
		formatCount(counts.AddedCount, "row"), counts.DuplicateCount, counts.RejectedCount)
	if err != nil {
		return err
	}

	return failIfIncomplete(counts.RejectedCount == 0)
}

func (inv *invocation) printHistoryLeaseWait(shopName string) {
	inv.printMessage("%s: waiting for a running crawl of this shop", shopName)
}

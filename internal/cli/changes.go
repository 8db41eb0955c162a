package cli

import (
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

const defaultChangeLimit = 50

func (inv *invocation) newChangesCommand() *cobra.Command {
	var limit uint32

	listCommand := &cobra.Command{
		Use:   "list",
		Short: "List your changes, newest first",
		Args:  cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			return inv.listChanges(ctx, application, int(limit))
		}),
	}

	listCommand.Flags().Uint32Var(&limit, "limit", defaultChangeLimit, "show at most `N` changes")

	command := &cobra.Command{Use: "changes", Short: "List and undo the changes made here and on the operator's pages"}
	command.AddCommand(listCommand, &cobra.Command{
		Use:   "undo ID",
		Short: "Undo a change, unless the same data has changed since",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.undoChange),
	})

	return command
}

func (inv *invocation) listChanges(ctx context.Context, application *app.App, limit int) error {
	entries, err := application.Audit.List(ctx, 0, limit)
	if err != nil {
		return err
	}

	if len(entries) == 0 && !inv.config.JSON {
		inv.printMessage("Nothing was changed in the last %d days.", audit.RetentionDays)
	}

	records := make([]changeRecord, len(entries))
	for i, entry := range entries {
		records[i] = newChangeRecord(entry)
	}

	return printTable(inv, records, []string{"id", "time", "change", "subject", "detail", "undo"}, changeRecord.formatRow)
}

func (inv *invocation) undoChange(ctx context.Context, application *app.App, args []string) error {
	id, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return wrapInvalidAsUsageError(apperr.Invalid.Errorf("ID %q is not a number; see 'shopwren changes list'", args[0]))
	}

	entry, err := application.Audit.Undo(ctx, id)
	if err != nil {
		return err
	}

	record := newChangeRecord(entry)
	record.CanUndo = false
	record.IsUndone = true

	return inv.printResult(record, "Undone: %s %s", record.describeAction(), model.SanitizeLine(entry.Subject))
}

// changeRecord is the JSON representation of a logged change.
type changeRecord struct {
	ID       string    `json:"id"`
	At       time.Time `json:"at"`
	Action   string    `json:"action"`
	Subject  *string   `json:"subject"`
	Detail   *string   `json:"detail"`
	CanUndo  bool      `json:"can_undo"`
	IsUndone bool      `json:"undone"`
}

func newChangeRecord(entry audit.Entry) changeRecord {
	return changeRecord{
		ID:       strconv.FormatInt(entry.ID, 10),
		At:       entry.CreatedAt.UTC(),
		Action:   entry.Action,
		Subject:  model.NilIfZero(entry.Subject),
		Detail:   model.NilIfZero(entry.Detail),
		CanUndo:  entry.CanUndo(),
		IsUndone: !entry.UndoneAt.IsZero(),
	}
}

func (r changeRecord) describeAction() string {
	return audit.DescribeAction(locale.Lookup("en"), r.Action)
}

func (r changeRecord) formatRow() []string {
	undoState := "impossible"

	switch {
	case r.CanUndo:
		undoState = "possible"
	case r.IsUndone:
		undoState = "done"
	}

	return []string{r.ID, r.At.Format(time.DateTime), r.describeAction(), valueOrZero(r.Subject), valueOrZero(r.Detail), undoState}
}

package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
)

func (inv *invocation) newBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Back up all data, including keys, to one file",
		Long: "Back up all data to one file while other processes keep running; - is standard output.\n" +
			"The file contains the signing keys, so keep it private. It does not contain the configuration file.",
		Example: "  shopwren backup shopwren-$(date +%F).backup",
		Args:    cobra.ExactArgs(1),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			path := args[0]
			if path == stdioPath {
				return application.WriteBackup(ctx, inv.Stdout)
			}

			if err := application.WriteBackupFile(ctx, path); err != nil {
				return err
			}

			return inv.printResult(map[string]any{"backup": path}, "Wrote %s. It contains the signing keys, so keep it private.", path)
		}),
	}
}

func (inv *invocation) newRestoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "restore FILE",
		Short: "Restore a backup into an empty SQLite or PostgreSQL database",
		Example: "  shopwren restore shopwren.backup --data /var/lib/shopwren\n" +
			"  shopwren restore shopwren.backup --db postgres://shopwren@db.example/shopwren",
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			path := args[0]

			file, err := inv.openInput(path)
			if err != nil {
				return err
			}
			defer file.Close()

			err = app.RestoreBackup(command.Context(), &inv.config, file)
			if errors.Is(err, app.ErrDatabaseNotEmpty) {
				return fmt.Errorf("%w, and was left untouched: restore into a new directory with --data, or an empty database with --db", err)
			}

			if err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}

			return inv.printResult(map[string]any{"restored": path}, "Restored %s.", path)
		},
	}
}

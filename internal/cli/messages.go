package cli

import (
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/locale"
)

func (inv *invocation) newMessagesCommand() *cobra.Command {
	command := &cobra.Command{Use: "messages", Short: "Print the texts of pages and emails, to change or translate them"}

	command.AddCommand(&cobra.Command{
		Use:     "export LANGUAGE",
		Short:   "Print the built-in messages of a language as a message file",
		Example: "  shopwren messages export en > pl.toml",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return locale.ExportMessages(inv.Stdout, strings.ToLower(args[0]), nil)
		},
	})

	command.AddCommand(&cobra.Command{
		Use:   "missing",
		Short: "Print the messages that an added language lacks",
		Long: "Print the messages that a site shows in English, because a language that you added lacks them.\n" +
			"The exit status is 1 if there is any. See docs/languages.md.",
		Example: "  shopwren messages missing --config /etc/shopwren.toml",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return inv.printMissingMessages() },
	})

	return command
}

func (inv *invocation) printMissingMessages() error {
	reports := inv.config.ListMissingMessages()

	for i, report := range reports {
		if inv.config.JSON {
			if err := inv.printJSON(report); err != nil {
				return err
			}

			continue
		}

		const heading = "# Collection %q, language %s: %d messages are missing.\n"
		if _, err := fmt.Fprintf(inv.Stdout, heading, report.Collection, report.Language, len(report.Keys)); err != nil {
			return err
		}

		// Sites that share a file lack the same messages.
		if i > 0 && slices.Equal(report.Keys, reports[i-1].Keys) {
			continue
		}

		if err := locale.ExportMessages(inv.Stdout, "en", report.Keys); err != nil {
			return err
		}
	}

	return failIfIncomplete(len(reports) == 0)
}

func (inv *invocation) logMissingMessages(logger *slog.Logger) {
	for _, report := range inv.config.ListMissingMessages() {
		logger.Warn("missing messages are shown in English; 'shopwren messages missing' lists them",
			"collection", report.Collection, "language", report.Language, "count", len(report.Keys))
	}
}

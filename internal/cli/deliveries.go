package cli

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/deliveries"
)

func (inv *invocation) newDeliveriesCommand() *cobra.Command {
	command := &cobra.Command{Use: "deliveries", Short: "Count subscribers, retry failed messages, and preview the digest"}

	command.AddCommand(&cobra.Command{
		Use:   "subscribers",
		Short: "Count the shoppers' subscriptions",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.countSubscribers),
	})

	command.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "List the messages that failed, or that wait after an error",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.listUndelivered),
	})

	command.AddCommand(&cobra.Command{
		Use:     "retry ID|all",
		Short:   "Make undelivered messages due now",
		Example: "  shopwren deliveries retry all; shopwren alerts send",
		Args:    cobra.ExactArgs(1),
		RunE:    inv.withApp(inv.retryDeliveries),
	})

	command.AddCommand(inv.newDigestPreviewCommand())

	return command
}

func (inv *invocation) countSubscribers(ctx context.Context, application *app.App, _ []string) error {
	counts, err := application.NewAlertService().CountSubscribers(ctx)
	if err != nil {
		return err
	}

	return inv.printResult(counts, "%s with %s and %s; %d not confirmed yet.",
		formatCount(counts.Subscribers, "subscriber"), formatCount(counts.Alerts, "alert"), formatCount(counts.Digests, "digest"), counts.Unconfirmed)
}

func (inv *invocation) listUndelivered(ctx context.Context, application *app.App, _ []string) error {
	messages, err := application.Deliveries.ListUndelivered(ctx, math.MaxInt32)
	if err != nil {
		return err
	}

	if len(messages) == 0 && !inv.config.JSON {
		inv.printMessage("No message waits for a retry.")
	}

	return printTable(inv, messages, []string{"id", "created", "to", "subject", "error"}, func(message deliveries.Undelivered) []string {
		destination := cmp.Or(valueOrZero(message.Recipient), valueOrZero(message.Channel))
		return []string{message.ID, message.CreatedAt.Format(time.DateTime), destination, message.Subject, valueOrZero(message.ErrorMessage)}
	})
}

func (inv *invocation) retryDeliveries(ctx context.Context, application *app.App, args []string) error {
	count, err := application.Deliveries.Retry(ctx, args[0])
	if err != nil {
		return err
	}

	return inv.printResult(map[string]int{"retried": count}, "%s due now.", formatCount(count, "message"))
}

func (inv *invocation) newDigestPreviewCommand() *cobra.Command {
	var scope, language string

	command := &cobra.Command{
		Use:   "preview",
		Short: "Show the next weekly digest as it stands",
		Args:  cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			if err := application.UpdateDerivedDataAndIndex(ctx); err != nil {
				return err
			}

			preview, err := application.NewAlertService().PreviewDigest(ctx, scope, language)
			if err != nil {
				return wrapInvalidAsUsageError(err)
			}

			return inv.printResult(preview, "%s\n\n%s", preview.Subject, cmp.Or(preview.Text, "There is no deal so far, so nothing would be sent."))
		}),
	}

	command.Flags().StringVar(&scope, "collection", "", "the `NAME` of the site's collection; by default all shops")
	command.Flags().StringVar(&language, "language", "", "a language `CODE`; by default the site's first")

	return command
}

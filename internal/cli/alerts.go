package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/config"
)

func (inv *invocation) newAlertsCommand() *cobra.Command {
	command := &cobra.Command{Use: "alerts", Short: "Manage alerts for price drops, restocks and new products"}

	command.AddCommand(inv.newAlertsAddCommand())
	command.AddCommand(&cobra.Command{
		Use:   "list [EMAIL]",
		Short: "List your alerts, or those of a shopper's email address",
		Args:  cobra.MaximumNArgs(1),
		RunE:  inv.withApp(inv.listAlerts),
	})

	command.AddCommand(&cobra.Command{
		Use:   "remove NAME",
		Short: "Remove one of your alerts",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.removeAlert),
	})

	command.AddCommand(&cobra.Command{
		Use:     "send",
		Short:   "Send the alerts that are due; 'serve' and 'work' do this automatically",
		Example: "  shopwren crawl; shopwren alerts send",
		Args:    cobra.NoArgs,
		RunE:    inv.withApp(inv.sendAlerts),
	})

	command.AddCommand(&cobra.Command{
		Use:   "forget EMAIL",
		Short: "Erase an email address and its alerts",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.eraseSubscriber),
	})

	return command
}

func (inv *invocation) newAlertsAddCommand() *cobra.Command {
	var newAlert config.Alert
	var targetPrice string

	command := &cobra.Command{
		Use:   "add NAME below|drop|stock|new|digest [WORDS…]",
		Short: "Add or replace an alert on a search, one product, or one item in any shop",
		Example: "  shopwren alerts add geisha new geisha 250g\n" +
			"  shopwren alerts add cheap-whey below whey 1kg --below 20 --currency EUR --channel phone\n" +
			"  shopwren alerts add grinder stock --shop fernhill.example --product 8812\n" +
			"  shopwren alerts add beans below --shop fernhill.example --product 17 --any-shop --below 9 --currency EUR",
		Args: cobra.MinimumNArgs(2),
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, args []string) error {
			newAlert.Name = args[0]
			newAlert.Kind = args[1]
			newAlert.Query = strings.Join(args[2:], " ")

			if targetPrice != "" {
				if err := newAlert.TargetPrice.UnmarshalText([]byte(targetPrice)); err != nil {
					return newUsageError("--below: %w", err)
				}
			}

			if err := application.NewAlertService().SaveOperatorAlert(ctx, newAlert); err != nil {
				return wrapInvalidAsUsageError(err)
			}

			if err := inv.printAlertStatus(ctx, application, newAlert); err != nil {
				return err
			}

			record := map[string]any{"added": newAlert.Name}

			return inv.printResult(record, "Added %s. 'serve', 'work' and 'alerts send' send it.", newAlert.Name)
		}),
	}

	flags := command.Flags()
	flags.StringVar(&targetPrice, "below", "", "the target `PRICE`")
	flags.StringVar((*string)(&newAlert.Currency), "currency", "", "the currency `CODE` of the target price, or the only currency to watch")
	flags.StringArrayVar(&newAlert.Shops, "shop", nil, "only this `SHOP`; repeatable")
	flags.StringVar(&newAlert.ProductID, "product", "", "the `ID` of one product of the shop")
	flags.StringVar(&newAlert.VariantID, "variant", "", "the `ID` of one variant of the product")
	flags.BoolVar(&newAlert.AnyShop, "any-shop", false, "watch the product's item in any shop; requires --currency or --market")
	flags.StringVar(&newAlert.MatchID, "match", "", "the match `ID` of one item in any shop; requires --currency or --market")
	flags.StringArrayVar(&newAlert.Flavors, "flavor", nil, "only this `FLAVOR`; repeatable")
	flags.StringArrayVar(&newAlert.Origins, "origin", nil, "only this `ORIGIN`; repeatable")
	flags.StringArrayVar(&newAlert.Roasts, "roast", nil, "only this `ROAST`; repeatable")
	flags.StringArrayVar(&newAlert.Processes, "process", nil, "only this `PROCESS`; repeatable")
	flags.StringArrayVar(&newAlert.Brands, "brand", nil, "only this `BRAND`; repeatable")
	flags.StringArrayVar(&newAlert.Categories, "category", nil, "only this `CATEGORY`; repeatable")
	flags.StringVar(&newAlert.Market, "market", "", "only shops in this `COUNTRY`, or EU")
	flags.Func("min-price", "the minimum `PRICE`; requires --currency", newAmountSetter(&newAlert.MinPrice))
	flags.Func("max-price", "the maximum `PRICE`; requires --currency", newAmountSetter(&newAlert.MaxPrice))
	flags.StringVar(&newAlert.Size, "size", "", "only sizes in this `RANGE`, such as 250-500g")
	flags.IntVar(&newAlert.MinDiscountPercent, "discount", 0, "the minimum verified discount, in `PERCENT`")
	flags.StringVar(&newAlert.Collection, "collection", "", "only the collection with this `NAME`")
	flags.StringVar(&newAlert.Language, "language", "en", "the `LANGUAGE` of the messages, such as de")
	flags.StringArrayVar(&newAlert.Channels, "channel", nil, "send only to the channel with this `NAME`; repeatable")

	return command
}

// printAlertStatus prints a message if newAlert is already met, or if its search matches nothing.
func (inv *invocation) printAlertStatus(ctx context.Context, application *app.App, newAlert config.Alert) error {
	if err := newAlert.Validate(); err != nil {
		return err
	}

	status, err := application.NewAlertService().CheckWatch(ctx, application.Config.ResolveSiteByScope(newAlert.Collection), newAlert.Watch)
	if err != nil {
		return err
	}

	if status.IsMet {
		inv.printMessage("The alert is already met, and reports the current offers once.")
	}

	if status.MatchesNothing {
		inv.printMessage("No product matches all of its words and filters now.")
	}

	for _, alternative := range status.Alternatives {
		inv.printMessage("This matches %d: %s", alternative.ProductCount, alert.DescribeWatch(alternative.Watch))
	}

	return nil
}

func newAmountSetter(amount *config.Amount) func(string) error {
	return func(value string) error {
		return amount.UnmarshalText([]byte(value))
	}
}

func (inv *invocation) listAlerts(ctx context.Context, application *app.App, args []string) error {
	var subscriptions []alert.Subscription
	var err error

	if len(args) > 0 {
		subscriptions, err = application.NewAlertService().ListSubscriptionsByEmail(ctx, args[0])
	} else {
		subscriptions, err = application.NewAlertService().ListOperatorAlerts(ctx)
	}

	if err != nil {
		return wrapInvalidAsUsageError(err)
	}

	if len(subscriptions) == 0 {
		inv.printMessage("There is no alert.")
	}

	return printTable(inv, subscriptions, []string{"name", "kind", "watches", "to", "until"}, formatAlertRow)
}

func formatAlertRow(subscription alert.Subscription) []string {
	recipient := cmp.Or(subscription.Email, strings.Join(subscription.Channels, ", "), "all channels")
	if !subscription.Confirmed {
		recipient += " (unconfirmed)"
	}

	return []string{
		cmp.Or(subscription.Name, "-"),
		subscription.Kind,
		alert.DescribeWatch(subscription.Watch),
		recipient,
		formatLocalTime(subscription.ExpiresAt),
	}
}

func (inv *invocation) removeAlert(ctx context.Context, application *app.App, args []string) error {
	name := args[0]
	if err := application.NewAlertService().DeleteOperatorAlert(ctx, name); err != nil {
		return err
	}

	return inv.printResult(map[string]any{"removed": name}, "Removed %s.", name)
}

func (inv *invocation) sendAlerts(ctx context.Context, application *app.App, _ []string) error {
	summaries, err := application.AlertSender.SendDue(ctx)
	if err != nil {
		return err
	}

	if len(summaries) == 0 {
		inv.printMessage("There was nothing to send.")
	}

	allDelivered := true
	for _, summary := range summaries {
		if summary.Undelivered {
			allDelivered = false
		}

		channel := cmp.Or(summary.Channel, "mail")
		record := map[string]any{"channel": channel, "state": summary.State, "messages": summary.MessageCount}

		if err := inv.printResult(record, "%s: %d %s", channel, summary.MessageCount, summary.State); err != nil {
			return err
		}
	}

	return failIfIncomplete(allDelivered)
}

func (inv *invocation) eraseSubscriber(ctx context.Context, application *app.App, args []string) error {
	email := args[0]
	if err := application.NewPrivacyService().EraseSubscriber(ctx, email); err != nil {
		return wrapInvalidAsUsageError(err)
	}

	return inv.printResult(map[string]any{"forgotten": email}, "Erased all alert data of %s.", email)
}

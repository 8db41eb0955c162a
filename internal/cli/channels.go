package cli

import (
	"context"
	"fmt"
	"net/url"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/notify"
)

func (inv *invocation) newChannelsCommand() *cobra.Command {
	command := &cobra.Command{Use: "channels", Short: "Manage the webhooks, ntfy topics and email addresses that receive your alerts"}

	command.AddCommand(inv.newChannelsAddCommand())
	command.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "List the channels, without their secrets",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.listChannels),
	})

	command.AddCommand(&cobra.Command{
		Use:   "test NAME",
		Short: "Send a test message now",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withCreatedApp(inv.testChannel),
	})

	command.AddCommand(&cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a channel",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.removeChannel),
	})

	return command
}

func (inv *invocation) newChannelsAddCommand() *cobra.Command {
	var channel config.Channel
	command := &cobra.Command{
		Use:   "add NAME --webhook URL | --ntfy URL | --email EMAIL",
		Short: "Add or replace a channel",
		Long: "Add or replace a channel. A webhook gets a new secret, which is shown once.\n" +
			"An ntfy access token is read from SHOPWREN_NTFY_TOKEN.",
		Example: "  shopwren channels add phone --ntfy https://ntfy.example/prices",
		Args:    cobra.ExactArgs(1),
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, args []string) error {
			channel.Name = args[0]
			hint := fmt.Sprintf("Try it with 'shopwren channels test %s'.", channel.Name)

			switch {
			case channel.WebhookURL != "":
				channel.Secret = notify.NewWebhookSecret()
				hint = "Its requests are signed with " + channel.Secret
			case channel.NtfyURL != "":
				channel.Token = inv.Getenv("SHOPWREN_NTFY_TOKEN")
			}

			if err := application.Outbox.SaveChannel(ctx, channel); err != nil {
				return wrapInvalidAsUsageError(err)
			}

			record := map[string]any{"added": channel.Name, "secret": model.NilIfZero(channel.Secret)}

			return inv.printResult(record, "Added %s. %s", channel.Name, hint)
		}),
	}

	flags := command.Flags()
	flags.StringVar(&channel.WebhookURL, "webhook", "", "the `URL` that receives signed POST requests")
	flags.StringVar(&channel.NtfyURL, "ntfy", "", "the `URL` of an ntfy topic")
	flags.StringVar(&channel.Email, "email", "", "an `EMAIL` address")

	return command
}

// channelRecord is the JSON representation of a channel.
type channelRecord struct {
	Name        string `json:"name"`
	Kind        string `json:"kind"`
	Destination string `json:"to"` // only the host of a URL, because its path is often a secret
}

func newChannelRecord(channel config.Channel) channelRecord {
	switch {
	case channel.WebhookURL != "":
		return channelRecord{Name: channel.Name, Kind: "webhook", Destination: extractHost(channel.WebhookURL)}
	case channel.NtfyURL != "":
		return channelRecord{Name: channel.Name, Kind: "ntfy", Destination: extractHost(channel.NtfyURL)}
	default:
		return channelRecord{Name: channel.Name, Kind: "email", Destination: channel.Email}
	}
}

func extractHost(rawURL string) string {
	parsed, err := url.Parse(rawURL)
	if err != nil {
		return ""
	}

	return parsed.Host
}

func (r channelRecord) formatRow() []string {
	return []string{r.Name, r.Kind, r.Destination}
}

func (inv *invocation) listChannels(ctx context.Context, application *app.App, _ []string) error {
	channels, err := application.Outbox.ListChannels(ctx)
	if err != nil {
		return err
	}

	if len(channels) == 0 {
		inv.printMessage("There is no channel yet. Add one with 'shopwren channels add'.")
	}

	records := make([]channelRecord, len(channels))
	for i, channel := range channels {
		records[i] = newChannelRecord(channel)
	}

	return printTable(inv, records, []string{"name", "kind", "to"}, channelRecord.formatRow)
}

func (inv *invocation) testChannel(ctx context.Context, application *app.App, args []string) error {
	channel, err := application.Outbox.GetChannel(ctx, args[0])
	if err != nil {
		return err
	}

	if err := application.Outbox.SendTestMessage(ctx, channel); err != nil {
		return fmt.Errorf("send a test message to channel %s: %w", channel.Name, err)
	}

	return inv.printResult(map[string]any{"tested": channel.Name}, "%s accepted the message.", channel.Name)
}

func (inv *invocation) removeChannel(ctx context.Context, application *app.App, args []string) error {
	name := args[0]
	if err := application.Outbox.DeleteChannel(ctx, name); err != nil {
		return err
	}

	return inv.printResult(map[string]any{"removed": name}, "Removed %s.", name)
}

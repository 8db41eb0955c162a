package cli

import (
	"context"
	"encoding/base64"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/crawler/botidentity"
	"github.com/shopwren/shopwren/internal/model"
)

// keyRecord is the JSON representation of a signing key.
type keyRecord struct {
	ID          string               `json:"key_id"`
	State       botidentity.KeyState `json:"state"`
	PublishedAt time.Time            `json:"published_at"`
	ActiveFrom  time.Time            `json:"signs_from"`
	RetiredAt   *time.Time           `json:"retired_at"`
}

func (r keyRecord) formatRow() []string {
	return []string{r.ID, string(r.State), formatLocalTime(r.ActiveFrom), formatLocalTime(valueOrZero(r.RetiredAt))}
}

func (inv *invocation) newKeysCommand() *cobra.Command {
	command := &cobra.Command{Use: "keys", Short: "List and rotate the crawler's signing keys"}

	command.AddCommand(&cobra.Command{
		Use:     "list",
		Short:   "List every key with its state",
		Example: "  shopwren keys list",
		Args:    cobra.NoArgs,
		RunE:    inv.withApp(inv.listKeys),
	})

	command.AddCommand(inv.newKeysRotateCommand())
	command.AddCommand(&cobra.Command{
		Use:     "sign CHALLENGE",
		Short:   "Sign a registry's challenge with the current key, and print the signature in base64",
		Example: "  shopwren keys sign 'the text that the registry shows'",
		Args:    cobra.ExactArgs(1),
		RunE:    inv.withApp(inv.signChallenge),
	})

	return command
}

func (inv *invocation) newKeysRotateCommand() *cobra.Command {
	var compromised bool
	command := &cobra.Command{
		Use:     "rotate [--compromised]",
		Short:   "Publish a new key, which becomes active once verifiers have had time to fetch it",
		Example: "  shopwren keys rotate",
		Args:    cobra.NoArgs,
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, _ []string) error {
			identity := application.NewBotIdentity()

			rotate := identity.RotateKey
			if compromised {
				rotate = identity.ReplaceKeys
			}

			if err := rotate(ctx); err != nil {
				return err
			}

			return inv.listKeys(ctx, application, nil)
		}),
	}

	command.Flags().BoolVar(&compromised, "compromised", false, "revoke all keys immediately; verifiers may reject the new key for a day")

	return command
}

func (inv *invocation) listKeys(ctx context.Context, application *app.App, _ []string) error {
	keys, err := application.NewBotIdentity().ListKeys(ctx)
	if err != nil {
		return err
	}

	records := make([]keyRecord, len(keys))
	for i, key := range keys {
		records[i] = keyRecord{
			ID:          key.ID(),
			State:       key.State,
			PublishedAt: key.PublishedAt.UTC(),
			ActiveFrom:  key.SignsFrom.UTC(),
			RetiredAt:   model.NilIfZero(key.RetiredAt.UTC()),
		}
	}

	return printTable(inv, records, []string{"key", "state", "signs from", "published until"}, keyRecord.formatRow)
}

func (inv *invocation) signChallenge(ctx context.Context, application *app.App, args []string) error {
	keys, err := application.FetchClient.LoadKeys(ctx)
	if err != nil {
		return err
	}

	signature := base64.StdEncoding.EncodeToString(keys.Signing.SignChallenge(args[0]))
	record := map[string]string{"key_id": keys.Signing.ID(), "signature": signature}

	return inv.printResult(record, "%s", signature)
}

package cli

import (
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/ownership"
)

func (inv *invocation) newOwnerCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "owner",
		Short: "Opt out or claim a site on behalf of its owner",
		Long:  "Opt out or claim a site without a proof of ownership. First verify that the requester controls the domain.",
	}

	command.AddCommand(inv.newOwnerOptOutCommand(), inv.newOwnerUndoCommand(), inv.newOwnerClaimCommand(), inv.newOwnerListCommand())

	return command
}

// parseOwnerTargets parses all arguments before any is processed, so that a typo changes nothing.
func parseOwnerTargets(args []string) ([]ownership.Target, error) {
	targets := make([]ownership.Target, len(args))
	for i, arg := range args {
		target, err := ownership.ParseTarget(arg)
		if err != nil {
			return nil, usageError{err}
		}

		targets[i] = target
	}

	return targets, nil
}

func (inv *invocation) newOwnerOptOutCommand() *cobra.Command {
	var coversSubdomains bool
	command := &cobra.Command{
		Use:               "optout DOMAIN…",
		Short:             "Stop crawling and listing sites immediately, and delete their data after 30 days",
		Example:           "  shopwren owner optout roastery.example --subdomains",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, args []string) error {
			targets, err := parseOwnerTargets(args)
			if err != nil {
				return err
			}

			err = application.Owners.OptOut(ctx, targets, coversSubdomains, func(target ownership.Target) error {
				record := map[string]any{"domain": target.Shop, "opted_out": true, "subdomains": coversSubdomains}
				return inv.printResult(record, "%s: %s", target.Shop, describeOptOut(coversSubdomains))
			})

			return wrapInvalidAsUsageError(err)
		}),
	}

	command.Flags().BoolVar(&coversSubdomains, "subdomains", false, "also opt out all subdomains")

	return command
}

func describeOptOut(coversSubdomains bool) string {
	if coversSubdomains {
		return "opted out, with its subdomains"
	}

	return "opted out"
}

func (inv *invocation) newOwnerUndoCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "undo DOMAIN…",
		Short:             "Revoke opt-outs at their owners' request",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE:              inv.withApp(inv.revokeOptOuts),
	}
}

func (inv *invocation) revokeOptOuts(ctx context.Context, application *app.App, args []string) error {
	targets, err := parseOwnerTargets(args)
	if err != nil {
		return err
	}

	for _, target := range targets {
		revoked, err := application.Owners.RevokeOptOut(ctx, target)
		if err != nil {
			return err
		}

		state := "was not opted out"
		if revoked {
			state = "no longer opted out"
		}

		record := map[string]any{"domain": target.Shop, "opted_out": false, "undone": revoked}
		if err := inv.printResult(record, "%s: %s", target.Shop, state); err != nil {
			return err
		}
	}

	return nil
}

func (inv *invocation) newOwnerClaimCommand() *cobra.Command {
	var memberName string
	command := &cobra.Command{
		Use:               "claim DOMAIN",
		Short:             "Claim a domain and print the access token for its owner",
		Long:              "Claim a domain and print the access token for its owner. Like a proof, this replaces all members and revokes an opt-out.",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, args []string) error {
			target, err := ownership.ParseTarget(args[0])
			if err != nil {
				return usageError{err}
			}

			credentials, err := application.Owners.Claim(ctx, target.Origin(), memberName)
			if err != nil {
				return err
			}

			record := map[string]any{"domain": target.Shop, "token": credentials.Token}

			return inv.printResult(record, "%s: claimed; its owner signs in at %s/organisation with the token %s",
				target.Shop, inv.config.MainSite().URL, credentials.Token)
		}),
	}

	command.Flags().StringVar(&memberName, "name", "", "the first member's `NAME`")

	return command
}

func (inv *invocation) newOwnerListCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the opt-outs and the claimed domains",
		Args:  cobra.NoArgs,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
			statuses, err := application.Owners.ListDomains(ctx)
			if err != nil {
				return err
			}

			if len(statuses) == 0 {
				inv.printMessage("Nobody has opted out or claimed a domain.")
			}

			records := make([]ownershipRecord, len(statuses))
			for i, status := range statuses {
				records[i] = newOwnershipRecord(status)
			}

			return printTable(inv, records, []string{"domain", "state", "since"}, ownershipRecord.formatRow)
		}),
	}
}

// The values of ownershipRecord.State.
const (
	stateClaimed  = "claimed"
	stateOptedOut = "opted_out"
)

// ownershipRecord is the JSON representation of an opt-out or a claim.
type ownershipRecord struct {
	Domain           string    `json:"domain"`
	State            string    `json:"state"`
	CoversSubdomains bool      `json:"subdomains"`
	Since            time.Time `json:"since"`
}

func newOwnershipRecord(status ownership.DomainStatus) ownershipRecord {
	state := stateClaimed
	if status.OptedOut {
		state = stateOptedOut
	}

	return ownershipRecord{Domain: status.Domain, State: state, CoversSubdomains: status.CoversSubdomains, Since: status.Since}
}

func (r ownershipRecord) formatRow() []string {
	state := r.State
	if state == stateOptedOut {
		state = describeOptOut(r.CoversSubdomains)
	}

	return []string{r.Domain, state, formatLocalTime(r.Since)}
}

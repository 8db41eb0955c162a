package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/exclusion"
	"github.com/shopwren/shopwren/internal/model"
)

// exclusionRecord is the JSON form of an exclusion rule. The bounds of the configuration file have a collection and no ID.
type exclusionRecord struct {
	ID         *string             `json:"id"`
	Collection *string             `json:"collection"`
	Rule       model.ExclusionRule `json:"rule"`
}

func newExclusionRecord(entry exclusion.Entry) exclusionRecord {
	return exclusionRecord{ID: model.NilIfZero(entry.ID), Collection: model.NilIfZero(entry.Collection), Rule: entry.ExclusionRule}
}

func (r exclusionRecord) formatRow() []string {
	if r.ID == nil {
		return []string{"file: " + valueOrZero(r.Collection), exclusion.FormatRule(r.Rule)}
	}

	return []string{*r.ID, exclusion.FormatRule(r.Rule)}
}

func (inv *invocation) newExclusionsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "exclusions",
		Short: "Manage the rules that exclude offers from rankings, deals and alerts",
		Long:  "A rule excludes each offer that meets all of its conditions. One WORD must be in the title, the vendor or the variant name.",
		Example: "  shopwren exclusions preview sample 'trial pack'\n" +
			"  shopwren exclusions add --category coffee --unit kg --min-quantity 0.1",
	}

	command.AddCommand(inv.newRuleCommand("preview", "Show what a rule would exclude", inv.previewExclusion))
	command.AddCommand(inv.newRuleCommand("add", "Add a rule", inv.addExclusion))

	command.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "List the rules, and the bounds of the configuration file",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.listExclusions),
	})

	command.AddCommand(&cobra.Command{
		Use:   "remove ID",
		Short: "Remove a rule",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.removeExclusion),
	})

	return command
}

// newRuleCommand returns a command whose arguments and flags are a rule.
func (inv *invocation) newRuleCommand(
	name, summary string, run func(context.Context, *exclusion.Service, model.ExclusionRule) error,
) *cobra.Command {
	var rule model.ExclusionRule

	command := &cobra.Command{
		Use:   name + " [WORD…]",
		Short: summary,
		RunE: inv.withMatcher(func(ctx context.Context, application *app.App, args []string) error {
			rule.Words = args
			return wrapInvalidAsUsageError(run(ctx, application.Exclusions, rule))
		}),
	}

	flags := command.Flags()
	flags.StringVar(&rule.Shop, "shop", "", "only the offers of this `SHOP`")
	flags.StringVar(&rule.Category, "category", "", "only the offers in this `CATEGORY`")
	flags.StringVar(&rule.Limits.Unit, "unit", "", "the `UNIT` of the limits: kg, l or item")
	flags.StringVar((*string)(&rule.Limits.Currency), "currency", "", "the currency `CODE` of the unit prices")
	flags.Float64Var(&rule.Limits.MinQuantity, "min-quantity", 0, "exclude a quantity below this `AMOUNT`")
	flags.Float64Var(&rule.Limits.MaxQuantity, "max-quantity", 0, "exclude a quantity above this `AMOUNT`")
	flags.Float64Var(&rule.Limits.MinUnitPrice, "min-unit-price", 0, "exclude a unit price below this `AMOUNT`")
	flags.Float64Var(&rule.Limits.MaxUnitPrice, "max-unit-price", 0, "exclude a unit price above this `AMOUNT`")

	return command
}

func (inv *invocation) previewExclusion(ctx context.Context, service *exclusion.Service, rule model.ExclusionRule) error {
	preview, err := service.Preview(ctx, rule, 0)
	if err != nil {
		return err
	}

	samples := make([]matchRecord, len(preview.Samples))
	text := fmt.Sprintf("Offers: %d, products: %d, shops: %d", preview.OfferCount, preview.ProductCount, preview.ShopCount)

	for i, offer := range preview.Samples {
		samples[i] = newMatchRecord(offer)
	}

	record := map[string]any{"offers": preview.OfferCount, "products": preview.ProductCount, "shops": preview.ShopCount, "samples": samples}
	if err := inv.printResult(record, "%s", text); err != nil || inv.config.JSON {
		return err
	}

	return printTable(inv, samples, []string{"match", "offer", "title"}, matchRecord.formatRow)
}

func (inv *invocation) addExclusion(ctx context.Context, service *exclusion.Service, rule model.ExclusionRule) error {
	entry, err := service.Add(ctx, rule)
	if err != nil {
		return err
	}

	return inv.printResult(newExclusionRecord(entry), "Added the rule %s.", entry.ID)
}

func (inv *invocation) listExclusions(ctx context.Context, application *app.App, _ []string) error {
	entries, err := application.Exclusions.List(ctx)
	if err != nil {
		return err
	}

	if len(entries) == 0 {
		inv.printMessage("There is no exclusion rule.")
	}

	records := make([]exclusionRecord, len(entries))
	for i, entry := range entries {
		records[i] = newExclusionRecord(entry)
	}

	return printTable(inv, records, []string{"id", "excludes"}, exclusionRecord.formatRow)
}

func (inv *invocation) removeExclusion(ctx context.Context, application *app.App, args []string) error {
	if err := application.Exclusions.Delete(ctx, args[0]); err != nil {
		return err
	}

	return inv.printResult(map[string]any{"removed": args[0]}, "Removed the rule %s.", args[0])
}

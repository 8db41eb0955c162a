package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/brands"
	"github.com/shopwren/shopwren/internal/model"
)

// brandRecord is the JSON form of a brand.
type brandRecord struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases"`
	Source  string   `json:"source"` // "database", "file", or "overridden" for a stored brand of which the file has a name
}

func newBrandRecord(entry brands.Entry) brandRecord {
	record := brandRecord{Name: entry.Name, Aliases: append([]string{}, entry.Aliases...), Source: "database"}

	switch {
	case entry.IsConfigured:
		record.Source = "file"
	case entry.IsOverridden:
		record.Source = "overridden"
	}

	return record
}

func (r brandRecord) formatRow() []string {
	return []string{r.Name, r.Source, strings.Join(r.Aliases, ", ")}
}

func (inv *invocation) newBrandsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "brands",
		Short:   "Manage the aliases of brands",
		Example: "  shopwren brands set 'Fernhill Roasters' Fernhill FHR",
	}

	command.AddCommand(&cobra.Command{
		Use:   "set NAME [ALIAS…]",
		Short: "Set the name of a brand, and replace its aliases",
		Args:  cobra.MinimumNArgs(1),
		RunE:  inv.withApp(inv.saveBrand),
	})

	command.AddCommand(&cobra.Command{
		Use:   "list",
		Short: "List the stored brands and those of the configuration file",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.listBrands),
	})

	command.AddCommand(&cobra.Command{
		Use:   "remove NAME",
		Short: "Remove a stored brand with its aliases",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.removeBrand),
	})

	return command
}

func (inv *invocation) saveBrand(ctx context.Context, application *app.App, args []string) error {
	brand, err := application.Brands.Save(ctx, model.Brand{Name: args[0], Aliases: args[1:]})
	if err != nil {
		return wrapInvalidAsUsageError(err)
	}

	return inv.printResult(newBrandRecord(brands.Entry{Brand: brand}), "Saved the brand %s.", brand.Name)
}

func (inv *invocation) listBrands(ctx context.Context, application *app.App, _ []string) error {
	entries, err := application.Brands.List(ctx)
	if err != nil {
		return err
	}

	if len(entries) == 0 {
		inv.printMessage("No brand has an alias.")
	}

	records := make([]brandRecord, len(entries))
	for i, entry := range entries {
		records[i] = newBrandRecord(entry)
	}

	return printTable(inv, records, []string{"name", "source", "aliases"}, brandRecord.formatRow)
}

func (inv *invocation) removeBrand(ctx context.Context, application *app.App, args []string) error {
	if err := application.Brands.Delete(ctx, args[0]); err != nil {
		return err
	}

	return inv.printResult(map[string]any{"removed": args[0]}, "Removed the brand %s.", args[0])
}

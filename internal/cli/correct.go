package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/corrections"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newCorrectCommand() *cobra.Command {
	var isWholeItem bool

	withEdit := func(run func(context.Context, *app.App, corrections.Edit) error) runFunc {
		return inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			edit, err := parseCorrectionEdit(args)
			if err != nil {
				return err
			}

			edit.WholeItem = isWholeItem
			if isWholeItem {
				if err := application.UpdateDerivedData(ctx); err != nil {
					return err
				}
			}

			return wrapInvalidAsUsageError(run(ctx, application, edit))
		})
	}

	command := &cobra.Command{
		Use:   "correct",
		Short: "Override the derived facts of a product",
		Long: "A correction persists across later crawls. PRODUCT is SHOP/PRODUCT_ID, with the ID that 'search --json' prints.\n" +
			"For a quantity, servings or a GTIN, append /VARIANT_ID to correct one variant. The value \"none\" marks a fact as unknown.\n" +
			"The fields are quantity, servings, gtin, nutrition (per 100 g), category, not-goods, hidden and brand.",
		Example: "  shopwren correct set roastery.example/8021/4410 quantity 2 x 250 g\n" +
			"  shopwren correct set whey.example/77 nutrition protein=78 serving=30\n" +
			"  shopwren correct set whey.example/91 not-goods yes\n" +
			"  shopwren correct clear whey.example/77 nutrition",
	}

	command.AddCommand(&cobra.Command{
		Use:   "set PRODUCT FIELD VALUE…",
		Short: "Set a fact",
		Args:  cobra.MinimumNArgs(3),
		RunE:  withEdit(inv.setCorrection),
	})

	command.AddCommand(&cobra.Command{
		Use:   "clear PRODUCT [FIELD]",
		Short: "Delete a product's corrections, or those of one field",
		Args:  cobra.RangeArgs(1, 2),
		RunE:  withEdit(inv.clearCorrections),
	})

	for _, subcommand := range command.Commands() {
		subcommand.Flags().BoolVar(&isWholeItem, "item", false, "apply to the offers of the same item in all shops")
	}

	command.AddCommand(&cobra.Command{
		Use:               "list [SHOP]",
		Short:             "List the corrections",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE:              inv.withApp(inv.listCorrections),
	})

	return command
}

// parseCorrectionEdit parses the arguments PRODUCT [FIELD [VALUE…]].
func parseCorrectionEdit(args []string) (edit corrections.Edit, err error) {
	if len(args) > 1 {
		edit.Value = strings.Join(args[2:], " ")

		edit.Field, err = model.ParseCorrectionField(args[1])
		if err != nil {
			return edit, usageError{err}
		}
	}

	edit.Key, err = model.ParseProductKey(args[0])
	if err != nil {
		return edit, usageError{err}
	}

	return edit, nil
}

func (inv *invocation) setCorrection(ctx context.Context, application *app.App, edit corrections.Edit) error {
	setValue := application.Corrections.Set
	if edit.WholeItem {
		setValue = application.Corrections.SetForItem
	}

	entry, err := setValue(ctx, edit.Key, edit.Field, edit.Value)
	if err != nil {
		return err
	}

	return inv.printResult(newCorrectionRecord(entry), "%s (%s): %s is now %s", edit.Key, entry.Title, entry.Field, entry.Value)
}

func (inv *invocation) clearCorrections(ctx context.Context, application *app.App, edit corrections.Edit) error {
	clearValues := application.Corrections.Clear
	if edit.WholeItem {
		clearValues = application.Corrections.ClearForItem
	}

	if err := clearValues(ctx, edit.Key, edit.Field); err != nil {
		return err
	}

	record := map[string]any{"shop": edit.Key.Shop, "product_id": edit.Key.Product, "cleared": true}

	return inv.printResult(record, "%s: cleared", edit.Key)
}

// parseOptionalShopName parses the arguments [SHOP]. The name is empty if it is omitted.
func parseOptionalShopName(args []string) (string, error) {
	if len(args) == 0 {
		return "", nil
	}

	return parseShopName(args[0])
}

func (inv *invocation) listCorrections(ctx context.Context, application *app.App, args []string) error {
	shopName, err := parseOptionalShopName(args)
	if err != nil {
		return err
	}

	entries, err := application.Corrections.List(ctx, shopName)
	if err != nil {
		return err
	}

	if len(entries) == 0 {
		inv.printMessage("There is no correction.")
	}

	records := make([]correctionRecord, len(entries))
	for i, entry := range entries {
		records[i] = newCorrectionRecord(entry)
	}

	return printTable(inv, records, []string{"product", "field", "value", "title"}, correctionRecord.formatRow)
}

// correctionRecord is the JSON representation of a correction.
type correctionRecord struct {
	Shop      string                `json:"shop"`
	ProductID string                `json:"product_id"`
	VariantID *string               `json:"variant_id"`
	Title     string                `json:"title"`
	Field     model.CorrectionField `json:"field"`
	Value     string                `json:"value"`

	key model.ProductKey
}

func newCorrectionRecord(entry corrections.Entry) correctionRecord {
	return correctionRecord{
		Shop:      entry.Key.Shop,
		ProductID: entry.Key.Product,
		VariantID: model.NilIfZero(entry.Key.Variant),
		Title:     entry.Title,
		Field:     entry.Field,
		Value:     entry.Value,
		key:       entry.Key,
	}
}

func (r correctionRecord) formatRow() []string {
	return []string{r.key.String(), string(r.Field), r.Value, r.Title}
}

package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/shops"
)

const catalogHostUsage = "the `HOST` that serves the shop's product list, such as NAME.myshopify.com for a headless shop"

// addShopFlags are the flags that the add and crawl commands share.
type addShopFlags struct {
	inputPath   string
	collection  string
	markets     []string
	feedURL     string
	catalogHost string
}

func (f *addShopFlags) bindFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.inputPath, "from", "", "a `FILE` with one shop per line, or a CSV or .xlsx file; - is standard input")
	flags.StringVar(&f.collection, "collection", "", "the `NAME` of the collection to add the shops to")
	flags.StringSliceVar(&f.markets, "market", nil, "add the market of this `COUNTRY`, such as DE; repeatable")
	flags.StringVar(&f.feedURL, "feed", "", "the `URL` of the shop's Google Merchant feed, to crawl instead of its site")
	flags.StringVar(&f.catalogHost, "catalog-host", "", catalogHostUsage)
}

// parseNewShops returns the shops given as arguments and in the input file, in order.
// The file's columns take precedence over the flags.
func (inv *invocation) parseNewShops(args []string, flags addShopFlags) (newShops []shops.Params, allValid bool, err error) {
	entries, allValid, err := inv.parseTargets(args, flags.inputPath)
	if err != nil {
		return nil, false, err
	}

	if flags.feedURL != "" && len(entries) != 1 {
		return nil, false, newUsageError("--feed requires exactly one shop, got %d", len(entries))
	}

	if flags.catalogHost != "" && len(entries) != 1 {
		return nil, false, newUsageError("--catalog-host requires exactly one shop, got %d", len(entries))
	}

	defaults := shops.Options{Collection: flags.collection, Markets: flags.markets, FeedURL: flags.feedURL, CatalogHost: flags.catalogHost}
	for _, entry := range entries {
		// An invalid flag is a usage error, whereas an invalid cell costs only its row.
		if _, err := shops.NewParams(entry.ShopURL, defaults); err != nil {
			return nil, false, usageError{err}
		}

		params, err := shops.NewEntryParams(entry, defaults)
		if err != nil {
			inv.printError(fmt.Errorf("%s, %s: %w", flags.inputPath, entry.FormatPosition(), err))
			allValid = false

			continue
		}

		newShops = append(newShops, params)
	}

	// Without this error, 'crawl' would take the empty result for "all shops".
	if len(entries) > 0 && len(newShops) == 0 {
		return nil, false, newUsageError("%s contains no valid row", flags.inputPath)
	}

	return newShops, allValid, nil
}

func (inv *invocation) newAddCommand() *cobra.Command {
	var flags addShopFlags
	command := &cobra.Command{
		Use:   "add SHOP…",
		Short: "Add shops without crawling them",
		Long: "Add shops by host name or by any URL on their site. 'serve' and 'crawl' crawl new shops immediately.\n" +
			"A removed shop is restored with its history, unless it has been erased.",
		Example: "  shopwren add roastery.example https://tea.example/products/sencha\n" +
			"  shopwren add roastery.example --market US --market GB\n" +
			"  shopwren add https://tea.example/de-de --market DE\n" +
			"  shopwren add --from shops.csv --collection coffee",
		RunE: inv.withCreatedApp(func(ctx context.Context, application *app.App, args []string) error {
			newShops, allValid, err := inv.parseNewShops(args, flags)
			if err != nil {
				return err
			}

			if len(newShops) == 0 {
				return errNoShopSpecified
			}

			results, err := application.Shops.Add(ctx, newShops)
			if err != nil {
				return err
			}

			for _, result := range results {
				if err := inv.printAddResult(result); err != nil {
					return err
				}
			}

			return failIfIncomplete(allValid)
		}),
	}

	flags.bindFlags(command)

	return command
}

// printDroppedMarketWarning reports that --market has unlisted prices, although it usually only adds.
func (inv *invocation) printDroppedMarketWarning(result shops.AddResult) {
	if result.HasDroppedUnnamedMarket {
		inv.printMessage("%s now has only the markets %s, so the prices that it had without a market are unlisted; "+
			"to keep reading its home country, add that with --market too", result.Name, strings.Join(result.Markets, ", "))
	}
}

func (inv *invocation) printAddResult(result shops.AddResult) error {
	inv.printDroppedMarketWarning(result)

	state := "already known"
	if result.IsNew {
		state = "added"
	}

	if result.IsRestored {
		state = "restored with its history"
	}

	if len(result.Markets) > 0 {
		state += " (markets: " + strings.Join(result.Markets, ", ") + ")"
	}

	if result.OptedOut {
		state += ", but neither crawled nor listed: its owner opted out"
	}

	record := map[string]any{"shop": result.Name, "added": result.IsNew, "restored": result.IsRestored, "opted_out": result.OptedOut}

	return inv.printResult(record, "%s: %s", result.Name, state)
}

// completeShopNames returns the names of all shops for shell completion.
func (inv *invocation) completeShopNames(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	// Cobra parses the flags of a completion request after the root's pre-run hook, so the hook must run again.
	if err := command.Root().PersistentPreRunE(command, args); err != nil {
		return nil, cobra.ShellCompDirectiveError
	}

	var names []string
	loadNames := inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
		var err error
		names, err = application.Shops.ListNames(ctx)

		return err
	})

	if err := loadNames(command, args); err != nil {
		return nil, cobra.ShellCompDirectiveError
	}

	return names, cobra.ShellCompDirectiveNoFileComp
}

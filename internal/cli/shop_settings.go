package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newPauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "pause SHOP…",
		Short:             "Stop crawling shops, but keep them listed",
		Long:              "Stop crawling shops immediately, until 'resume'. A paused shop is crawled only if it is an argument of 'crawl'.",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			return inv.updateShops(ctx, application.Shops, args, shops.SettingsUpdate{Paused: new(true)})
		}),
	}
}

func (inv *invocation) newResumeCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "resume SHOP…",
		Short:             "Resume crawling paused shops",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			return inv.updateShops(ctx, application.Shops, args, shops.SettingsUpdate{Paused: new(false)})
		}),
	}
}

func (inv *invocation) newSetCommand() *cobra.Command {
	var update shops.SettingsUpdate
	command := &cobra.Command{
		Use:   "set SHOP…",
		Short: "Set the crawl interval, request delay, markets, feed, shipping or affiliate link of shops",
		Long:  "Change how shops are crawled and shown. Running processes apply the change without a restart. An empty value clears a setting.",
		Example: "  shopwren set roastery.example --interval 2d --pace 10s\n" +
			"  shopwren set roastery.example --market DE --market GB\n" +
			"  shopwren set roastery.example --for-market GB --shipping 3.95 --free-shipping-from 40\n" +
			"  shopwren set roastery.example --interval '' --pace ''",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			if update == (shops.SettingsUpdate{TargetMarket: update.TargetMarket}) {
				return newUsageError("specify at least one of --interval, --pace, --market, --feed and --catalog-host, or another setting in --help")
			}

			if valueOrZero(update.FeedURL) != "" && len(args) > 1 {
				return newUsageError("--feed requires exactly one shop, got %d", len(args))
			}

			if valueOrZero(update.CatalogHost) != "" && len(args) > 1 {
				return newUsageError("--catalog-host requires exactly one shop, got %d", len(args))
			}

			normalized, err := update.Normalize()
			if err != nil {
				return usageError{err}
			}

			return inv.updateShops(ctx, application.Shops, args, normalized)
		}),
	}

	flags := command.Flags()
	flags.Func("interval", "the minimum `TIME` between two crawls, if longer than the collections' interval", newDurationSetter(&update.Interval))
	flags.Func("pace", "the `TIME` to wait before each request to the shop", newDurationSetter(&update.RequestDelay))

	flags.Func("market", "replace the shop's markets with this `COUNTRY`; repeatable, and the first is the default", func(value string) error {
		update.Markets = new(append(valueOrZero(update.Markets), shops.SplitMarkets(value)...))
		return nil
	})

	flags.Func("feed", "the `URL` of a Google Merchant or affiliate feed, to crawl instead of the shop's site", newStringSetter(&update.FeedURL))
	flags.Func("catalog-host", catalogHostUsage, newStringSetter(&update.CatalogHost))
	flags.Func("feed-columns", "the feed's `COLUMNS`, such as 'title=Name,link=URL,price=Price'", newStringSetter(&update.FeedColumns))
	flags.Func("feed-currency", "the currency `CODE` of prices for which the feed names none", newStringSetter(&update.FeedCurrency))
	flags.Func("shipping", "the shipping cost, as an `AMOUNT` in the market's currency", newStringSetter(&update.Shipping))
	flags.Func("free-shipping-from", "the order `VALUE` from which shipping is free", newStringSetter(&update.FreeShippingFrom))
	flags.StringVar(&update.TargetMarket, "for-market", "", "apply --feed and the shipping flags to this `COUNTRY` instead of the first market")
	flags.Func("affiliate", "the `PARAMETERS` to add to links to the shop, such as 'ref=prices'", newStringSetter(&update.AffiliateParameters))
	flags.Func("affiliate-url", "an affiliate network's `URL`, in which {url} stands for the link", newStringSetter(&update.AffiliateURL))

	return command
}

// newStringSetter returns a flag handler that leaves *field nil unless the flag is passed.
func newStringSetter(field **string) func(string) error {
	return func(value string) error {
		*field = &value
		return nil
	}
}

// newDurationSetter returns a flag handler that leaves *field nil unless the flag is passed. An empty value means zero.
func newDurationSetter(field **time.Duration) func(string) error {
	return func(value string) error {
		var parsed config.Duration
		if value != "" {
			if err := parsed.UnmarshalText([]byte(value)); err != nil {
				return err
			}
		}

		*field = &parsed.Duration

		return nil
	}
}

// updateShops applies update to each shop in args, and prints the resulting settings.
func (inv *invocation) updateShops(ctx context.Context, service *shops.Service, args []string, update shops.SettingsUpdate) error {
	return inv.forEachKnownShopURL(args, func(shopURL model.ShopURL) error {
		name := shopURL.Name
		update.URLPath = shopURL.URL.Path

		if err := service.UpdateSettings(ctx, name, update); err != nil {
			return err
		}

		settings, err := service.GetEffectiveSettings(ctx, name)
		if err != nil {
			return err
		}

		return inv.printShopSettings(settings, update.TargetMarket)
	})
}

// forEachKnownShop calls process for each shop in args. It reports an unknown shop and continues with the next.
func (inv *invocation) forEachKnownShop(args []string, process func(name string) error) error {
	return inv.forEachKnownShopURL(args, func(shopURL model.ShopURL) error { return process(shopURL.Name) })
}

func (inv *invocation) forEachKnownShopURL(args []string, process func(model.ShopURL) error) error {
	entries, _, err := inv.parseTargets(args, "")
	if err != nil {
		return err
	}

	allKnown := true
	for _, entry := range entries {
		err := process(entry.ShopURL)
		if errors.Is(err, apperr.NotFound) {
			inv.printError(fmt.Errorf("%w; 'shopwren shops' lists the known shops", err))
			allKnown = false

			continue
		}

		if err != nil {
			return err
		}
	}

	return failIfIncomplete(allKnown)
}

// shopSettingsRecord is the JSON representation of a shop's crawl settings.
type shopSettingsRecord struct {
	Paused          bool    `json:"paused"`
	IntervalSeconds int64   `json:"interval_seconds"`
	Market          *string `json:"market"`
	FeedURL         *string `json:"feed"`
	CatalogHost     *string `json:"catalog_host"`
}

func newShopSettingsRecord(shop *model.Shop, interval time.Duration) shopSettingsRecord {
	return shopSettingsRecord{
		Paused:          shop.Paused,
		IntervalSeconds: int64(interval.Seconds()),
		Market:          model.NilIfZero(shop.Market),
		FeedURL:         model.NilIfZero(shop.FeedURL),
		CatalogHost:     model.NilIfZero(shop.CatalogHost.Name),
	}
}

// shopUpdateRecord is the JSON output of the set, pause and resume commands.
type shopUpdateRecord struct {
	Shop string `json:"shop"`
	shopSettingsRecord
	RequestDelaySeconds float64        `json:"pace_seconds"`
	Markets             []marketRecord `json:"markets"`

	// The shipping terms are those of --for-market.
	Shipping            *string           `json:"shipping"`
	FreeShippingFrom    *string           `json:"free_shipping_from"`
	AffiliateParameters map[string]string `json:"affiliate"`
	AffiliateURL        *string           `json:"affiliate_url"`
}

func (inv *invocation) printShopSettings(settings shops.EffectiveSettings, targetMarket string) error {
	shop := settings.Shop.ListMarkets()[0]
	line := fmt.Sprintf("crawled every %s, with %s between requests",
		locale.FormatDuration(settings.Interval), locale.FormatDuration(settings.RequestDelay))

	if shop.Paused {
		line = "paused; when resumed, " + line
	}

	if codes := shop.ListMarketCodes(); len(codes) == 1 {
		line += ", for the market " + codes[0]
	} else if len(codes) > 1 {
		line += ", for the markets " + strings.Join(codes, ", ")
	}

	if shop.FeedURL != "" {
		line += ", from " + shop.FeedURL
	}

	if shop.CatalogHost.IsSet() {
		line += ", with the catalog host " + shop.CatalogHost.Name
	}

	market := cmp.Or(shop.FindMarket(cmp.Or(targetMarket, shop.Market)), shop)
	shipping := settings.Shipping[market.Market]

	if shipping.Cost.IsKnown() {
		line += "; shipping " + shipping.Cost.FormatDecimal(market.Currency)
	}

	if shipping.FreeThreshold.IsKnown() {
		line += "; free shipping from " + shipping.FreeThreshold.FormatDecimal(market.Currency)
	}

	if settings.Affiliate.IsAffiliate() {
		line += "; with affiliate links"
	}

	record := shopUpdateRecord{
		Shop:                shop.Name,
		shopSettingsRecord:  newShopSettingsRecord(shop, settings.Interval),
		Markets:             newMarketRecords(shop),
		RequestDelaySeconds: settings.RequestDelay.Seconds(),
		Shipping:            shipping.Cost.FormatNullable(market.Currency),
		FreeShippingFrom:    shipping.FreeThreshold.FormatNullable(market.Currency),
		AffiliateParameters: settings.Affiliate.AffiliateParameters,
		AffiliateURL:        model.NilIfZero(settings.Affiliate.AffiliateURL),
	}

	return inv.printResult(record, "%s: %s", shop.Name, line)
}

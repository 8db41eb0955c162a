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
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/gctuning"
	"github.com/shopwren/shopwren/internal/model"
)

type crawlFlags struct {
	addShopFlags
	storeOnly   bool
	withDetails bool
}

// crawlRecord is the JSON representation of a shop's last crawl.
type crawlRecord struct {
	Shop           string                `json:"shop"`
	Platform       *string               `json:"platform"`
	Currency       *model.Currency       `json:"currency"`
	Outcome        *model.CrawlOutcome   `json:"outcome"`
	Reason         *string               `json:"reason"`
	ProductCount   *int                  `json:"products"`
	RequestCount   *int                  `json:"requests"`
	Quarantined    bool                  `json:"held"`
	UnlistedReason *model.UnlistedReason `json:"absent"`
	MovedTo        *string               `json:"moved_to"`
	Markets        []marketRecord        `json:"markets"`
	Details        *detailCrawlRecord    `json:"details,omitempty"`
}

func newCrawlRecord(shop *model.Shop) crawlRecord {
	lastCrawl := shop.SummarizeLastCrawls()
	record := crawlRecord{
		Shop:           shop.Name,
		Platform:       model.NilIfZero(shop.Platform),
		Currency:       model.NilIfZero(shop.Currency),
		Outcome:        model.NilIfZero(lastCrawl.Outcome),
		Reason:         model.NilIfZero(lastCrawl.Reason),
		Quarantined:    lastCrawl.Quarantined,
		UnlistedReason: model.NilIfZero(shop.UnlistedReason),
		MovedTo:        model.NilIfZero(shop.MovedTo),
		Markets:        newMarketRecords(shop),
	}

	if lastCrawl.Outcome != "" {
		record.ProductCount = &lastCrawl.ProductCount
		record.RequestCount = &lastCrawl.RequestCount
	}

	return record
}

func (inv *invocation) newCrawlCommand() *cobra.Command {
	var flags crawlFlags
	addsShops := func(args []string) bool { return len(args) > 0 || flags.inputPath != "" }

	command := &cobra.Command{
		Use:   "crawl [SHOP…]",
		Short: "Add shops and crawl their catalogs now",
		Long: "Add shops and crawl their catalogs now, concurrently and within each shop's rate limit.\n" +
			"Without shops, crawl all known shops, or those of --collection.",
		Example: "  shopwren crawl roastery.example --contact you@example.org\n" +
			"  shopwren crawl --from shops.txt --collection coffee\n" +
			"  shopwren crawl --json",
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withAppCreatedIf(addsShops, pruneBefore(func(ctx context.Context, application *app.App, args []string) error {
			names, allValid, err := inv.selectShopsToCrawl(ctx, application, args, flags.addShopFlags)
			if err != nil {
				return err
			}

			allComplete, err := inv.crawlShops(ctx, application, names, flags.withDetails)
			if err != nil {
				return err
			}

			if !flags.storeOnly {
				if err := application.UpdateDerivedDataAndIndex(ctx); err != nil {
					return err
				}
			}

			return failIfIncomplete(allValid && allComplete)
		})),
	}

	flags.bindFlags(command)
	command.Flags().BoolVar(&flags.withDetails, "details", false, "also fetch product pages and images: ratings, GTINs, nutrition and thumbnails")
	command.Flags().BoolVar(&flags.storeOnly, "store-only", false, "defer facts, matches and the index to the next command that needs them")

	return command
}

// selectShopsToCrawl adds and returns the specified shops. If none is specified, it returns all crawlable shops.
func (inv *invocation) selectShopsToCrawl(
	ctx context.Context, application *app.App, args []string, flags addShopFlags,
) (names []string, allValid bool, err error) {
	newShops, allValid, err := inv.parseNewShops(args, flags)
	if err != nil {
		return nil, false, err
	}

	if len(newShops) == 0 && len(flags.markets) > 0 {
		return nil, false, newUsageError("--market %s requires the shops to which it is added", strings.Join(flags.markets, ","))
	}

	if len(newShops) == 0 {
		names, err = inv.listCrawlableShops(ctx, application, flags.collection)
		return names, true, err
	}

	results, err := application.Shops.Add(ctx, newShops)
	if err != nil {
		return nil, false, err
	}

	for _, result := range results {
		inv.printDroppedMarketWarning(result)

		names = append(names, result.Name)
	}

	return names, allValid, nil
}

func (inv *invocation) listCrawlableShops(ctx context.Context, application *app.App, collection string) ([]string, error) {
	// An invalid name needs no error of its own, because it matches no shop.
	collection, _ = config.NormalizeCollectionName(collection)

	names, err := application.Shops.ListCrawlableNames(ctx, collection)
	if errors.Is(err, shops.ErrEmptyCollection) {
		return nil, newUsageError("%w %s; check its name, or specify shops to add to it", err, collection)
	}

	if err != nil {
		return nil, err
	}

	if len(names) == 0 {
		inv.printMessage("There is no shop to crawl yet. Specify one, or a list of shops with --from.")
	}

	return names, nil
}

// crawlShops crawls the named shops, prints each result, and reports whether all crawls were complete.
func (inv *invocation) crawlShops(ctx context.Context, application *app.App, names []string, withDetails bool) (bool, error) {
	if withDetails {
		if err := application.Shops.PruneUnusedThumbnails(ctx); err != nil {
			return false, err
		}
	}

	startedAt := time.Now()
	progress := inv.startProgress(len(names))
	details := newDetailCrawlRunner(application.DetailCrawler, progress)

	options := crawl.Options{
		Priority:   policy.PriorityCatalog,
		OnProgress: progress.updateShop,
		OnWait: func(name string) {
			progress.printMessage("%s: waiting for a running crawl of this shop", name)
		},
	}

	if withDetails {
		options.AfterCrawl = details.crawlDetails
	}

	var summary crawlSummary

	finishShop := func(shop *model.Shop) error {
		record, line := details.describeResult(shop)
		summary.addShop(shop, record.Details == nil || record.Details.RemainingCount == 0)

		return progress.finishShop(shop.Name, record, line)
	}

	err := gctuning.RunBulkWork(func() error { return application.Crawler.CrawlAll(ctx, names, options, finishShop) })
	progress.stop()

	if err != nil {
		return false, err
	}

	if summary.shopCount > 1 {
		inv.printMessage("%s", summary.format(time.Since(startedAt)))
	}

	return !summary.hasIncompleteCrawl, nil
}

// crawlSummary counts the results of one command. A quarantined result is not read, but it is no failure either.
type crawlSummary struct {
	shopCount, readCount, quarantinedCount, productCount int

	hasIncompleteCrawl bool
}

func (s *crawlSummary) addShop(shop *model.Shop, detailsComplete bool) {
	lastCrawl := shop.SummarizeLastCrawls()
	isComplete := lastCrawl.Outcome == model.CrawlComplete && detailsComplete

	s.shopCount++
	s.hasIncompleteCrawl = s.hasIncompleteCrawl || !isComplete

	if lastCrawl.Quarantined {
		s.quarantinedCount++
	} else if isComplete {
		s.readCount++
	}

	if !shop.LastCrawl.Quarantined {
		s.productCount += shop.LastCrawl.ProductCount
	}
}

func (s *crawlSummary) format(elapsed time.Duration) string {
	text := fmt.Sprintf("Read %d of %d shops completely: %s in %s.",
		s.readCount, s.shopCount, formatCount(s.productCount, "product"), elapsed.Round(time.Second))

	if s.quarantinedCount > 0 {
		text += " Quarantined: " + formatCount(s.quarantinedCount, "shop") + "."
	}

	return text
}

func describeCrawl(shop *model.Shop) string {
	lastCrawl := shop.SummarizeLastCrawls()
	line := fmt.Sprintf("%s: %s", shop.Name, lastCrawl.Outcome)

	if lastCrawl.ProductCount > 0 {
		line += fmt.Sprintf(", %s (%s, %s) in %s",
			formatCount(lastCrawl.ProductCount, "product"),
			cmp.Or(shop.Platform, shop.Adapter),
			cmp.Or(formatMarketCurrencies(shop), "currency unknown"),
			formatCount(lastCrawl.RequestCount, "request"),
		)
	}

	if lastCrawl.Reason != "" {
		line += ": " + lastCrawl.Reason
	}

	if lastCrawl.Quarantined {
		line += "; the old prices remain, and 'shopwren quarantine list' shows the result"
	}

	return line
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newShopsCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "shops",
		Short: "List each shop's state",
		Long: "List each shop's last successful crawl, its next crawl, and the cause of and remedy for any failure.\n" +
			"'Every' is the configured interval, and 'achieved' is the mean interval of the last seven days.",
		Example: "  shopwren shops\n  shopwren shops --json",
		Args:    cobra.NoArgs,
	}

	onlyRemoved := command.Flags().Bool("removed", false, "list the removed shops, which 'add' can still restore")

	list := inv.withApp(func(ctx context.Context, application *app.App, _ []string) error {
		if *onlyRemoved {
			return inv.listRemovedShops(ctx, application.Shops)
		}

		return inv.listShops(ctx, application)
	})

	command.RunE = func(command *cobra.Command, args []string) error {
		err := list(command, args)
		if errors.Is(err, app.ErrNoDatabase) {
			// A new installation has no shops, which is a valid result. The message reveals a wrong path.
			inv.printMessage("No shops: %v", err)
			return nil
		}

		return err
	}

	return command
}

func (inv *invocation) listShops(ctx context.Context, application *app.App) error {
	statuses, err := application.CrawlSchedule.ListShopStatuses(ctx)
	if err != nil {
		return err
	}

	if len(statuses) == 0 {
		inv.printMessage("There is no shop yet. Add one with 'shopwren crawl SHOP'.")
	}

	records := make([]shopRecord, len(statuses))
	for i, status := range statuses {
		records[i] = newShopRecord(status)
	}

	header := []string{"shop", "platform", "currency", "products", "last read", "next read", "every", "achieved", "state", "why"}

	return printTable(inv, records, header, shopRecord.formatRow)
}

// shopRecord is the JSON representation of a shop's status.
type shopRecord struct {
	crawlRecord
	Title                   *string           `json:"title"`
	Description             *string           `json:"description"`
	Language                *string           `json:"language"`
	Collections             []string          `json:"collections"`
	LastCrawlAt             *time.Time        `json:"last_read"`
	NextCrawlAt             *time.Time        `json:"next_read"`
	State                   recrawl.ShopState `json:"state"`
	Advice                  *string           `json:"advice"`
	AchievedIntervalSeconds *int64            `json:"achieved_interval_seconds"`
	shopSettingsRecord

	status recrawl.ShopStatus
}

func newShopRecord(status recrawl.ShopStatus) shopRecord {
	return shopRecord{
		crawlRecord:             newCrawlRecord(status.Shop),
		Title:                   model.NilIfZero(status.Title),
		Description:             model.NilIfZero(status.Description),
		Language:                model.NilIfZero(status.Language),
		Collections:             emptyIfNil(status.Collections),
		LastCrawlAt:             model.NilIfZero(status.LastSuccessAt),
		NextCrawlAt:             model.NilIfZero(status.NextCrawlAt),
		State:                   status.State,
		Advice:                  model.NilIfZero(status.Advice),
		AchievedIntervalSeconds: model.NilIfZero(int64(status.MeanInterval.Seconds())),
		shopSettingsRecord:      newShopSettingsRecord(status.Shop, status.Interval),
		status:                  status,
	}
}

func (r shopRecord) formatRow() []string {
	status := r.status

	// The count of a quarantined result does not belong to the time of the last read.
	productCount := "-"
	if lastCrawl := status.LastCrawl; !lastCrawl.Quarantined && (lastCrawl.ProductCount > 0 || lastCrawl.Outcome == model.CrawlComplete) {
		productCount = strconv.Itoa(lastCrawl.ProductCount)
	}

	achievedInterval := "-"
	if status.MeanInterval > 0 {
		achievedInterval = locale.FormatDuration(status.MeanInterval)
	}

	explanation := status.SummarizeLastCrawls().Reason
	if explanation != "" && status.Advice != "" {
		explanation += "; "
	}

	explanation += status.Advice

	source := cmp.Or(status.Platform, "-")
	if status.CatalogHost.IsSet() {
		source += " at " + status.CatalogHost.Name
	}

	return []string{
		status.Name,
		source,
		cmp.Or(formatMarketCurrencies(status.Shop), "-"),
		productCount,
		formatLocalTime(status.LastSuccessAt),
		formatLocalTime(status.NextCrawlAt),
		locale.FormatDuration(status.Interval),
		achievedInterval,
		string(status.State),
		explanation,
	}
}

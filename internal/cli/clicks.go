package cli

import (
	"cmp"
	"context"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/clicks"
	"github.com/shopwren/shopwren/internal/model"
)

func (inv *invocation) newClicksCommand() *cobra.Command {
	var filter clicks.Filter

	command := &cobra.Command{
		Use:   "clicks [SHOP]",
		Short: "Show the clicks from the pages to shops, by day and site",
		Long:  "Days are in UTC. A running server stores its counts every few seconds.",
		Example: "  shopwren clicks\n" +
			"  shopwren clicks roastery.example --from 2026-05-01 --until 2026-05-31 --json",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: inv.completeShopNames,
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			return inv.listClicks(ctx, application, filter, args)
		}),
	}

	dayLayouts := []string{time.DateOnly}
	command.Flags().TimeVar(&filter.From, "from", time.Time{}, dayLayouts, "the first `DAY`, as 2026-05-01; by default 30 days are shown")
	command.Flags().TimeVar(&filter.Until, "until", time.Time{}, dayLayouts, "the last `DAY`; by default today")

	return command
}

func (inv *invocation) listClicks(ctx context.Context, application *app.App, filter clicks.Filter, args []string) error {
	shopName, err := parseOptionalShopName(args)
	if err != nil {
		return err
	}

	filter.Shop = shopName

	counts, err := application.Clicks.ListCounts(ctx, filter)
	if err != nil {
		return wrapInvalidAsUsageError(err)
	}

	totalCount := 0
	records := make([]clickRecord, len(counts))

	for i, count := range counts {
		totalCount += int(count.Count)
		records[i] = clickRecord{
			Day:        count.Day.UTC().Format(time.DateOnly),
			Collection: model.NilIfZero(count.Collection),
			Shop:       count.Shop,
			Clicks:     count.Count,
		}
	}

	if err := printTable(inv, records, []string{"day", "site", "shop", "clicks"}, clickRecord.formatRow); err != nil {
		return err
	}

	if !inv.config.JSON {
		inv.printMessage("%s in this period.", formatCount(totalCount, "click"))
	}

	return nil
}

// clickRecord is the JSON representation of a click count.
type clickRecord struct {
	Day        string  `json:"day"`
	Collection *string `json:"collection"` // null for the site that shows all shops
	Shop       string  `json:"shop"`
	Clicks     int64   `json:"clicks"`
}

func (r clickRecord) formatRow() []string {
	return []string{r.Day, cmp.Or(valueOrZero(r.Collection), "(main)"), r.Shop, strconv.FormatInt(r.Clicks, 10)}
}

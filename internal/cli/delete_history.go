package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/model"
)

// strikeRecord is the JSON representation of a model.HistoryStrike.
type strikeRecord struct {
	ID         *string   `json:"id"`
	Shop       string    `json:"shop"`
	ProductID  *string   `json:"product_id"`
	VariantID  *string   `json:"variant_id"`
	Market     *string   `json:"market"`
	From       time.Time `json:"from"`
	Until      time.Time `json:"until"`
	OfferCount int       `json:"offers"`

	scope string
}

func newStrikeRecord(strike model.HistoryStrike) strikeRecord {
	record := strikeRecord{
		Shop:       strike.Key.Shop,
		ProductID:  model.NilIfZero(strike.Key.Product),
		VariantID:  model.NilIfZero(strike.Key.Variant),
		Market:     model.NilIfZero(strike.Market),
		From:       strike.From.UTC(),
		Until:      strike.Until.UTC(),
		OfferCount: strike.OfferCount,
		scope:      strings.TrimSpace(pricehistory.FormatScope(strike.Key) + " " + strike.Market),
	}

	if strike.ID != 0 {
		record.ID = new(strconv.FormatInt(strike.ID, 10))
	}

	return record
}

func (r strikeRecord) formatRow() []string {
	return []string{valueOrZero(r.ID), r.scope, r.From.Format(time.RFC3339), r.Until.Format(time.RFC3339), strconv.Itoa(r.OfferCount)}
}

func (inv *invocation) newDeleteCommand() *cobra.Command {
	command := &cobra.Command{Use: "delete", Short: "Strike a period out of the price history, reversibly"}

	command.AddCommand(inv.newDeleteHistoryCommand(), &cobra.Command{
		Use:   "list",
		Short: "List the periods that are struck out",
		Args:  cobra.NoArgs,
		RunE:  inv.withApp(inv.listStrikes),
	}, &cobra.Command{
		Use:   "revert ID",
		Short: "Restore a period that was struck out",
		Args:  cobra.ExactArgs(1),
		RunE:  inv.withApp(inv.revertStrike),
	})

	return command
}

func (inv *invocation) newDeleteHistoryCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "history SHOP[/PRODUCT_ID[/VARIANT_ID]] --from TIME --until TIME",
		Short: "Strike a period out of the price history of a shop, product or variant",
		Long: "Strike a period, both ends included, out of the price history. Lows, deals, charts, exports and alerts follow.\n" +
			"Each offer keeps its last observation. 'delete revert' restores the period.",
		Example: "  shopwren delete history roastery.example/8021 --from 2026-01-01 --until 2026-01-31",
		Args:    cobra.ExactArgs(1),
	}

	from := command.Flags().String("from", "", "the first day or `TIME` to strike out, in UTC unless it has a zone")
	until := command.Flags().String("until", "", "the last day or `TIME` to strike out")
	market := command.Flags().String("market", "", "only in the market of this `COUNTRY`")

	command.RunE = inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
		request, err := parseStrikeRequest(args[0], *from, *until)
		if err != nil {
			return usageError{err}
		}

		request.Market = strings.ToUpper(*market)

		strike, err := application.HistoryStrikes.Strike(ctx, request, inv.printHistoryLeaseWait)
		if err != nil {
			return wrapInvalidAsUsageError(fmt.Errorf("delete history of %s: %w", args[0], err))
		}

		if strike.OfferCount == 0 {
			return inv.printResult(newStrikeRecord(request), "%s: the period is in the history of 0 offers", args[0])
		}

		return inv.printResult(newStrikeRecord(strike), "%s: struck the period out of the history of %s; 'shopwren delete revert %d' restores it",
			args[0], formatCount(strike.OfferCount, "offer"), strike.ID)
	})

	return command
}

func parseStrikeRequest(reference, from, until string) (model.HistoryStrike, error) {
	if from == "" || until == "" {
		return model.HistoryStrike{}, errors.New("specify the period with --from and --until")
	}

	period, err := export.ParsePeriod(from, until)
	if err != nil {
		return model.HistoryStrike{}, err
	}

	key, err := parseHistoryScope(reference)

	return model.HistoryStrike{Key: key, Period: period}, err
}

func (inv *invocation) listStrikes(ctx context.Context, application *app.App, _ []string) error {
	strikes, err := application.HistoryStrikes.List(ctx, "")
	if err != nil {
		return err
	}

	if len(strikes) == 0 {
		inv.printMessage("No period is struck out.")
	}

	records := make([]strikeRecord, len(strikes))
	for i, strike := range strikes {
		records[i] = newStrikeRecord(strike)
	}

	return printTable(inv, records, []string{"id", "scope", "from", "until", "offers"}, strikeRecord.formatRow)
}

func (inv *invocation) revertStrike(ctx context.Context, application *app.App, args []string) error {
	strikeID, err := strconv.ParseInt(args[0], 10, 64)
	if err != nil {
		return newUsageError("invalid ID %q: expected a number from 'shopwren delete list'", args[0])
	}

	strike, err := application.HistoryStrikes.Revert(ctx, strikeID, inv.printHistoryLeaseWait)
	if err != nil {
		return err
	}

	record := newStrikeRecord(strike)

	return inv.printResult(record, "%s: restored the history of %s", record.scope, formatCount(strike.OfferCount, "offer"))
}

// parseHistoryScope parses a shop name or a product key. It rejects a URL and an empty ID,
// because either would select more than the operator may have meant.
func parseHistoryScope(reference string) (model.ProductKey, error) {
	if strings.HasSuffix(reference, "/") || strings.Contains(reference, "//") {
		return model.ProductKey{}, fmt.Errorf("invalid argument %q: expected SHOP, SHOP/PRODUCT_ID or SHOP/PRODUCT_ID/VARIANT_ID", reference)
	}

	if strings.Contains(reference, "/") {
		return model.ParseProductKey(reference)
	}

	shopName, err := parseShopName(reference)

	return model.ProductKey{Shop: shopName}, err
}

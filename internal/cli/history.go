package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/model"
)

const maxPrintedVariants = 8

func (inv *invocation) newHistoryCommand() *cobra.Command {
	var market string

	command := &cobra.Command{
		Use:   "history WORDS…|LINK|SHOP/PRODUCT_ID[/VARIANT_ID]",
		Short: "Plot a product's price history",
		Long: "Plot the price history of one offer: the best hit for a query, or the offer with the given URL or IDs.\n" +
			"With --json, write its history rows.",
		Example: "  shopwren history ethiopia 250g\n" +
			"  shopwren history https://roastery.example/products/guji\n" +
			"  shopwren history roastery.example/8021/4410 --json",
		Args: cobra.MinimumNArgs(1),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			return inv.showHistory(ctx, application, args, market)
		}),
	}

	command.Flags().StringVar(&market, "market", "", "plot the prices in this `COUNTRY`, one of the shop's markets")

	return command
}

func (inv *invocation) showHistory(ctx context.Context, application *app.App, args []string, market string) error {
	reference := strings.Join(args, " ")

	selection, err := findOffers(ctx, application, reference)
	if errors.Is(err, pricehistory.ErrNoMatch) {
		return fmt.Errorf("%w %q", err, reference)
	}

	if err == nil && market != "" {
		selection, err = application.PriceHistory.SelectMarket(ctx, selection, market)
	}

	if err != nil {
		return err
	}

	if inv.config.JSON {
		rows, err := application.PriceHistory.ListRows(ctx, selection)
		if err != nil {
			return err
		}

		return printTable(inv, rows, nil, nil)
	}

	offer := &selection.Offers[0]

	timeline, err := application.PriceHistory.GetTimeline(ctx, selection.Listing, offer)
	if err != nil {
		return err
	}

	return inv.printTimeline(selection.Listing, offer, timeline)
}

// findOffers resolves reference, which is a URL, a product key or a search query.
func findOffers(ctx context.Context, application *app.App, reference string) (pricehistory.Selection, error) {
	if strings.Contains(reference, "://") {
		shopName, err := parseShopName(reference)
		if err != nil {
			return pricehistory.Selection{}, err
		}

		return application.PriceHistory.FindByURL(ctx, shopName, reference)
	}

	key, err := model.ParseProductKey(reference)
	if err == nil && strings.Contains(key.Shop, ".") && !strings.Contains(reference, " ") {
		return application.PriceHistory.FindByKey(ctx, key)
	}

	if err := application.UpdateDerivedDataAndIndex(ctx); err != nil {
		return pricehistory.Selection{}, err
	}

	return application.PriceHistory.FindByQuery(ctx, reference)
}

func (inv *invocation) printTimeline(listing *model.Listing, offer *model.Offer, timeline pricehistory.Timeline) error {
	lines := []string{
		model.SanitizeLine(formatOfferTitle(listing.Title, offer.Name)),
		model.SanitizeLine(listing.OfferURL(offer)),
		"",
	}

	lines = append(lines, plotPrices(timeline.Intervals, timeline.ObservedPeriods, offer.Currency)...)
	lines = append(lines, summarizeHistory(offer, &timeline.Discount)...)

	if _, err := fmt.Fprintln(inv.Stdout, strings.Join(lines, "\n")); err != nil {
		return err
	}

	inv.printOtherVariants(listing, offer)

	return nil
}

func summarizeHistory(offer *model.Offer, report *discount.Report) []string {
	var stockSuffix string
	switch offer.Stock {
	case model.InStock:
		stockSuffix = ", in stock"
	case model.OutOfStock:
		stockSuffix = ", out of stock"
	}

	latestPrice := formatPrice(offer.Price, offer.Currency)
	if offer.IsSubscriptionOnly() {
		latestPrice = "subscription only"
	}

	lines := []string{fmt.Sprintf("Latest:  %s%s, seen %s", latestPrice, stockSuffix, formatLocalTime(offer.SeenAt))}

	if report.AllTimeLow.IsKnown() {
		lowestPrice := formatPrice(report.AllTimeLow, offer.Currency)
		lines = append(lines, fmt.Sprintf("Lowest:  %s in stock (days observed: %d)", lowestPrice, report.TotalObservedDays))
	}

	if report.Verdict == discount.Reduced {
		priorLow := formatPrice(report.PriorLow, offer.Currency)
		windowDays := report.Window.Hours() / 24
		lines = append(lines, fmt.Sprintf("Reduced: %d%% below %s, the lowest of the %.0f days before", report.VerifiedPercent, priorLow, windowDays))
	}

	return lines
}

func (inv *invocation) printOtherVariants(listing *model.Listing, plottedOffer *model.Offer) {
	var otherOffers []model.Offer
	for _, offer := range listing.Offers {
		if offer.Listed && offer.ID != plottedOffer.ID {
			otherOffers = append(otherOffers, offer)
		}
	}

	if len(otherOffers) == 0 {
		return
	}

	inv.printMessage("\nOther variants: %d", len(otherOffers))

	for _, offer := range otherOffers[:min(len(otherOffers), maxPrintedVariants)] {
		key := model.ProductKey{Shop: listing.Shop.Name, Product: listing.ID, Variant: offer.ID}
		name := cmp.Or(offer.Name, listing.Title)
		inv.printMessage("  %s  %s", key, model.SanitizeLine(name))
	}
}

package shopper

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxShopLines   = 6 // the series classes in product.css
	maxHistoryRows = 30
)

type historyView struct {
	Chart         *priceChart // nil while there is nothing to draw
	Ranges        []optionLink
	IsAcrossShops bool                  // the main line is the lowest price of several offers
	Latest        []model.PriceInterval // newest first
	LowestPrices  []lowestPriceRow

	// These describe the featured offer.
	Verdict, ShopTitle string

	LineForm    pageURL // the target and the hidden fields of the form that selects shops' lines
	LineOptions []lineOption
}

type lineOption struct {
	*listing.Shop
	IsChecked bool
}

type lowestPriceRow struct{ Name, Price, ObservationText string }

// buildHistoryView returns nil for a brief listing. itemURL is that of the selected item.
func (r *pageRequest) buildHistoryView(comparison *listing.Comparison, itemURL pageURL) (*historyView, error) {
	featured := comparison.SelectFeaturedOffer()
	lineOptions, lineOffers := r.selectShopLines(comparison)

	itemHistory, err := r.siteView.GetItemHistory(r.Context(), comparison.Selected, slices.Concat(lineOffers, []*listing.Offer{featured}))
	if err != nil || itemHistory == nil {
		return nil, err
	}

	featuredHistory := itemHistory.ByOffer[featured]
	data := &chartData{
		currency:       comparison.Currency,
		main:           cmp.Or(itemHistory.Lowest, featuredHistory),
		hasPriceChange: len(featuredHistory.PriceIntervals) > 1,
		isStale:        featured.Stale,
		report:         featuredHistory.Report,
	}

	view := &historyView{
		IsAcrossShops: itemHistory.Lowest != nil,
		Verdict:       r.formatDiscountVerdict(featured, featuredHistory),
		ShopTitle:     featured.Product.Shop.Title,
		LineForm:      itemURL,
	}

	intervals := data.main.PriceIntervals
	if view.IsAcrossShops {
		data.isStale = intervals[len(intervals)-1].Until.Before(r.siteView.Now)
		view.LineOptions = lineOptions

		for _, offer := range lineOffers {
			data.shops = append(data.shops, shopHistory{name: offer.Product.Shop.Title, History: itemHistory.ByOffer[offer]})
			itemURL = itemURL.withParameter("line", append(itemURL.Values["line"], offer.Product.Shop.Name)...)
		}
	}

	view.Chart, view.Ranges = r.buildPriceChart(data, itemURL)
	view.LowestPrices = r.buildLowestPriceRows(data, view)
	view.Latest = slices.Clone(intervals[max(0, len(intervals)-maxHistoryRows):])
	slices.Reverse(view.Latest)

	return view, nil
}

// selectShopLines returns an option for each shop, and the best offer of each shop in the parameter "line".
// The default is the shop of the requested offer.
func (r *pageRequest) selectShopLines(comparison *listing.Comparison) (options []lineOption, offers []*listing.Offer) {
	requestedShops := r.pageURL.Values["line"]
	if len(requestedShops) == 0 && comparison.RequestedOffer != nil {
		requestedShops = []string{comparison.RequestedOffer.Product.Shop.Name}
	}

	isListed := map[string]bool{}
	for _, offer := range comparison.Selected.Offers {
		shop := offer.Product.Shop
		if isListed[shop.Name] {
			continue
		}

		isListed[shop.Name] = true
		isChecked := len(offers) < maxShopLines && slices.Contains(requestedShops, shop.Name)
		options = append(options, lineOption{Shop: shop, IsChecked: isChecked})

		if isChecked {
			offers = append(offers, offer)
		}
	}

	return options, offers
}

func (r *pageRequest) buildLowestPriceRows(data *chartData, view *historyView) []lowestPriceRow {
	var rows []lowestPriceRow

	addRow := func(name string, price model.Amount, observedDays int) {
		if price.IsKnown() && observedDays > 0 {
			rows = append(rows, lowestPriceRow{
				Name:            name,
				Price:           r.Locale.FormatMoney(price, data.currency),
				ObservationText: r.T("history.observed", "Count", observedDays),
			})
		}
	}

	priceStart := r.Locale.FormatDate(data.report.PriceStartedAt)

	priorLowLabel := r.T("history.prior_low", "Count", countWholeDays(data.report.Window), "Day", priceStart)
	if view.IsAcrossShops {
		priorLowLabel += " (" + view.ShopTitle + ")"
	}

	addRow(r.T("history.low", "Count", countWholeDays(data.main.Window)), data.main.WindowLow, data.main.WindowObservedDays)
	addRow(r.T("history.lowest"), data.main.AllTimeLow, data.main.TotalObservedDays)
	addRow(priorLowLabel, data.report.PriorLow, data.report.PriorObservedDays)

	return rows
}

func (r *pageRequest) formatDiscountVerdict(offer *listing.Offer, history *listing.History) string {
	claimedPercent := r.Locale.FormatPercent(history.ClaimedPercent)
	windowDays := countWholeDays(history.Window)

	switch {
	case offer.Discount > 0:
		priorLow := r.Locale.FormatMoney(offer.PriorLow, offer.Currency)
		return r.T("verdict.reduced", "Percent", r.Locale.FormatPercent(offer.Discount), "Price", priorLow, "Count", windowDays)
	case history.ClaimedPercent == 0 || offer.Stale || !offer.IsRanked() || history.Verdict == discount.Reduced:
		return ""
	case history.Verdict == discount.InsufficientHistory:
		return r.T("verdict.unproven", "Percent", claimedPercent)
	case history.IsMarginalDrop:
		priorLow := r.Locale.FormatMoney(history.PriorLow, offer.Currency)
		return r.T("verdict.marginal", "Percent", claimedPercent, "Price", priorLow, "Count", windowDays)
	default:
		return r.T("verdict.not_reduced", "Percent", claimedPercent, "Count", windowDays)
	}
}

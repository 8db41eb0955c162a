package shopper

import (
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxComparedOffers       = 6
	maxComparisonCandidates = 8
)

type comparisonView struct {
	Columns, Candidates                                       []comparisonColumn
	Rows                                                      []comparisonRow
	Keys                                                      []string
	Text                                                      string
	HasMissingOffers, IsFull, IsTruncated, HasMixedCurrencies bool
}

// comparisonColumn is an offer with the path that removes it from the comparison or adds it.
type comparisonColumn struct {
	*offerView
	TogglePath string
}

type comparisonRow struct {
	Name  string
	Cells []comparisonCell
}

type comparisonCell struct {
	Text     string
	IsLowest bool
}

func (r *pageRequest) showComparison() error {
	r.applyMarket()

	page := &comparisonView{Text: r.pageURL.Get("find")}
	keys := r.pageURL.Values["item"]
	page.IsTruncated = len(keys) > maxComparedOffers

	var offers []*listing.Offer
	for _, key := range keys[:min(len(keys), maxComparedOffers)] {
		offer, err := r.findOfferView(key)
		switch {
		case errors.Is(err, apperr.NotFound):
			page.HasMissingOffers = true
		case err != nil:
			return err
		case !slices.Contains(page.Keys, key):
			offer.IsNarrow = true
			page.Keys = append(page.Keys, key)
			page.Columns = append(page.Columns, comparisonColumn{offerView: offer})
			offers = append(offers, offer.Offer)
		}
	}

	baseURL := r.pageURL.withOnlyParameters().withParameter("item", page.Keys...)
	for i, offer := range offers {
		page.Columns[i].TogglePath = baseURL.withoutParameterValue("item", page.Keys[i]).String()
		page.HasMixedCurrencies = page.HasMixedCurrencies || offer.Currency != offers[0].Currency
	}

	if err := r.siteView.LoadOfferCoupons(r.Context(), offers); err != nil {
		return err
	}

	page.Rows = r.buildComparisonRows(offers)
	page.IsFull = len(offers) == maxComparedOffers

	if err := r.findComparisonCandidates(page, baseURL); err != nil {
		return err
	}

	r.NoIndex = true
	return r.Render("compare", page)
}

func (r *pageRequest) findComparisonCandidates(page *comparisonView, baseURL pageURL) error {
	if page.Text == "" || page.IsFull {
		return nil
	}

	query, _ := r.buildMarketQuery()
	query.Text = page.Text
	query.Limit = maxComparisonCandidates

	results, err := r.siteView.Search(r.Context(), query)
	if err != nil {
		return err
	}

	candidates, err := r.buildRows(results.Hits, &query)
	if err != nil {
		return err
	}

	for _, candidate := range candidates {
		if slices.Contains(page.Keys, candidate.Key()) {
			continue
		}

		keys := append(slices.Clone(page.Keys), candidate.Key())
		togglePath := baseURL.withParameter("item", keys...).String()
		page.Candidates = append(page.Candidates, comparisonColumn{offerView: candidate, TogglePath: togglePath})
	}

	return nil
}

// A priceSelector returns one of an offer's prices and its unit, if any. Only prices with the same unit are comparable.
type priceSelector func(*listing.Offer) (amount model.Amount, unit string)

func selectUnitPrice(offer *listing.Offer) (model.Amount, string) {
	if offer.Facts.Quantity == nil {
		return model.Amount{}, ""
	}

	return offer.UnitPrice(), string(offer.Facts.Quantity.Unit)
}

// markLowestPrices reports for each offer whether it is the cheapest buyable one. It marks none if the prices differ in
// currency or unit, or are all equal.
func markLowestPrices(offers []*listing.Offer, selectPrice priceSelector) []bool {
	isLowest := make([]bool, len(offers))
	priceUnits := map[string]bool{}

	var amounts []model.Amount
	for _, offer := range offers {
		amount, unit := selectPrice(offer)
		if amount.IsPositive() && offer.IsBuyable() {
			amounts = append(amounts, amount)
			priceUnits[string(offer.Currency)+unit] = true
		}
	}

	if len(priceUnits) != 1 {
		return isLowest
	}

	lowest := slices.MinFunc(amounts, model.Amount.Compare)
	highest := slices.MaxFunc(amounts, model.Amount.Compare)

	for i, offer := range offers {
		amount, _ := selectPrice(offer)
		isLowest[i] = offer.Currency != "" && offer.IsBuyable() && amount == lowest && highest.IsGreaterThan(amount)
	}

	return isLowest
}

// markLowestTotals is markLowestPrices with shipping. It marks none if any total is unknown, since that one may be the lowest.
func markLowestTotals(offers []*listing.Offer) []bool {
	if slices.ContainsFunc(offers, func(offer *listing.Offer) bool { return !offer.TotalPrice().IsKnown() }) {
		return nil
	}

	return markLowestPrices(offers, func(offer *listing.Offer) (model.Amount, string) { return offer.TotalPrice(), "" })
}

// buildComparisonRows omits rows in which no offer has a value.
func (r *pageRequest) buildComparisonRows(offers []*listing.Offer) []comparisonRow {
	var rows []comparisonRow
	addRow := func(name string, isLowest []bool, formatCell func(*listing.Offer) string) {
		row := comparisonRow{Name: name}
		for i, offer := range offers {
			row.Cells = append(row.Cells, comparisonCell{Text: formatCell(offer), IsLowest: isLowest != nil && isLowest[i]})
		}

		if slices.ContainsFunc(row.Cells, func(cell comparisonCell) bool { return cell.Text != "" }) {
			rows = append(rows, row)
		}
	}

	addPriceRow := func(name string, selectPrice priceSelector) {
		addRow(r.T(name), markLowestPrices(offers, selectPrice), func(offer *listing.Offer) string {
			amount, unit := selectPrice(offer)
			if !amount.IsKnown() {
				return ""
			}

			if unit != "" {
				return r.Locale.FormatUnitPrice(offer.Price, offer.Currency, offer.Facts.Quantity)
			}

			return r.Locale.FormatMoney(amount, offer.Currency)
		})
	}

	addRow(r.T("fact.content"), nil, func(offer *listing.Offer) string {
		if offer.Facts.Quantity == nil {
			return ""
		}

		return r.Locale.ForCurrency(offer.Currency).FormatQuantity(*offer.Facts.Quantity)
	})

	addRow(r.T("sort.total_price"), markLowestTotals(offers), func(offer *listing.Offer) string {
		if !offer.TotalPrice().IsKnown() {
			return ""
		}

		return r.Locale.FormatMoney(offer.TotalPrice(), offer.Currency)
	})

	addPriceRow("fact.unit_price", selectUnitPrice)
	addPriceRow("fact.protein_price", func(offer *listing.Offer) (model.Amount, string) { return offer.ProteinPrice(), "" })
	addPriceRow("fact.creatine_price", func(offer *listing.Offer) (model.Amount, string) { return offer.CreatinePrice(), "" })
	addPriceRow("fact.serving_price", func(offer *listing.Offer) (model.Amount, string) { return offer.ServingPrice(), "" })
	addRow(r.T("fact.brand"), nil, func(offer *listing.Offer) string { return offer.Product.Brand })

	addRow(r.T("fact.rating"), nil, func(offer *listing.Offer) string {
		if offer.Product.Rating == nil {
			return ""
		}

		return r.T("rating.out_of", "Value", r.Locale.FormatNumber(offer.Product.Rating.Value))
	})

	for _, nutrient := range nutrients {
		name := r.T("nutrition.in_100_g", "Name", r.T("nutrition."+nutrient.name))
		addRow(name, nil, func(offer *listing.Offer) string { return r.formatNutrient(nutrient, offer.ResolveNutrition()) })
	}

	return rows
}

package shopper

import (
	"cmp"
	"math"
	"net/url"
	"slices"
	"strconv"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// Bounds of the daily amount that the calculator accepts.
const (
	minDailyAmount = 0.01
	maxDailyAmount = 100_000
)

// A label's "12 oz" is stored as 340 g, which must still last twelve days at an ounce a day.
const supplyRoundingFactor = 1.002

// dailyUnit is a unit of the daily amount. factor converts it to that of basis.
type dailyUnit struct {
	name   string
	basis  priceBasis
	factor float64
}

var dailyUnits = []dailyUnit{
	{"g", gramBasis, 1},
	{"oz", gramBasis, locale.GramsPerOunce},
	{"ml", milliliterBasis, 1},
	{"fl_oz", milliliterBasis, locale.MillilitersPerFluidOunce},
	{"count", countBasis, 1},
	{"serving", servingBasis, 1},
	{"protein", proteinBasis, 1},
	{"creatine", creatineBasis, 1},
}

type calculatorView struct {
	Ranking                        *resultsView // nil until the form is submitted
	Text, Amount                   string
	IsAmountInvalid, IsUnitInvalid bool
	IsOneProduct                   bool
	HiddenFields                   url.Values
	Markets, Units, ActiveFilters  []optionLink
}

func (r *pageRequest) showCalculator() error {
	query, markets := r.buildMarketQuery()
	query.Text = r.pageURL.Get("q")
	query.Categories = r.pageURL.Values["category"]
	query.Brands = r.pageURL.Values["brand"]

	unitName := cmp.Or(r.pageURL.Get("per"), dailyUnits[0].name)
	unitIndex := slices.IndexFunc(dailyUnits, func(unit dailyUnit) bool { return unit.name == unitName })

	amount, _ := strconv.ParseFloat(r.Locale.ParseDecimal(r.pageURL.Get("amount")), 64) // 0 for invalid text
	isAmountInRange := amount >= minDailyAmount && amount <= maxDailyAmount

	page := &calculatorView{
		Text:            query.Text,
		Amount:          r.formatDecimalField("amount"),
		IsAmountInvalid: r.pageURL.Has("amount") && !isAmountInRange,
		IsUnitInvalid:   unitIndex < 0,
		IsOneProduct:    r.pageURL.Has("item"),
		Units:           r.buildDailyUnitOptions(unitName),
		HiddenFields:    r.pageURL.withOnlyParameters("category", "brand", "item").Values,
		Markets:         markets,
		ActiveFilters:   r.buildActiveFilterLinks(""),
	}

	if isAmountInRange && unitIndex >= 0 {
		basis := dailyUnits[unitIndex].basis
		usage := buildDailyUsage(amount*dailyUnits[unitIndex].factor, basis)

		if err := r.computeMonthlyCosts(page, basis.buildRankingQuery(query), usage); err != nil {
			return err
		}
	}

	r.NoIndex = len(r.pageURL.Values) > 0
	return r.Render("calculator", page)
}

// buildDailyUnitOptions offers ounces where the page shows them, or if they are selected.
func (r *pageRequest) buildDailyUnitOptions(selectedName string) []optionLink {
	offersOunces := r.Locale.ForCurrency("USD").UsesUSUnits()

	var options []optionLink
	for _, unit := range dailyUnits {
		if isSelected := unit.name == selectedName; isSelected || offersOunces || unit.factor == 1 {
			options = append(options, optionLink{Page: unit.name, Text: r.T("daily." + unit.name), Current: isSelected})
		}
	}

	return options
}

func buildDailyUsage(amount float64, basis priceBasis) listing.DailyUsage {
	return listing.DailyUsage{
		Amount:     amount,
		Unit:       model.Unit(basis),
		IsServings: basis == servingBasis,
		IsProtein:  basis == proteinBasis,
		IsCreatine: basis == creatineBasis,
	}
}

func (r *pageRequest) computeMonthlyCosts(page *calculatorView, query search.Query, usage listing.DailyUsage) error {
	var err error
	if key := r.pageURL.Get("item"); key == "" {
		page.Ranking, err = r.findResultPage(query)
	} else {
		page.Ranking, err = r.rankProductOffers(key, usage)
	}

	if err != nil {
		return err
	}

	if r.pageURL.Has("item") && len(page.Ranking.Entries) > 0 {
		page.ActiveFilters = append(page.ActiveFilters, optionLink{
			Page: r.pageURL.withoutParameters("item").String(),
			Text: page.Ranking.Entries[0].Product.Title,
		})
	}

	for _, entry := range page.Ranking.Entries {
		supplyDays := entry.ComputeSupplyDays(usage)
		entry.RankedPriceText = r.Locale.FormatMoney(entry.ComputeMonthlyCost(usage), entry.Currency)
		entry.RankedPriceSuffix = r.T("per.month")
		entry.SupplyDurationText = r.T("calculator.lasts", "Count", int(math.Floor(supplyDays*supplyRoundingFactor)))

		if entry.converted != nil {
			monthlyCost := entry.converted.Price.ScaleByRatio(listing.DaysPerMonth, supplyDays, entry.converted.Currency)
			entry.ConvertedText = r.T("price.converted", "Price", r.Locale.FormatMoney(monthlyCost, entry.converted.Currency)+entry.RankedPriceSuffix)
		}
	}

	return nil
}

// rankProductOffers ranks a product's variants and its matched offers in other shops by monthly cost, within one currency.
func (r *pageRequest) rankProductOffers(key string, usage listing.DailyUsage) (*resultsView, error) {
	selectedOffer, err := r.findOfferView(key)
	if err != nil {
		return nil, err
	}

	matchedOffers, err := r.siteView.ListMatchedOffers(r.Context(), selectedOffer.Offer)
	if err != nil {
		return nil, err
	}

	offers := slices.DeleteFunc(slices.Concat(selectedOffer.Product.Offers, matchedOffers), func(offer *listing.Offer) bool {
		return !offer.IsBuyable() || offer.Currency != selectedOffer.Currency || !offer.ComputeMonthlyCost(usage).IsKnown()
	})

	slices.SortStableFunc(offers, func(a, b *listing.Offer) int {
		return cmp.Or(a.ComputeMonthlyCost(usage).Compare(b.ComputeMonthlyCost(usage)), a.Price.Compare(b.Price))
	})

	ranked := &resultsView{Results: &listing.Results{Total: len(offers)}}
	for i, offer := range offers[:min(len(offers), resultsPerPage)] {
		ranked.Entries = append(ranked.Entries, r.buildShopOfferRow(offer))
		ranked.Entries[i].Rank = i + 1
	}

	return ranked, nil
}

package shopper

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

// A priceBasis is the quantity whose price a ranking compares: a unit, a serving, a nutrient, or the pack as sold.
type priceBasis string

const (
	gramBasis       = priceBasis(model.UnitGram)
	milliliterBasis = priceBasis(model.UnitMilliliter)
	countBasis      = priceBasis(model.UnitCount)

	servingBasis  priceBasis = "serving"
	proteinBasis  priceBasis = "protein"
	creatineBasis priceBasis = "creatine"
	packBasis     priceBasis = "pack"
)

var (
	unitBases = []priceBasis{gramBasis, milliliterBasis, countBasis}
	allBases  = slices.Concat(unitBases, []priceBasis{servingBasis, proteinBasis, creatineBasis, packBasis})
)

// sortByBasis has the bases that are not units.
var sortByBasis = map[priceBasis]search.Sort{
	servingBasis:  search.SortByServingPrice,
	proteinBasis:  search.SortByProteinPrice,
	creatineBasis: search.SortByCreatinePrice,
	packBasis:     search.SortByPrice,
}

// preferredBasisByCategory has the categories that weight ranks badly: a product with more filler would come first.
var preferredBasisByCategory = map[string]priceBasis{"creatine": creatineBasis, "pre-workout": servingBasis}

// A basis is a default only if at least one product in this many has a price on it.
const minDefaultBasisShareDivisor = 4

// buildRankingQuery restricts query to fresh, in-stock offers that have a price on this basis, cheapest first.
func (b priceBasis) buildRankingQuery(query search.Query) search.Query {
	query.InStock = true
	query.RankedOnly = true
	query.Sort = cmp.Or(sortByBasis[b], search.SortByUnitPrice)

	if query.Sort == search.SortByUnitPrice && query.Size.Unit != model.Unit(b) {
		query.Size = search.SizeRange{Unit: model.Unit(b)}
	}

	return query
}

// listPriceBases returns the bases by which the products of query can be ranked, most useful first. counts are those of query.
func (r *pageRequest) listPriceBases(query search.Query, counts productCounts) ([]priceBasis, error) {
	available := rankUnitBases(counts)

	for _, basis := range []priceBasis{servingBasis, proteinBasis, creatineBasis} {
		rankedCount, err := r.countRankedProducts(basis.buildRankingQuery(query), counts.Facets)
		if err != nil {
			return nil, err
		}

		isPreferred := len(query.Categories) == 1 && preferredBasisByCategory[r.resolveSiteCategory(query.Categories[0])] == basis

		switch {
		case rankedCount == 0:
		case isPreferred && rankedCount >= counts.Total/minDefaultBasisShareDivisor:
			available = slices.Insert(available, 0, basis)
		default:
			available = append(available, basis)
		}
	}

	return available, nil
}

// countRankedProducts counts in each currency of facets, because a ranking cannot mix them.
func (r *pageRequest) countRankedProducts(query search.Query, facets *search.Facets) (int, error) {
	const maxCurrencies = 4

	query.Limit = 1
	count := 0

	for _, currency := range facets.Currencies[:min(len(facets.Currencies), maxCurrencies)] {
		query.Currency = model.Currency(currency.Value)

		results, err := r.siteView.Search(r.Context(), query)
		if err != nil {
			return 0, err
		}

		count += results.Total
	}

	return count, nil
}

// rankUnitBases returns the units that the counted products have, most frequent first, and the pack.
func rankUnitBases(counts productCounts) []priceBasis {
	countByBasis := map[priceBasis]int{}
	for _, size := range counts.Facets.Sizes {
		countByBasis[priceBasis(size.Unit)] += size.Count
	}

	available := slices.DeleteFunc(slices.Clone(unitBases), func(basis priceBasis) bool { return countByBasis[basis] == 0 })
	available = append(available, packBasis)

	countByBasis[packBasis] = counts.Total / minDefaultBasisShareDivisor
	slices.SortStableFunc(available, func(a, b priceBasis) int { return cmp.Compare(countByBasis[b], countByBasis[a]) })

	return available
}

// formatBasis returns the text of messageGroup ("measure" or "ranking") for basis, with the unit that the shopper sees.
func (r *pageRequest) formatBasis(messageGroup string, basis priceBasis, currency model.Currency) string {
	if _, hasOwnSort := sortByBasis[basis]; hasOwnSort {
		return r.T(messageGroup + "." + string(basis))
	}

	return r.T(messageGroup+".unit", "Unit", r.Locale.ForCurrency(currency).FormatPriceUnit(model.Unit(basis)))
}

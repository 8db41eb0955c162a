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
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

const maxHitTitleLength = 60

// searchFlags holds the flags that map directly to a query field, and those that must be parsed first.
type searchFlags struct {
	query    search.Query
	sort     string
	currency string
	market   string
	minPrice string
	maxPrice string
}

func (inv *invocation) newSearchCommand() *cobra.Command {
	var values searchFlags
	command := &cobra.Command{
		Use:   "search WORDS…",
		Short: "Search the products of all shops",
		Long:  "Search the products of all shops. Quote an \"exact phrase\", and exclude a word with -word after --.",
		Example: "  shopwren search ethiopia 250g\n" +
			"  shopwren search whey --in-stock --currency EUR --sort protein_price\n" +
			"  shopwren search --limit 5 -- espresso -decaf",
		Args: cobra.MinimumNArgs(1),
		RunE: inv.withApp(func(ctx context.Context, application *app.App, args []string) error {
			query, err := values.buildQuery(args)
			if err != nil {
				return err
			}

			if err := applyMarket(&query, &inv.config, values.market); err != nil {
				return usageError{fmt.Errorf("--market: %w", err)}
			}

			return inv.runSearch(ctx, application, query)
		}),
	}

	flags := command.Flags()
	flags.IntVar(&values.query.Limit, "limit", search.DefaultLimit, "show at most `N` products")
	flags.StringVar(&values.sort, "sort", string(search.SortByRelevance), "the `ORDER`: one of "+joinSortNames())
	flags.BoolVar(&values.query.WithShipping, "with-shipping", false, "include shipping in a sort by any price")
	flags.BoolVar(&values.query.Collapse, "collapse", false, "one result for a product that several shops sell")
	flags.BoolVar(&values.query.InStock, "in-stock", false, "only offers that can be ordered")
	flags.StringVar(&values.currency, "currency", "", "only prices in the currency with this `CODE`")
	flags.StringVar(&values.market, "market", "", "only shops that sell in this `COUNTRY`, or EU, with their prices there")
	flags.StringVar(&values.minPrice, "min-price", "", "the minimum `PRICE`")
	flags.StringVar(&values.maxPrice, "max-price", "", "the maximum `PRICE`")
	flags.StringSliceVar(&values.query.Shops, "shop", nil, "only this `SHOP`; repeatable")
	flags.StringArrayVar(&values.query.Categories, "category", nil, "only this `CATEGORY`; repeatable")
	flags.StringArrayVar(&values.query.Flavors, "flavor", nil, "only this `FLAVOR`, such as vanilla; repeatable")
	flags.StringArrayVar(&values.query.Origins, "origin", nil, "only this `ORIGIN`, such as ethiopia; repeatable")
	flags.StringArrayVar(&values.query.Roasts, "roast", nil, "only this `ROAST`, such as light; repeatable")
	flags.StringArrayVar(&values.query.Processes, "process", nil, "only this `PROCESS`, such as washed; repeatable")
	flags.StringVar(&values.query.Collection, "collection", "", "only the collection `NAME`")
	flags.BoolVar(&values.query.Explain, "explain", false, "with --json, show how each score was computed")

	return command
}

func joinSortNames() string {
	var names []string
	for _, sort := range search.ListSorts() {
		names = append(names, string(sort))
	}

	return strings.Join(names, ", ")
}

func (f searchFlags) buildQuery(words []string) (search.Query, error) {
	query := f.query
	query.Text = strings.Join(words, " ")
	query.Sort = search.Sort(strings.ToLower(f.sort))
	query.Currency = model.ParseCurrency(f.currency)
	query.MinPrice = model.ParseAmount(f.minPrice)
	query.MaxPrice = model.ParseAmount(f.maxPrice)

	// An invalid name needs no error of its own, because it matches no shop.
	query.Collection, _ = config.NormalizeCollectionName(query.Collection)

	switch {
	case query.Limit < 1:
		return search.Query{}, newUsageError("--limit must be at least 1, got %d", query.Limit)
	case f.currency != "" && query.Currency == "":
		return search.Query{}, newUsageError("--currency: %q is not a currency code such as EUR", f.currency)
	case f.minPrice != "" && !query.MinPrice.IsKnown():
		return search.Query{}, newUsageError("--min-price: %q is not a price such as 12.50", f.minPrice)
	case f.maxPrice != "" && !query.MaxPrice.IsKnown():
		return search.Query{}, newUsageError("--max-price: %q is not a price such as 12.50", f.maxPrice)
	}

	for i, shop := range query.Shops {
		name, err := parseShopName(shop)
		if err != nil {
			return search.Query{}, err
		}

		query.Shops[i] = name
	}

	return query, nil
}

func (inv *invocation) runSearch(ctx context.Context, application *app.App, query search.Query) error {
	if err := application.UpdateDerivedDataAndIndex(ctx); err != nil {
		return err
	}

	result, err := application.Searcher.Search(ctx, query)
	if errors.Is(err, search.ErrInvalidQuery) {
		return usageError{err}
	}

	if err != nil {
		return err
	}

	return inv.printHits(result, &query)
}

func (inv *invocation) printHits(result search.Result, query *search.Query) error {
	for _, correction := range result.Corrections {
		inv.printMessage("No product contains %q, so it was corrected to %q.", correction.Original, correction.Corrected)
	}

	if result.Partial {
		inv.printMessage("No product has all these words. These have most of them:")
	}

	header := []string{"product", "price", "unit price", "stock", "link"}

	if query.IncludesShipping() {
		header = append(header, "with shipping")
	}

	if query.Collapse {
		header = append(header, "shops")
	}

	err := printTable(inv, result.Hits, header, func(hit search.Hit) []string { return formatHitRow(hit, query) })
	if err != nil {
		return err
	}

	switch {
	case result.Total == 0:
		inv.printMessage("No product matches.")
	case result.Total > len(result.Hits) && !inv.config.JSON:
		inv.printMessage("%d of %d products; --limit shows more.", len(result.Hits), result.Total)
	}

	return nil
}

func formatHitRow(hit search.Hit, query *search.Query) []string {
	offer := hit.Offer
	title := model.TruncateWithEllipsis(formatOfferTitle(hit.Title, offer.Name), maxHitTitleLength)

	stock := hit.Stock
	if hit.Stale {
		stock += " on " + hit.SeenAt.Local().Format(time.DateOnly)
	}

	row := []string{title, formatPrice(offer.Price, offer.Currency), formatUnitPrice(hit, query.Sort), stock, hit.URL}

	if query.IncludesShipping() {
		row = append(row, formatSortPrice(hit, query.Sort))
	}

	if query.Collapse {
		row = append(row, strconv.Itoa(hit.ShopCount))
	}

	return row
}

// formatUnitPrice returns the derived price that sort uses if it is known, and otherwise the unit price.
func formatUnitPrice(hit search.Hit, sort search.Sort) string {
	amount := map[search.Sort]model.Amount{
		search.SortByProteinPrice:  hit.ProteinPrice,
		search.SortByCreatinePrice: hit.CreatinePrice,
		search.SortByServingPrice:  hit.ServingPrice,
	}[sort]

	if !amount.IsKnown() {
		amount = hit.UnitPrice
		sort = search.SortByUnitPrice
	}

	if !amount.IsKnown() {
		return "-"
	}

	return amount.FormatDecimal(hit.Offer.Currency) + formatPriceSuffix(hit, sort)
}

func formatSortPrice(hit search.Hit, sort search.Sort) string {
	if !hit.SortPrice.IsKnown() {
		return "unknown"
	}

	return hit.SortPrice.FormatDecimal(hit.Offer.Currency) + formatPriceSuffix(hit, sort)
}

// formatPriceSuffix returns what the amount of a monetary sort refers to. That amount of hit must be known.
func formatPriceSuffix(hit search.Hit, sort search.Sort) string {
	switch sort {
	case search.SortByUnitPrice:
		return "/" + hit.Quantity.Unit.PriceUnit()
	case search.SortByProteinPrice:
		return "/30 g protein"
	case search.SortByCreatinePrice:
		return "/g creatine"
	case search.SortByServingPrice:
		return "/serving"
	default:
		return ""
	}
}

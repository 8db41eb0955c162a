package main

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
)

var rankingsFlag = flag.Bool("rankings", false, "accuracy: also print the first five rows of each ranking, to be judged by a reader")

// rankedHit is a hit of the search API.
type rankedHit struct {
	Shop, Title, Variant, Price string
	Quantity                    *quantity
}

// printRankings prints the top of the default ranking of each category, in each currency.
func (h *harness) printRankings(ctx context.Context, dataDirectory string, offers map[offerKey]exportedOffer) error {
	s, err := h.startShopwrenServer(ctx, dataDirectory, "accuracy")
	if err != nil {
		return err
	}
	defer s.stop()

	queries := map[string]bool{}

	for _, offer := range offers {
		for _, category := range offer.Categories {
			queries[buildRankingQuery(category, offer.Currency).Encode()] = true
		}
	}

	for _, query := range slices.Sorted(maps.Keys(queries)) {
		var result struct{ Products []rankedHit }
		if err := s.sendRequest(ctx, http.MethodGet, "/api/v1/search?"+query, nil, &result); err != nil {
			return err
		}

		var rows []string
		for _, hit := range result.Products {
			rows = append(rows, fmt.Sprintf("%s\t%s, %s\t%s\t%v", hit.Shop, hit.Title, hit.Variant, hit.Price, hit.Quantity))
		}

		printTable(query, rows...)
	}

	return nil
}

func buildRankingQuery(category, currency string) url.Values {
	unit := "g"
	if category == "vitamins-and-minerals" || category == "omega-3" || category == "fat-burner" {
		unit = "count"
	}

	return url.Values{"category": {category}, "currency": {currency}, "unit": {unit}, "sort": {"unit_price"}, "in_stock": {"true"}, "limit": {"5"}}
}

package main

import (
	"cmp"
	"context"
	"flag"
	"net/http"
)

var groupFacetsFlag = flag.Bool("group-facets", true, "search: OpenSearch's facets count product groups, as Shopwren's do, instead of products")

// groupCountName names the aggregations that count product groups.
const groupCountName = "groups"

func buildOpenSearchRequest(query searchQuery) jsonObject {
	multiMatch := jsonObject{
		"query":  query.text,
		"type":   "cross_fields",
		"fields": []string{"title^3", "brand.text^2", "category.text^1.5", "keywords^0.7", "description^0.25"},
	}

	if !query.isFiltered() {
		return jsonObject{"size": hitsPerPage, "query": jsonObject{"multi_match": multiMatch}}
	}

	multiMatch["zero_terms_query"] = "all"

	if query.isRelaxed {
		multiMatch["minimum_should_match"] = "75%"
	} else {
		multiMatch["operator"] = "and"
	}

	priceRange := jsonObject{"gte": query.minPrice, "lte": query.maxPrice}

	request := jsonObject{
		"size":             hitsPerPage,
		"track_total_hits": true,
		"aggs":             buildOpenSearchAggregations(query),
		"query": jsonObject{"bool": jsonObject{
			"must":   jsonObject{"multi_match": multiMatch},
			"filter": jsonObject{"range": jsonObject{"prices": priceRange}},
		}},
	}

	if query.isCollapsed {
		request["collapse"] = jsonObject{"field": "group"}
	}

	return request
}

// buildOpenSearchAggregations counts groups with cardinality estimates, because collapsing affects only the hits.
// A facet's values are chosen by their number of products, so that groups are counted for only 20 values.
func buildOpenSearchAggregations(query searchQuery) jsonObject {
	groupCount := jsonObject{"cardinality": jsonObject{"field": "group"}}

	aggregations := jsonObject{}
	if query.isCollapsed {
		aggregations[groupCountName] = groupCount
	}

	for _, name := range facetNames {
		aggregation := jsonObject{"terms": jsonObject{"field": name, "size": maxFacetValues}}
		if name == "price" {
			aggregation = jsonObject{"range": jsonObject{"field": "prices", "ranges": buildPriceRanges(query)}}
		}

		// A shop has one product of a group, and all matches have one currency and stock, whose count is the total.
		isCountKnown := name == "shop" || name == "currency" || name == "stock"
		if query.isCollapsed && *groupFacetsFlag && !isCountKnown {
			aggregation["aggs"] = jsonObject{groupCountName: groupCount}
		}

		aggregations[name] = aggregation
	}

	return aggregations
}

// buildPriceRanges cuts the ranges of the price facet to the filter, so that only offers that pass it are counted.
func buildPriceRanges(query searchQuery) []jsonObject {
	const cent = 0.01 // a range excludes its end, and the filter includes it

	var ranges []jsonObject

	for i, lowerBound := range priceBounds[:len(priceBounds)-1] {
		from := max(lowerBound, float64(query.minPrice))
		to := min(priceBounds[i+1], float64(query.maxPrice)+cent)

		if from < to {
			ranges = append(ranges, jsonObject{"from": from, "to": to})
		}
	}

	return ranges
}

// openSearchAggregation is the response of a terms, a range or a cardinality aggregation.
type openSearchAggregation struct {
	Value   int
	Buckets []struct {
		ProductCount int `json:"doc_count"`
		Groups       struct{ Value int }
	}
}

func queryOpenSearch(ctx context.Context, s *server, query searchQuery) (searchResult, error) {
	var response struct {
		Hits struct {
			Total struct{ Value int }
			Hits  []struct {
				Source struct{ ID string } `json:"_source"`
			}
		}
		Aggregations map[string]openSearchAggregation
	}

	latency, err := s.measureRequest(ctx, http.MethodPost, "/products/_search", buildOpenSearchRequest(query), &response)
	if err != nil {
		return searchResult{}, err
	}

	total := cmp.Or(response.Aggregations[groupCountName].Value, response.Hits.Total.Value)

	result := searchResult{total: total, facetCounts: map[string][]int{}, latency: latency}
	for _, hit := range response.Hits.Hits {
		result.productIDs = append(result.productIDs, hit.Source.ID)
	}

	for name, aggregation := range response.Aggregations {
		for _, bucket := range aggregation.Buckets {
			if bucket.ProductCount > 0 {
				result.facetCounts[name] = append(result.facetCounts[name], cmp.Or(bucket.Groups.Value, bucket.ProductCount))
			}
		}
	}

	return result, nil
}

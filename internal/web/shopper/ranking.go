package shopper

import (
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/model"
)

type rankingView struct {
	*resultsView
	Title, Lead                string
	SearchPath, CalculatorPath string

	Breadcrumbs []optionLink // the ancestors of the page
	JSONLD      breadcrumbListJSONLD

	OtherMarkets []optionLink // those that have products, if the selected one has none

	// The brands of a category, or the categories of a brand.
	RelatedTitle string
	RelatedLinks []optionLink

	overview catalogOverview
}

// ProductCount returns the number of products, ranked or not.
func (v *rankingView) ProductCount() int { return v.overview.Total }

func (r *pageRequest) showCategoryRanking() error {
	name := r.PathValue("name")

	siteCategory := r.resolveSiteCategory(name)
	if siteCategory != "" && siteCategory != name {
		return r.redirectToCanonicalPath(r.buildCategoryLink(name).Page)
	}

	query, markets := r.buildMarketQuery()
	query.Categories = []string{name}

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	// Without this check a URL could put arbitrary text into the heading.
	if overview.Total == 0 {
		if _, err := r.requireProducts(query); err != nil {
			return err
		}
	}

	page := &rankingView{Title: r.formatCategoryTitle(name), overview: overview}
	page.Breadcrumbs = []optionLink{{Page: "/categories", Text: r.T("nav.categories")}}

	if siteCategory != "" {
		page.RelatedTitle = r.T("ranking.by_brand", "Name", page.Title)
		page.RelatedLinks = buildFacetLinks(overview.Facets.Brands, func(brand string) optionLink {
			return optionLink{Page: buildBrandCategoryPath(brand, siteCategory), Text: brand}
		})
	}

	return r.renderRanking(page, query, markets)
}

// requireProducts counts the products with the brand and the category of query in all markets.
// It returns apperr.NotFound if there are none.
func (r *pageRequest) requireProducts(query search.Query) (productCounts, error) {
	counts, err := r.countProducts(search.Query{Brands: query.Brands, Categories: query.Categories, Collapse: true})
	if err == nil && counts.Total == 0 {
		return productCounts{}, apperr.NotFound
	}

	return counts, err
}

// renderRanking ranks the products of query, narrowed by the URL's filters.
func (r *pageRequest) renderRanking(page *rankingView, query search.Query, markets []optionLink) error {
	subject := url.Values{"brand": query.Brands, "category": query.Categories}

	if err := r.pageURL.applyToQuery(&query); err != nil {
		return err
	}

	basis := priceBasis(r.pageURL.Get("per"))
	if !slices.Contains(page.overview.priceBases, basis) {
		basis = page.overview.priceBases[0]
	}

	var err error
	page.resultsView, err = r.findResults(basis.buildRankingQuery(query))
	if err != nil {
		return err
	}

	if page.Total > 0 {
		r.describeRanking(page, basis, subject)
	} else if err := r.listUnrankedProducts(page, query); err != nil {
		return err
	}

	if page.ProductCount() == 0 {
		page.Lead = r.T("ranking.other_markets")

		page.OtherMarkets, err = r.findMarketsWithProducts(query, markets)
		if err != nil {
			return err
		}
	}

	page.Markets = markets
	r.NoIndex = len(page.Entries) == 0
	r.setCanonicalPath("market", "page")

	page.Breadcrumbs = slices.Insert(page.Breadcrumbs, 0, optionLink{Page: "/", Text: r.Site.Title})
	page.JSONLD = r.buildBreadcrumbJSONLD(append(slices.Clip(page.Breadcrumbs), optionLink{Page: r.CanonicalPath, Text: page.Title}))

	return r.Render("ranking", page)
}

// describeRanking sets the texts and links of a ranking on basis. subject has the page's brand and category as filters.
func (r *pageRequest) describeRanking(page *rankingView, basis priceBasis, subject url.Values) {
	var currency model.Currency
	if len(page.Entries) > 0 {
		currency = page.Entries[0].Currency
	}

	page.Lead = r.formatBasis("ranking", basis, currency)
	page.ShippingChoices = r.buildShippingLinks(page.Entries)
	page.Sorts = nil

	for _, option := range page.overview.priceBases {
		page.Sorts = append(page.Sorts, optionLink{
			Page:    r.pageURL.withParameter("per", string(option)).String(),
			Text:    r.formatBasis("measure", option, currency),
			Current: option == basis,
		})
	}

	if page.Total < page.ProductCount() && len(page.ActiveFilters) == 0 {
		page.SearchPath = pageURL{Path: "/search", Values: subject}.String()
	}

	if basis != packBasis {
		page.CalculatorPath = pageURL{Path: "/calculator", Values: subject}.withParameter("per", string(basis)).String()
	}
}

// listUnrankedProducts shows all products of query where none can be ranked, so that a link with a count never opens an empty page.
func (r *pageRequest) listUnrankedProducts(page *rankingView, query search.Query) error {
	query.Sort = search.SortByRelevance

	results, err := r.findResults(query)
	if err != nil {
		return err
	}

	page.resultsView = results
	page.Sorts = nil
	page.Lead = r.T("ranking.none")

	return nil
}

// findMarketsWithProducts returns those of markets, the links of buildMarketQuery, that have the brand and category of query.
func (r *pageRequest) findMarketsWithProducts(query search.Query, markets []optionLink) ([]optionLink, error) {
	subject := search.Query{Collapse: true, Brands: query.Brands, Categories: query.Categories, Limit: 1}

	var links []optionLink
	for i, link := range markets {
		view := r.siteView
		subject.ShopFilter = nil

		// The last link is to all markets.
		if i < len(r.Site.Markets) {
			view = view.WithMarket(r.Site.Markets[i])
			subject.ShopFilter = r.Site.Markets[i].IncludesShop
		} else if len(links) > 0 {
			break
		}

		results, err := view.Search(r.Context(), subject)
		if err != nil {
			return nil, err
		}

		if results.Total > 0 {
			link.Count = results.Total
			links = append(links, link)
		}
	}

	return links, nil
}

// selectDefaultBasis returns the most useful basis for the brands and categories of query, or the pack if it names none.
func (r *pageRequest) selectDefaultBasis(query search.Query) (priceBasis, error) {
	overview, err := r.loadOverview(query)
	if err != nil || len(overview.priceBases) == 0 {
		return packBasis, err
	}

	return overview.priceBases[0], nil
}

// findTopRanked returns the first limit rows of the ranking of query on basis.
func (r *pageRequest) findTopRanked(query search.Query, basis priceBasis, limit int) ([]*offerView, error) {
	query = basis.buildRankingQuery(query)
	query.Limit = limit

	results, _, err := r.searchInOneCurrency(query)
	if err != nil {
		return nil, err
	}

	return r.buildRows(results.Hits, &query)
}

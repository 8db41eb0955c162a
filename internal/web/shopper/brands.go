package shopper

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// buildBrandPath returns the canonical path of a brand's page. It has a slug wherever the brand filter reads that as the name.
func buildBrandPath(name string) string {
	slug := listing.BuildSlug(name)
	if slug == "" || analysis.NormalizeKey(slug) != analysis.NormalizeKey(name) {
		slug = name
	}

	return "/brand/" + url.PathEscape(slug)
}

func buildBrandCategoryPath(brand, siteCategory string) string {
	return buildBrandPath(brand) + "/" + url.PathEscape(siteCategory)
}

func buildBrandLink(name string) optionLink {
	return optionLink{Page: buildBrandPath(name), Text: name}
}

// showBrandRanking serves a brand's page, and its page for one category. Any spelling or alias redirects to the canonical path.
func (r *pageRequest) showBrandRanking() error {
	query, markets := r.buildMarketQuery()
	query.Brands = []string{r.PathValue("name")}

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	brand, err := r.findBrandName(query, overview.productCounts)
	if err != nil {
		return err
	}

	query.Brands = []string{brand}
	siteCategories := r.selectSiteCategories(overview.Facets)

	page := &rankingView{Title: brand, overview: overview, RelatedTitle: r.T("ranking.by_category", "Name", brand)}
	page.Breadcrumbs = []optionLink{{Page: "/brands", Text: r.T("categories.brands")}}

	page.RelatedLinks = buildFacetLinks(siteCategories, func(name string) optionLink {
		return optionLink{Page: buildBrandCategoryPath(brand, name), Text: r.formatCategoryTitle(name)}
	})

	canonicalPath := buildBrandPath(brand)

	if name := r.PathValue("category"); name != "" {
		query.Categories = []string{r.resolveSiteCategory(name)}
		canonicalPath = buildBrandCategoryPath(brand, query.Categories[0])

		if err := r.narrowToCategory(page, query, siteCategories); err != nil {
			return err
		}
	}

	if !r.isCurrentPath(canonicalPath) {
		return r.redirectToCanonicalPath(canonicalPath)
	}

	return r.renderRanking(page, query, markets)
}

// findBrandName returns the display name of the one brand of query. It looks in the other markets if counts are empty.
func (r *pageRequest) findBrandName(query search.Query, counts productCounts) (string, error) {
	if counts.Total == 0 {
		var err error
		counts, err = r.requireProducts(query)
		if err != nil {
			return "", err
		}
	}

	if len(counts.Facets.Brands) == 0 {
		return "", apperr.NotFound
	}

	return counts.Facets.Brands[0].Value, nil
}

// narrowToCategory restricts a brand's page to the one category of query. siteCategories are the brand's, in the market.
func (r *pageRequest) narrowToCategory(page *rankingView, query search.Query, siteCategories []search.FacetValue) error {
	name := query.Categories[0]
	if name == "" {
		return apperr.NotFound
	}

	page.Title = r.T("ranking.brand_category", "Brand", query.Brands[0], "Category", r.formatCategoryTitle(name))
	page.Breadcrumbs = append(page.Breadcrumbs, buildBrandLink(query.Brands[0]))

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	page.overview = overview

	index := slices.IndexFunc(siteCategories, func(value search.FacetValue) bool { return value.Value == name })
	if index < 0 {
		_, err := r.requireProducts(query)
		return err
	}

	page.RelatedLinks[index].Current = true

	return nil
}

type brandListView struct {
	Markets  []optionLink
	Sections []brandSection
	Pager    pagination
}

// brandSection has the brands with one initial.
type brandSection struct {
	Initial string
	Links   []optionLink
}

func (r *pageRequest) showBrands() error {
	const brandsPerPage = 400

	query, markets := r.buildMarketQuery()
	query.AllFacetValues = true

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	brands := overview.brandsByName
	page := brandListView{Markets: markets, Pager: r.pageURL.buildPagination(len(brands), brandsPerPage)}

	for _, link := range buildFacetLinks(selectPage(brands, page.Pager, brandsPerPage), buildBrandLink) {
		initial := findInitial(link.Text)
		if len(page.Sections) == 0 || page.Sections[len(page.Sections)-1].Initial != initial {
			page.Sections = append(page.Sections, brandSection{Initial: initial})
		}

		section := &page.Sections[len(page.Sections)-1]
		section.Links = append(section.Links, link)
	}

	r.setCanonicalPath("market", "page")

	return r.Render("brands", page)
}

// sortByName returns values sorted by initial and then by name, without regard to case and diacritics.
func sortByName(values []search.FacetValue) []search.FacetValue {
	sortKeys := make(map[string]string, len(values))
	for _, value := range values {
		sortKeys[value.Value] = findInitial(value.Value) + textnorm.Fold(value.Value)
	}

	return slices.SortedFunc(slices.Values(values), func(a, b search.FacetValue) int {
		return cmp.Compare(sortKeys[a.Value], sortKeys[b.Value])
	})
}

// findInitial returns the first letter of name in upper case and without diacritics, or "#" if name starts with no letter.
func findInitial(name string) string {
	first, _ := utf8.DecodeRuneInString(textnorm.Fold(name))
	if !unicode.IsLetter(first) {
		return "#"
	}

	return strings.ToUpper(string(first))
}

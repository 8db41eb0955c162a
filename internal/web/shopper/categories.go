package shopper

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale/categories"
)

// buildSiteCategories returns the category names of each site, keyed by scope. The main site, with scope "", has all of them.
func buildSiteCategories(settings *config.Config) map[string][]string {
	names := map[string][]string{"": settings.ListCategoryNames()}
	for _, collection := range settings.Collections {
		names[collection.Name] = category.ListNames(collection.CategorySets, collection.Categories)
	}

	return names
}

// resolveSiteCategory returns the normalized name if it is one of the site's categories, and otherwise "".
func (r *pageRequest) resolveSiteCategory(name string) string {
	name = category.NormalizeName(name)
	if slices.Contains(r.siteCategories, name) {
		return name
	}

	return ""
}

// formatCategoryTitle translates a built-in category and capitalizes any other site category. A shop's category is unchanged.
func (r *pageRequest) formatCategoryTitle(name string) string {
	siteCategory := r.resolveSiteCategory(name)
	if siteCategory == "" {
		return name
	}

	if title, ok := categories.FindTitle(r.Locale, siteCategory); ok {
		return title
	}

	first, length := utf8.DecodeRuneInString(siteCategory)
	return string(unicode.ToUpper(first)) + strings.ReplaceAll(siteCategory[length:], "-", " ")
}

func (r *pageRequest) buildCategoryLink(name string) optionLink {
	slug := cmp.Or(r.resolveSiteCategory(name), name)
	return optionLink{Page: "/category/" + url.PathEscape(slug), Text: r.formatCategoryTitle(name)}
}

func (r *pageRequest) buildCategoryLinks(values []search.FacetValue) []optionLink {
	return buildFacetLinks(values, r.buildCategoryLink)
}

func buildFacetLinks(values []search.FacetValue, buildLink func(name string) optionLink) []optionLink {
	links := make([]optionLink, len(values))
	for i, value := range values {
		links[i] = buildLink(value.Value)
		links[i].Count = value.Count
	}

	return links
}

// selectSiteCategories returns the counts of the categories that the site defines, largest first.
func (r *pageRequest) selectSiteCategories(facets *search.Facets) []search.FacetValue {
	return slices.DeleteFunc(slices.Clone(facets.DerivedCategories), func(value search.FacetValue) bool {
		return r.resolveSiteCategory(value.Value) == ""
	})
}

// selectCategories returns the counts of the site's categories. The shops' own serve only where there are none, since they overlap.
func (r *pageRequest) selectCategories(facets *search.Facets) []search.FacetValue {
	if values := r.selectSiteCategories(facets); len(values) > 0 {
		return values
	}

	// A filter by the name of a site category ignores a shop's category of that name.
	return slices.DeleteFunc(slices.Clone(facets.ShopCategories), func(value search.FacetValue) bool {
		return r.resolveSiteCategory(value.Value) != ""
	})
}

type categoriesView struct{ Markets, Categories, Brands []optionLink }

func (r *pageRequest) showCategories() error {
	query, markets := r.buildMarketQuery()

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	r.setCanonicalPath("market")

	return r.Render("categories", categoriesView{
		Markets:    markets,
		Categories: r.buildCategoryLinks(r.selectCategories(overview.Facets)),
		Brands:     buildFacetLinks(overview.Facets.Brands, buildBrandLink),
	})
}

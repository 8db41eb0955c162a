package shopper

import (
	"cmp"
	"html/template"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
)

type homeView struct {
	Tagline, AlertPath  string
	Total               int
	Markets, Categories []optionLink
	Sections            []homeSection
	HomeText            template.HTML
}

// homeSection is a row of tiles, with a link to the whole list.
type homeSection struct {
	Title, Lead string
	More        optionLink
	Entries     []*offerView
}

const (
	tilesPerRow                  = 4
	maxHomeCategories            = 12
	defaultFeaturedCategoryCount = 3
)

func (r *pageRequest) showHome() error {
	query, markets := r.buildMarketQuery()

	overview, err := r.loadOverview(query)
	if err != nil {
		return err
	}

	categories := r.selectCategories(overview.Facets)
	page := &homeView{
		HomeText:   r.HomeText(),
		Tagline:    cmp.Or(r.Site.Tagline[r.Locale.Code], r.T("home.tagline")),
		Total:      overview.Total,
		Markets:    markets,
		Categories: r.buildCategoryLinks(categories[:min(len(categories), maxHomeCategories)]),
		AlertPath:  r.buildAlertFormPath("digest", markets, ""),
	}

	if len(overview.Facets.Discounts) > 0 {
		if err := r.addDeals(page, query); err != nil {
			return err
		}
	}

	for _, name := range r.selectFeaturedCategories(overview.Facets) {
		if err := r.addRanking(page, query, name); err != nil {
			return err
		}
	}

	if len(page.Sections) == 0 {
		if err := r.addSample(page, query); err != nil {
			return err
		}
	}

	r.setCanonicalPath("market")

	return r.Render("home", page)
}

// addSection appends section with hits as its tiles, unless there are none.
func (r *pageRequest) addSection(page *homeView, section homeSection, hits []listing.Hit, query *search.Query) error {
	if len(hits) == 0 {
		return nil
	}

	var err error
	section.Entries, err = r.buildRows(hits, query)
	page.Sections = append(page.Sections, section)

	return err
}

// addDeals adds the largest and the most recent discounts. The largest exclude the recent ones if enough others remain.
func (r *pageRequest) addDeals(page *homeView, query search.Query) error {
	query.InStock = true
	query.RankedOnly = true
	query.MinDiscount = 1
	query.Sort = search.SortByNewestDrop
	query.Limit = tilesPerRow

	drops, err := r.siteView.Search(r.Context(), query)
	if err != nil {
		return err
	}

	query.Sort = search.SortByDiscount
	query.Limit = tilesPerRow + len(drops.Hits)

	deals, err := r.siteView.Search(r.Context(), query)
	if err != nil {
		return err
	}

	if deals.Total >= query.Limit {
		deals.Hits = slices.DeleteFunc(deals.Hits, func(deal listing.Hit) bool {
			return slices.ContainsFunc(drops.Hits, func(drop listing.Hit) bool { return isSameResult(drop, deal) })
		})
	} else {
		drops.Hits = nil
	}

	dealSection := homeSection{Title: r.T("deals.heading"), Lead: r.T("deals.lead")}
	dealSection.More = optionLink{Page: "/deals", Text: r.T("home.all_deals")}

	if err := r.addSection(page, dealSection, deals.Hits[:min(len(deals.Hits), tilesPerRow)], &query); err != nil {
		return err
	}

	dropSection := homeSection{Title: r.T("home.drops"), Lead: r.T("home.drops_lead")}
	dropSection.More = optionLink{Page: "/deals?sort=newest_drop", Text: r.T("home.all_drops")}

	return r.addSection(page, dropSection, drops.Hits, &query)
}

func isSameResult(a, b listing.Hit) bool {
	first := a.PublicOffer.Product
	second := b.PublicOffer.Product

	return first.Number == second.Number || first.GroupID != "" && first.GroupID == second.GroupID
}

// selectFeaturedCategories returns the categories that the operator named, or else the largest that refine no other.
func (r *pageRequest) selectFeaturedCategories(facets *search.Facets) []string {
	if len(r.Site.FeaturedCategories) > 0 {
		return r.Site.FeaturedCategories
	}

	var names []string
	for _, value := range r.selectSiteCategories(facets) {
		if len(names) < defaultFeaturedCategoryCount && !category.IsSubcategory(value.Value) {
			names = append(names, value.Value)
		}
	}

	return names
}

func (r *pageRequest) addRanking(page *homeView, query search.Query, categoryName string) error {
	query.Categories = []string{categoryName}

	basis, err := r.selectDefaultBasis(query)
	if err != nil {
		return err
	}

	entries, err := r.findTopRanked(query, basis, tilesPerRow)
	if err != nil || len(entries) == 0 {
		return err
	}

	link := r.buildCategoryLink(categoryName)
	page.Sections = append(page.Sections, homeSection{
		Title:   r.T("list.best_value", "Name", link.Text),
		Lead:    r.formatBasis("ranking", basis, entries[0].Currency),
		More:    optionLink{Page: link.Page, Text: r.T("list.whole_ranking")},
		Entries: entries,
	})

	return nil
}

// addSample adds any products, for a site without deals and rankings.
func (r *pageRequest) addSample(page *homeView, query search.Query) error {
	query.Limit = 2 * tilesPerRow

	results, err := r.siteView.Search(r.Context(), query)
	if err != nil {
		return err
	}

	section := homeSection{Title: r.T("list.sample"), More: optionLink{Page: "/search", Text: r.T("results.all")}}

	return r.addSection(page, section, results.Hits, &query)
}

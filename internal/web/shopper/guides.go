package shopper

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const guidesPath = "/guides"

// siteGuides are the guides of one site, by name.
type siteGuides map[string]*guide

// registerGuides returns the guides by collection name. The map is filled when server loads its sites.
func registerGuides(server *httpx.Server, feature *httpx.Feature, categoriesByScope map[string][]string) map[string]siteGuides {
	guidesByCollection := map[string]siteGuides{}

	server.AddSiteLoader(func(site *config.Site) error {
		if site.GuidesDirectory == "" {
			return nil
		}

		loader := &guideLoader{server: server, site: site, siteCategories: categoriesByScope[site.Scope]}
		guides, pathByVersion, err := loader.listFiles()
		errs := []error{err}

		// All guides are known before any is read, so that links between them get a language prefix.
		guidesByCollection[site.Name] = guides

		for _, listed := range guides.sortByName() {
			for _, language := range listed.languages {
				version := listed.versions[language]
				errs = append(errs, loader.readVersion(version, pathByVersion[version]))
			}
		}

		if err := errors.Join(errs...); err != nil {
			return fmt.Errorf("guides: %w", err)
		}

		return nil
	})

	server.DeclarePages(guidesPath, func(site *config.Site, suffix string) bool {
		guides := guidesByCollection[site.Name]
		return suffix == "" && len(guides) > 0 || guides[strings.TrimPrefix(suffix, "/")] != nil
	})

	server.AddMenuLinkProvider(httpx.HeaderMenu, func(r *httpx.Request) []httpx.Link {
		if !guidesByCollection[r.Site.Name].hasLanguage(r.Locale.Code) {
			return nil
		}

		return []httpx.Link{{Page: guidesPath, Text: feature.T(r, "guides.title")}}
	})

	return guidesByCollection
}

func (g siteGuides) sortByName() []*guide {
	return slices.SortedFunc(maps.Values(g), func(a, b *guide) int { return cmp.Compare(a.name, b.name) })
}

func (g siteGuides) hasLanguage(language string) bool {
	for _, candidate := range g {
		if candidate.versions[language] != nil {
			return true
		}
	}

	return false
}

// listGuideLanguages returns the site's languages that have a guide.
func (r *pageRequest) listGuideLanguages() []string {
	return slices.DeleteFunc(slices.Clone(r.Site.Languages), func(language string) bool { return !r.guides.hasLanguage(language) })
}

// showGuides lists the guides in the request's language, or all guides if it has none.
func (r *pageRequest) showGuides() error {
	if len(r.guides) == 0 {
		return apperr.NotFound
	}

	r.ContentLanguages = r.listGuideLanguages()
	listsAllLanguages := !r.guides.hasLanguage(r.Locale.Code)

	var versions []*guideVersion
	for _, listed := range r.guides.sortByName() {
		if version := listed.selectVersion(r.Locale.Code); version.Language == r.Locale.Code || listsAllLanguages {
			versions = append(versions, version)
		}
	}

	return r.Render("guides", versions)
}

type guideView struct {
	*guideVersion
	Sections []guideSectionView
	Markets  []optionLink // empty without a ranking
	JSONLD   breadcrumbListJSONLD
}

type guideSectionView struct {
	Text    template.HTML
	Ranking *guideRankingView
}

type guideRankingView struct {
	Lead, WholeRankingPath string
	Entries                []*offerView
}

func (r *pageRequest) showGuide() error {
	found := r.guides[r.PathValue("name")]
	if found == nil {
		return apperr.NotFound
	}

	version := found.selectVersion(r.Locale.Code)
	query, markets := r.buildMarketQuery()
	page := &guideView{guideVersion: version}

	for _, section := range version.sections {
		view := guideSectionView{Text: section.text}

		if section.ranking != nil {
			ranking, err := r.buildGuideRankingView(section.ranking, query)
			if err != nil {
				return err
			}

			view.Ranking = ranking
			page.Markets = markets
		}

		page.Sections = append(page.Sections, view)
	}

	page.JSONLD = r.buildBreadcrumbJSONLD([]optionLink{
		{Page: "/", Text: r.Site.Title},
		{Page: guidesPath, Text: r.T("guides.title")},
		{Page: version.Path, Text: version.Title},
	})

	r.CanonicalPath = version.Path
	r.ContentLanguages = found.languages
	r.OpenGraph = httpx.OpenGraph{Type: "article", ImagePath: version.ImagePath}

	return r.Render("guide", page)
}

// buildGuideRankingView runs ranking within query, which selects the market.
func (r *pageRequest) buildGuideRankingView(ranking *guideRanking, query search.Query) (*guideRankingView, error) {
	if err := ranking.parameters.applyToQuery(&query); err != nil {
		return nil, err
	}

	basis := priceBasis(ranking.parameters.Get("per"))
	if basis == "" {
		var err error
		basis, err = r.selectDefaultBasis(query)
		if err != nil {
			return nil, err
		}
	}

	entries, err := r.findTopRanked(query, basis, ranking.rowCount)
	if err != nil || len(entries) == 0 {
		return &guideRankingView{}, err
	}

	view := &guideRankingView{Lead: r.formatBasis("ranking", basis, entries[0].Currency), Entries: entries}
	wholeRanking := ranking.parameters.withParameter("per", string(basis))

	switch {
	case len(query.Categories) == 1:
		wholeRanking.Path = r.buildCategoryLink(query.Categories[0]).Page
		view.WholeRankingPath = wholeRanking.withoutParameters("category").String()
	case len(query.Brands) == 1:
		wholeRanking.Path = buildBrandPath(query.Brands[0])
		view.WholeRankingPath = wholeRanking.withoutParameters("brand").String()
	}

	return view, nil
}

// appendGuideSitemapEntries adds the guides and their list, each in the languages in which it exists.
func (r *pageRequest) appendGuideSitemapEntries(pages []sitemapEntry) []sitemapEntry {
	appendEntries := func(path string, languages []string) {
		for _, language := range languages {
			pages = append(pages, sitemapEntry{URL: r.BuildAbsoluteURL(r.Site.LocalizePath(language, path))})
		}
	}

	appendEntries(guidesPath, r.listGuideLanguages())

	for _, listed := range r.guides.sortByName() {
		appendEntries(listed.selectVersion("").Path, listed.languages)
	}

	return pages
}

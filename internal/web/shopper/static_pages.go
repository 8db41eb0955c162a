package shopper

import (
	"fmt"
	"html/template"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/markdown"
)

type aboutView struct{ HasAffiliates, HasMarkets bool }

func (r *pageRequest) showAbout() error {
	hasAffiliates, err := r.siteView.HasAffiliates(r.Context())
	if err != nil {
		return err
	}

	return r.Render("about", aboutView{HasAffiliates: hasAffiliates, HasMarkets: len(r.Site.Markets) > 0})
}

// declareLegalPages lets server check the menu links and redirects that name one of the operator's own pages.
func declareLegalPages(server *httpx.Server) {
	server.DeclarePages("/legal/", func(site *config.Site, name string) bool {
		pages := server.Config.Web.SelectPages(site, site.Languages[0])
		return slices.ContainsFunc(pages, func(page config.CustomPage) bool { return page.Name == name })
	})
}

type legalView struct {
	Title, Language string
	Text            template.HTML
}

func (r *pageRequest) showLegalPage() error {
	for _, page := range r.settings.Web.SelectPages(&r.Site, r.Locale.Code) {
		if page.Name != r.PathValue("name") {
			continue
		}

		document, err := markdown.Parse(page.Text, markdown.Options{KeepLineBreaks: true})
		if err != nil {
			return fmt.Errorf("page %q, %w", page.Name, err)
		}

		return r.Render("legal", legalView{Title: page.Title, Language: page.Language, Text: document.Render()})
	}

	return apperr.NotFound
}

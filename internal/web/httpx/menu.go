package httpx

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/config"
)

// MenuPosition is where the layout shows a link.
type MenuPosition int

// Menu positions.
const (
	HeaderMenu MenuPosition = iota
	FooterMenu
	// HeaderBookmark is a link with a bookmark icon beside the search box. The operator's menu does not replace it.
	HeaderBookmark
)

// Link is a page's path without a language prefix, and the link text.
type Link struct{ Page, Text string }

// AddMenuLink adds a link to a menu on every page. Its text is the feature's message with messageID.
func (f *Feature) AddMenuLink(position MenuPosition, pagePath, messageID string) {
	f.AddOptionalMenuLink(position, pagePath, messageID, "")
}

// AddOptionalMenuLink is like AddMenuLink, but omits the link on each site whose config.Menu hides linkName.
func (f *Feature) AddOptionalMenuLink(position MenuPosition, pagePath, messageID, linkName string) {
	f.server.AddMenuLinkProvider(position, func(r *Request) []Link {
		if slices.Contains(r.Site.Menu.HiddenLinks, linkName) {
			return nil
		}

		return []Link{{Page: pagePath, Text: f.T(r, messageID)}}
	})
}

// AddMenuLinkProvider adds menu links that depend on the request's site and language.
func (s *Server) AddMenuLinkProvider(position MenuPosition, provider func(*Request) []Link) {
	s.menuLinkProviders[position] = append(s.menuLinkProviders[position], provider)
}

type menuItem struct {
	Link
	URL     string
	Current bool
}

type menuKey struct {
	position MenuPosition
	language string
}

func (r *Request) listBuiltinLinks(position MenuPosition) []Link {
	var links []Link
	for _, provider := range r.server.menuLinkProviders[position] {
		links = append(links, provider(r)...)
	}

	return links
}

// buildMenu returns the operator's links, and then the built-in ones. Those of the footer always stay, as they include the legal pages.
func (r *Request) buildMenu(position MenuPosition) []menuItem {
	items := slices.Clone(r.getTheme().menus[menuKey{position: position, language: r.Locale.Code}])

	if position == FooterMenu || len(items) == 0 {
		for _, link := range r.listBuiltinLinks(position) {
			if !slices.ContainsFunc(items, func(item menuItem) bool { return item.Page == link.Page }) {
				items = append(items, menuItem{Link: link, URL: r.LocalizePath(link.Page)})
			}
		}
	}

	for i := range items {
		items[i].Current = items[i].Page == r.path
	}

	return items
}

// resolveMenuLinks returns those of the operator's links that the site shows in language.
func (s *Server) resolveMenuLinks(site config.Site, language string, links []config.MenuLink) ([]menuItem, error) {
	var items []menuItem

	for i, configured := range links {
		link := Link{Page: configured.URL.Select(language), Text: configured.Text.Select(language)}
		if link.Page == "" {
			continue
		}

		if config.IsLocalPath(link.Page) && s.MatchPath(&site, link.Page) == NoPage {
			return nil, fmt.Errorf("link %d: the site has no page %q", i+1, link.Page)
		}

		if configured.Text == nil {
			textByLanguage := s.findBuiltinLinkTexts(site, link.Page)
			if len(textByLanguage) == 0 {
				return nil, fmt.Errorf("link %d: text is required, because no built-in link leads to %q", i+1, link.Page)
			}

			link.Text = textByLanguage[language]
		}

		if link.Text != "" {
			items = append(items, menuItem{Link: link, URL: s.localizeLink(&site, language, link.Page)})
		}
	}

	return items, nil
}

// findBuiltinLinkTexts returns the text of the built-in link to pagePath, by each language in which site has that link.
func (s *Server) findBuiltinLinkTexts(site config.Site, pagePath string) map[string]string {
	textByLanguage := map[string]string{}

	for _, language := range site.Languages {
		homeRequest := &Request{Request: &http.Request{URL: &url.URL{Path: "/"}}, Site: site, Locale: site.LookupLocale(language), server: s}
		for position := range s.menuLinkProviders {
			for _, link := range homeRequest.listBuiltinLinks(position) {
				if link.Page == pagePath {
					textByLanguage[language] = link.Text
				}
			}
		}
	}

	return textByLanguage
}

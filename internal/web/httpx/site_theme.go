package httpx

import (
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/web/markdown"
	"github.com/shopwren/shopwren/internal/web/theme"
)

// siteTheme is a site's config.Theme and config.Menu, with their files published.
type siteTheme struct {
	LogoPath, DarkLogoPath, IconPath string
	ShowsTitle                       bool
	// NeedsLogoBackground is true for an operator's logo that may be unreadable on the dark header.
	NeedsLogoBackground bool
	StylesheetPaths     []string

	shareImagePath         string
	homeTexts, footerTexts map[string]template.HTML // by language
	menus                  map[menuKey][]menuItem
}

// AddSiteLoader adds a function that LoadSites calls for each site, after all routes are registered.
// Loaders run in the order in which they were added.
func (s *Server) AddSiteLoader(load func(site *config.Site) error) {
	s.siteLoaders = append(s.siteLoaders, load)
}

// LoadSites reads the files that the collections name, and returns every error in them.
// It does its work once, at the latest for the first request.
func (s *Server) LoadSites() error { return s.loadSitesOnce() }

func (s *Server) loadSites() error {
	sites := []config.Site{s.Config.MainSite()}
	for _, collection := range s.Config.Collections {
		if collection.Name != sites[0].Name {
			sites = append(sites, s.Config.ResolveSiteByScope(collection.Name))
		}
	}

	var errs []error

	for _, site := range sites {
		// The theme is last, because its menus refer to the pages of the other loaders.
		for _, load := range append(slices.Clip(s.siteLoaders), s.loadTheme) {
			if err := load(&site); err != nil {
				errs = append(errs, fmt.Errorf("collection %q: %w", site.Name, err))
			}
		}
	}

	return errors.Join(errs...)
}

func (r *Request) getTheme() *siteTheme { return r.server.themes[r.Site.Name] }

// HomeText returns the operator's text for the home page in the request's language, or "".
func (r *Request) HomeText() template.HTML { return r.getTheme().homeTexts[r.Locale.Code] }

func (s *Server) loadTheme(site *config.Site) error {
	loaded := &siteTheme{homeTexts: map[string]template.HTML{}, footerTexts: map[string]template.HTML{}, menus: map[menuKey][]menuItem{}}
	s.themes[site.Name] = loaded

	imagesErr := s.loadImages(site, loaded)
	stylesheetsErr := s.loadStylesheets(&site.Theme, loaded)

	var contentErr error
	for _, language := range site.Languages {
		// Only the first error is kept, because the other languages would repeat it.
		contentErr = cmp.Or(contentErr, s.loadTexts(site, language, loaded), s.loadMenus(site, language, loaded))
	}

	return errors.Join(imagesErr, stylesheetsErr, contentErr)
}

func (s *Server) loadImages(site *config.Site, loaded *siteTheme) error {
	settings := &site.Theme

	var errs []error

	publishImage := func(key, path string) (urlPath string, isRaster bool) {
		if path == "" {
			return "", false
		}

		file, err := theme.ReadImage(path)
		if err != nil {
			errs = append(errs, fmt.Errorf("theme.%s: %w", key, err))
		}

		return s.addAsset(file), file.ContentType != theme.SVGContentType
	}

	logoPath, isRasterLogo := publishImage("logo", settings.LogoFile)
	darkLogoPath, _ := publishImage("logo_dark", settings.DarkLogoFile)
	faviconPath, _ := publishImage("favicon", settings.FaviconFile)
	shareImagePath, isRasterShareImage := publishImage("share_image", settings.ShareImageFile)

	if shareImagePath != "" && !isRasterShareImage {
		errs = append(errs, errors.New("theme.share_image: social networks show no SVG, so use PNG or JPEG"))
	}

	if isRasterLogo {
		shareImagePath = cmp.Or(shareImagePath, logoPath)
	}

	loaded.NeedsLogoBackground = logoPath != "" && darkLogoPath == "" && settings.HeaderColor == nil
	loaded.ShowsTitle = settings.ShowsTitle || logoPath == ""

	if site.Title == config.DefaultSiteTitle {
		logoPath = s.baseFeature.assetPaths["wren.svg"]
	}

	loaded.LogoPath = logoPath
	loaded.DarkLogoPath = darkLogoPath
	loaded.IconPath = cmp.Or(faviconPath, logoPath, s.addAsset(theme.BuildMonogram(site.Title, settings.AccentColor)))
	loaded.shareImagePath = shareImagePath

	return errors.Join(errs...)
}

func (s *Server) loadStylesheets(settings *config.Theme, loaded *siteTheme) error {
	if settings.AccentColor != nil || settings.HeaderColor != nil {
		palette := theme.BuildPalette(settings.AccentColor, settings.HeaderColor)
		loaded.StylesheetPaths = append(loaded.StylesheetPaths, s.addAsset(palette))
	}

	if settings.StylesheetFile == "" {
		return nil
	}

	stylesheet, err := theme.ReadStylesheet(settings.StylesheetFile, s.addAsset)
	if err != nil {
		return fmt.Errorf("theme.stylesheet: %w", err)
	}

	loaded.StylesheetPaths = append(loaded.StylesheetPaths, s.addAsset(stylesheet))

	return nil
}

func (s *Server) loadTexts(site *config.Site, language string, loaded *siteTheme) error {
	homeText, err := s.parseHomeText(site, language)
	if err != nil {
		return err
	}

	footerOptions := s.NewMarkdownOptions(site, language, site.BaseDirectory)
	footerOptions.KeepLineBreaks = true

	footerText, err := markdown.Parse(site.Theme.FooterText.Select(language), footerOptions)
	if err != nil {
		return fmt.Errorf("theme.footer_text, %w", err)
	}

	loaded.homeTexts[language] = homeText.Render()
	loaded.footerTexts[language] = footerText.Render()

	return nil
}

func (s *Server) parseHomeText(site *config.Site, language string) (*markdown.Document, error) {
	if path := site.Theme.HomeFile.Select(language); path != "" {
		document, err := s.ReadMarkdownFile(site, language, path)
		if err != nil {
			return nil, fmt.Errorf("theme.home_file: %w", err)
		}

		return document, nil
	}

	document, err := markdown.Parse(site.Theme.HomeText.Select(language), s.NewMarkdownOptions(site, language, site.BaseDirectory))
	if err != nil {
		return nil, fmt.Errorf("theme.home_text, %w", err)
	}

	return document, nil
}

func (s *Server) loadMenus(site *config.Site, language string, loaded *siteTheme) error {
	headerItems, err := s.resolveMenuLinks(*site, language, site.Menu.HeaderLinks)
	if err != nil {
		return fmt.Errorf("menu.header, %w", err)
	}

	footerItems, err := s.resolveMenuLinks(*site, language, site.Menu.FooterLinks)
	if err != nil {
		return fmt.Errorf("menu.footer, %w", err)
	}

	loaded.menus[menuKey{position: HeaderMenu, language: language}] = headerItems
	loaded.menus[menuKey{position: FooterMenu, language: language}] = footerItems

	return nil
}

// NewMarkdownOptions returns the options for a text in language whose images are relative to directory.
// They publish images, so only a site loader may use them.
func (s *Server) NewMarkdownOptions(site *config.Site, language, directory string) markdown.Options {
	return markdown.Options{
		ResolveLink: func(reference string) string { return s.localizeLink(site, language, reference) },
		ResolveImage: func(reference string) (string, error) {
			return theme.PublishReference(reference, directory, s.addAsset)
		},
	}
}

// ReadMarkdownFile parses the file at path with NewMarkdownOptions.
func (s *Server) ReadMarkdownFile(site *config.Site, language, path string) (*markdown.Document, error) {
	text, err := config.ReadTextFile(path)
	if err != nil {
		return nil, err
	}

	if validText, _, isInvalid := strings.Cut(text, string(utf8.RuneError)); isInvalid {
		return nil, fmt.Errorf("%s, line %d: invalid character: save the file as UTF-8", path, 1+strings.Count(validText, "\n"))
	}

	document, err := markdown.Parse(text, s.NewMarkdownOptions(site, language, filepath.Dir(path)))
	if err != nil {
		return nil, fmt.Errorf("%s, %w", path, err)
	}

	return document, nil
}

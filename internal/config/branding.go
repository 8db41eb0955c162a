package config

import (
	"encoding/hex"
	"fmt"
	"maps"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// DefaultSiteTitle is the title of a site that the operator has not named.
const DefaultSiteTitle = "Shopwren"

// The names of the built-in links that Menu.HiddenLinks may contain.
const (
	AssessmentsLink = "assessments"
	ChecksLink      = "checks"
)

// Branding is the operator's own look and content of a collection's site. The web server reads its files when it starts.
type Branding struct {
	Theme           Theme      `toml:"theme"`
	Menu            Menu       `toml:"menu"`
	GuidesDirectory string     `toml:"guides"`
	RedirectsFile   string     `toml:"redirects"`
	Redirects       []Redirect `toml:"redirect"`

	// BaseDirectory is that of the configuration file. Images in its Markdown texts are relative to it.
	BaseDirectory string `toml:"-"`
}

// Theme is the look of a site. Every field is optional.
type Theme struct {
	LogoFile       string `toml:"logo"`
	DarkLogoFile   string `toml:"logo_dark"`
	ShowsTitle     bool   `toml:"show_title"` // beside the logo
	FaviconFile    string `toml:"favicon"`
	ShareImageFile string `toml:"share_image"`
	StylesheetFile string `toml:"stylesheet"`

	AccentColor *Color `toml:"accent"`
	HeaderColor *Color `toml:"header_color"`

	HomeText   LocalizedText `toml:"home_text"` // Markdown
	HomeFile   LocalizedText `toml:"home_file"`
	FooterText LocalizedText `toml:"footer_text"` // Markdown
}

// Menu is the navigation of a site.
type Menu struct {
	HeaderLinks []MenuLink `toml:"header"` // replace the built-in links
	FooterLinks []MenuLink `toml:"footer"` // precede the built-in links
	HiddenLinks []string   `toml:"hide"`
}

// MenuLink is a link in a menu. It is shown in each language for which it has a URL and a text.
type MenuLink struct {
	Text LocalizedText `toml:"text"` // nil for that of the built-in link with the same path
	URL  LocalizedText `toml:"url"`  // a path on the site, or an absolute URL
}

// Redirect maps a URL of the operator's former site to a new one.
type Redirect struct {
	From string `toml:"from"`
	To   string `toml:"to"`
}

// LocalizedText is a value by language code, written as a table, or as one string for all languages.
type LocalizedText map[string]string

const allLanguagesKey = "*"

// UnmarshalText implements encoding.TextUnmarshaler.
func (t *LocalizedText) UnmarshalText(text []byte) error {
	*t = LocalizedText{allLanguagesKey: string(text)}
	return nil
}

// Select returns the value for language, or "".
func (t LocalizedText) Select(language string) string {
	if value, ok := t[language]; ok {
		return value
	}

	return t[allLanguagesKey]
}

func (t LocalizedText) validate(setting string, siteLanguages []string) error {
	for _, language := range slices.Sorted(maps.Keys(t)) {
		if language != allLanguagesKey && !slices.Contains(siteLanguages, language) {
			return fmt.Errorf("%s: %q is not one of the site's languages, %s", setting, language, strings.Join(siteLanguages, ", "))
		}
	}

	return nil
}

// Color is an sRGB color, written as "#c2410c" or "#c40".
type Color struct{ Red, Green, Blue uint8 }

// UnmarshalText implements encoding.TextUnmarshaler.
func (c *Color) UnmarshalText(text []byte) error {
	digits := strings.TrimPrefix(strings.TrimSpace(string(text)), "#")
	if len(digits) == 3 {
		digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
	}

	channels, err := hex.DecodeString(digits)
	if err != nil || len(channels) != 3 {
		return fmt.Errorf(`invalid color %q, expected a value such as "#c2410c"`, text)
	}

	*c = Color{Red: channels[0], Green: channels[1], Blue: channels[2]}

	return nil
}

// String returns the color in CSS syntax.
func (c Color) String() string { return fmt.Sprintf("#%02x%02x%02x", c.Red, c.Green, c.Blue) }

// IsLocalPath reports whether a browser resolves reference to a URL on the same host.
// Browsers read a backslash as a slash, and ignore tabs and line breaks.
func IsLocalPath(reference string) bool {
	hasAuthority := strings.HasPrefix(reference, "//") || strings.HasPrefix(reference, `/\`)
	return strings.HasPrefix(reference, "/") && !hasAuthority && !strings.ContainsAny(reference, "\t\r\n")
}

func (b *Branding) resolveBrandingPaths(configPath string) {
	b.BaseDirectory = resolveRelativePath(configPath, ".")

	theme := &b.Theme
	for _, path := range []*string{
		&b.GuidesDirectory, &b.RedirectsFile,
		&theme.LogoFile, &theme.DarkLogoFile, &theme.FaviconFile, &theme.ShareImageFile, &theme.StylesheetFile,
	} {
		*path = resolveRelativePath(configPath, *path)
	}

	for language, path := range theme.HomeFile {
		theme.HomeFile[language] = resolveRelativePath(configPath, path)
	}
}

func (c *Collection) validateBranding() error {
	var errs errorList

	theme := &c.Theme
	if c.Title == DefaultSiteTitle && !reflect.ValueOf(c.Theme).IsZero() {
		errs.addf("title is required with a theme, as the name of the site")
	}

	if theme.DarkLogoFile != "" && theme.LogoFile == "" {
		errs.addf("theme.logo_dark requires theme.logo")
	}

	errs.add(theme.HomeText.validate("theme.home_text", c.Languages))
	errs.add(theme.HomeFile.validate("theme.home_file", c.Languages))
	errs.add(theme.FooterText.validate("theme.footer_text", c.Languages))

	for _, language := range c.Languages {
		if theme.HomeText.Select(language) != "" && theme.HomeFile.Select(language) != "" {
			errs.addf("theme.home_text and theme.home_file are both set for language %q: remove one", language)
		}
	}

	for i, link := range c.Menu.HeaderLinks {
		errs.add(link.validate(fmt.Sprintf("menu.header, link %d", i+1), c.Languages))
	}

	for i, link := range c.Menu.FooterLinks {
		errs.add(link.validate(fmt.Sprintf("menu.footer, link %d", i+1), c.Languages))
	}

	for _, name := range c.Menu.HiddenLinks {
		if name != AssessmentsLink && name != ChecksLink {
			errs.addf("menu.hide: got %q, expected %q or %q", name, AssessmentsLink, ChecksLink)
		}
	}

	return errs.join()
}

func (l *MenuLink) validate(setting string, siteLanguages []string) error {
	var errs errorList
	errs.add(l.Text.validate(setting+": text", siteLanguages))
	errs.add(l.URL.validate(setting+": url", siteLanguages))

	if len(l.URL) == 0 {
		errs.addf("%s: url is required", setting)
	}

	for _, target := range l.URL {
		parsed, err := url.Parse(target)
		if err != nil || !IsLocalPath(target) && !isAbsoluteHTTPURL(parsed) && parsed.Scheme != "mailto" {
			errs.addf("%s: invalid url %q, expected a path such as /deals, or an http, https or mailto URL", setting, target)
		}
	}

	return errs.join()
}

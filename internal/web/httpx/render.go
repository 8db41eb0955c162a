package httpx

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
	"github.com/shopwren/shopwren/internal/model"
)

const initialPageBufferBytes = 32 << 10

// templateKey identifies a parsed template: a page in one language, whose links have one prefix.
type templateKey struct {
	page           string
	locale         locale.Locale
	languagePrefix string
}

func (r *Request) newTemplateKey(page string) templateKey {
	return templateKey{page: page, locale: *r.Locale, languagePrefix: r.Site.LanguagePrefix(r.Locale.Code)}
}

// Render writes the feature's pages/NAME.html inside the layout as the response.
func (r *Request) Render(name string, data any) error {
	page, err := r.feature.loadTemplate(r.newTemplateKey(name))
	if err != nil {
		return err
	}

	body := bytes.NewBuffer(make([]byte, 0, initialPageBufferBytes))
	view := r.buildLayoutData(data)

	if r.RenderToolbar != nil {
		view.Toolbar, err = r.RenderToolbar()
		if err != nil {
			return err
		}
	}

	if err := page.Execute(body, view); err != nil {
		return err
	}

	header := r.Writer.Header()
	header.Set("Content-Language", r.Locale.Code)
	header.Set("Cache-Control", "no-cache")

	if r.IsPrivate {
		header.Set("Cache-Control", "no-store")
	}

	return r.SendBody("text/html; charset=utf-8", r.addHiddenFields(body.Bytes()))
}

// RenderPartial renders the template name of one of this feature's pages without the layout, for use in another feature's page.
func (f *Feature) RenderPartial(r *Request, page, name string, data any) (template.HTML, error) {
	parsed, err := f.loadTemplate(r.newTemplateKey(page))
	if err != nil {
		return "", err
	}

	var markup strings.Builder
	err = parsed.ExecuteTemplate(&markup, name, data)

	return template.HTML(markup.String()), err
}

func (f *Feature) loadTemplate(key templateKey) (*template.Template, error) {
	if parsed, ok := f.templateCache.Load(key); ok {
		return parsed.(*template.Template), nil
	}

	files := append(must(fs.Glob(f.files, "parts/*.html")), "pages/"+key.page+".html")
	layout := template.New("layout.html").Funcs(f.buildFuncMap(key))
	layout = template.Must(layout.ParseFS(baseFiles, "layout.html", "parts/*.html"))

	parsed, err := layout.ParseFS(f.files, files...)
	if err != nil {
		return nil, fmt.Errorf("parse page %q: %w", key.page, err)
	}

	f.templateCache.Store(key, parsed)
	return parsed, nil
}

func (f *Feature) buildFuncMap(key templateKey) template.FuncMap {
	translator := f.messages.Translator(&key.locale)
	checkMessageID := func(id string) error {
		if !translator.HasMessage(id) {
			return fmt.Errorf("unknown message ID %q", id)
		}

		return nil
	}

	return template.FuncMap{
		"t": func(id string, values ...any) (string, error) {
			return translator.Translate(id, values...), checkMessageID(id)
		},
		"print":       concatenateValues,
		"formversion": renderVersionField,
		"rich": func(id string, values ...any) (template.HTML, error) {
			return template.HTML(translator.TranslateHTML(id, escapeValues(values)...)), checkMessageID(id)
		},
		"link":    func(page string) string { return key.languagePrefix + page },
		"asset":   func(name string) string { return f.assetPaths[name] },
		"number":  translator.FormatNumber,
		"percent": translator.FormatPercent,
		"money":   translator.FormatMoney,
		"quantity": func(quantity model.Quantity, currency ...model.Currency) string {
			return translator.ForCurrency(cmp.Or(currency...)).FormatQuantity(quantity)
		},
		"diagnostic": func(text string) string { return diagnostics.TranslateFinding(translator.Locale, text) },
		"attribute":  translator.FormatAttribute,
		"unitprice":  translator.FormatUnitPrice,
		"priceunit": func(unit model.Unit, currency model.Currency) string {
			return translator.ForCurrency(currency).FormatPriceUnit(unit)
		},
		"day":      translator.FormatMonthDay,
		"date":     translator.FormatDate,
		"datetime": translator.FormatDateTime,
		"ago": func(at time.Time) template.HTML {
			relativeTime := template.HTMLEscapeString(translator.FormatRelativeTime(at, f.server.Now()))
			return template.HTML(`<time datetime="` + at.UTC().Format(time.RFC3339) + `">` + relativeTime + `</time>`)
		},
	}
}

// concatenateValues replaces the built-in "print", which prints the address of a pointer instead of its value.
func concatenateValues(values ...any) string {
	var text strings.Builder
	for _, value := range values {
		if target := reflect.Indirect(reflect.ValueOf(value)); target.IsValid() {
			fmt.Fprint(&text, target.Interface())
		}
	}

	return text.String()
}

func escapeValues(values []any) []any {
	for i, value := range values {
		switch value.(type) {
		case template.HTML, int, int64, float64:
		default:
			values[i] = template.HTMLEscaper(value)
		}
	}

	return values
}

type layoutData struct {
	Data               any
	Site               *config.Site
	Theme              *siteTheme
	FooterText         template.HTML
	Toolbar            template.HTML
	Language           string
	Query              string
	Canonical          string // empty if search engines must not index the page
	DefaultLanguageURL string
	OpenGraph          *openGraphView // nil for a private page
	Languages          []languageLink
	Header, Footer     []menuItem
	Bookmarks          []menuItem
}

type languageLink struct {
	*locale.Locale
	Path, Canonical     string
	Current, HasContent bool
}

func (r *Request) buildLayoutData(data any) *layoutData {
	canonicalPath := cmp.Or(r.CanonicalPath, r.path)
	currentPath := strings.TrimSuffix(r.path+"?"+r.URL.RawQuery, "?")

	if r.Method == http.MethodPost {
		currentPath = canonicalPath
	}

	view := &layoutData{
		Data:       data,
		Site:       &r.Site,
		Theme:      r.getTheme(),
		FooterText: r.getTheme().footerTexts[r.Locale.Code],
		Language:   r.Locale.Code,
		OpenGraph:  r.buildOpenGraphView(),
		Header:     r.buildMenu(HeaderMenu),
		Footer:     r.buildMenu(FooterMenu),
		Bookmarks:  r.buildMenu(HeaderBookmark),
	}

	if r.path == "/search" {
		view.Query = r.URL.Query().Get("q")
	}

	canonicalLanguage := r.Locale.Code
	if !r.hasContentIn(canonicalLanguage) {
		canonicalLanguage = r.ContentLanguages[0]
	}

	if !r.NoIndex && !r.IsPrivate && r.Method != http.MethodPost {
		view.Canonical = r.BuildAbsoluteURL(r.Site.LocalizePath(canonicalLanguage, canonicalPath))
		view.DefaultLanguageURL = r.BuildAbsoluteURL(canonicalPath)
	}

	if len(r.Site.Languages) > 1 {
		for _, code := range r.Site.Languages {
			view.Languages = append(view.Languages, languageLink{
				Locale:     r.Site.LookupLocale(code),
				Path:       r.Site.LocalizePath(code, currentPath),
				Canonical:  r.BuildAbsoluteURL(r.Site.LocalizePath(code, canonicalPath)),
				Current:    code == r.Locale.Code,
				HasContent: r.hasContentIn(code),
			})
		}
	}

	return view
}

func (r *Request) hasContentIn(language string) bool {
	return r.ContentLanguages == nil || slices.Contains(r.ContentLanguages, language)
}

var messageReferencePattern = regexp.MustCompile(`[{(]-?\s*(?:t|rich) "([^"]+)"`)

// ValidateFiles returns an error if a feature's files lack a translation, or if a template does not parse or uses
// an unknown message ID.
func ValidateFiles(files fs.FS) error {
	messages := locale.NewMessages("feature", files).WithBase(baseMessages)
	if err := messages.Validate(); err != nil {
		return err
	}

	feature := &Feature{files: files, messages: messages}
	english := locale.Lookup("en")

	var errs []error
	for _, file := range must(fs.Glob(files, "*/*.html")) {
		if path.Dir(file) == "pages" {
			_, err := feature.loadTemplate(templateKey{page: strings.TrimSuffix(path.Base(file), ".html"), locale: *english})
			errs = append(errs, err)
		}

		content := must(fs.ReadFile(files, file))
		for _, match := range messageReferencePattern.FindAllSubmatch(content, -1) {
			messageID := string(match[1])
			if !messages.Translator(english).HasMessage(messageID) {
				errs = append(errs, fmt.Errorf("%s: unknown message ID %q", file, messageID))
			}
		}
	}

	return errors.Join(errs...)
}

package httpx

import (
	"cmp"
	"context"
	"html/template"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
)

// Request is an HTTP request with its site, its locale and its response writer.
type Request struct {
	*http.Request
	Writer http.ResponseWriter
	Site   config.Site
	Locale *locale.Locale

	// A handler may set these before Render.
	Status        int    // defaults to 200
	NoIndex       bool   // forbids indexing by search engines
	IsPrivate     bool   // forbids indexing and caching
	CanonicalPath string // without a language prefix; defaults to the request's path
	OpenGraph     OpenGraph
	// ContentLanguages are the languages in which the content exists, or nil for all. In any other, the first one's URL is canonical.
	ContentLanguages []string
	// RenderToolbar, if set, returns markup that the layout shows below its header.
	RenderToolbar func() (template.HTML, error)

	server       *Server
	routePattern string
	feature      *Feature
	isPage       bool
	recorder     statusRecorder
	path         string // escaped, without a language prefix
}

type requestContextKey struct{}

// RequestFromContext returns the Request that ctx belongs to, or nil.
func RequestFromContext(ctx context.Context) *Request {
	r, _ := ctx.Value(requestContextKey{}).(*Request)
	return r
}

// Now returns the current time of the server's clock.
func (r *Request) Now() time.Time { return r.server.Now() }

// T translates one of the feature's messages into the request's language; see locale.Translator.
func (r *Request) T(id string, values ...any) string {
	return r.feature.messages.Translator(r.Locale).Translate(id, values...)
}

// PagePath returns the request's path without a language prefix.
func (r *Request) PagePath() string { return r.path }

// IsSecure reports whether the site's public URL uses HTTPS.
func (r *Request) IsSecure() bool { return strings.HasPrefix(r.Site.URL, "https:") }

// LocalizePath returns path with the prefix of the request's language.
func (r *Request) LocalizePath(path string) string { return r.Site.LocalizePath(r.Locale.Code, path) }

// BuildAbsoluteURL prepends the site's scheme and host to path. They come from the configuration, or else from the
// listener's address, and never from the Host header.
func (r *Request) BuildAbsoluteURL(path string) string {
	if localAddr, ok := r.Context().Value(http.LocalAddrContextKey).(net.Addr); ok && r.Site.URL == "" {
		return "http://" + localAddr.String() + path
	}

	return r.Site.URL + path
}

// SetCookie sets an HttpOnly cookie. A lifetime of 0 deletes the cookie.
func (r *Request) SetCookie(name, value string, lifetime time.Duration) {
	http.SetCookie(r.Writer, &http.Cookie{
		Name:     name,
		Value:    value,
		Path:     "/",
		MaxAge:   cmp.Or(int(lifetime.Seconds()), -1),
		HttpOnly: true,
		SameSite: http.SameSiteLaxMode,
		Secure:   r.IsSecure(),
	})
}

// CookieValue returns the value of the named cookie, or "" if the request has none.
func (r *Request) CookieValue(name string) string {
	cookie, err := r.Cookie(name)
	if err != nil {
		return ""
	}

	return cookie.Value
}

// SendBody writes body as the response, with r.Status if it is set.
func (r *Request) SendBody(contentType string, body []byte) error {
	r.Writer.Header().Set("Content-Type", contentType)
	if r.Status != 0 {
		r.Writer.WriteHeader(r.Status)
	}

	_, _ = r.Writer.Write(body) // fails only if the client has disconnected
	return nil
}

// resolveLocale sets r.Locale and r.path. It returns false if the path has the prefix of a language that the site does not offer.
func (r *Request) resolveLocale() bool {
	prefixLanguage, pagePath := r.server.splitLanguagePrefix(r.URL.EscapedPath())
	r.path = pagePath

	if slices.Contains(r.Site.Languages, prefixLanguage) {
		r.Locale = r.Site.LookupLocale(prefixLanguage)
		return true
	}

	r.Locale = r.Site.LookupLocale(r.negotiateLanguage())
	return prefixLanguage == ""
}

// listAcceptedLanguages returns the browser's languages in descending order of preference.
func (r *Request) listAcceptedLanguages() []language.Tag {
	const maxHeaderBytes = 256
	if r.isPage {
		r.addVary("Accept-Language")
	}

	header := r.Header.Get("Accept-Language")
	tags, _, _ := language.ParseAcceptLanguage(header[:min(len(header), maxHeaderBytes)])

	return tags
}

func (r *Request) negotiateLanguage() string {
	for _, tag := range r.listAcceptedLanguages() {
		if base, _ := tag.Base(); slices.Contains(r.Site.Languages, base.String()) {
			return base.String()
		}
	}

	return r.Site.Languages[0]
}

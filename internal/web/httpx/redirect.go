package httpx

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
)

// Redirect responds with 303 See Other to path in the request's language. It refuses a path that leads to another host.
func (r *Request) Redirect(path string) error {
	return r.redirectLocally(r.Site.LanguagePrefix(r.Locale.Code), path, http.StatusSeeOther)
}

// RedirectPermanently is like Redirect, with 301 Moved Permanently. It keeps the language prefix of the request, or its absence.
func (r *Request) RedirectPermanently(path string) error {
	// A canonical path may change back, and a cached redirect would then loop.
	r.Writer.Header().Set("Cache-Control", "no-cache")

	return r.redirectLocally(strings.TrimSuffix(r.URL.EscapedPath(), r.path), path, http.StatusMovedPermanently)
}

// redirectToLocalURL redirects to a URL from the request, which has its language prefix, or to defaultPath if it is not local.
func (r *Request) redirectToLocalURL(localURL, defaultPath string) error {
	if !isSafeRedirectTarget(localURL) {
		return r.Redirect(defaultPath)
	}

	return r.redirectLocally("", localURL, http.StatusSeeOther)
}

func isSafeRedirectTarget(path string) bool {
	// http.Redirect resolves dot segments, which can move a backslash to the start.
	return config.IsLocalPath(path) && !strings.Contains(path, `\`)
}

func (r *Request) redirectLocally(languagePrefix, path string, status int) error {
	if !isSafeRedirectTarget(path) {
		return fmt.Errorf("redirect from route %q: the target is not a path on this host", r.routePattern)
	}

	http.Redirect(r.Writer, r.Request, languagePrefix+path, status)
	return nil
}

func (r *Request) findRedirect() string {
	if r.server.FindRedirect == nil || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return ""
	}

	return r.server.FindRedirect(r)
}

// redirectIfMoved replaces a handler's apperr.NotFound with the operator's redirect, which thus never hides a page.
func (r *Request) redirectIfMoved(handlerErr error) error {
	if !errors.Is(handlerErr, apperr.NotFound) || r.recorder.status != 0 {
		return handlerErr
	}

	targetURL := r.findRedirect()
	if targetURL == "" {
		return handlerErr
	}

	// Without a lifetime, browsers would keep a wrong redirect forever.
	r.Writer.Header().Set("Cache-Control", "max-age=86400")
	http.Redirect(r.Writer, r.Request, targetURL, http.StatusMovedPermanently)

	return nil
}

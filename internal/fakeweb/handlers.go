package fakeweb

import (
	"io"
	"net/http"
)

// Status responds with the status code and its status text.
func Status(status int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, http.StatusText(status), status)
	})
}

// Throttle responds with status 429, and sets the Retry-After header unless retryAfter is empty.
func Throttle(retryAfter string) http.Handler {
	if retryAfter == "" {
		return Status(http.StatusTooManyRequests)
	}

	return WithHeader("Retry-After", retryAfter, Status(http.StatusTooManyRequests))
}

// Disconnect closes the connection without a response. The request is logged with status 0.
func Disconnect() http.Handler {
	return http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
}

// DisconnectAfter responds with status 200, sends bodyPrefix and closes the connection.
func DisconnectAfter(bodyPrefix string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, bodyPrefix)
		_ = http.NewResponseController(w).Flush()
		panic(http.ErrAbortHandler)
	})
}

// Hang never responds, and returns when the client cancels the request.
func Hang() http.Handler {
	return http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
}

// Redirect responds with status 301 and location as the unmodified Location header.
func Redirect(location string) http.Handler {
	return WithHeader("Location", location, Status(http.StatusMovedPermanently))
}

// RedirectToOrigin responds with a 301 redirect to the same path and query at origin, such as "https://new.example".
func RedirectToOrigin(origin string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		Redirect(origin+r.URL.RequestURI()).ServeHTTP(w, r)
	})
}

// RedirectToHTTPS redirects HTTP requests to HTTPS on the default port, and passes HTTPS requests to httpsHandler.
func RedirectToHTTPS(httpsHandler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.TLS == nil {
			RedirectToOrigin("https://"+normalizeHost(r.Host)).ServeHTTP(w, r)
			return
		}

		httpsHandler.ServeHTTP(w, r)
	})
}

// WithHeader adds a header to every response of handler.
func WithHeader(name, value string, handler http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add(name, value)
		handler.ServeHTTP(w, r)
	})
}

// Content responds with status 200, contentType and body.
func Content(contentType, body string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", contentType)
		_, _ = io.WriteString(w, body)
	})
}

// Text responds with status 200 and a plain text body.
func Text(body string) http.Handler { return Content("text/plain; charset=utf-8", body) }

// HTML responds with status 200 and an HTML body.
func HTML(body string) http.Handler { return Content("text/html; charset=utf-8", body) }

// Pages maps exact paths to handlers, and responds with status 404 to any other path.
type Pages map[string]http.Handler

func (p Pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if page := p[r.URL.Path]; page != nil {
		page.ServeHTTP(w, r)
		return
	}

	http.NotFound(w, r)
}

package httpx_test

import (
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"

	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestRedirectStaysOnHost(t *testing.T) {
	f := newFixture(t, 0)
	f.HandlePage("GET /forward", httpx.ReadLimits, func(r *httpx.Request) error { return r.RedirectPermanently(r.FormValue("to")) })

	for target, expected := range map[string]string{
		"/deals?page=2": "/deals?page=2", "//other.test": "", `/\other.test`: "", `/./\other.test`: "", "/\t/other.test": "", "https://other.test": "",
	} {
		response := httptest.NewRecorder()
		f.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/forward?to="+url.QueryEscape(target), nil))

		if actual := response.Header().Get("Location"); actual != expected {
			t.Errorf("%q: got a redirect to %q, expected %q", target, actual, expected)
		}
	}
}

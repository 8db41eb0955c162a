package storefront

import (
	"net/http"
	"strings"
)

// A MarketRouter serves each market of one shop from a handler of its own, as a shop with hand-set prices does.
type MarketRouter struct {
	// Default serves the requests that select no market, or one that the shop lacks.
	Default http.Handler
	// ByCountry is keyed by the value of ?country=.
	ByCountry map[string]http.Handler
	// ByPath is keyed by a prefix such as "/en-gb", which the handler does not see. It takes precedence.
	ByPath map[string]http.Handler
}

func (m MarketRouter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for prefix, handler := range m.ByPath {
		if strings.HasPrefix(r.URL.Path, prefix+"/") {
			http.StripPrefix(prefix, handler).ServeHTTP(w, r)
			return
		}
	}

	if handler, exists := m.ByCountry[r.URL.Query().Get("country")]; exists {
		handler.ServeHTTP(w, r)
		return
	}

	m.Default.ServeHTTP(w, r)
}

//go:build long

package woocommerce

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform"
	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
)

func TestPageAndVariationLimitsAreEnforced(t *testing.T) {
	for expectedMessage, variationsPerPage := range map[string]int{"past 5000 pages": 1, "more than 250000 variations": 90_000} {
		lastID := 100
		fetcher := &platformtest.FakeFetcher{Handler: func(w http.ResponseWriter, r *http.Request) {
			entries := []string{buildProductJSON(1, 100, 2)}
			if r.URL.Query().Get("type") == "variation" {
				entries = make([]string, variationsPerPage)
				for i := range entries {
					lastID++
					entries[i] = fmt.Sprintf(`{"id":%d}`, lastID)
				}
			}

			w.Header().Set("X-WP-TotalPages", "9999")
			_, _ = io.WriteString(w, buildListJSON(entries...))
		}}

		_, err := crawlInto(&platformtest.Recorder{}, fetcher, nil)
		if !platform.HasCause(err, platform.CausePaginationLimit) || !strings.Contains(err.Error(), expectedMessage) {
			t.Errorf("got error %v, expected a pagination limit error with %q", err, expectedMessage)
		}
	}
}

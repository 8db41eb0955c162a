package httpx_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

func TestUnitsFollowMarketOrElseBrowser(t *testing.T) {
	settings := config.Default()
	settings.DataDirectory = t.TempDir()

	settings.Collections = []config.Collection{
		{Name: "markets", Host: "markets.example", Markets: []config.Market{{Code: "US", Currency: "USD"}, {Code: "DE", Currency: "EUR"}}},
		{Name: "plain", Host: "plain.example"},
	}

	if err := settings.Validate(); err != nil {
		t.Fatal(err)
	}

	files := fstest.MapFS{"pages/size.html": {Data: []byte(`{{define "main"}}[{{quantity . "USD"}} {{quantity . "EUR"}}]{{end}}`)}}
	server := httpx.New(httpx.Options{Config: &settings})
	server.NewFeature(files, locale.NewMessages("size", files)).HandlePage("GET /size", httpx.ReadLimits, func(r *httpx.Request) error {
		return r.Render("size", model.Quantity{Amount: 340, Unit: model.UnitGram})
	})

	for _, test := range []struct{ url, header, value, expected, vary string }{
		{"http://markets.example/en/size", "Accept-Language", "de-DE", "[12 oz 12 oz]", "Cookie"},
		{"http://markets.example/en/size", "Cookie", "market=DE", "[340 g 340 g]", "Cookie"},
		{"http://markets.example/en/size?market=DE", "Accept-Language", "en-US", "[340 g 340 g]", "Cookie"},
		{"http://plain.example/en/size", "Accept-Language", "en-US,en;q=0.9", "[12 oz 340 g]", "Accept-Language"},
		{"http://plain.example/en/size", "Accept-Language", "en-GB,en-US;q=0.9", "[340 g 340 g]", "Accept-Language"},
		{"http://plain.example/en/size", "Accept-Language", "en", "[340 g 340 g]", "Accept-Language"},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, test.url, nil)
		request.Header.Set(test.header, test.value)

		response := httptest.NewRecorder()
		server.ServeHTTP(response, request)

		if !strings.Contains(strings.ReplaceAll(response.Body.String(), "\u00a0", " "), test.expected) {
			t.Errorf("%+v: the page lacks the expected quantities", test)
		}

		if vary := strings.Join(response.Header().Values("Vary"), ","); !strings.Contains(vary, test.vary) {
			t.Errorf("%+v: got Vary %q", test, vary)
		}
	}
}

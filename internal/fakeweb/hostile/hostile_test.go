package hostile_test

import (
	"encoding/json"
	"image/png"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/hostile"
)

// fetchBodyPrefix returns the first 4 MiB of the response body, or the part that arrives within one minute. The
// synctest bubble fails the test if the handler does not return.
func fetchBodyPrefix(t *testing.T, handler http.Handler, target string) (body string, err error) {
	synctest.Test(t, func(*testing.T) {
		web := fakeweb.NewInMemory()
		defer web.Close()

		web.AddSite("odd.example", handler)
		client := web.Client()
		client.Timeout = time.Minute

		var response *http.Response
		response, err = client.Get("https://odd.example" + target)
		if err != nil {
			return
		}
		defer response.Body.Close()

		var content []byte
		content, err = io.ReadAll(io.LimitReader(response.Body, 4<<20))
		body = string(content)
	})

	return body, err
}

func TestGzipBombIsValidGzip(t *testing.T) {
	body, err := fetchBodyPrefix(t, hostile.GzipBomb("text/html", 3), "/")
	if len(body) != 3<<20 || err != nil {
		t.Errorf("got %d decompressed bytes (error %v), expected 3 MiB", len(body), err)
	}
}

func TestShopsServeExpectedMalformedResponses(t *testing.T) {
	const feedTarget = "/products.json?page=9"
	shops := hostile.NewShops()
	for name, test := range map[string]struct {
		target     string
		isExpected func(body string, err error) bool
	}{
		"endless": {feedTarget, func(body string, _ error) bool {
			return len(body) == 4<<20
		}},
		"trickle": {feedTarget, func(body string, err error) bool {
			return err != nil && len(body) >= 60 && len(body) <= 61
		}},
		"deep-json": {feedTarget, func(body string, _ error) bool {
			return strings.Count(body, "]") == 500_001
		}},
		"redirect-loop": {feedTarget, func(_ string, err error) bool {
			return err != nil && strings.Contains(err.Error(), "10 redirects")
		}},
		"same-page": {feedTarget, func(body string, _ error) bool {
			return strings.Contains(body, "Product 250")
		}},
		"sitemap-loop": {"/sitemap.xml?part=4", func(body string, _ error) bool {
			return strings.Contains(body, "odd.example/sitemap.xml?part=5")
		}},
		"absurd": {"/products.json", func(body string, _ error) bool {
			return json.Valid([]byte(body)) && strings.Contains(body, "NaN")
		}},
		"huge-image": {"/poster.png", func(body string, _ error) bool {
			config, err := png.DecodeConfig(strings.NewReader(body))
			return err == nil && config.Width == 60_000
		}},
	} {
		body, err := fetchBodyPrefix(t, shops[name], test.target)
		if !test.isExpected(body, err) {
			t.Errorf("%s: unexpected response of %d bytes (error %v): %.200q", name, len(body), err, body)
		}
	}
}

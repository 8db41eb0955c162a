package cli_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
)

// disableSystemResolver makes each lookup that bypasses --resolver fail without a query. The test must not be parallel.
func disableSystemResolver(t *testing.T) {
	systemResolver := net.DefaultResolver
	t.Cleanup(func() { net.DefaultResolver = systemResolver })

	net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("the lookup bypassed --resolver")
	}}
}

func TestConfiguredURLsAreLookedUpThroughResolver(t *testing.T) {
	disableSystemResolver(t)

	var registryRequestCount atomic.Int64

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/rdap") {
			registryRequestCount.Add(1)
		}

		fmt.Fprintln(w, "new-shop.example")
	}))
	defer server.Close()

	f := newFixture(t)
	f.env["SHOPWREN_CONTACT"] = "operator@bot.example"

	web := f.startFakeWeb()
	web.AddSite("shop.example", storefront.NewShopify(storefront.New(storefront.Info{}, storefront.NewNumberedProducts(1)...)))
	web.DNS.Set("service.example", "A", "127.0.0.1")
	serviceURL := strings.Replace(server.URL, "127.0.0.1", "service.example", 1)

	f.assertCommand("doctor --public-url "+serviceURL, 1, "does not publish the signing key")
	f.assertCommand("domains list "+serviceURL+"/domains.txt", 0)

	configPath := writeTempFile(t, "shopwren.toml", fmt.Sprintf("[assess]\nrdap_url = %q", serviceURL+"/rdap"))
	f.assertCommand("assess shop.example --config "+configPath, 0)

	if registryRequestCount.Load() == 0 {
		t.Error("the registry received no request")
	}
}

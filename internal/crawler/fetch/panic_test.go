package fetch_test

import (
	"context"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/policy"
)

func TestPanicDuringRequestReleasesPermit(t *testing.T) {
	withFixture(t, func(f *fixture) {
		const panicMessage = "injected panic"

		f.addShop("a.example")

		panickingClient := f.newClient(func(options *fetch.Options) {
			options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
				if address != options.ResolverAddress {
					panic(panicMessage)
				}

				return f.web.Dial(ctx, network, address)
			}
		})

		session := f.openSessionWith(panickingClient, defaultPolicy.Catalog, "a.example", fetch.SessionOptions{})

		err := apperr.RunWithRecover(func() error { return session.tryGet("https://a.example/", policy.HTML) })
		if err == nil || !strings.Contains(err.Error(), panicMessage) {
			f.Fatalf("got %v, expected the recovered panic", err)
		}

		// A leaked permit would block the site for at least its TTL.
		ctx, cancel := context.WithTimeout(f.Context(), 3*time.Second)
		defer cancel()

		response, err := f.openSession(defaultPolicy.Catalog, "a.example").Get(ctx, mustParseURL("https://a.example/"), policy.HTML)
		if err != nil || response.Status != http.StatusOK {
			f.Errorf("next request: got %v, expected status 200", err)
		}
	})
}

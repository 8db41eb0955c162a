package fetch_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/crawler/httpcache"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/fakeweb"
)

// fetchFeed requests https://a.example/feed, and expects a body, or status 304 if expectedBody is empty.
func (f *fixture) fetchFeed(validator httpcache.Validator, expectedBody string) httpcache.Validator {
	f.Helper()

	session := f.openSession(defaultPolicy.Catalog, "a.example")
	defer session.Close()

	request := fetch.Request{URL: mustParseURL("https://a.example/feed"), Kind: policy.CatalogPage, Validator: validator}

	response, err := session.Do(f.Context(), request)
	if err != nil || string(response.Body) != expectedBody || response.IsNotModified != (expectedBody == "") {
		f.Fatalf("got %+v, %v, expected body %q", response, err, expectedBody)
	}

	return response.Validator
}

func TestValidatorIsSentOnlyToURLThatSuppliedIt(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		site.Override("/feed", fakeweb.Redirect("/us"))
		site.Override("/us", fakeweb.WithConstantETag(fakeweb.Text("dollars")))
		site.Override("/gb", fakeweb.WithConstantETag(fakeweb.Text("pounds")))

		validator := f.fetchFeed(httpcache.Validator{}, "dollars")
		f.fetchFeed(validator, "")

		site.Override("/feed", fakeweb.Redirect("/gb"))
		f.fetchFeed(validator, "pounds")
	})
}

func TestFileThatWasReplacedByOlderOneIsFetchedAgain(t *testing.T) {
	withFixture(t, func(f *fixture) {
		site := f.addShop("a.example")
		serveFile := func(content string, age time.Duration) {
			modifiedAt := time.Now().Add(-age)

			site.Override("/feed", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				http.ServeContent(w, r, "", modifiedAt, strings.NewReader(content))
			}))
		}

		serveFile("new", time.Hour)
		validator := f.fetchFeed(httpcache.Validator{}, "new")
		f.fetchFeed(validator, "")

		serveFile("backup", 2*time.Hour)
		f.fetchFeed(validator, "backup")
	})
}

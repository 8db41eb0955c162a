package webtest_test

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

const signInPath = "/operator/sign-in"

var operatorLinkPattern = regexp.MustCompile(`(?:href|action)="(/en/operator[^"#]*)`)

// tableDump has the rows of each table as text.
type tableDump struct {
	rowsByTable map[string]string
	table       string
}

func (d *tableDump) BeginTable(table db.Table) error {
	d.table = table.Name
	return nil
}

func (d *tableDump) WriteRow(values []any) error {
	d.rowsByTable[d.table] += fmt.Sprintln(values...)
	return nil
}

type routeWalk struct {
	*webtest.Installation
	t *testing.T
}

// newRouteWalk returns an installation in which the shop a.example, the product 1 and the change 1 exist.
func newRouteWalk(t *testing.T) routeWalk {
	walk := routeWalk{Installation: newOfflineInstallation(t), t: t}
	walk.EnableOperator()

	for _, shopName := range []string{"a.example", "b.example", "removed.example"} {
		storetest.SeedCrawl(t, walk.Store, shopName, webtest.Now, storetest.NewProduct("1", "Brightleaf Green Tea 100 g", "0.01"))
	}

	storetest.RequireNoError(t, walk.Shops.UpdateSettings(t.Context(), "b.example", shops.SettingsUpdate{Paused: new(true)}))

	_, err := walk.Shops.Remove(t.Context(), "removed.example")
	storetest.RequireNoError(t, err)
	storetest.RequireNoError(t, walk.UpdateDerivedDataAndIndex(t.Context()))

	return walk
}

// listPaths returns a path for each route with this method, below prefix.
func (w routeWalk) listPaths(method, prefix string) []string {
	replacer := strings.NewReplacer("{shop}", "a.example", "{domain}", "a.example", "{$}", "")

	var paths []string

	for _, pattern := range w.Handler.Patterns() {
		routeMethod, path, _ := strings.Cut(pattern, " ")
		if strings.Contains(pattern, "/operator") && routeMethod != http.MethodGet && routeMethod != http.MethodPost {
			w.t.Errorf("the route %q has neither GET nor POST, so it is not tested", pattern)
		}

		if routeMethod == method && strings.HasPrefix(path, prefix) {
			paths = append(paths, pathParameterPattern.ReplaceAllString(replacer.Replace(path), "1"))
		}
	}

	if len(paths) < 10 {
		w.t.Fatalf("got the %s routes %q, expected at least 10", method, paths)
	}

	return paths
}

func (w routeWalk) dumpTables() map[string]string {
	dump := tableDump{rowsByTable: map[string]string{}}
	storetest.RequireNoError(w.t, w.Store.DB.DumpTables(w.t.Context(), &dump))

	return dump.rowsByTable
}

func (w routeWalk) expectNoChange(description string, sendRequest func()) {
	w.t.Helper()

	before := w.dumpTables()
	sendRequest()
	after := w.dumpTables()

	for _, dump := range []map[string]string{before, after} {
		for table := range dump {
			// Each lease, such as the lock of a form, takes a token from a counter.
			if table != "counters" && before[table] != after[table] {
				w.t.Fatalf("%s changed the table %s", description, table)
			}
		}
	}
}

func TestNoOperatorRouteAnswersWithoutSession(t *testing.T) {
	walk := newRouteWalk(t)

	for _, method := range []string{http.MethodGet, http.MethodPost} {
		for _, path := range walk.listPaths(method, "/operator") {
			if path == signInPath {
				continue
			}

			request := walk.NewFormRequest(path, url.Values{"shops": {"c.example"}})
			request.Method = method
			request.AddCookie(&http.Cookie{Name: "shopwren_operator", Value: "guessed"})

			walk.expectNoChange(method+" "+path, func() {
				response := walk.SendRequest(request)
				location := response.Header().Get("Location")

				// A feed reader has a key instead of a session.
				isHiddenFeed := path == "/operator/warnings" && response.Code == http.StatusNotFound
				if !isHiddenFeed && !strings.HasPrefix(location, "/en"+signInPath) {
					t.Errorf("%s %s: got status %d to %q, expected the sign-in page", method, path, response.Code, location)
				}
			})
		}
	}
}

func TestNoOperatorRouteChangesDataOnGet(t *testing.T) {
	walk := newRouteWalk(t)
	walk.SignInOperator()

	// The paths of POST routes are included, and so is each link and action that a page shows.
	paths := append(walk.listPaths(http.MethodGet, "/operator"), walk.listPaths(http.MethodPost, "/operator")...)
	isKnown := map[string]bool{}

	for i := 0; i < len(paths); i++ {
		walk.expectNoChange("GET "+paths[i], func() {
			response := walk.SendGet(paths[i])
			if response.Code >= http.StatusInternalServerError {
				t.Errorf("GET %s: got status %d", paths[i], response.Code)
			}

			if cacheControl := response.Header().Get("Cache-Control"); response.Code == http.StatusOK && cacheControl != "no-store" {
				t.Errorf("GET %s: got Cache-Control %q, expected no-store", paths[i], cacheControl)
			}

			for _, match := range operatorLinkPattern.FindAllStringSubmatch(response.Body.String(), -1) {
				if link := html.UnescapeString(match[1]); !isKnown[link] {
					isKnown[link] = true
					paths = append(paths, link)
				}
			}
		})
	}

	walk.ExpectResponse("/operator", http.StatusOK, "Needs attention")
}

func TestNoRouteAcceptsFormFromAnotherSite(t *testing.T) {
	walk := newRouteWalk(t)
	walk.SignInOperator()

	for _, header := range []http.Header{
		{"Sec-Fetch-Site": {"cross-site"}},
		{"Sec-Fetch-Site": {"same-site"}},
		{"Origin": {"https://other.example"}},
	} {
		walk.expectNoChange(fmt.Sprint("a form with ", header), func() {
			for _, path := range walk.listPaths(http.MethodPost, "/") {
				request := walk.NewFormRequest(path, url.Values{"shops": {"c.example"}})
				maps.Copy(request.Header, header)

				if response := walk.SendRequest(request); response.Code != http.StatusForbidden {
					t.Errorf("POST %s with %v: got status %d, expected 403", path, header, response.Code)
				}
			}
		})
	}
}

package shopadmin_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/web/webtest"
)

// BenchmarkShopList has 10,000 shops, each with a week of crawls and a past backoff. A tenth of them fail.
func BenchmarkShopList(b *testing.B) {
	installation := webtest.Open(b, webtest.Files{webtest.ConfigFileName: `resolver = "127.0.0.1:1"`})
	installation.SignInOperator()

	params := make([]shops.Params, 10_000)
	for i := range params {
		params[i] = shops.Params{Name: fmt.Sprintf("shop%d.example", i), Collections: []string{"tea"}}
	}

	_, err := installation.Store.Catalog.AddShops(b.Context(), params)
	storetest.RequireNoError(b, err)

	err = installation.Store.DB.Write(b.Context(), func(tx db.Tx) error {
		return tx.ExecEach(b.Context(), []string{
			`UPDATE shops SET last_crawl_outcome = 'complete', last_crawl_started_at = ?1, last_success_at = ?1`,
			`UPDATE shops SET last_crawl_outcome = 'failed', failure_count = 2, last_crawl_started_at = ?1,
				last_crawl_reason = 'page 2 of the product feed could not be read: a.example/feed answered 502; try again later' WHERE id % 10 = 0`,
			`INSERT INTO site_states (site, backoff_until) SELECT name, ?1 FROM shops`,
			`INSERT INTO crawls SELECT s.id, ?1 - n.id * 21600000, 'complete', '', 0, 100, 2 FROM shops s, shops n WHERE n.id <= 28`,
		}, db.EncodeTime(webtest.Now.Add(-time.Hour)))
	})
	storetest.RequireNoError(b, err)

	for _, path := range []string{"/en" + shopsPath, "/de" + shopsPath, "/de" + shopsPath + "/shop9.example", "/de" + quarantinePath} {
		b.Run(path, func(b *testing.B) {
			installation.ExpectResponse(path, http.StatusOK)

			for b.Loop() {
				installation.SendGet(path)
			}
		})
	}
}

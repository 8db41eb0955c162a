// Command colly crawls Shopify shops into SQLite with Colly.
//
//	colly SCHEMA DATABASE ORIGIN…
//
// Each page is one transaction of prepared statements. A variant is written only if it changed.
package main

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"

	"github.com/goccy/go-json"
	"github.com/gocolly/colly/v2"
	_ "github.com/mattn/go-sqlite3"
)

const (
	maxBodyBytes   = 64 << 20
	requestTimeout = 2 * time.Minute
	requestDelay   = time.Second
)

type shopifyProduct struct {
	ID       int64    `json:"id"`
	Title    string   `json:"title"`
	Handle   string   `json:"handle"`
	BodyHTML string   `json:"body_html"`
	Vendor   string   `json:"vendor"`
	Type     string   `json:"product_type"`
	Tags     []string `json:"tags"`
	Variants []struct {
		ID             int64  `json:"id"`
		Title          string `json:"title"`
		SKU            string `json:"sku"`
		Price          string `json:"price"`
		CompareAtPrice string `json:"compare_at_price"`
		Available      bool   `json:"available"`
	} `json:"variants"`
	Images []struct {
		URL string `json:"src"`
	} `json:"images"`
	Options []struct {
		Name string `json:"name"`
	} `json:"options"`
}

func main() {
	schemaPath := os.Args[1]
	databasePath := os.Args[2]
	origins := os.Args[3:]

	database := must(sql.Open("sqlite3", databasePath))
	database.SetMaxOpenConns(1)

	schema := must(os.ReadFile(schemaPath))
	must(database.Exec(string(schema)))

	store := newStorage(database)
	collector := newCollector()

	shopsByHost := map[string]*shopState{}
	for _, origin := range origins {
		originURL := must(url.Parse(origin))
		shopsByHost[originURL.Host] = store.loadShop(origin, originURL.Hostname())
		exitOnError(collector.Limit(&colly.LimitRule{DomainGlob: originURL.Host, Parallelism: 1, Delay: requestDelay}))
	}

	requestNextPage := func(shop *shopState) {
		shop.pageNumber++

		pageURL := fmt.Sprintf("%s/products.json?limit=250&page=%d", shop.origin, shop.pageNumber)
		exitOnError(collector.Visit(pageURL))
	}

	collector.OnError(func(_ *colly.Response, err error) { exitOnError(err) })
	collector.OnResponse(func(response *colly.Response) {
		var page struct{ Products []shopifyProduct }
		exitOnError(json.Unmarshal(response.Body, &page))

		if len(page.Products) == 0 {
			return
		}

		shop := shopsByHost[response.Request.URL.Host]
		store.savePage(shop, page.Products, parseCurrency(*response.Headers))
		requestNextPage(shop)
	})

	for _, shop := range shopsByHost {
		requestNextPage(shop)
	}

	collector.Wait()
	exitOnError(database.Close())
}

func newCollector() *colly.Collector {
	collector := colly.NewCollector(colly.Async(), colly.MaxBodySize(maxBodyBytes))
	collector.IgnoreRobotsTxt = false
	collector.DisableCookies()
	collector.SetRequestTimeout(requestTimeout)
	collector.WithTransport(&http.Transport{DialContext: dialLoopback})

	return collector
}

// dialLoopback connects to the requested port on loopback, whatever the host.
func dialLoopback(ctx context.Context, network, hostPort string) (net.Conn, error) {
	_, port, _ := net.SplitHostPort(hostPort)

	var dialer net.Dialer

	return dialer.DialContext(ctx, network, "127.0.0.1:"+port)
}

func parseCurrency(header http.Header) string {
	response := http.Response{Header: header}
	for _, cookie := range response.Cookies() {
		if cookie.Name == "cart_currency" {
			return cookie.Value
		}
	}

	return ""
}

func exitOnError(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[Value any](value Value, err error) Value {
	exitOnError(err)
	return value
}

package check_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/sitecheck/check/checktest"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// BenchmarkHealthyCheck measures the time from request to report, under the crawl policy and on loopback sockets.
func BenchmarkHealthyCheck(b *testing.B) {
	web, err := fakeweb.Start()
	if err != nil {
		b.Fatal(err)
	}
	defer web.Close()

	repositories := storetest.NewSQLite(b).Open(b)
	client := fetchtest.NewClient(b, repositories, web)
	checker := checktest.NewChecker(b, repositories, client, new(config.Default()))

	var totalRequestDelay time.Duration
	for i := 0; b.Loop(); i++ {
		site := fixture{web: web}.addHealthySite(fmt.Sprint("site", i, ".test"))
		report, err := checker.RunCheck(b.Context(), site.Host)
		if err != nil {
			b.Fatal(err)
		}

		totalRequestDelay += time.Duration(report.RequestCount-1) * client.Policy().MinRequestDelay
	}

	b.ReportMetric((b.Elapsed()-totalRequestDelay).Seconds()/float64(b.N), "overhead-s/op")
}

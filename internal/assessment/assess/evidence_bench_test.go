package assess_test

import (
	"fmt"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

// BenchmarkClusterEvidence builds the report of 25 copies of a shop that changed their identity and then parked.
func BenchmarkClusterEvidence(b *testing.B) {
	const copyCount = 25

	f := newFixture(b, storetest.NewSQLite(b).Open(b), fetchtest.DisableRateLimits)
	home := newShopHomeHandler(generateText(1) + prepaymentFooterHTML)

	var names []string
	for i := range copyCount {
		name := fmt.Sprintf("copy%02d.example", i)
		names = append(names, name)
		f.web.AddSite(name, fakeweb.Pages{"/": home, "/impressum": fakeweb.HTML(copiedNoticeHTML)})
	}

	f.assessDomains(names...)

	for _, name := range names {
		notice := newNoticeHandler("Greif Handel GmbH", secondVATID, "info@greif.example")
		f.web.Site(name).SetHandler(fakeweb.Pages{"/": home, "/impressum": notice})
	}

	f.assessDomains(names...)
	f.parkDomains(names...)

	for b.Loop() {
		f.assertEqual("domains", len(f.getClusterEvidence(names[0]).Domains), copyCount)
	}
}

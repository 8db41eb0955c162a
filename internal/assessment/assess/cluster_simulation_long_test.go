//go:build long

package assess_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/scheduler"
)

const (
	hostingIP = "127.8.8.8"
	parkingIP = "127.9.9.9"

	// platformHeadHTML and platformTextHTML are what every new shop of the platform starts with.
	platformHeadHTML = `<script src="https://cdn.shopify.com/s/theme.js"></script><script>Shopify.shop = "x.myshopify.com"</script>
		<link rel="icon" href="/favicon.ico">`
	platformTextHTML = `<h2>Image banner</h2><p>Give customers details about the banner image(s) or content on the template.</p>
		<h2>Talk about your brand</h2><p>Share information about your brand with your customers. Describe a product, make announcements,
		or welcome customers to your store.</p><h2>Image with text</h2><p>Pair text with an image to focus on your chosen product,
		collection, or blog post. Add details on availability, style, or even provide a review.</p><h2>Featured collection</h2>
		<p>Example product title</p><p>Example product title</p><h2>Multicolumn</h2><p>Pair large text with an image to tell a story, explain a
		detail about your product, or describe a new promotion.</p><h2>Collapsible content</h2><p>Use this text to share information
		about your product or shipping policies.</p><h2>Subscribe to our emails</h2><p>Be the first to know about new collections and exclusive
		offers.</p><p>Share contact information, store details, and brand content with your customers.</p><p>Your cart is empty. Continue shopping.
		Have an account? Log in to check out faster. Taxes, discounts and shipping calculated at checkout.</p>
		<p>Choosing a selection results in a full page refresh. Opens in a new window. Powered by Shopify</p>`
)

// newPlatformShopPages returns a shop with the platform's default favicon and text. identity selects all its business details.
func newPlatformShopPages(name, ownText string, identity int) fakeweb.Pages {
	company := fmt.Sprintf("Kontor %c%c GmbH", 'A'+identity/26, 'a'+identity%26)

	return fakeweb.Pages{
		"/":            newShopHomeHandler(platformHeadHTML + platformTextHTML + ownText + noticeLinkHTML),
		"/impressum":   newNoticeHandler(company, fmt.Sprintf("DE%d", 200_000_000+identity), fmt.Sprintf("info%d@%s", identity, name)),
		"/favicon.ico": newFaviconHandler("default icon"),
	}
}

// Each copy is a shop for six days, so the first and the last are never online together. The copies use two texts,
// and only a company that two of them name on different days connects the two halves.
func TestCopiesThatChangeIdentityAndParkFormOneCluster(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		const copyCount, strangerCount, lastDay = 25, 30, 70
		const firstCopyOfSecondText = 13

		f.web.AddSite("parking.example", fakeweb.HTML(parkedHomeHTML), fakeweb.WithIP(parkingIP))

		startedAt := time.Now()
		eventsByDay := map[int][]func(){}
		var copyNames, strangerNames []string

		addShop := func(name, ownText string, identity, openingDay int) {
			eventsByDay[openingDay] = append(eventsByDay[openingDay], func() {
				f.web.AddSite(name, newPlatformShopPages(name, ownText, identity), fakeweb.WithIP(hostingIP))
				f.web.DNS.Set(name, "NS", "ns1.host.example.")
				f.ingestDomains(name)
			})
		}

		parkShop := func(name string, parkingDay int) {
			eventsByDay[parkingDay] = append(eventsByDay[parkingDay], func() {
				f.web.Site(name).SetHandler(fakeweb.HTML(parkedHomeHTML))
				f.web.DNS.Set(name, "A", parkingIP)
			})
		}

		for i := range copyCount {
			name := fmt.Sprintf("copy%02d.example", i)
			text := generateText(i / firstCopyOfSecondText)
			copyNames = append(copyNames, name)

			secondIdentity := 100 + i
			if i == copyCount-1 {
				secondIdentity = 0
			}

			addShop(name, text, i, 2*i)
			eventsByDay[2*i+3] = append(eventsByDay[2*i+3], func() { f.web.Site(name).SetHandler(newPlatformShopPages(name, text, secondIdentity)) })
			parkShop(name, 2*i+6)
		}

		// A third of the strangers has no text but the platform's, and half of them park too.
		for i := range strangerCount {
			name := fmt.Sprintf("stranger%02d.example", i)
			strangerNames = append(strangerNames, name)

			text := generateText(10 + i)
			if i%3 == 0 {
				text = ""
			}

			addShop(name, text, 200+i, i)
			if i%2 == 0 {
				parkShop(name, i+10)
			}
		}

		f.simulateScheduler(6*time.Hour, func(*scheduler.Scheduler) bool {
			today := int(time.Since(startedAt) / day)
			for _, event := range eventsByDay[today] {
				event()
			}

			delete(eventsByDay, today)
			return today <= lastDay
		})

		report := f.getClusterEvidence(copyNames[7])
		f.assertEqual("members", report.Cluster.Domains, copyNames)
		f.assertEqual("domains with evidence", len(report.Domains), copyCount)

		for _, evidence := range report.Domains {
			assertCopyEvidence(f, evidence)
		}

		clusters, _, err := f.ListClusters(f.Context(), 0, 0)
		f.requireNoError(err)

		for _, cluster := range clusters {
			f.assertEqual("listed cluster", cluster.Domains, copyNames)
		}

		f.assertEqual("number of clusters", len(clusters), 1)

		counts, err := f.CountReviewList(f.Context(), assess.Filter{IndicatorValue: parkingIP})
		f.requireNoError(err)
		f.assertEqual("domains at the parking address", counts.MatchCount, copyCount+strangerCount/2)

		for _, name := range slices.Concat(copyNames, strangerNames) {
			if _, maxRequestCount := summarizeSessions(f.web.Site(name).Requests(), startedAt); maxRequestCount > 4 {
				t.Errorf("%s: got a session of %d requests, expected at most 4", name, maxRequestCount)
			}
		}
	})
}

func assertCopyEvidence(f *fixture, evidence assess.DomainEvidence) {
	var kinds []string
	companies := map[string]bool{}

	for _, observation := range evidence.Observations {
		kinds = append(kinds, *observation.Kind)
		if observation.Legal != nil {
			companies[*observation.Legal.Company] = true
		}

		for _, source := range observation.Sources {
			f.assertEqual(source.URL+" has a hash", source.SHA256 != nil, true)
		}
	}

	f.assertEqual(evidence.Domain+": kinds and number of companies", []any{kinds, len(companies)}, "[[parked shop shop] 2]")
}

package profile_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/ownership/profile"
	"github.com/shopwren/shopwren/internal/ownership/profile/extract"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/fetchtest"
)

const testDomain = "nordlicht.example"

// fixture simulates one server process.
type fixture struct {
	*testing.T
	*profile.Service
	database storetest.Database
	web      *fakeweb.Web
	store    *storage.Repositories
	member   ownership.Member
}

// startProcess returns a fixture with its own Service and connection to the same database.
func (f fixture) startProcess(clientOptions ...func(*fetch.Options)) fixture {
	f.store = f.database.Open(f.T)
	f.Service = profile.NewService(profile.Dependencies{
		Store:        f.store.Ownership,
		Catalog:      f.store.Catalog,
		Suppressions: f.store.Assessment,
		Leases:       f.store.DB,
		Clock:        f.store.DB,
		Client:       fetchtest.NewClient(f.T, f.store, f.web, clientOptions...),
	})

	f.Cleanup(f.Close)

	return f
}

// runSimulation runs test with the real crawl policy on a fake clock, and fails if the crawler violated the policy.
func runSimulation(t *testing.T, site http.Handler, test func(f fixture)) {
	database := storetest.NewSQLite(t)
	database.Clock = time.Now

	synctest.Test(t, func(t *testing.T) {
		web := fakeweb.NewInMemory()
		t.Cleanup(web.Close)

		web.AddSite(testDomain, site)
		f := fixture{T: t, database: database, web: web}.startProcess()
		f.member = ownertest.ClaimDomain(t, f.store, testDomain).Member
		test(f)

		for _, violation := range web.FindViolations() {
			t.Error(violation)
		}
	})
}

func (f fixture) requireNoError(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) waitForReview() profile.Review {
	f.Helper()
	review, err := f.WaitForDiscovery(f.Context(), f.member)
	f.requireNoError(err)

	return review
}

func (f fixture) discoverAndWait() profile.Review {
	f.Helper()
	f.requireNoError(f.StartDiscovery(f.Context(), f.member))

	return f.waitForReview()
}

func (f fixture) countRequests() int { return len(f.web.Site(testDomain).Requests()) }

func (f fixture) getProfile() profile.Profile {
	f.Helper()
	publicProfile, err := f.GetPublicProfile(f.Context(), "WWW."+testDomain)
	f.requireNoError(err)

	return publicProfile
}

// findEntry returns the first entry of field, or a zero Entry.
func findEntry(entries []profile.Entry, field extract.Field) profile.Entry {
	for _, entry := range entries {
		if entry.Field == string(field) {
			return entry
		}
	}

	return profile.Entry{}
}

type dumpWriter struct{ strings.Builder }

func (d *dumpWriter) BeginTable(db.Table) error { return nil }

func (d *dumpWriter) WriteRow(values []any) error {
	_, err := fmt.Fprintf(d, "%s\n", values)
	return err
}

// dumpDatabase returns the rows of all tables as lowercase text.
func (f fixture) dumpDatabase() string {
	var dump dumpWriter
	f.requireNoError(f.store.DB.DumpTables(f.Context(), &dump))

	return strings.ToLower(dump.String())
}

func newCompanySitePages() fakeweb.Pages {
	var logo bytes.Buffer
	_ = png.Encode(&logo, image.NewGray(image.Rect(0, 0, 40, 20)))

	return fakeweb.Pages{
		"/": fakeweb.HTML(`<title>Nordlicht – Holzbau</title><meta name="description" content="Wir bauen Häuser aus Holz in ganz Hamburg.">
		<header><a href="/"><img src="/logo.png"></a><a href="/ueber-xaver-okonkwo">Über uns</a>` +
			`<a href="/team">Team</a><a href="/k">Kontakt</a><a href="/impressum">Impressum</a></header>`),
		"/logo.png":            fakeweb.Content("image/png", logo.String()),
		"/ueber-xaver-okonkwo": fakeweb.HTML(`<p>Gegründet 1998 von Xaver Okonkwo.</p>`),
		"/k":                   fakeweb.Redirect("/kontakt?bei=zsofia.quast"),
		"/kontakt":             fakeweb.HTML(`<h3>Zsofia Quast</h3><p>Tel. 040 66969131<br>Mobil 0171 3920012<br>zsofia.quast@nordlicht.example</p>`),
		"/impressum": fakeweb.HTML(`<h1>Impressum</h1><p>Nordlicht Bau GmbH<br>Hafenstraße 5<br>20457 Hamburg<br>Geschäftsführer: Xaver Okonkwo<br>
			Telefon: 040 66969120<br>info@nordlicht.example</p>`),
		"/sitemap.xml":      fakeweb.Text(`<sitemapindex><sitemap><loc>https://nordlicht.example/page-sitemap.xml</loc></sitemap></sitemapindex>`),
		"/page-sitemap.xml": fakeweb.Text(`<urlset><url><loc>https://nordlicht.example/leistungen</loc></url></urlset>`),
		"/leistungen":       fakeweb.HTML(`<h1>Leistungen</h1><h2>Dachausbau</h2><h2>Carports</h2>`),
	}
}

func TestPersonalDataIsNeverStored(t *testing.T) {
	runSimulation(t, newCompanySitePages(), func(f fixture) {
		f.requireNoError(f.StartDiscovery(f.Context(), f.member))

		for range 30 {
			time.Sleep(time.Second / 2)

			dump := f.dumpDatabase()
			for _, personalValue := range []string{"xaver", "okonkwo", "zsofia", "quast", "66969131", "3920012"} {
				if strings.Contains(dump, personalValue) {
					f.Fatalf("the database contains %q:\n%s", personalValue, dump)
				}
			}
		}

		review := f.waitForReview()

		phone := findEntry(review.Suggested, extract.FieldPhone)
		if review.Discovery.PageCount != 4 || phone.Value != "+494066969120" || phone.SourceURL != "https://"+testDomain+"/impressum" {
			f.Errorf("got %+v, expected 4 pages and the phone number of the legal notice", review)
		}

		if !strings.Contains(f.dumpDatabase(), "carports") {
			f.Error("the suggestions were not stored")
		}

		if !f.getProfile().IsEmpty() {
			f.Error("unaccepted suggestions are public")
		}
	})
}

func TestDiscoveryIsDeduplicatedAndRateLimitedAcrossProcesses(t *testing.T) {
	runSimulation(t, newCompanySitePages(), func(f fixture) {
		otherProcess := f.startProcess()

		var waitGroup sync.WaitGroup
		for _, process := range []fixture{f, otherProcess, f, otherProcess} {
			waitGroup.Go(func() { process.requireNoError(process.StartDiscovery(f.Context(), f.member)) })
		}

		waitGroup.Wait()

		discovery := otherProcess.waitForReview().Discovery
		if discovery.RequestCount != f.countRequests() || discovery.FailureReason != "" {
			f.Errorf("got %+v, expected one successful discovery with all %d requests", discovery, f.countRequests())
		}

		time.Sleep(59 * time.Second)

		if err := otherProcess.StartDiscovery(f.Context(), f.member); !errors.Is(err, apperr.RateLimited) {
			f.Errorf("after 59 seconds: got %v, expected apperr.RateLimited", err)
		}

		time.Sleep(time.Second)
		otherProcess.discoverAndWait()
	})
}

func TestDiscoveryEndsWhenLeaseExpires(t *testing.T) {
	runSimulation(t, newCompanySitePages(), func(f fixture) {
		// A killed process leaves a started discovery and its lease.
		_, _, err := f.store.Ownership.StartProfileCrawl(f.Context(), testDomain, "Profile", time.Minute)
		f.requireNoError(err)

		_, err = f.store.DB.AcquireLease(f.Context(), testDomain, "Profile")
		f.requireNoError(err)

		startTime := time.Now()
		failureReason := f.waitForReview().Discovery.FailureReason

		elapsed := time.Since(startTime)
		if !strings.Contains(failureReason, "broke off") || elapsed != db.LeaseTTL {
			f.Errorf("got failure reason %q after %v, expected an interruption after %v", failureReason, elapsed, db.LeaseTTL)
		}

		time.Sleep(time.Minute)

		review := f.discoverAndWait()
		if len(review.Suggested) == 0 {
			f.Error("the next discovery returned no suggestions")
		}
	})
}

func TestSlowDiscoveryRunsUntilShutdown(t *testing.T) {
	site := newCompanySitePages()
	site["/robots.txt"] = fakeweb.Text("User-agent: *\nCrawl-delay: 40\n")

	runSimulation(t, site, func(f fixture) {
		otherProcess := f.startProcess()
		f.requireNoError(f.StartDiscovery(f.Context(), f.member))
		time.Sleep(70 * time.Second)

		review, err := otherProcess.GetReview(f.Context(), f.member)
		if err != nil || !review.Discovery.Running {
			f.Errorf("got %+v (error %v), expected a running discovery", review, err)
		}

		f.Close()

		discovery := otherProcess.waitForReview().Discovery
		if !discovery.Ended || discovery.FailureReason == "" {
			f.Errorf("got %+v, expected an ended discovery with a failure reason", discovery)
		}
	})
}

func TestDiscoveryEnforcesLimitsAndRobotsRules(t *testing.T) {
	linkTexts := []string{"About", "Contact", "Services", "Products"}

	var links strings.Builder
	for i := range 40 {
		fmt.Fprintf(&links, `<a href="/%d">%s</a>`, i, linkTexts[i%len(linkTexts)])
	}

	linkPage := fakeweb.HTML(links.String())
	redirectingSite := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if path := r.URL.Path; len(path) > 1 && len(path) < 5 {
			http.Redirect(w, r, path+"/x", http.StatusFound)
		} else {
			linkPage.ServeHTTP(w, r)
		}
	})

	newSiteDisallowing := func(userAgent string) http.Handler {
		robots := "User-agent: " + userAgent + "\nDisallow: /\nUser-agent: *\nAllow: /"
		return fakeweb.Pages{"/robots.txt": fakeweb.Text(robots), "/": linkPage}
	}

	for name, test := range map[string]struct {
		site          http.Handler
		pageCount     int
		requestCount  int
		failureReason string
	}{
		"unlimited pages":          {linkPage, 12, 14, ""},
		"redirects":                {redirectingSite, 8, 24, ""},
		"profile token disallowed": {newSiteDisallowing("Shopwren-Profile"), 0, 1, "robots.txt"},
		"check token disallowed":   {newSiteDisallowing("Shopwren-Check"), 0, 1, "robots.txt"},
		"redirect to another site": {
			fakeweb.Pages{"/": fakeweb.Redirect("https://other.example/zsofia-quast")}, 0, 2, "redirects to https://other.example/*",
		},
		"throttled": {fakeweb.Pages{"/": linkPage, "/1": fakeweb.Throttle("90")}, 1, 3, "requests"},
	} {
		runSimulation(t, test.site, func(f fixture) {
			discovery := f.discoverAndWait().Discovery
			if discovery.PageCount != test.pageCount || f.countRequests() != test.requestCount {
				f.Errorf("%s: got %d pages and %d requests, expected %d and %d",
					name, discovery.PageCount, f.countRequests(), test.pageCount, test.requestCount)
			}

			if !strings.Contains(discovery.FailureReason, test.failureReason) || (test.failureReason == "" && discovery.FailureReason != "") {
				f.Errorf("%s: got failure reason %q, expected %q", name, discovery.FailureReason, test.failureReason)
			}
		})
	}
}

func TestReviewWorkflowOnEachEngine(t *testing.T) {
	storetest.ForEachDatabase(t, func(t *testing.T, database storetest.Database) {
		web, err := fakeweb.Start()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(web.Close)

		site := web.AddSite(testDomain, newCompanySitePages())
		disableMinInterval := func(options *fetch.Options) { options.Policy.Profile.MinInterval = 0 }

		f := fixture{T: t, database: database, web: web}.startProcess(fetchtest.DisableRateLimits, disableMinInterval)
		f.member = ownertest.ClaimDomain(t, f.store, testDomain).Member

		ctx := t.Context()
		suggestions := f.discoverAndWait().Suggested
		f.requireNoError(f.AcceptEntry(ctx, f.member, findEntry(suggestions, extract.FieldName).ID, new(" Nordlicht\nHolzbau ")))
		f.requireNoError(f.AcceptEntry(ctx, f.member, findEntry(suggestions, extract.FieldLogo).ID, nil))
		f.requireNoError(f.RejectEntry(ctx, f.member, findEntry(suggestions, extract.FieldPostalAddress).ID))
		f.requireNoError(f.AddEntry(ctx, f.member, extract.FieldOpeningHours, "Montag bis Freitag 9-17 Uhr"))
		f.assertInvalidOperationsFail(suggestions)

		changedPages := newCompanySitePages()
		changedPages["/leistungen"] = fakeweb.HTML(`<h2>DACHAUSBAU</h2><h2>Terrassen</h2>`)
		site.SetHandler(changedPages)
		f.requireNoError(f.RejectEntry(ctx, f.member, findEntry(suggestions, extract.FieldService).ID))

		newSuggestions := f.discoverAndWait().Suggested
		if findEntry(newSuggestions, extract.FieldPostalAddress).ID != 0 ||
			findEntry(newSuggestions, extract.FieldName).ID != 0 ||
			findEntry(newSuggestions, extract.FieldService).Value != "Terrassen" ||
			findEntry(newSuggestions, extract.FieldEmail).ID != findEntry(suggestions, extract.FieldEmail).ID {
			t.Errorf("second discovery: got %+v, expected only new and unreviewed suggestions", newSuggestions)
		}

		f.assertOnlyAcceptedEntriesArePublic()
		f.assertClaimAndOptOutUnpublish()
	})
}

func (f fixture) assertOnlyAcceptedEntriesArePublic() {
	logo, err := f.GetLogo(f.Context(), testDomain)
	if err != nil || len(logo) == 0 {
		f.Errorf("got a logo of %d bytes (error %v), expected the accepted logo", len(logo), err)
	}

	publicProfile := f.getProfile()
	if publicProfile.Value(extract.FieldName) != "Nordlicht Holzbau" ||
		publicProfile.Value(extract.FieldEmail) != "" ||
		!slices.Equal(publicProfile.OpeningHours(), []string{"Mo-Fr 09:00-17:00"}) {
		f.Errorf("got %+v, expected the accepted name and opening hours, and no email", publicProfile)
	}

	if strings.Contains(f.dumpDatabase(), "hafenstr") {
		f.Error("the database contains the rejected postal address")
	}
}

func (f fixture) assertInvalidOperationsFail(suggestions []profile.Entry) {
	ctx := f.Context()
	nonMember := ownertest.ClaimDomain(f.T, f.store, "other.example").Member

	expectNotFound := func(operation string, err error) {
		if !errors.Is(err, apperr.NotFound) {
			f.Errorf("%s: got %v, expected apperr.NotFound", operation, err)
		}
	}

	_, err := f.GetEntryImage(ctx, nonMember, findEntry(suggestions, extract.FieldLogo).ID)
	expectNotFound("get the image of another organization", err)
	expectNotFound("accept an entry of another organization", f.AcceptEntry(ctx, nonMember, suggestions[1].ID, nil))
	expectNotFound("reject an entry of another organization", f.RejectEntry(ctx, nonMember, suggestions[1].ID))
	expectNotFound("accept a rejected entry", f.AcceptEntry(ctx, f.member, findEntry(suggestions, extract.FieldPostalAddress).ID, nil))

	for field, invalidValue := range map[extract.Field]string{
		extract.FieldName:          " ",
		extract.FieldService:       strings.Repeat("x", 201),
		extract.FieldFoundingYear:  "2999",
		extract.FieldEmail:         "A <a@b.example>",
		extract.FieldPhone:         "040 123456",
		extract.FieldOpeningHours:  "Mo 9-12, and by appointment",
		extract.FieldSocialProfile: "javascript:alert(1)",
		extract.FieldLogo:          "https://a.example/l.png",
		"color":                    "red",
	} {
		if err := f.AddEntry(ctx, f.member, field, invalidValue); !errors.Is(err, apperr.Invalid) {
			f.Errorf("%s %q: got %v, expected apperr.Invalid", field, invalidValue, err)
		}
	}
}

func (f fixture) assertClaimAndOptOutUnpublish() {
	ctx := f.Context()
	f.member = ownertest.ClaimDomain(f.T, f.store, testDomain).Member

	suggestions := f.discoverAndWait().Suggested
	if !f.getProfile().IsEmpty() ||
		findEntry(suggestions, extract.FieldName).Value != "Nordlicht Holzbau" ||
		findEntry(suggestions, extract.FieldOpeningHours).ID == 0 ||
		findEntry(suggestions, extract.FieldPostalAddress).ID != 0 {
		f.Errorf("after a new claim: got %+v and %+v, expected the accepted entries to become suggestions", f.getProfile(), suggestions)
	}

	f.requireNoError(f.AcceptEntries(ctx, f.member, []int64{findEntry(suggestions, extract.FieldLogo).ID}, nil))
	f.requireNoError(f.store.Ownership.SaveOptOut(ctx, testDomain, false))

	if _, err := f.GetLogo(ctx, testDomain); !errors.Is(err, apperr.NotFound) {
		f.Errorf("logo after an opt-out: got %v, expected apperr.NotFound", err)
	}

	f.requireNoError(f.store.Catalog.PurgeOptedOutShops(ctx, f.store.DB.Now()))

	if strings.Contains(f.dumpDatabase(), "holzbau") {
		f.Error("the database contains the profile of a purged organization")
	}
}

func TestOptOutStopsDiscovery(t *testing.T) {
	runSimulation(t, newCompanySitePages(), func(f fixture) {
		f.requireNoError(f.StartDiscovery(f.Context(), f.member))
		time.Sleep(2500 * time.Millisecond)

		f.requireNoError(f.store.Ownership.SaveOptOut(f.Context(), testDomain, false))
		requestCountAtOptOut := f.countRequests()
		time.Sleep(time.Minute)

		review := f.waitForReview()

		laterRequestCount := f.countRequests() - requestCountAtOptOut
		if laterRequestCount != 0 || len(review.Suggested) > 0 {
			f.Errorf("after the opt-out: got %d requests and %+v, expected no requests and no suggestions", laterRequestCount, review)
		}
	})
}

package cli

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/crawler/policy"
	"github.com/shopwren/shopwren/internal/demo"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/sitecheck/rules"
)

const (
	maxDemoPriceChanges   = 8
	maxDemoTitleLength    = 50
	maxDemoEvidenceLength = 90
)

// demoWalkthrough runs the steps of the demo. It prints each step as the equivalent command with its output.
type demoWalkthrough struct {
	*invocation
	demo           *demo.Demo
	group          *errgroup.Group
	listShopNames  []string // the shops that have a product list
	suggestedLinks []string // printed at the end
}

func (w *demoWalkthrough) run(ctx context.Context, listener net.Listener) error {
	if err := w.showInitialCrawl(ctx); err != nil {
		return err
	}

	w.group.Go(func() error { return w.demo.Serve(ctx, listener, false) })

	w.printMessage("\nThe site is up, with six months of generated history: %s", w.demo.Config.PublicURL)
	w.addSuggestedLink("compare prices", "/")
	w.addSuggestedLink("query the API", "/api/v1/search?q=espresso")
	w.addSuggestedLink("see the bot page", "/bot")

	steps := []func(context.Context) error{
		w.showPriceChanges, w.showSearch, w.showReviewQueue, w.showQuarantine, w.showAssessments, w.showCheck, w.showProfile,
	}

	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}

	w.addSuggestedLink("manage the shops", "/operator with the password "+w.demo.Config.OperatorPassword)
	w.printMessage("\nOpen these in a browser. Ctrl-C ends the demo and deletes its data.\n%s", strings.Join(w.suggestedLinks, "\n"))

	return nil
}

func (w *demoWalkthrough) printCommandLine(format string, args ...any) {
	w.printMessage("\n$ shopwren "+format, args...)
}

func (w *demoWalkthrough) addSuggestedLink(purpose, path string) {
	line := fmt.Sprintf("  %-18s %s%s", purpose, w.demo.Config.PublicURL, path)
	w.suggestedLinks = append(w.suggestedLinks, line)
}

func (w *demoWalkthrough) crawlSilently(ctx context.Context, shopNames []string) error {
	options := crawl.Options{Priority: policy.PriorityCatalog, OnWait: func(string) {}}

	return w.demo.Crawler.CrawlAll(ctx, shopNames, options, func(*model.Shop) error { return nil })
}

func (w *demoWalkthrough) showInitialCrawl(ctx context.Context) error {
	listShopNames, pageShopNames, err := w.demo.AddShops(ctx)
	if err != nil {
		return err
	}

	w.listShopNames = listShopNames

	// Crawling page by page is slow, so it continues in the background.
	w.group.Go(func() error {
		if err := w.crawlSilently(ctx, pageShopNames); err != nil {
			return err
		}

		return w.demo.SeedHistoryAndThumbnails(ctx, pageShopNames)
	})

	w.printMessage("A dozen fake shops now run on this machine. They are crawled like real ones:")
	w.printMessage("robots.txt first, each request signed, and one second between two requests to a shop.")
	w.printCommandLine("crawl --from shops.txt")

	if _, err := w.crawlShops(ctx, w.demo.App, listShopNames, false); err != nil {
		return err
	}

	w.printMessage("%d more have no product list, and appear once their pages are crawled.", len(pageShopNames))

	if err := w.demo.SeedHistoryAndThumbnails(ctx, listShopNames); err != nil {
		return err
	}

	if err := w.demo.UpdateDerivedDataAndIndex(ctx); err != nil {
		return err
	}

	// The first alert pass records the baseline prices against which later drops are detected.
	return w.demo.NewAlertService().ProcessChanges(ctx)
}

type priceChange struct {
	Shop     string `json:"shop"`
	Title    string `json:"title"`
	OldPrice string `json:"before"`
	NewPrice string `json:"now"`
}

func (c priceChange) formatRow() []string {
	return []string{c.Shop, model.TruncateWithEllipsis(c.Title, maxDemoTitleLength), c.OldPrice, c.NewPrice}
}

func (w *demoWalkthrough) showPriceChanges(ctx context.Context) error {
	oldListings, err := w.demo.LoadListings(ctx, w.listShopNames)
	if err != nil {
		return err
	}

	w.demo.ApplyPriceChanges()
	w.printMessage("\nSome shops have just changed prices. A second crawl finds, among others:")

	if err := w.crawlSilently(ctx, w.listShopNames); err != nil {
		return err
	}

	newListings, err := w.demo.LoadListings(ctx, w.listShopNames)
	if err != nil {
		return err
	}

	changes := findPriceChanges(oldListings, newListings)
	changes = changes[:min(len(changes), maxDemoPriceChanges)]

	return printTable(w.invocation, changes, []string{"shop", "product", "before", "now"}, priceChange.formatRow)
}

// findPriceChanges compares the first offer of each product. Both slices must list the same products in the same order.
func findPriceChanges(oldListings, newListings []*model.Listing) []priceChange {
	var changes []priceChange
	for i, listing := range oldListings {
		oldOffer := listing.Offers[0]
		newOffer := newListings[i].Offers[0]

		if oldOffer.Price != newOffer.Price {
			changes = append(changes, priceChange{
				Shop:     listing.Shop.Name,
				Title:    formatOfferTitle(listing.Title, newOffer.Name),
				OldPrice: formatPrice(oldOffer.Price, oldOffer.Currency),
				NewPrice: formatPrice(newOffer.Price, newOffer.Currency),
			})
		}
	}

	slices.SortFunc(changes, func(a, b priceChange) int {
		return cmp.Or(cmp.Compare(a.Title, b.Title), cmp.Compare(a.Shop, b.Shop))
	})

	return changes
}

func (w *demoWalkthrough) showSearch(ctx context.Context) error {
	w.printCommandLine("search whey --currency USD --sort protein_price --limit 5")

	return w.runSearch(ctx, w.demo.App, search.Query{Text: "whey", Currency: "USD", Sort: search.SortByProteinPrice, Limit: 5})
}

func (w *demoWalkthrough) showAssessments(ctx context.Context) error {
	w.printCommandLine("assess %s %s %s", market.LegitimateHost, market.CloneHost, market.ParkedHost)
	w.addSuggestedLink("see an assessment", "/domains/"+market.CloneHost)

	return w.demo.RunAssessments(ctx, func(record *assess.DomainRecord) error {
		report := record.BuildReport(locale.Lookup("en"))
		if err := w.printResult(report, "%s: %s", report.Domain, report.Summary); err != nil {
			return err
		}

		for _, signal := range report.FilterSignals(assess.DirectionWarning) {
			w.printMessage("  warning: %s", signal.Title)
		}

		return nil
	})
}

func (w *demoWalkthrough) showCheck(ctx context.Context) error {
	w.printCommandLine("check %s", market.LegitimateHost)

	report, err := w.demo.Checker.RunCheck(ctx, market.LegitimateHost)
	if err != nil {
		return err
	}

	w.addSuggestedLink("see a site check", check.BuildReportPath(report.ID))

	if err := w.printResult(report, "%s", formatCheckSummary(report)); err != nil {
		return err
	}

	for _, finding := range report.Checks {
		if finding.Status == rules.Warn || finding.Status == rules.Fail {
			evidence := model.TruncateWithEllipsis(model.SanitizeLine(finding.Evidence), maxDemoEvidenceLength)
			w.printMessage("  %s %s: %s", finding.Status, finding.ID, evidence)
		}
	}

	return nil
}

func (w *demoWalkthrough) showProfile(ctx context.Context) error {
	w.printCommandLine("owner claim %s", market.LegitimateHost)

	credentials, err := w.demo.Owners.Claim(ctx, market.LegitimateHost, "")
	if err != nil {
		return err
	}

	w.printMessage("Its owner requests a profile, which is suggested from the site's own pages.")

	if err := w.demo.ProfileService.StartDiscovery(ctx, credentials.Member); err != nil {
		return err
	}

	review, err := w.demo.ProfileService.WaitForDiscovery(ctx, credentials.Member)
	if err != nil {
		return err
	}

	// A quarter of the suggestions stay open, so that the user can try the review page.
	acceptedCount := len(review.Suggested) * 3 / 4

	var acceptedIDs []int64
	for _, entry := range review.Suggested[:acceptedCount] {
		acceptedIDs = append(acceptedIDs, entry.ID)
	}

	w.printMessage("The owner accepts %d of %s, and leaves the rest to you.", acceptedCount, formatCount(len(review.Suggested), "suggestion"))
	w.addSuggestedLink("see a profile", "/profile/"+market.LegitimateHost)
	w.addSuggestedLink("sign in as owner", "/organisation with the token "+credentials.Token)

	return w.demo.ProfileService.AcceptEntries(ctx, credentials.Member, acceptedIDs, nil)
}

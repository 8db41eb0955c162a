package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-json"

	"github.com/shopwren/shopwren/internal/model"
)

// Input sizes of steps, per site of a trial.
const (
	inputLinesPerSite = 300
	addedShopsPerSite = 300
)

type stepFunc func(*trial, context.Context) (resourceUsage, error)

// step measures one feature. It operates on the state that the preceding steps produced.
type step struct {
	name          string
	run           stepFunc
	isRateLimited bool // the crawler's request delay dominates its wall time
	isStreaming   bool // its memory should not grow with the input
}

// buildSteps refers to products, which must belong to shop 0.
func buildSteps(products []model.Product, webhookURL string) []step {
	return slices.Concat(
		buildDataSteps(), buildQuerySteps(products[0], webhookURL), buildEditSteps(products), buildFileSteps(), buildSiteSteps())
}

func buildDataSteps() []step {
	steps := []step{
		{name: "facts, matches and index", run: newCommandStep("search the")},
		{name: "index only", run: (*trial).measureIndexRebuild},
		{name: "import history", run: (*trial).measureHistoryImport, isStreaming: true},
		{name: "facts and index after the import", run: newCommandStep("search the")},
		{name: "import history --replace", run: (*trial).measureHistoryReplacement, isStreaming: true},
		{name: "facts and index after the replacement", run: newCommandStep("search the")},
	}

	for _, dataset := range []string{"offers", "history"} {
		for _, format := range []string{"jsonl", "csv", "parquet"} {
			name := "export " + dataset + " as " + format
			steps = append(steps, step{name: name, run: newExportStep(dataset, format), isStreaming: true})
		}
	}

	return append(steps,
		step{name: "backup", run: (*trial).measureBackup, isStreaming: true},
		step{name: "restore", run: (*trial).measureRestore, isStreaming: true})
}

func buildFileSteps() []step {
	return []step{
		{
			name: "inspect product",
			run:  newFileStep("inspect product FILE --url https://shop.example/", "<p>Whole beans, 250 g, for <b>9.90 €</b></p>\n"),
		},
		{
			name: "inspect home",
			run:  newFileStep("inspect home FILE --url https://shop.example/", "<li><a href=/cart>Cart</a> We take Visa</li>\n"),
		},
		{
			name: "inspect legal",
			run:  newFileStep("inspect legal FILE --url https://shop.example/", "<p>Beispiel GmbH, Musterweg 1, 10115 Berlin</p>\n"),
		},
		{
			name: "robots",
			run:  newFileStep("robots https://shop.example/a --file FILE", "User-agent: *\nDisallow: /cart/*\n"),
		},
	}
}

func buildSiteSteps() []step {
	domain := detailSites.formatHost(0)

	return []step{
		{name: "crawl Shopify", run: newCrawlStep(shopifySites), isRateLimited: true},
		{name: "crawl Shopify, unchanged", run: newCrawlStep(shopifySites), isRateLimited: true},
		{name: "crawl WooCommerce", run: newCrawlStep(wooCommerceSites), isRateLimited: true},
		{name: "crawl Magento", run: newCrawlStep(magentoSites), isRateLimited: true},
		{name: "crawl Big Cartel", run: newCrawlStep(bigCartelSites), isRateLimited: true},
		{name: "crawl Lightspeed", run: newCrawlStep(lightspeedSites), isRateLimited: true},
		{name: "crawl VTEX", run: newCrawlStep(vtexSites), isRateLimited: true},
		{name: "crawl two markets", run: newCrawlStep(marketSites, "--market", homeCountry, "--market", "GB"), isRateLimited: true},
		{name: "crawl a feed", run: newCrawlStep(feedSites), isRateLimited: true},
		{name: "crawl product pages", run: newCrawlStep(plainSites), isRateLimited: true},
		{name: "crawl with details", run: newCrawlStep(detailSites, "--details"), isRateLimited: true},
		{name: "facts, matches and index after the crawls", run: newCommandStep("search the")},
		{name: "alerts send after the crawls", run: newCommandStep("alerts send")},
		{name: "assess", run: newSiteCommandStep("assess"), isRateLimited: true},
		{name: "check", run: newSiteCommandStep("check"), isRateLimited: true},
		{name: "domains review", run: newCommandStep("domains review")},
		{name: "domains clusters", run: newCommandStep("domains clusters")},
		{name: "domains cluster", run: newCommandStep("domains cluster --note Seen " + domain)},
		{name: "domains report", run: newCommandStep("domains report --cluster " + domain)},
		{name: "domains show", run: newCommandStep("domains show " + domain)},
		{name: "serve, up to the first search", run: (*trial).measureServer},
		{name: "add", run: (*trial).measureAddShops},
		{name: "domains list", run: (*trial).measureListImport},
		{name: "domains zone", run: (*trial).measureZoneImport},
		{name: "domains log", run: (*trial).measureLogImport},
		{name: "domains backlog", run: newCommandStep("domains backlog")},
		{name: "domains erase", run: newCommandStep("domains erase " + domain)},
		{name: "doctor after the imports", run: newCommandStep("doctor")},
	}
}

func (t *trial) measureIndexRebuild(ctx context.Context) (resourceUsage, error) {
	if err := os.RemoveAll(t.resolvePath("index")); err != nil {
		return resourceUsage{}, err
	}

	return measureCommand(t.newStepCommand(ctx, "search", "the"))
}

func (t *trial) measureHistoryImport(ctx context.Context) (resourceUsage, error) {
	path := t.resolvePath("past.csv")
	if err := t.writeHistoryCSV(path); err != nil {
		return resourceUsage{}, err
	}

	return measureCommand(t.newStepCommand(ctx, "import", "history", path))
}

func (t *trial) measureHistoryReplacement(ctx context.Context) (resourceUsage, error) {
	return measureCommand(t.newStepCommand(ctx, "import", "history", "--replace", t.resolvePath("past.csv")))
}

// writeHistoryCSV writes one past price interval per offer, and sets offerCount.
func (t *trial) writeHistoryCSV(path string) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer file.Close()

	now := time.Now().UTC()
	from := now.Add(-40 * day).Format(time.RFC3339)
	until := now.Add(-2 * time.Hour).Format(time.RFC3339)

	writer := bufio.NewWriter(file)
	fmt.Fprintln(writer, "shop,product_id,variant_id,price,was,currency,stock,from,until")

	for shopIndex := range t.catalog.shopCount {
		shopName := formatShopName(shopIndex)

		for _, product := range t.catalog.generateProducts(shopIndex) {
			for _, variant := range product.Variants {
				pastPrice := variant.Price.Float() + 1
				fmt.Fprintf(writer, "%s,%s,%s,%.2f,,USD,in,%s,%s\n", shopName, product.ID, variant.ID, pastPrice, from, until)
				t.offerCount++
			}
		}
	}

	if err := writer.Flush(); err != nil {
		return err
	}

	return file.Close()
}

// lineCounter is an io.Writer that counts newlines.
type lineCounter int

func (c *lineCounter) Write(content []byte) (int, error) {
	*c += lineCounter(bytes.Count(content, []byte{'\n'}))
	return len(content), nil
}

func newExportStep(dataset, format string) stepFunc {
	return func(t *trial, ctx context.Context) (resourceUsage, error) {
		var lineCount lineCounter

		command := t.newStepCommand(ctx, "export", dataset, "--format", format)
		command.Stdout = &lineCount

		usage, err := measureCommand(command)
		if err != nil {
			return usage, err
		}

		expectedCount := t.offerCount
		if dataset == "history" {
			expectedCount *= 2 // the imported interval and the current one
		}

		if format == "csv" {
			expectedCount++ // the header
		}

		if format != "parquet" && int(lineCount) != expectedCount {
			return usage, fmt.Errorf("exported %d lines, expected %d", lineCount, expectedCount)
		}

		return usage, nil
	}
}

func (t *trial) measureBackup(ctx context.Context) (resourceUsage, error) {
	command := t.newStepCommand(ctx, "backup", t.resolvePath("backup"))
	return measureCommand(command)
}

func (t *trial) measureRestore(ctx context.Context) (resourceUsage, error) {
	target, err := t.newDeployment(ctx, t.postgres != nil)
	if err != nil {
		return resourceUsage{}, err
	}
	defer target.remove()

	command := target.newCommand(ctx, "restore", t.resolvePath("backup"))
	enableProfiling(command, t.getProfileName())

	return measureCommand(command)
}

// newFileStep runs commandLine with the argument FILE replaced by a file of repetitions of text.
func newFileStep(commandLine, text string) stepFunc {
	return func(t *trial, ctx context.Context) (resourceUsage, error) {
		path := t.resolvePath("input")

		content := strings.Repeat(text, inputLinesPerSite*t.siteCount)
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return resourceUsage{}, err
		}

		args := strings.Fields(commandLine)
		args[slices.Index(args, "FILE")] = path

		return measureCommand(t.newStepCommand(ctx, args...))
	}
}

// newCrawlStep crawls the sites of one kind with --store-only, and verifies their product counts.
func newCrawlStep(kind siteKind, flags ...string) stepFunc {
	return func(t *trial, ctx context.Context) (resourceUsage, error) {
		var shopList bytes.Buffer
		fmt.Fprintln(&shopList, "shop,feed")

		for _, origin := range t.listOrigins(kind) {
			feedURL := ""
			if kind.name == feedSites.name {
				feedURL = origin + feedPath
			}

			fmt.Fprintf(&shopList, "%s,%s\n", origin, feedURL)
		}

		var output bytes.Buffer

		args := append([]string{"crawl", "--store-only", "--json", "--from", "-"}, flags...)
		command := t.newStepCommand(ctx, args...)
		command.Stdin = &shopList
		command.Stdout = &output

		// The output has each shop's failure reason, so it is reported even if the command failed.
		usage, err := measureCommand(command)

		completeCount := strings.Count(output.String(), fmt.Sprintf(`"products":%d,`, kind.productCount))
		if completeCount < t.siteCount {
			countErr := fmt.Errorf("%d of %d shops returned all products:\n%.2000s", completeCount, t.siteCount, &output)
			return usage, errors.Join(err, countErr)
		}

		return usage, err
	}
}

// newSiteCommandStep runs a subcommand with the origins of detailSites as arguments.
func newSiteCommandStep(subcommand string) stepFunc {
	return func(t *trial, ctx context.Context) (resourceUsage, error) {
		args := append([]string{subcommand}, t.listOrigins(detailSites)...)
		return measureCommand(t.newStepCommand(ctx, args...))
	}
}

func (t *trial) measureAddShops(ctx context.Context) (resourceUsage, error) {
	var shopList bytes.Buffer
	for index := range addedShopsPerSite * t.siteCount {
		fmt.Fprintf(&shopList, "added-%d.example\n", index)
	}

	command := t.newStepCommand(ctx, "add", "--from", "-")
	command.Stdin = &shopList

	return measureCommand(command)
}

// measureServer returns the resource usage from startup to the first search response. It also fills requestResults.
func (t *trial) measureServer(ctx context.Context) (resourceUsage, error) {
	var claim struct{ Token string }

	output, err := t.newCommand(ctx, "owner", "claim", "--json", detailSites.formatHost(0)).Output()
	if err != nil {
		return resourceUsage{}, fmt.Errorf("owner claim: %w", err)
	}

	if err := json.Unmarshal(output, &claim); err != nil {
		return resourceUsage{}, fmt.Errorf("decode the output of owner claim: %w", err)
	}

	s, err := startServer(ctx, "/readyz", func(hostPort string) *exec.Cmd {
		command := t.newStepCommand(ctx, "serve", "--no-crawl", "--rate-limit", "0", "--listen", hostPort)
		configureSecrets(command)

		return command
	})
	if err != nil {
		return resourceUsage{}, err
	}
	defer s.stop()

	result, err := queryShopwren(ctx, s, searchQuery{})
	if err != nil {
		return resourceUsage{}, err
	}

	usage := resourceUsage{
		cpuTime:    s.readCPUTime(),
		wallTime:   s.startupTime + result.latency,
		peakMemory: s.readMemory("VmHWM"),
	}

	return usage, t.measureRequests(ctx, s, claim.Token)
}

func (t *trial) measureRequests(ctx context.Context, s *server, memberToken string) error {
	if err := s.signInAsOperator(ctx); err != nil {
		return err
	}

	if err := s.submitForm(ctx, "/organisation", "token="+memberToken); err != nil {
		return err
	}

	domain := detailSites.formatHost(0)
	origin := t.listOrigins(detailSites)[0]
	query := t.catalog.generateQueries(0)[0]

	usage, err := s.measureProfileDiscovery(ctx, domain, memberToken)
	if err != nil {
		return err
	}

	t.requestResults = append(t.requestResults, measurement{name: "profile discovery", resourceUsage: usage})

	catalogRequests, err := s.prepareCatalogRequests(ctx, t.catalog.generateProducts(0), query)
	if err != nil {
		return err
	}

	requests := slices.Concat(
		catalogRequests,
		buildSiteRequests(domain, origin),
		buildFormRequests(domain, origin, query))

	for _, r := range requests {
		usage, err := r.measure(ctx, s)
		if err != nil {
			return err
		}

		t.requestResults = append(t.requestResults, measurement{name: r.name, resourceUsage: usage})
	}

	return nil
}

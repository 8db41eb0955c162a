package main

import (
	"context"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

var (
	featureProductsFlag = flag.Int("feature-products", 10_000, "features: products in the small input; the large one has ten times as many")
	featureSitesFlag    = flag.Int("feature-sites", 3, "features: sites of each kind in the small input")
)

const (
	largeInputFactor    = 10
	featureShopSize     = 500
	minFeatureShopCount = 3 // the steps refer to three shops by name
	firstSiteSeed       = 1_000_000
)

var nonWordPattern = regexp.MustCompile(`\W+`)

// trial is a run of all steps with one input size on one database engine.
type trial struct {
	*deployment
	label   string
	catalog catalog
	sites   *shopServer

	siteCount   int    // per site kind
	offerCount  int    // in catalog; set by the history import
	currentStep string // the name of the running step

	stepResults    []measurement
	requestResults []measurement
}

// measurement is the result of one step or request.
type measurement struct {
	resourceUsage
	name           string
	blocksAccessed float64 // by PostgreSQL
	isStreaming    bool    // see step
}

func (h *harness) runFeatures(ctx context.Context) error {
	sites, err := h.startShopServer()
	if err != nil {
		return err
	}
	defer sites.Close()

	for _, kind := range allSiteKinds {
		for siteIndex := range largeInputFactor * *featureSitesFlag {
			handler := kind.newHandler(uint64(firstSiteSeed+siteIndex), kind.productCount)
			sites.AddSite(kind.formatHost(siteIndex), handler, fakeweb.WithHTTP())
		}
	}

	if err := h.measureFeatures(ctx, sites, "SQLite"); err != nil {
		return err
	}

	if getPostgresURL() == "" {
		logf("features: skipping PostgreSQL because -postgres is not set")
		return nil
	}

	return h.measureFeatures(ctx, sites, "PostgreSQL")
}

func (h *harness) measureFeatures(ctx context.Context, sites *shopServer, databaseEngine string) error {
	var trials []*trial

	for _, factor := range []int{1, largeInputFactor} {
		d, err := h.newDeployment(ctx, databaseEngine == "PostgreSQL")
		if err != nil {
			return err
		}
		defer d.remove()

		shopCount := factor * max(minFeatureShopCount, *featureProductsFlag/featureShopSize)

		source, err := newRealisticCatalog(shopCount, featureShopSize)
		if err != nil {
			return err
		}

		source.hasMarkets = false // the share of such shops would differ between the two sizes

		if err := loadCatalog(ctx, d.getDatabaseOptions(), source); err != nil {
			return err
		}

		trials = append(trials, &trial{
			deployment: d,
			label:      fmt.Sprint(databaseEngine, "-", factor),
			catalog:    source,
			sites:      sites,
			siteCount:  factor * *featureSitesFlag,
		})
	}

	webhook := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer webhook.Close()

	for _, s := range buildSteps(trials[0].catalog.generateProducts(0), webhook.URL) {
		logf("%s: %s", databaseEngine, s.name)

		if err := s.runTrials(ctx, trials); err != nil {
			return fmt.Errorf("step %q on %s: %w", s.name, databaseEngine, err)
		}
	}

	small := trials[0]
	large := trials[1]

	printStepTable(databaseEngine, small, large)
	printRequestTable(databaseEngine, small, large)
	printGrowthGoal(small, large)

	return nil
}

// runTrials runs the step in each trial: concurrently if it is rate limited, otherwise sequentially.
func (s step) runTrials(ctx context.Context, trials []*trial) error {
	var group errgroup.Group
	if !s.isRateLimited {
		group.SetLimit(1)
	}

	for _, t := range trials {
		group.Go(func() error { return t.runStep(ctx, s) })
	}

	return group.Wait()
}

func (t *trial) runStep(ctx context.Context, s step) error {
	statsBefore, err := t.readDatabaseStats(ctx)
	if err != nil {
		return err
	}

	t.currentStep = s.name

	usage, err := s.run(t, ctx)
	if err != nil {
		return err
	}

	statsAfter, err := t.readDatabaseStats(ctx)
	if err != nil {
		return err
	}

	t.stepResults = append(t.stepResults, measurement{
		resourceUsage:  usage,
		name:           s.name,
		blocksAccessed: statsAfter.subtract(statsBefore).blocksAccessed,
		isStreaming:    s.isStreaming,
	})

	return nil
}

// newStepCommand returns a Shopwren command that can reach the sites and is profiled as the current step.
func (t *trial) newStepCommand(ctx context.Context, args ...string) *exec.Cmd {
	command := t.newCommand(ctx, args...)
	t.sites.configureNetwork(command)
	enableProfiling(command, t.getProfileName())

	return command
}

func (t *trial) getProfileName() string {
	return t.label + "-" + nonWordPattern.ReplaceAllString(t.currentStep, "-")
}

// resolvePath returns the path of name in the data directory.
func (t *trial) resolvePath(name string) string {
	return filepath.Join(t.dataDirectory, name)
}

func (t *trial) listOrigins(kind siteKind) []string {
	var origins []string
	for siteIndex := range t.siteCount {
		site := t.sites.Site(kind.formatHost(siteIndex))
		origins = append(origins, site.URL())
	}

	return origins
}

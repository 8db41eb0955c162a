// Package demo runs a temporary installation against fake shops.
// It uses the production fetch client, which it configures to reach only the fake web.
package demo

import (
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"text/template"
	"time"

	"github.com/shopwren/shopwren/internal/app"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/demo/scenario"
	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/model"
)

const operatorPasswordLength = 12

//go:embed shopwren.toml.tmpl
var configTemplate string

// Demo is an installation in a temporary directory, together with the fake web that it crawls.
type Demo struct {
	*app.App
	Web *fakeweb.Web

	catalog catalogStore
	leases  leaseManager
	now     func() time.Time

	market        *market.Market
	startedAt     time.Time
	dataDirectory string
}

// Options are the settings that the caller controls.
type Options struct {
	PublicURL string
	RateLimit int
	Logger    *slog.Logger
}

// Open starts the fake shops in the state before their latest price changes, and opens an empty installation.
func Open(ctx context.Context, options Options) (*Demo, error) {
	startedAt := time.Now()

	dataDirectory, err := os.MkdirTemp("", "shopwren-demo-")
	if err != nil {
		return nil, fmt.Errorf("create the demo's data directory: %w", err)
	}

	d := &Demo{startedAt: startedAt, dataDirectory: dataDirectory}
	if err := d.start(ctx, options); err != nil {
		return nil, errors.Join(err, d.Close())
	}

	return d, nil
}

func (d *Demo) start(ctx context.Context, options Options) error {
	web, err := fakeweb.Start()
	if err != nil {
		return fmt.Errorf("start the fake web: %w", err)
	}

	d.Web = web
	d.market = market.New(d.startedAt)
	d.market.SetTime(d.startedAt.Add(-time.Hour))

	if err := d.market.Serve(web); err != nil {
		return fmt.Errorf("start the fake shops: %w", err)
	}

	cfg, err := d.buildConfig(options)
	if err != nil {
		return fmt.Errorf("build the demo's configuration: %w", err)
	}

	application, err := app.Open(ctx, cfg, app.Dependencies{
		Logger: options.Logger,
		ConfigureClient: func(clientOptions *fetch.Options) {
			clientOptions.RootCAs = web.RootCAs()
			clientOptions.MapPort = web.MapPort
			clientOptions.Dial = web.Dial
		},
	})
	if err != nil {
		return err
	}

	d.App = application
	d.catalog = application.Store.Catalog
	d.leases = application.Store.DB
	d.now = application.Store.DB.Now

	return nil
}

func (d *Demo) buildConfig(options Options) (*config.Config, error) {
	content, err := renderConfigFile(d.market)
	if err != nil {
		return nil, err
	}

	path := filepath.Join(d.dataDirectory, "shopwren.toml")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		return nil, err
	}

	cfg := config.Default()
	cfg.DataDirectory = d.dataDirectory
	cfg.PublicURL = options.PublicURL
	cfg.RateLimit = options.RateLimit
	cfg.AllowedNetworks = []string{fakeweb.AllowedCIDR}
	cfg.Resolver = d.Web.DNS.Addr()
	cfg.OperatorPassword = strings.ToLower(rand.Text()[:operatorPasswordLength])

	if err := cfg.ReadFile(path); err != nil {
		return nil, err
	}

	if err := cfg.Validate(); err != nil {
		return nil, err
	}

	return &cfg, nil
}

func renderConfigFile(fakeMarket *market.Market) (string, error) {
	functions := template.FuncMap{
		"toMajorUnits":     func(hundredths int64) float64 { return float64(hundredths) / 100 },
		"formatFutureDate": func(dayCount int) string { return time.Now().AddDate(0, 0, dayCount).Format(time.DateOnly) },
	}

	parsed, err := template.New("shopwren.toml").Funcs(functions).Parse(configTemplate)
	if err != nil {
		return "", err
	}

	var content strings.Builder
	if err := parsed.Execute(&content, fakeMarket); err != nil {
		return "", err
	}

	return content.String(), nil
}

// Close stops the fake shops and deletes all data.
func (d *Demo) Close() error {
	var closeErr error
	if d.App != nil {
		closeErr = d.App.Close()
	}

	if d.Web != nil {
		d.Web.Close()
	}

	removeErr := os.RemoveAll(d.dataDirectory)

	return errors.Join(closeErr, removeErr)
}

// AddShops adds all fake shops and returns their names in two groups:
// shops with a product list, and shops that are crawled page by page, which takes longer.
func (d *Demo) AddShops(ctx context.Context) (listShops, pageShops []string, err error) {
	var newShops []shops.Params
	for _, shop := range d.market.Shops {
		params := shops.Params{Name: shop.Host, StartURL: "https://" + shop.Host}
		if len(shop.FurtherMarkets) > 0 {
			params.Markets = []model.MarketSettings{{Market: shop.Country}}
		}

		for _, market := range shop.FurtherMarkets {
			params.Markets = append(params.Markets, model.MarketSettings{Market: market.Country})
		}

		newShops = append(newShops, params)

		if shop.Platform == "plain" {
			pageShops = append(pageShops, shop.Host)
		} else {
			listShops = append(listShops, shop.Host)
		}
	}

	if _, err := d.Shops.Add(ctx, newShops); err != nil {
		return nil, nil, err
	}

	return listShops, pageShops, nil
}

// ApplyPriceChanges advances the fake shops to their latest prices.
func (d *Demo) ApplyPriceChanges() {
	d.market.SetTime(d.startedAt)
}

// MisstatePrices makes one fake shop state its prices in cents, and returns its name.
func (d *Demo) MisstatePrices() string {
	const shopName = "kraftkammer.example"

	d.market.MultiplyPrices(shopName, 100)

	return shopName
}

// RunAssessments assesses the domains of the scenario package, and calls onAssessed with each result.
func (d *Demo) RunAssessments(ctx context.Context, onAssessed func(*assess.DomainRecord) error) error {
	return scenario.RunAssessments(ctx, d.Assessor, d.now(), onAssessed)
}

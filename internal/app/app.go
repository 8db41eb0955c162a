// Package app wires the services of one installation together. Every command and the demo start here.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"time"

	"github.com/shopwren/shopwren/internal/app/fetchclient"
	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/crawl"
	"github.com/shopwren/shopwren/internal/catalog/detailcrawl"
	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/catalog/search"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/gctuning"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/ownership/profile"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ErrNoDatabase is returned by OpenExisting if the database was never created.
var ErrNoDatabase = db.ErrNoDatabase

// Dependencies are the external inputs of an App, which the demo and tests replace.
type Dependencies struct {
	Logger *slog.Logger
	Clock  func() time.Time // nil for the database's clock
	// ConfigureClient modifies the options of the fetch client, for example to connect it to a fake web. It may be nil.
	ConfigureClient func(*fetch.Options)
}

// App holds the services of one open installation.
type App struct {
	Config        *config.Config
	Logger        *slog.Logger
	Store         *storage.Repositories
	FetchClient   *fetch.Client
	Crawler       *crawl.Crawler
	CrawlSchedule *recrawl.Schedule
	DetailCrawler *detailcrawl.Crawler
	Enricher      *enrich.Enricher
	Matcher       *match.Matcher
	Index         *index.Index
	Searcher      *search.Searcher
	Outbox        *notify.Outbox
	Audit         *audit.Log

	ListingService *listing.Service
	Exporter       *export.Exporter
	Assessor       *assess.Assessor
	Checker        *check.Checker
	ProfileService *profile.Service

	OperatorServices
}

// Open opens the database, creating it on first use, and builds the services.
func Open(ctx context.Context, settings *config.Config, dependencies Dependencies) (*App, error) {
	return openApp(ctx, settings, dependencies, false)
}

// OpenExisting is like Open, but fails with ErrNoDatabase instead of creating the database.
func OpenExisting(ctx context.Context, settings *config.Config, dependencies Dependencies) (*App, error) {
	return openApp(ctx, settings, dependencies, true)
}

func openApp(ctx context.Context, settings *config.Config, dependencies Dependencies, mustExist bool) (*App, error) {
	store, err := storage.Open(ctx, db.Options{
		MustExist:   mustExist,
		Directory:   settings.DataDirectory,
		PostgresURL: settings.DatabaseURL,
		Clock:       dependencies.Clock,
	})
	if err != nil {
		return nil, err
	}

	client, err := newFetchClient(store, settings, dependencies)
	if err != nil {
		return nil, errors.Join(err, store.DB.Close())
	}

	var application *App

	auditLog := audit.New(store.Audit, func(ctx context.Context) error { return application.UpdateDerivedData(ctx) })
	searchIndex := index.Open(store.Catalog, store.DB, resolveIndexDirectory(settings), settings.ComputeFreshnessTTL)
	matcher := match.New(match.Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}, settings)
	searcher := search.NewSearcher(searchIndex, store.DB, settings)
	searcher.BrandResolver = matcher

	application = &App{
		Config:        settings,
		Logger:        dependencies.Logger,
		Store:         store,
		FetchClient:   client,
		Crawler:       newCrawler(store, client, settings),
		CrawlSchedule: newCrawlSchedule(store, settings),
		DetailCrawler: &detailcrawl.Crawler{Catalog: store.Catalog, Leases: store.DB, Client: client, MaxThumbnailBytes: settings.Images.DiskBudget.Bytes},
		Enricher:      enrich.New(enrich.Stores{Catalog: store.Catalog, DB: store.DB, Changes: store.Scheduler}, settings),
		Matcher:       matcher,
		Index:         searchIndex,
		Searcher:      searcher,
		Audit:         auditLog,
		Outbox:        notify.New(store.Notify, store.Catalog, store.DB, settings, dependencies.Logger),

		ListingService: listing.New(listing.Dependencies{
			Catalog:       store.Catalog,
			Organizations: store.Ownership,
			Searcher:      searcher,
			Clock:         store.DB,
			Logger:        dependencies.Logger,
		}, settings),
		Exporter:       export.NewExporter(store.Catalog, store.DB),
		Assessor:       newAssessor(store, client, settings, auditLog, dependencies.Logger),
		Checker:        newChecker(store, client, settings, dependencies.Logger),
		ProfileService: newProfileService(store, client, dependencies.Logger),
	}

	application.OperatorServices = application.newOperatorServices()

	return application, nil
}

func newCrawler(store *storage.Repositories, client *fetch.Client, settings *config.Config) *crawl.Crawler {
	return &crawl.Crawler{
		Catalog:           store.Catalog,
		OptOuts:           store.Ownership,
		Leases:            store.DB,
		Client:            client,
		GetFeedMapping:    settings.ResolveFeedMapping,
		GetSelectors:      settings.GetShopSelectors,
		ConfiguredMarkets: settings.ListMarkets(),
	}
}

func newCrawlSchedule(store *storage.Repositories, settings *config.Config) *recrawl.Schedule {
	return &recrawl.Schedule{
		Config:     settings,
		Catalog:    store.Catalog,
		SiteStates: store.Crawler,
		Leases:     store.Scheduler,
		ChangeLog:  store.DB,
		Now:        store.DB.Now,
	}
}

func newFetchClient(store *storage.Repositories, settings *config.Config, dependencies Dependencies) (*fetch.Client, error) {
	allowedNetworks, err := settings.ParseAllowedNetworks()
	if err != nil {
		return nil, err
	}

	options := fetch.Options{
		Policy:          settings.CrawlPolicy(),
		BotName:         settings.Bot.Name,
		Version:         Version(),
		PublicURL:       settings.PublicURL,
		ContactEmail:    settings.ContactEmail,
		AllowedNetworks: allowedNetworks,
		ResolverAddress: settings.Resolver,
		SignatureFormat: settings.Bot.SignatureAgent,
		DisableSigning:  !settings.Bot.Sign,
		SpoolDirectory:  filepath.Join(settings.DataDirectory, "spool"),
	}

	if dependencies.ConfigureClient != nil {
		dependencies.ConfigureClient(&options)
	}

	return fetchclient.New(store, options)
}

// UpdateDerivedData updates the facts, matches and exclusions of changed products.
func (a *App) UpdateDerivedData(ctx context.Context) error {
	if err := a.Enricher.UpdateFacts(ctx); err != nil {
		return err
	}

	if err := a.Matcher.Update(ctx); err != nil {
		return err
	}

	// This validates the prices of newly matched offers against their items.
	return a.Enricher.UpdateFacts(ctx)
}

// UpdateDerivedDataAndIndex also updates and saves the search index, for commands that have no background consumer.
func (a *App) UpdateDerivedDataAndIndex(ctx context.Context) error {
	return gctuning.RunBulkWork(func() error {
		if err := a.UpdateDerivedData(ctx); err != nil {
			return err
		}

		return a.Index.Sync(ctx)
	})
}

// PurgeErasedText removes the remains of an erased shop or value from the matches, the search index and the files of SQLite.
func (a *App) PurgeErasedText(ctx context.Context) error {
	if err := a.UpdateDerivedDataAndIndex(ctx); err != nil {
		return fmt.Errorf("remove erased text from derived data: %w", err)
	}

	return a.Store.DB.PurgeDeletedContent(ctx)
}

// Close stops background work, stores pending click counts, and closes the search index and the database.
func (a *App) Close() error {
	a.Checker.Close()
	a.ProfileService.Close()

	clicksErr := a.Clicks.Flush(context.Background())
	indexErr := a.Index.Close()
	databaseErr := a.Store.DB.Close()

	return errors.Join(clicksErr, indexErr, databaseErr)
}

func resolveIndexDirectory(settings *config.Config) string {
	return filepath.Join(settings.DataDirectory, "index")
}

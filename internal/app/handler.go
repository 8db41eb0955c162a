package app

import (
	"github.com/shopwren/shopwren/internal/catalog/joins"
	"github.com/shopwren/shopwren/internal/web/alerts"
	"github.com/shopwren/shopwren/internal/web/api"
	"github.com/shopwren/shopwren/internal/web/api/ucp"
	"github.com/shopwren/shopwren/internal/web/bot"
	"github.com/shopwren/shopwren/internal/web/checks"
	"github.com/shopwren/shopwren/internal/web/domains"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/images"
	"github.com/shopwren/shopwren/internal/web/operator"
	"github.com/shopwren/shopwren/internal/web/operator/editor"
	"github.com/shopwren/shopwren/internal/web/operator/overview"
	"github.com/shopwren/shopwren/internal/web/operator/queue"
	"github.com/shopwren/shopwren/internal/web/operator/shopadmin"
	"github.com/shopwren/shopwren/internal/web/operator/subscribers"
	"github.com/shopwren/shopwren/internal/web/owners"
	"github.com/shopwren/shopwren/internal/web/profiles"
	"github.com/shopwren/shopwren/internal/web/redirects"
	"github.com/shopwren/shopwren/internal/web/shoplinks"
	"github.com/shopwren/shopwren/internal/web/shopper"
	"github.com/shopwren/shopwren/internal/web/watchlist"
)

// NewHandler returns the handler for all public routes. To record requests, set its OnRequestServed before serving.
func (a *App) NewHandler() *httpx.Server { return a.NewAPI().Server }

// NewAPI registers all pages, API routes and MCP tools.
func (a *App) NewAPI() *api.API {
	server := httpx.New(httpx.Options{Config: a.Config, Log: a.Logger, Now: a.Store.DB.Now, Submissions: a.Store.Form})
	publicAPI := api.New(server, Version())
	images.Register(server, a.ListingService)
	shoplinks.Register(server, a.ListingService, a.Clicks)
	alerts.Register(server, a.NewAlertService())
	shopperExtensions := shopper.Register(server, a.ListingService, shopper.ShopReports{Assessments: a.Assessor, Checks: a.Checker})
	watchlist.Register(server, a.ListingService)
	ownershipService := a.NewOwnershipService()
	ownerArea := owners.Register(server, ownershipService)
	bot.Register(server, a.NewBotIdentity())
	api.RegisterCatalog(publicAPI, a.ListingService)
	api.RegisterOwnership(publicAPI, ownershipService)
	checks.Register(server, ownerArea, a.newSiteMonitor())
	api.RegisterChecks(publicAPI, a.Checker)
	profiles.Register(server, ownerArea, a.ProfileService, a.Checker)
	api.RegisterProfiles(publicAPI, ownershipService, a.ProfileService, a.Checker)
	owners.RegisterCoupons(ownerArea, a.Coupons)
	api.RegisterCoupons(publicAPI, ownershipService, a.Coupons)
	ucp.Register(publicAPI, a.ListingService)

	adminHandler := operator.Register(server, operator.Dependencies{
		Sessions:     a.Store.Ownership,
		Installation: a.Store.DB,
		Audit:        a.Audit,
	})

	shopadmin.Register(server, adminHandler, shopadmin.Dependencies{
		Shops:        a.Shops,
		Schedule:     a.CrawlSchedule,
		Quarantine:   a.Quarantine,
		PriceHistory: a.PriceHistory,
		Strikes:      a.HistoryStrikes,
	})

	overview.Register(server, adminHandler, overview.Dependencies{Statistics: a.Statistics, Scheduler: a.Store.DB, JobTypes: a.ListJobTypes()})
	subscribers.Register(server, adminHandler, a.NewAlertService(), a.Deliveries)
	queue.Register(server, adminHandler, a.Review)

	shopperExtensions.RenderEditor = editor.Register(server, adminHandler, a.newEditorDependencies()).RenderPanel
	domains.Register(server, a.Assessor, ownerArea, adminHandler)
	api.RegisterAssessments(publicAPI, ownershipService, a.Assessor)

	redirects.Register(server)

	return publicAPI
}

func (a *App) newEditorDependencies() editor.Dependencies {
	return editor.Dependencies{
		Corrections: a.Corrections,
		Joins:       a.Joins,
		Finder:      &joins.Finder{Catalog: a.Store.Catalog, Searcher: a.Searcher},
		Brands:      a.Brands,
		Exclusions:  a.Exclusions,
		Coupons:     a.Coupons,
		Shops:       a.Shops,
		Listings:    a.ListingService,
		Categories:  a.Enricher,
	}
}

package app

import (
	"github.com/shopwren/shopwren/internal/catalog/alert"
	"github.com/shopwren/shopwren/internal/catalog/brands"
	"github.com/shopwren/shopwren/internal/catalog/clicks"
	"github.com/shopwren/shopwren/internal/catalog/corrections"
	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/catalog/exclusion"
	"github.com/shopwren/shopwren/internal/catalog/export"
	"github.com/shopwren/shopwren/internal/catalog/joins"
	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/catalog/review"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/deliveries"
	"github.com/shopwren/shopwren/internal/ownership"
	"github.com/shopwren/shopwren/internal/statistics"
)

// OperatorServices are the services behind the operator's commands.
type OperatorServices struct {
	Shops        *shops.Service
	PriceHistory *pricehistory.Service
	Corrections  *corrections.Service
	Joins        *joins.Service
	Brands       *brands.Service
	Exclusions   *exclusion.Service
	Coupons      *coupon.Service
	Review       *review.Service
	Clicks       *clicks.Service
	Owners       *ownership.OperatorService
	AlertSender  *alert.Sender
	Deliveries   *deliveries.Service
	Statistics   *statistics.Service

	Quarantine     *quarantine.Service
	HistoryStrikes *pricehistory.StrikeService
}

// newOperatorServices requires all other fields of the App to be set.
func (a *App) newOperatorServices() OperatorServices {
	services := OperatorServices{
		Shops:        shops.NewService(a.Store.Catalog, a.Store.Crawler, a.Config, a.Audit),
		PriceHistory: pricehistory.NewService(a.Store.Catalog, a.Searcher, a.Enricher),
		Corrections:  corrections.NewService(a.Store.Catalog, a.Enricher, a.Audit, a.UpdateDerivedData),
		Joins:        joins.NewService(a.Matcher, a.Audit, a.UpdateDerivedData),
		Brands:       brands.NewService(a.Store.Catalog, a.Matcher, a.Audit, a.UpdateDerivedData),
		Exclusions:   exclusion.NewService(a.Store.Catalog, a.Enricher, a.Audit, a.UpdateDerivedData),
		Coupons:      coupon.NewService(a.Store.Catalog, a.Config, a.Audit, a.Store.DB.Now),
		Clicks:       clicks.NewService(a.Store.Catalog, a.Store.DB.Now),
		Owners:       ownership.NewOperatorService(a.Store.Ownership),
		Deliveries:   &deliveries.Service{Store: a.Store.Notify, Audit: a.Audit, Now: a.Store.DB.Now},
		Statistics:   &statistics.Service{Store: a.Store.Statistics, Catalog: a.Store.Catalog, Config: a.Config, Now: a.Store.DB.Now},
		AlertSender: &alert.Sender{
			Alerts:     a.NewAlertService(),
			Outbox:     a.Outbox,
			Deliveries: a.Store.Notify,
			Now:        a.Store.DB.Now,
		},
		Quarantine:     quarantine.NewService(a.Store.Catalog, a.Store.DB, a.Crawler, a.Audit, a.UpdateDerivedData),
		HistoryStrikes: pricehistory.NewStrikeService(a.Store.Catalog, a.Store.DB, a.Audit, a.UpdateDerivedData),
	}

	services.Review = review.NewService(review.Dependencies{
		Catalog:           a.Store.Catalog,
		Changes:           a.Store.DB,
		Searcher:          a.Searcher,
		Categories:        a.Enricher,
		Corrector:         services.Corrections,
		Joiner:            services.Joins,
		Log:               a.Audit,
		RefreshIndex:      a.Index.Refresh,
		UpdateDerivedData: a.UpdateDerivedData,
	})

	return services
}

// NewHistoryImporter returns an importer for one price history file.
func (a *App) NewHistoryImporter() *export.Importer {
	return &export.Importer{Catalog: a.Store.Catalog, Leases: a.Store.DB}
}

package app

import (
	"github.com/shopwren/shopwren/internal/catalog/alert"
)

// NewAlertService returns the service for the alerts of shoppers and the operator.
func (a *App) NewAlertService() *alert.Service {
	return &alert.Service{
		Events:    a.Store.Alert,
		Watches:   a.Store.Alert,
		Catalog:   a.Store.Catalog,
		Messages:  a.Store.Notify,
		ChangeLog: a.Store.DB,
		Leases:    a.Store.DB,
		Now:       a.Store.DB.Now,
		Config:    a.Config,
		Enricher:  a.Enricher,
		Index:     a.Index,
		Outbox:    a.Outbox,
		Log:       a.Logger,
		Listings:  a.ListingService,

		UpdateDerivedData: a.UpdateDerivedData,
	}
}

package app

import "github.com/shopwren/shopwren/internal/privacy"

// NewPrivacyService returns the service for access and erasure requests.
func (a *App) NewPrivacyService() *privacy.Service {
	return &privacy.Service{
		Assessments: a.Assessor,
		Profiles:    a.Store.Ownership,
		Store:       a.Store.Privacy,
		Shops:       a.Store.Catalog,
		PriceAlerts: a.NewAlertService(),
		CheckAlerts: a.newSiteMonitor(),
	}
}

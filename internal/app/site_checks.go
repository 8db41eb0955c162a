package app

import (
	"github.com/shopwren/shopwren/internal/sitecheck/check"
)

func (a *App) newSiteMonitor() *check.Monitor {
	return &check.Monitor{
		Checker:       a.Checker,
		Store:         a.Store.SiteCheck,
		Organizations: a.Store.Ownership,
		Outbox:        a.Outbox,
		Config:        a.Config,
	}
}

package app

import (
	"log/slog"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage"
)

func newAssessor(
	repositories *storage.Repositories, client *fetch.Client, settings *config.Config, auditLog *audit.Log, logger *slog.Logger,
) *assess.Assessor {
	return assess.New(assess.Dependencies{
		Store:     repositories.Assessment,
		OptOuts:   repositories.Ownership,
		Shops:     repositories.Catalog,
		ShopAdder: shops.NewService(repositories.Catalog, repositories.Crawler, settings, auditLog),
		Leases:    repositories.DB,
		Clock:     repositories.DB,
		Audit:     auditLog,
		Client:    client,
		Config:    settings,
		Logger:    logger,
	})
}

func newChecker(repositories *storage.Repositories, client *fetch.Client, settings *config.Config, logger *slog.Logger) *check.Checker {
	return check.New(check.Dependencies{
		Store:   repositories.SiteCheck,
		OptOuts: repositories.Ownership,
		Leases:  repositories.DB,
		Clock:   repositories.DB,
		Client:  client,
		Config:  settings,
		Logger:  logger,
	})
}

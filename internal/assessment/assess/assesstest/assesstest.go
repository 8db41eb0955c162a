// Package assesstest creates an Assessor on real repositories for tests.
package assesstest

import (
	"context"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/storage"
)

// NewAssessor returns an Assessor that uses repositories and discards its log.
func NewAssessor(repositories *storage.Repositories, client *fetch.Client, settings *config.Config) *assess.Assessor {
	assessor, _ := NewAssessorWithLog(repositories, client, settings)
	return assessor
}

// NewAssessorWithLog also returns the log of the operator's changes.
func NewAssessorWithLog(repositories *storage.Repositories, client *fetch.Client, settings *config.Config) (*assess.Assessor, *audit.Log) {
	auditLog := audit.New(repositories.Audit, func(context.Context) error { return nil })

	return assess.New(assess.Dependencies{
		Store:     repositories.Assessment,
		OptOuts:   repositories.Ownership,
		Shops:     repositories.Catalog,
		ShopAdder: shops.NewService(repositories.Catalog, repositories.Crawler, settings, audit.New(repositories.Audit, nil)),
		Leases:    repositories.DB,
		Clock:     repositories.DB,
		Audit:     auditLog,
		Client:    client,
		Config:    settings,
	}), auditLog
}

// Package checktest creates a Checker and a Monitor on real repositories for tests.
package checktest

import (
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/crawler/fetch"
	"github.com/shopwren/shopwren/internal/notify"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
	"github.com/shopwren/shopwren/internal/storage"
)

// NewChecker returns a Checker that is closed when the test ends.
func NewChecker(t testing.TB, repositories *storage.Repositories, client *fetch.Client, settings *config.Config) *check.Checker {
	checker := check.New(check.Dependencies{
		Store:   repositories.SiteCheck,
		OptOuts: repositories.Ownership,
		Leases:  repositories.DB,
		Clock:   repositories.DB,
		Client:  client,
		Config:  settings,
	})
	t.Cleanup(checker.Close)

	return checker
}

// NewMonitor returns a Monitor that runs its checks with checker and enqueues its alerts in outbox.
func NewMonitor(repositories *storage.Repositories, checker *check.Checker, outbox *notify.Outbox, settings *config.Config) *check.Monitor {
	return &check.Monitor{
		Checker:       checker,
		Store:         repositories.SiteCheck,
		Organizations: repositories.Ownership,
		Outbox:        outbox,
		Config:        settings,
	}
}

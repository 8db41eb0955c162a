// Package shopadmin serves the operator's pages about shops: the list, each shop with its crawl log and price history,
// removed shops, and quarantined crawls.
package shopadmin

import (
	"embed"

	"github.com/shopwren/shopwren/internal/catalog/pricehistory"
	"github.com/shopwren/shopwren/internal/catalog/quarantine"
	"github.com/shopwren/shopwren/internal/catalog/recrawl"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("shopadmin", files)

const (
	shopsPath        = "/operator/shops"
	removedShopsPath = "/operator/removed"
	quarantinePath   = "/operator/quarantine"
)

// Dependencies are the services that the pages use.
type Dependencies struct {
	Shops        *shops.Service
	Schedule     *recrawl.Schedule
	Quarantine   *quarantine.Service
	PriceHistory *pricehistory.Service
	Strikes      *pricehistory.StrikeService
}

type handler struct {
	Dependencies
	settings *config.Config
}

// Register adds the pages to server.
func Register(server *httpx.Server, admin *operator.AdminHandler, dependencies Dependencies) {
	h := handler{Dependencies: dependencies, settings: server.Config}
	feature := server.NewFeature(files, messageCatalog)

	admin.AddSection(operator.Section{
		Path:         quarantinePath,
		Order:        20,
		Title:        func(r *httpx.Request) string { return feature.T(r, "quarantine.menu") },
		CountPending: h.Quarantine.CountUndecided,
	})

	admin.AddSection(operator.Section{
		Path:         shopsPath,
		Order:        30,
		Title:        func(r *httpx.Request) string { return feature.T(r, "shops.title") },
		CountPending: h.Schedule.CountShopsNeedingAttention,
	})

	feature.HandlePage("POST "+shopsPath, httpx.UploadLimits, admin.RequireSession(h.addShops))

	const shopPath = shopsPath + "/{shop}"

	for _, route := range []struct {
		pattern string
		handle  httpx.Handler
	}{
		{"GET " + shopsPath, h.showShops},
		{"GET " + shopPath, h.showShop},
		{"POST " + shopPath + "/crawl", h.requestCrawl},
		{"POST " + shopPath + "/pause", h.newPauseHandler(true)},
		{"POST " + shopPath + "/resume", h.newPauseHandler(false)},
		{"GET " + shopPath + "/history", h.showHistory},
		{"POST " + shopPath + "/history", h.strikeHistory},
		{"POST " + shopPath + "/history/revert", h.revertStrike},
		{"GET " + shopPath + "/remove", h.showRemoveConfirmation},
		{"POST " + shopPath + "/remove", h.removeShop},
		{"GET " + removedShopsPath, h.showRemovedShops},
		{"POST " + shopPath + "/restore", h.restoreShop},
		{"GET " + shopPath + "/purge", h.showPurgeConfirmation},
		{"POST " + shopPath + "/purge", h.purgeShop},
		{"GET " + quarantinePath, h.showQuarantine},
		{"POST " + quarantinePath + "/{shop}", h.decideQuarantine},
	} {
		feature.HandlePage(route.pattern, httpx.OperatorLimits, admin.RequireSession(route.handle))
	}
}

package shops

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/audit"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/crawlerstore"
)

// settingsAuditKind has one state for each shop name. It is nil for an unknown or removed shop.
const settingsAuditKind = "shop_settings"

// settingsState is all that UpdateSettings can change. The JSON names are a storage format.
type settingsState struct {
	Paused             bool                   `json:"paused"`
	IntervalMillis     int64                  `json:"interval_ms"`
	RequestDelayMillis int64                  `json:"request_delay_ms"`
	CatalogHost        model.CatalogHost      `json:"catalog_host"`
	Markets            []model.MarketSettings `json:"markets"`
	Settings           model.OperatorSettings `json:"settings"`
}

func (s *Service) loadSettingsState(ctx context.Context, name string) (*settingsState, error) {
	shop, err := s.findShop(ctx, name)
	if shop == nil {
		return nil, err
	}

	delays, err := s.delays.GetRequestDelays(ctx, name)

	return &settingsState{
		Paused:             shop.Paused,
		IntervalMillis:     shop.MinCrawlInterval.Milliseconds(),
		RequestDelayMillis: delays[crawlerstore.RequestDelayByOperator].Milliseconds(),
		CatalogHost:        shop.CatalogHost,
		Markets:            shop.ListMarketSettings(),
		Settings:           shop.Settings,
	}, err
}

func (s *Service) saveSettingsState(ctx context.Context, name string, state *settingsState) error {
	current, err := s.loadSettingsState(ctx, name)
	if err != nil || current == nil || state == nil {
		return err
	}

	if state.CatalogHost != current.CatalogHost {
		if err := s.catalog.SetCatalogHost(ctx, name, state.CatalogHost); err != nil {
			return err
		}
	}

	update := SettingsUpdate{
		Interval:     new(time.Duration(state.IntervalMillis) * time.Millisecond),
		RequestDelay: new(time.Duration(state.RequestDelayMillis) * time.Millisecond),
	}

	// Pausing stops a running crawl, even of a shop that is paused already.
	if state.Paused != current.Paused {
		update.Paused = &state.Paused
	}

	if err := s.saveSettings(ctx, name, update); err != nil {
		return err
	}

	if err := s.catalog.UpdateMarkets(ctx, name, func(*model.Shop) []model.MarketSettings { return state.Markets }); err != nil {
		return err
	}

	return s.catalog.SetOperatorSettings(ctx, name, state.Settings)
}

// describeChange names the changed settings without their values, because a feed URL may contain a key.
func (u SettingsUpdate) describeChange(name string) audit.Change {
	change := audit.Change{Action: "shop.settings", Shop: name, Subject: name, Targets: []audit.Target{{Kind: settingsAuditKind, ID: name}}}

	var settings []string

	for setting, isChanged := range map[string]bool{
		"interval":     u.Interval != nil,
		"pace":         u.RequestDelay != nil,
		"market":       u.Markets != nil,
		"catalog-host": u.CatalogHost != nil,
		"feed":         u.FeedURL != nil || u.FeedColumns != nil || u.FeedCurrency != nil,
		"shipping":     u.Shipping != nil || u.FreeShippingFrom != nil,
		"affiliate":    u.AffiliateURL != nil || u.AffiliateParameters != nil,
	} {
		if isChanged {
			settings = append(settings, setting)
		}
	}

	slices.Sort(settings)
	change.Detail = strings.Join(settings, ", ")

	if settings == nil && u.Paused != nil {
		change.Action = "shop.resume"
		if *u.Paused {
			change.Action = "shop.pause"
		}
	}

	return change
}

package assess

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// AddToCollection adds an assessed shop to a collection, so that its catalog is crawled.
func (a *Assessor) AddToCollection(ctx context.Context, name, collection string) error {
	record, err := a.GetRecord(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		return newNotAssessedError(name)
	}

	if err != nil {
		return err
	}

	if record.OptedOut {
		return apperr.Conflict.Errorf("%s cannot join a collection, because its owner opted out", name)
	}

	params, err := newShopParams(record, collection)
	if err != nil {
		return err
	}

	_, err = a.shopAdder.Add(ctx, []shops.Params{params})
	return err
}

func newShopParams(record *DomainRecord, collection string) (shops.Params, error) {
	shopURL, err := model.ParseShopURL(record.homeURL())
	if err != nil {
		return shops.Params{}, fmt.Errorf("parse home URL of %s: %w", record.Name, err)
	}

	params, err := shops.NewParams(shopURL, shops.Options{Collection: collection})
	if err != nil {
		return shops.Params{}, apperr.Invalid.Errorf("%w", err)
	}

	return params, nil
}

// FindCatalogShop returns the catalog's shop for a domain, or nil if the domain is not in the catalog.
func (a *Assessor) FindCatalogShop(ctx context.Context, name string) (*model.Shop, error) {
	shop, err := a.shops.GetShop(ctx, name)
	if errors.Is(err, db.ErrNotFound) {
		return nil, nil
	}

	return shop, err
}

// applyJoinRules adds the shop to the collection of each matching rule, at most once per collection.
func (a *Assessor) applyJoinRules(ctx context.Context, lease db.Lease, record *DomainRecord) error {
	findings := &record.Findings
	for _, rule := range a.config.Assessment.Rules {
		if slices.Contains(findings.JoinedCollections, rule.Collection) || !record.matchesJoinRule(rule) {
			continue
		}

		params, err := newShopParams(record, rule.Collection)
		if err != nil {
			return err
		}

		if err := a.shopAdder.AddWithoutRestoring(ctx, params); err != nil {
			return err
		}

		findings.JoinedCollections = append(findings.JoinedCollections, rule.Collection)
		if err := a.saveAssessment(ctx, lease, record.Domain, findingsUpdate{previous: findings, current: findings}, nil); err != nil {
			return err
		}
	}

	return nil
}

func (d *DomainRecord) matchesJoinRule(rule config.JoinRule) bool {
	findings := &d.Findings

	// The legal notice must have been checked, or a shop could avoid its warnings by blocking the crawler.
	if !findings.IsShop() || findings.State != StateRead || findings.Notice.State == NoticeNotChecked {
		return false
	}

	age := d.loadedAt.Sub(findings.PhaseStartedAt)
	if age < rule.MinAge.Duration || len(d.deriveWarnings()) > rule.MaxWarnings {
		return false
	}

	language, _, _ := strings.Cut(findings.Home.Language, "-")
	hasKeyword := matchesAny(rule.Keywords, func(keyword string) bool { return strings.Contains(d.SearchText, keyword) })
	hasPlatform := matchesAny(rule.Platforms, func(platform string) bool { return platform == findings.Home.Platform.Name })
	hasLanguage := matchesAny(rule.Languages, func(code string) bool { return code == language })

	return hasKeyword && hasPlatform && hasLanguage
}

// matchesAny reports whether values is empty or matches is true for one of them in lowercase.
func matchesAny(values []string, matches func(string) bool) bool {
	return len(values) == 0 || slices.ContainsFunc(values, func(value string) bool { return matches(strings.ToLower(value)) })
}

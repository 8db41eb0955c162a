package listing

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
)

// SiteView is the public content of one site at one instant.
type SiteView struct {
	*Service
	Site config.Site
	Now  time.Time

	excludedCollections []string // in an API view, the collections that disable the API

	markets         config.MarketPreference
	requestedMarket string // the code of the argument of WithMarket
}

// NewSiteView returns the current view of site.
func (s *Service) NewSiteView(site config.Site) *SiteView {
	markets := config.MarketPreference{Markets: site.Markets, IsRequired: site.Scope != "" && len(site.Markets) > 0}

	return &SiteView{Service: s, Site: site, Now: s.clock.Now(), markets: markets}
}

// NewAPIView returns the view for the API and MCP, which excludes the shops of collections that disable the API.
// A non-empty collection narrows the main site to that collection.
func (s *Service) NewAPIView(site config.Site, collection string) (*SiteView, error) {
	if collection != "" {
		name, err := config.NormalizeCollectionName(collection)
		if err != nil {
			return nil, apperr.Invalid.Errorf("collection: %w", err)
		}

		if site.Scope != "" && site.Scope != name {
			return nil, apperr.Invalid.Errorf("collection: this site has only %q", site.Scope)
		}

		site.Collection = s.settings.GetCollection(name)
		site.Scope = name
	}

	if site.DisableAPI {
		return nil, apperr.Forbidden.Errorf("the operator offers these products on pages only")
	}

	view := s.NewSiteView(site)
	for _, configured := range s.settings.Collections {
		if configured.DisableAPI && site.Scope == "" {
			view.excludedCollections = append(view.excludedCollections, configured.Name)
		}
	}

	return view, nil
}

// IsProductVisible reports whether the site may list the product in the market of listing.
func (v *SiteView) IsProductVisible(listing *model.Listing) bool {
	return v.isShopVisible(listing.Shop) && listing.IsPublished() && listing.Facts.IsListedIn(v.Site.Scope)
}

func (v *SiteView) isShopVisible(shop *model.Shop) bool {
	if !shop.IsPublic() || v.isShopExcluded(shop) {
		return false
	}

	return v.Site.Scope == "" || config.IsInCollection(shop, v.Site.Scope)
}

func (v *SiteView) isShopExcluded(shop *model.Shop) bool {
	return slices.ContainsFunc(v.excludedCollections, func(collection string) bool {
		return config.IsInCollection(shop, collection)
	})
}

func (v *SiteView) hasBriefListings() bool {
	if v.Site.ListingStyle == config.BriefListing {
		return true
	}

	return slices.ContainsFunc(v.settings.Collections, func(collection config.Collection) bool {
		return collection.ListingStyle == config.BriefListing
	})
}

// isBrief reports whether the shop's products have brief listings.
// On the main site, the strictest of the shop's collections decides.
func (v *SiteView) isBrief(shop *model.Shop) bool {
	if shop.Claimed {
		return false
	}

	if v.Site.Scope != "" {
		return v.Site.ListingStyle == config.BriefListing
	}

	return slices.ContainsFunc(v.settings.Collections, func(collection config.Collection) bool {
		return collection.ListingStyle == config.BriefListing && config.IsInCollection(shop, collection.Name)
	})
}

// isValidDatabaseText reports whether PostgreSQL accepts text as a query parameter.
func isValidDatabaseText(text string) bool {
	return utf8.ValidString(text) && !strings.ContainsRune(text, 0)
}

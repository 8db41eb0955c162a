// Package editor serves the operator's edits of the catalog: the panel on a product's page, the hidden products, brand
// aliases, exclusion rules, and the settings of a shop.
package editor

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"net/url"
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/brands"
	"github.com/shopwren/shopwren/internal/catalog/corrections"
	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/catalog/exclusion"
	"github.com/shopwren/shopwren/internal/catalog/joins"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/locale/categories"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
	"github.com/shopwren/shopwren/internal/web/operator"
)

//go:embed pages parts messages assets
var files embed.FS

var messageCatalog = locale.Register("editor", files)

const (
	hiddenPath     = "/operator/catalog"
	brandsPath     = "/operator/catalog/brands"
	exclusionsPath = "/operator/catalog/exclusions"
	productPattern = "/operator/products/{shop}/{id}"
	shopPattern    = "/operator/shops/{shop}/settings"

	sectionOrder = 40
)

// CategoryLister returns the categories that a product of a shop can have.
type CategoryLister interface {
	ListCategoryNames(ctx context.Context, shop *model.Shop) ([]string, error)
}

// Dependencies are the services that the editor calls.
type Dependencies struct {
	Corrections *corrections.Service
	Joins       *joins.Service
	Finder      *joins.Finder
	Brands      *brands.Service
	Exclusions  *exclusion.Service
	Coupons     *coupon.Service
	Shops       *shops.Service
	Listings    *listing.Service
	Categories  CategoryLister
}

// Handler serves the editor.
type Handler struct {
	Dependencies
	admin    *operator.AdminHandler
	feature  *httpx.Feature
	settings *config.Config
}

// Register adds the editor's pages to server.
func Register(server *httpx.Server, admin *operator.AdminHandler, dependencies Dependencies) *Handler {
	feature := server.NewFeature(files, messageCatalog)
	h := &Handler{Dependencies: dependencies, admin: admin, feature: feature, settings: server.Config}

	for pattern, handle := range map[string]httpx.Handler{
		"GET " + productPattern:                   h.showProduct,
		"POST " + productPattern + "/fact":        h.saveFact,
		"POST " + productPattern + "/visibility":  h.saveVisibility,
		"POST " + productPattern + "/join":        h.joinProduct,
		"POST " + productPattern + "/split-item":  h.splitItem,
		"POST " + productPattern + "/split-group": h.splitGroup,

		"GET " + hiddenPath:                  h.showHiddenProducts,
		"GET " + brandsPath:                  h.showBrands,
		"POST " + brandsPath:                 h.saveBrand,
		"POST " + brandsPath + "/remove":     h.removeBrand,
		"GET " + exclusionsPath:              h.showExclusions,
		"POST " + exclusionsPath:             h.addExclusion,
		"POST " + exclusionsPath + "/remove": h.removeExclusion,

		"GET " + shopPattern:                      h.showShopSettings,
		"POST " + shopPattern:                     h.saveShopSettings,
		"POST " + shopPattern + "/coupons":        h.saveCoupon,
		"POST " + shopPattern + "/coupons/remove": h.removeCoupon,
	} {
		feature.HandlePage(pattern, httpx.OperatorLimits, admin.RequireSession(handle))
	}

	getTitle := func(r *httpx.Request) string { return feature.T(r, "catalog.title") }
	admin.AddSection(operator.Section{Path: hiddenPath, Order: sectionOrder, Title: getTitle})

	return h
}

func buildShopSettingsPath(shopName string) string {
	return "/operator/shops/" + url.PathEscape(shopName) + "/settings"
}

// option is one value of a selection.
type option struct {
	Value, Text string
	IsSelected  bool
}

func formatCategoryTitle(r *httpx.Request, name string) string {
	if title, ok := categories.FindTitle(r.Locale, name); ok {
		return title
	}

	return name
}

var sharedMessagesByField = map[string]string{"aliases": "lines", "words": "lines", "shipping": "amount", "free_shipping_from": "amount"}

// localizeFieldError replaces a *config.FieldError with the message "invalid.FIELD".
func localizeFieldError(r *httpx.Request, err error, values ...any) error {
	fieldErr, ok := errors.AsType[*config.FieldError](err)
	if !ok {
		return err
	}

	return r.NewError(apperr.Invalid, "invalid."+cmp.Or(sharedMessagesByField[fieldErr.Field], fieldErr.Field), values...)
}

// formatNumberInput returns "" for 0.
func formatNumberInput(r *httpx.Request, value float64) string {
	if value == 0 {
		return ""
	}

	return r.Locale.FormatDecimalInput(strconv.FormatFloat(value, 'f', -1, 64))
}

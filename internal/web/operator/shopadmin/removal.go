package shopadmin

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

type removeConfirmationView struct {
	Name          string
	RetentionDays int
}

func (h handler) showRemoveConfirmation(r *httpx.Request) error {
	shop, err := h.Shops.Get(r.Context(), r.PathValue("shop"))
	if err != nil {
		return err
	}

	return r.Render("remove", removeConfirmationView{Name: shop.Name, RetentionDays: shops.RemovalRetentionDays})
}

func (h handler) removeShop(r *httpx.Request) error {
	if _, err := h.Shops.Remove(r.Context(), r.PathValue("shop")); err != nil {
		return err
	}

	return r.Redirect(shopsPath)
}

type removedShopsView struct {
	Filter   shopFilter
	Shops    []shops.RemovedShop
	NextPath string // empty on the last page
}

func (h handler) showRemovedShops(r *httpx.Request) error {
	removedShops, err := h.Shops.ListRemoved(r.Context())
	if err != nil {
		return err
	}

	view := removedShopsView{Filter: parseShopFilter(r)}
	removedShops = slices.DeleteFunc(removedShops, func(shop shops.RemovedShop) bool { return !strings.Contains(shop.Name, view.Filter.Name) })
	view.Shops, view.NextPath = selectPage(removedShops, view.Filter, removedShopsPath)

	return r.Render("removed", view)
}

func (h handler) restoreShop(r *httpx.Request) error {
	if err := h.Shops.Restore(r.Context(), r.PathValue("shop")); err != nil {
		return err
	}

	return r.Redirect(shopsPath + "/" + r.PathValue("shop"))
}

func (h handler) showPurgeConfirmation(r *httpx.Request) error {
	shop, err := h.Shops.GetRemoved(r.Context(), r.PathValue("shop"))
	if err != nil {
		return err
	}

	return r.Render("purge", shop)
}

func (h handler) purgeShop(r *httpx.Request) error {
	shop, err := h.Shops.GetRemoved(r.Context(), r.PathValue("shop"))
	if err != nil {
		return err
	}

	if err := h.Shops.PurgeRemoved(r.Context(), shop); err != nil {
		return err
	}

	return r.Redirect(removedShopsPath)
}

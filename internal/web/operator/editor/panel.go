package editor

import (
	"errors"
	"html/template"
	"net/url"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// The values of the query parameter "edit", besides the names of correction fields.
const (
	overviewMode = "open"
	joinMode     = "join"
	splitMode    = "split"
)

// panelView is the editor of one offer.
type panelView struct {
	offerView
	Mode       string      // the value of "edit"; empty if the panel is collapsed
	ItemOffers []offerView // the other offers of the item
	Facts      []factRow

	FactForm  *factForm
	JoinForm  *joinForm
	SplitForm *splitForm

	PagePath   string // of the page that shows the panel, without a query
	Market     string // the page's parameter, which every link keeps
	ActionPath string
	ShopPath   string
}

// offerView is a stored offer, which the public may not see.
type offerView struct{ match.MatchedOffer }

// GetKey returns the key of the offer.
func (v offerView) GetKey() model.ProductKey {
	return model.ProductKey{Shop: v.Listing.Shop.Name, Product: v.Listing.ID, Variant: v.Offer.ID}
}

// BuildEditorPath returns the path that leads to the offer's panel.
func (v offerView) BuildEditorPath() string {
	return BuildEditorPath(v.GetKey())
}

func buildProductPath(prefix string, key model.ProductKey) string {
	return prefix + url.PathEscape(key.Shop) + "/" + url.PathEscape(key.Product)
}

// BuildEditorPath returns the path that leads the operator to the page of a product or offer, even of a hidden one.
func BuildEditorPath(key model.ProductKey) string {
	path := buildProductPath("/operator/products/", key)
	if key.Variant == "" {
		return path
	}

	return path + "?variant=" + url.QueryEscape(key.Variant)
}

// BuildModePath returns the path of the same page with the panel in another mode.
func (v *panelView) BuildModePath(mode string) string {
	return buildPanelPath(v.PagePath, v.Offer.ID, v.Market, mode) + "#edit"
}

func buildPanelPath(pagePath, variantID, market, mode string) string {
	parameters := url.Values{"edit": {mode}}
	if variantID != "" {
		parameters.Set("variant", variantID)
	}

	if market != "" {
		parameters.Set("market", market)
	}

	return pagePath + "?" + parameters.Encode()
}

// RenderPanel returns the editor of an offer for the product's page, and makes the response private.
// It returns nothing, and makes no query, for a visitor who has no session cookie.
func (h *Handler) RenderPanel(r *httpx.Request, key model.ProductKey) (template.HTML, error) {
	isSignedIn, err := h.admin.IsSignedIn(r)
	if err != nil || !isSignedIn {
		return "", err
	}

	h.admin.ShowToolbar(r)

	view, err := h.buildPanel(r, key, buildProductPath("/product/", key))
	if err != nil {
		return "", err
	}

	return h.feature.RenderPartial(r, "product", "panel", view)
}

func parseRequestKey(r *httpx.Request) model.ProductKey {
	return model.ProductKey{Shop: r.PathValue("shop"), Product: r.PathValue("id"), Variant: r.FormValue("variant")}
}

// findPanelPage returns the path of the product's page, or that of the editor alone if the site does not show the product.
func (h *Handler) findPanelPage(r *httpx.Request, key model.ProductKey) (path string, isPublic bool, err error) {
	_, _, err = h.Listings.NewSiteView(r.Site).FindByKey(r.Context(), key)
	if errors.Is(err, apperr.NotFound) {
		return buildProductPath("/operator/products/", key), false, nil
	}

	return buildProductPath("/product/", key), true, err
}

// redirectToPanel redirects to the panel's overview, on whichever page now shows the product.
func (h *Handler) redirectToPanel(r *httpx.Request, key model.ProductKey) error {
	pagePath, _, err := h.findPanelPage(r, key)
	if err != nil {
		return err
	}

	return r.Redirect(buildPanelPath(pagePath, key.Variant, r.FormValue("market"), overviewMode))
}

func (h *Handler) showProduct(r *httpx.Request) error {
	key := parseRequestKey(r)

	pagePath, isPublic, err := h.findPanelPage(r, key)
	if err != nil {
		return err
	}

	if isPublic {
		return r.Redirect(buildPanelPath(pagePath, key.Variant, r.FormValue("market"), overviewMode))
	}

	view, err := h.buildPanel(r, key, pagePath)
	if err != nil {
		return err
	}

	if view.Mode == "" {
		view.Mode = overviewMode
	}

	return r.Render("product", view)
}

func (h *Handler) buildPanel(r *httpx.Request, key model.ProductKey, pagePath string) (*panelView, error) {
	offer, err := h.Finder.GetOffer(r.Context(), key)
	if err != nil {
		return nil, err
	}

	view := &panelView{
		MatchedOffer: offer,
		Mode:         r.URL.Query().Get("edit"),
		PagePath:     pagePath,
		Market:       r.URL.Query().Get("market"),
		ActionPath:   buildProductPath("/operator/products/", key),
		ShopPath:     buildShopSettingsPath(key.Shop),
	}

	view.Facts = h.buildFactRows(r, view.offerView)

	peers, err := h.Finder.ListItemPeers(r.Context(), offer)
	if err != nil {
		return nil, err
	}

	for _, peer := range peers {
		view.ItemOffers = append(view.ItemOffers, offerView{peer})
	}

	switch view.Mode {
	case joinMode:
		view.JoinForm, err = h.buildJoinForm(r, view.offerView)
	case splitMode:
		view.SplitForm, err = h.buildSplitForm(r, view.offerView)
	default:
		view.FactForm, err = h.buildFactForm(r, view)
	}

	return view, err
}

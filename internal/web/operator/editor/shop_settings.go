package editor

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/catalog/shops"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/couponform"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// shopView holds the values of each form, which are also the form's version.
type shopView struct {
	Shop       *model.Shop
	ActionPath string

	MarketCodes string
	Markets     []marketValues
	Affiliate   affiliateValues
	FeedFormat  feedFormatValues

	Coupons    []model.Coupon
	CouponForm couponform.View
}

type marketValues struct {
	Code, FeedURL              string
	Currency                   model.Currency `json:"-"`
	Shipping, FreeShippingFrom string
	IsConfigured               bool // the file decides the shipping terms
}

type affiliateValues struct {
	URL, Parameters string
	IsConfigured    bool
}

type feedFormatValues struct {
	Columns, Currency string
	IsConfigured      bool
}

func (h *Handler) buildShopView(r *httpx.Request) (*shopView, error) {
	shopURL, err := model.ParseShopURL(r.PathValue("shop"))
	if err != nil {
		return nil, apperr.NotFound
	}

	shop, err := h.Shops.Get(r.Context(), shopURL.Name)
	if err != nil {
		return nil, err
	}

	view := &shopView{Shop: shop, ActionPath: buildShopSettingsPath(shop.Name), MarketCodes: strings.Join(shop.ListMarketCodes(), ", ")}

	for _, market := range shop.ListActiveMarkets() {
		terms := h.settings.ResolveShippingTerms(market, market.Currency)

		view.Markets = append(view.Markets, marketValues{
			Code:             market.Market,
			FeedURL:          market.FeedURL,
			Currency:         market.Currency,
			Shipping:         formatAmountInput(r, terms.Cost, market.Currency),
			FreeShippingFrom: formatAmountInput(r, terms.FreeThreshold, market.Currency),
			IsConfigured:     h.settings.FindConfiguredSettings(market).Shipping,
		})
	}

	configured := h.settings.FindConfiguredSettings(shop)
	affiliate := h.settings.ResolveAffiliate(shop)
	mapping := h.settings.ResolveFeedMapping(shop)

	parameters := url.Values{}
	for name, value := range affiliate.AffiliateParameters {
		parameters.Set(name, value)
	}

	var columns strings.Builder
	for _, field := range slices.Sorted(maps.Keys(mapping.Columns)) {
		columns.WriteString(field + " = " + mapping.Columns[field] + "\n")
	}

	view.Affiliate = affiliateValues{URL: affiliate.AffiliateURL, Parameters: parameters.Encode(), IsConfigured: configured.Affiliate}
	view.FeedFormat = feedFormatValues{Columns: columns.String(), Currency: mapping.Currency, IsConfigured: configured.FeedMapping}

	return view, nil
}

func formatAmountInput(r *httpx.Request, amount model.Amount, currency model.Currency) string {
	if !amount.IsKnown() {
		return ""
	}

	return r.Locale.FormatDecimalInput(amount.FormatDecimal(currency))
}

func (h *Handler) showShopSettings(r *httpx.Request) error {
	view, err := h.buildShopView(r)
	if err != nil {
		return err
	}

	view.Coupons, err = h.Coupons.ListCoupons(r.Context(), view.Shop.Name)
	if err != nil {
		return err
	}

	view.CouponForm = couponform.NewView(h.Coupons, view.Shop)

	return r.Render("shop", view)
}

// parseSettingsForm returns the update of the form that "form" names, and that form's current values.
// A disabled input is not submitted, so it leaves its setting unchanged.
func parseSettingsForm(r *httpx.Request, view *shopView) (update shops.SettingsUpdate, storedValues any, err error) {
	getText := func(name string) *string {
		if !r.PostForm.Has(name) {
			return nil
		}

		return new(strings.TrimSpace(r.PostFormValue(name)))
	}

	getAmount := func(name string) *string {
		if !r.PostForm.Has(name) {
			return nil
		}

		return new(parseDecimalInput(r, r.PostFormValue(name)))
	}

	switch r.PostFormValue("form") {
	case "markets":
		isSeparator := func(character rune) bool { return character == ',' || character == ';' || unicode.IsSpace(character) }
		update.Markets = new(strings.FieldsFunc(r.PostFormValue("markets"), isSeparator))

		return update, view.MarketCodes, nil
	case "affiliate":
		update.AffiliateURL = getText("affiliate_url")
		update.AffiliateParameters = getText("affiliate")

		return update, view.Affiliate, nil
	case "feed-format":
		update.FeedColumns = getText("feed_columns")
		update.FeedCurrency = getText("feed_currency")

		return update, view.FeedFormat, nil
	}

	update.TargetMarket = r.PostFormValue("market")
	update.FeedURL = getText("feed")
	update.Shipping = getAmount("shipping")
	update.FreeShippingFrom = getAmount("free_shipping_from")

	index := slices.IndexFunc(view.Markets, func(market marketValues) bool { return market.Code == update.TargetMarket })
	if index < 0 {
		return update, nil, r.NewError(apperr.Conflict, "invalid.outdated")
	}

	return update, view.Markets[index], nil
}

func (h *Handler) saveShopSettings(r *httpx.Request) error {
	view, err := h.buildShopView(r)
	if err != nil {
		return err
	}

	update, storedValues, err := parseSettingsForm(r, view)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(storedValues); err != nil {
		return err
	}

	err = h.Shops.UpdateSettings(r.Context(), view.Shop.Name, update)
	if errors.Is(err, shops.ErrConfigured) {
		return r.NewError(apperr.Conflict, "file.decides")
	}

	if err != nil {
		return localizeFieldError(r, err, "MaxCount", model.MaxMarketsPerShop)
	}

	return r.Redirect(view.ActionPath)
}

func (h *Handler) saveCoupon(r *httpx.Request) error {
	view, err := h.buildShopView(r)
	if err != nil {
		return err
	}

	// The form may replace any of the listed coupons.
	coupons, err := h.Coupons.ListCoupons(r.Context(), view.Shop.Name)
	if err != nil {
		return err
	}

	if err := r.CheckFormVersion(coupons); err != nil {
		return err
	}

	_, input := couponform.Parse(r)
	_, err = h.Coupons.SaveOperatorCoupon(r.Context(), view.Shop.Name, input)

	_, isFieldError := errors.AsType[*config.FieldError](err)

	switch {
	case errors.Is(err, coupon.ErrConfigured):
		return r.NewError(apperr.Conflict, "file.decides")
	case isFieldError || errors.Is(err, coupon.ErrTooManyCoupons):
		_, localizedErr := couponform.LocalizeError(r, err)
		return localizedErr
	case err != nil:
		return err
	}

	return r.Redirect(view.ActionPath)
}

func (h *Handler) removeCoupon(r *httpx.Request) error {
	couponID, err := strconv.ParseInt(r.PostFormValue("id"), 10, 64)
	if err != nil {
		return apperr.Invalid
	}

	if err := h.Coupons.DeleteCoupon(r.Context(), couponID); err != nil && !errors.Is(err, apperr.NotFound) {
		return err
	}

	return r.Redirect(buildShopSettingsPath(r.PathValue("shop")))
}

package owners

import (
	"errors"
	"net/http"
	"strconv"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/catalog/coupon"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/web/couponform"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

const couponsPath = "/coupons"

type couponHandler struct {
	*MemberArea
	coupons *coupon.Service
}

// RegisterCoupons adds the page on which members manage their shop's coupons.
func RegisterCoupons(area *MemberArea, coupons *coupon.Service) {
	h := couponHandler{MemberArea: area, coupons: coupons}

	area.AddTab(area.feature, couponsPath, "coupons.title")
	area.HandlePage(area.feature, "GET "+couponsPath, httpx.ReadLimits, h.showCoupons)
	area.HandlePage(area.feature, "POST "+couponsPath, httpx.FormLimits, h.saveCoupon)
	area.HandlePage(area.feature, "POST "+couponsPath+"/{id}/remove", httpx.FormLimits, h.removeCoupon)
}

type couponsView struct {
	MemberSession
	couponform.View
	Shop         *model.Shop // nil if the domain is not in the catalog
	Coupons      []model.Coupon
	IsSaved      bool
	ErrorMessage string
}

func (h couponHandler) buildCouponsView(r *httpx.Request, session MemberSession) (couponsView, error) {
	settings, err := h.service.GetSettings(r.Context(), session.Member)
	if err != nil {
		return couponsView{}, err
	}

	coupons, err := h.coupons.ListCoupons(r.Context(), session.Domain)
	if err != nil {
		return couponsView{}, err
	}

	return couponsView{MemberSession: session, View: couponform.NewView(h.coupons, settings.Shop), Shop: settings.Shop, Coupons: coupons}, nil
}

func (h couponHandler) showCoupons(r *httpx.Request, session MemberSession) error {
	view, err := h.buildCouponsView(r, session)
	if err != nil {
		return err
	}

	view.IsSaved = r.URL.Query().Has("saved")

	return r.Render("coupons", view)
}

// saveCoupon is idempotent, because a coupon replaces the one with the same code and market.
func (h couponHandler) saveCoupon(r *httpx.Request, session MemberSession) error {
	form, input := couponform.Parse(r)

	_, saveErr := h.coupons.SaveMemberCoupon(r.Context(), session.Member, input)
	if saveErr == nil {
		return r.Redirect(session.BuildPath(couponsPath + "?saved"))
	}

	if !isValidationError(saveErr) {
		return saveErr
	}

	view, err := h.buildCouponsView(r, session)
	if err != nil {
		return err
	}

	invalidField, localizedErr := couponform.LocalizeError(r, saveErr)
	view.Form = form
	view.InvalidField = invalidField
	view.ErrorMessage = localizedErr.Error()
	r.Status = http.StatusBadRequest

	return r.Render("coupons", view)
}

// removeCoupon also succeeds for a coupon that no longer exists, as after a double click.
func (h couponHandler) removeCoupon(r *httpx.Request, session MemberSession) error {
	couponID, err := strconv.ParseInt(r.PathValue("id"), 10, 64)
	if err != nil {
		return apperr.NotFound
	}

	err = h.coupons.DeleteMemberCoupon(r.Context(), session.Member, couponID)
	if err != nil && !errors.Is(err, apperr.NotFound) {
		return err
	}

	return r.Redirect(session.BuildPath(couponsPath))
}

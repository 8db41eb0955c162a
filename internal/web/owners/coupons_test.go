package owners_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/ownership/ownertest"
)

func formatFutureDate() string { return time.Now().AddDate(0, 1, 0).Format(time.DateOnly) }

func TestCouponFormIsIdempotentAndPreservesInput(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("a.example")
	member := newCookieCredential(ownertest.ClaimDomain(t, f.Store, "a.example").Cookie)

	const pagePath = "/organisation/a.example/coupons"

	form := "code=<b>FIVE&amount=4,50&currency=EUR&ends=" + formatFutureDate()
	f.expectResponse(member, "POST /de"+pagePath, form+"&min_order=zwanzig&condition=Nur+Tee", http.StatusBadRequest,
		"Geben Sie einen Mindestbestellwert", `value="&lt;b&gt;FIVE"`, `value="4,50"`, `value="zwanzig"`, `value="Nur Tee"`)
	f.expectResponse(member, "POST "+pagePath, "code=OLD&percent=5&ends=2020-01-01", http.StatusBadRequest, "between today and 2 years")

	for range 2 {
		f.expectResponse(member, "POST "+pagePath, form, http.StatusSeeOther)
	}

	page := f.sendRequest(member, "GET "+pagePath, "").Body.String()
	if couponCount := strings.Count(page, "€4.50 off"); couponCount != 1 {
		t.Errorf("got %d coupons, expected 1: %s", couponCount, page)
	}

	for _, path := range []string{"/product/a.example/1", "/search?q=kettle", "/shop/a.example"} {
		f.expectResponse(anonymous, "GET "+path, "", http.StatusOK, "€23.50 with coupon", "&lt;b&gt;FIVE", "added by the shop")
	}

	f.expectResponse(anonymous, "GET /compare?item=a.example/1/1", "", http.StatusOK, "€23.50 with coupon", "&lt;b&gt;FIVE")
	f.expectResponse(anonymous, "GET /api/v1/search?q=kettle", "", http.StatusOK, `"price":"28.00"`)

	for range 2 {
		f.expectResponse(member, "POST "+pagePath+"/1/remove", "", http.StatusSeeOther)
	}

	f.expectResponse(anonymous, "GET /api/v1/shops/a.example", "", http.StatusOK, `"coupons":[]`)
}

func TestCouponAPIChangesOnlyOwnShop(t *testing.T) {
	f := newFixture(t, 0)
	f.seedShops("a.example", "b.example")
	member := newBearerCredential(ownertest.ClaimDomain(t, f.Store, "a.example").Token)
	otherMember := newBearerCredential(ownertest.ClaimDomain(t, f.Store, "b.example").Token)

	const couponsPath = "/api/v1/shops/a.example/coupons"

	f.expectResponse(member, "POST "+couponsPath, `{"code":"TEN","percent":10,"ends":"soon"}`, http.StatusBadRequest, "ends:")
	saved := f.expectResponse(member, "POST "+couponsPath, `{"code":"TEN","percent":10,"ends":"`+formatFutureDate()+`"}`, http.StatusOK)

	f.expectResponse(otherMember, "DELETE /api/v1/shops/b.example/coupons/"+saved["id"], "", http.StatusNotFound)
	f.expectResponse(member, "GET "+couponsPath, "", http.StatusOK, `"code":"TEN"`)
	f.expectResponse(anonymous, "GET /api/v1/shops/a.example", "", http.StatusOK, `"code":"TEN","percent":10,"amount":null`, `"source":"shop"`)
	f.expectResponse(member, "DELETE "+couponsPath+"/"+saved["id"], "", http.StatusNoContent)
}

//go:build long

package owners_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/ownership/ownertest"
	"github.com/shopwren/shopwren/internal/testutil/browsertest"
)

func TestCouponFromFormToPricesInBrowser(t *testing.T) {
	b := newBrowserFixture(t, "a.example", "b.example")
	member := ownertest.ClaimDomain(t, b.fixture.Store, "a.example")

	input := config.CouponInput{Code: "WELCOME15", Percent: "15", Condition: "First order only", EndDate: config.Literal(formatFutureDate())}
	for _, shopName := range []string{"a.example", "b.example"} {
		_, err := b.fixture.Coupons.SaveOperatorCoupon(t.Context(), shopName, input)
		b.fixture.requireNoError(err)
	}

	b.Navigate(b.baseURL + "/organisation")
	b.SendKeys("[name=token]", member.Token)
	b.ClickAndWaitForNavigation("main button")
	b.ClickAndWaitForNavigation("a[href$='/coupons']")

	b.SendKeys("[name=code]", "KETTLE5")
	b.SendKeys("[name=min_order]", "20")
	browsertest.Evaluate[string](b.Browser, `document.querySelector("[name=ends]").value = "`+formatFutureDate()+`"`)
	b.ClickAndWaitForNavigation("#add-coupon button")
	b.expectText("[role=alert]", "either a percentage or a fixed amount")

	b.SendKeys("[name=amount]", "5")
	b.ClickAndWaitForNavigation("#add-coupon button")
	b.expectText(".coupon-list", "KETTLE5")
	b.auditPage("coupons")

	for name, path := range map[string]string{"product": "/product/a.example/1", "shop": "/shop/a.example", "search": "/search?q=kettle&shop=a.example"} {
		for _, viewport := range []browsertest.Viewport{browsertest.DarkPhone, browsertest.Desktop} {
			b.SetViewport(viewport)
			b.Navigate(b.baseURL + path)
			b.expectText(".offer-coupon", "€23.00 with coupon")
			b.CheckAccessibility()
			b.SaveScreenshot("coupons-" + name)
		}
	}
}

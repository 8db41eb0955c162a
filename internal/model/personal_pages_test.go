package model

import (
	"net/url"
	"testing"
)

func TestPersonalPageDetection(t *testing.T) {
	type classification struct{ isPersonal, mayBePersonal bool }

	for expected, routes := range map[classification][]string{
		{true, true}: {
			"/cart", "//cart/", "/de-AT/Checkout/1", "/customer/account/login", "/log-in", "/login.php", "/fr/mon-compte",
			"/blog/wp-login.php", "/shop/?add-to-cart=7",
		},
		{false, true}:  {"/password", "/admin/feed.xml", "/shop/cart", "/basket.jpg", "/customer/imprint", "/index.php?route=checkout/cart"},
		{false, false}: {"", "/", "/de/", "/products/cart", "/cartridges", "/index.php?route=product/product"},
	} {
		for _, route := range routes {
			pageURL, err := url.Parse("https://a.example" + route)
			if err != nil {
				t.Fatal(err)
			}

			got := classification{isPersonal: IsPersonalPage(pageURL), mayBePersonal: MayBePersonalPage(pageURL)}
			if got != expected {
				t.Errorf("%s: got %+v, expected %+v", route, got, expected)
			}
		}
	}
}

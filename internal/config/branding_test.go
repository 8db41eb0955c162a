package config_test

import "testing"

func TestAffiliateURLWrapsLinkWithParameters(t *testing.T) {
	settings := mustLoadConfig(t, `[shop."a.test"]
affiliate = { ref = "us" }
affiliate_url = "https://network.test/click?id=7&to={url}"
[shop."b.test"]
affiliate_url = "https://network.test/c/7/destination:{url}"`)

	for shopName, expected := range map[string]string{
		"a.test": "https://network.test/click?id=7&to=https%3A%2F%2Fshop.test%2Fa%2520b%2B%3Fv%3D1%26ref%3Dus%23top",
		"b.test": "https://network.test/c/7/destination:https%3A%2F%2Fshop.test%2Fa%2520b%2B%3Fv%3D1%23top",
		"c.test": "https://shop.test/a%20b+?v=1#top",
	} {
		shop := settings.Shops[shopName]
		if actual := shop.BuildLink("https://shop.test/a%20b+?v=1#top"); actual != expected || shop.IsAffiliate() == (shopName == "c.test") {
			t.Errorf("%s: got %q and IsAffiliate %v, expected %q", shopName, actual, shop.IsAffiliate(), expected)
		}
	}
}

func TestInvalidAffiliateURLIsRejected(t *testing.T) {
	const prefix = "[shop.'a.test']\naffiliate_url = "

	assertRejected(t, map[string]string{
		prefix + "'https://network.test/?to={URL}'":         `shop."a.test".affiliate_url: "https://network.test/?to={URL}" lacks {url}`,
		prefix + "'{url}?ref=us'":                           "add parameters with affiliate",
		prefix + "'https://network.test/?to={url}&id={id}'": "a placeholder other than {url}",
		prefix + "'network.test/?to={url}'":                 "expected an http or https URL",
		prefix + "'javascript:open({url})'":                 "expected an http or https URL",
		prefix + "'https://network.test{url}'":              "expected an http or https URL",
	})
}

func TestInvalidBrandingIsRejected(t *testing.T) {
	const prefix = "[[collection]]\nname = 'tea'\ntitle = 'Tea'\nlanguages = ['en', 'de']\n"

	assertRejected(t, map[string]string{
		"[[collection]]\nname = 'tea'\ntheme.accent = '#c40'":          "title is required with a theme",
		prefix + "theme.accent = 'orange'":                             `line 5: `,
		prefix + "theme.header_color = '#12345'":                       `invalid color "#12345"`,
		prefix + "theme.logo_dark = 'dark.svg'":                        "requires theme.logo",
		prefix + "theme.footer_text.tr = 'Merhaba'":                    `theme.footer_text: "tr" is not one of the site's languages, en, de`,
		prefix + "theme = { home_text = 'Hi', home_file.de = 'a.md' }": `both set for language "de"`,
		prefix + "menu.hide = ['bot']":                                 `menu.hide: got "bot"`,
		prefix + "menu.header = [{ text = 'Deals' }]":                  "menu.header, link 1: url is required",
		prefix + "menu.footer = [{ url = 'javascript:void(0)' }]":      "menu.footer, link 1: invalid url",
		prefix + "menu.footer = [{ url = '//other.test' }]":            "menu.footer, link 1: invalid url",
	})
}

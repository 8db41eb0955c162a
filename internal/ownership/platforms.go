package ownership

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/homepage"
)

// platformByDomain lists the domains under which a platform gives its merchants a host name. There, the platform
// controls the DNS and the paths.
var platformByDomain = map[string]string{
	"myshopify.com":      "shopify",
	"mybigcommerce.com":  "bigcommerce",
	"bigcartel.com":      "bigcartel",
	"squarespace.com":    "squarespace",
	"webshopapp.com":     "lightspeed",
	"shoplightspeed.com": "lightspeed",
	"wixsite.com":        "wix",
}

func findPlatformByDomain(shopName string) string {
	_, parentDomain, _ := strings.Cut(shopName, ".")
	return platformByDomain[parentDomain]
}

// ListMethods returns the methods that the target's owner may be able to use, the easiest first.
// Verification accepts the others too.
func (t Target) ListMethods() []Method {
	methods := []Method{MethodMeta, MethodFile, MethodDNS}

	switch {
	case findPlatformByDomain(t.Shop) != "":
		methods = []Method{MethodMeta}
	case t.IsOnHostedPlatform():
		methods = []Method{MethodMeta, MethodDNS, MethodFile}
	case t.Platform == "woocommerce" || t.Platform == "wordpress":
		// WordPress has no setting for the head.
		methods = []Method{MethodFile, MethodMeta, MethodDNS}
	}

	return slices.DeleteFunc(methods, func(method Method) bool { return method == MethodDNS && t.DNSName == "" })
}

// IsOnHostedPlatform reports whether a vendor runs the site, so that its owner can rarely add a file.
func (t Target) IsOnHostedPlatform() bool { return homepage.Platform{Name: t.Platform}.IsHosted() }

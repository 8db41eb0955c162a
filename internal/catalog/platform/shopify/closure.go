package shopify

import (
	"net/http"
	"strings"

	"github.com/shopwren/shopwren/internal/catalog/platform"
)

// CheckClosure returns an error with platform.CauseShopClosed if response shows that the shop is closed.
func CheckClosure(response *platform.Response) error {
	reason := detectClosureReason(response)
	if reason == "" {
		return nil
	}

	return platform.Errorf(platform.CauseShopClosed, "%s is closed: it %s; it can be read once its owner opens it", response.URL.Host, reason)
}

// detectClosureReason returns how response shows that the shop is closed, or "" if it does not.
func detectClosureReason(response *platform.Response) string {
	switch {
	case response.Status == http.StatusPaymentRequired:
		return "answered 402, as a shop with an unpaid bill does"
	case response.Status == http.StatusLocked:
		return "answered 423, as a locked shop does"
	case response.Status == http.StatusUnauthorized,
		strings.HasSuffix(response.URL.Path, "/password"),
		response.Status == http.StatusOK && response.ContainsAny("storefront_password", `action="/password"`):
		return "asks for a password"
	default:
		return ""
	}
}

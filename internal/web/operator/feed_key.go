package operator

import (
	"crypto/hmac"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// FeedKey returns the secret that authenticates a feed reader, which cannot sign in.
// It grants access to feeds only, and changes with the password.
func (h *AdminHandler) FeedKey() string {
	return h.computeHMAC("feed " + h.dependencies.Installation.ID())
}

// RequireFeedKey wraps handle so that it runs only if the query parameter "key" equals FeedKey.
func (h *AdminHandler) RequireFeedKey(handle httpx.Handler) httpx.Handler {
	return h.requireEnabled(func(r *httpx.Request) error {
		if !hmac.Equal([]byte(r.URL.Query().Get("key")), []byte(h.FeedKey())) {
			return apperr.NotFound
		}

		r.Writer.Header().Set("Cache-Control", "no-store")
		return handle(r)
	})
}

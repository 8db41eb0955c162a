// Package images serves product thumbnails.
package images

import (
	"bytes"
	"net/http"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/thumbnail"
	"github.com/shopwren/shopwren/internal/web/httpx"
)

// Register adds the route /images/{hash} to server.
func Register(server *httpx.Server, listings *listing.Service) {
	server.Handle("GET /images/{hash}", httpx.StaticLimits, func(r *httpx.Request) error {
		hash := r.PathValue("hash")
		content, err := listings.NewSiteView(r.Site).GetThumbnail(r.Context(), hash)
		if err != nil {
			return err
		}

		header := r.Writer.Header()
		header.Set("Content-Type", thumbnail.ContentType)
		header.Set("ETag", `"`+hash+`"`)

		// The content never changes, but cached copies must expire soon after an opt-out.
		header.Set("Cache-Control", "public, max-age=3600")
		http.ServeContent(r.Writer, r.Request, "", time.Time{}, bytes.NewReader(content))

		return nil
	})
}

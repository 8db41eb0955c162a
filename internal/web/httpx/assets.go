package httpx

import (
	"crypto/sha256"
	"encoding/hex"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/web/theme"
)

// svgContentSecurityPolicy keeps an SVG that is opened as a page from running scripts, but allows its styles and embedded data.
const svgContentSecurityPolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; frame-ancestors 'none'; sandbox"

// addAsset registers an asset under its content hash and returns its URL path.
func (s *Server) addAsset(file theme.File) string {
	sum := sha256.Sum256(file.Body)
	hashedName := hex.EncodeToString(sum[:6]) + "-" + file.Name
	s.assets[hashedName] = file

	return "/assets/" + hashedName
}

func (s *Server) serveAsset(r *Request) error {
	file, ok := s.assets[r.PathValue("name")]
	if !ok {
		return apperr.NotFound
	}

	if file.ContentType == theme.SVGContentType {
		r.Writer.Header().Set("Content-Security-Policy", svgContentSecurityPolicy)
	}

	r.Writer.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	return r.SendBody(file.ContentType, file.Body)
}

package httpx

import (
	"cmp"
	"net/http"
	"strings"

	"golang.org/x/text/language"
)

// OpenGraph is how a page appears where its link is shared (https://ogp.me). Every field is optional.
type OpenGraph struct {
	Title, Description string // default to the page's "title" and "description" templates
	Type               string // such as "product" or "article"; defaults to "website"
	ImagePath          string // a path on this host; defaults to the site's sharing image
}

type openGraphView struct {
	OpenGraph
	ImageURL, Locale string
}

// buildOpenGraphView returns nil for a page that is not public.
func (r *Request) buildOpenGraphView() *openGraphView {
	if r.IsPrivate || r.Method == http.MethodPost {
		return nil
	}

	// The protocol requires language_TERRITORY, so the language gets its most likely region.
	region, _ := language.Make(r.Locale.Code).Region()
	view := &openGraphView{OpenGraph: r.OpenGraph, Locale: r.Locale.Code + "_" + region.String()}
	view.Type = cmp.Or(view.Type, "website")

	// Social networks show no SVG.
	if view.ImagePath == "" || strings.HasSuffix(view.ImagePath, ".svg") {
		view.ImagePath = r.getTheme().shareImagePath
	}

	if view.ImagePath != "" {
		view.ImageURL = r.BuildAbsoluteURL(view.ImagePath)
	}

	return view
}

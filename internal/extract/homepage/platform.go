package homepage

import (
	"cmp"
	"iter"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

// Platform is the software that serves a site. The zero value means unknown.
type Platform struct {
	Name        string `json:"name"`      // in lower case, such as "shopify"
	Marker      string `json:"marker"`    // the evidence for it
	IsEcommerce bool   `json:"for_shops"` // unlike a site builder, it serves only shops
}

// IsHosted reports whether the platform's vendor runs the site, and so can add its own accounts to every page.
func (p Platform) IsHosted() bool {
	return slices.ContainsFunc(platformSignatures, func(signature platformSignature) bool {
		return signature.name == p.Name && signature.isHosted
	})
}

// DetectPlatform identifies the platform from the page's resources and response headers. header may be nil.
func DetectPlatform(document *htmldoc.Document, header http.Header) Platform {
	resources := collectPageResources(document, header)
	for _, signature := range platformSignatures {
		if marker := resources.findMarker(signature); marker != "" {
			return Platform{Name: signature.name, Marker: marker, IsEcommerce: signature.isEcommerce}
		}
	}

	return Platform{}
}

// pageResources holds the technical parts of a page, as opposed to its content. See platformSignature for the fields.
type pageResources struct {
	header                  http.Header
	generators              []string
	authors                 string
	assets, markup, scripts string
}

func collectPageResources(document *htmldoc.Document, header http.Header) pageResources {
	// Platform markers occur early; the rest of a long script is mostly site content.
	const maxInlineScriptBytes = 2048

	var assets, markup, scripts strings.Builder
	for _, stylesheet := range document.FindLinksByRel("stylesheet") {
		assets.WriteString(formatAssetLine(htmldoc.Attr(stylesheet.Node, "href")))
	}

	for _, script := range document.Scripts() {
		source := cmp.Or(htmldoc.Attr(script, "src"), htmldoc.Attr(script, "data-src"))
		if source != "" {
			assets.WriteString(formatAssetLine(source))
		} else if !strings.Contains(htmldoc.Attr(script, "type"), "json") {
			scripts.WriteString(model.TruncateBytes(htmldoc.RawText(script), maxInlineScriptBytes))
		}
	}

	for _, node := range []*html.Node{document.Body, cmp.Or(document.Body.Parent, document.Body)} {
		for _, attribute := range node.Attr {
			markup.WriteString(" " + attribute.Key)
		}

		markup.WriteString(" " + htmldoc.Attr(node, "class"))
	}

	return pageResources{
		header:     header,
		generators: document.MetaValues("generator"),
		authors:    strings.ToLower("\n" + document.Meta("author") + "\n" + document.Meta("web_author") + "\n" + document.Meta("copyright")),
		assets:     strings.ToLower(assets.String()),
		markup:     markup.String(),
		scripts:    scripts.String(),
	}
}

// formatAssetLine prepends a slash, so that a relative URL matches the markers that start with one.
func formatAssetLine(assetURL string) string { return "/" + assetURL + "\n" }

func (r pageResources) findMarker(signature platformSignature) string {
	for marker := range splitMarkers(signature.headers) {
		name, substring, _ := strings.Cut(marker, ": ")
		for _, value := range r.header.Values(name) {
			if strings.Contains(strings.ToLower(value), substring) {
				return "header " + marker
			}
		}
	}

	for marker := range splitMarkers(signature.generator) {
		for _, generator := range r.generators {
			if strings.HasPrefix(strings.ToLower(generator), marker) {
				return "generator tag " + marker
			}
		}
	}

	for marker := range splitMarkers(signature.authors) {
		if strings.Contains(r.authors, "\n"+marker) {
			return "author tag " + marker
		}
	}

	for marker := range splitMarkers(signature.markup) {
		if strings.Contains(r.markup, " "+marker) {
			return "page element marked " + marker
		}
	}

	if marker := findFirstMarker(r.assets, signature.assets); marker != "" {
		return "script or style sheet from " + marker
	}

	if marker := findFirstMarker(r.scripts, signature.scripts); marker != "" {
		return "script with " + marker
	}

	return ""
}

func splitMarkers(markers string) iter.Seq[string] {
	return strings.FieldsFuncSeq(markers, func(r rune) bool { return r == '|' })
}

// findFirstMarker returns the first entry of the "|"-separated markers that text contains, or "".
func findFirstMarker(text, markers string) string {
	for marker := range splitMarkers(markers) {
		if strings.Contains(text, marker) {
			return marker
		}
	}

	return ""
}

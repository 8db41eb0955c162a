package homepage

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

const (
	// maxEmptyPageBytes admits a loading message, and maxShellPageBytes also a cookie banner or a static footer.
	maxEmptyPageBytes = 40
	maxShellPageBytes = 600

	// trackerMarkers identify scripts that write no content.
	trackerMarkers = "googletagmanager|google-analytics|gtag(|fbq(|cloudflareinsights|matomo|_paq|plausible"
)

// mountPointNames are the IDs and tags of the elements into which frameworks render a page.
var mountPointNames = strings.Fields("root app __next __nuxt ___gatsby q-app svelte react-root app-root main-app application storefront")

// detectHiddenContent returns the evidence that the page's content is not in its HTML, or "".
// A cart on a nearly empty page means that scripts add the products.
func detectHiddenContent(document *htmldoc.Document, text string, elements elementScan, hasCart bool) string {
	if len(text) > maxShellPageBytes {
		return ""
	}

	isEmpty := len(text) <= maxEmptyPageBytes
	isShell := hasCart || elements.hasNoscriptHint || len(text) < maxShellPageBytes/3 && mentionsJavaScript(text)

	switch {
	case elements.hasEmptyMountPoint, (isEmpty || isShell) && slices.ContainsFunc(document.Scripts(), mayWriteContent):
		return "the page shows its content only with scripts"
	case isEmpty && (document.Meta("refresh") != "" || elements.hasFrame):
		return "the page only frames or forwards to another"
	default:
		return ""
	}
}

func mayWriteContent(script *html.Node) bool {
	if strings.Contains(htmldoc.Attr(script, "type"), "json") {
		return false
	}

	if source := htmldoc.Attr(script, "src"); source != "" {
		return findFirstMarker(source, trackerMarkers) == ""
	}

	const maxTrackerBytes = 2000
	code := htmldoc.RawText(script)

	return len(code) > maxTrackerBytes || findFirstMarker(code, trackerMarkers) == ""
}

// mentionsJavaScript needs no vocabulary, since the name is the same in every language.
func mentionsJavaScript(text string) bool {
	return strings.Contains(strings.ToLower(text), "javascript")
}

func (s *elementScan) collectScriptMarkers(node *html.Node) {
	switch {
	case node.DataAtom == atom.Noscript:
		s.hasNoscriptHint = s.hasNoscriptHint || mentionsJavaScript(htmldoc.RawText(node))
	case node.DataAtom == atom.Frame || node.DataAtom == atom.Iframe:
		s.hasFrame = true
	case s.mountPointCount < maxMountPointCount && isMountPoint(node):
		s.mountPointCount++
		s.hasEmptyMountPoint = s.hasEmptyMountPoint || len(htmldoc.ExtractTextPrefix(node, maxEmptyPageBytes+1)) <= maxEmptyPageBytes
	}
}

// maxMountPointCount keeps the scan linear on a page with nested mount points.
const maxMountPointCount = 4

func isMountPoint(node *html.Node) bool {
	id := htmldoc.Attr(node, "id")
	return id != "" && slices.Contains(mountPointNames, id) || node.DataAtom == 0 && slices.Contains(mountPointNames, node.Data)
}

package extract

import (
	"net/url"
	"path"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/model"
)

// maxLogoAncestors is the number of an image's ancestors that are searched for a link or a "logo" class.
const maxLogoAncestors = 3

// excludedLogoKeywords match the file names of third-party logos and of white variants.
var excludedLogoKeywords = phrase.NewUnlabeledSet("payment*|zahlung*|partner*|client*|kunden|customer*|brands|sponsor*|" +
	"paypal|visa|mastercard|dhl|trusted*|white|weiss")

func (p pageExtractor) extractLogo() {
	if p.kind != PageHome {
		return
	}

	for index, node := range p.images {
		if p.isLogo(node, index == 0) {
			p.addLogoCandidate(rankExplicit, htmldoc.Attr(node, "data-src"), "img")
			p.addLogoCandidate(rankExplicit, htmldoc.Attr(node, "src"), "img")

			break
		}
	}

	for _, icon := range p.FindLinksByRel("apple-touch-icon") {
		p.addLogoCandidate(rankInferred, icon.URL.String(), "apple-touch-icon")
	}
}

// isLogo reports whether image is labeled as a logo and belongs to this site, judging by its link, name or position.
func (p pageExtractor) isLogo(image *html.Node, isFirstImage bool) bool {
	fileName := path.Base(htmldoc.Attr(image, "src"))
	labels := fileName + " " + htmldoc.Attr(image, "alt") + " " + joinClassAndID(image)
	belongsToSite := isFirstImage || (p.regions[image] == regionBoilerplate && p.isSimilarToDomain(labels))

	depth := 0
	for ancestor := range image.Ancestors() {
		depth++
		if depth > maxLogoAncestors {
			break
		}

		if ancestor.DataAtom == atom.A {
			belongsToSite = p.isHomeLink(ancestor)
		}

		if ancestor.DataAtom != atom.Body {
			labels += " " + joinClassAndID(ancestor)
		}
	}

	return belongsToSite && strings.Contains(strings.ToLower(labels), "logo") && !excludedLogoKeywords.HasMatch(fileName)
}

// isHomeLink reports whether anchor links to this site's home page, which may have a language prefix.
func (p pageExtractor) isHomeLink(anchor *html.Node) bool {
	targetURL := p.ResolveURL(htmldoc.Attr(anchor, "href"))
	if targetURL == nil || !model.IsURLOfShop(p.domain, targetURL) {
		return false
	}

	return len(targetURL.Path) <= len("/de-de/") || strings.Contains(targetURL.Path, "index")
}

// addLogoCandidate adds the image at reference. source names the element or property for the quotation.
func (p pageExtractor) addLogoCandidate(rank int, reference, source string) {
	logoURL := p.ResolveURL(reference)
	if reference != "" && IsHTTPURL(logoURL) && path.Ext(logoURL.Path) != ".ico" {
		p.addCandidate(FieldLogo, rank, logoURL.String(), source+": "+logoURL.String())
	}
}

// IsHTTPURL reports whether u is an absolute HTTP or HTTPS URL without credentials.
func IsHTTPURL(u *url.URL) bool {
	return u != nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != "" && u.User == nil
}

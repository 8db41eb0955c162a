package sitemap

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// resolveHTTPURL resolves reference against base and normalizes it. It returns nil unless the result is an HTTP(S) URL.
func resolveHTTPURL(base *url.URL, reference string) *url.URL {
	resolved, err := base.Parse(strings.TrimSpace(reference))
	if err != nil || resolved.Scheme != "https" && resolved.Scheme != "http" || resolved.User != nil {
		return nil
	}

	resolved.RawQuery = strings.ReplaceAll(resolved.RawQuery, " ", "%20")
	resolved.Fragment = ""
	resolved.RawFragment = ""

	if resolved.Host == base.Host {
		return resolved
	}

	shopURL, err := model.ParseShopURL(resolved.String())
	if err != nil {
		return nil
	}

	return shopURL.URL
}

// sitemapTopic is the kind of page that a sitemap lists, according to its URL. Lower values are read first.
type sitemapTopic int

const (
	productTopic sitemapTopic = iota
	unknownTopic
	otherTopic
)

func classifySitemapURL(sitemapURL *url.URL) sitemapTopic {
	requestURI := strings.ToLower(sitemapURL.RequestURI())
	containsAny := func(keywords ...string) bool {
		return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(requestURI, keyword) })
	}

	switch {
	case containsAny("categor", "kategor", "_cat-", "_tag", "-tag", "taxonom", "collection", "brand", "review"):
		return otherTopic
	case containsAny("product", "produkt", "produit", "prodott", "produto", "urun"):
		return productTopic
	case containsAny("blog", "post", "news", "author", "users", "image", "video"):
		return otherTopic
	default:
		return unknownTopic
	}
}

// isSitemapPath detects the sitemaps that some shops list as pages.
func isSitemapPath(entryURL *url.URL) bool {
	return strings.HasSuffix(entryURL.Path, ".xml") || strings.HasSuffix(entryURL.Path, ".xml.gz")
}

var nonPageExtensions = strings.Fields(".jpg .jpeg .png .gif .webp .avif .svg .pdf .zip .mp4 .css .js .json .txt .kml")

func isProductCandidate(pageURL *url.URL) bool {
	isHomePage := len(pageURL.Path) <= 1 && pageURL.RawQuery == ""
	extension := strings.ToLower(path.Ext(pageURL.Path))

	return !isHomePage && !slices.Contains(nonPageExtensions, extension) && !model.MayBePersonalPage(pageURL)
}

// computeRank returns a sort key that puts likely products first, and among them those outside a language directory
// such as /fr/. The page in the shop's main language thus becomes the primary page.
func (p Page) computeRank() int {
	rank := 0
	if !p.IsLikelyProduct {
		rank += 2
	}

	if hasLanguageDirectory(p.URL) {
		rank++
	}

	return rank
}

// hasLanguageDirectory reports whether the path of rawURL starts with a directory of the form /fr/ or /fr-ca/.
func hasLanguageDirectory(rawURL string) bool {
	_, hostAndPath, _ := strings.Cut(rawURL, "://")
	_, urlPath, _ := strings.Cut(hostAndPath, "/")
	segment, _, isDirectory := strings.Cut(urlPath, "/")

	return isDirectory && (len(segment) == len("fr") || len(segment) == len("fr-ca") && segment[2] == '-')
}

package hostile

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/fakeweb"
)

// ControlCharacters contains escape sequences that clear a terminal and set its window title, and bidirectional
// controls that reverse the remainder of the line.
const ControlCharacters = "\x1b[2J\x1b]0;title\a\u009b31m\x7f\u202e\u2066"

const unclosedTagCount = 400

// ManyNodesHTML serves a page with paragraphCount paragraphs, whose DOM tree takes 60 times the size of its source.
func ManyNodesHTML(paragraphCount int) http.Handler {
	return fakeweb.HTML("<!doctype html><title>Crowded</title>" + strings.Repeat("<p>x", paragraphCount))
}

// UnclosedHTML serves a small page with 400 unclosed tags, which a parser reopens in each of paragraphCount paragraphs.
func UnclosedHTML(paragraphCount int) http.Handler {
	var page strings.Builder
	page.WriteString("<!doctype html><title>Unclosed</title><p>")

	for i := range unclosedTagCount {
		fmt.Fprintf(&page, "<b id=%d>", i)
	}

	return fakeweb.HTML(page.String() + strings.Repeat("<p>x", paragraphCount))
}

// ManyVariantsJSON serves a Shopify feed of productCount products, each with variantCount variants of a few bytes.
func ManyVariantsJSON(productCount, variantCount int) http.Handler {
	var list strings.Builder
	for id := range variantCount {
		fmt.Fprintf(&list, `,{"id":%d}`, id+1)
	}

	return newFeedHandler(productCount, list.String()[1:])
}

// NullVariantsJSON serves a Shopify feed of one product with variantCount variants, all of them null.
func NullVariantsJSON(variantCount int) http.Handler {
	return newFeedHandler(1, strings.Repeat("null,", variantCount-1)+"null")
}

func newFeedHandler(productCount int, variantsJSON string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", jsonContentType)
		prefix := `{"products":[`
		for id := range productCount {
			_, _ = fmt.Fprintf(w, `%s{"id":%d,"title":"Crowded","handle":"crowded-%[2]d","variants":[%s]}`, prefix, id+1, variantsJSON)
			prefix = ","
		}

		_, _ = fmt.Fprint(w, "]}")
	})
}

// NewHandlers returns the hostile handlers that work at any URL, keyed by names that are valid DNS labels.
func NewHandlers() map[string]http.Handler {
	return map[string]http.Handler{
		"bomb":          GzipBomb("text/html", mebibytesPerGibibyte),
		"endless":       InfiniteBody(jsonContentType, "["),
		"trickle":       SlowBody("text/html", time.Second),
		"deep-json":     DeepJSON(excessiveNestingDepth),
		"deep-html":     DeepHTML(excessiveNestingDepth),
		"deep-xml":      DeepXML(excessiveNestingDepth),
		"huge-image":    HugeImage(60_000),
		"redirect-loop": RedirectLoop(),
		"sitemap-loop":  SitemapLoop(),
		"challenge":     BotChallenge(),
		"controls":      fakeweb.Redirect("gopher://odd.example/?\u009b31m\u202e"),
	}
}

// LargeSitemap serves a sitemap that lists pageCount URLs on the requested host.
func LargeSitemap(pageCount int) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", xmlContentType)
		writer := bufio.NewWriter(w)
		_, _ = writer.WriteString("<urlset>")

		for i := range pageCount {
			_, _ = fmt.Fprintf(writer, "<url><loc>https://%s/shop/%080d</loc></url>", r.Host, i)
		}

		_, _ = writer.WriteString("</urlset>")
		_ = writer.Flush()
	})
}

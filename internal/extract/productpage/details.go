package productpage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	maxImages     = 20
	maxAttributes = 60
	maxCategories = 10
	maxNameBytes  = 80
	maxValueBytes = 300
)

func (e *extractor) extractImages() {
	for _, item := range e.mainItems {
		var references []string
		for _, image := range slices.Concat(item.FindProperties("image"), item.FindItem("hasVariant").FindProperties("image")) {
			references = append(references, cmp.Or(image.Text, image.Item.FindProperty("contentUrl", "url", "image").Text))
		}

		setListIfEmpty(e, "images", &e.Images, e.resolveImageURLs(references), Source(item.Syntax))
	}

	setListIfEmpty(e, "images", &e.Images, e.resolveImageURLs(e.document.MetaValues("og:image")), SourceMetaTags)
	for _, image := range e.elements.images {
		if len(e.Images) == 0 && strings.EqualFold(htmldoc.Attr(image, "alt"), e.Title) && e.layout.IsInMainProduct(image) {
			setListIfEmpty(e, "images", &e.Images, e.resolveImageURLs([]string{findImageSource(image)}), SourceVisible)
		}
	}
}

// findImageSource returns the URL reference of image, preferring a lazy-loaded full-size one to the placeholder in src.
func findImageSource(image *html.Node) string {
	for _, name := range [...]string{"data-large_image", "data-zoom-image", "data-src", "data-lazy-src", "src"} {
		if reference := htmldoc.Attr(image, name); reference != "" {
			return strings.Replace(reference, "{width}", "1080", 1)
		}
	}

	return ""
}

func (e *extractor) resolveImageURLs(references []string) []string {
	var imageURLs []string
	for _, reference := range references {
		if len(imageURLs) == maxImages {
			break
		}

		resolvedURL := e.document.ResolveURL(strings.ReplaceAll(reference, "&amp;", "&"))
		if reference == "" || resolvedURL == nil || resolvedURL.Scheme != "https" && resolvedURL.Scheme != "http" {
			continue
		}

		imageURL := resolvedURL.String()
		if !slices.Contains(imageURLs, imageURL) {
			imageURLs = append(imageURLs, imageURL)
		}
	}

	return imageURLs
}

// extractDescription prefers a visible element, which keeps its tables and lists, to the markup's plain text.
func (e *extractor) extractDescription() {
	var markupText string
	var source Source
	for _, item := range e.mainItems {
		value := item.FindProperty("description")
		if value.Node != nil && value.Node.FirstChild != nil {
			setIfUnset(e, "description", &e.Description, renderInnerHTML(value.Node), Source(item.Syntax))
		} else if markupText == "" {
			markupText = value.Text
			source = Source(item.Syntax)
		}
	}

	element := e.elements.description
	if element != nil && len(htmldoc.ExtractText(element))*2 > len(htmldoc.StripTags(markupText)) {
		setIfUnset(e, "description", &e.Description, renderInnerHTML(element), SourceVisible)
	}

	setIfUnset(e, "description", &e.Description, strings.ReplaceAll(markupText, "\n", "<br>"), source)
	metaDescription := e.document.Meta("og:description", "description")
	setIfUnset(e, "description", &e.Description, html.EscapeString(metaDescription), SourceMetaTags)
}

func renderInnerHTML(element *html.Node) string {
	var markup strings.Builder
	for child := range element.ChildNodes() {
		if htmldoc.IsNonRendered(child) || child.Type == html.CommentNode {
			continue
		}

		if err := html.Render(&markup, child); err != nil {
			return ""
		}
	}

	return strings.TrimSpace(markup.String())
}

func (e *extractor) extractCategories() {
	for _, list := range e.structuredData.FilterByType("BreadcrumbList") {
		if len(e.Categories) == 0 {
			categories := e.deriveCategories(parseStructuredBreadcrumbs(list))
			setListIfEmpty(e, "categories", &e.Categories, categories, Source(list.Syntax))
		}
	}

	if len(e.Categories) == 0 && e.elements.breadcrumb != nil {
		categories := e.deriveCategories(parseVisibleBreadcrumbs(e.elements.breadcrumb))
		setListIfEmpty(e, "categories", &e.Categories, categories, SourceVisible)
	}

	for _, item := range e.mainItems {
		var breadcrumbs []breadcrumbEntry
		for name := range strings.SplitSeq(item.Text("category"), ">") {
			breadcrumbs = append(breadcrumbs, breadcrumbEntry{name: strings.TrimSpace(name)})
		}

		setListIfEmpty(e, "categories", &e.Categories, e.deriveCategories(breadcrumbs), Source(item.Syntax))
	}
}

type breadcrumbEntry struct {
	name, link string
	position   int
}

func parseStructuredBreadcrumbs(list *htmldoc.Item) []breadcrumbEntry {
	var breadcrumbs []breadcrumbEntry
	for _, entry := range list.FindItems("itemListElement") {
		target := entry.FindProperty("item")
		breadcrumb := breadcrumbEntry{name: cmp.Or(entry.Text("name"), target.Item.Text("name")), link: target.Text}

		if target.Item != nil {
			breadcrumb.link = cmp.Or(target.Item.ID, target.Item.Text("url"))
		}

		breadcrumb.position, _ = strconv.Atoi(entry.Text("position"))
		breadcrumbs = append(breadcrumbs, breadcrumb)
	}

	slices.SortStableFunc(breadcrumbs, func(a, b breadcrumbEntry) int { return cmp.Compare(a.position, b.position) })
	return breadcrumbs
}

// parseVisibleBreadcrumbs returns nil if container has more than maxCategories links, which indicates embedded menus.
func parseVisibleBreadcrumbs(container *html.Node) []breadcrumbEntry {
	var breadcrumbs []breadcrumbEntry
	for node := range container.Descendants() {
		if node.Type == html.ElementNode && node.Data == "a" {
			breadcrumbs = append(breadcrumbs, breadcrumbEntry{
				name: model.SanitizeLine(htmldoc.ExtractText(node)),
				link: htmldoc.Attr(node, "href"),
			})
			if len(breadcrumbs) > maxCategories {
				return nil
			}
		}
	}

	return breadcrumbs
}

var rootBreadcrumbNames = []string{
	"home", "homepage", "start", "startseite", "accueil", "inicio", "início", "anasayfa", "главная", "shop", "products",
}

// deriveCategories returns the names of breadcrumbs, without the home page and the product itself.
func (e *extractor) deriveCategories(breadcrumbs []breadcrumbEntry) []string {
	var names []string
	for _, breadcrumb := range breadcrumbs {
		linkURL := e.document.ResolveURL(breadcrumb.link)
		linksToHomePage := breadcrumb.link != "" && linkURL != nil && len(linkURL.Path) <= 1 && linkURL.RawQuery == ""
		isRoot := linksToHomePage || slices.Contains(rootBreadcrumbNames, strings.ToLower(breadcrumb.name))
		isProduct := strings.EqualFold(breadcrumb.name, e.Title) || e.isDocumentURL(breadcrumb.link)
		isValidName := breadcrumb.name != "" && len(breadcrumb.name) <= maxNameBytes && !strings.Contains(breadcrumb.name, "://")

		if isValidName && !isRoot && !isProduct && len(names) < maxCategories && !slices.Contains(names, breadcrumb.name) {
			names = append(names, breadcrumb.name)
		}
	}

	return names
}

func (e *extractor) extractAttributes() {
	for _, item := range e.mainItems {
		for _, property := range item.FindItems("additionalProperty") {
			e.addAttribute(property.Text("name"), property.Text("value")+" "+property.Text("unitText"), Source(item.Syntax))
		}
	}

	for _, table := range e.elements.tables {
		if len(e.Attributes) < maxAttributes && isAttributeTable(table) && e.layout.IsInMainProduct(table) {
			e.addAttributeRows(table)
		}
	}
}

var attributeTableKeywords = []string{
	"attribute", "specs", "specification", "properties", "data-sheet", "characteristic", "product-features", "techspec", "proddet",
}

// isAttributeTable reports whether the class or id of table or of a near ancestor denotes product attributes.
func isAttributeTable(table *html.Node) bool {
	const maxLevels = 3

	var names strings.Builder
	for node, level := table, 0; node != nil && level < maxLevels; node, level = node.Parent, level+1 {
		for _, name := range [...]string{htmldoc.Attr(node, "class"), htmldoc.Attr(node, "id")} {
			names.WriteString(" " + strings.ToLower(name[:min(len(name), maxValueBytes)]))
		}
	}

	return containsAnyKeyword(names.String(), attributeTableKeywords)
}

// addAttributeRows adds the two-cell rows of a table, or the pairs of a description list.
func (e *extractor) addAttributeRows(parent *html.Node) {
	var cells []*html.Node
	for node := range parent.ChildNodes() {
		switch node.Data {
		case "tbody", "tr", "div":
			e.addAttributeRows(node)
		case "th", "td":
			cells = append(cells, node)
		case "dt":
			cells = []*html.Node{node}
		case "dd":
			if len(cells) == 1 {
				e.addAttribute(htmldoc.ExtractText(cells[0]), htmldoc.ExtractText(node), SourceVisible)
			}

			cells = nil
		}
	}

	if len(cells) == 2 {
		e.addAttribute(htmldoc.ExtractText(cells[0]), htmldoc.ExtractText(cells[1]), SourceVisible)
	}
}

func (e *extractor) addAttribute(name, value string, source Source) {
	name = strings.TrimRight(model.SanitizeLine(name), ": ")
	value = model.SanitizeLine(value)

	isValid := name != "" && value != "" && len(name) <= maxNameBytes && len(value) <= maxValueBytes
	isDuplicate := slices.ContainsFunc(e.Attributes, func(attribute model.Attribute) bool { return attribute.Name == name })

	if isValid && !isDuplicate && len(e.Attributes) < maxAttributes {
		e.Attributes = append(e.Attributes, model.Attribute{Name: name, Value: value})
		e.Sources["attributes"] = cmp.Or(e.Sources["attributes"], source)
	}
}

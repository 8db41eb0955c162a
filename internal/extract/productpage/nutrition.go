package productpage

import (
	"cmp"
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
	"github.com/shopwren/shopwren/internal/model"
)

// Limits for the visible nutrition statements of a page.
const (
	maxNutritionElements   = 400
	maxNutritionBlockBytes = 4000
	maxNutritionTextBytes  = 32 << 10
	maxAdjacentTextBytes   = 200
)

//go:embed nutrition_vocabulary/*.txt
var nutritionVocabularyFiles embed.FS

// loadNutritionKeywords returns the fragments of words by section.
var loadNutritionKeywords = sync.OnceValue(func() map[string][]string {
	return wordlist.GroupBySection(wordlist.MustLoad(nutritionVocabularyFiles, "nutrition_vocabulary/*.txt"))
})

func containsAnyKeyword(text string, keywords []string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.Contains(text, keyword) })
}

func (e *extractor) extractNutrition() {
	setIfUnset(e, "nutrition", &e.NutritionText, e.findNutritionText(), SourceVisible)

	// Embedded data is kept next to a visible table, which may lack the serving size or have a layout that cannot be read.
	embeddedText, source := e.findEmbeddedNutrition()
	if embeddedText != "" && e.NutritionText != "" {
		e.NutritionText += "\n" + model.NutritionSeparator + "\n" + embeddedText
	}

	setIfUnset(e, "nutrition", &e.NutritionText, embeddedText, source)

	var references []string
	keywords := selectLabelKeywords(e.Title + " " + e.Brand)

	for _, image := range e.elements.images {
		reference := findImageSource(image)
		description := cmp.Or(htmldoc.Attr(image, "alt"), htmldoc.Attr(image, "title"))

		if isNutritionLabelImage(reference, description, keywords) && e.layout.IsInMainProduct(image) {
			references = append(references, reference)
		}
	}

	e.LabelImages = e.resolveImageURLs(references)
}

// FilterNutritionLabelURLs returns the imageURLs whose file name suggests a nutrition label.
func FilterNutritionLabelURLs(imageURLs []string, titleAndBrand string) []string {
	keywords := selectLabelKeywords(titleAndBrand)

	return slices.DeleteFunc(slices.Clone(imageURLs), func(imageURL string) bool {
		return !isNutritionLabelImage(imageURL, "", keywords)
	})
}

// selectLabelKeywords omits the keywords in titleAndBrand: a brand called "… Nutrition" has that word in every image name.
func selectLabelKeywords(titleAndBrand string) []string {
	title := strings.ToLower(titleAndBrand)
	keywords := slices.DeleteFunc(slices.Clone(loadNutritionKeywords()["label image"]), func(keyword string) bool {
		return strings.Contains(title, keyword)
	})

	return append(keywords, "nutrition fact", "nutrition-fact", "nutrition_fact", "nutritional", "nutrition label", "nutrition-label")
}

func isNutritionLabelImage(reference, description string, keywords []string) bool {
	name := strings.ToLower(reference[strings.LastIndexByte(reference, '/')+1:] + " " + description)
	return containsAnyKeyword(name, keywords) && !strings.Contains(name, "logo")
}

// findNutritionText returns the main product's nutrition statements in page order, each with the lines that precede it,
// which often state its reference quantity and its flavor. All are needed to tell whether they differ by flavor.
func (e *extractor) findNutritionText() string {
	blocks := e.findNutritionBlocks()
	if len(blocks) == 0 {
		return ""
	}

	var (
		text      strings.Builder
		lastBlock *html.Node
	)

	for node := range e.document.Body.Descendants() {
		if blocks[node] && !hasAncestorIn(node, blocks) && text.Len() < maxNutritionTextBytes {
			text.WriteString(e.findPrecedingLines(node, blocks) + htmldoc.ExtractGridText(node) + "\n")
			text.WriteString(findFollowingLine(node, footnotePattern))

			lastBlock = node
		}
	}

	// After another block, such a line is one of the preceding lines of the next.
	if lastBlock != nil {
		text.WriteString(findFollowingLine(lastBlock, basisNotePattern))
	}

	return strings.TrimSuffix(text.String(), "\n")
}

func hasAncestorIn(node *html.Node, nodes map[*html.Node]bool) bool {
	for ancestor := range node.Ancestors() {
		if nodes[ancestor] {
			return true
		}
	}

	return false
}

// findNutritionBlocks returns the smallest elements of the main product that hold a whole statement.
func (e *extractor) findNutritionBlocks() map[*html.Node]bool {
	blocks := map[*html.Node]bool{}
	visited := map[*html.Node]bool{}
	isCreatine := containsAnyKeyword(strings.ToLower(e.Title), loadNutritionKeywords()["creatine"])

	addEnclosingBlock := func(element *html.Node) {
		for ; !e.layout.ContainsTitle(element) && !visited[element] && len(visited) < maxNutritionElements; element = element.Parent {
			visited[element] = true

			text := htmldoc.ExtractTextPrefix(element, maxNutritionBlockBytes)
			if len(text) >= maxNutritionBlockBytes {
				return
			}

			if !isTablePart(element) && isNutritionStatement(strings.ToLower(text), isCreatine) {
				if !e.isInReview(element) {
					blocks[element] = true
				}

				return
			}
		}
	}

	for element := range e.layout.FindElementsContaining(loadNutritionKeywords()["anchor"]) {
		addEnclosingBlock(element)
	}

	// The table of a supplement often states no energy.
	for _, table := range e.elements.tables {
		if isCreatine && e.layout.IsInMainProduct(table) {
			addEnclosingBlock(table)
		}
	}

	return blocks
}

// isTablePart reports whether element lacks the header of its table. A table inside a cell may hold only the rows.
func isTablePart(element *html.Node) bool {
	switch element.DataAtom {
	case atom.Tbody, atom.Thead, atom.Tr:
		return true
	case atom.Td, atom.Table:
		return element.DataAtom == atom.Td || element.Parent.DataAtom == atom.Td
	}

	return false
}

func isNutritionStatement(lowerText string, isCreatine bool) bool {
	if isCreatine && containsAnyKeyword(lowerText, loadNutritionKeywords()["creatine"]) {
		return containsAnyKeyword(lowerText, loadNutritionKeywords()["basis"])
	}

	return containsAnyKeyword(lowerText, loadNutritionKeywords()["protein"]) &&
		containsAnyKeyword(lowerText, loadNutritionKeywords()["carbohydrate or fat"])
}

// findPrecedingLines returns the short texts before block and its wrappers, up to the title, a long text,
// a review or one of blocks.
func (e *extractor) findPrecedingLines(block *html.Node, blocks map[*html.Node]bool) string {
	const maxTextCount, maxSteps = 4, 16

	isBoundary := func(node *html.Node) bool { return blocks[node] || isReview(node) }

	var texts []string

	node := block
	for step := 0; step < maxSteps && len(texts) < maxTextCount && !e.layout.ContainsTitle(node); step++ {
		if node.PrevSibling == nil {
			node = node.Parent
			continue
		}

		node = node.PrevSibling

		text := htmldoc.ExtractTextPrefix(node, maxAdjacentTextBytes)
		if len(text) >= maxAdjacentTextBytes || e.layout.ContainsTitle(node) || containsAnyNode(node, isBoundary) {
			break
		}

		if text != "" {
			texts = append(texts, text+"\n")
		}
	}

	slices.Reverse(texts)

	return strings.Join(texts, "")
}

var (
	// footnotePattern matches a line that may say that a column includes milk.
	footnotePattern = regexp.MustCompile(`^\*`)
	// basisNotePattern matches "All values per 100 g", but no price per 100 g and no footnote.
	basisNotePattern = regexp.MustCompile(`^[^\d*]+100\pZ?g\D*$`)
)

// findFollowingLine returns the line after block if it matches pattern.
func findFollowingLine(block *html.Node, pattern *regexp.Regexp) string {
	for node := block.NextSibling; node != nil; node = node.NextSibling {
		text := htmldoc.ExtractTextPrefix(node, maxAdjacentTextBytes)

		switch {
		case pattern.MatchString(text) && len(text) < maxAdjacentTextBytes && !containsAnyNode(node, isReview):
			return text + "\n"
		case text != "":
			return ""
		}
	}

	return ""
}

func containsAnyNode(root *html.Node, isMatch func(*html.Node) bool) bool {
	for node := range root.Descendants() {
		if isMatch(node) {
			return true
		}
	}

	return isMatch(root)
}

// isInReview reports whether element is part of what customers wrote, which must not be stored.
func (e *extractor) isInReview(element *html.Node) bool {
	for ; !e.layout.ContainsTitle(element); element = element.Parent {
		if isReview(element) {
			return true
		}
	}

	return false
}

func isReview(node *html.Node) bool {
	names := strings.ToLower(htmldoc.Attr(node, "class") + " " + htmldoc.Attr(node, "id") + " " + htmldoc.Attr(node, "itemprop"))

	return containsAnyKeyword(strings.ReplaceAll(names, "preview", ""), loadNutritionKeywords()["review element"])
}

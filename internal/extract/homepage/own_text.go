package homepage

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// widgetMarkers are substrings of the IDs and classes of elements whose text comes with a platform or a plugin.
	widgetMarkers = "cookie|consent|gdpr|cmplz|localization|country|currency|disclosure|cart-drawer|cart-notification|newsletter"
	// minTemplatePhraseCount distinct sample phrases beside at most maxTemplateWordCount other words mean that the owner
	// has not replaced a template's content.
	minTemplatePhraseCount = 3
	maxTemplateWordCount   = 250
)

// extractOwnText returns the text that the site's owner wrote, without that of the platform, the theme and plugins,
// which unrelated shops share. It returns "" for an unedited template.
func extractOwnText(document *htmldoc.Document) string {
	collector := ownTextCollector{templatePhrases: map[string]bool{}}
	collector.walk(document.Body)

	text := collector.text.String()
	if len(collector.templatePhrases) >= minTemplatePhraseCount && len(strings.Fields(text)) <= maxTemplateWordCount {
		return ""
	}

	return text
}

type ownTextCollector struct {
	text            strings.Builder
	templatePhrases map[string]bool
}

func (c *ownTextCollector) walk(parent *html.Node) {
	for node := range parent.ChildNodes() {
		if node.Type == html.TextNode {
			c.addText(node.Data)
		} else if node.Type == html.ElementNode && !htmldoc.IsNonRendered(node) && !isWidget(node) {
			c.walk(node)
		}
	}
}

func (c *ownTextCollector) addText(text string) {
	// A longer text is the owner's, even if it contains a label of the theme.
	const maxThemeTextBytes = 300

	text = strings.TrimSpace(text)
	if text == "" {
		return
	}

	if match, ok := getVocabulary().templateText.FindFirst(text); ok {
		c.templatePhrases[strings.ToLower(text[match.Start:match.End])] = true
		return
	}

	if len(text) > maxThemeTextBytes || !getVocabulary().themeText.HasMatch(text) {
		c.text.WriteString(text)
		c.text.WriteByte(' ')
	}
}

func isWidget(node *html.Node) bool {
	if node.DataAtom == atom.Select || node.DataAtom == atom.Button || node.DataAtom == atom.Label {
		return true
	}

	for _, attribute := range node.Attr {
		isName := attribute.Key == "id" || attribute.Key == "class"
		if isName && findFirstMarker(strings.ToLower(model.TruncateBytes(attribute.Val, maxClassBytes)), widgetMarkers) != "" {
			return true
		}
	}

	return false
}

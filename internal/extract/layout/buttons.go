package layout

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// HasBuyButton reports whether the page has a button that adds the main product to a cart.
func (p *Page) HasBuyButton() bool { return len(p.buyButtons) > 0 }

var buyButtonPhrases = loadPhrases("buy button")

func (p *Page) isButtonEnabled(button control) bool {
	element := button.element

	// Magento sends this button only for a salable product, and disables it until its script has loaded.
	awaitsScript := htmldoc.Attr(element, "id") == "product-addtocart-button"
	isDisabled := htmldoc.HasAttr(element, "disabled") && !awaitsScript || htmldoc.HasAttrToken(element, "class", "disabled") ||
		htmldoc.Attr(element, "aria-disabled") == "true"

	if isDisabled || p.computeInheritedTraits(element)&traitHidden != 0 {
		return false
	}

	label := normalizeWords(extractControlLabel(element))
	isUnavailable := outOfStockPhrases.matchesAnywhere(label) || notifyButtonPhrases.matchesAnywhere(label)

	// A label with both texts has one of them hidden by CSS.
	return !isUnavailable || buyButtonPhrases.matchesPrefix(label)
}

func (p *Page) findButtons() {
	const (
		maxDistance = 3 * maxTitleDistance
		maxButtons  = 8
		maxControls = 600
	)

	controls := slices.DeleteFunc(p.controls, func(candidate control) bool {
		return p.measureTitleDistance(candidate.position) > maxDistance
	})

	slices.SortStableFunc(controls, func(a, b control) int {
		return p.measureTitleDistance(a.position) - p.measureTitleDistance(b.position)
	})

	for _, candidate := range controls[:min(len(controls), maxControls)] {
		if len(p.buyButtons) < maxButtons && isBuyButton(candidate.element) && p.IsInMainProduct(candidate.element.Parent) {
			p.buyButtons = append(p.buyButtons, candidate)
		}

		p.hasBidButton = p.hasBidButton || p.isBidButton(candidate)
	}
}

var separatorRemover = strings.NewReplacer("-", "", "_", "")

func isBuyButton(element *html.Node) bool {
	const maxLabelBytes = 50

	// A link that is styled as a button has a class such as btn, button or buy.
	class := readTruncatedAttribute(element, "class")
	if element.DataAtom == atom.A && !strings.Contains(class, "b") && !strings.Contains(class, "cart") {
		return false
	}

	inputType := htmldoc.Attr(element, "type")
	if element.DataAtom == atom.Input && inputType != "submit" && inputType != "button" && inputType != "image" {
		return false
	}

	names := readTruncatedAttribute(element, "name") + readTruncatedAttribute(element, "id") + class
	names = separatorRemover.Replace(strings.ToLower(names))

	if strings.Contains(names, "addtocart") || strings.Contains(names, "addtobasket") || strings.Contains(names, "addtobag") {
		return true
	}

	label := extractControlLabel(element)

	return len(label) <= maxLabelBytes && buyButtonPhrases.matchesPrefix(normalizeWords(label))
}

func extractControlLabel(element *html.Node) string {
	if element.DataAtom == atom.Input {
		return htmldoc.Attr(element, "value") + htmldoc.Attr(element, "alt")
	}

	return htmldoc.ExtractTextPrefix(element, maxTitleBytes)
}

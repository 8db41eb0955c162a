package homepage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/phrase"
	"github.com/shopwren/shopwren/internal/model"
)

// Payment is a payment method that a page mentions.
type Payment struct {
	Method   string `json:"method"` // such as "paypal", "apple_pay" or "prepayment"
	Evidence string `json:"evidence"`
}

// ambiguousSuffix tags the method names that are also ordinary words. They count only in a payment context.
const ambiguousSuffix = "?"

var (
	// commonWordMethodNames are so frequent in shop text that they count only in a list of methods.
	commonWordMethodNames = map[string]bool{
		"master": true, "discover": true, "sofort": true, "ideal": true, "alma": true, "stripe": true, "elo": true, "troy": true,
	}
	// paymentScriptMarkers match the URLs of scripts that a site loads only if it offers the method.
	paymentScriptMarkers = []struct{ method, markers string }{
		{"paypal", "paypal.com/sdk/js|paypalobjects.com/api/checkout"},
		{"klarna", ".klarna.com/|.klarnaservices.com/|klarnacdn.net/"},
		{"stripe", "js.stripe.com/"},
		{"amazon_pay", ".payments-amazon.com/"},
		{"google_pay", "pay.google.com/gp/"},
		{"apple_pay", "applepay.cdn-apple.com/"},
		{"afterpay", ".afterpay.com/"},
		{"affirm", ".affirm.com/js/"},
		{"mollie", "js.mollie.com/"},
	}
)

func isUnambiguousMethod(match phrase.Match[string]) bool {
	return !strings.HasSuffix(match.Label, ambiguousSuffix)
}

// paymentEvidence maps each payment method to the first evidence for it.
type paymentEvidence map[string]string

func (p paymentEvidence) add(method, format string, args ...any) {
	method = strings.TrimSuffix(method, ambiguousSuffix)
	if p[method] == "" {
		p[method] = fmt.Sprintf(format, args...)
	}
}

func extractPayments(document *htmldoc.Document, text string, icons []icon, language string) []Payment {
	evidence := paymentEvidence{}
	evidence.addFromIcons(icons, language)
	negatedMethods := evidence.addFromText(text, language)

	for _, script := range document.Scripts() {
		source := htmldoc.Attr(script, "src")
		for _, provider := range paymentScriptMarkers {
			if marker := findFirstMarker(source, provider.markers); marker != "" {
				evidence.add(provider.method, "script from %s", strings.Trim(marker, "./"))
			}
		}
	}

	// A statement outweighs the icons and scripts that a theme brings along.
	for _, method := range negatedMethods {
		delete(evidence, method)
	}

	if evidence["visa"] != "" || evidence["mastercard"] != "" {
		delete(evidence, "card")
	}

	var payments []Payment
	for _, method := range slices.Sorted(maps.Keys(evidence)) {
		payments = append(payments, Payment{Method: method, Evidence: evidence[method]})
	}

	return payments
}

func (p paymentEvidence) addFromIcons(icons []icon, language string) {
	for index, candidate := range icons {
		matches := slices.Collect(getVocabulary().paymentMethods.FindAll(candidate.labelText))
		polarities := computePolarities(candidate.labelText, matches, language)

		// The labels of an icon repeat each other, so one negation applies to all of them.
		if slices.Contains(polarities, polarityNegated) {
			continue
		}

		for _, match := range matches {
			if isUnambiguousMethod(match) || !isPartOfHash(candidate.labelText, match) && hasPaymentContext(icons, index, match) {
				p.add(match.Label, "icon %q", candidate.labelText[match.Start:match.End])
			}
		}
	}
}

// isPartOfHash reports whether match is short and adjacent to a digit, like "cb" in 3f0cb71.svg.
func isPartOfHash(labelText string, match phrase.Match[string]) bool {
	previousChar := labelText[max(0, match.Start-1):match.Start]
	nextChar := model.TruncateBytes(labelText[match.End:], 1)

	return match.End-match.Start <= 3 && strings.ContainsAny(previousChar+nextChar, "0123456789")
}

// hasPaymentContext reports whether the label, the ancestors' classes or the neighbors of icons[index] relate to payment.
func hasPaymentContext(icons []icon, index int, match phrase.Match[string]) bool {
	candidate := icons[index]
	if getVocabulary().paymentContext.HasMatch(candidate.labelText) || isInPaymentContainer(candidate.node) {
		return true
	}

	for _, neighbor := range icons[max(0, index-2):min(len(icons), index+3)] {
		for neighborMatch := range getVocabulary().paymentMethods.FindAll(neighbor.labelText) {
			if isUnambiguousMethod(neighborMatch) && neighborMatch.Label != match.Label {
				return true
			}
		}
	}

	return false
}

func isInPaymentContainer(node *html.Node) bool {
	const maxAncestorDepth = 3
	for range maxAncestorDepth {
		node = node.Parent
		if node == nil {
			return false
		}

		if getVocabulary().paymentContext.HasMatch(model.TruncateBytes(htmldoc.Attr(node, "class"), maxClassBytes)) {
			return true
		}
	}

	return false
}

// addFromText adds the methods that text offers, and returns those that it negates.
func (p paymentEvidence) addFromText(text, language string) (negatedMethods []string) {
	// A line that holds only a method name is a list item if it follows a payment context within this many lines.
	const maxListItemDistance = 3

	linesSinceContext := maxListItemDistance + 1
	listHeading := ""
	lines := strings.Split(text+"\n", "\n")

	for lineIndex, line := range lines[:len(lines)-1] {
		matches := slices.Collect(getVocabulary().paymentMethods.FindAll(line))
		polarities := computePolarities(line, matches, language)

		isOnlyName := len(matches) == 1 && len(line) < matches[0].End-matches[0].Start+3
		if isOnlyName {
			polarities[0] = computeListItemPolarity(listHeading, lines[lineIndex+1], language)
		} else {
			listHeading = line
		}

		hasUnambiguousMethod := slices.ContainsFunc(matches, isUnambiguousMethod)
		hasContext := hasUnambiguousMethod || (len(matches) > 0 || len(line) < 40) && getVocabulary().paymentContext.HasMatch(line)

		linesSinceContext++
		if hasContext {
			linesSinceContext = 0
		}

		isListItem := isOnlyName && linesSinceContext <= maxListItemDistance
		for index, match := range matches {
			if !isListItem && !namesMethodInSentence(line, match, hasContext, hasUnambiguousMethod) {
				continue
			}

			linesSinceContext = 0

			switch polarities[index] {
			case polarityOffered:
				p.add(match.Label, "text %q", line[match.Start:match.End])
			case polarityNegated:
				negatedMethods = append(negatedMethods, strings.TrimSuffix(match.Label, ambiguousSuffix))
			}
		}
	}

	return negatedMethods
}

// namesMethodInSentence reports whether match means a payment method, as opposed to an ordinary word.
func namesMethodInSentence(line string, match phrase.Match[string], hasContext, hasUnambiguousMethod bool) bool {
	word := line[match.Start:match.End]
	isDistinctive := !commonWordMethodNames[strings.ToLower(word)] || word == "iDEAL" || hasUnambiguousMethod && isCommaListItem(line, match)

	return isUnambiguousMethod(match) || hasContext && isDistinctive
}

func isCommaListItem(line string, match phrase.Match[string]) bool {
	return strings.HasSuffix(line[:match.Start], ", ") && line[match.Start] < 'a' || strings.HasPrefix(line[match.End:], ",")
}

package homepage

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/extract/price"
	"github.com/shopwren/shopwren/internal/model"
)

// Prices counts a page's price tags. A tag is a price together with its compare-at price, if any.
type Prices struct {
	DisplayedCount    int `json:"shown"`
	DeepDiscountCount int `json:"heavily_reduced"` // discounted by at least 50%
}

type priceLabel uint8

const (
	neutralLabel priceLabel = iota
	compareAtLabel
	savingLabel
)

var priceLabelByKey = map[string]priceLabel{"neutral": neutralLabel, "compare_at": compareAtLabel, "saving": savingLabel}

// maxCurrencyCount bounds Facts.Currencies.
const maxCurrencyCount = 8

// priceTag groups adjacent amounts that are separated only by price labels.
type priceTag struct{ lowestPrice, compareAtPrice model.Amount }

func (p *Prices) addPriceTag(tag priceTag) {
	if !tag.lowestPrice.IsPositive() {
		return
	}

	p.DisplayedCount++
	if tag.compareAtPrice.Units() >= 2*tag.lowestPrice.Units() {
		p.DeepDiscountCount++
	}
}

// scanPrices counts the price tags in text, and lists their currencies.
func scanPrices(document *htmldoc.Document, text string, strikethroughNodes []*html.Node) (prices Prices, currencies []string) {
	hints := price.NewCurrencyHints(document.URL.Hostname(), document.Language())
	strikethroughAmounts := collectAmounts(strikethroughNodes, hints)
	var currentTag priceTag

	text = price.NormalizeDigits(text)
	end := 0

	for mention := range price.Scan(text, hints) {
		if mention.Symbol == "" || !mention.Amount.IsPositive() {
			continue
		}

		currency := cmp.Or(string(mention.Symbol.ResolveCurrency(hints)), string(mention.Symbol))
		if len(currencies) < maxCurrencyCount && !slices.Contains(currencies, currency) {
			currencies = append(currencies, strings.Clone(currency))
		}

		label, isSameTag := parseLabelBetweenPrices(text[min(end, mention.Start):mention.Start])
		end = mention.End

		if !isSameTag {
			prices.addPriceTag(currentTag)
			currentTag = priceTag{}
		}

		if label == savingLabel || isPerPeriodOrUnit(text[end:]) {
			continue
		}

		isCompareAt := label == compareAtLabel || strikethroughAmounts[mention.Amount]
		if isCompareAt && mention.Amount.Units() > currentTag.compareAtPrice.Units() {
			currentTag.compareAtPrice = mention.Amount
		}

		if mention.Amount.Compare(currentTag.lowestPrice) < 0 {
			currentTag.lowestPrice = mention.Amount
		}
	}

	prices.addPriceTag(currentTag)
	return prices, currencies
}

// collectAmounts parses only small elements, because a class such as "price-list" also matches whole sections.
func collectAmounts(nodes []*html.Node, hints price.CurrencyHints) map[model.Amount]bool {
	amounts := map[model.Amount]bool{}
	for _, node := range nodes {
		if hasFewDescendants(node) {
			amount := price.Parse(htmldoc.ExtractText(node), hints).Amount
			amounts[amount] = true
		}
	}

	return amounts
}

func hasFewDescendants(node *html.Node) bool {
	const maxDescendants = 12

	count := 0
	for range node.Descendants() {
		count++
		if count > maxDescendants {
			return false
		}
	}

	return true
}

// parseLabelBetweenPrices returns the last label in gap, the text between two prices,
// and whether gap contains only labels, so that both prices belong to one tag.
func parseLabelBetweenPrices(gap string) (lastLabel priceLabel, isSameTag bool) {
	const maxGapBytes = 100

	isSameTag = len(gap) <= maxGapBytes
	gap = gap[max(0, len(gap)-maxGapBytes):]
	end := 0

	for match := range getVocabulary().priceLabels.FindAll(gap) {
		isSameTag = isSameTag && !strings.ContainsFunc(gap[end:match.Start], unicode.IsLetter)
		lastLabel = match.Label
		end = match.End
	}

	if strings.ContainsFunc(gap[end:], unicode.IsLetter) {
		return neutralLabel, false
	}

	return lastLabel, isSameTag
}

func isPerPeriodOrUnit(textAfter string) bool {
	textAfter, _, _ = strings.Cut(model.TruncateBytes(textAfter, 20), "\n")
	match, ok := getVocabulary().periodsAndUnits.FindFirst(textAfter)
	if !ok {
		return false
	}

	preposition := strings.Trim(textAfter[:match.Start], " *1")
	switch preposition {
	case "/", "per", "pro", "a", "par", "al":
		return true
	default:
		return false
	}
}

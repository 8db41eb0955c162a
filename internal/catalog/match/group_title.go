package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// titleSeparators are the characters that are left over at the edges of a removed part of a title.
const titleSeparators = " -–—,;:|/·+"

// FormatGroupTitle returns text without its size, flavor and gift. The flavor stays if no other name would remain.
// A text that is only a size yields brand, or is returned unchanged if brand is empty.
func FormatGroupTitle(text, brand string) string {
	if text == "" {
		return ""
	}

	text = truncateName(text)
	parsed := new(title.Parser).Parse(text, brand)

	isName := func(span title.Span) bool {
		return !isVariantSpan(span) && span.Kind != title.Brand && span.Kind != title.Noise
	}

	isRemoved := isVariantSpan
	if !slices.ContainsFunc(parsed.Spans, isName) {
		isRemoved = isSizeSpan
	}

	return cmp.Or(removeSpans(text, parsed, isRemoved, listSizeSpecifications(parsed)), brand, text)
}

// FormatOptionName returns what tells an offer from the others of its size, in its shop's words: the flavor in its
// product's title, and its option values without sizes. The result may be empty.
func FormatOptionName(parser *title.Parser, productTitle, brand string, options []model.Attribute) string {
	var names, flavorWords []string

	productTitle = truncateName(productTitle)
	parsedTitle := parser.Parse(productTitle, brand)

	for span := range parsedTitle.SelectSpans(title.Flavor) {
		flavorWords = append(flavorWords, strings.Trim(sliceSpan(productTitle, parsedTitle, span), titleSeparators+"()[]"))
	}

	for _, option := range options {
		value := truncateName(option.Value)
		parsedValue := parser.Parse(value, "")

		if slices.ContainsFunc(parsedValue.Spans, isSizeSpan) {
			value = removeSpans(value, parsedValue, isSizeSpan, nil)
		}

		// Some shops repeat a value in a second option.
		for name := range strings.SplitSeq(value, model.OptionSeparator) {
			if name != "" && !slices.ContainsFunc(names, func(other string) bool { return strings.EqualFold(other, name) }) {
				names = append(names, name)
			}
		}
	}

	flavor := strings.Join(flavorWords, " ")
	if !strings.Contains(textnorm.Fold(strings.Join(names, " ")), textnorm.Fold(flavor)) {
		names = slices.Insert(names, 0, flavor)
	}

	return strings.Join(names, ", ")
}

// sliceSpan returns the part of text that span covers, with the white space that follows it.
func sliceSpan(text string, parsed *title.Title, span title.Span) string {
	end := len(text)
	if span.End < len(parsed.Tokens) {
		end = int(parsed.Tokens[span.End].Offset)
	}

	return text[parsed.Tokens[span.Start].Offset:end]
}

// listSizeSpecifications returns the weights and volumes that are no net quantity, as that of a kettlebell. The members
// of a group may differ in them. Grams inside the title may be a claim, as in "20g Protein".
func listSizeSpecifications(parsed *title.Title) []title.Specification {
	return slices.DeleteFunc(slices.Clone(parsed.Specifications), func(specification title.Specification) bool {
		isClaim := specification.Unit == "g" && parsed.Tokens.At(specification.End).Kind != token.None
		return isClaim || !quantity.IsUnit(specification.Unit)
	})
}

// removeSpans returns text without specifications and the spans for which isRemoved holds.
func removeSpans(text string, parsed *title.Title, isRemoved func(title.Span) bool, specifications []title.Specification) string {
	var kept strings.Builder

	for _, span := range parsed.Spans {
		if isRemoved(span) {
			kept.WriteByte(0)
			continue
		}

		for index := span.Start; index < span.End; index++ {
			if slices.ContainsFunc(specifications, func(s title.Specification) bool { return s.Start <= index && index < s.End }) {
				kept.WriteByte(0)
			} else {
				kept.WriteString(sliceSpan(text, parsed, title.Span{Start: index, End: index + 1}))
			}
		}
	}

	return joinTitleParts(strings.Split(kept.String(), "\x00"))
}

func isSizeSpan(span title.Span) bool {
	return span.Kind == title.Quantity || span.Kind == title.Servings || span.Kind == title.PackCount
}

func isVariantSpan(span title.Span) bool {
	isGift := span.Kind == title.Clause && span.Value == title.GiftClause

	return isGift || isSizeSpan(span) || span.Kind == title.Flavor
}

// joinTitleParts joins what remains of a title, without the separators and brackets of the removed parts.
func joinTitleParts(parts []string) string {
	var names []string

	for index, part := range parts {
		if index > 0 {
			part = strings.TrimLeft(part, titleSeparators+".)]")
		}

		if index < len(parts)-1 {
			part = strings.TrimRight(part, titleSeparators+"([")
		}

		// A part such as "Bag" or the "x" of a multipack belongs to the size.
		isName := slices.ContainsFunc(token.Append(nil, part), func(t token.Token) bool {
			return t.Kind != token.Symbol && lookupTerm(t.Text).class != classIgnored
		})
		if isName || index == 0 {
			names = append(names, part)
		}
	}

	joined := strings.TrimSpace(strings.Join(names, " "))

	for _, brackets := range [...][2]string{{"(", ")"}, {"[", "]"}} {
		if strings.Count(joined, brackets[0]) != strings.Count(joined, brackets[1]) {
			joined = strings.NewReplacer(brackets[0], "", brackets[1], "").Replace(joined)
		}
	}

	return joined
}

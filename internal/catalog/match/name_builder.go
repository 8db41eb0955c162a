package match

import (
	"cmp"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/quantity"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// minSubstanceLength is the length of the shortest name of an amino acid.
const minSubstanceLength = 6

// nameBuilder converts the spans of a title to a parsedName.
type nameBuilder struct {
	parsedName
	source      *title.Title
	isPastName  bool // a size or a "|" has followed the first term
	nameStart   int  // the index of the token of the first term
	sizeEnd     int  // the index of the token after the last size, or 0
	flavorEnd   int  // the index of the token after the last flavor, or 0
	brandEnd    int  // the index of the token after the last brand, or 0
	targetStart int  // the index of the first token that names what the product fits
}

func newParsedName(source *title.Title) *parsedName {
	b := &nameBuilder{source: source, targetStart: len(source.Tokens)}
	b.terms = make([]term, 0, len(source.Tokens))
	b.head = source.Head.Class
	b.packages = findPackageKinds(source.Tokens)
	b.hasNoun = len(source.Nouns) > 0

	for span := range source.SelectSpans(title.Clause) {
		if span.Value == title.TargetClause {
			b.targetStart = min(b.targetStart, span.Start)
		}
	}

	b.tokenized = newTokenizedText(source.Tokens)
	b.subject = b.tokenized

	if b.targetStart < len(source.Tokens) {
		b.subject = newTokenizedText(source.Tokens[:b.targetStart])
	}

	b.addModelNumbers()

	for _, specification := range source.Specifications {
		if !b.isInGift(specification.Start) {
			b.addSpecification(specification)
		}
	}

	for _, span := range source.Spans {
		b.addSpan(span)
	}

	b.isBundle = source.IsBundle || len(b.listMeasureValues(unitServings)) > 1

	return &b.parsedName
}

// isInGift reports whether a token belongs to the gift of a food. A gift does not change what is eaten, but a camera
// with a lens is another item than one without.
func (b *nameBuilder) isInGift(index int) bool {
	return b.head.HasAny(title.Consumable) && slices.ContainsFunc(b.source.Spans, func(span title.Span) bool {
		return span.Start <= index && index < span.End && span.Kind == title.Clause && span.Value == title.GiftClause
	})
}

// isFinalWordOfFood reports whether the model number span is rather a word in an unknown language, such as "Zdravlje".
func (b *nameBuilder) isFinalWordOfFood(span title.Span) bool {
	tokens := b.source.Tokens

	return span.Start == len(tokens)-1 && tokens[span.Start].Kind == token.Word && b.head.HasAny(title.Consumable)
}

func (b *nameBuilder) addModelNumbers() {
	for _, span := range b.source.ModelNumbers {
		if b.isInGift(span.Start) || b.isFinalWordOfFood(span) {
			continue
		}

		isLast := span.End == len(b.source.Tokens)
		followsTarget := span.Start >= b.targetStart

		if followsTarget && (!isLast || len(span.Value) < minUnambiguousModelLength && !isAllDigits(span.Value)) {
			b.compatibleModelNumbers = append(b.compatibleModelNumbers, span.Value)
			continue
		}

		b.endsWithModelNumber = isLast
		b.lastModelMayBeReference = followsTarget

		if !slices.Contains(b.modelNumbers, span.Value) {
			b.modelNumbers = append(b.modelNumbers, span.Value)
		}
	}

	// Of "DVP-FX820 DVPFX820P", only the more specific model number is kept.
	allModelNumbers := slices.Clone(b.modelNumbers)
	b.modelNumbers = slices.DeleteFunc(b.modelNumbers, func(modelNumber string) bool {
		return isProperPrefixOfAny(modelNumber, allModelNumbers)
	})
}

func (b *nameBuilder) addSpecification(specification title.Specification) {
	number := specification.Number

	if quantity.IsUnit(specification.Unit) {
		b.addMeasure(number, unitNetQuantity)
		return
	}

	switch specification.Unit {
	case "mp":
		number, _, _ = strings.Cut(number, ".") // shops truncate 10.1 megapixels to 10
		b.addMeasure(number, specification.Unit)
	case "mg", "mcg", "iu":
		b.addMeasure(removeThousandsSeparator(number), specification.Unit)
	case "%":
		if number != purityNumber {
			b.addMeasure(number, specification.Unit)
		}
	default:
		b.addMeasure(number, specification.Unit)
	}
}

// addMeasure adds a measure, unless it is a pack of one.
func (b *nameBuilder) addMeasure(number, unit string) {
	if unit != unitPack || number != "1" {
		b.measures = append(b.measures, measure{number: number, unit: unit})
	}
}

func (b *nameBuilder) addSpan(span title.Span) {
	isSize := span.Kind == title.Quantity || span.Kind == title.Servings
	if isSize {
		b.sizeEnd = span.End
	}

	if len(b.terms) > 0 {
		b.isPastName = b.isPastName || isSize || b.source.Tokens.Text(span.Start) == "|"
	}

	switch span.Kind {
	case title.Quantity:
		b.addSize(span, unitNetQuantity)
	case title.Servings:
		b.addSize(span, unitServings)
	case title.PackCount:
		b.addSize(span, unitPack)
	case title.Flavor:
		b.addFlavor(span)
	case title.Clause:
		if !b.isInGift(span.Start) {
			b.addWords(span)
		}
	case title.Line, title.ProductType:
		b.addWords(span)
	case title.Noise:
		if b.isPlusSuffix(span.Start) {
			plus, _ := b.describeWord("plus", span.Start)
			b.addTerm(plus, span.Start)
		}
	case title.Brand:
		b.brandEnd = span.End
	case title.ModelNumber:
		if b.isFinalWordOfFood(span) {
			b.addWord(span.Value, span.Start)
		}
	}
}

func (b *nameBuilder) addFlavor(span title.Span) {
	words := loadVocabulary()

	for word := range strings.FieldsSeq(span.Value) {
		canonical := lookupTerm(word).word
		b.addTerm(term{word: canonical, class: classFlavor}, span.Start)

		if words.isSecondFlavor[canonical] {
			b.baseFlavors = append(b.baseFlavors, canonical)
		}
	}

	for _, flavor := range b.source.ListBaseFlavors(span) {
		if flavor != unflavored && !slices.Contains(words.embellishments, flavor) {
			b.baseFlavors = append(b.baseFlavors, cmp.Or(words.shortFlavors[flavor], flavor))
		}
	}

	slices.Sort(b.baseFlavors)
	b.flavorEnd = span.End
}

// isPlusSuffix distinguishes the sign of "Phone 15+" from that of "Zinc+ Copper".
func (b *nameBuilder) isPlusSuffix(index int) bool {
	sign := b.source.Tokens[index]
	next := b.source.Tokens.At(index + 1)
	joinsIngredients := next.Kind == token.Word && b.head.HasAny(title.Consumable)

	return sign.Text == "+" && sign.IsAdjacent && !next.IsAdjacent && !joinsIngredients
}

// addSize adds the first number of span as a measure, and the form and the kind of pill that span counts.
func (b *nameBuilder) addSize(span title.Span, unit string) {
	hasNumber := false

	for index := span.Start; index < span.End; index++ {
		t := b.source.Tokens[index]
		if t.Kind == token.Number && !hasNumber {
			b.addMeasure(strings.ReplaceAll(t.Text, ",", "."), unit)
			hasNumber = true
		}

		if form := findCountedForm(b.source.Tokens, index); form != "" {
			b.forms = append(b.forms, form)
		}

		if t.Kind == token.Word && loadVocabulary().isPillKind[t.Text] {
			b.addTerm(term{word: lookupTerm(t.Text).word, isDistinctive: true}, index)
		}
	}
}

// addWords adds the words of span. Letters and digits that nothing divides, as in "B12", are one word.
func (b *nameBuilder) addWords(span title.Span) {
	tokens := b.source.Tokens

	var end int
	for start := span.Start; start < span.End; start = end {
		end = start + 1
		if tokens[start].Kind == token.Symbol || b.isExplained(start) {
			continue
		}

		if b.isRatioColon(start+1) || b.isRatioColon(start-1) {
			b.addRatio(start)
			continue
		}

		for end < span.End && tokens[end].IsAdjacent && tokens[end].Kind != token.Symbol {
			end++
		}

		word := tokens[start].Text
		if end > start+1 {
			word = tokens[start:end].JoinAlphanumerics()
		}

		b.addWord(word, start)
	}
}

// isRatioColon reports whether the token at index joins two numbers in the name of a food, as in "BCAA 2:1:1".
func (b *nameBuilder) isRatioColon(index int) bool {
	tokens := b.source.Tokens

	return tokens.Text(index) == ":" && tokens.At(index-1).Kind == token.Number && tokens.At(index+1).Kind == token.Number &&
		b.head.HasAny(title.Consumable)
}

// addRatio adds the ratio that begins at start as one number. It adds nothing for a later part of a ratio.
func (b *nameBuilder) addRatio(start int) {
	if b.isRatioColon(start - 1) {
		return
	}

	end := start + 1
	for b.isRatioColon(end) {
		end += 2
	}

	b.addTerm(term{word: b.source.Tokens[start:end].JoinAlphanumerics(), isSpecification: true}, start)
	b.addIngredientRatio(start, end)
}

// isConnector reports whether the token at index joins two ingredients.
func (b *nameBuilder) isConnector(index int) bool {
	text := b.source.Tokens.Text(index)

	return text == "&" || text == "+" || loadVocabulary().terms[text].class == classConnector
}

// isExplained reports whether a token is part of a model number or a specification, a possessive "s", or the "for" or
// "with" that ends the subject.
func (b *nameBuilder) isExplained(index int) bool {
	isPossessive := b.source.Tokens[index].Text == "s" && b.source.Tokens.Text(index-1) == "'"

	return isPossessive || index == b.source.SubjectEnd && lookupTerm(b.source.Tokens[index].Text).class != classAftermarket ||
		slices.ContainsFunc(b.source.ModelNumbers, func(s title.Span) bool { return s.Start <= index && index < s.End }) ||
		slices.ContainsFunc(b.source.Specifications, func(s title.Specification) bool { return s.Start <= index && index < s.End })
}

// describeWord returns the term of word, and the noun to which it belongs, if any.
func (b *nameBuilder) describeWord(word string, index int) (term, title.Noun) {
	words := loadVocabulary()

	var noun title.Noun
	if nounIndex := slices.IndexFunc(b.source.Nouns, func(n title.Noun) bool { return n.Start <= index && index < n.End }); nounIndex >= 0 {
		noun = b.source.Nouns[nounIndex]
	}

	// A noun such as "cookie" may be a flavor, and one after "with" is a further ingredient.
	isBrew := (noun.Class & b.head).HasAny(title.Brew)
	isIngredient := noun.IsFlavor() && !isBrew || noun.Class.HasAny(title.Food|title.Snack) || index > b.source.SubjectEnd

	t := lookupTerm(word)
	t.isNoun = noun.Class != 0
	t.isIngredient = isIngredient
	t.isDescriptive = slices.ContainsFunc(words.descriptivePhrases[word], b.tokenized.containsToken) ||
		b.source.Tokens.At(index-1).Kind == token.Number && slices.Contains(words.countUnits, word)
	t.isDistinctive = t.class != classPlain || isIngredient || len(word) == 1 || textnorm.HasDigit(word) || words.isDistinctive[word] || words.isDistinctive[t.word]
	t.isSpecification = !t.isDistinctive && !t.isNoun && slices.Contains(words.seriesWords, b.source.Tokens.Text(index+1))

	return t, noun
}

func (b *nameBuilder) addWord(word string, index int) {
	// The Cyrillic letters of vitamins C and B are also prepositions.
	if letter := loadVocabulary().vitaminLetters[word]; letter != "" && lookupTerm(b.source.Tokens.Text(index-1)).word == "vitamin" {
		word = letter
	}

	if index > 0 && index == b.flavorEnd && slices.Contains(loadVocabulary().embellishments, word) {
		b.addTerm(term{word: word, class: classFlavor}, index)
		return
	}

	t, noun := b.describeWord(word, index)
	expansion := loadVocabulary().abbreviations[word]

	switch {
	case expansion != nil && !b.head.HasAny(title.Durable):
		for _, part := range expansion {
			partTerm, _ := b.describeWord(part, index)
			partTerm.isNoun = true
			b.addTerm(partTerm, index)
		}
	case t.class == classIgnored && noun.Class == title.Substance:
		b.substances = append(b.substances, word)
	case word == "1" && b.isFollowedByPiece(index):
		b.addTerm(term{word: singlePiece, isDescriptive: true}, index)
	case isAllDigits(word) && slices.Contains(loadVocabulary().flavorNouns, b.source.Tokens.Text(index+1)):
		b.addTerm(term{word: word, isDescriptive: true}, index)
	case len(word) == 1 && !textnorm.IsDigit(word[0]):
		b.addLetter(t, index)
	case t.class == classForm && !b.head.HasAny(title.Durable):
		b.forms = append(b.forms, t.word)
	case t.class != classIgnored && t.class != classConnector && word != purityNumber:
		b.addTerm(t, index)
	}
}

// isFollowedByPiece reports whether the next token names one piece, as in "1 Bar".
func (b *nameBuilder) isFollowedByPiece(index int) bool {
	return slices.Contains(loadVocabulary().pieceWords, b.source.Tokens.Text(index+1))
}

// addLetter tells the letter of "Vitamin E" and "Formula X" from a conjunction, and a size from the L of "L-Carnitine".
func (b *nameBuilder) addLetter(t term, index int) {
	tokens := b.source.Tokens

	nextIndex := index + 1
	if tokens.Text(nextIndex) == "-" && tokens[nextIndex].IsAdjacent {
		nextIndex++
	}

	isHyphenated := nextIndex > index+1
	mayBeSubstance := b.head.HasAny(title.Consumable) || isHyphenated && !b.hasNoun

	switch {
	case b.isConjunctionInExplanation(index):
	case t.word == "l" && len(tokens.Text(nextIndex)) >= minSubstanceLength && mayBeSubstance:
	case t.class != classIgnored && t.class != classConnector:
		b.addTerm(t, index)
	case b.isSizePrefix(index):
		b.addTerm(term{word: tokens[index].Text, isDescriptive: true}, index)
	case t.class == classConnector && b.isConjunction(index):
	case tokens[index].IsCapitalized || b.hasWord("vitamin"):
		b.addTerm(term{word: tokens[index].Text, isDistinctive: true}, index)
	}
}

// isSizePrefix reports whether the token at index is the "X" of "Zinc X 60 Capsules".
func (b *nameBuilder) isSizePrefix(index int) bool {
	sign := b.source.Tokens[index]

	return sign.Text == "x" && !sign.IsAdjacent && slices.ContainsFunc(b.source.Spans, func(span title.Span) bool {
		return span.Start == index+1 && (span.Kind == title.Quantity || span.Kind == title.Servings)
	})
}

// isConjunction reports whether the letter at index joins two words, as "Y" does in title case. "E" may be a vitamin.
func (b *nameBuilder) isConjunction(index int) bool {
	tokens := b.source.Tokens
	isBetweenWords := tokens.At(index-1).Kind == token.Word && tokens.At(index+1).Kind == token.Word

	return isBetweenWords && tokens[index].Text != "e"
}

// isConjunctionInExplanation reports whether the letter at index is a lowercase word of a phrase, in any language.
func (b *nameBuilder) isConjunctionInExplanation(index int) bool {
	tokens := b.source.Tokens
	if tokens[index].IsCapitalized || !b.isConjunction(index) || lookupTerm(tokens.Text(index-1)).word == "vitamin" {
		return false
	}

	return len(b.terms) > 0 && b.isInExplanation(index)
}

func (b *nameBuilder) addTerm(t term, index int) {
	if b.hasWord(t.word) {
		return
	}

	if len(b.terms) == 0 {
		b.nameStart = index
	}

	t.isAppended = b.isPastName
	t.isExplanation = b.isInExplanation(index)
	t.followsBrand = index > 0 && index == b.brandEnd
	t.precedesConnector = b.isConnector(index + 1)
	b.terms = append(b.terms, t)

	if index < b.source.SubjectEnd {
		b.leadingTermCount = len(b.terms)
	}
}

// isInExplanation reports whether the token at index is in a later segment than the name, and that segment is a phrase
// or states a benefit.
func (b *nameBuilder) isInExplanation(index int) bool {
	if b.head.HasAny(title.Durable) {
		return false
	}

	start := index
	for start > max(b.nameStart, b.sizeEnd) && !b.isSeparator(start-1) {
		start--
	}

	if start <= b.nameStart {
		return false
	}

	wordCount := 0
	hasBenefit := false

	for end := start; end < len(b.source.Tokens) && !b.isSeparator(end) && wordCount < minExplanationLength; end++ {
		t := b.source.Tokens[end]
		if t.Kind == token.Number {
			break
		}

		wordCount += countTrue(t.Kind == token.Word)
		hasBenefit = hasBenefit || t.Kind == token.Word && isBenefit(lookupTerm(t.Text))
	}

	return wordCount >= minExplanationLength || wordCount > 1 && hasBenefit
}

// isInFinalPhrase reports whether the token at index follows the last size and a dash. A comma there is part of a phrase.
func (b *nameBuilder) isInFinalPhrase(index int) bool {
	return b.sizeEnd > 0 && index > b.sizeEnd && b.source.Tokens.Text(b.sizeEnd) == "-"
}

// isSeparator reports whether the token at index ends a segment of the title.
func (b *nameBuilder) isSeparator(index int) bool {
	sign := b.source.Tokens[index]

	switch sign.Text {
	case "|", "(", ")":
		return true
	case ",":
		if b.isInFinalPhrase(index) {
			return false
		}

		fallthrough
	case "-", ":":
		return !sign.IsAdjacent || !b.source.Tokens.At(index+1).IsAdjacent
	}

	return false
}

package category

import (
	"embed"
	"fmt"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

const (
	// maxOpeningBytes is the length of the plain text that is read. Later sentences describe ingredients and usage.
	maxOpeningBytes = 480
	// maxNounPhraseTokens allows several adjectives before the noun.
	maxNounPhraseTokens = 10
	// minTradeTermCount is the number of words such as "washed" or "steep" that identify coffee or tea together.
	minTradeTermCount = 3
)

//go:embed grammar
var grammarFiles embed.FS

// wordFunction is the grammatical function of a phrase in a description.
type wordFunction uint8

const (
	functionCopula      wordFunction = iota + 1 // "is a"
	functionDeterminer                          // "this"
	functionPossessive                          // "our"
	functionTerminator                          // "with"
	functionConjunction                         // "and"
	functionArticle                             // "a"
)

var loadGrammar = sync.OnceValue(func() *token.PhraseMatcher[wordFunction] {
	functionsByName := map[string]wordFunction{
		"copula": functionCopula, "determiner": functionDeterminer, "possessive": functionPossessive, "terminator": functionTerminator,
		"conjunction": functionConjunction, "article": functionArticle,
	}

	matcher := new(token.PhraseMatcher[wordFunction])
	for _, line := range wordlist.MustLoad(grammarFiles, "grammar/*.txt") {
		function, isKnown := functionsByName[line.Section]
		if !isKnown {
			panic(fmt.Sprintf("category grammar: unknown section [%s]", line.Section))
		}

		for _, phrase := range line.Phrases {
			matcher.MustAdd(phrase, function)
		}
	}

	return matcher
})

// descriptionReading is what the opening of a description says about categories.
type descriptionReading struct {
	firstSentence evidence
	opening       evidence
	defined       mask // by the first definition, such as "is a caffeine-free pre-workout", with its subcategories
	byTradeTerms  mask // coffee or tea
	topic         mask // the supplement that the text is mostly about
	claimed       mask // the protein categories, if the text has a claim such as "20 g protein"
}

// mentionsOnlyTea reports whether the opening names tea, and has no word that suggests coffee.
func (r *descriptionReading) mentionsOnlyTea() bool {
	named := r.opening[roleDefinite] | r.opening[roleGeneric]

	return (named|r.opening[roleLikely])&brews == tea && named.hasAny(tea) && r.byTradeTerms != coffee
}

// readDescription reads the opening sentences of product's description.
func (c *Classifier) readDescription(product *Product) descriptionReading {
	text := product.Description.ExtractPrefix(maxOpeningBytes)
	c.tokens = token.Append(c.tokens[:0], text)

	var reading descriptionReading
	var coffeeTermCount, teaTermCount int
	var topics topicScores
	isFirstSentence := true

	for index := 0; index < len(c.tokens); {
		start := index
		isFirstSentence = isFirstSentence && !endsSentence(c.tokens, index)

		var meaning evidence
		meaning, index = matchPhrase(c.tokens, index)

		if meaning == (evidence{}) {
			continue
		}

		reading.opening.add(&meaning)
		topics.addPhrase(c.tokens[start].Text, &meaning)

		if (meaning[roleDefinite] | meaning[roleGeneric]).hasAny(proteinPowder) && followsProteinAmount(c.tokens, start) {
			reading.claimed = proteinPowder | proteinSnacks
		}

		if isFirstSentence {
			reading.firstSentence.add(&meaning)
		}

		switch meaning.selectSuggested() & brews {
		case coffee:
			coffeeTermCount++
		case tea:
			teaTermCount++
		}
	}

	reading.topic = topics.selectTopic()

	if coffeeTermCount >= teaTermCount+minTradeTermCount {
		reading.byTradeTerms = coffee
	} else if teaTermCount >= coffeeTermCount+minTradeTermCount {
		reading.byTradeTerms = tea
	}

	if reading.opening[roleDefinite]|reading.opening[roleGeneric] != 0 {
		reading.defined = c.findDefinition(text, product.Titles.Title)
	}

	return reading
}

func endsSentence(tokens token.List, index int) bool {
	text := tokens[index].Text
	return (text == "." || text == "!" || text == "?") && tokens.At(index+1).Kind != token.Number
}

// findDefinition returns the categories of the first noun phrase in c.tokens that defines the product, or 0.
func (c *Classifier) findDefinition(text string, parsedTitle *title.Title) mask {
	// After "Contains taurine.", the phrase "this amino acid" defines the ingredient.
	var excluded mask
	var previous wordFunction

	for index := 0; index < len(c.tokens); {
		function, start := loadGrammar().MatchLongest(c.tokens, index)

		// "With our espresso" names another product.
		isOwn := function == functionPossessive && previous != functionTerminator
		isApposition := function == functionArticle && followsProductName(c.tokens, index, parsedTitle)
		previous = function

		var categories mask

		switch {
		case isApposition:
			categories = c.readNounPhrase(text, start) & blends // other appositions are often loose: "a protein blend"
		case function == functionArticle && index == 0:
			categories = c.readNounPhrase(text, index)
		case function == functionCopula || function == functionDeterminer || isOwn || index == 0:
			categories = c.readNounPhrase(text, start)
		}

		if categories != 0 && !categories.hasAny(excluded) {
			return categories
		}

		var meaning evidence
		meaning, index = matchPhrase(c.tokens, index)

		if (meaning[roleDefinite] | meaning[roleGeneric]).hasAny(ingredients) {
			excluded = ingredients
		}
	}

	return 0
}

// followsProductName reports whether two consecutive tokens of parsedTitle and a comma precede tokens[index].
func followsProductName(tokens token.List, index int, parsedTitle *title.Title) bool {
	if tokens.Text(index-1) != "," {
		return false
	}

	for i := 1; i < len(parsedTitle.Tokens); i++ {
		if parsedTitle.Tokens[i].Text == tokens.Text(index-2) && parsedTitle.Tokens[i-1].Text == tokens.Text(index-3) {
			return true
		}
	}

	return false
}

// readNounPhrase returns the categories that the noun phrase at c.tokens[start] names. It is read like a title.
func (c *Classifier) readNounPhrase(text string, start int) mask {
	if c.tokens.Text(start) == ":" {
		start++
	}

	end, sum := findNounPhraseEnd(c.tokens, start)
	if sum[roleDefinite]|sum[roleGeneric] == 0 {
		return 0
	}

	if end < len(c.tokens) {
		text = text[:c.tokens[end].Offset]
	}

	parsed := c.labelParser.Parse(text[c.tokens[start].Offset:], "")
	reading := readTitle(parsed)
	category := reading.best.category & reading.allowed &^ reading.evidence[roleNot]

	// A generic word may only modify another: "protein source", "coffee lover". A list names ingredients.
	isModifier := reading.best.isGeneric && (!category.hasAny(brews) || reading.best.modifiesUnknownWord(parsed))
	hasComma := c.tokens.Text(skipParentheses(c.tokens, end)) == "," || start == 0 && c.tokens.Text(reading.best.start-1) == ","
	isList := hasComma && !category.hasAny(brews|blends|proteinPowder)

	// A text that begins with an ingredient explains it: "Glycine helps you sleep".
	isExplained := start == 0 && category.hasAny(ingredients)

	if category == 0 || isModifier || isList || isExplained {
		return 0
	}

	return category | reading.evidence[roleDefinite]&subcategories
}

// skipParentheses returns the index after a short parenthesis that opens at start, or else start.
func skipParentheses(tokens token.List, start int) int {
	const maxTokenCount = 16

	if tokens.Text(start) != "(" {
		return start
	}

	for index := start + 1; index < start+maxTokenCount; index++ {
		if tokens.Text(index) == ")" {
			return index + 1
		}
	}

	return start
}

// findNounPhraseEnd returns the index after the noun phrase at start, and the union of the meanings of its phrases.
func findNounPhraseEnd(tokens token.List, start int) (end int, sum evidence) {
	for end = start; end < min(len(tokens), start+maxNounPhraseTokens); {
		meaning, next := matchPhrase(tokens, end)
		function, _ := loadGrammar().MatchLongest(tokens, end)
		hasNoun := sum[roleDefinite]|sum[roleGeneric] != 0

		switch current := tokens[end]; {
		case meaning != evidence{}:
		case function != 0 && function != functionConjunction && function != functionArticle && tokens.Text(end-1) != "-", endsSentence(tokens, end), current.Text == ":":
			return end, sum
		case hasNoun && current.Kind == token.Symbol && (current.Text != "-" || !current.IsAdjacent):
			return end, sum
		}

		sum.add(&meaning)
		end = next
	}

	return end, sum
}

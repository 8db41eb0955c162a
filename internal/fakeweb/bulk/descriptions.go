package bulk

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

const (
	// boilerplateShare is the share of sentences that recur within a real catalog.
	boilerplateShare = 0.23
	// minContentWordBytes keeps articles and prepositions from being replaced.
	minContentWordBytes = 4
	// meanRunLength is the mean number of consecutive words that are taken from one real text.
	meanRunLength = 3
)

var markupPattern = regexp.MustCompile(`(?s)(?:\s*(?:<!--.*?-->|<style.*?</style>|<script.*?</script>|<[^>]*>)\s*)+`)

// layoutSegment is markup of a real description, and the number of words that followed it.
type layoutSegment struct {
	markup    string
	hasURL    bool
	wordCount int
}

// splitDescription separates the markup of description from its words.
func splitDescription(description string) (layout []layoutSegment, words []string) {
	markups := append([]string{""}, markupPattern.FindAllString(description, -1)...)

	for i, text := range markupPattern.Split(description, -1) {
		textWords := strings.Fields(text)
		words = append(words, textWords...)
		layout = append(layout, layoutSegment{markup: markups[i], hasURL: strings.Contains(markups[i], "//"), wordCount: len(textWords)})
	}

	return layout, words
}

// textModel is a Markov chain over the words of real descriptions.
type textModel struct {
	words       []string
	occurrences [][]int32 // by index in words, all indexes of the same word
}

func newTextModel(descriptions []string) *textModel {
	model := &textModel{}

	for _, description := range descriptions {
		_, words := splitDescription(description)
		model.words = append(model.words, words...)
	}

	indexesByWord := map[string][]int32{}
	for i, word := range model.words {
		indexesByWord[word] = append(indexesByWord[word], int32(i))
	}

	for _, word := range model.words {
		model.occurrences = append(model.occurrences, indexesByWord[word])
	}

	return model
}

// appendWords appends wordCount words, each of which has passed through replaceWord.
func (m *textModel) appendWords(text []byte, random *rand.Rand, wordCount int, replaceWord func(string) string) []byte {
	index := random.IntN(len(m.words))

	for i := range wordCount {
		if i > 0 {
			text = append(text, ' ')
		}

		text = append(text, replaceWord(m.words[index])...)

		if random.IntN(meanRunLength) == 0 {
			index = int(pickElement(random, m.occurrences[index]))
		}

		index = (index + 1) % len(m.words)
	}

	return text
}

// composeDescription fills layout with new sentences about the title at titleIndex. Descriptions with the same
// authorSeed share their boilerplate.
func (c *Corpus) composeDescription(random *rand.Rand, layout []layoutSegment, titleIndex int, authorSeed uint64) string {
	keepWord := func(word string) string { return word }
	replaceWord := func(word string) string { return c.replaceContentWord(random, word, titleIndex) }

	text := make([]byte, 0, 4096)
	isFirstText := true

	for _, segment := range layout {
		if segment.hasURL {
			segment.markup = randomizeDigits(random, segment.markup)
		}

		text = append(text, segment.markup...)

		if segment.wordCount == 0 {
			continue
		}

		if !isFirstText && random.Float64() < boilerplateShare {
			boilerplateRandom := newRandom(authorSeed, random.Uint64N(boilerplateSentenceCount), boilerplateStream)
			text = c.text.appendWords(text, boilerplateRandom, segment.wordCount, keepWord)
		} else {
			text = c.text.appendWords(text, random, segment.wordCount, replaceWord)
		}

		isFirstText = false
	}

	return string(text)
}

// replaceContentWord gives a description the vocabulary of its subject, and the catalog a long tail of rare terms.
func (c *Corpus) replaceContentWord(random *rand.Rand, word string, titleIndex int) string {
	if len(word) < minContentWordBytes {
		return word
	}

	switch percentile := random.IntN(100); {
	case percentile < 10:
		return pickElement(random, c.titles[titleIndex].words)
	case percentile < 25:
		return c.pickRelatedWord(random, titleIndex)
	case percentile < 30:
		return pickElement(random, pickElement(random, c.titles).words)
	case percentile < 31:
		const rareTermBits = 21

		return GenerateName(random.Uint64N(2 << random.IntN(rareTermBits)))
	}

	return word
}

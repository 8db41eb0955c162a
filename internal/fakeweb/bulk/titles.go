package bulk

import (
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// brandDetector finds the brand with which a title begins, from the frequencies of words in all titles.
type brandDetector struct {
	prefixCounts    map[string]int // of the first one to maxBrandWordCount words
	laterWordCounts map[string]int // of the words after the first
}

const (
	maxBrandWordCount  = 3
	minBrandTitleCount = 3
)

func newBrandDetector(titles []string) brandDetector {
	detector := brandDetector{prefixCounts: map[string]int{}, laterWordCounts: map[string]int{}}

	for _, text := range titles {
		words := strings.Fields(text)
		for i, word := range words {
			if i < maxBrandWordCount {
				detector.prefixCounts[strings.Join(words[:i+1], " ")]++
			}

			if i > 0 {
				detector.laterWordCounts[word]++
			}
		}
	}

	return detector
}

// detectBrand returns "" if text begins with no brand. A brand is a frequent prefix that is more than one common
// word, extended by the words that nearly always follow it.
func (d brandDetector) detectBrand(text string) string {
	words := strings.Fields(text)
	if len(words) <= maxBrandWordCount || !startsWithLetter(words[0]) {
		return ""
	}

	countPrefix := func(wordCount int) int { return d.prefixCounts[strings.Join(words[:wordCount], " ")] }

	wordCount := 1
	if laterCount := d.laterWordCounts[words[0]]; words[0] == "The" || laterCount >= 10 && 8*laterCount > countPrefix(1) {
		wordCount = 2
	}

	if countPrefix(wordCount) < minBrandTitleCount || !startsWithLetter(words[wordCount-1]) {
		return ""
	}

	for wordCount < maxBrandWordCount && 10*countPrefix(wordCount+1) >= 9*countPrefix(wordCount) {
		if next := words[wordCount]; next != "&" && !startsWithLetter(next) {
			break
		}

		wordCount++
	}

	// A brand does not end in "&" or a preposition.
	for wordCount > 1 && words[wordCount-1] == strings.ToLower(words[wordCount-1]) {
		wordCount--
	}

	return strings.Join(words[:wordCount], " ")
}

func startsWithLetter(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return unicode.IsLetter(first)
}

// findHeadNoun returns the last plain word before any qualifier, such as "Faucet" in "Tub Faucet with Shower".
func findHeadNoun(text string) string {
	for _, separator := range []string{" in ", " with ", " for ", " - ", " (", ", "} {
		text, _, _ = strings.Cut(text, separator)
	}

	for _, word := range slices.Backward(strings.Fields(text)) {
		if len(word) > 2 && !strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLetter(r) }) {
			return word
		}
	}

	return "Other"
}

// GenerateName returns a pronounceable, capitalized word. Two seeds have the same one with a probability of 1 in 66 million.
func GenerateName(seed uint64) string {
	const (
		consonants    = "bcdfghjklmnprstvwz"
		vowels        = "aeiou"
		syllableCount = 4
	)

	random := newRandom(seed, 0, nameStream)

	name := make([]byte, 0, 2*syllableCount)
	for range syllableCount {
		name = append(name, consonants[random.IntN(len(consonants))], vowels[random.IntN(len(vowels))])
	}

	name[0] -= 'a' - 'A'

	return string(name)
}

// rebrandTitle returns the title of a similar product of another maker, with other model numbers.
func rebrandTitle(random *rand.Rand, original title, brand string) string {
	words := strings.Fields(strings.TrimPrefix(original.text, original.brand))

	for i, word := range words {
		isModelNumber := len(word) >= 4 && word == strings.ToUpper(word) && strings.ContainsFunc(word, unicode.IsUpper)
		if isModelNumber {
			words[i] = randomizeDigits(random, word)
		}
	}

	return strings.TrimSpace(brand + " " + strings.Join(words, " "))
}

func randomizeDigits(random *rand.Rand, text string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return r
		}

		return '0' + random.Int32N(10)
	}, text)
}

var unitSpeller = strings.NewReplacer(" in. ", " inch ", " ft. ", " ft ", " oz. ", "oz ", " lb. ", " lbs ", " Gal. ", " Gallon ", " with ", " w/ ")

// rewordTitle returns text as a reseller might write it.
func rewordTitle(random *rand.Rand, text, brand string) string {
	subject, hasBrand := strings.CutPrefix(text, brand+" ")

	switch style := random.IntN(5); {
	case style == 0 && hasBrand:
		return subject
	case style == 1 && hasBrand:
		return subject + " by " + brand
	case style == 2:
		return strings.ToUpper(text)
	case style == 3:
		return text + pickElement(random, []string{" - New", " | Free Shipping", " (Genuine)"})
	}

	return unitSpeller.Replace(text)
}

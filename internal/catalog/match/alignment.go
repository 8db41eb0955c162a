package match

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

const (
	// minMisspelledLength is the length from which two words that differ in one letter are probably one.
	minMisspelledLength   = 6
	minAbbreviationLength = 3
	maxEndingLength       = 3
	minAcronymWordCount   = 2
	maxAcronymWordCount   = 4
	// descriptionDistance is the share of a word that a descriptive word adds to the distance of two lines.
	descriptionDistance = 0.25
)

// wordAlignment divides the words of one name, apart from its brand and flavor, by whether another name has them.
type wordAlignment struct {
	shared           []term
	missing          []term
	leadingCount     int  // the number of missing words before the first shared one
	descriptiveCount int  // the number of missing descriptive words, which missing omits
	hasAbbreviation  bool // a word is shared only as a prefix
}

// alignWords aligns name, which belongs to product, with otherName, which belongs to other.
func alignWords(name, otherName *parsedName, product, other *productRecord) wordAlignment {
	var alignment wordAlignment

	add := func(t term) {
		isShared := otherName.containsTerm(t, name.tokenized) || otherName.containsMisspelling(t) || otherName.containsCode(t.word) ||
			sharesAcronym(name, otherName, t.word)

		switch {
		case t.isDescriptive && !isShared:
			alignment.descriptiveCount++
		case isShared:
			alignment.shared = append(alignment.shared, t)
		case otherName.containsAbbreviation(t, name):
			alignment.shared = append(alignment.shared, t)
			alignment.hasAbbreviation = true
		default:
			// An explanation follows the name. Otherwise the first segment names a range: "Apex Sports - Storm Creatine".
			t.isExplanation = t.isExplanation && alignment.shared != nil
			alignment.missing = append(alignment.missing, t)
			alignment.leadingCount += countTrue(alignment.shared == nil)
		}
	}

	for _, modelNumber := range name.modelNumbers {
		add(term{word: modelNumber, isDistinctive: true})
	}

	for index, t := range name.terms {
		t.isDescriptive = t.isDescriptive || name.precedesSharedVitaminCode(index, otherName)

		if t.class != classFlavor && !product.brand.hasWord(t.word) && !other.brand.hasWord(t.word) {
			add(t)
		}
	}

	// A word such as "protein" is omitted at will, unless the other name has another product type in its place.
	for _, word := range name.substances {
		if slices.Contains(loadVocabulary().claimWords, word) {
			continue
		}

		if otherName.tokenized.containsJoined(word) {
			alignment.shared = append(alignment.shared, term{word: word, isNoun: true})
		} else if !slices.ContainsFunc(alignment.shared, isProductType) && !slices.ContainsFunc(loadVocabulary().proteinWords, otherName.hasWord) {
			alignment.missing = append(alignment.missing, term{word: word, isNoun: true})
		}
	}

	return alignment
}

// precedesSharedVitaminCode reports whether the term at index is the "Vitamin" of "Vitamin B6", and other has the "B6".
func (n *parsedName) precedesSharedVitaminCode(index int, other *parsedName) bool {
	if n.terms[index].word != "vitamin" || index+1 == len(n.terms) {
		return false
	}

	code := n.terms[index+1].word

	return isAllDigits(code[1:]) && other.hasWord(code)
}

func isProductType(t term) bool {
	return t.isNoun && !t.isIngredient
}

// containsNumber reports whether n has number as a word, or as the value of a measure that is no size.
func (n *parsedName) containsNumber(number string) bool {
	return textnorm.IsDigit(number[0]) && (n.hasWord(number) ||
		slices.ContainsFunc(n.measures, func(m measure) bool { return m.number == number && !m.isSize() }) ||
		slices.ContainsFunc(n.modelNumbers, func(modelNumber string) bool { return findLongestDigitRun(modelNumber) == number }))
}

// containsCode reports whether n has word as a part of a code such as "CLA1000", or has both parts of the code word.
func (n *parsedName) containsCode(word string) bool {
	letters := strings.TrimRightFunc(word, isDigitRune)
	if letters != word {
		return (letters == "" || n.hasWord(letters)) && n.containsNumber(word[len(letters):])
	}

	isCodeOfWord := func(code string) bool { return code != word && strings.TrimRightFunc(code, isDigitRune) == word }

	return len(word) >= minAbbreviationLength &&
		(slices.ContainsFunc(n.modelNumbers, isCodeOfWord) || slices.ContainsFunc(n.terms, func(t term) bool { return isCodeOfWord(t.word) }))
}

// containsMisspelling reports whether n has a long word that differs from target in one letter after the first, or only in its orthography.
func (n *parsedName) containsMisspelling(target term) bool {
	if len(target.word) < minPhoneticLength || textnorm.HasDigit(target.word) {
		return false
	}

	return slices.ContainsFunc(n.terms, func(t term) bool {
		return haveSameSounds(t.word, target.word) || differInOneLetter(t.word, target.word)
	})
}

func differInOneLetter(a, b string) bool {
	length := max(len(a), len(b))
	if a[0] != b[0] || length < minMisspelledLength || length > analysis.MaxFuzzyTermLength || length > min(len(a), len(b))+utf8.UTFMax {
		return false
	}

	return analysis.ComputeEditDistance([]rune(a), []rune(b), 1) <= 1
}

// containsAbbreviation reports whether n has a word that source lacks, and that begins target or begins with it.
func (n *parsedName) containsAbbreviation(target term, source *parsedName) bool {
	return slices.ContainsFunc(n.terms, func(t term) bool {
		isPrefix := strings.HasPrefix(t.word, target.word) || strings.HasPrefix(target.word, t.word)
		isCompound := t.isNoun && len(t.word) < len(target.word) && !target.isNoun || target.isNoun && len(target.word) < len(t.word) && !t.isNoun

		return isPrefix && !isCompound && mayAbbreviate(t.word, target.word) && !textnorm.HasDigit(t.word+target.word) && !source.hasWord(t.word)
	})
}

// mayAbbreviate reports whether the shorter one of a and b, which begins the other, may stand for it.
// An abbreviation omits an ending, or is too short to name a substance: "niacin" is not "niacinamide".
func mayAbbreviate(a, b string) bool {
	prefixLength := min(len(a), len(b))
	omittedLength := max(len(a), len(b)) - prefixLength

	return prefixLength >= minAbbreviationLength && (prefixLength < minSubstanceLength || omittedLength <= maxEndingLength)
}

// sharesAcronym reports whether word, a term of name, is the initials of consecutive terms of other, or is one of
// the terms whose initials other has: "UC", "Ultra Concentrate".
func sharesAcronym(name, other *parsedName, word string) bool {
	if other.findExpansion(word, name) != nil {
		return true
	}

	return slices.ContainsFunc(other.terms, func(acronym term) bool {
		return slices.ContainsFunc(name.findExpansion(acronym.word, other), func(t term) bool { return t.word == word })
	})
}

// findExpansion returns the consecutive terms whose initials are acronym, a term of source, and which source lacks.
func (n *parsedName) findExpansion(acronym string, source *parsedName) []term {
	if len(acronym) < minAcronymWordCount || len(acronym) > maxAcronymWordCount {
		return nil
	}

	for start := 0; start+len(acronym) <= len(n.terms); start++ {
		count := 0
		for count < len(acronym) && n.terms[start+count].word[0] == acronym[count] && !source.hasWord(n.terms[start+count].word) {
			count++
		}

		if count == len(acronym) && !textnorm.HasDigit(acronym) && !n.hasWord(acronym) && lookupTerm(acronym).class == classPlain {
			return n.terms[start : start+count]
		}
	}

	return nil
}

// computeLineDistance returns the number of words that only one of the titles of a and b has.
func computeLineDistance(a, b *productRecord) float64 {
	forward := alignWords(a.title, b.title, a, b)
	backward := alignWords(b.title, a.title, b, a)

	return forward.computeDistance(&backward) + backward.computeDistance(&forward)
}

// computeDistance counts an explanation, all benefits, and a product type that other omits as a fraction of a word each.
// Benefits count twice as much, because they also name editions.
func (a *wordAlignment) computeDistance(other *wordAlignment) float64 {
	otherHasType := slices.ContainsFunc(other.shared, isProductType) || slices.ContainsFunc(other.missing, isProductType)

	var nameWordCount int
	var hasDescription, hasBenefit bool

	for _, t := range a.missing {
		switch {
		case t.isExplanation, isProductType(t) && !otherHasType:
			hasDescription = true
		case isBenefit(t):
			hasBenefit = true
		default:
			nameWordCount++
		}
	}

	return float64(nameWordCount) + descriptionDistance*float64(a.descriptiveCount+countTrue(hasDescription)+2*countTrue(hasBenefit))
}

package match

import (
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/title"
)

// signature is a sum of hashes of letters and numbers, so it does not depend on the order of words or on the spaces
// between them. Equal signatures only suggest equal words.
type signature uint32

// letterHashes omits "s", which ends plurals and possessives.
var letterHashes = func() (hashes [256]signature) {
	for letter := range hashes {
		if letter != 's' {
			hashes[letter] = signature(xxh3.Hash([]byte{byte(letter)}))
		}
	}

	return hashes
}()

func computeSignature(word string) signature {
	var sum signature

	var end int
	for start := 0; start < len(word); start = end {
		end = start + 1
		if !textnorm.IsDigit(word[start]) {
			sum += letterHashes[word[start]]
			continue
		}

		for end < len(word) && textnorm.IsDigit(word[end]) {
			end++
		}

		if word[start:end] != purityNumber {
			sum += signature(xxh3.HashString(word[start:end]))
		}
	}

	return sum
}

// productLine describes a title without its brand, size, flavor, grind and color.
type productLine struct {
	complete            signature
	withoutDescriptions signature   // also without strengths
	name                signature   // also without explanations
	stems               []string    // distinct; of the words that are no description, and of the model numbers
	variantWords        signature   // of the flavors, grinds, colors and sizes
	prefixes            []signature // of the line without its last words, which may be a flavor that the parser does not know
	keyWords            []string    // the first words that are long enough to be a key, without the maker
	sketch              sketch      // of the whole title
}

const (
	// maxUnknownFlavorWords is the number of trailing words that are tried as a flavor.
	maxUnknownFlavorWords = 3
	minKeyWordLength      = 3
	maxKeyWordCount       = 3
	// stemLength is the number of leading letters in which the spellings of a word are likely to agree.
	stemLength = 3
)

func isVariantClass(class tokenClass) bool {
	return class == classFlavor || class == classGrind || class == classColor || class == classSize
}

func newProductLine(name *parsedName, brand *parsedBrand) productLine {
	line := productLine{complete: name.sumCodes(), sketch: newTitleSketch(name, brand)}
	line.withoutDescriptions = line.complete - name.sumStrengths()
	line.name = line.withoutDescriptions
	line.stems = make([]string, 0, len(name.terms))
	line.prefixes = make([]signature, 0, len(name.terms))
	line.keyWords = make([]string, 0, maxKeyWordCount)

	for _, t := range name.terms {
		if brand.hasWord(t.word) {
			continue
		}

		wordSignature := computeSignature(t.word)
		if isVariantClass(t.class) {
			line.variantWords += wordSignature
			continue
		}

		if line.complete != 0 {
			line.prefixes = append(line.prefixes, line.complete)
		}

		line.complete += wordSignature
		if !t.isDescriptive {
			line.withoutDescriptions += wordSignature
			line.addStem(t.word)
		}

		if !t.isDescriptive && !t.isExplanation {
			line.name += wordSignature
		}

		if len(line.keyWords) < maxKeyWordCount && len(t.word) >= minKeyWordLength && t.word != name.tokenized.firstToken() {
			line.keyWords = append(line.keyWords, t.word)
		}
	}

	line.prefixes = line.prefixes[max(len(line.prefixes)-maxUnknownFlavorWords, 0):]

	for _, word := range name.modelNumbers {
		line.addStem(word)
	}

	for _, word := range name.substances {
		line.addStem(word)
	}

	return line
}

// extractStem returns one stem for "iso" and "iso100", and also for "hydro" and "hydrolyzed".
func extractStem(word string) string {
	return word[:min(len(word), stemLength)]
}

func (l *productLine) addStem(word string) {
	if stem := extractStem(word); !slices.Contains(l.stems, stem) {
		l.stems = append(l.stems, stem)
	}
}

// sumCodes returns the signature of the model numbers, and of the measures that are no size.
func (n *parsedName) sumCodes() signature {
	var sum signature
	for _, modelNumber := range n.modelNumbers {
		sum += computeSignature(modelNumber)
	}

	for _, m := range n.measures {
		if !m.isSize() {
			sum += computeSignature(m.number)
		}
	}

	return sum
}

// haveSameLine reports whether a and b are sizes, flavors or colors of one brand's product.
func haveSameLine(a, b *productRecord) bool {
	if a.line.complete != b.line.complete || (a.title.forms == nil) != (b.title.forms == nil) || haveOppositeRatios(a.title, b.title) {
		return false
	}

	haveSameBrand := a.brand.core != "" && b.brand.core != "" && compareBrands(a, b) == brandSame
	if !haveSameBrand && (a.ShopID != b.ShopID || a.brand.core != b.brand.core) {
		return false
	}

	if a.line.complete == 0 {
		return a.line.variantWords == b.line.variantWords && a.title.head == b.title.head
	}

	return containsLine(a, b) && containsLine(b, a)
}

// containsLine reports whether other has each word of the line of product.
// The color of a food, as in "Black Maca", is part of its line.
func containsLine(product, other *productRecord) bool {
	isFoodLine := product.title.head.HasAny(title.Consumable) || product.title.forms != nil

	hasMissingTerm := slices.ContainsFunc(product.title.terms, func(t term) bool {
		isLineWord := !isVariantClass(t.class) || isFoodLine && t.class == classColor
		return isLineWord && !product.brand.hasWord(t.word) && !other.title.containsTerm(t, product.title.tokenized)
	})

	return !hasMissingTerm && !slices.ContainsFunc(product.title.modelNumbers, func(modelNumber string) bool {
		return !other.title.tokenized.containsJoined(modelNumber)
	})
}

// isStrength reports whether m is the dose of one pill or serving.
func (m measure) isStrength() bool {
	return m.unit == "mg" || m.unit == "mcg" || m.unit == "iu"
}

// sumStrengths returns the part of sumCodes that the strengths contribute.
func (n *parsedName) sumStrengths() signature {
	var sum signature
	for _, m := range n.measures {
		if m.isStrength() {
			sum += computeSignature(m.number)
		}
	}

	return sum
}

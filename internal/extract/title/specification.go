package title

import (
	"embed"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

// Specification is a number with a unit that is no net quantity, such as "16 GB", "18-55mm" or "500 mg".
// Its tokens stay part of the product line.
type Specification struct {
	Number     string // as written, with a decimal point
	Unit       string // canonical
	Start, End int    // token indexes; End is exclusive
}

//go:embed specifications
var specificationFiles embed.FS

type specificationVocabulary struct {
	unitsBySpelling token.WordMap[string]
	isStandard      token.WordMap[bool]
}

var loadSpecificationVocabulary = sync.OnceValue(func() *specificationVocabulary {
	vocabulary := &specificationVocabulary{}

	for _, line := range wordlist.MustLoad(specificationFiles, "specifications/*.txt") {
		for _, phrase := range line.Phrases {
			if line.Section == "standard" {
				vocabulary.isStandard.Set(phrase, true)
			} else {
				vocabulary.unitsBySpelling.Set(token.Append(nil, phrase).Text(0), line.Phrases[0])
			}
		}
	}

	return vocabulary
})

// parseSpecification returns the specification that begins at tokens[start], if there is one.
func parseSpecification(tokens token.List, start int) (Specification, bool) {
	if tokens[start].Kind != token.Number {
		return Specification{}, false
	}

	// A range or a fraction is one number.
	numberEnd := start + 1
	if isAdjacentSeparator(tokens, numberEnd) && tokens.At(numberEnd+1).Kind == token.Number {
		numberEnd += 2
	}

	unitIndex := numberEnd
	if tokens.Text(unitIndex) == "-" && isAdjacentSeparator(tokens, unitIndex) {
		unitIndex++
	}

	unit := loadSpecificationVocabulary().unitsBySpelling.Get(tokens.Text(unitIndex))
	next := tokens.At(unitIndex + 1)

	if unit == "" || next.IsAdjacent && next.Kind == token.Number {
		return Specification{}, false
	}

	var number string
	for _, part := range tokens[start:numberEnd] {
		number += strings.ReplaceAll(part.Text, ",", ".")
	}

	// A long integer that is followed by one letter is a model number.
	if len(number) > minModelNumberLength && len(tokens.Text(unitIndex)) == 1 && !strings.ContainsAny(number, ".-") {
		return Specification{}, false
	}

	return Specification{Number: strings.TrimSuffix(number, ".0"), Unit: unit, Start: start, End: unitIndex + 1}, true
}

// isAdjacentSeparator reports whether tokens[index] is a hyphen, slash or dot that joins its two neighbors.
func isAdjacentSeparator(tokens token.List, index int) bool {
	separator := tokens.At(index)
	if separator.Kind != token.Symbol || !separator.IsAdjacent {
		return false
	}

	next := tokens.At(index + 1)

	return next.IsAdjacent && next.Kind != token.Symbol && strings.Contains("-/.", separator.Text)
}

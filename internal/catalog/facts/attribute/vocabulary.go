package attribute

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

//go:embed vocabulary
var vocabularyFiles embed.FS

// field identifies an attribute that has a text value.
type field uint8

const (
	flavorField field = iota
	originField
	roastField
	processField
	grindField
	fieldCount

	noField = fieldCount
)

var fieldNames = []string{flavorField: "flavor", originField: "origin", roastField: "roast", processField: "process", grindField: "grind"}

// The specificities are positive, so that any value wins over none.
const (
	generic = iota + 1
	plain
	specific
)

// term is a phrase that states a value.
type term struct {
	value       string
	specificity int
	needsLabel  bool
}

type vocabulary struct {
	termsByField [fieldCount]token.PhraseMatcher[term]
	labels       token.PhraseMatcher[field]
	// isolateWords has the label true for "isolate", and false for the words of a mixture, such as "concentrate".
	isolateWords token.PhraseMatcher[bool]
}

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	loaded := &vocabulary{}
	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		loaded.addLine(line)
	}

	return loaded
})

func (v *vocabulary) addLine(line wordlist.Line) {
	sectionWords := strings.Fields(line.Section)
	qualifiers := sectionWords[1:]

	if sectionWords[0] == "isolate" {
		for _, phrase := range line.Phrases {
			v.isolateWords.MustAdd(phrase, len(qualifiers) == 0)
		}

		return
	}

	fieldIndex := slices.Index(fieldNames, sectionWords[0])
	if fieldIndex < 0 {
		panic(fmt.Sprintf("attribute: unknown section %q in %s.txt", line.Section, line.Language))
	}

	if slices.Contains(qualifiers, "label") {
		for _, phrase := range line.Phrases {
			v.labels.MustAdd(phrase, field(fieldIndex))
		}

		return
	}

	entry := term{value: line.Phrases[0], specificity: plain, needsLabel: slices.Contains(qualifiers, "labeled")}

	switch {
	case slices.Contains(qualifiers, "generic"):
		entry.specificity = generic
	case slices.Contains(qualifiers, "specific"):
		entry.specificity = specific
	}

	for _, phrase := range line.Phrases[1:] {
		v.termsByField[fieldIndex].MustAdd(phrase, entry)
	}
}

// findLabel returns the field of the first label in the name of an option or of a shop's attribute, or noField.
func (v *vocabulary) findLabel(name token.List) field {
	for index := range name {
		labeledField, end := v.labels.MatchLongest(name, index)
		if end > 0 {
			return labeledField
		}
	}

	return noField
}

package attribute

import (
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// finding is the most specific value that one source states for a field.
type finding struct {
	value       string
	specificity int // 0 if the source states no value
	isAmbiguous bool
}

func (f *finding) add(candidate term) {
	switch {
	case candidate.specificity > f.specificity:
		*f = finding{value: candidate.value, specificity: candidate.specificity}
	case candidate.specificity == f.specificity && candidate.value != f.value:
		f.isAmbiguous = true
	}
}

// evidence holds a finding for each field.
type evidence [fieldCount]finding

// scanField adds the values of one field in tokens. isLabeled says that tokens are known to describe that field.
func (e *evidence) scanField(scanned field, tokens token.List, isLabeled bool) {
	terms := &loadVocabulary().termsByField[scanned]

	for index := 0; index < len(tokens); {
		match, end := terms.MatchLongest(tokens, index)
		if end > 0 && (isLabeled || !match.needsLabel) {
			e[scanned].add(match)
		}

		index = max(end, index+1)
	}
}

// scanUnlabeled adds the values in tokens that are unambiguous without a label.
func (e *evidence) scanUnlabeled(tokens token.List) {
	for scanned := originField; scanned < fieldCount; scanned++ {
		e.scanField(scanned, tokens, false)
	}
}

// fillFrom takes the findings of a weaker source for the fields that have none, or only a generic one.
// An ambiguous finding stays, so that a tag does not name one origin for a blend of two.
func (e *evidence) fillFrom(weaker *evidence) {
	for i := range e {
		if e[i].specificity <= generic && weaker[i].specificity > e[i].specificity {
			e[i] = weaker[i]
		}
	}
}

func (e *evidence) resolveValue(resolved field) string {
	if e[resolved].isAmbiguous {
		return ""
	}

	return e[resolved].value
}

func (e *evidence) resolveAttributes() model.DerivedAttributes {
	return model.DerivedAttributes{
		Flavor:  e.resolveValue(flavorField),
		Origin:  e.resolveValue(originField),
		Roast:   e.resolveValue(roastField),
		Process: e.resolveValue(processField),
		Grind:   e.resolveValue(grindField),
	}
}

package nutrition

import (
	"slices"

	"github.com/shopwren/shopwren/internal/extract/token"
)

// maxCreatineNameTokens is the number of tokens from the start of a row in which the form of its creatine is named.
const maxCreatineNameTokens = 8

// resolveCreatine returns the content of creatine. Shoppers and US panels count grams of monohydrate, so that weight
// takes precedence over the smaller "of which creatine" of EU labels. A mix of forms needs a stated total.
func (p *layoutParser) resolveCreatine() Content {
	rowsByForm := map[tokenClass][]row{}
	for _, r := range p.selectRows(classCreatine) {
		form := p.classifyCreatineForm(r)
		rowsByForm[form] = append(rowsByForm[form], r)
	}

	hasSalt := len(rowsByForm[classCreatineSalt]) > 0
	hasMonohydrate := len(rowsByForm[classMonohydrate]) > 0

	forms := []tokenClass{classMonohydrate, 0}

	switch {
	case len(rowsByForm) == 0:
		return Content{}
	case hasSalt && hasMonohydrate:
		forms = []tokenClass{0}
	case hasSalt:
		forms = []tokenClass{0, classCreatineSalt}
	}

	for _, form := range forms {
		if content := p.resolveContent(rowsByForm[form]); content != (Content{}) {
			return content
		}
	}

	return Content{}
}

// classifyCreatineForm returns classMonohydrate, classCreatineSalt, or 0 if r names no form.
func (p *layoutParser) classifyCreatineForm(r row) tokenClass {
	start := r.tokenIndex
	if !r.isProse {
		start = max(start-2, 0) // "monohidrato de creatina"
	}

	var form tokenClass

	for index := start; index < min(r.tokenIndex+maxCreatineNameTokens, len(p.tokens)); index++ {
		if index > r.tokenIndex && (p.isBreak(index) || p.isNumber(index) || p.tokens[index].Text == "(" && r.isProse) {
			break
		}

		form |= p.classes[index] & (classMonohydrate | classCreatineSalt)
	}

	if form&classCreatineSalt != 0 {
		return classCreatineSalt
	}

	return form
}

// ParseCapsuleStrength returns the grams of the only dose in milligrams in a title, if one capsule can hold it, or else 0.
// A larger dose is that of a serving of several capsules.
func ParseCapsuleStrength(title string) float64 {
	const maxCapsuleGrams = 1.25

	text := newClassifiedText(title)

	var strength consensus

	for index := range text.tokens {
		if dose, _ := text.parseAmount(index); dose.unit == unitMilligrams {
			strength.add(dose.convertToGrams(), false)
		}
	}

	if strength.getGrams() > maxCapsuleGrams {
		return 0
	}

	return strength.getGrams()
}

// CreatineName is what the words of a title say about creatine.
type CreatineName struct {
	IsCreatine    bool
	IsMonohydrate bool
	IsMixed       bool // it also names another form or ingredient, or calls the product a blend
}

// Add classifies tokens, which are a part of the title.
func (n *CreatineName) Add(tokens token.List) {
	const mixedClasses = classCreatineSalt | classBlend | classCarrier | classProtein | classCarbohydrate | classOtherNutrient

	for _, t := range tokens {
		class := loadVocabulary().Get(t.Text)

		n.IsCreatine = n.IsCreatine || class&classCreatine != 0
		n.IsMonohydrate = n.IsMonohydrate || class&classMonohydrate != 0
		n.IsMixed = n.IsMixed || class&mixedClasses != 0
	}
}

// CreatinePurity is what a description says about the purity of a creatine powder.
type CreatinePurity struct {
	IsPureMonohydrate bool // "100% creatine monohydrate"
	HasCarrier        bool // it names dextrose or the like, other than to advise mixing with it
}

// ParseCreatinePurity classifies the plain text of a description.
func ParseCreatinePurity(description string) CreatinePurity {
	const maxClaimTokens = 5

	text := newClassifiedText(description[:min(len(description), maxTextBytes)])

	var purity CreatinePurity

	isAdvice := false

	for index, class := range text.classes {
		if class&classAdvice != 0 || text.isSentenceEnd(index) {
			isAdvice = class&classAdvice != 0
		}

		purity.HasCarrier = purity.HasCarrier || class&classCarrier != 0 && !isAdvice

		if class&classPure != 0 || class&classPercent != 0 && text.tokens.Text(index-1) == "100" {
			claim := text.classes[index:min(index+maxClaimTokens, len(text.classes))]
			isMonohydrate := slices.ContainsFunc(claim, func(c tokenClass) bool { return c&classMonohydrate != 0 })
			purity.IsPureMonohydrate = purity.IsPureMonohydrate || isMonohydrate
		}
	}

	return purity
}

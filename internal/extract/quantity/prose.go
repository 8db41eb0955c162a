package quantity

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/textnorm"
	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

const (
	// maxProseLineBytes is the length above which a line is skipped.
	maxProseLineBytes = 4096
	// maxLabelBytes is the maximum length of a line that is a heading, or the label of the value on the next line.
	maxLabelBytes = 40
	// minProseServings is the smallest unlabeled number of servings that is not a direction: "take 2 servings".
	minProseServings = 7
)

// Prose is what a description states about the whole product. A value is zero if it is missing or contradicted.
type Prose struct {
	Quantity model.Quantity
	Servings int
	// PieceCount is the number of pieces that a weight or volume is stated for, as in "12 bars of 45 g", or at most 1.
	PieceCount int
	// ServingsSize is a package size in the same line as the servings, to which they may refer.
	ServingsSize Size
	// Dose is the weight in the first claim such as "18 g of protein".
	Dose Size
}

// ProseParser reads descriptions, and reuses its buffers between calls.
// The zero value is ready to use. It is not safe for concurrent use.
type ProseParser struct {
	line     Parser // holds the tokens and classes of the current line
	phrase   Parser
	tokens   token.List
	headings []string // the short lines without a number since the last parsed line
	proseState
}

// proseState is the state of one description.
type proseState struct {
	productClass Class
	result       Prose

	bestByUnit         [2]mention // the pill or piece count, and the size
	sizeCount          int        // of all sizes, including those that are no evidence
	hasPackCount       bool       // some phrase counts packs, so that a size may be that of one
	hasConflict        bool
	hasServingConflict bool
	isInInstructions   bool
}

// Parse returns what text, the plain description of a product of productClass, states about it.
func (p *ProseParser) Parse(text string, productClass Class) Prose {
	p.proseState = proseState{productClass: productClass}
	p.headings = p.headings[:0]

	previousLine := ""
	for line := range strings.SplitSeq(text, "\n") {
		switch {
		case len(line) > maxProseLineBytes:
		case textnorm.HasDigit(line):
			if previousLine != "" || MayStateQuantity(line) || MayStateServings(line) {
				p.parseLine(previousLine, line)
			}
		case len(line) <= maxLabelBytes:
			p.headings = append(p.headings, line)
			previousLine = line

			continue
		}

		previousLine = ""
	}

	p.result.Quantity = p.resolveQuantity(text)
	p.result.PieceCount = p.bestByUnit[1].pieceCount

	if p.hasServingConflict {
		p.result.Servings = 0
	}

	return p.result
}

// isInstructionHeading reports whether line introduces a recipe, directions or a nutrition table.
func (p *ProseParser) isInstructionHeading(line string) bool {
	p.tokens = token.Append(p.tokens[:0], line)
	return ClassifyWords(p.tokens).HasAny(classInstruction)
}

// parseLine adds the mentions in line. label is the preceding line if that is short and has no number.
func (p *ProseParser) parseLine(label, line string) {
	p.isInInstructions = p.isInInstructions || slices.ContainsFunc(p.headings, p.isInstructionHeading)
	p.headings = p.headings[:0]
	p.tokens = p.tokens[:0]

	// A definition list has the label and the value on separate lines.
	if label != "" && textnorm.IsDigit(line[0]) {
		p.tokens = token.Append(p.tokens, label)

		if ClassifyWords(p.tokens).HasAny(ClassContentLabel | ClassWeightLabel | ClassServings | ClassNutrient | ClassDose) {
			p.tokens = token.Append(p.tokens, "\t")
		} else {
			p.tokens = p.tokens[:0]
		}
	}

	p.tokens = token.Append(p.tokens, line)
	statement, spans := p.line.Parse(p.tokens, nil)

	if p.result.Dose.Amount == 0 {
		p.result.Dose = p.line.firstDose
	}

	for len(spans) > 0 {
		count := p.countJoinedSpans(spans)
		p.addPhrase(spans[0].Start, spans[count-1].End, &statement)
		spans = spans[count:]
	}

	p.isInInstructions = p.isInInstructions || p.line.hasClass(0, classInstruction) || p.line.hasClass(1, classInstruction)
}

// countJoinedSpans returns how many of spans form the first phrase, such as "1 lb (454 g)" or "10 sachets, 3 g each".
func (p *ProseParser) countJoinedSpans(spans []Span) int {
	for count := 1; count < len(spans); count++ {
		previous := spans[count-1]
		next := spans[count]
		if next.Start > previous.End+1 || previous.Kind == SpanServings || next.Kind == SpanServings {
			return count
		}

		separator := p.tokens[previous.End]
		isJoined := separator.Kind == token.Symbol && separator.Text != "." || p.line.hasClass(previous.End, classRange)

		if next.Start > previous.End && !isJoined {
			return count
		}
	}

	return len(spans)
}

// addPhrase adds the phrase in tokens[start:end] of the current line, whose whole statement is lineStatement.
func (p *ProseParser) addPhrase(start, end int, lineStatement *Statement) {
	phraseEnd := end
	if p.line.hasClass(end, classEach|classTotal) {
		phraseEnd++
	}

	// The noun of "three 12 oz bags" follows the spans.
	phraseEnd = max(phraseEnd, p.findPluralContainer(end)+1)

	statement, _ := p.phrase.Parse(p.tokens[start:phraseEnd], nil)
	if statement.HasServings() {
		p.addServings(start, end, &statement, lineStatement)
		return
	}

	p.sizeCount += len(statement.Sizes)
	p.addMention(start, p.line.skipText(end, ")"), &statement)
}

func (p *ProseParser) findPluralContainer(start int) int {
	nounIndex := p.line.findCountedNoun(start)
	if !p.line.hasClass(nounIndex, classContainer|classBag|ClassAnyPieceType) {
		return -1
	}

	return nounIndex
}

// addServings adds the servings in tokens[start:end], unless they are a direction.
func (p *ProseParser) addServings(start, end int, statement, lineStatement *Statement) {
	isLabeled := p.tokens[start].Kind == token.Word && p.tokens[end-1].Kind == token.Number
	isPerPackage := p.precedesPackage(end)
	isPerDay := p.line.hasClass(end, ClassDose) || p.line.hasClass(end+1, ClassDose) && !p.line.hasClass(end+1, ClassBox)
	isPerScoop := p.line.hasClass(start-2, ClassDose) && !p.line.hasClass(start-2, ClassBox) && p.tokens[start-1].Kind == token.Word

	if !isLabeled && !isPerPackage && (statement.servings < minProseServings || isPerDay || isPerScoop) {
		return
	}

	servings := statement.ResolveServings()
	if servings == 0 || p.result.Servings != 0 && p.result.Servings != servings {
		p.hasServingConflict = true
	}

	p.result.Servings = servings

	for _, size := range lineStatement.Sizes {
		if size.Amount > maxClaimGrams && size.Unit == model.UnitGram {
			p.result.ServingsSize = size
		}
	}
}

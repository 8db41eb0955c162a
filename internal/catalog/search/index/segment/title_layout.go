package segment

import (
	"math"

	"github.com/shopwren/shopwren/internal/model"
)

// TitleLayout is the result of the title parser, in term positions.
type TitleLayout struct {
	SubjectTermCount uint8 // the terms before the first "for", "with" or "+"
	HeadNounEnd      uint8 // the position after the head noun; 0 if the parser knows none
}

// IsHeadNoun reports whether the term at position is the known head noun, or the last term of the subject.
func (l TitleLayout) IsHeadNoun(position int) bool {
	return position+1 == int(l.HeadNounEnd) || position+1 == int(l.SubjectTermCount)
}

// buildTitleLayout converts parts to term positions. termOffsets has the byte offset of each term of the title.
func buildTitleLayout(parts model.TitleParts, termOffsets []int) TitleLayout {
	var layout TitleLayout

	for _, offset := range termOffsets[:min(len(termOffsets), math.MaxUint8)] {
		if parts.SubjectLength == 0 || offset < parts.SubjectLength {
			layout.SubjectTermCount++
		}

		if offset < parts.HeadNounLength {
			layout.HeadNounEnd++
		}
	}

	return layout
}

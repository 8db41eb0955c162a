package facts

import (
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
)

func locateTitleParts(parsed *title.Title) model.TitleParts {
	parts := model.TitleParts{SubjectLength: int(parsed.Tokens.At(parsed.SubjectEnd).Offset)}
	if parsed.Head.Class != 0 {
		parts.HeadNounLength = int(parsed.Tokens[parsed.Head.End-1].Offset) + 1
	}

	return parts
}

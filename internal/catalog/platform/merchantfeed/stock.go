package merchantfeed

import (
	"embed"
	"strconv"
	"strings"
	"sync"

	"github.com/shopwren/shopwren/internal/extract/wordlist"
	"github.com/shopwren/shopwren/internal/model"
)

// The sections of the vocabulary files.
const (
	termYes       = "yes"
	termNo        = "no"
	termBackorder = "backorder"
	termFree      = "free"
)

//go:embed vocabulary/*.txt
var vocabularyFiles embed.FS

var separatorRemover = strings.NewReplacer(" ", "", "_", "", "-", "")

var loadSectionsByTerm = sync.OnceValue(func() map[string]string {
	sections := map[string]string{}

	for _, line := range wordlist.MustLoad(vocabularyFiles, "vocabulary/*.txt") {
		for _, phrase := range line.Phrases {
			sections[normalizeTerm(phrase)] = line.Section
		}
	}

	return sections
})

func normalizeTerm(text string) string { return separatorRemover.Replace(strings.ToLower(text)) }

// lookupTerm returns the vocabulary section that has the whole of text, or "".
func lookupTerm(text string) string {
	if text == "" {
		return ""
	}

	return loadSectionsByTerm()[normalizeTerm(text)]
}

// parseFlag is lookupTerm that also reads a count, which includes the flags 0 and 1.
func parseFlag(text string) string {
	if text == "" || text[0] < '0' || text[0] > '9' {
		return lookupTerm(text)
	}

	count, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)

	switch {
	case err != nil:
		return ""
	case count > 0:
		return termYes
	default:
		return termNo
	}
}

func (i *feedItem) computeStock() (stock model.Stock, isBackorder bool) {
	availability := parseFlag(i.fields[fieldAvailability])

	switch {
	case parseFlag(i.fields[fieldIsForSale]) == termNo:
		return model.OutOfStock, false
	case availability == termBackorder || parseFlag(i.fields[fieldIsPreorder]) == termYes:
		return model.InStock, true
	case availability == termYes:
		return model.InStock, false
	case availability == termNo:
		return model.OutOfStock, false
	default:
		return model.StockUnknown, false
	}
}

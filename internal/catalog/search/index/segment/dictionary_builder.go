package segment

import (
	"cmp"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/extract/textnorm"
)

// dictionaryBuilder collects the terms of a segment that is being built.
type dictionaryBuilder struct {
	byToken   termTable // also maps the spellings with diacritics
	terms     []foldedToken
	stats     []termStats               // separate from terms, because every posting updates them
	spellings map[TermID]*termSpellings // only of the terms that occur with diacritics
}

type foldedToken struct {
	text string
	kind analysis.TokenKind
}

type termStats struct {
	docFrequency, markerCount uint16
	languages                 analysis.Languages

	// State of the current document.
	inPrimaryField    bool
	isProductLevel    bool // in the brand, tags or description
	offerMask         OfferMask
	weightedFrequency float32
}

// filterTermKind is the kind of measures, bigrams and filter terms, which are only looked up exactly.
const filterTermKind analysis.TokenKind = termKindMask

func (d *dictionaryBuilder) internTerm(token []byte, kind analysis.TokenKind) TermID {
	if term, ok := d.byToken.get(token); ok {
		return term
	}

	if kind == filterTermKind || textnorm.IsASCII(token) {
		return d.addTerm(token, kind)
	}

	surfaceForm := string(token)

	spellings := analysis.ListFoldedVariants(surfaceForm)
	if spellings[0] == surfaceForm {
		return d.addTerm(token, kind)
	}

	term, ok := d.byToken.get([]byte(spellings[0]))
	if !ok {
		term = d.addTerm([]byte(spellings[0]), kind)
		d.spellings[term] = &termSpellings{surfaceForm: surfaceForm}
	} else if d.spellings[term] == nil {
		d.spellings[term] = new(termSpellings)
	}

	d.spellings[term].addAliases(spellings[1:])
	d.byToken.put(token, term)

	return term
}

func (d *dictionaryBuilder) addTerm(text []byte, kind analysis.TokenKind) TermID {
	term := TermID(len(d.terms))
	d.byToken.put(text, term)
	d.terms = append(d.terms, foldedToken{text: string(text), kind: kind})
	d.stats = append(d.stats, termStats{})

	return term
}

// listSortedTerms returns all terms in ascending order of their texts.
func (d *dictionaryBuilder) listSortedTerms() []TermID {
	// Most comparisons need only the first bytes, which saves their cache misses.
	type sortKey struct {
		prefix uint64
		term   TermID
	}

	keys := make([]sortKey, len(d.terms))
	for term := range keys {
		keys[term] = sortKey{prefix: packAffix(d.terms[term].text, false), term: TermID(term)}
	}

	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}

		return cmp.Compare(d.terms[a.term].text, d.terms[b.term].text)
	})

	terms := make([]TermID, len(keys))
	for i, key := range keys {
		terms[i] = key.term
	}

	return terms
}

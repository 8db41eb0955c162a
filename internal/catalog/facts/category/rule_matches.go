package category

import (
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
)

// ruleMatches holds the rules for which a phrase or a text matches each of the three phrase lists.
type ruleMatches struct {
	included           ruleBitset
	excluded           ruleBitset
	excludedByCategory ruleBitset
}

func (m *ruleMatches) addAll(other *ruleMatches) {
	m.included.addAll(other.included)
	m.excluded.addAll(other.excluded)
	m.excludedByCategory.addAll(other.excludedByCategory)
}

// matchProduct returns the operator's rules that each source includes the product in, and those that exclude it.
func (s *Set) matchProduct(product *Product) (includedBySource [sourceCount]ruleBitset, excluded ruleBitset) {
	parsed := product.Titles.Title
	subjectMatches := s.matchTitle(parsed, parsed.SubjectEnd)

	includedBySource[sourceSubject] = subjectMatches.included
	includedBySource[sourceTitle] = s.matchTitle(parsed, len(parsed.Tokens)).included
	excluded = subjectMatches.excluded

	listing := product.Listing
	labelsBySource := [sourceCount][]string{sourceShopCategory: listing.Categories, sourceOption: listing.Options, sourceTag: listing.Tags}
	var tokens token.List

	for current, labels := range labelsBySource {
		for _, text := range labels {
			tokens = token.Append(tokens[:0], text)

			var matches ruleMatches
			for index := range tokens {
				s.phrases.MatchAt(tokens, index, func(found *ruleMatches, _ int) { matches.addAll(found) })
			}

			includedBySource[current].addAll(matches.included.subtract(matches.excluded).subtract(matches.excludedByCategory))
			excluded.addAll(matches.excludedByCategory.subtract(matches.included))
		}
	}

	return includedBySource, excluded
}

// matchTitle matches the tokens before end.
// A rule may name a brand, so a phrase may begin where the brand does, but not inside it.
func (s *Set) matchTitle(parsed *title.Title, end int) ruleMatches {
	var matches ruleMatches

	for _, span := range parsed.Spans {
		for index := span.Start; index < min(span.End, end); index++ {
			s.phrases.MatchAt(parsed.Tokens[:end], index, func(found *ruleMatches, _ int) {
				if span.Kind != title.Brand || index == span.Start {
					matches.addAll(found)
				}
			})
		}
	}

	return matches
}

// ruleBitset is a set of rule indexes.
type ruleBitset [maxRules / 64]uint64

func (b *ruleBitset) add(index int) {
	b[index/64] |= 1 << (index % 64)
}

func (b *ruleBitset) addAll(other ruleBitset) {
	for i := range b {
		b[i] |= other[i]
	}
}

func (b ruleBitset) contains(index int) bool {
	return b[index/64]&(1<<(index%64)) != 0
}

// subtract returns the indexes of b that are not in other.
func (b ruleBitset) subtract(other ruleBitset) ruleBitset {
	for i := range b {
		b[i] &^= other[i]
	}

	return b
}

package search

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/catalog/search/analysis"
	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/locale/categories"
)

// minCategoryWordRunes keeps a conjunction in a category's title, such as the Italian "e", from naming the category.
const minCategoryWordRunes = 3

// synonymEntry holds what a term of a query also finds.
type synonymEntry struct {
	alternatives [][]queryToken    // of the operator's other terms
	categoryKeys []segment.TermKey // of the derived categories that the term or one of alternatives names
}

// synonymTable holds the operator's synonyms and the titles of the derived categories in all languages. It applies to
// queries only, so a change needs no rebuild of the index. A key is a stem of a term without its spaces.
type synonymTable struct {
	entriesByKey   map[string][]*synonymEntry
	maxClauseCount int // of any term
}

func newSynonymTable(settings *config.Config) *synonymTable {
	table := &synonymTable{entriesByKey: map[string][]*synonymEntry{}}

	for _, name := range slices.Concat(category.ListBuiltInNames(), settings.ListCategoryNames()) {
		table.addCategory(name, listCategoryTitles(settings, name))
	}

	for _, synonym := range settings.Synonyms {
		table.addSynonym(synonym.Terms)
	}

	return table
}

// addCategory adds each title and its words, as the index does for the name. It skips what the name already finds.
func (t *synonymTable) addCategory(name string, titles []string) {
	entry := &synonymEntry{categoryKeys: index.BuildCategoryKeys([]string{name})}
	nameTokens := tokenize(name)

	for _, title := range titles {
		if analysis.NormalizeKey(title) == analysis.NormalizeKey(name) {
			continue
		}

		tokens := tokenize(title)
		t.addTerm(tokens, entry)

		for _, word := range tokens {
			isInName := slices.ContainsFunc(nameTokens, func(own queryToken) bool { return analysis.AreInflections(own.text, word.text) })
			if !isInName && !word.isStopWord && utf8.RuneCountInString(word.text) >= minCategoryWordRunes {
				t.addTerm([]queryToken{word}, entry)
			}
		}
	}
}

// addSynonym requires that the categories were added.
func (t *synonymTable) addSynonym(terms []string) {
	var (
		tokensByTerm [][]queryToken
		categoryKeys []segment.TermKey
	)

	for _, term := range terms {
		tokens := tokenize(term)
		if len(tokens) == 0 {
			continue
		}

		tokensByTerm = append(tokensByTerm, tokens)

		for _, entry := range t.findEntries(buildClauses(tokens)) {
			categoryKeys = append(categoryKeys, entry.categoryKeys...)
		}
	}

	for i, tokens := range tokensByTerm {
		t.addTerm(tokens, &synonymEntry{alternatives: slices.Concat(tokensByTerm[:i], tokensByTerm[i+1:]), categoryKeys: categoryKeys})
	}
}

func (t *synonymTable) addTerm(tokens []queryToken, entry *synonymEntry) {
	clauses := buildClauses(tokens)
	t.maxClauseCount = max(t.maxClauseCount, len(clauses))

	forEachSynonymKey(clauses, func(key string) {
		if !slices.Contains(t.entriesByKey[key], entry) {
			t.entriesByKey[key] = append(t.entriesByKey[key], entry)
		}
	})
}

// findEntries returns the entries of the terms that clauses spell.
func (t *synonymTable) findEntries(clauses []*clause) []*synonymEntry {
	var entries []*synonymEntry

	forEachSynonymKey(clauses, func(key string) {
		for _, entry := range t.entriesByKey[key] {
			if !slices.Contains(entries, entry) {
				entries = append(entries, entry)
			}
		}
	})

	return entries
}

// forEachSynonymKey calls visit with the joined tokens of clauses, and with each singular that they may be a plural of.
func forEachSynonymKey(clauses []*clause, visit func(key string)) {
	var joined string
	for _, c := range clauses {
		joined += strings.Join(c.tokens, "")
	}

	for _, spelling := range analysis.ListFoldedVariants(joined) {
		analysis.ForEachStem(spelling, 0, func(stem string, relation analysis.Relation) {
			if relation <= analysis.RelationPlural {
				visit(stem)
			}
		})
	}
}

// addSynonyms finds the consecutive clauses that spell a term of the table, and lets its entry satisfy each of them.
func (e *queryExecution) addSynonyms(clauses []*clause) {
	for start := range clauses {
		table := e.searcher.getSynonymTable()
		hasRequiredWord := false

		for end := start; end < min(len(clauses), start+table.maxClauseCount) && !clauses[end].quoted; end++ {
			// The English "the" must not find the French "thé".
			hasRequiredWord = hasRequiredWord || !analysis.IsStopWord(clauses[end].tokens[0])
			if !hasRequiredWord {
				continue
			}

			for _, entry := range table.findEntries(clauses[start : end+1]) {
				e.addSynonymEntry(clauses[start:end+1], entry)
			}
		}
	}
}

func (e *queryExecution) addSynonymEntry(clauses []*clause, entry *synonymEntry) {
	for _, c := range clauses {
		e.addCategoryTerms(c, entry.categoryKeys)
	}

	for _, tokens := range entry.alternatives {
		alternative := buildSingleClause(tokens, false)

		if alternative.kind == phraseClause {
			e.initPostings(alternative)
			e.addPhrase(alternative, alternative.tokens, analysis.RelationPlural, exactExpansion, false)
		} else {
			e.expandExactAndInflected(alternative, analysis.RelationPlural)
		}

		for segmentIndex, expansions := range alternative.postingsBySegment {
			for _, expanded := range expansions {
				expanded.expansion = expanded.combineWith(synonymExpansion)

				for _, c := range clauses {
					c.addPostings(segmentIndex, expanded)
				}
			}
		}
	}
}

func (e *queryExecution) addCategoryTerms(c *clause, keys []segment.TermKey) {
	for _, dictionary := range e.Dictionaries {
		for _, key := range keys {
			dictionary.Lookup(key, func(term segment.TermOrdinal, _ analysis.Relation) {
				e.addTerm(c, dictionary, term, categoryExpansion, segment.TermCondition{})
			})
		}
	}
}

// listCategoryTitles returns the titles that pages show for a category, in every language and collection.
func listCategoryTitles(settings *config.Config, name string) []string {
	var titles []string

	for _, collection := range append([]config.Collection{settings.MainSite().Collection}, settings.Collections...) {
		for _, language := range settings.ListLanguages() {
			title, ok := categories.FindTitle(collection.LookupLocale(language), name)
			if ok && !slices.Contains(titles, title) {
				titles = append(titles, title)
			}
		}
	}

	return titles
}

package token

import (
	"fmt"
	"strings"
)

// PhraseMatcher finds fixed word sequences in a token list. It ignores one symbol, such as a hyphen, between words.
// The zero value is an empty matcher.
type PhraseMatcher[Label any] struct {
	byWord   phraseIndex[Label] // keyed by the first word
	byPrefix phraseIndex[Label] // keyed by the first minAffixLength bytes
	bySuffix phraseIndex[Label] // keyed by the last minAffixLength bytes
}

type phraseIndex[Label any] struct {
	WordMap[[]phraseEntry[Label]]
}

type phraseEntry[Label any] struct {
	firstWord      string
	remainingWords []string
	label          Label
	nextInitial    byte // the first byte of remainingWords, or 0; it rejects most candidates without reading their words
	requiresAccent bool
}

func (index *phraseIndex[Label]) addEntry(key string, label Label, words ...string) {
	entry := phraseEntry[Label]{firstWord: words[0], remainingWords: words[1:], label: label}
	if len(words) > 1 {
		entry.nextInitial = words[1][0]
	}

	index.Set(key, append(index.Get(key), entry))
}

// Add registers phrase, which need not be folded, and its plural in -s.
// A single word may begin or end with the wildcard "*", which matches the rest of a compound.
// A single word after "=" matches only with an accent: "=thé" is not the English article.
func (m *PhraseMatcher[Label]) Add(phrase string, label Label) error {
	phrase = strings.TrimSpace(phrase)

	words := Append(nil, phrase).Words()
	if len(words) == 0 {
		return fmt.Errorf("phrase %q contains no word", phrase)
	}

	firstWord := words[0]

	wildcardCount := strings.Count(phrase, "*")
	if wildcardCount > 0 && (wildcardCount > 1 || len(words) > 1 || len(firstWord) < minAffixLength) {
		return fmt.Errorf(`phrase %q: only one "*" is allowed, before or after a single word of at least %d letters`, phrase, minAffixLength)
	}

	switch {
	case strings.HasPrefix(phrase, "*"):
		m.bySuffix.addEntry(firstWord[len(firstWord)-minAffixLength:], label, firstWord)
	case wildcardCount > 0:
		m.byPrefix.addEntry(firstWord[:minAffixLength], label, firstWord)
	case len(words) == 1 && strings.HasPrefix(phrase, "="):
		entry := phraseEntry[Label]{firstWord: firstWord, label: label, requiresAccent: true}
		m.byWord.Set(firstWord, append(m.byWord.Get(firstWord), entry))
	case len(words) == 1:
		plural := firstWord + "s"
		m.byWord.addEntry(plural, label, plural)
		m.byWord.addEntry(firstWord, label, firstWord)
	default:
		m.byWord.addEntry(firstWord, label, words...)
	}

	return nil
}

// MustAdd is like Add but panics on an error. It is meant for embedded vocabulary.
func (m *PhraseMatcher[Label]) MustAdd(phrase string, label Label) {
	if err := m.Add(phrase, label); err != nil {
		panic(err)
	}
}

// MatchLongest returns the label of the longest phrase that begins at tokens[start], and the index after it.
// Of equally long phrases, the first one added wins. end is 0 if no phrase begins there.
func (m *PhraseMatcher[Label]) MatchLongest(tokens List, start int) (label Label, end int) {
	m.MatchAt(tokens, start, func(candidate Label, candidateEnd int) {
		if candidateEnd > end {
			label, end = candidate, candidateEnd
		}
	})

	return label, end
}

// MatchAt calls visit for each phrase that begins at tokens[start], with its label and the index after it.
func (m *PhraseMatcher[Label]) MatchAt(tokens List, start int, visit func(label Label, end int)) {
	word := tokens[start].Text
	if candidates := m.byWord.Get(word); len(candidates) > 0 {
		matchCandidates(candidates, tokens, start, visit)
	}

	if len(m.byPrefix.entries)+len(m.bySuffix.entries) == 0 || len(word) < minAffixLength {
		return
	}

	for _, candidate := range m.byPrefix.Get(word[:minAffixLength]) {
		if strings.HasPrefix(word, candidate.firstWord) {
			visit(candidate.label, start+1)
		}
	}

	for _, candidate := range m.bySuffix.Get(word[len(word)-minAffixLength:]) {
		if strings.HasSuffix(word, candidate.firstWord) {
			visit(candidate.label, start+1)
		}
	}
}

// matchCandidates calls visit for each of candidates, whose first word is tokens[start], that the next tokens complete.
func matchCandidates[Label any](candidates []phraseEntry[Label], tokens List, start int, visit func(label Label, end int)) {
	var nextInitial byte
	if nextWord := tokens.Text(tokens.skipSymbol(start + 1)); nextWord != "" {
		nextInitial = nextWord[0]
	}

	for i := range candidates {
		candidate := &candidates[i]
		if candidate.nextInitial != 0 && candidate.nextInitial != nextInitial {
			continue
		}

		end := tokens.matchWords(start+1, candidate.remainingWords)
		if end > 0 && (!candidate.requiresAccent || tokens[start].IsAccented) {
			visit(candidate.label, end)
		}
	}
}

// skipSymbol returns the index after the token at index if that is a symbol, and index otherwise.
func (l List) skipSymbol(index int) int {
	if l.At(index).Kind == Symbol {
		return index + 1
	}

	return index
}

// matchWords returns the index after words if they, or their plurals in -s, begin at index. Otherwise it returns 0.
func (l List) matchWords(index int, words []string) int {
	for _, word := range words {
		index = l.skipSymbol(index)

		suffix, hasWord := strings.CutPrefix(l.Text(index), word)
		if !hasWord || suffix != "" && suffix != "s" {
			return 0
		}

		index++
	}

	return index
}

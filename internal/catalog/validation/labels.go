package validation

import (
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/token"
	"github.com/shopwren/shopwren/internal/model"
)

// maxCachedLabelCount bounds the memory of a Screener. A shop repeats a few hundred tags.
const maxCachedLabelCount = 20_000

// RemoveHiddenLabels returns the tags or categories that may be published. It does not modify labels.
func RemoveHiddenLabels(labels []string) []string {
	var buffer [16]token.Token

	isHidden := func(label string) bool {
		tokens := token.Append(buffer[:0], label)

		var matches phraseMatches
		matches.findPhrases(tokens, 0, min(len(tokens), 1))

		return findHiddenWord(label, tokens) != "" || matches[sectionHiddenLabel].coversWords(tokens)
	}

	if !slices.ContainsFunc(labels, isHidden) {
		return labels
	}

	return slices.DeleteFunc(slices.Clone(labels), isHidden)
}

// findHiddenWord returns the word by which a tag or category hides its product, or "". Other words may only say what
// is hidden, or where: "hide from search" hides the product, but "hide reviews" and "hidden gems" do not.
func findHiddenWord(label string, tokens token.List) string {
	hiddenWord := ""
	hasOtherWord := false

	for index, current := range tokens {
		switch {
		case isSectionWord(sectionHidden, current.Text):
			hiddenWord = current.Text

			// Shop apps prefix their own name, as in APPNAME_HIDDEN_PRODUCT.
			hasOtherWord = hasOtherWord && !isAppPrefix(label, tokens, index)
		case current.Kind != token.Symbol && !isSectionWord(sectionHiddenScope, current.Text):
			hasOtherWord = true
		}
	}

	if hasOtherWord {
		return ""
	}

	return hiddenWord
}

// isAppPrefix reports whether the tokens before index belong to an identifier. "cow_hide" is a material.
func isAppPrefix(label string, tokens token.List, index int) bool {
	return tokens.Text(index-1) == "_" && (tokens[index].Text != "hide" || strings.Contains(label, "_HIDE"))
}

// checkLabels returns the findings of a product's tags and categories.
func (s *Screener) checkLabels(findings []finding, details *model.Details) []finding {
	for _, labels := range [...][]string{details.Tags, details.Categories} {
		for _, label := range labels {
			if found := s.checkLabel(label); found != nil {
				findings = append(findings, *found)
			}
		}
	}

	// Among several labels, "Wholesale" often means that trade customers can buy the product too.
	if len(details.Categories) == 1 {
		match := s.matchWholeLabel(details.Categories[0])[sectionWholesale]
		if match.text != "" {
			findings = append(findings, newPhraseFinding(model.ExcludedWholesale, sourceLabel, match.text))
		}
	}

	return findings
}

// checkLabel returns the finding of one tag or category, or nil.
func (s *Screener) checkLabel(label string) *finding {
	if cached, ok := s.findingsByLabel[label]; ok {
		return cached
	}

	if s.findingsByLabel == nil || len(s.findingsByLabel) >= maxCachedLabelCount {
		s.findingsByLabel = map[string]*finding{}
	}

	var result *finding

	matches := s.matchWholeLabel(label)
	for _, rule := range phraseRules {
		if text := matches[rule.section].text; text != "" && rule.appliesToLabels {
			result = new(newPhraseFinding(rule.reason, sourceLabel, text))
		}
	}

	if word := findHiddenWord(label, s.tokens); word != "" {
		result = new(newPhraseFinding(model.ExcludedHiddenTag, sourceLabel, word))
	}

	s.findingsByLabel[strings.Clone(label)] = result

	return result
}

// matchWholeLabel returns the phrase that is the whole of label, and leaves its tokens in s.tokens.
func (s *Screener) matchWholeLabel(label string) phraseMatches {
	s.tokens = token.Append(s.tokens[:0], label)

	var matches phraseMatches
	matches.findPhrases(s.tokens, 0, len(s.tokens))

	for kind, match := range matches {
		if match.text != "" && !match.coversWords(s.tokens) {
			matches[kind] = phraseMatch{}
		}
	}

	return matches
}

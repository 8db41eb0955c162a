package category

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/extract/token"
)

const maxRules = 256

// Rule is an operator's definition of a category. Its phrases have the syntax of token.PhraseMatcher.Add.
// The JSON names are part of the stored fact settings.
type Rule struct {
	Name string `toml:"name" json:"Name"`
	// IncludePhrases include a product if they occur in its title or, failing that, in a label.
	IncludePhrases []string `toml:"words" json:"Words"`
	// ExcludePhrases exclude a product if they occur in the subject of its title. A label that contains one is ignored.
	ExcludePhrases []string `toml:"not" json:"Not"`
	// ExcludeCategoryPhrases exclude a product if they occur in a label.
	ExcludeCategoryPhrases []string `toml:"not_under" json:"NotUnder"`
	// Extends adds the phrases to the built-in category of the same name, which the rule otherwise replaces.
	Extends bool `toml:"extend" json:"Extend,omitempty"`
}

// NormalizeName returns the canonical form of a category name: lower case, with hyphens between words.
func NormalizeName(name string) string {
	name = strings.ToLower(strings.ReplaceAll(name, ",", " "))
	return strings.Join(strings.Fields(name), "-")
}

// source is the text from which a category comes. The first source that yields a category decides.
type source uint8

const (
	sourceSubject source = iota
	sourceTitle
	sourceShopCategory
	sourceOption
	sourceTag
	sourceCount
)

// Set holds the categories of one collection: built-in ones and the operator's. It is safe for concurrent use.
type Set struct {
	names   []string
	builtIn mask
	rules   []compiledRule
	phrases token.PhraseMatcher[*ruleMatches]
}

type compiledRule struct {
	name     string
	extended mask // the built-in category that the rule extends, or 0
}

// NewSet compiles the built-in sets with setNames, and rules, of which several may have the same name.
// The error lists every invalid rule and phrase.
func NewSet(setNames []string, rules []Rule) (*Set, error) {
	if len(rules) > maxRules {
		return nil, fmt.Errorf("got %d category rules, the maximum is %d", len(rules), maxRules)
	}

	set := &Set{names: ListNames(setNames, rules)}

	for _, name := range setNames {
		categories, err := findSet(name)
		if err != nil {
			return nil, err
		}

		set.builtIn |= categories
	}

	for _, rule := range rules {
		if !rule.Extends {
			set.builtIn &^= findCategory(rule.Name)
		}
	}

	var errs []error
	for _, rule := range rules {
		if err := set.addRule(rule); err != nil {
			errs = append(errs, fmt.Errorf("category %q: %w", rule.Name, err))
		}
	}

	return set, errors.Join(errs...)
}

func (s *Set) addRule(rule Rule) error {
	compiled := compiledRule{name: rule.Name}
	if rule.Extends {
		compiled.extended = findCategory(rule.Name) & s.builtIn
	}

	var included, excluded, excludedByCategory ruleMatches
	included.included.add(len(s.rules))
	excluded.excluded.add(len(s.rules))
	excludedByCategory.excludedByCategory.add(len(s.rules))
	s.rules = append(s.rules, compiled)

	switch {
	case rule.Extends && compiled.extended == 0:
		return errors.New("extend requires a category of category_sets that no other rule replaces")
	case !rule.Extends && (rule.Name == "" || len(rule.IncludePhrases) == 0):
		return errors.New("a name and at least one word are required")
	}

	return errors.Join(
		s.addPhrases(rule.IncludePhrases, &included),
		s.addPhrases(rule.ExcludePhrases, &excluded),
		s.addPhrases(rule.ExcludeCategoryPhrases, &excludedByCategory),
	)
}

func (s *Set) addPhrases(phrases []string, matches *ruleMatches) error {
	var errs []error
	for _, phrase := range phrases {
		errs = append(errs, s.phrases.Add(phrase, matches))
	}

	return errors.Join(errs...)
}

// ListNames returns the sorted category names of the Set with these arguments, without compiling it.
func ListNames(setNames []string, rules []Rule) []string {
	names := selectCategories(func(d *definition) bool { return d.set != "" && slices.Contains(setNames, d.set) }).appendNames(nil)
	for _, rule := range rules {
		names = append(names, rule.Name)
	}

	slices.Sort(names)

	return slices.Compact(names)
}

// ListBuiltInNames returns the sorted category names of all built-in sets.
func ListBuiltInNames() []string {
	return ListNames([]string{supplementsSet, coffeeAndTeaSet}, nil)
}

// Names returns the sorted category names.
func (s *Set) Names() []string {
	return s.names
}

// Assign returns the sorted categories that product has in this set. builtIn is its result from a Classifier.
func (s *Set) Assign(product *Product, builtIn Result) []string {
	categories := builtIn.categories & s.builtIn
	var names []string

	if len(s.rules) > 0 {
		categories, names = s.applyRules(product, Result{categories: categories, source: builtIn.source})
	}

	names = categories.appendNames(names)
	slices.Sort(names)

	return slices.Compact(names)
}

// applyRules returns the built-in categories and the names of the operator's categories that the first source yields.
func (s *Set) applyRules(product *Product, builtIn Result) (categories mask, names []string) {
	includedBySource, excluded := s.matchProduct(product)
	isFood := !product.Titles.Title.Head.Class.HasAny(title.Durable | title.Cosmetic)

	var permitted mask
	if isFood {
		permitted = s.builtIn
	}

	for index, rule := range s.rules {
		if excluded.contains(index) {
			permitted &^= rule.extended
		}
	}

	for current, included := range includedBySource {
		if source(current) == builtIn.source {
			categories = builtIn.categories
		}

		included = included.subtract(excluded)

		for index, rule := range s.rules {
			switch {
			case !included.contains(index):
			case rule.extended == 0:
				names = append(names, rule.name)
			default:
				categories |= rule.extended.addParents()
			}
		}

		categories &= permitted
		if categories != 0 || len(names) > 0 {
			break
		}
	}

	return categories, names
}

// IsSubcategory reports whether name is a built-in category that refines another.
func IsSubcategory(name string) bool {
	return selectCategories(func(d *definition) bool { return d.name == name && d.parent != 0 }) != 0
}

// AddParents returns the built-in category name together with those that it refines. It returns any other name alone.
func AddParents(name string) []string {
	if categories := findCategory(name); categories != 0 {
		return categories.addParents().appendNames(nil)
	}

	return []string{name}
}

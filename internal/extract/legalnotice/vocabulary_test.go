package legalnotice

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/extract/legalnotice/vat"
)

func TestEveryLanguageHasTheEssentialSections(t *testing.T) {
	sectionsByLanguage := map[string][]string{}
	for _, line := range loadVocabularyLines() {
		sectionsByLanguage[line.Language] = append(sectionsByLanguage[line.Language], line.Section)
	}

	for language := range strings.FieldsSeq("bg cs da de el en es et fi fr ga hr hu it lt lv mt nl pl pt ro sk sl sv tr") {
		for _, section := range []string{"notice title", "legal page title", "operator label", "authority name", "company name label"} {
			if !slices.Contains(sectionsByLanguage[language], section) {
				t.Errorf("vocabulary/%s.txt lacks the section %q", language, section)
			}
		}
	}
}

func TestWildcardEndsItsPhrase(t *testing.T) {
	for _, line := range loadVocabularyLines() {
		for _, text := range line.Phrases {
			if strings.Contains(strings.TrimSuffix(text, "*"), "*") {
				t.Errorf("vocabulary/%s.txt: %q has an inner wildcard, which has no effect", line.Language, text)
			}
		}
	}
}

// Patterns are compiled at their first use, so an invalid one would otherwise panic only on a page of its country.
func TestCountryFormatsAreValid(t *testing.T) {
	for _, country := range loadCountries() {
		country.DomesticVATPattern.findGroups("")

		formats := slices.Clone(country.Courts)
		for _, register := range country.Registers {
			formats = append(formats, &register.labeledFormat)
			if register.Checksum != "" {
				vat.VerifyRegisterNumber(register.Checksum, country.code, "1")
			}
		}

		for _, format := range formats {
			if format.Pattern == nil && format.PrecedingPattern == nil {
				t.Errorf("%s: the format with the labels %q has no pattern", country.code, format.Labels)
			}

			for _, expression := range []*pattern{format.Pattern, format.PrecedingPattern} {
				if expression != nil && expression.compile().NumSubexp() == 0 {
					t.Errorf("%s: the pattern %s has no group", country.code, expression.compile())
				}
			}
		}
	}
}

func TestRegisterChecksumIsReported(t *testing.T) {
	for source, expected := range map[string]*bool{
		"IČO: 12345679":  new(true),
		"IČO: 12345678":  new(false),
		"KvK: 12345678":  nil,
		"HRB 1234, Köln": nil,
	} {
		notice := extractFromHTML(t, source)
		if notice.RegisterNumber == "" || !reflect.DeepEqual(notice.RegisterValid, expected) {
			t.Errorf("%s: got number %q with the wrong register_valid", source, notice.RegisterNumber)
		}
	}
}

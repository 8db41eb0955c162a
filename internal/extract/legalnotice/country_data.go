package legalnotice

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
)

// countryData is the content of a file in the directory "countries", which is named after the ISO 3166-1 code.
type countryData struct {
	code string

	Names     phraseList `toml:"names"`
	Languages []string   `toml:"languages"`

	// PostalCode is the expression for a postal code. Its groups, if any, are written with a space between them.
	PostalCode               string   `toml:"postal_code"`
	PostalPrefixes           []string `toml:"postal_prefixes"`
	IsPrefixPartOfPostalCode bool     `toml:"is_prefix_part_of_postal_code"`
	IsPostalCodeAmbiguous    bool     `toml:"is_postal_code_ambiguous"` // the format counts only if the page points to the country
	IsTownBeforePostalCode   bool     `toml:"is_town_before_postal_code"`
	postalCodePattern        *regexp.Regexp

	// A legal form in lower case matches in any case. Any other matches as it is written, or in upper case.
	LegalForms          phraseList `toml:"legal_forms"`           // follow the name
	LeadingLegalForms   phraseList `toml:"leading_legal_forms"`   // precede the name
	UnincorporatedForms phraseList `toml:"unincorporated_forms"`  // follow a registered name that is often the owner's
	SoleTraderForms     phraseList `toml:"sole_trader_forms"`     // follow a person's name or a trade name
	DescriptiveForms    phraseList `toml:"descriptive_forms"`     // are not part of the name if a comma or dash precedes them
	FormsAfterActivity  phraseList `toml:"forms_after_activity"`  // may follow a name, a dash and the activity
	LegalFormExtensions phraseList `toml:"legal_form_extensions"` // continue a legal form

	VATLabels          phraseList `toml:"vat_labels"`           // label a VAT ID that may lack its prefix
	TaxNumberLabels    phraseList `toml:"tax_number_labels"`    // label a number that is a VAT ID only with its prefix
	DomesticVATPattern *pattern   `toml:"domestic_vat_pattern"` // captures the VAT ID without its prefix after a label

	HasRegisterCourt bool              `toml:"has_register_court"` // the register is kept by a local court or chamber that its town identifies
	Registers        []*registerFormat `toml:"registers"`
	Courts           []*labeledFormat  `toml:"courts"` // courts whose name is kept, because the language inflects the town
}

// phraseList is written as phrases that "|" separates.
type phraseList []string

// UnmarshalText splits text into phrases.
func (l *phraseList) UnmarshalText(text []byte) error {
	*l = strings.Split(string(text), "|")
	return nil
}

// pattern is a regular expression in a data file. It is compiled at its first use.
type pattern struct{ compile func() *regexp.Regexp }

// UnmarshalText stores the expression text.
func (p *pattern) UnmarshalText(text []byte) error {
	p.compile = compileLazily(string(text))
	return nil
}

// findGroups returns the first match in text and its groups, or nil. A nil pattern matches nothing.
func (p *pattern) findGroups(text string) []string {
	if p == nil {
		return nil
	}

	return p.compile().FindStringSubmatch(text)
}

// labeledFormat describes a value that stands next to a label.
type labeledFormat struct {
	Labels           phraseList `toml:"labels"`
	Pattern          *pattern   `toml:"pattern"`           // matched against the text after the label
	PrecedingPattern *pattern   `toml:"preceding_pattern"` // matched against the text before the label
	Template         string     `toml:"template"`          // formats the groups; "$1" if it is empty
}

// expandTemplate replaces "$1", "$2" and so on with groups.
func (f *labeledFormat) expandTemplate(groups []string) string {
	if f.Template == "" {
		return groups[0]
	}

	value := f.Template
	for index, group := range groups {
		value = strings.Replace(value, fmt.Sprintf("$%d", index+1), group, 1)
	}

	return strings.TrimSpace(value)
}

// loadCountries returns the data of all countries, ordered by code. It panics if an embedded file is invalid.
var loadCountries = sync.OnceValue(func() []*countryData {
	entries, err := fs.ReadDir(dataFiles, "countries")
	if err != nil {
		panic(err)
	}

	var countries []*countryData
	for _, entry := range entries {
		country, err := readCountry(entry.Name())
		if err != nil {
			panic(err)
		}

		countries = append(countries, country)
	}

	return countries
})

func readCountry(fileName string) (*countryData, error) {
	content, err := dataFiles.ReadFile(path.Join("countries", fileName))
	if err != nil {
		return nil, fmt.Errorf("read country file: %w", err)
	}

	country := &countryData{code: strings.ToUpper(strings.TrimSuffix(fileName, ".toml"))}
	if err := toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(country); err != nil {
		return nil, fmt.Errorf("parse country file %s: %w", fileName, err)
	}

	country.postalCodePattern, err = regexp.Compile(`^(?:` + country.PostalCode + `)$`)
	if err != nil {
		return nil, fmt.Errorf("compile postal_code of country file %s: %w", fileName, err)
	}

	for _, register := range country.Registers {
		register.country = country.code
	}

	return country, nil
}

// lookupCountry returns the data of the country with the given code, or nil.
func lookupCountry(code string) *countryData {
	for _, country := range loadCountries() {
		if country.code == code {
			return country
		}
	}

	return nil
}

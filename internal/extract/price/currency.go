package price

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"

	"github.com/shopwren/shopwren/internal/model"
)

// CurrencyHints determine which currency an ambiguous symbol such as $ or kr denotes. Any field may be empty.
type CurrencyHints struct {
	Declared model.Currency // declared by the page's markup
	Country  model.Currency // derived from the host's country-code TLD
	Language model.Currency // derived from the page's language, if that implies one country

	IsEnglish bool // the page declares English as its language
}

// usesDecimalPoint reports whether a dot is never a thousands separator, so that "£3.126" has three decimals.
// The language alone does not suffice, since many templates declare English.
func (h CurrencyHints) usesDecimalPoint(currencyCode model.Currency) bool {
	return h.IsEnglish && slices.Contains([]model.Currency{"GBP", "USD", "CAD", "AUD", "NZD"}, currencyCode)
}

// genericTLDs are country-code TLDs that are sold worldwide, and so imply no country.
var genericTLDs = strings.Fields("ai am cc co fm gg io la ly me nu sh so to tv ws")

// multiCountryLanguages imply a country only together with an explicit region.
var multiCountryLanguages = strings.Fields("ar de en es fr nl pt ru sw zh")

// NewCurrencyHints derives hints from a host name and a BCP 47 language tag. Either may be empty.
func NewCurrencyHints(host, languageTag string) CurrencyHints {
	return CurrencyHints{
		Country:   lookupHostCurrency(host),
		Language:  lookupLanguageCurrency(languageTag),
		IsEnglish: languageTag == "en" || strings.HasPrefix(languageTag, "en-"),
	}
}

func lookupHostCurrency(host string) model.Currency {
	tld := host[strings.LastIndexByte(host, '.')+1:]
	if len(tld) != 2 || slices.Contains(genericTLDs, tld) {
		return ""
	}

	return lookupCountryCurrency(strings.Replace(tld, "uk", "gb", 1))
}

// lookupLanguageCurrency ignores en-US, which is the default of every template.
func lookupLanguageCurrency(languageTag string) model.Currency {
	tag, err := language.Parse(languageTag)
	if err != nil || tag == language.AmericanEnglish {
		return ""
	}

	base, _ := tag.Base()
	region, confidence := tag.Region()

	if confidence != language.Exact && slices.Contains(multiCountryLanguages, base.String()) {
		return ""
	}

	return lookupCountryCurrency(region.String())
}

func lookupCountryCurrency(country string) model.Currency {
	code, _ := currency.ForCountryCode(strings.ToUpper(country))
	return model.Currency(code)
}

// Symbol is a currency's symbol, name or code, in lower case.
type Symbol string

// ResolveCurrency returns the currency that s denotes given hints, or "" if it remains ambiguous.
// For an empty symbol it returns hints.Declared.
func (s Symbol) ResolveCurrency(hints CurrencyHints) model.Currency {
	if s == "" {
		return hints.Declared
	}

	info := symbolTable[s]
	for _, hint := range [...]model.Currency{hints.Declared, hints.Country, hints.Language} {
		if slices.Contains(info.currencies, hint) {
			return hint
		}
	}

	return info.defaultCurrency
}

// IsCompatibleWith reports whether s can denote currencyCode. It is true if either is empty.
func (s Symbol) IsCompatibleWith(currencyCode model.Currency) bool {
	return s == "" || currencyCode == "" || slices.Contains(symbolTable[s].currencies, currencyCode)
}

// isMoreSpecificThan reports whether s disambiguates other, as the code in "$10 CAD" does.
func (s Symbol) isMoreSpecificThan(other Symbol) bool {
	return s != other && symbolTable[s].defaultCurrency != "" && other.IsCompatibleWith(symbolTable[s].defaultCurrency)
}

// IsSymbol reports whether text consists of a currency symbol only.
func IsSymbol(text string, hints CurrencyHints) bool {
	return len(text) <= maxSymbolBytes && lookupSymbol(strings.TrimSuffix(text, "."), hints) != ""
}

const maxSymbolBytes = 16

func lookupSymbol(text string, hints CurrencyHints) Symbol {
	symbol := Symbol(strings.ToLower(text))
	info, ok := symbolTable[symbol]
	if !ok || info.isCommonWord && symbol.ResolveCurrency(hints) == "" {
		return ""
	}

	return symbol
}

// matchSymbolPrefix returns the longest symbol at the start of text, and its length in bytes
// including a leading space and a trailing period.
func matchSymbolPrefix(text string, hints CurrencyHints) (match Symbol, length int) {
	start := len(text) - len(skipSpace(text))
	for end := start; end < len(text) && end-start < maxSymbolBytes; {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !isSymbolRune(r) {
			break
		}

		end += size
		next, _ := utf8.DecodeRuneInString(text[end:])
		if isSpacedScriptLetter(r) && isSpacedScriptLetter(next) {
			continue
		}

		if symbol := lookupSymbol(text[start:end], hints); symbol != "" {
			match = symbol
			length = end

			if isSpacedScriptLetter(r) && strings.HasPrefix(text[end:], ".") {
				length++
			}
		}
	}

	return match, length
}

// matchSymbolSuffix returns the longest symbol at the end of text, and its length in bytes
// including a trailing period, colon and space.
func matchSymbolSuffix(text string, hints CurrencyHints) (match Symbol, length int) {
	trimmed := strings.TrimSuffix(text, " ")
	trimmed = strings.TrimSuffix(trimmed, ":")
	trimmed = strings.TrimSuffix(trimmed, ".")
	end := len(trimmed)

	for start := end; start > 0 && end-start < maxSymbolBytes; {
		r, size := utf8.DecodeLastRuneInString(text[:start])
		if !isSymbolRune(r) {
			break
		}

		start -= size
		previous, _ := utf8.DecodeLastRuneInString(text[:start])
		if isSpacedScriptLetter(r) && isSpacedScriptLetter(previous) {
			continue
		}

		if symbol := lookupSymbol(text[start:end], hints); symbol != "" {
			match = symbol
			length = len(text) - start
		}
	}

	return match, length
}

func isSymbolRune(r rune) bool {
	return r == '.' || r == '/' || r == ' ' || r == '\'' || unicode.IsLetter(r) || unicode.Is(unicode.Sc, r)
}

// isSpacedScriptLetter reports whether r is a letter of a script that separates words with spaces.
func isSpacedScriptLetter(r rune) bool {
	const firstCJKRune = 0x2E80

	return r < firstCJKRune && unicode.IsLetter(r)
}

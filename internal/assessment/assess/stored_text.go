package assess

import (
	"strings"

	"github.com/shopwren/shopwren/internal/extract/homepage"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/locale/diagnostics"
)

// reasonEvidence is the stored English reason why a page was not read.
type reasonEvidence struct {
	text            string
	isForOperator   bool
	isParenthetical bool
}

func (d *DomainRecord) newReasonEvidence(text string) reasonEvidence {
	return reasonEvidence{text: text, isForOperator: !d.isPublic}
}

func (e reasonEvidence) localize(translator *locale.Translator) string {
	text := e.text
	if e.isForOperator {
		text = diagnostics.TranslateReasons(translator.Locale, text)
	} else if text != "" {
		text = diagnostics.TranslateError(translator.Locale, text)
		if text == "" {
			text = translator.Translate("reason.generic")
		}
	}

	if e.isParenthetical {
		return formatParenthetical(text)
	}

	return text
}

// observationsEvidence lists stored English descriptions of what a page has, such as `icon "visa"`.
type observationsEvidence []string

func (e observationsEvidence) localize(translator *locale.Translator) string {
	return strings.Join(translateObservations(translator.Locale, e), "; ")
}

func translateObservations(language *locale.Locale, observations []string) []string {
	translations := make([]string, len(observations))
	for i, observation := range observations {
		translations[i] = diagnostics.TranslateFinding(language, observation)
	}

	return translations
}

// buildHomeRecord returns the public representation of home, with its evidence in language.
func buildHomeRecord(home homepage.Facts, language *locale.Locale) homepage.Record {
	home.Evidence = translateObservations(language, home.Evidence)
	home.Platform.Marker = diagnostics.TranslateFinding(language, home.Platform.Marker)

	record := home.ToRecord()
	for i, payment := range record.Payments {
		record.Payments[i].Evidence = diagnostics.TranslateFinding(language, payment.Evidence)
	}

	return record
}

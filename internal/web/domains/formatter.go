package domains

import (
	"strings"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

// formatter formats stored values for the templates of a view.
type formatter struct {
	language *locale.Locale
}

// FormatName returns a domain name in Unicode, followed by its ASCII form if that differs.
func (formatter) FormatName(name string) string { return model.FormatDomainName(name) }

// FormatKind returns the localized name of a kind of site. kind is nil if it is unknown.
func (f formatter) FormatKind(kind *string) string {
	if kind == nil {
		return assess.LocalizeKind(f.language, assess.KindUnknown)
	}

	return assess.LocalizeKind(f.language, *kind)
}

// FormatField returns the localized name of a field or a kind of indicator.
func (f formatter) FormatField(field string) string {
	return assess.GetTranslator(f.language).Translate("field." + field)
}

// FormatIndicatorKinds returns the localized names of indicator kinds as a list.
func (f formatter) FormatIndicatorKinds(kinds []string) string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = f.FormatField(kind)
	}

	return strings.Join(names, ", ")
}

// FormatSignal returns the localized title of a signal.
func (f formatter) FormatSignal(id string) string {
	return assess.GetTranslator(f.language).Translate("signal." + id + ".title")
}

// LocalizeChanges returns changes for display.
func (f formatter) LocalizeChanges(changes []assess.FactChange) []assess.LocalizedChange {
	var localized []assess.LocalizedChange
	for _, change := range changes {
		localized = append(localized, change.Localize(f.language))
	}

	return localized
}

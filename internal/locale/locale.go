// Package locale formats numbers, money, dates and messages in the built-in languages and those that an operator adds.
package locale

import (
	"embed"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/bojanz/currency"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/shopwren/shopwren/internal/model"
)

//go:embed messages
var commonMessageFiles embed.FS

var commonMessages = Register("common", commonMessageFiles)

const (
	english         = "en"
	monthsMessageID = "months"
)

var builtinLanguages = []string{english, "de", "tr", "fr", "es", "it", "nl"}

// Locale formats values for one language. Times are formatted in UTC.
type Locale struct {
	Code string // such as "de"

	units          UnitSystem
	overrides      *Overrides
	printer        *message.Printer
	moneyFormatter *currency.Formatter
}

var loadBuiltinLocales = sync.OnceValue(func() []*Locale {
	var locales []*Locale
	for _, code := range builtinLanguages {
		locales = append(locales, newLocale(code))
	}

	return locales
})

func newLocale(code string) *Locale {
	return &Locale{
		Code:           code,
		printer:        message.NewPrinter(language.Make(code)),
		moneyFormatter: currency.NewFormatter(currency.NewLocale(code)),
	}
}

// ListLanguages returns the codes of the built-in languages, English first.
func ListLanguages() []string { return slices.Clone(builtinLanguages) }

// All returns the locale of every built-in language, English first.
func All() []*Locale { return loadBuiltinLocales() }

// Lookup returns the locale of a built-in language, or else English. See also [Overrides.Lookup].
func Lookup(code string) *Locale {
	return All()[max(slices.Index(builtinLanguages, code), 0)]
}

// Name returns the name of the language in the language itself, or its code if an operator's file does not name it.
func (l *Locale) Name() string {
	const id = "language_name"
	if !slices.Contains(builtinLanguages, l.Code) && !l.overrides.getSet(commonMessages.name, l.Code).hasMessage(id) {
		return strings.ToUpper(l.Code)
	}

	return l.translateCommon(id)
}

// FormatNumber formats an integer, a float or a pointer to one, with at most two decimals.
func (l *Locale) FormatNumber(value any) string {
	dereferenced := reflect.Indirect(reflect.ValueOf(value)).Interface()
	return l.printer.Sprint(number.Decimal(dereferenced, number.MaxFractionDigits(2)))
}

// FormatPercent formats 15 as "15%".
func (l *Locale) FormatPercent(value int) string {
	return l.printer.Sprint(number.Percent(float64(value) / 100))
}

// FormatMoney formats amount with the currency's symbol. An unknown amount is a dash, and an unknown currency has no symbol.
func (l *Locale) FormatMoney(amount model.Amount, currencyCode model.Currency) string {
	if !amount.IsKnown() {
		return "–"
	}

	money, err := currency.NewAmount(amount.FormatDecimal(currencyCode), string(currencyCode))
	if err != nil {
		return l.printer.Sprint(number.Decimal(amount.Float(), number.MinFractionDigits(2), number.MaxFractionDigits(4)))
	}

	return l.moneyFormatter.Format(money)
}

// FormatCompactMoney is like FormatMoney, but omits the decimals of a whole amount.
func (l *Locale) FormatCompactMoney(amount model.Amount, currencyCode model.Currency) string {
	money, err := currency.NewAmount(amount.FormatDecimal(currencyCode), string(currencyCode))
	if err != nil || amount.Float() != math.Trunc(amount.Float()) {
		return l.FormatMoney(amount, currencyCode)
	}

	formatter := *l.moneyFormatter
	formatter.MinDigits = 0

	return formatter.Format(money)
}

// FormatMonthDay formats a date without its year.
func (l *Locale) FormatMonthDay(at time.Time) string { return l.formatCalendarDate("day", at) }

// FormatDate formats a date with its year.
func (l *Locale) FormatDate(at time.Time) string { return l.formatCalendarDate("date", at) }

// FormatDateTime formats a time to the minute.
func (l *Locale) FormatDateTime(at time.Time) string {
	return l.FormatDate(at) + at.UTC().Format(", 15:04 UTC")
}

func (l *Locale) formatCalendarDate(messageID string, at time.Time) string {
	year, month, day := at.UTC().Date()
	monthNames := strings.Fields(l.translateCommon(monthsMessageID))

	return l.translateCommon(messageID, "Day", day, "Month", monthNames[month-1], "Year", year)
}

// FormatRelativeTime formats the distance from now to at, such as "3 days ago" or "in 5 minutes".
func (l *Locale) FormatRelativeTime(at, now time.Time) string {
	direction := "ago"
	distance := now.Sub(at)
	if distance <= -time.Minute {
		direction = "in"
		distance = -distance
	}

	unit := "days"
	unitDuration := 24 * time.Hour
	switch {
	case distance < time.Minute:
		return l.translateCommon("now")
	case distance < time.Hour:
		unit = "minutes"
		unitDuration = time.Minute
	case distance < 48*time.Hour:
		unit = "hours"
		unitDuration = time.Hour
	}

	return l.translateCommon(fmt.Sprint(direction, ".", unit), "Count", int(distance/unitDuration))
}

func (l *Locale) translateCommon(id string, values ...any) string {
	return commonMessages.Translator(l).Translate(id, values...)
}

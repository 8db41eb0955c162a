package locale_test

import (
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/shopwren/shopwren/internal/locale"
	"github.com/shopwren/shopwren/internal/model"
)

func TestValuesAreFormattedPerLocale(t *testing.T) {
	now := time.Date(2026, time.March, 5, 14, 30, 0, 0, time.UTC)
	for code, expected := range map[string]string{
		"en": "€1,234.50|¥980|1,234.50|–|15%|2.5 kg|1 item|5 Mar 2026, 14:30 UTC|1 hour ago|3 days ago|in 5 minutes|just now",
		"de": "1.234,50 €|980 ¥|1.234,50|–|15 %|2,5 kg|1 Stück|5. März 2026, 14:30 UTC|vor 1 Stunde|vor 3 Tagen|in 5 Minuten|gerade eben",
		"fr": "1 234,50 €|980 ¥|1 234,50|–|15 %|2,5 kg|1 unité|5 mars 2026, 14:30 UTC|il y a 1 heure|il y a 3 jours|dans 5 minutes|à l’instant",
		"nl": "€ 1.234,50|JP¥ 980|1.234,50|–|15%|2,5 kg|1 stuk|5 mrt 2026, 14:30 UTC|1 uur geleden|3 dagen geleden|over 5 minuten|zojuist",
		"tr": "€1.234,50|¥980|1.234,50|–|%15|2,5 kg|1 adet|5 Mar 2026, 14:30 UTC|1 saat önce|3 gün önce|5 dakika sonra|az önce",
	} {
		l := locale.Lookup(code)
		price := model.ParseAmount("1234.5")
		got := strings.Join([]string{
			l.FormatMoney(price, "EUR"),
			l.FormatMoney(model.ParseAmount("980"), "JPY"),
			l.FormatMoney(price, ""),
			l.FormatMoney(model.Amount{}, "EUR"),
			l.FormatPercent(15),
			l.FormatQuantity(model.Quantity{Amount: 2500, Unit: model.UnitGram}),
			l.FormatQuantity(model.Quantity{Amount: 1, Unit: model.UnitCount}),
			l.FormatDateTime(now),
			l.FormatRelativeTime(now.Add(-time.Hour), now),
			l.FormatRelativeTime(now.Add(-80*time.Hour), now),
			l.FormatRelativeTime(now.Add(5*time.Minute), now),
			l.FormatRelativeTime(now.Add(time.Second), now),
		}, "|")

		got = replaceNonBreakingSpaces(got)
		if got != expected {
			t.Errorf("%s:\ngot      %s\nexpected %s", code, got, expected)
		}
	}
}

func TestValidateReportsEveryTranslationError(t *testing.T) {
	err := locale.NewMessages("greeting", fstest.MapFS{
		"messages/en.toml": {Data: []byte("hello = 'Hello, {{.Name}}'\nbye = 'Bye'")},
		"messages/de.toml": {Data: []byte("hello = 'Hallo'\nbye = 'Tschüss'")},
		"messages/tr.toml": {Data: []byte("hello = 'Merhaba {{.Name}}'\nthanks = 'Sağ ol'")},
	}).Validate()

	for _, expected := range []string{`de.toml: "hello" has the placeholders []`, `tr.toml lacks "bye"`, `tr.toml has "thanks"`} {
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestPluralFormsFollowCLDR(t *testing.T) {
	french := locale.Lookup("fr")

	for count, expected := range map[float64]string{0: "0 unité", 2: "2 unités", 2e6: "2 000 000 d’unités"} {
		if actual := french.FormatQuantity(model.Quantity{Amount: count, Unit: model.UnitCount}); replaceNonBreakingSpaces(actual) != expected {
			t.Errorf("got %q, expected %q", actual, expected)
		}
	}
}

func TestFrenchDecimalsAcceptEveryKindOfSpace(t *testing.T) {
	for _, space := range []string{" ", "\u00a0", "\u2009", "\u202f"} {
		if actual := locale.Lookup("fr").ParseDecimal("1" + space + "000,50"); actual != "1000.50" {
			t.Errorf("space %q: got %q, expected 1000.50", space, actual)
		}
	}
}

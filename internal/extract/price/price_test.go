package price

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

var parseCases = []struct{ text, host, language, expected string }{
	{text: "1.226 €", expected: "1226.00 EUR"},
	{text: "1.226,5 €", expected: "1226.50 EUR"},
	{text: "£1,226.50", expected: "1226.50 GBP"},
	{text: "2\u202f480,90\u00a0zł", expected: "2480.90 PLN"},
	{text: "CHF 2’340.–", expected: "2340.00 CHF"},
	{text: "₹1,23,456", expected: "123456.00 INR"},
	{text: "KWD 7.250", expected: "7.25 KWD"},
	{text: "0,125 €", expected: "0.125 EUR"},
	{text: "24€95", expected: "24.95 EUR"},
	{text: "24 € 19 €", expected: "24.00 EUR"},
	{text: "Size 42 € 17,80", expected: "17.80 EUR"},
	{text: "35,00 – 40,50 €", expected: "35.00 EUR"},
	{text: "Size 38 - 40,50 €", expected: "40.50 EUR"},
	{text: "2 for £7", expected: "7.00 GBP"},
	{text: "-30% 61, 40 TL", expected: "61.40 TRY"},
	{text: "١٢٫٥٠ د.إ", expected: "12.50 AED"},
	{text: "税込４，２００円です", expected: "4200.00 JPY"},
	{text: "18.989999999", expected: "18.99"},
	{text: "$.40", expected: "0.40"},
	{text: "Rs.40", host: "shop.pk", expected: "40.00 PKR"},
	{text: "$31 CAD", expected: "31.00 CAD"},
	{text: "$31", language: "en-US", expected: "31.00"},
	{text: "$31", host: "shop.co", language: "es", expected: "31.00"},
	{text: "$31", host: "shop.com.au", language: "en-CA", expected: "31.00 AUD"},
	{text: "$31", language: "es-MX", expected: "31.00 MXN"},
	{text: "349 kr", expected: "349.00"},
	{text: "349,- kr.", language: "da", expected: "349.00 DKK"},
	{text: "R 349", host: "shop.co.za", expected: "349.00 ZAR"},
	{text: "TOP 10, 6 ft: 12 €", expected: "12.00 EUR"},
	{text: "Gratis", expected: "0.00"},
	{text: "free returns", expected: "unknown"},
	{text: "03.11.2026", expected: "unknown"},
	{text: "25 % less", expected: "unknown"},
	{text: "99999999999 €", expected: "unknown"},
}

func TestParse(t *testing.T) {
	for _, testCase := range parseCases {
		hints := NewCurrencyHints(testCase.host, testCase.language)
		mention := Parse(testCase.text, hints)

		got := strings.TrimSpace(mention.Amount.String() + " " + string(mention.Symbol.ResolveCurrency(hints)))
		if got != testCase.expected {
			t.Errorf("Parse(%q) with host %q and language %q: got %s, expected %s",
				testCase.text, testCase.host, testCase.language, got, testCase.expected)
		}
	}
}

// Every third string was held out during the development of the parser.
func TestParseAccuracyOnDataset(t *testing.T) {
	const minCorrectCount = 1100

	type labeledString struct{ Raw, Amount string }

	var tuning, holdout struct{ correctCount, totalCount int }

	for i, row := range shareddata.ReadJSONLines[labeledString](t, "price-strings/cases.jsonl") {
		split := &tuning
		if i%3 == 2 {
			split = &holdout
		}

		split.totalCount++

		got := Parse(row.Raw, CurrencyHints{}).Amount
		if got == model.ParseAmount(row.Amount) && (got.IsKnown() || row.Amount == "") {
			split.correctCount++
		}
	}

	t.Logf("tuning set: %+v, holdout set: %+v", tuning, holdout)

	correctCount := tuning.correctCount + holdout.correctCount
	if correctCount < minCorrectCount {
		t.Errorf("got %d correct amounts, expected at least %d", correctCount, minCorrectCount)
	}
}

func FuzzScan(f *testing.F) {
	for _, testCase := range parseCases {
		f.Add(testCase.text)
	}

	f.Fuzz(func(t *testing.T, text string) {
		previousEnd := 0
		for mention := range Scan(text, CurrencyHints{Country: "ZAR"}) {
			hasValidSpan := previousEnd <= mention.Start && mention.Start < mention.End && mention.End <= len(text)
			if !hasValidSpan || !mention.Amount.IsKnown() {
				t.Fatalf("Scan(%q): mention %+v overlaps the previous one, is out of bounds or has no amount", text, mention)
			}

			previousEnd = mention.End
		}
	})
}

package search

import (
	"maps"
	"strings"
	"testing"
)

const (
	ratesXML = `<?xml version="1.0" encoding="UTF-8"?>
<gesmes:Envelope xmlns:gesmes="http://www.gesmes.org/xml/2002-08-01" xmlns="http://www.ecb.int/vocabulary/2002-08-01/eurofxref">
<gesmes:subject>Reference rates</gesmes:subject>
<Cube><Cube time='2027-01-05'><Cube currency='USD' rate='1.25'/><Cube currency='TRY' rate='50.5'/></Cube>
<Cube time='2027-01-04'><Cube currency='USD' rate='1.2'/></Cube></Cube></gesmes:Envelope>`
	ratesCSV = "Date, USD, CYP, TRY, \n05 January 2027, 1.25, N/A, 50.5, \n"
)

func TestParseExchangeRates(t *testing.T) {
	expectedRates := ExchangeRates{"EUR": 1, "USD": 1.25, "TRY": 50.5}

	for _, file := range []string{ratesXML, ratesCSV, "\uFEFFRates\r\n\r\ndate;usd;try\r\n05.01.2027;1,25;50,5\r\n"} {
		rates, err := ParseExchangeRates(strings.NewReader(file))
		if err != nil || !maps.Equal(rates, expectedRates) {
			t.Errorf("%s: got %v, %v, expected %v", file, rates, err, expectedRates)
		}
	}

	for file, expected := range map[string]string{
		"":                     "found no exchange rate",
		"<html></html>":        "found no exchange rate",
		"<Envelope><Cube>":     "parse exchange rates",
		"Date,USD\ntoday,0":    `"0" for USD`,
		"Date,USD\ntoday,1,25": "more cells",
	} {
		_, err := ParseExchangeRates(strings.NewReader(file))
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", file, err, expected)
		}
	}
}

func FuzzParseExchangeRates(f *testing.F) {
	f.Add(ratesXML)
	f.Add(ratesCSV)

	f.Fuzz(func(t *testing.T, file string) {
		rates, _ := ParseExchangeRates(strings.NewReader(file))
		for currency, rate := range rates {
			if currency == "" || !(rate > 0) {
				t.Errorf("got currency %q with rate %v, expected a known currency and a positive rate", currency, rate)
			}
		}
	})
}

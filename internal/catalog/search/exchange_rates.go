package search

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/shopwren/shopwren/internal/extract/tabular"
	"github.com/shopwren/shopwren/internal/model"
)

// ExchangeRates holds the value of one common base amount in each currency, as the ECB's rates do for one euro.
type ExchangeRates map[model.Currency]float64

// ParseExchangeRates parses the European Central Bank's reference rates, in the format of eurofxref-daily.xml or
// eurofxref.csv. If the file has several days, it uses the first, which is the newest.
func ParseExchangeRates(file io.Reader) (ExchangeRates, error) {
	rawRates, err := parseRawRates(file)
	if err != nil {
		return nil, fmt.Errorf("parse exchange rates: %w", err)
	}

	rates := ExchangeRates{"EUR": 1}
	for _, raw := range rawRates {
		currency := model.ParseCurrency(raw.Currency)
		text := strings.TrimSpace(raw.Rate)
		if currency == "" || text == "N/A" || text == "" {
			continue
		}

		rate, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		if err != nil || !(rate > 0) || math.IsInf(rate, 0) {
			return nil, fmt.Errorf("invalid exchange rate %q for %s: expected a positive number such as 1.0832", text, currency)
		}

		rates[currency] = rate
	}

	if len(rates) == 1 {
		return nil, errors.New("found no exchange rate; use the ECB's eurofxref-daily.xml or eurofxref.csv unmodified")
	}

	return rates, nil
}

// maxExchangeRateFileBytes is four times the size of the ECB's complete history.
const maxExchangeRateFileBytes = 32 << 20

// rawRate is an unvalidated entry of an exchange rate file.
type rawRate struct {
	Currency string `xml:"currency,attr"`
	Rate     string `xml:"rate,attr"`
}

func parseRawRates(file io.Reader) ([]rawRate, error) {
	limitedReader := io.LimitReader(tabular.NewTextReader(file), maxExchangeRateFileBytes+1)
	content, err := io.ReadAll(limitedReader)

	switch {
	case err != nil:
		return nil, err
	case len(content) > maxExchangeRateFileBytes:
		return nil, fmt.Errorf("the file is larger than %d MiB", maxExchangeRateFileBytes>>20)
	case bytes.HasPrefix(bytes.TrimSpace(content), []byte("<")):
		return parseXMLRates(content)
	default:
		return parseCSVRates(content)
	}
}

func parseXMLRates(content []byte) ([]rawRate, error) {
	var envelope struct {
		Days []struct {
			Rates []rawRate `xml:"Cube"`
		} `xml:"Cube>Cube"`
	}

	// The content is already UTF-8, whatever charset it declares.
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }

	if err := decoder.Decode(&envelope); err != nil {
		return nil, err
	}

	if len(envelope.Days) == 0 {
		return nil, nil
	}

	return envelope.Days[0].Rates, nil
}

// parseCSVRates returns the first row after the header.
func parseCSVRates(content []byte) ([]rawRate, error) {
	var header tabular.Row
	for row, err := range tabular.ReadRows(bytes.NewReader(content)) {
		if err != nil {
			return nil, err
		}

		if header.FindColumn("date") < 0 || header.HasCommentPrefix && row.FindColumn("date") >= 0 {
			header = row
			continue
		}

		if row.HasCommentPrefix {
			continue
		}

		if len(row.Cells) > len(header.Cells) {
			return nil, fmt.Errorf("line %d has more cells than the header has currencies", row.LineNumber)
		}

		rates := make([]rawRate, len(header.Cells))
		for i, currency := range header.Cells {
			rates[i] = rawRate{Currency: currency, Rate: row.Cell(i)}
		}

		return rates, nil
	}

	return nil, nil
}

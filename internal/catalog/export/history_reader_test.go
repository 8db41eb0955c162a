package export

import (
	"strings"
	"testing"
)

func FuzzReadHistoryRows(f *testing.F) {
	f.Add("shop;product_id;variant_id;price;was;currency;stock;from;until\na.test;1;1;1,50;;EUR;in;1.1.2027;2027-01-02")
	f.Add(`{"shop":"a.test","product_id":1,"variant_id":"1","price":1.5,"stock":null,"from":"2027-01-01","until":"2027-01-02"}`)

	f.Fuzz(func(t *testing.T, text string) {
		for row, err := range readHistoryRows(strings.NewReader(text)) {
			if err == nil && row.err == nil && (row.shopName == "" || row.VariantID == "" || row.Until.Before(row.From)) {
				t.Errorf("accepted the invalid row %+v", row)
			}
		}
	})
}

func TestReadHistoryRowsAcceptsEditedJSONLines(t *testing.T) {
	const row = `{"shop":"a.test","product_id":1,"variant_id":1,"price":1.349,"was":"13,50","currency":"ＥＵＲ",` +
		`"from":"2027-01-01","until":"2027-01-02"}`

	for _, text := range []string{row + "\r" + row, row + ",\n" + row + ",", "```json\n// exported\n" + row + "\n" + row + "\n```"} {
		var prices []string
		for parsed, err := range readHistoryRows(strings.NewReader(text)) {
			if err != nil || parsed.err != nil {
				t.Fatalf("%q: got the errors %v and %v", text, err, parsed.err)
			}

			prices = append(prices, parsed.Price.String())
		}

		if got := strings.Join(prices, " "); got != "1.349 1.349" {
			t.Errorf("%q: got the prices %q, expected 1.349 twice", text, got)
		}
	}

	for _, err := range readHistoryRows(strings.NewReader("[\n" + row + "\n]")) {
		if err == nil || !strings.Contains(err.Error(), "JSON array") {
			t.Errorf("got %v, expected an error about the JSON array", err)
		}
	}
}

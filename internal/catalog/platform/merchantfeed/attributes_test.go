package merchantfeed

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/platform/platformtest"
	"github.com/shopwren/shopwren/internal/model"
)

// readItem returns the product of an XML item with the given elements.
func readItem(t *testing.T, elements string) model.Product {
	t.Helper()

	var recorder platformtest.Recorder

	if _, err := crawlFeed("<rss><item><g:id>1</g:id><link>/p</link>"+elements+"</item></rss>", &recorder, testNow); err != nil {
		t.Fatal(err)
	}

	return recorder.Items["1"].Product
}

func TestStructuredTextIsReadWhereThePlainAttributeIsAbsent(t *testing.T) {
	const structured = `<g:structured_title><g:digital_source_type>default</g:digital_source_type><g:content>12" pan: "Pro"</g:content></g:structured_title>
		<g:structured_description><g:content><![CDATA[<p>Iron</p>]]></g:content></g:structured_description>`

	if got := readItem(t, structured); got.Title != `12" pan: "Pro"` || got.Description != "<p>Iron</p>" {
		t.Errorf("got title %q and description %q", got.Title, got.Description)
	}

	if got := readItem(t, structured+"<title>Pan</title>").Title; got != "Pan" {
		t.Errorf("got title %q, expected the plain one", got)
	}

	for cell, expected := range map[string]string{`trained_algorithmic_media:"12"" pan"`: `12" pan`, `:"Pan"`: "Pan", "Pan: iron": "Pan: iron"} {
		var recorder platformtest.Recorder

		_, err := crawlFeed("id\tstructured title\tlink\n1\t"+cell+"\t/p", &recorder, testNow)
		if got := recorder.Items["1"].Title; err != nil || got != expected {
			t.Errorf("%s: got %q and error %v, expected %q", cell, got, err, expected)
		}
	}
}

func TestDownPaymentIsNotThePrice(t *testing.T) {
	formatPlan := func(months, amount, rest string) string {
		return "<g:installment><g:months>" + months + "</g:months><g:amount>" + amount + "</g:amount>" + rest + "</g:installment>"
	}

	const downPayment = "<g:downpayment>99 EUR</g:downpayment>"

	for _, testCase := range []struct{ price, plan, expected string }{
		{"1 EUR", "<g:subscription_cost><g:period>month</g:period><g:amount>35 EUR</g:amount></g:subscription_cost>", "unknown"},
		{"799 EUR", "<g:subscription_cost>month:24:35 EUR</g:subscription_cost>", "unknown"},
		{"0 EUR", formatPlan("24", "30 EUR", ""), "unknown"},
		{"500 EUR", formatPlan("24", "15 EUR", ""), "unknown"},
		{"99 EUR", formatPlan("24", "30 EUR", downPayment), "unknown"},
		{"99 EUR", formatPlan("some", "30 EUR", ""), "unknown"},
		{"799 EUR", formatPlan("24", "30 EUR", downPayment), "799.00"},
		{"100 EUR", "<g:installment>3:33,33 EUR</g:installment>", "100.00"},
		{"100 BRL", formatPlan("12", "10 BRL", ""), "100.00"},
		{"100 EUR", formatPlan("", "", "") + "<g:subscription_cost/>", "100.00"},
	} {
		product := readItem(t, "<title>Phone</title>"+testCase.plan+"<g:price>"+testCase.price+"</g:price>")
		if got := product.Variants[0].Price.String(); got != testCase.expected {
			t.Errorf("%s beside %s: got %s, expected %s", testCase.price, testCase.plan, got, testCase.expected)
		}
	}
}

func TestShippingCostIsThatOfTheMarket(t *testing.T) {
	for _, testCase := range []struct{ header, cell, threshold, market, expected string }{
		{"shipping", "DE:::4,95 EUR,AT:::9.95 EUR", "", "AT", "9.95"},
		{"shipping", "DE:::4,95 EUR,AT:::9.95 EUR", "", "DE", "4.95"},
		{"shipping", "DE:::4,95 EUR,AT:::9.95 EUR", "", "FR", "unknown"},
		{"shipping", "DE:::4,95 EUR,AT:::9.95 EUR", "", "", "unknown"},
		{"shipping", "DE:::4.95 EUR,CH:::15 CHF", "", "", "4.95"},
		{"shipping", "CH:::15 CHF", "", "CH", "unknown"},
		{"shipping", "DE::Express:12 EUR,DE::Standard:5 EUR:1:2:1:3,DE:BE:Bike:0 EUR", "", "DE", "5.00"},
		{"shipping", ":::0 EUR,DE:BE::3 EUR", "", "DE", "unknown"},
		{"shipping(price:country)", "0.00 EUR:DE", "", "DE", "0.00"},
		{"shipping", "DE:::", "", "DE", "unknown"},
		{"shipping", "3,90 €", "", "DE", "3.90"},
		{"shipping", "kostenlos", "", "", "0.00"},
		{"shipping", "free from 50", "", "", "unknown"},
		{"shipping", "", "", "DE", "unknown"},
		{"shipping", "DE:::5 EUR", "DE:20 EUR", "DE", "0.00"},
		{"shipping", "DE:::5 EUR", "DE:20.01 EUR,AT:10 EUR", "DE", "5.00"},
	} {
		body := "id\ttitle\tlink\tprice\tfree_shipping_threshold\t" + testCase.header + "\n1\tTea\t/t\t20 EUR\t" + testCase.threshold + "\t" + testCase.cell

		err := forEachItem([]byte(body), Mapping{}, func(item feedItem) error {
			state, _ := item.computePriceState(testNow)
			if got := item.computeShippingCost(testCase.market, state).String(); got != testCase.expected {
				t.Errorf("%+v: got %s", testCase, got)
			}

			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}

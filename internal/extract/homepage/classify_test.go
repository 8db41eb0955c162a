package homepage

import "testing"

func TestCashOnDeliveryMakesOrderLinkShopSignal(t *testing.T) {
	const offer = `<html lang=en><h1>Lumo lamp</h1><p>One: €19.90<p>Two: €34.90<p>Three: €44.90<p>Free delivery`
	const orderLink = `<p><a href="/form">Order now</a>`
	const payment = `<p>Cash on delivery`

	for source, expected := range map[string]bool{
		offer + orderLink + payment: true,
		offer + orderLink:           false,
		offer + payment:             false,
	} {
		if got := Extract(parseDocument(t, source), nil).IsShop(); got != expected {
			t.Errorf("%s: got IsShop %t, expected %t", source, got, expected)
		}
	}
}

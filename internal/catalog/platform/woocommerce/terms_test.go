package woocommerce

import (
	"fmt"
	"testing"
)

func TestSubscriptionsAndMinimumQuantitiesAreRead(t *testing.T) {
	const prices = `"prices":{"price":"1250","regular_price":"1500","currency_code":"EUR","currency_minor_unit":2}`

	shop := fakeShop{
		products: []string{buildListJSON(
			`{"id":1,"name":"A","permalink":"/a","type":"simple","add_to_cart":{"minimum":6},`+prices+`}`,
			`{"id":2,"name":"B","permalink":"/b","type":"subscription","add_to_cart":{"minimum":1},`+prices+`}`,
			`{"id":3,"name":"C","permalink":"/c","type":"variable-subscription","variations":[{"id":4}],`+prices+`}`,
		)},
		variations: []string{buildListJSON(`{"id":4,"add_to_cart":{"minimum":"2"},` + prices + `}`)},
	}

	recorder, _, err := shop.runCrawl(nil)
	if err != nil {
		t.Fatal(err)
	}

	var got string
	for _, id := range []string{"1", "2", "3"} {
		variant := recorder.Items[id].Variants[0]
		got += fmt.Sprintln(variant.Price, variant.CompareAtPrice, variant.SubscriptionPrice, variant.MinQuantity)
	}

	if expected := "12.50 15.00 unknown 6\nunknown unknown 12.50 0\nunknown unknown 12.50 2\n"; got != expected {
		t.Errorf("got\n%sexpected\n%s", got, expected)
	}
}

package ucp

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

func newOffers() []*listing.Offer {
	product := &listing.Product{OptionNames: []string{"Size", "Flavor"}}

	for _, variant := range []model.Variant{
		{Name: "1 kg / Vanilla", Stock: model.InStock},
		{Name: "1 kg / Mango", Stock: model.OutOfStock},
		{Name: "5 kg / Vanilla", Stock: model.InStock},
	} {
		variant.Price = model.ParseAmount("10")
		product.Offers = append(product.Offers, &listing.Offer{Variant: variant, Product: product})
	}

	return product.Offers
}

func TestSelectionIsRelaxedInOrderOfPreference(t *testing.T) {
	large, mango := selectedOption{Name: "Size", Label: "5 kg"}, selectedOption{Name: "Flavor", Label: "Mango"}

	for _, test := range []struct {
		request          productRequest
		expectedVariant  string
		expectedSelected []selectedOption
	}{
		{productRequest{Selected: []selectedOption{{Name: "flavor", Label: "MANGO"}}}, "1 kg / Mango", []selectedOption{mango}},
		{productRequest{Selected: []selectedOption{large, mango}}, "5 kg / Vanilla", []selectedOption{large}},
		{productRequest{Selected: []selectedOption{large, mango}, Preferences: []string{"Flavor", "Size"}}, "1 kg / Mango", []selectedOption{mango}},
	} {
		offers, selected := narrowOffers(newOffers(), &test.request)
		if len(offers) != 1 || offers[0].Name != test.expectedVariant || !cmp.Equal(selected, test.expectedSelected) {
			t.Errorf("%+v: got %d offers from %q and selection %v", test.request, len(offers), offers[0].Name, selected)
		}
	}
}

func TestOptionAvailabilityIsRelativeToSelection(t *testing.T) {
	expected := []productOption{
		{Name: "Size", Values: []optionValue{{Label: "1 kg", Exists: true}, {Label: "5 kg"}}},
		{Name: "Flavor", Values: []optionValue{{Label: "Vanilla", Exists: true, Available: true}, {Label: "Mango", Exists: true}}},
	}

	got := buildProductOptions(newOffers(), []selectedOption{{Name: "Flavor", Label: "Mango"}})
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Error(diff)
	}
}

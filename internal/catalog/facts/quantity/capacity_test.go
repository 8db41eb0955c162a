package quantity_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
)

func TestVesselFeaturesIdentifyCapacity(t *testing.T) {
	assertProducts(t, `
		Fjell 1.9 Litre Jug | Black with Red Logo | <p>BPA free</p> => none/0
		Fjell Trail | 500 ml; 750 ml | <p>Leak-proof and dishwasher safe.</p> => none/0; none/0
		Fjell Jug 64 oz || <p>Insulated, leakproof, with a carry handle.</p> => none/0
		Bouteille d'eau 1,5 L || <p>R&eacute;utilisable et sans BPA.</p> => none/0
		Fjell Flasche 1 l || <p>Auslaufsicher und spülmaschinenfest.</p> => none/0
		Bouteille d'eau 1,5 L => 1500 ml/0
		Bouteille d'eau 1,5 L || <p>Eau de source, en bouteille réutilisable sans BPA.</p> => 1500 ml/0
		Fjell Water 5 l Jug || <p>In a BPA-free jug.</p> => 5000 ml/0
		Fjell Water 6 x 1 l || <p>Reusable and BPA-free.</p> => 6000 ml/0
		Sunflower Oil 3 l Jug || <p>Leak-proof and BPA-free.</p> => 3000 ml/0
		La Loma 12 oz || <p>In a reusable, BPA-free tin.</p> => 340.194 g/0`)
}

func TestVesselTagsIdentifyCapacity(t *testing.T) {
	for title, expected := range map[string]string{"Fjell Go 700 ml": "none", "Fjell Carnitine 700 ml": "700 ml"} {
		product := newProduct(title, "", "Blue")
		product.Tags = []string{"Accessories", "Shakers"}

		if got := formatResult(quantity.ParseProduct(product)[0]); got != expected {
			t.Errorf("%s: got %s, expected %s", title, got, expected)
		}
	}
}

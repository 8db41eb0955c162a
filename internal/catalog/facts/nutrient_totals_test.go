package facts_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

// formatOfferValues derives the facts of a listing with comma-separated variants, and joins one value of each offer.
func formatOfferValues(title, variants, description string, getValue func(*model.Offer, *model.Nutrition) float64) string {
	listing := parseListing(title + "|||" + variants)
	listing.Description = description
	derived := deriveFacts(listing)

	var values []string
	for _, offerFacts := range derived.Offers {
		values = append(values, fmt.Sprint(getValue(&model.Offer{Facts: offerFacts}, derived.Nutrition)))
	}

	return strings.Join(values, " ")
}

func TestProteinTotals(t *testing.T) {
	for _, test := range []struct{ title, variants, description, expected string }{
		{"Heron Whey", "30 servings,60 servings", "25 g protein per serving", "750 1500"},
		{"Heron Whey", "", "<p>Each serving provides 22 grams of protein.</p><p>20 servings per container</p>", "440"},
		{"Heron Whey, 24g Protein, 30 Servings", "", "", "720"},
		{"Heron Whey", "30 servings", "24 g protein per scoop", "720"},
		{"Heron Whey", "30 servings", "<p>Serving size: 2 scoops</p><p>24 g protein per scoop</p>", "1440"},
		{"Heron Whey", "30 servings", "Mix 2 scoops with water. 24 g protein per scoop.", "0"},
		{"Heron Whey", "30 Portionen", "23 g Eiweiß pro Portion", "690"},
		{"Heron Whey", "1 kg,10 servings", "24 g protein per 30 g serving", "800 240"},
		{"Heron Whey", "30 servings", "Up to 25 g protein per serving", "0"},
		{"Heron Whey", "30 servings", "Up to a massive 25 g protein per serving", "0"},
		{"Heron Whey", "30 servings", "Jusqu'à 25 g de protéines par portion", "0"},
		{"Heron Whey", "30 servings", "Fino a 25 g di proteine per porzione", "0"},
		{"Heron Whey", "30 servings", "20-25 g protein per serving", "0"},
		{"Heron Whey", "30 servings", "25 g protein per serving. Vegan version: 20 g protein per serving.", "0"},
		{"Heron Whey", "30 servings", "32 g protein per serving with 250 ml milk", "0"},
		{"Heron Whey 500 g", "60 servings", "25 g protein per serving", "0"},
		{"Heron Whey Protein 30 g", "", "", "0"},
		{"Heron Protein Bar", "12 bars", "20 g protein per bar", "240"},
		{"Heron Protein Bar", "12 x 60 g", "20 g protein per bar", "240"},
		{"Heron Protein Bar", "12 bars 720 g", "20 g protein per bar", "240"},
		{"Heron Protein Bar 720 g", "", "20 g protein per bar", "0"},
		{"Heron Protein Bar 60 g", "Single,Box of 12", "20 g protein per bar", "20 240"},
		{"Heron Protein Bar 60 g", "", "20 g protein per bar", "20"},
		{"Heron Protein Bar, 21g Protein", "12 bars", "", "252"},
		{"Heron Protein Bar", "Mocha / 1 Bar,Single / Mint,12 Box / Mint", "Packed with 20 g of protein.", "20 20 240"},
		{"Heron Protein Bar", "", "Packed with 20 g of protein.", "0"},
		{"Heron Whey", "30 servings", "It gives you 24 g of protein.", "720"},
		{"Heron Whey", "30 servings", "You get 24 g of protein, or 18 g of protein if it is vegan.", "0"},
		{"Heron Eiweiß 500 g", "", "Aroma, Erbsen-Eiweiß (4%), Salz", "0"},
		{"Heron Gainer", "30 servings", "40 g protein na 100 g", "0"},
		{"Heron Protein Shake", "8 x 330 ml", "30 g protein per bottle", "240"},
		{"Heron Protein Cookie", "12 cookies", "8 g protein per serving", "0"},
		{"Heron Whey 1 kg", "Chocolate,Vanilla,Banana", buildTable("Vanilla", 80) + buildTable("Chocolate flavor", 72), "720 800 0"},
		{"Heron Whey 1 kg", "Schoko,Erdbeere", buildTable("Nährwerte Schokolade", 70) + buildTable("Nährwerte Erdbeere", 78), "700 780"},
		{"Heron Whey Vanilla 1 kg", "", buildTable("Vanilla", 80) + buildTable("Chocolate", 72), "800"},
		{"Heron Whey 1 kg", "", buildTable("Vanilla", 80) + buildTable("Chocolate", 72), "0"},
		{"Heron Whey 1 kg", "Chocolate,Vanilla", "<p>Chocolate</p><p>Vanilla</p>" + buildTable("", 72) + buildTable("", 80), "0 0"},
		{"Heron Whey 1 kg", "Chocolate,Vanilla", buildTable("", 72) + buildTable("Chocolate", 80) + buildTable("Vanilla", 76), "0 0"},
		{"Heron Whey 1 kg", "Chocolate,Vanilla", buildTable("Nutrition", 75), "750 750"},
	} {
		got := formatOfferValues(test.title, test.variants, test.description, (*model.Offer).ProteinGrams)
		if got != test.expected {
			t.Errorf("%s [%s] %q: got %s g of protein, expected %s", test.title, test.variants, test.description, got, test.expected)
		}
	}
}

func TestCreatineTotals(t *testing.T) {
	for _, test := range []struct{ title, variants, description, expected string }{
		{"Heron Creatine Monohydrate", "Unflavored / 500 g,Lemon / 500 g,Solar Storm / 500 g,1 kg", "", "500 0 0 1000"},
		{"Heron Creatina monohidrato en polvo 300 g", "", "", "300"},
		{"Heron Creatine 300 g", "", "100% pure creatine monohydrate. Mix with dextrose after training.", "300"},
		{"Heron Creatine 300 g", "", "", "0"},
		{"Heron Creatine HCl 100 g", "", "", "0"},
		{"Heron Creatine Monohydrate 1 kg", "", "Ingredients: dextrose, creatine monohydrate", "0"},
		{"Heron Creatine Monohydrate + Taurine 300 g", "", "", "0"},
		{"Heron Creatine Monohydrate Gummies 200 g", "", "", "0"},
		{"Heron Creatine Monohydrate 500 g + free shaker", "", "", "500"},
		{"Heron Creatine Monohydrate 1 kg", "", "<p>Serving size 50 g</p><p>Carbohydrate 42 g</p><p>Creatine Monohydrate 5 g</p>", "100"},
		{"Heron Lemon Creatine 310 g", "", "<p>Serving Size 1 Scoop (6.2g)</p><p>Creatine Monohydrate 5,000 mg *</p>", "250"},
		{"Heron Kreatin 340 g", "", "<p>pro Portion (3,4 g)</p><p>Kreatin-Monohydrat 3,4 g</p><p>davon Kreatin 3 g</p>", "340"},
		{"Heron Kreatin 340 g", "", "3 g Kreatin pro Portion (3,4 g)", "340"},
		{"Heron Creatine", "50 servings", "3 g of creatine per serving", "150"},
		{"Heron Creatine", "120 capsules", "<p>Serving Size: 4 Capsules</p><p>Creatine Monohydrate 3000 mg</p>", "90"},
		{"Heron Creatine 750 mg", "120 capsules", "", "90"},
		{"Heron Creatine 1000 mg, 120 capsules", "", "<p>Creatine 1000 mg, 120 capsules</p>", "120"},
		{"Heron Creatine 3000 mg", "120 capsules", "", "0"},
		{"Heron Creatine", "50 servings", "<p>Per serving</p><p>Creatine monohydrate 3 g</p><p>Creatine HCl 1 g</p>", "0"},
		{"Heron Whey", "30 servings", "3 g of creatine per serving", "0"},
	} {
		got := formatOfferValues(test.title, test.variants, test.description, func(offer *model.Offer, _ *model.Nutrition) float64 {
			return offer.Facts.CreatineTotalG
		})
		if got != test.expected {
			t.Errorf("%s [%s] %q: got %s g of creatine, expected %s", test.title, test.variants, test.description, got, test.expected)
		}
	}
}

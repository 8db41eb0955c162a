package quantity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

// assertProducts checks lines of the form "title | variant; variant | description => quantity/servings; quantity/servings".
func assertProducts(t *testing.T, table string) {
	t.Helper()

	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, expected, _ := strings.Cut(strings.TrimSpace(line), " => ")
		fields := strings.Split(text+"||", "|")
		product := newProduct(fields[0], fields[2], strings.Split(strings.TrimSpace(fields[1]), "; ")...)

		var got []string
		for _, result := range quantity.ParseProduct(product) {
			got = append(got, fmt.Sprintf("%s/%d", formatResult(result), result.Servings))
		}

		if strings.Join(got, "; ") != expected {
			t.Errorf("%s: got %s, expected %s", text, strings.Join(got, "; "), expected)
		}
	}
}

func TestServings(t *testing.T) {
	assertProducts(t, `
		Pump 30 servings => none/30
		Whey 900g (30 Servings) => 900 g/30
		Whey 30-Serving Tub 2 lb => 907.185 g/30
		Whey 80 - 33 servings - 1 kg => 1000 g/33
		Whey 900 g x 30 servings => 900 g/30
		Creatine 5g, 100 servings, 500g => 500 g/100
		Kreatin 500g (147 Portionen à 3,4 g) => 500 g/147
		Creatine 300g (60 x 5g servings) => 300 g/60
		Booster 40 Portionen => none/40
		BCAA 6000 30 svs => none/30
		Pre-entreno 25 servicios => none/25
		Kreatin 300 Gr 60 Servis => 300 g/60
		Pre-Workout 40/20 Servings => none/0
		Pre-Workout 20-40 Servings 400 g => 400 g/0
		Pre-Workout 2 x 30 servings => none/60
		Pre-Workout 30 servings (Pack of 2) => none/60
		Creatine 2 x 300 g (60 servings) => 600 g/0
		Coffee, 10 single serve pods => 10 count/0
		Whey, 24 g protein per serving => none/0
		Creatine | Lime / 30 SERV; Lime / 60 SERV => none/30; none/60
		Creatine | 300 g (60 servings); 500 g => 300 g/60; 500 g/0
		Creatine 300 g 60 servings | Lime; 300 g; 1 kg; Pack of 2; Sample => 300 g/60; 300 g/60; 1000 g/0; 600 g/120; none/0
		Creatine 300 g | 60 servings; 120 servings => none/60; none/120
		Creatine 300 g | Lime / 60 servings; Plain / 60 servings => 300 g/60; 300 g/60
		Creatine 60 servings | Lime=20; Mega=60 => none/60; none/0`)
}

func TestServingsUnderALabel(t *testing.T) {
	withOption := model.Product{Title: "Pump", Options: []string{"Servings"}, Variants: []model.Variant{{Name: "25"}}}
	withAttributes := model.Product{
		Title:      "Whey 1 kg",
		Attributes: []model.Attribute{{Name: "Servings per container", Value: "25"}, {Name: "Serving size", Value: "40"}},
		Variants:   []model.Variant{{}},
	}

	productsBySource := map[model.FactSource]*model.Product{model.SourceVariant: &withOption, model.SourceAttribute: &withAttributes}

	for expectedSource, product := range productsBySource {
		result := quantity.ParseProduct(product)[0]
		if result.Servings != 25 || result.ServingsSource != expectedSource {
			t.Errorf("%s: got %d servings from %q, expected 25 from %q", product.Title, result.Servings, result.ServingsSource, expectedSource)
		}
	}
}

func TestDescriptionStatesQuantity(t *testing.T) {
	assertProducts(t, `
		Kenya Nyeri || <p>Net weight: 250 g</p> => 250 g/0
		Kenya Nyeri || <p>Juicy. Net Wt. 12 oz (340 g)</p> => 340 g/0
		Kenya Nyeri || <p>Each bag contains 12 oz of coffee.</p> => 340.194 g/0
		Kenya Nyeri || <p>Sold in 250g bags.</p> => 250 g/0
		Kenya Nyeri || <p>Roast: light</p><p>Size: 250g</p> => 250 g/0
		Kenya Nyeri || <p>Tasting notes: plum</p><p>250g</p> => 250 g/0
		Kenya Nyeri || <p>A lively washed coffee. 12 oz bag.</p> => 340.194 g/0
		Kenya Nyeri || <p>Our coffee is roasted to order and comes in a 1kg bag.</p> => 1000 g/0
		Bergkräuter || <p><b>Inhalt:</b> 500 g (3,98 € / 100 g)</p> => 500 g/0
		Miel || <table><tr><td>Poids net</td><td>250 g</td></tr></table> => 250 g/0
		Miel || <dl><dt>Contenido neto</dt><dd>500 g</dd></dl> => 500 g/0
		Bal || <p>Net Ağırlık: 460 gr</p> => 460 g/0
		Protein Bar 18U || <p>Contenido: caja con 18 barritas de 50 g</p> => 900 g/0
		Protein Bar 6U || <p>Contenido: caja con 12 barritas de 50 g</p> => 6 count/0
		Sencha Tea || <p>Contents: 20 tea bags x 2 g</p> => 40 g/0
		Sencha Tea || <p>Each box contains 15 pyramid tea bags.</p> => 15 count/0
		Protein Bar || <p>Each box contains 12 x 60g bars.</p> => 720 g/0
		Zinc Capsules || <li>120 capsules per bottle</li><li>Take 2 capsules daily</li> => 120 count/0
		Nettle Root || <p>Each bottle holds 90 easy-to-swallow capsules.</p> => 90 count/0
		Beet Powder || <p>There are 40 servings in each 8 oz tub.</p> => 226.796 g/40
		Vitamin Gummies || <li>90 Vitamin D3 Gummies Per Bottle</li> => 90 count/0
		Glycine Powder || <li>1 lb (454 g) of glycine per container</li><li>3 g per serving</li> => 454 g/0
		Blend 3 for 2 || <p>This offer includes three 250 g bags.</p> => 750 g/0
		Kenya Nyeri | Whole=12; Ground=12 | <p>Net weight: 250 g</p> => 250 g/0; 250 g/0
		Zinc Capsules | 15 mg=10; 30 mg=13 | <p>120 capsules per bottle</p> => 120 count/0; 120 count/0
		Kenya Nyeri 1 kg || <p>Net weight: 250 g</p> => 1000 g/0`)
}

func TestDescriptionStatesNoQuantity(t *testing.T) {
	assertProducts(t, `
		Kenya Coffee || <p>Use 60 g of coffee per 1 l of water.</p> => none/0
		Kenya Coffee || <h3>Brew recipe</h3><p>Weight: 36 g</p><p>250 ml</p> => none/0
		Kenya Coffee || <p>Free shipping on orders of 2 kg.</p><p>Shipping weight: 300 g</p> => none/0
		Kenya Coffee || <p>The farm packs its harvest in 60 kg bags.</p> => none/0
		Kenya Coffee || <p>Available in 250 g and 1 kg bags.</p> => none/0
		Kenya Coffee || <p>Size: 250 g or 1 kg</p> => none/0
		Kenya Coffee || <p>250 g bag: £9</p><p>1 kg bag: £30</p> => none/0
		Whey || <p>Serving size: 30 g</p><p>Protein content: 24 g</p> => none/0
		Whey || <p>Each scoop contains 250 g</p><p>Mix with 300 ml</p> => none/0
		Whey || <table><tr><td>Nutrition</td><td>100 g</td></tr></table><p>Inhalt pro Portion: 30 g</p> => none/0
		Whey || <p>Each tub contains 750 g of protein.</p> => none/0
		Energy Drink || <p>Each can contains 3 g of taurine. 27 g of sugar per can.</p> => none/0
		Cold Brew || <p>A case of 12 cans.</p><p>Each can contains 250 ml.</p> => none/0
		Zinc Capsules || <p>60/120 capsules per bottle</p> => none/0
		Gift Box || <p>Coffee, 250 g per bag</p><p>Nuts (50 g)</p> => none/0
		Heron One || <p>Net weight: 310 g</p><p>Battery: 30 hours</p> => none/0
		Heron One || <p>Weight: 310 g</p> => none/0
		Coffee Grinder || <p>Net weight: 600 g</p> => none/0
		Kenya Coffee | Bag=12; Sack=40 | <p>Net weight: 250 g</p> => none/0; none/0
		Kenya Coffee | Filter; 1 kg | <p>Net weight: 250 g</p> => none/0; 1000 g/0
		Protein Crisps 19g || <p>Every bag has 19 g of protein.</p> => none/0
		Protein Crisps 30g || <p>Every bag has 19 g of protein.</p> => 30 g/0`)
}

func TestDescriptionStatesServings(t *testing.T) {
	assertProducts(t, `
		Whey 900 g || <p>Servings per container: 30</p> => 900 g/30
		Whey 900 g || <p>Serving Size: 1 scoop (30 g) Servings Per Container: about 30</p> => 900 g/30
		Whey 900 g || <p>Portionen pro Packung: 30</p> => 900 g/30
		Whey 900 g | Vanilla=20; Plain=20 | <p>30 servings per tub. Take 2 servings daily.</p> => 900 g/30; 900 g/30
		Zinc || <p>120 capsules for 60 servings</p> => 120 count/60
		Whey | 1 kg; 2 kg | <p>Servings per container: 30</p> => 1000 g/0; 2000 g/0
		Whey 1 kg || <p>The 2 kg bag gives 66 servings.</p> => 1000 g/0
		Whey 1 kg || <p>33 servings (1 kg), 66 servings (2 kg)</p> => 1000 g/0
		Whey Sample 30 g || <p>Servings per container: 30</p> => 30 g/0
		Whey 2 x 900 g || <p>Servings per container: 30</p> => 1800 g/0
		Greens 200 g || <p>Each scoop equals 10 servings of vegetables.</p> => 200 g/0`)
}

func FuzzDescription(f *testing.F) {
	f.Add("Whey", "<p>Net wt. 1 lb (454 g)</p><li>Servings per container: ~15</li>")
	f.Add("Tea 3 for 2", "Inhalt\n2 x (6+2) Beutel à 2 g\neach box contains 20/40 tablets")

	f.Fuzz(func(t *testing.T, title, description string) {
		assertValidResult(t, quantity.ParseProduct(newProduct(title, description, ""))[0])
	})
}

package quantity_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

func formatResult(result quantity.Result) string {
	if !result.IsKnown() {
		return "none"
	}

	return fmt.Sprintf("%g %s", result.Amount, result.Unit)
}

// assertQuantities checks lines of the form "title | variant => quantity", in which the variant is optional.
func assertQuantities(t *testing.T, table string) {
	t.Helper()

	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, expected, _ := strings.Cut(strings.TrimSpace(line), " => ")
		title, variant, _ := strings.Cut(text, " | ")

		got := formatResult(quantity.Parse(title, variant))
		if got != expected {
			t.Errorf("%s: got %s, expected %s", text, got, expected)
		}
	}
}

func TestUnitsAndNumbers(t *testing.T) {
	assertQuantities(t, `
		House Blend 250g => 250 g
		HOUSE BLEND 250G => 250 g
		House Blend (250 gms) => 250 g
		House Blend-250gm => 250 g
		Espresso250g => 250 g
		Whey 2.27 kg => 2270 g
		Whey 2,27kg => 2270 g
		Whey 1.000 g => 1000 g
		Whey 1,000g => 1000 g
		Whey 1.000 kg => 1000 g
		Whey 1,500 kg => 1500 g
		Whey 0.750 kg => 750 g
		Whey 1 000 g => 1000 g
		Whey 1'000 g => 1000 g
		Whey 2.270,5 g => 2270.5 g
		Safran 0,500 g => 0.5 g
		Safran .5 g => 0.5 g
		Omega 3 250 g => 250 g
		Beans 12 oz => 340.194 g
		Beans 12-ounce bag => 340.194 g
		Beans 12oz. Bag => 340.194 g
		Beans 5lb => 2267.962 g
		Beans 1 lb 4 oz => 566.99 g
		Beans 1 lb 16 oz => 453.592 g
		Beans 1/2 lb => 226.796 g
		Beans ½ kg => 500 g
		Beans 1½ kg => 1500 g
		Beans 1 1/2 lbs => 680.389 g
		Beans 2-1/2 lb. => 1133.981 g
		Beans half pound => 226.796 g
		Beans, half a kilo => 500 g
		Syrup 12 fl oz => 354.882 ml
		Syrup 12 fl. oz. => 354.882 ml
		Syrup 12floz => 354.882 ml
		Syrup 12 oz => none
		Paint 1 gal. => 3785.412 ml
		Wine 75 cl => 750 ml
		Milk 1L => 1000 ml
		Olive oil 0,5 l => 500 ml
		Olive oil 500ml glass bottle => 500 ml
		Blend No. 5 - 250g => 250 g
		Lot 12 - 250g => 250 g
		Harvest 2024-250g => 250 g
		Dark 70% 100 g => 100 g
		Tonic water 200 ml can => 200 ml
		Comté aged 18 months 200 g => 200 g
		Beans 250-gms => 250 g
		Whey Pro 900g => 900 g
		Whey Protein 30g => 30 g
		500g Protein Powder => 500 g
		Beans 0 g => none
		Beans 1.2.3 kg => none
		Beans 99999999999999999999 g => none`)
}

func TestEquivalentSizesAreReconciled(t *testing.T) {
	assertQuantities(t, `
		Whey 2 lb (907 g) => 907 g
		Whey 907g / 2lbs => 907 g
		Beans 8oz / 250g => 250 g
		Beans 1kg (1000g) => 1000 g
		Cold brew 12 oz (355 ml) => 355 ml
		Ice cream 500 ml (420 g) => 500 ml
		Beans 1kg (4 x 250g) => 1000 g
		Beans 2 x 12oz (340g) => 680 g
		Beans 500g (250g, pack of 2) => 500 g
		Bars 12 x 60 g (720 g) => 720 g
		Beans 250g/500g => none
		Beans 250g, 500g or 1kg => none
		Beans 250/500 g => none
		Beans 250-500g => none
		Beans 250 - 500 g => none
		Beans 250g - 1kg => none
		Beans 12/16 oz => none
		Beans 1 to 2 kg => none
		Beans 12 oz / 5 lb => none`)
}

func TestMultipacks(t *testing.T) {
	assertQuantities(t, `
		Beans 2 x 250 g => 500 g
		Beans 2×250g => 500 g
		Beans 2X250G => 500 g
		Beans 2*250g => 500 g
		Beans 250g x 2 => 500 g
		Beans 250gx2 => 500 g
		Beans 250g (x3) => 750 g
		Beans 250g bag x 3 => 750 g
		3x House Blend 250g => 750 g
		Water 2 x 6 x 330 ml => 3960 ml
		Beans 250g (Pack of 3) => 750 g
		Beans 250g, pack of two => 500 g
		Beans 250g 3-Pack => 750 g
		Beans 250g 3pk => 750 g
		Beans 250g Twin Pack => 500 g
		Beans pack of 2 x 250g => 500 g
		Beans, 2 bags 250g => 500 g
		Bars 12 x 60g, pack of 2 => 1440 g
		Bars 12 x 60g (Pack of 12) => 720 g
		Tonic 24 cans 200ml => 4800 ml
		Tonic 6 bottles of 1 l => 6000 ml
		Snack 6 pcs, 40 g each => 240 g
		Snack 6 pcs 300 g => 300 g
		Snack 300 g 6 pcs => none
		Snack 6 pcs, total 300 g => 300 g
		Protein bar 60g, box of 12 => 720 g
		Protein bars, box of 12, 720g => 720 g
		Pralines, box of 12, 150g => none
		Paint Cover 2X 12 oz => none
		Sampler 3 x 100g => 300 g
		Beans 500g + 100g free => 600 g
		Whey 1kg + free shaker => 1000 g
		Whey 1kg with shaker => 1000 g
		Vitamin D3 + K2 drops 50 ml => 50 ml
		Whey 1kg + Creatine 250g => none
		Whey 1kg + Creatine => none
		Beans 250g + 250g => none
		Starter bundle 250g => none
		Tasting trio 100g => none`)
}

func TestCounts(t *testing.T) {
	assertQuantities(t, `
		Magnesium 120 capsules => 120 count
		Magnesium 400 mg, 90 vegan capsules => 90 count
		Magnesium 500mg x 60 tablets => 60 count
		Fish oil 1 g, 90 softgels => 90 count
		Fish oil 1g x 90 softgels => 90 count
		Omega 3 capsules => none
		Omega-3 softgels, 60 count => 60 count
		Vitamin B12 tablets => none
		Vitamin C 1000 tablets => none
		Zinc 2 x 60 tablets => 120 count
		Zinc 60 tablets x 2 => 120 count
		Zinc 60 tablets (pack of 3) => 180 count
		Toffee (pack of 3) (45 pcs) => none
		Zinc, 3 bottles of 60 tablets => 180 count
		Screws 1 lb. (300-pack) => none
		Zinc 60/120 tablets => none
		Zinc 90 capsules (54 g) => 90 count
		Earl Grey 20 tea bags => 20 count
		Earl Grey 20 tea bags 40g => 40 g
		Earl Grey 25 tea bags, 2 g => 50 g
		Earl Grey pack of 15 pyramid tea bags => 15 count
		Lungo 10 capsules 55g => 55 g
		Lungo 10 Nespresso compatible pods => 10 count
		Lungo 24 K-Cups => 24 count
		Drip bags, pack of 10, 120g => 120 g
		5 drip bags 12g => 60 g
		Electrolytes 10 sachets 30g => none
		12 bars 60g => 720 g
		6 bars 240g => 240 g
		V60 filters 100 pcs => 100 count
		Paper size 4 filters => none
		V60 02 filters => none
		Socks 3-pack => 3 count
		Mugs 350ml, set of 2 => 2 count
		Eggs, one dozen => 12 count
		Whey 30 servings => none
		Whey 900g (30 servings) => 900 g
		Moka 6 cups => none
		Tool kit 12 pcs => none
		3-piece suit => none
		18ct gold bracelet => none
		400 thread count sheet => none
		Tab 10 tablet => none
		Camera 3x zoom => none
		Blend x 3 => none`)
}

func TestLanguages(t *testing.T) {
	assertQuantities(t, `
		Eiweißpulver Vanille 1.000 Gramm => 1000 g
		Mate 0,33 l 12er Pack => 3960 ml
		Proteinriegel 45 g, 24er-Box => 1080 g
		Barrita de avena 12 unds => 12 count
		Kaffee 250 g Doppelpack => 500 g
		Saft 6 Flaschen à 0,75 l => 4500 ml
		Tee 20 Beutel je 1,75 g => 35 g
		Kamille 20 Teebeutel (30 g) => 30 g
		Magnesium 180 Kapseln => 180 count
		Filter 100 Stück => 100 count
		Kaffee 250 g (3,96 € / 100 g) => 250 g
		Kaffee 500g Dose => 500 g
		Entkalker für Kaffeemaschinen 500 ml => 500 ml
		Edelstahl Wasserkocher 1,7 l => none
		Kaffeebecher 350 ml => none
		Waschmaschine 8 kg => none
		Riegel mit 20 g Eiweiß => none
		Café moulu 250 grammes, lot de 3 => 750 g
		Jus 6 bouteilles de 25 cl => 1500 ml
		Spiruline 120 gélules => 120 count
		Barre 20 g de protéines => none
		Théière en fonte 0,8 L => none
		Café en grano 1 kilo, pack de 2 => 2000 g
		Leche 6 botellas de 1,5 litros => 9000 ml
		Té verde 25 bolsitas => 25 count
		Jamón medio kilo => 500 g
		Taza 300 ml => none
		Caffè macinato 250 grammi confezione da 4 x 250 g => 1000 g
		Caffè 150 cialde => 150 count
		Birra 6 bottiglie da 33 cl => 1980 ml
		Integratore 60 compresse => 60 count
		Borraccia 500 ml => none
		Koffiebonen 500 gram, set van 2 => 1000 g
		Sap 6 flessen van 1 liter => 6000 ml
		Thee 20 zakjes => 20 count
		Koffiepads 36 stuks => 36 count
		Drinkfles 750 ml => none
		Türk Kahvesi 100 gr => 100 g
		TÜRK KAHVESİ 250 GR 2 ADET => 500 g
		Filtre Kahve 250 g 3'lü Paket => 750 g
		Türk Kahvesi 8'li Paket 56 g => none
		Türk Kahvesi 50 g 8'li Paket => 400 g
		Protein Bar 12'li Paket 40 g => 480 g
		Protein Bar 18U => 18 count
		Wall Rack 18U => none
		Süt 1 lt 12'li => 12000 ml
		Çay yarım kilo => 500 g
		Omega 3 60 Kapsül => 60 count
		Protein Tozu 2.300 Gr => 2300 g
		Çelik Termos 500 ml => none`)
}

func TestNonContentMeasurementsAreIgnored(t *testing.T) {
	assertQuantities(t, `
		Bar with 20g protein => none
		Bar 60g, 20g protein => 60 g
		Whey 1kg, 24 g of protein per serving => 1000 g
		Creatine 5 g per serving => none
		Creatine 5g/serving, 300g => 300 g
		Bar, protein: 20g => none
		Melatonin 5 mg => none
		Drops 250mg/5ml => none
		Router 5G => none
		iPhone 3G => none
		iphone 3g => none
		Galaxy A54 5g 128gb => none
		Pixel 7 | 5g => none
		2.4g wireless keyboard => none
		Saffron 5g => 5 g
		Galaxy Chocolate 42g => 42 g
		Shaker Whey 700 ml => none
		Mug - House Blend Edition 350 ml => none
		Taza de chocolate 300 ml => none
		Mug Cake Mix 500 g => 500 g
		Cold brew 750 ml with mug => 750 ml
		Latte Glass 300 ml => none
		Olive Oil Glass Bottle 500 ml => 500 ml
		Pesto im Glas 190 ml => 190 ml
		Matchaschale 400 ml => none
		Kahve Kupası 300 ml => none
		Phone 4G 128G => none
		Wireless 2.4G receiver => none
		Fryer AF300G => none
		Lamp XR-200G => none
		Jeans 32W 34L => none
		Hoodie 400g => none
		Paper 80 g/m2 => none
		Board 30 x 40 cm => none
		Enamel mug 350ml => none
		Travel mug 12 oz => none
		Protein shaker 700 ml => none
		French press 600 ml => none
		French Press Blend 12 oz => 340.194 g
		Coffee for French press 250 g => 250 g
		Steel water bottle 750ml => none
		Air fryer 7.6L => none
		Kitchen scale 5kg => none
		Whey shaker 700 ml => none
		Soap dispenser 300 ml => none
		Dumbbell 10 kg => none
		Shelf, holds up to 20 kg => none
		Hook 50 lb. capacity => none
		Backpack 30 l => none
		14-Gal. Wet/Dry Vacuum => none
		Vacuum packed dates 500 g => 500 g
		20 oz. Brick Hammer => none
		100 lb. Drywall Anchors (2-Pack) => 2 count
		Grinder cleaner 430 g => 430 g
		Peanut butter cups 12 oz => 340.194 g
		Collar for dogs 10-25 kg => none
		Cheese per 100 g => none`)
}

func TestVariants(t *testing.T) {
	assertQuantities(t, `
		Beans 250g | 1kg / Whole bean => 1000 g
		Beans 250g/500g | 500g => 500 g
		Beans 250g | French Press => 250 g
		Beans | 12 oz / French Press => 340.194 g
		Beans | V60 / 250g => 250 g
		Beans | Box of 150g - ₹595/- => 150 g
		Beans 250g | Pack of 3 => 750 g
		Beans 250g | 2 bags => 500 g
		Beans 250g | x2 => 500 g
		Beans 250g | 3x => 750 g
		Beans 250g | 2 x 250g => 500 g
		Beans 2 x 250g | 250g => 500 g
		Beans 2 x 250g | Pack of 2 => 500 g
		Beans (pack of 2) | 250g => none
		Cold brew (pack of 6) | 250ml => 1500 ml
		Protein bars, 12 pack | 60g => 720 g
		Beans | 250g / Pack of 2 => 500 g
		Bar 60g | Box of 12 => 720 g
		Bar 60g | 12 Stück => 720 g
		Bar 60g | Single => 60 g
		Bar 12 x 60g | Single => 60 g
		Bar 12 x 60g | 6 bars => 360 g
		Bar 12 x 60g | 2 boxes => 1440 g
		Tonic 12 x 330ml | 24 pack => 7920 ml
		Zinc 60 capsules | 3 bottles => 180 count
		Zinc 60 capsules | 120 capsules => 120 count
		Sencha 100g | 20 tea bags => 20 count
		Whey 1kg | Sample => none
		Beans 250g/500g | Pack of 2 => none
		Mug | 12 oz => none
		Mug 350ml | Set of 4 => 4 count
		Subscription | 250g / Every 2 weeks => 250 g
		Subscription | 250g / 6 months => none
		Subscription, 12 deliveries | 250g => none
		Workshop | 1st March 2025 => none
		Shirt | 2XL => none`)
}

func TestOptionNamesAndAttributes(t *testing.T) {
	withOption := func(title, option, value string) model.Product {
		return model.Product{Title: title, Options: strings.Split(option, " / "), Variants: []model.Variant{{Name: value}}}
	}

	withAttributes := func(title string, pairs ...string) model.Product {
		product := model.Product{Title: title, Variants: []model.Variant{{}}}
		for i := 0; i < len(pairs); i += 2 {
			product.Attributes = append(product.Attributes, model.Attribute{Name: pairs[i], Value: pairs[i+1]})
		}

		return product
	}

	equipment := withOption("Stagg EKG", "Size", "0.9 l")
	equipment.Categories = []string{"Brewing Equipment"}

	cans := withOption("Storm Energy", "Size / Serving Size / Flavor", "12 Pack / 16oz / Mango")
	cans.Categories = []string{"Energy Drink"}

	for _, test := range []struct {
		product  model.Product
		expected string
	}{
		{cans, "5678.118 ml from variant"},
		{withOption("Storm Energy Drink", "Size / Serving Size", "6 Pack / 25 g"), "6 count from variant"},
		{withOption("Plant Protein", "Flavor / Size", "Mango / 2 Boxes (1 kg)"), "none from "},
		{withOption("Beans", "Weight (g)", "250"), "250 g from variant"},
		{withOption("Beans 250g", "Quantity", "3"), "750 g from title and variant"},
		{withOption("Beans 250g", "Weight", "500"), "none from "},
		{withOption("Shoes", "Size", "42"), "none from "},
		{withOption("Beans", "Installments / Size", "6 / 250g"), "none from "},
		{withOption("Duo", "First / Second", "250g / 250g"), "none from "},
		{withOption("Whey", "Size / Free gift", "1kg / Creatine 100g"), "1000 g from variant"},
		{withOption("Cooler", "Capacity", "20 l"), "none from "},
		{withOption("Logo collection", "Item", "Mug 350 ml"), "none from "},
		{withOption("Club", "Size / Frequency", "250g / 2 weeks"), "250 g from variant"},
		{equipment, "none from "},
		{withOption("Sledge Hammer", "Size / Grind", "12 oz / Coarse"), "340.194 g from variant"},
		{withOption("Zinc Capsules", "Size", "120"), "120 count from variant"},
		{withOption("Whey 2 lb", "Package weight", "1 kg"), "1000 g from variant"},
		{withAttributes("Beans", "Package weight", "300 g"), "none from "},
		{withAttributes("Heron One", "Impedance", "32 Ohm", "Weight", "310 g"), "none from "},
		{withAttributes("Beans", "Net weight", "250 g"), "250 g from attribute"},
		{withAttributes("Kaffee", "Versandgewicht", "0,3 kg", "Inhalt", "0,25 kg"), "250 g from attribute"},
		{withAttributes("Beans", "Weight", "0.3 kg", "Net weight", "250 g"), "250 g from attribute"},
		{withAttributes("Beans 500g", "Weight", "0.6 kg"), "500 g from title"},
		{withAttributes("Beans", "Shipping weight", "300 g"), "none from "},
		{withAttributes("Whey", "Serving size", "30 g"), "none from "},
		{withAttributes("Whey", "Protein content", "24 g"), "none from "},
		{withAttributes("Beans", "Size", "250g, 500g"), "none from "},
		{withAttributes("Stool", "Weight", "4 kg", "Material", "Oak"), "none from "},
	} {
		result := quantity.ParseProduct(&test.product)[0]

		got := formatResult(result) + " from " + string(result.Source)
		if got != test.expected {
			t.Errorf("%+v: got %s, expected %s", test.product, got, test.expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Beans 2 x 1 1/2 lb (680 g) pack of 3", "12'li / 250gx2")
	f.Add("½ fl. oz - 1.000,5 g", "x3")

	f.Fuzz(func(t *testing.T, title, variant string) {
		assertValidResult(t, quantity.Parse(title, variant))
	})
}

func assertValidResult(t *testing.T, result quantity.Result) {
	t.Helper()

	isFinite := !math.IsNaN(result.Amount) && !math.IsInf(result.Amount, 0)
	hasValidServings := result.Servings >= 0 && (result.Servings > 0) == (result.ServingsSource != "")

	if !isFinite || result.Amount < 0 || result.IsKnown() != (result.Unit != "") || !hasValidServings {
		t.Errorf("invalid result %+v", result)
	}
}

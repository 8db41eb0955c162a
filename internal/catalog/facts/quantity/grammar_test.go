package quantity_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/quantity"
	"github.com/shopwren/shopwren/internal/model"
)

func TestContainersSumsAndNestedPacks(t *testing.T) {
	assertQuantities(t, `
		Whey 44 sachets x 31 g => 1364 g
		Assam 15 2g teabags => 30 g
		Ihlamur 40 g (20 zarf x 2 g) => 40 g
		Oat Bar 16 Box => 16 count
		Electrolyte Powder, 8 oz sticks, 16 count => 16 count
		Multi, 30 Pill Packs => 30 count
		Burner 60 Liqui Caps => 60 count
		4Pack Nutrition Whey 900 g => 900 g
		4PAK Whey 900 g => 900 g
		4Pack Cola 330 ml => 1320 ml
		4 pak melk 1 l => 4000 ml
		Oat Bar 16/Box => 16 count
		Whey 80 2 kg Cookies and Cream => 2000 g
		Whey Protein 27g - 1 kg => 1000 g
		Whey Powder - 28g of Whey Isolate => none
		Kräutertee 20 Btl. à 2 g => 40 g
		Collagen 10 Oral Ampoules 25 ml => 250 ml
		Carnitine 2000 Liquid Shots | 500 ml => 500 ml
		Carnitine 2000, 16 oz => none
		Taurine150 capsules => 150 count
		Lutein 20MG-90 Softgels => 90 count
		Zinc 25 mg 100s => 100 count
		Zinc 60 chew => 60 count
		Magnesium Twin Pack => none
		720 Labs Multi Gummies Lime 90 Gummies => 90 count
		Oat Bar | 16xBox / Cocoa => 16 count
		Oat Bar 50 g | 16xPack => 800 g
		Electrolytes | 8xSachets => 8 count
		Skins for 8 Xbox => none
		Mint Tea 25 Bags x4 (4x Packages) => 100 count
		Mint Tea 25 Bags x4 - Value Offer => 100 count
		Zinc 60 Tablets x2 (Best Seller) => 120 count
		Cafea 200 grame => 200 g
		Multivitamin (30 / 60 Tablets) => none
		Espresso Beans 250 g, 3 Bags (Best Value) => 750 g
		Pea Protein, 2 Boxes (1 kg) => none
		Espresso Beans, 3 Bags (750 g) => none
		Espresso Beans, 3 Bags (250 g each) => 750 g
		Pea Protein 500 g, 2 Boxes (1 kg) => 1000 g
		Pure Glutamine.-300G.-60Serv => 300 g
		Daily Zinc-30Serv.-60Tabs => 60 count
		Almonds 6 - 4 oz bags => 680.389 g
		Steaks hachés x10 - 1 kg => 1000 g
		Dragées x6 paquets - 270g => 270 g
		Gnocchi 2x300g + 300g offerts => 900 g
		Gnocchi 2x300g + 1 offert => none
		Cidre 2% vol. 6x25cl => 1500 ml
		Compote nature4x100g => 400 g
		Infusion verveine 30g - x20 => 30 g
		Whey Powder 2 Pack => none
		Houmous 3 raviers de 120 g => 360 g
		Compote 4 gourdes de 90 g => 360 g
		Atún 3 tarrinas de 80 g => 240 g
		Pesto 2 vaschette da 90 g => 180 g
		Quark 4 Becher à 125 g => 500 g
		Vla 2 kuipjes van 150 g => 300 g
		Olives 3 small crocks of 200 g => 600 g
		Pizza 4 fromages de 400 g => 400 g
		Whey 80 bote de 1 kg => 1000 g
		Fromage 8 portions de 20 g => 160 g
		Galettes (4+1) x 25 g => 125 g
		Galettes 4+1 x 25 g => 125 g
		Skyr 3x(2 x 150 g) => 900 g
		Skyr 900 g 3x(2 x 150 g) => 900 g
		Skyr lot de 2 x 4 x 125 g => 1000 g
		Skyr lot de 2 (4 x 125 g) => 1000 g
		Cola 4 x 6 cans 330 ml => 7920 ml
		Cola 330ml x 24 cans => 7920 ml
		Cola 24 x 330ml cans => 7920 ml
		Cola Can 330ml (Case of 24) => 7920 ml
		Protein Bar 12 x 45g Protein Bars => 540 g
		Protein bars x12 (60 g) => 720 g
		Protein Bar (12x) 55g => 660 g
		Protein Bar - 12 Bars (55g each) => 660 g
		Protein Bar 12 Bars, 2.12 oz (60 g) Each => 720 g
		Protein Bar 55g - Box (12 Bars) => 660 g
		Protein Bar 55g 1 Box of 12 Bars => 660 g
		Protein Cookie 75g x12 => 900 g
		Proteinriegel 12 x 45 g Box => 540 g
		Barritas 24 uds x 35 g => 840 g
		Barritas 24 uds. de 35 g => 840 g
		Oats 500+100 g => 600 g
		Zinc 60+30 capsules => 90 count
		Zinc 60 capsules + 30 free => 90 count
		Caffè macinato gr. 250 => 250 g
		Caffè in grani kg 1 => 1000 g
		Olio ml 750 x 6 => 4500 ml
		Laufschuh Gr. 42 => none
		Thon 160 g (112 g égoutté) => 160 g
		Beans | One Pound => 453.592 g
		Bar 12 x 60g | 1 Bar => 60 g
		Cola 12 x 330 ml | 1 Can => 330 ml
		Cola 12 x 330 ml | 1 Box => 3960 ml
		Zinc 60 capsules | 1 Bottle => 60 count
		Whey 1 kg | Single Serving => none
		Energy Gel 32g - Box of 24 => 768 g
		Shower Gel 250 ml 6 pack => 1500 ml
		Pour Over 250g => 250 g
		Carbo Load Powder 1 kg => 1000 g
		Energy Gel 32G => 32 g
		Memory 32G => none`)
}

func TestPieceTypeDecidesBetweenTotalAndPiece(t *testing.T) {
	assertQuantities(t, `
		Thé vert 20 sachets 30 g => 30 g
		Thé vert 25 sachets de 50 g => 50 g
		Kamille 20 Beutel 30 g => 30 g
		Hagebutte 20 Beutel 50 g => 50 g
		Green Tea 80 bags 250g => 250 g
		Whey Protein 10 sachets 30g => 300 g
		Whey 30 sachets 900 g => 900 g
		Creatine 30 sticks 150 g => 150 g
		Energy Gel 24 gels 40 g => 960 g
		Café 10 capsules de 52 g => 52 g
		Café 10 capsules x 5,5 g => 55 g
		Creatine 5 g 120 tablets => 120 count
		Rice 8 bags 500 g => none
		Wraps 6 Stück 370 g => 370 g
		Crispbread 4 x 4 pcs 260 g => 260 g
		Protein Shake 25g 330ml => 330 ml
		Mass Gainer 60g protein 3 kg => 3000 g
		Energy Drink 12 oz (12 pack) => 4258.588 ml
		Cold Brew Concentrate 32 oz => 946.353 ml`)
}

func TestPillCounts(t *testing.T) {
	assertQuantities(t, `
		Fish Oil, 90 Soft Gels => 90 count
		Fish Oil 1000 mg 90 Gels => 90 count
		Multi, 120 Easy to Swallow Capsules => 120 count
		Multi, 70 Gummy Bears => 70 count
		Zinc (25 MG) (90 CAP) => 90 count
		Zinc 60 V-Caps => 60 count
		Zinc 100tabs => 100 count
		Zinc Capsules x 60 => 60 count
		Zinc Tablets (90) => 90 count
		Zinc Tablets 90s => 90 count
		Omega 90 softgels => 90 count
		Omega 369 softgels => none
		Daily Two Caps, 180 Capsules => 180 count
		Spirulina 500 mg 1000 tablets => 1000 count
		Spirulina | 1000 Tablets => 1000 count
		Creatine Caps 1250 => none
		Creatine 1250 Mega Caps 120 caps => 120 count
		Vitamin C 500 Tabletten, 100 Stück => 100 count
		Vitamin D3 4000 IU 365 Tablets (1 Year Supply) => 365 count
		Vitamin D3 - 120 Kapseln für 4 Monate => 120 count
		Probiotic, 20 Billion CFU Capsules => none
		Magnesium 90 Kaps. => 90 count
		Magnez 100 tabletek => 100 count
		Zinco 60 cpr => 60 count
		Çinko 15 mg 100 Tablet => 100 count
		Caffeine 200mg x 100 => none
		Caffeine Tablets 200mg x 100 => 100 count
		Ashwagandha 600 - 60 capsules => 60 count
		Omega 3 - 90 Softgels => 90 count
		ZMA 90 caps (30 servings) => 90 count`)
}

func TestNumbersThatStateNoQuantity(t *testing.T) {
	assertQuantities(t, `
		House Blend 3 for 2 Pack => none
		House Blend - Buy 2 Bags, Get 1 Free => none
		House Blend 250 g 2+1 gratis => none
		Kahve 250 g 3 al 2 öde => none
		Propolis 10:1 Capsules => none
		BCAA 2:1:1 Tablets => none
		BCAA 8:1:1 300 g => 300 g
		Whey from 500 g => none
		Trail 32 Pack => none
		Vitamin C 3 pouches => none
		Protein Bar 16 Pack => 16 count`)
}

func TestBrandIsMasked(t *testing.T) {
	for brand, expected := range map[string]string{"4Pack Treats": "40 g", "Other": "160 g"} {
		product := model.Product{Title: "4Pack Treats Oat Bar 40 g", Brand: brand, Variants: []model.Variant{{}}}

		got := formatResult(quantity.ParseProduct(&product)[0])
		if got != expected {
			t.Errorf("brand %s: got %s, expected %s", brand, got, expected)
		}
	}
}

// newProduct builds a product from variants of the form "name=price".
func newProduct(title, description string, variants ...string) *model.Product {
	product := &model.Product{Title: title, Description: description}
	for _, variant := range variants {
		name, price, _ := strings.Cut(variant, "=")
		product.Variants = append(product.Variants, model.Variant{Name: name, Price: model.ParseAmount(price)})
	}

	return product
}

func TestPricesDecideWhichVariantsInheritTheSize(t *testing.T) {
	for expected, variants := range map[string][]string{
		"40 g, 40 g, none":       {"Regular=9", "Decaf=11", "Family=30"},
		"40 g, 40 g, 40 g":       {"Lemon=5", "Lime=9.50", "Mango=9.50"},
		"none, 40 g, 40 g, 40 g": {"Taster=2", "Lemon=20", "Lime=20", "Mango=20"},
		"40 g, none":             {"1 Packung=20", "Karton (Mix)=100"},
		"40 g, none, none":       {"Lemon=2", "Lemon Box=20", "Lime Box=20"},
		"40 g, 480 g, none":      {"Lemon / 1=2", "Lemon / 12=20", "Lemon / 7=40"},
	} {
		var got []string
		for _, result := range quantity.ParseProduct(newProduct("Oat Bar 40 g", "", variants...)) {
			got = append(got, formatResult(result))
		}

		if strings.Join(got, ", ") != expected {
			t.Errorf("%v: got %v, expected %s", variants, got, expected)
		}
	}
}

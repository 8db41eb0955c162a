package facts_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/model"
)

// assertCategories checks lines of the form "listing => categories", with the listing in the format of parseListing.
func assertCategories(t *testing.T, presetName, table string) {
	t.Helper()

	collections := []facts.Collection{newPresetCollection(t, presetName)}
	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, expected, _ := strings.Cut(line, "=>")

		got := new(facts.Deriver).Derive(parseListing(text), collections, nil).Categories
		if strings.Join(got, " ") != strings.TrimSpace(expected) {
			t.Errorf("%s: got %v", strings.TrimSpace(line), got)
		}
	}
}

func TestSupplementsPreset(t *testing.T) {
	assertCategories(t, "supplements", `
		Impact Whey Isolate => protein-powder whey
		Whey 1 kg with free shaker => protein-powder whey
		Whey Protein + Creatine => protein-powder whey
		Gold Standard | Whey Protein => protein-powder whey
		Molkenproteinkonzentrat Vanille => protein-powder whey
		Barra Proteína Vegana Cacao 40 g => protein-snacks
		Mehrkomponenten-Eiweiß => protein-powder
		Çikolatalı Protein Tozu => protein-powder
		Erbsenprotein-Isolat => plant-protein protein-powder
		Micellar Casein => casein protein-powder
		Whey Protein Bars => protein-snacks
		Proteinriegel Schoko | Whey => protein-snacks
		Mass Gainer | Protein => gainer
		KREATİN MONOHİDRAT => creatine
		Pre-Workout Blast => pre-workout
		L-Glutamine => amino-acids
		Balık Yağı => omega-3
		Magnesiumcitrat Kapseln => vitamins-and-minerals
		Whey Shaker =>
		Proteinshaker 700 ml | Whey =>
		Shaker for whey =>
		Got Whey T-Shirt =>
		No Whey | | | S,M,XL =>
		Whey To Go | Accessories =>
		Protein Tişört =>
		Collagen face cream =>
		Whey gift card =>
		Whey Protein Cookies & Cream 2 kg => protein-powder whey
		Whey - Graham Cracker, 2 kg => protein-powder whey
		Whey Protein Sea Salt Caramel => protein-powder whey
		Chocolate Brownie 2 kg | Whey Protein => protein-powder whey
		Iced Coffee Whey => protein-powder whey
		Whey Amino 300 Tablets => amino-acids
		Barrita proteica de avena => protein-snacks
		Protein Chips Paprika => protein-snacks
		Hazelnut Dream 750 g | Protein Bars =>
		Protein Porridge 1 kg =>
		Protein Shake 330 ml =>
		Protein Snackpot 200 g =>
		Proteína de guisante 1 kg => plant-protein protein-powder
		Creatine 500 g | Accessories | pre-workout => creatine
		Creatine + Taurine Pre-Workout => pre-workout
		Creatine Powder - Pre-Workout Supplement => creatine
		Collagen + Vitamin C => collagen
		Calcium HMB 90 caps =>
		Liver Support 90 caps | Vitamins =>
		Zinc 90 tablets => vitamins-and-minerals
		Zinc Screws =>
		Multivitamin Tropical 1.5 l =>
		Thunder 300 g | Pre Workout => pre-workout
		Thunder 300 g | | pre-workout,protein =>
		Thunder Pump 300 g => pre-workout
		Ashwagandha 100 g | Amino Acids =>
		Elektrolyte Zitrone => hydration
		Hydration Lemonade => hydration
		Maltodextrin 2 kg => carbohydrate-powder
		Yağ Yakıcı 60 Kapsül => fat-burner
		Green Tea Fat Burner => fat-burner`)
}

func TestCoffeeAndTeaPreset(t *testing.T) {
	assertCategories(t, "coffee-and-tea", `
		House Espresso => coffee
		Porseleinen Espressokopje =>
		Coffee for espresso machines => coffee
		Hill Estate | Single Estate Coffee => coffee
		Vienna | | coffee,coffee filter,french press | Whole Bean => coffee
		Decaf Colombia => coffee decaf
		Bio-Filterkaffee Äthiopien => coffee
		TÜRK KAHVESİ => coffee
		Sencha Uji => tea
		Grüner Tee => tea
		Yeşil Çay => tea
		Earl Grey | Coffee & Tea => tea
		Coffee Mug =>
		Hand grinder | Coffee =>
		Kaffeetasse | Kaffee =>
		Kaffeemühle =>
		Kahve Fincanı =>
		Türk Kahvesi Makinesi =>
		Coffee Lover Tee | | | S,M,L =>
		Matcha whisk =>
		Tea tree oil =>
		Model Zero | | equipments,coffee =>
		Aero | Coffee Machines =>
		Coffee brewing workshop =>
		Ethiopia Guji 250 g => coffee
		Morning Star | | | Whole Bean / 250 g => coffee
		Kenya - Black Tea, Plum | Coffee => coffee
		Earl Grey | Coffee => tea
		Kaffeekapseln 10 Stück => coffee
		Pfefferminz Tee 100 g => tea
		Decaf Earl Grey => tea
		Turmeric & Ginger Tea => tea
		Thé vert à la menthe => tea
		Green Tea 90 Capsules | Tea =>
		Green Tea | | | 90 Capsules =>
		Green Tea Extract 100 g =>
		Green Coffee 60 Capsules =>
		Whey Protein Coffee 1 kg =>
		Iced Coffee 250 ml =>
		Vanilla Syrup | Coffee =>
		Chocolate Covered Coffee Beans 100 g =>
		Espresso Shelf Liner 60 cm =>
		Thé Jardin 100 g => tea
		The Garden 100 g =>
		Madeleines au café 200 g =>
		Tasse à café =>`)
}

func TestCustomCategoryRules(t *testing.T) {
	rule := category.Rule{Name: "soap", IncludePhrases: []string{"*seife", "мыло", "bath bomb"}, ExcludePhrases: []string{"dish"}}

	set, err := category.NewSet(nil, []category.Rule{rule})
	if err != nil {
		t.Fatal(err)
	}

	for title, expectedCount := range map[string]int{"Lavendelseife": 1, "МЫЛО": 1, "Bath-Bombs": 1, "Seife dish": 0, "Bath bombshell": 0} {
		got := new(facts.Deriver).Derive(parseListing(title), []facts.Collection{{Categories: set}}, nil).Categories
		if len(got) != expectedCount {
			t.Errorf("%s: got %v, expected %d categories", title, got, expectedCount)
		}
	}

	for _, invalidRule := range []category.Rule{
		{Name: "a"},
		{IncludePhrases: []string{"soap"}},
		{Name: "a", IncludePhrases: []string{"*so"}},
		{Name: "a", IncludePhrases: []string{"!"}},
	} {
		if _, err := category.NewSet(nil, []category.Rule{invalidRule}); err == nil {
			t.Errorf("%+v: expected an error", invalidRule)
		}
	}
}

func TestBrandDescriptionAndShopAsEvidence(t *testing.T) {
	collections := []facts.Collection{newPresetCollection(t, "supplements"), newPresetCollection(t, "coffee-and-tea")}

	for _, test := range []struct{ listing, brand, description, shopTitle, expected string }{
		{listing: "Cliff Protein Oat Bran 1 kg", brand: "Cliff Protein"},
		{listing: "Cliff Protein Crunch Bar", brand: "Cliff Protein", expected: "protein-snacks"},
		{listing: "Rwanda Sunrise | | | 250 g", shopTitle: "Hill Coffee Roasters", expected: "coffee"},
		{listing: "Rwanda Sunrise | | | 250 g", shopTitle: "Hill Delicatessen"},
		{listing: "Sunrise | | | 250 g", brand: "Hill Coffee Roasters", expected: "coffee"},
		{listing: "Sunrise | | | 60 g", brand: "Hill Coffee Roasters"},
		{listing: "Sunrise | Pantry | | 250 g", brand: "Hill Coffee Roasters"},
		{listing: "Brazil - Chocolate, Almond | | | 250 g", brand: "Hill Coffee Roasters", expected: "coffee"},
		{listing: "Green Tea 100 Count", description: "A concentrated extract of the leaves, to take twice a day with water."},
		{listing: "Rwanda Sunrise Poster", shopTitle: "Hill Coffee Roasters"},
		{listing: "Coffee Skills Day", description: "Learn all about coffee in one day with us", shopTitle: "Hill Coffee Roasters"},
		{listing: "Thunder 300 g | | pre-workout", description: "A pre-workout for heavy days. Mix with water.", expected: "pre-workout"},
		{listing: "Thunder 300 g | | pre-workout", description: "Sleep well. Never take a pre-workout at night, or late in the day."},
	} {
		listing := parseListing(test.listing)
		listing.Brand = test.brand
		listing.Description = test.description
		listing.Shop = &model.Shop{Title: test.shopTitle}

		got := new(facts.Deriver).Derive(listing, collections, nil).Categories
		if strings.Join(got, " ") != test.expected {
			t.Errorf("%+v: got %v", test, got)
		}
	}
}

func TestRulesExtendAndReplaceBuiltInCategories(t *testing.T) {
	set, err := category.NewSet([]string{"supplements"}, []category.Rule{
		{Name: "whey", Extends: true, IncludePhrases: []string{"hera*"}},
		{Name: "creatine", Extends: true, ExcludePhrases: []string{"sample"}, ExcludeCategoryPhrases: []string{"outlet"}},
		{Name: "collagen", IncludePhrases: []string{"gelatin"}},
	})
	if err != nil {
		t.Fatal(err)
	}

	for text, expected := range map[string]string{
		"Heraproteiini":      "protein-powder whey",
		"Whey":               "protein-powder whey",
		"Hera Shaker":        "",
		"Creatine":           "creatine",
		"Creatine Sample":    "",
		"Creatine | Outlet":  "",
		"Collagen":           "",
		"Gelatin":            "collagen",
		"Creatine | Gelatin": "creatine",
	} {
		got := new(facts.Deriver).Derive(parseListing(text), []facts.Collection{{Categories: set}}, nil).Categories
		if strings.Join(got, " ") != expected {
			t.Errorf("%s: got %v, expected %q", text, got, expected)
		}
	}

	if _, err := category.NewSet([]string{"supplements"}, []category.Rule{{Name: "tea", Extends: true}}); err == nil {
		t.Error("expected an error for extending a category that is in none of the sets")
	}
}

func TestBundleOfOnlyCoffeeOrOnlyTeaKeepsCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Pack Coffee Lovers | Coffee => coffee
		Pack Green Tea Classics => tea
		Morning Pack | Coffee :: The pack includes a bag each of our two blends. => coffee
		Decaf Coffee 250 g + Espresso Blend 500 g => coffee
		Espresso Blend 250 g + Green Tea 100 g =>
		Pack Espresso Blend and Grinder =>
		Pack Green Tea + Honey =>
		Pack Green Tea + Ashwagandha =>`)
}

func TestFoodNounBeforeKindOfTeaOrAfterGainer(t *testing.T) {
	assertDescribedCategories(t, `
		2015 Heron Cake 200 g Puerh Ripe Tea => tea
		Heron Cake 400 g Earl Grey Tea =>
		Heron Cake 400 g with Green Tea and Chamomile =>
		Heron Mass Peanut Butter 3 kg => gainer
		Heron Mass Peanut Butter 1 kg =>`)
}

func TestIngredientIsNoCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Heron Collagen Night Mask 50 g =>
		Heron Greens 300 g | | | Lemon :: Ingredients: spinach powder, matcha, barley grass. =>
		Heron Thunder 300 g :: Ingredients: Taurine (1000 mg), citric acid, salt. =>
		Heron Thunder 300 g :: Ingredients: Taurine (100%). => amino-acids`)
}

func TestSupplementBelowOneGramHasNoQuantity(t *testing.T) {
	for text, expectsQuantity := range map[string]bool{
		"Heron Creatine Powder 0.3 g": false,
		"Heron Whey | | | 0.9 g":      false,
		"Heron Creatine Sachet 3.5 g": true,
		"Heron Saffron Threads 0.5 g": true,
	} {
		if got := deriveFacts(parseListing(text)).Offers[0].Quantity; (got != nil) != expectsQuantity {
			t.Errorf("%s: got quantity %v, expected one: %t", text, got, expectsQuantity)
		}
	}
}

package facts_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/model"
)

// assertDescribedCategories checks lines of the form "listing :: description => categories" under both built-in sets.
func assertDescribedCategories(t *testing.T, table string) {
	t.Helper()

	collections := []facts.Collection{newPresetCollection(t, "supplements"), newPresetCollection(t, "coffee-and-tea")}

	for line := range strings.Lines(strings.TrimSpace(table)) {
		text, expected, _ := strings.Cut(line, "=>")
		text, description, _ := strings.Cut(text, "::")

		listing := parseListing(text)
		listing.Description = description

		got := new(facts.Deriver).Derive(listing, collections, nil).Categories
		if strings.Join(got, " ") != strings.TrimSpace(expected) {
			t.Errorf("%s: got %v", strings.TrimSpace(line), got)
		}
	}
}

func TestInventedNamesAreClassifiedByLabelsAndDescription(t *testing.T) {
	assertDescribedCategories(t, `
		Thunder 300 g :: Train harder. <b>Thunder</b> is our strongest, caffeine-free pre-workout with citrulline. => pre-workout
		Thunder 30 Servings :: This thermogenic formula keeps you going. => fat-burner
		Donner 400 g :: Mehr Fokus! Donner ist ein hochdosierter Trainingsbooster mit Koffein. => pre-workout
		Tonnerre 1 kg :: Tonnerre est une protéine de lactosérum de haute qualité. => protein-powder whey
		Trueno 3 kg :: Trueno es un ganador de peso con avena. => gainer
		Tuono 900 g :: Tuono è un integratore di proteine del siero del latte. => protein-powder whey
		Tuono 90 compresse :: Tuono è un integratore di creatina monoidrato. => creatine
		Donder 750 g :: Donder is een plantaardig eiwitpoeder met erwten. => plant-protein protein-powder
		Şimşek 300 g :: Şimşek, kafein içeren bir antrenman öncesi üründür. => pre-workout
		La Loma 250 g :: A washed Caturra from Huila, grown at 1,800 masl. This coffee tastes of black tea. => coffee
		Winterzauber 100 g :: Zutaten: Schwarzer Tee, Zimt, Orangenschalen => tea
		Abendrot 100 g :: Unser milder Früchtetee für kalte Tage. => tea
		Jardin Secret 100 g :: Ce thé vert parfumé à la rose se déguste le soir. => tea
		Summit Bar 60 g :: A soft center, and high in protein. => protein-snacks
		Oat Dream 1 kg :: Oat Dream is a great source of protein. Mix it with our whey. =>
		Night Rest 60 capsules :: Glycine is an amino acid that calms. =>
		Night Rest 60 capsules :: Made with taurine. This amino acid calms. =>
		Crunchies 200 g :: This coffee biscuit is baked by hand. =>
		Crunchies 200 g :: Perfect with our espresso blend. =>
		Crunchies 200 g :: Crunchies are the perfect coffee companion. =>
		Madras 250 g :: A blend from India, roasted and ground by hand. =>
		Thunder :: Thunder is a pre-workout playlist. =>
		Thunder | | pre-workout,beta alanine | 300 g / Cherry => pre-workout
		Thunder | | pre-workout,creatine,protein | 300 g / Cherry =>
		Titan | Protein | | 1 kg / Vanilla => protein-powder
		Titan Protein 5 kg | Weight Gainers => gainer
		Titan Mass Protein Powder 5 kg => gainer
		High Protein + Creatine 900 g => protein-powder
		Whey Protein Cookie 75 g => protein-snacks
		Whey Protein Brownie | | | 1 kg => protein-powder whey
		Pre-Workout Mug Cake Mix 400 g =>
		Omega + D3 120 Softgels => omega-3
		Omega Seamaster =>
		C-1000 90 Tablets => vitamins-and-minerals
		Router C-1000 =>
		Titan Bulk 1200 - Vanilla - 6 lb => gainer
		Epsom Bulk 1000 g =>
		Epsom 2 kg | Bulk | bulk =>
		Bone Broth Collagen 400 g => collagen
		Protein Coffee 900 g => protein-powder
		Proteinkaffee 500 g => protein-powder
		Titan 90 capsules | Testosterone Boosters =>
		Instant Coffee 3-in-1 300 g =>
		Oolong Milk Tea 260 g =>
		Brazil Santos Green Coffee Beans 1 kg =>
		Brazil Santos Arabica 1 kg | Green Coffee =>
		Decaf Coffee 250 g => coffee decaf
		Da Hong Pao 50 g => tea
		Wintertraum 100 g | Tee => tea
		Wintertraum 100 g | Früchtetees => tea
		Apfelkuchen 100 g | Früchtetee => tea
		Sommerwiese 100 g | Kräuter- und Früchtetee => tea
		Nuit Bleue 100 g | Infusions => tea
		Nuit Bleue 100 g | Thés parfumés => tea
		Noche Azul 100 g | Infusiones => tea
		Notte Blu 100 g | Tisane => tea
		Notte Blu 100 g | Tè => tea
		Avondrust 100 g | Thee => tea
		Gece 100 g | Bitki Çayları => tea
		La Loma 250 g | Kaffeebohnen => coffee
		La Loma 250 g | Cafés => coffee
		La Loma 250 g | Coffee Beans => coffee
		Wintertraum | Tee =>
		Titan 1 kg | Proteine => protein-powder
		Titan 1 kg | Proteínas => protein-powder
		Titan 1 kg | Eiwitten => protein-powder
		Whey Protein 2 kg | Proteínas y ganadores de peso => protein-powder whey
		Whey Protein 2 kg | Proteine und Gainer => protein-powder whey
		Titan Mass 3 kg | Proteins and Gainers => gainer
		Titan 3 kg | Proteins and Gainers :: Titan is a whey protein. => protein-powder whey
		Titan 3 kg | Gainers :: Titan is a whey protein with oats. => gainer
		Thunder 90 capsules | Pre-Workout :: Thunder is a strong fat burner. => fat-burner
		Thunder 300 g | Pre-Workout :: Thunder is a creatine formula. => pre-workout
		Thunder 300 g | Pre-Workout => pre-workout
		Thunder Sport Drink 600 g | Pre-Workout :: Thunder is an isotonic drink. => hydration
		Türk Kahvesi 250 g | İçecek => coffee
		Green Tea | Drinks => tea
		Espresso | Energy Drinks =>
		Hot Chocolate 300 g | Coffee & Hot Drinks =>
		La Loma 250 g | Coffee & Chocolate => coffee
		Morning Rich Tea 300 g | Tea & Coffee =>
		Garden Party, 15 Sachets | | black-tea,loose tea => tea
		Manor House Blend, 15 Sachets | | black-tea,loose tea => tea
		Garden Party | | black-tea,loose tea =>
		Orange Chocolate, 15 Sachets :: Orange Chocolate is a smooth black tea with cocoa. => tea
		Orange Chocolate, 15 Sachets :: Stir it into hot milk. =>
		Ashwagandha Herbal Tea, 40 Count => tea
		Collagen Whey 1 kg => protein-powder whey
		Titan 60 g | Protein =>`)
}

func TestBrandCorrectionIsMaskedInTitle(t *testing.T) {
	collections := []facts.Collection{newPresetCollection(t, "supplements")}
	corrections := []model.Correction{{Field: model.BrandField, Value: "Whey Labs"}}

	got := new(facts.Deriver).Derive(parseListing("Whey Labs Creatine 500 g"), collections, corrections).Categories
	if strings.Join(got, " ") != "creatine" {
		t.Errorf("got categories %v, expected creatine", got)
	}
}

func TestDefinitionOutweighsWeakTitleWord(t *testing.T) {
	assertDescribedCategories(t, `
		Ember Non-Stim Powder 40 Servings :: Ember is a fat burner for the evening. => fat-burner
		Braise No-Stim 40 doses :: Affinez-vous avec Braise No-Stim, un brûleur de graisse puissant. => fat-burner
		Ember Non-Stim Powder 40 Servings :: Stack it with Cinder, a fat burner. => pre-workout
		Ember Non-Stim Powder 40 Servings :: Ember is a creatine formula. => pre-workout
		Ember Pre-Workout 40 Servings :: Ember is a fat burner too. => pre-workout`)
}

func TestWhitenersAreNoTeaOrCoffee(t *testing.T) {
	assertDescribedCategories(t, `
		Meadow Tea Whitener 400 g =>
		Meadow Tea Whitener Mixed Tea 400 g | Tea =>
		Meadow Tea Creamer 400 g | Tea =>
		Wiesen Kaffeeweißer 400 g | Kaffee =>
		Meadow White Tea 100 g => tea`)
}

func TestOverlappingPhraseNamesSubcategory(t *testing.T) {
	assertDescribedCategories(t, `
		Aislado de proteína de arroz 750 g => plant-protein protein-powder
		Isolat de protéine de chanvre 750 g => plant-protein protein-powder
		Aislado de proteína de huevo 750 g => protein-powder`)
}

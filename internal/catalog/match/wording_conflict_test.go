package match_test

import (
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRatioDependsOnOrderOfSubstances(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Zinc & Iron 3:1, 90 Tablets :: Iron & Zinc 3:1, 90 Tablets =>
		Zinc & Iron 3:1, 90 Tablets :: Iron and Zinc, 90 Tablets =>
		Zinc & Iron 3:1, 90 Tablets :: Iron & Zinc 3:1, 90 Tablets; Zinc + Iron 3:1, 90 Tablets => a/0/0 b/1/0
		Zinc & Iron 1:1, 90 Tablets :: Iron & Zinc 1:1, 90 Tablets => a/0/0 b/0/0
		Citrulline Malate 2:1 300 g :: Malate Citrulline 2:1 300 g => a/0/0 b/0/0`)
}

func TestLongWordIsNoAbbreviation(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Vitamin B5 Pantothen 90 Capsules :: Vitamin B5 Pantothenamide 90 Capsules =>
		Storm Conc Whey 1 kg | Mango :: Storm Concentrate Whey 1 kg | Mango => a/0/0 b/0/0
		Storm Berber 90 Capsules :: Storm Berberine 90 Capsules => a/0/0 b/0/0`)
}

func TestKindOfPillDistinguishesProducts(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Vitamin K2, 60 Chewables :: Vitamin K2, 60 Softgels =>
		Vitamin K2, 60 Chewable Tablets :: Vitamin K2, 60 Tablets =>
		Vitamin K2, 60 Chewable Tablets :: Chewable Vitamin K2, 60 Tablets => a/0/0 b/0/0
		Storm Iron, 60 Tablets, Sustained Release Support :: Storm Iron, 60 Tablets =>
		Storm Iron SR, 60 Tablets :: Storm Iron, 60 Tablets =>
		Storm Iron SR, 60 Tablets :: Storm Iron Sustained Release, 60 Tablets => a/0/0 b/0/0`)
}

func TestFirstOfTwoIngredientsDoesNotExtendBrand(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Apex Zelezo & Glutamine 500 g; Apex Zelezo Malate 90 Capsules; Apex Zelezo Chelate 60 Tablets :: Apex Glutamine 500 g =>
		Apex Zelezo Glutamine 500 g; Apex Zelezo Malate 90 Capsules; Apex Zelezo Chelate 60 Tablets :: Apex Glutamine 500 g => a/0/0 b/0/0`)
}

func TestSpellingsOfStrength(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Vitamin A 5000i.u. 90gelcaps :: Vitamin A 5000 IU, 90 Softgels => a/0/0 b/0/0
		Vitamin A 5000 I.U. 90 Softgels :: Vitamin A 2500 IU, 90 Softgels =>
		Taurine 1,500 mg, 90 Tablets :: Taurine 1500 mg, 90 Tablets => a/0/0 b/0/0
		Taurine 1.500 mg, 90 Tablets :: Taurine 1500 mg, 90 Tablets => a/0/0 b/0/0
		Melatonin 0.500 mg, 90 Tablets :: Melatonin 500 mg, 90 Tablets =>`)
}

func TestVitaminMayBeOmittedBeforeItsCode(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Taurine with Vitamin B12, 300 g :: Taurine + B12, 300 g => a/0/0 b/0/0
		Taurine with Vitamin B12, 300 g :: Taurine + B6, 300 g =>
		Taurine with Vitamins, 300 g :: Taurine, 300 g =>`)
}

func TestExplanationInUnknownLanguage(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Taurine 90 Capsules – Wsparcie Serca, Oczu i Pamięci :: Storm Taurine 90 Capsules => a/0/0 b/0/0
		Storm Taurine 90 Capsules – Dobra Energia i Zdrowie :: Storm Taurine 90 Capsules => a/0/0 b/0/0
		Storm Taurine 90 Capsules – Decaf, Dobra Energia i Koncentracja :: Storm Taurine 90 Capsules =>`)
}

func TestSubstancesMatchInPhoneticSpelling(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Kolagen 300 g :: Storm Collagen 300 g => a/0/0 b/0/0
		Storm Lizin Hlorid 300 g :: Storm Leucine 300 g =>
		Storm Fosfatidilserin 60 Capsules :: Storm Phosphatidylserine 60 Capsules => a/0/0 b/0/0`)
}

func TestBundleDoesNotMatchOneOfItsProducts(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Storm Whey 2 kg + Creatine 300 g | Mango :: Storm Whey + Creatine 2 kg | Mango =>
		Storm Taurine 90 Capsules + Summit Night Focus Blend 60 Capsules :: Storm Taurine =>
		Storm Taurine 90 Capsules / Summit Sleep Support 60 Capsules :: Storm Taurine 90 Capsules =>
		Storm Whey 2 kg + Creatine 300 g :: Storm Whey + Creatine =>
		Storm Whey 2 kg + Creatine 300 g :: Storm Whey 2kg + Creatine 300g => a/0/0 b/0/0
		Storm Whey 2 kg + Free Shaker :: Storm Whey 2 kg => a/0/0 b/0/0`)
}

// The shops have three lines in common and equal prices, which is the strongest evidence short of an identifier.
func TestOtherProductDoesNotMatchAtEqualPrice(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, strings.NewReplacer(
		"RANGE", "Summit 500 g; Glacier 700 g; Canyon 600 g",
		"=>", "=> a/1/0 b/1/0; a/2/0 b/2/0; a/3/0 b/3/0",
	).Replace(`
		Creatine Monohydrate 300 g; RANGE :: Creatine Malate 300 g; RANGE =>
		Storm Blaze 300 g; RANGE :: Storm Surge 300 g; RANGE =>
		Chai Tee 250 g; RANGE :: Chai Latte Tee 250 g; RANGE =>
		Pure Whey 1 kg; RANGE :: Whey Shake 1 kg; RANGE =>
		Café Moulu Tradition 250 g; RANGE :: Café Moulu Tradition Déca 250 g; RANGE =>
		House Coffee 12 oz; RANGE :: House Coffee Half-Caf 12 oz; RANGE =>
		Espresso Roma 50 cialde; RANGE :: Espresso Roma 50 capsule; RANGE =>
		Assam Tea 20 bags; RANGE :: Assam Tea 20 capsules; RANGE =>
		Storm Energy Drink 12 Pack | Mango; RANGE :: Storm Energy 25 Servings | Mango; RANGE =>`))
}

func TestNameAfterRangeIsNoExplanation(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Athlete - Red Comet Creatine 120 Capsules :: Athlete Creatine 120 Capsules =>
		Apex Sports - Storm Surge Creatine 120 Capsules; Apex Sports - Summit 500 g; Apex Sports - Canyon 600 g :: Apex Creatine 120 Capsules =>`)
}

func TestBrandExtensionDoesNotReplaceSubstance(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Apex Zelezo Citrate 200 g; Apex Zelezo Malate 90 Capsules; Apex Zelezo Chelate 60 Tablets; `+
		`Storm 1 kg; Summit 500 g; Canyon 600 g :: Apex Magnesium Citrate 200 g =>`)
}

func TestOfferWithoutSizeDoesNotLinkTwoServingCounts(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Storm Pre-Workout 50 Servings | Lime Daquiri")
	f.recordCrawl("b", "Apex | Storm Pre-Workout | Lime Daiquiri")
	f.recordCrawl("c", "Apex | Storm Pre-Workout 25 Servings | Lime Daiquiri")
	f.assertMatches("a/0/0 b/0/0")
}

func TestInstantCoffeeIsOtherProductGroup(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	f.recordCrawl("a", "Apex | Espresso Roma 250 g", "Apex | Espresso Roma Instant 250 g", "Apex | Espresso Roma Ground 250 g")
	f.assertGroups("a/0 a/2", "a/1")
}

func TestNumberInNameIsNoPackCount(t *testing.T) {
	t.Parallel()

	assertShopMatches(t, `
		Rugged 2-Lamp Ceiling Light | 1-Pack :: Rugged 2-Lamp Ceiling Light | 2-Pack =>
		Rugged 2-Lamp Ceiling Light | 2-Pack :: Rugged 2-Lamp Ceiling Light | 1-Pack | 2-Pack => a/0/0 b/0/1`)
}

package facts_test

import (
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
)

func TestWeakSignsAgreeOnCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Isoheron 2 kg, 66 Servings => protein-powder
		Heron Royal 2 kg, 60 Servings => protein-powder
		Heron Royal 2 kg =>
		Heron Royal 5 kg, 20 Servings => gainer
		Heron Carbo 2 kg, 60 Servings => carbohydrate-powder
		Heron Royal 300 g, 30 Servings =>
		Nitroxheron 300 g, 30 Servings => pre-workout
		Nitroxheron 300 g =>
		Heron Rush 90 Capsules =>
		Creaheron 300 g, 60 Servings => creatine
		Creamy Heron 300 g, 60 Servings =>
		Heronburn 90 Capsules => fat-burner
		Heartburn 90 Capsules =>
		Heron Nutrition Titan Mass => gainer
		Heron Nutrition Pump Cover =>
		Heron Nutrition Ripped 2 kg =>
		Titan Mass - Vanilla Ice Cream => gainer
		Flat Iron Steak 700 g =>
		Iron Powder 100 g => vitamins-and-minerals
		Pâte Feuilletée 230 g =>
		Exhaust Fan 80 CFM =>
		Heronvit Garlic 90 Capsules =>
		Thunder 90 Capsules | | fat burners => fat-burner
		Follow-up Formula No.2 800 g =>
		Heron Carbo 1 kg | Gainers => carbohydrate-powder
		Finca La Loma - Honduras 250 g => coffee
		Hill Estate Washed 250 g => coffee
		Hill Estate, India 100 g =>
		Bourbon Vanilla Beans 200 g =>
		Sunrise | | | 250 g / French Press => coffee
		Paper Set | | | French Press =>
		Peppermint 20 Bags => tea
		Decaf Assam 100 g | | black tea => tea
		Heron Kahve Salep 200 g =>
		Vegan Collagen Builder 200 g =>`)
}

func TestSizeRevisesHeadNoun(t *testing.T) {
	assertDescribedCategories(t, `
		Protein Water | | | 25 Servings / Apple => protein-powder
		Protein Water 500 ml =>
		Heron Iso Birthday Cake, 60 Servings => protein-powder
		Heron Protein Cookies & Cream 2 kg => protein-powder
		Heron Protein Vanilla Chai, 20 Servings => protein-powder
		Heron Protein Crunch 12 x 50 g => protein-snacks
		Heron Protein Almond | | | 12 Bars => protein-snacks
		Protein Yogurt Peach =>
		Vitamin D3 120 gels => vitamins-and-minerals
		Sledge Hammer | | pre-workout | 30 Servings / Cherry => pre-workout
		Earl Grey K-Cups, 24 Count => tea
		French Roast K-Cups, 24 Count => coffee
		Ripe Pu-erh Cake 357 g => tea`)
}

func TestTopicOfDescriptionDecidesCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Thunder 300 g :: Insane pumps and laser focus, from citrulline, beta alanine and caffeine. => pre-workout
		Thunder 90 Capsules :: Speeds up the metabolism, curbs the appetite and targets stubborn fat for fat loss. => fat-burner
		Titan 900 g :: Vanille: Milcheiweiß, Molkenprotein, Aroma => protein-powder
		Titan 5 kg :: Vanille: Milcheiweiß, Molkenprotein, Aroma =>
		Titan | | | 1 kg / Vanilla :: Every scoop has 24 g of protein. => protein-powder
		Summit Bar 60 g :: Soft inside, with 20 g of protein. => protein-snacks
		Thunder | | | Cherry :: This pre-workout is strong. => pre-workout
		Summit Bar 60 g :: Soft inside, with 4 g of protein. =>
		Night Rest 60 Capsules :: Made with vitamin C, vitamin D and biotin. =>`)
}

func TestFlavorOfTubIsNoProductType(t *testing.T) {
	assertDescribedCategories(t, `
		Heron Iso 5 lb Cookies => protein-powder
		Heron Iso 3 lb Fudge Brownie => protein-powder
		Heron Isolate 5 lb Caramel Cold Brew => protein-powder
		Heron Isolate Chocolate 900 g => protein-powder
		Heron Mass 6 lb Cookies | Gainers => gainer
		Heron 5 lb Cold Brew Coffee => coffee
		Pump House Coffee 2 lb => coffee
		Heron 1 kg Chocolate =>`)
}

func TestSizeContradictsCategoryOfTitle(t *testing.T) {
	assertDescribedCategories(t, `
		Heron Creatine Power 10 lb, 17 Servings => gainer
		Heron 2000, 6 lb, 8 Servings | Protein => gainer
		Heron Creatine 1 kg, 200 Servings => creatine
		Heron Whey 2 kg, 60 Servings => protein-powder whey
		Heron Creatine Power 10 lb :: This weight gainer has creatine. => gainer
		Heron Creatine Monohydrate 5 kg => creatine
		Heron Mass Infusion 5.4 kg => gainer
		Heron Assam Tea 5 kg => tea
		Heron Amino Charge 3 kg =>
		Heron Burn 1 kg :: This fat burner has 30 g of protein. => protein-powder
		Heron Protein Almonds | | | 10 x 60 g => protein-snacks
		Heron Thermogenic Protein 900 g => protein-powder
		Heron Shred 900 g | | | Vanilla, Chocolate =>
		Heron Ripped 2 kg :: This fat burner has 30 g of protein. =>`)
}

func TestBundleOfSeveralCategoriesHasNone(t *testing.T) {
	assertDescribedCategories(t, `
		Heron Whey 2 kg + Creatine 300 g =>
		Heron Whey & Creatine Stack =>
		Bundle: Heron Mass + Heron Creatine =>
		Heron Whey + Creatine 2 kg => protein-powder whey
		Heron Whey 2 kg + Free Creatine 300 g => protein-powder whey
		Heron Whey 2 kg + Casein 900 g Bundle =>
		Heron Creatine 300 g + Taurine, 300 g => creatine`)
}

func TestHeadNounAndTargetOutweighOtherWords(t *testing.T) {
	assertDescribedCategories(t, `
		Peanut Butter 1 kg | Protein Powder | whey =>
		Peanut Butter 1 kg | Protein Powder :: Our smoothest protein powder yet. => protein-powder
		Honey 500 g | Tea =>
		Omega 3 for Dogs 120 capsules =>
		Magnesio en polvo para escalada 300 g =>
		Grains de café enrobés de chocolat 200 g =>
		Nespresso compatible coffee capsules 100 pack => coffee
		Coffee Crunch 20 g Protein Bar 70 g => protein-snacks
		Heron Rich Tea Bags 250 g => tea`)
}

func TestWordsOfOtherGoodsSuggestNoSupplement(t *testing.T) {
	assertDescribedCategories(t, `
		Heron Nutrition Aloe Gel Pump 240 g =>
		Heron Protein Cracker Mix 500 g =>
		Heron Baking Chips 500 g | Protein Snacks =>
		Heron Magnesium Chloride Flakes 500 g =>
		Heron Burn Stim-Free, 60 Capsules => fat-burner`)
}

func TestOtherGoodsStayOutOfCategories(t *testing.T) {
	assertDescribedCategories(t, `
		Dark Roast Phoenix 25 g | Oolong Tea => tea
		Dark Roast Phoenix 250 g => coffee
		Phoenix Cloth | Non-Tea =>
		Infusión Magnesio y Vitamina C =>
		Infusión Quemagrasa 20 Sobres =>
		Energy Gel BCAA 60 g =>
		Protein Cream 250 g | | | Hazelnut :: Has 23 g of protein. =>
		Premezcla Brownie Protein 300 g =>
		Cafea Verde Boabe Decaf 250 g =>`)
}

func TestAddedCreatineDoesNotDecideCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Heron Mass + Creatine 1 kg => gainer
		Heron Mass Creatine 3 kg => gainer
		Titan Creatine Formula 3 kg | Weight Gainers => gainer
		Titan 7000 + Creatina 3 kg =>
		Heron Mass Creatine 300 g => creatine
		Creatine Monohydrate 1 kg | Weight Gainers => creatine
		Creatine Monohydrate 2 kg => creatine
		Taurine + Creatine 300 g => amino-acids`)
}

func TestProteinSourceInTitleOverrulesShopCategory(t *testing.T) {
	assertDescribedCategories(t, `
		Albumina 500 g | Whey Protein => protein-powder
		Egg Protein 1 kg | Whey => protein-powder
		Heron Beef 2 kg | Whey Protein => protein-powder
		Heron Vegan 1 kg | Whey Protein => protein-powder
		Whey & Egg 1 kg | Whey Protein => protein-powder whey
		Heron Royal 1 kg | Whey Protein => protein-powder whey`)
}

func TestCheapFoodsGetNoCategoryFromWeakSigns(t *testing.T) {
	assertDescribedCategories(t, `
		Oat Milk Powder 450 g :: Perfect in coffee. A cream for coffee. Stir it into coffee. =>
		Amla Powder 450 g :: Amla is an herbal blend from India. =>
		Acai Powder 450 g :: Antioxidants, pigments, electrolytes and fiber are what it has. =>
		Cremă de orez - biscuiți cu cremă, 1 kg =>
		Heron Nutrition Coconut Shreds 450 g =>
		Heron Nutrition Shred | | | 300 g / Cherry => fat-burner
		Plum Oolong, 50 Sachets :: Silky and full of complex flavors. => tea
		Skim Milk Powder 1 kg | Protein Powder =>
		Sweet Potato Powder 1 kg | Mass Gainer =>
		Himalayan Pink Salt 1 kg | Hydration =>
		Pink Salt Electrolytes 300 g => hydration
		Sugar Sticks 2 kg | Coffee =>
		Coffee Rub 200 g =>
		Coffee Blossom Honey 340 g =>
		Rock Sugar 500 g | Tea =>
		Tea Tin 100 g | Teaware =>
		Heron Vegan - Chocolate Cookies | Protein | | 900 g / Chocolate => protein-powder
		Protein Shake | | | 12 Pack =>
		Starter Pack | Bundles | pre-workout :: This pre-workout comes with a whey. =>`)
}

func TestBrandAsShopCategoryIsIgnored(t *testing.T) {
	listing := parseListing("Electrolytes | Hammer & Anvil")
	listing.Brand = "Hammer & Anvil"

	got := new(facts.Deriver).Derive(listing, []facts.Collection{newPresetCollection(t, "supplements")}, nil).Categories
	if !slices.Equal(got, []string{"hydration"}) {
		t.Errorf("got categories %v, expected hydration", got)
	}
}

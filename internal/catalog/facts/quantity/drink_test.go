package quantity_test

import "testing"

func TestOuncesOfReadyDrinksAreNoWeight(t *testing.T) {
	assertQuantities(t, `
		Protein Shake 11 oz (Pack of 12) => 3903.706 ml
		Whey Protein Shake 11 oz - Vanilla Bean | 12 Pack => 3903.708 ml
		Protein Shake 14 oz => none
		Protein Shake 32 oz => 907.185 g
		Protein Shake Powder 16 oz => 453.592 g
		Protein Shake 16 oz, 14 Servings => 453.592 g
		Protein Shake 12 x 1 oz => 340.194 g
		Cold Brew Coffee 32 oz => none
		Liposomal Zinc 15 oz => none
		Cold Brew Coffee 12 oz | Whole Bean => 340.194 g
		Cold Brew Blend 12 oz => 340.194 g`)
}

func TestBottleOfCaseIsNoQuantity(t *testing.T) {
	assertProducts(t, `
		Storm Protein Shake || <p>Each 500 ml bottle is ready to drink.</p> => none/0
		Olive Oil || <p>Each 500 ml bottle is filled by hand.</p> => 500 ml/0`)
}

func TestNumbersInSeveralTokens(t *testing.T) {
	assertQuantities(t, `
		Whey 2 270 g => 2270 g
		Gainer (4 540 g) => 4540 g
		Whey 1 080 g => 1080 g
		Whey 2 500 g => none
		Whey 2 454 g => none
		Gainer 6 800 g => none
		Coffee Pods 6 sleeves of 10 => 60 count
		Barre protéinée 5+1 gratuite x 50 g => 300 g
		Protein Bars 2 boxes of 12 => 24 count
		Omega 3 200 ml => 200 ml
		Titan Pro-7 600 g => 600 g
		Coffee 2 250 g bags => 500 g
		Café grain 1kg500 => 1500 g
		Eiweißriegel 3 Kartons à 24 Riegel à 35 g => 2520 g
		Eiwitrepen 2 dozen van 12 x 45 g => none
		Zinc 25 mg x 90 tablets => 90 count
		Capsules de café compatibles Titan x 50 => 50 count`)
}

func TestSizeOfJugOrScoopIsCapacity(t *testing.T) {
	assertQuantities(t, `
		Titan Jug 2.2 L => none
		Orange Juice Jug 2 L => 2000 ml
		Creatine Scoop 5 g => none
		Maatschep creatine 5 gram => none
		Creatine 300 g scoop included => 300 g
		Tea Tin 100 g empty => none
		Barattolo salvaroma per caffè 500 g => none
		Barattolo per caffè 500 g => none
		Dose für Kaffee 500 g => none
		Barattolo caffè macinato 250 g => 250 g
		Café boîte sous vide 250 g => 250 g
		Balance à café 3 kg => none`)
}

func TestStackOfTwoProductsHasNoQuantity(t *testing.T) {
	assertQuantities(t, `
		Storm Pre-Workout + Creatine 300g Stack => none
		Storm Whey + Creatine 300g Duo => none
		Storm Whey + Creatine 900g => 900 g
		Storm Whey + Collagen 500g Refill Pack => 500 g
		Creatine Stack 300g => 300 g`)
}

func TestDoseInTitleIsNoQuantity(t *testing.T) {
	assertQuantities(t, `
		20g Clean Protein Shake => none
		25g Grass Fed Whey Protein Powder => none
		45g Chocolate Protein Bar => 45 g
		30g Sachet - Whey Protein => 30 g
		Creatine Monohydrate 5g | 60 Serves => none
		Creatine Monohydrate 50g | 10 Serves => 50 g`)
}

func TestDescriptionStatesWeightWithoutLabel(t *testing.T) {
	assertProducts(t, `
		Kenya Coffee || <p>Notes of cherry. 12oz / 340g</p> => 340 g/0
		Kenya Coffee || <h3>Recipe</h3><p>Pour slowly. 250 g</p> => none/0
		Storm Pre-Workout || <p>Our strongest one 1 lb, 30 servings</p> => 453.592 g/30
		Storm Pre-Workout || <p>Item Weight: 798 g</p> => none/0
		Storm Whey || <p>Each serving packs 120 calories.</p> => none/0
		Storm Whey || <p>Each serving packs 18 amino acids.</p> => none/0
		Storm Whey || <p>Per serving: 120 calories</p> => none/0
		Storm Whey || <p>30 servings (900g)</p> => 900 g/30
		Storm Gainer || <p>Serving size 330 g, 16 servings</p> => none/16
		Storm Gainer || <p>Two scoops (330 g), 16 servings</p> => none/16
		Storm Whey || <p>30 servings (900g) or 70 servings (2.1 kg)</p> => none/0`)
}

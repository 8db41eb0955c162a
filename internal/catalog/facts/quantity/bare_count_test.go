package quantity_test

import "testing"

func TestProductTypeDisambiguatesNumbers(t *testing.T) {
	assertQuantities(t, `
		Guarana 250 x 60 caps => 60 count
		Koffein 100 x 90 Kapseln => 90 count
		Zinc 3 x 60 caps => 180 count
		Vitamina C 500gr x 30 capsulas => 30 count
		Espresso 10 capsules 55 g => 55 g
		Mint Tea | Case - four 16 ct boxes => 64 count
		Mint Tea | 3 - 25 count tins => 75 count
		Mint Tea | Case of 6 18 ct boxes => 108 count
		BCAA - Pink Lemonade - 10 oz => 283.495 g
		Creatine - Root Beer - 10 oz => 283.495 g
		Pink Lemonade 10 oz => 295.735 ml
		Protein Bar 21g => none
		Protein Bar 12 x 20 g => 240 g
		Protein Bar 45g => 45 g
		Fudge Brownie | 8x => 8 count
		Oat Square | 12x Vanilla => 12 count
		Arnica | 12x => none
		Vitamina E x 90 => 90 count
		Creatine x 60 => none
		Phone Stand x 60 => none
	`)
}

func TestAbbreviatedCounts(t *testing.T) {
	assertQuantities(t, `
		Suplemento Omega 3 Aceite de Pescado 60c => 60 count
		Magnesio 30c Sin Sabor => 30 count
		Ashwagandha Vegana 120u => 120 count
		Daily Multivitamin | Unflavoured / 60N => 60 count
		Arnica 30c => none
		Magnesium Phosphoricum 30C => none
		Vitamin E 400u => none
		Creatine 60c => none
		Server Rack 30u => none
		Gel Energético Sabor Limón con Cafeína y Sodio x6u => 6 count
		Barra Proteína Heron Vegana Chocolate Maní 5 un. => 5 count
		Heron Bar x 12 UND => 12 count
		Barra Proteína 5 un. 45 g, 225 g neto => 225 g
		Kapseln mit Omega 6 und Zink => none
	`)
}

func TestSizeOfEachPiece(t *testing.T) {
	assertQuantities(t, `
		Heron Daily | 3 pouches => none
		Wafer Bar | Chocolate / 40GM/Each => none
		Oat Bar, Box of 6 | Chocolate / 40GM/Each => 240 g
		Mint Tea 20 Sachets 40GM/Each => 800 g
	`)
}

func TestNumberWithoutUnitIsWeightOfPowder(t *testing.T) {
	assertQuantities(t, `
		Storm Whey | Mango / 1800 => 1800 g
		Storm Whey | Mango / 2270.0 => 2270 g
		Storm Whey | Mango / 30 => none
		Whey Tablets | 500 => none
		Vitamin C Powder | 1000 => none
		Protein Shaker | 700 => none
		Protein Shake RTD | 500 => none
	`)
}

func TestMultipleIsNeverDropped(t *testing.T) {
	assertQuantities(t, `
		Spring deal - 2 x Heron Whey 900 g => 1800 g
		Heron Whey 900 g: 3 × whey protein => none
		Heron Whey 900 g - 2x faster => 900 g
		Electrolytes 7g x30 Serves => none
		Electrolytes 7g x 30 servings, 210 g => 210 g
		Heron Whey 900 g x 30 servings => 900 g
		Oat Bar 50 g | Box 16 / Cocoa => 800 g
		Protein 40 Energy Bars | Box 16 / Cocoa => none
		Collagen 250 g / Magnesium 90 caps => none
	`)
}

func TestCyrillicInitialInLatinWord(t *testing.T) {
	assertQuantities(t, "Biotin 90 \u0421aps => 90 count")
}

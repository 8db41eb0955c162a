package nutrition_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts/nutrition"
)

// parseAndFormat returns the serving, protein, fat, carbohydrate and energy in text, in which " | " stands for a tab.
func parseAndFormat(text string) string {
	got := nutrition.Parse(strings.ReplaceAll(text, " | ", "\t")).Values
	if got == nil {
		return "nothing"
	}

	var values []string
	for _, value := range []*float64{got.ServingG, got.ProteinG, got.FatG, got.CarbohydrateG, got.EnergyKcal} {
		if value == nil {
			values = append(values, "-")
		} else {
			values = append(values, fmt.Sprint(*value))
		}
	}

	return strings.Join(values, " ")
}

func TestProteinAccuracyOnLabeledStatements(t *testing.T) {
	for _, name := range []string{"statements.txt", "additional_layouts.txt"} {
		t.Run(name, func(t *testing.T) { assertProteinAccuracy(t, "testdata/"+name) })
	}
}

func assertProteinAccuracy(t *testing.T, path string) {
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}

	statements := strings.Split(strings.ReplaceAll(string(content), " | ", "\t"), "\n== ")[1:]

	var statedCount, correctCount, incorrectCount int
	for _, statement := range statements {
		label, text, _ := strings.Cut(statement, "\n")
		expected, err := strconv.ParseFloat(label, 64)

		isStated := err == nil
		if isStated {
			statedCount++
		}

		got := nutrition.Parse(text).Values

		switch {
		case got == nil || got.ProteinG == nil || !nutrition.HasKeyword(text):
			if isStated {
				t.Logf("got no value, expected %s in:\n%s", label, text)
			}
		case isStated && math.Abs(*got.ProteinG-expected) < 0.15:
			correctCount++
		default:
			incorrectCount++
			t.Logf("got %g, expected %s in:\n%s", *got.ProteinG, label, text)
		}
	}

	t.Logf("%d statements, %d incorrect; %d of %d stated values correct", len(statements), incorrectCount, correctCount, statedCount)

	if incorrectCount*100 > len(statements) || correctCount*100 < 85*statedCount {
		t.Error("expected at most 1% incorrect results and a recall of at least 85%")
	}
}

func TestParseReturnsAllNutrients(t *testing.T) {
	// Each line is "text => result of parseAndFormat". In the text, " \ " stands for a line break.
	const table = `
		 | 100 g | 30 g \ Energie | 1.602 kJ | 481 kJ \ Fett | 5,2 g | 1,6 g \ Kohlenhydrate | 8 g | 2,4 g \ Eiweiß | 75 g | 22,5 g => 30 75 5.2 8 382.9
		Serving size 1 bar (2.12 oz / 60 g) \ Calories 210 \ Calories from Fat 70 \ Saturated Fat 3g \ Total Fat 9g \ Net carbs 3g \ Protein 21g => 60 35 15 - 350
		Per 100 g: Energy (kJ/kcal) 1600/378, grasas saturadas 2 g, grasas 6 g => - - 6 - 378
		Per 100 g / per serving (30 g): Protein 80 g / 24 g, fat 5 g / 1.5 g => 30 80 5 - -
		Nährwerte pro 100 g (pro Portion 30 g) \ Eiweiß 80 g (24 g) => 30 80 - - -
		Protein: 24g \ Serving size: 30g => 30 80 - - -
		Protein 24 g (per 30 g serving) => 30 80 - - -
		Protein per serving (32 g): 24 g => 32 75 - - -
		Protein/100g: 80g => - 80 - - -
		Protein/serving: 24 g \ Serving: 1 scoop = 30 g => 30 80 - - -
		Serving size: 30 g (1 scoop) \ • Protein – 24 g \ • Fat – 1.5 g => 30 80 5 - -
		24 g Eiweiß pro Portion (30 g) => 30 80 - - -
		Mit einem Eiweißgehalt von 80 %. => - 80 - - -
		It has a protein content of 78 g per 100 g. => - 78 - - -
		25 grams protein per scoop. Scoop size 32 g. => 32 78.1 - - -
		24g of protein (30g scoop) => 30 80 - - -
		Serving size: 2 scoops (70 g). Each scoop has 25 g protein. => 70 71.4 - - -
		One 30-gram scoop gives you 24 grams of protein and 120 calories. => 30 80 - - 400
		Per 30g: 24g protein => 30 80 - - -
		100 g: 80 g protein, 5 g fat => - 80 5 - -
		100 g of powder contain 80 g of protein. => - 80 - - -
		There are 80 g of protein in 100 g. => - 80 - - -
		In 100 g stecken 80 g Eiweiß. => - 80 - - -
		80 g Protein auf 100 g => - 80 - - -
		24 g di proteine su 30 g di prodotto => 30 80 - - -
		24 g de protéines par portion de 30 g => 30 80 - - -
		Protein (per 100 g) | 80 g \ Protein (per serving) | 24 g => - 80 - - -
		Per serving (30 g) | Per 100 g \ Protein | 24 g (48%) | 80 g (160%) => 30 80 - - -
		Amount | Per 100 g | Per serving | % RI \ Protein | 80 g | 24 g | 48 \ Serving size | 30 g => 30 80 - - -
		Nutrition per 100 g \ Protein | 80 g \ Whey protein de 1000 g => - 80 - - -
		Per 100 g | Per 100 ml \ Protein | 80 g => nothing
		Per 100 g | Per 30 g \ Protein | 24 g | 80 g => nothing
		With 24 g protein, available in 100 g bags => nothing
		Serving size: 5 g => 5 - - - -
		Serving size 1 scoop (319) \ Total Fat 1.5g \ Protein 249 => 31 77.4 4.8 - -
		Per 100 g: protein 80 g, energy 1650 kcal => - 80 - - -
		Per 100 g: protein 80 g, energy 120 kcal => nothing
		Per 100 g: protein 8 g, fat 0 g, carbohydrate 0 g, energy 700 kcal => nothing
		 | Quantity per serving | Quantity per 100g / 100mL \ Protein | 8 g | 3.2 g => - 3.2 - - -
		Quantity per serving \ Quantity per 100g / 100mL \ Protein \ 8 g \ 3.2 g => - 3.2 - - -
		Quantity per serving \ Quantity per 100 g \ Protein | 8 g => nothing
		Quantity per serving \ Quantity per 100 g \ Protein \ 8 g \ Per serving 8 g \ 3.2 g \ Per 100 grams 3.2 g => - 3.2 - - -
		Protein 8.2g Per serving8.2g 3.3g Per 100 grams or millilitres3.3g => - 3.3 - - -
		£2.28 per 100 g \ Energy 120 kcal \ Protein 24 g => nothing
		Per 100 g \ Fat 5 g \ § \ Protein 24 g => - - 5 - -
		Avg qty per serving Avg qty per 100 g (or 100 ml) \ Protein 8 g 3.2 g => - 3.2 - - -
		Values | per 100g | % RI per 100g | adult RI \ Protein | 0.9g | - | 50g => - 0.9 - - -
		Values | per serving | per 100 g \ Protein | 24 g | - => nothing
		Values | 100g contains | A serving contains | Reference intake \ Protein | 9.0g | 2.7g | 50g => - 9 - - -
		Typical Values | Per 100g | Each slice (40g) | %RI* | RI* for an average adult \ Protein | 9.0g | 3.6g | 7% | 50g => 40 9 - - -
		Typical values | Per 100g as sold | Per 30g with 125ml semi-skimmed milk \ Protein | 9.0g | 7.1g => - 9 - - -
		Per 100 g \ Protein | 10.5 | g \ Fat | 2 | g => - 10.5 2 - -
		Pour 100 g : \ Energie (kJ) : 1580 \ Energie (kcal) : 374 \ Graisses (g) : 6.2 => - - 6.2 - 374
		Nutrition | per 100 g / pour 100 g \ Fat / Lipides | 5 g \ Protein / Proteiini | 80 g => - 80 5 - -
		Per 1 scoop (30 g) / pour 1 mesure (30 g) \ Protein - Protéines 24 g => 30 80 - - -
		Wartość odżywcza | w 100 g | w porcji 30 g \ Białko | 80 g | 24 g => 30 80 - - -
		Soort | Per 100 Gram. \ Eiwitten | 8.5 g => - 8.5 - - -
		Durchschnittliche Nährwerte | pro 100 g (unzubereitet) \ Eiweiß | 12 g => - 12 - - -
		Valores medios por 100 gr \ Proteínas \ 6,3 gr \ Grasas \ 30 gr => - 6.3 30 - -
		Valori nutrizionali | per 100g | per porzione (25 g) | %AR* \ Proteine/g | 8,0 | 2,0 | 4 => 25 8 - - -
		Besin Değerleri | 100 g / ml \ Protein (g) | 3.1 => - 3.1 - - -
		Portion/Serving Size: 25 g \ Fett/Fat 1 g \ Protein/Protein 20 g => 25 80 4 - -
		Per serving \ 24g \ Protein \ 5.5g \ BCAAs \ 120 \ Calories => nothing
		Per 100 g \ 5 g \ Fat \ 80 g \ Protein \ 6 g \ Carbs => nothing
		100 g \ 30 g \ Protein \ 80 g \ 24 g \ Fat \ 5 g \ 1.5 g => 30 80 5 - -
		Values | Vanilla per 100 g | per 30 g | Cocoa per 100 g | per 30 g \ Protein | 80 g | 24 g | 72 g | 21.6 g => 30 - - - -
		Per serving \ Per 100g \ Protein \ Approx. 0.9g \ Approx. 0.6g => - 0.6 - - -
		Per 100g \ Protein (dry basis) | 82 g \ Protein (as-is) | 80 g => - 80 - - -
		Serving size 30 g \ Protein 24 g \ Calories per gram: Fat 9 • Carbohydrate 4 • Protein 4 => 30 80 - - -
		Per 100 g \ 350 \ Calories \ 33 g \ Protein \ 36 g \ Carbs => nothing
		Nutrition \ 60 g \ 100 g \ Protein | 20 g => nothing
		Protein: 24.4 g (30 g); 81.3 g (100 g) => 30 81.3 - - -
		Energy: 500 kJ / 120 kcal (30 g); 1670 kJ / 400 kcal (100 g) => - - - - 400
		Values (cooked) | per 100 g \ Protein | 5.5 g => nothing
		Values | per 100 g (drained) | per can (102 g) \ Protein | 25 g | 25.5 g => nothing
		Values | per 100 g | per 30 g** \ Protein | 78 g | 33.6 g \ * Reference intake \ ** with 300 ml milk => - 78 - - -
		Values | per 100 g | per 30 g* \ Protein | 80 g | 24 g \ ** with 300 ml milk => 30 80 - - -
		When cooked as directed \ Values | per 100 g \ Protein | 5.5 g => nothing
		Prepared \ Nutrition \ Per 100 g \ Protein | 5.5 g => nothing
		Per 100 g \ When cooked \ Protein | 5.5 g => nothing
		Per 100 g \ Protein | 12 g \ When cooked \ Per 100 g \ Protein | 5.5 g => - 12 - - -
		Cooked in minutes \ Made in Italy \ Per 100 g \ Protein | 12 g => - 12 - - -
		Serving size | 60 g \ Protein | 33.3 g \ All values per 100 g => 60 - - - -
		Serving size | 60 g \ Per serving \ Protein | 18 g \ Also sold per 100 g => 60 30 - - -
		Serving size | 60 g \ Protein | 18 g \ Amino acids per 100 g \ Valine | 5 g => 60 30 - - -
		Per 100 g \ Fat | 6 g \ Protein | 78, 5 g => - - 6 - -
		Per 100 g \ Protein (g) | 78, 55 \ Fat (g) | 6 => - - 6 - -
		Serving size 20 g \ Protein 25 g => nothing`

	for line := range strings.Lines(table[1:]) {
		text, expected, _ := strings.Cut(strings.Trim(line, "\t\n"), " => ")

		got := parseAndFormat(strings.ReplaceAll(text, ` \ `, "\n"))
		if got != expected {
			t.Errorf("%s: got %s, expected %s", text, got, expected)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Serving size 2 scoops (46 g)\n\tper 100 g\t%RI\nEnergy 1 680 kJ\nProtein (g): 21 42%. 25 g of fat per scoop")
	f.Add("\tEnergy\tFat\tProtein\n100 g\t390 kcal\t6\t75 g")

	f.Fuzz(func(t *testing.T, text string) {
		statement := nutrition.Parse(text)
		got := statement.Values

		tables, _ := nutrition.ParseFlavorTables(text, strings.Fields)
		titleProtein, claim := nutrition.ParseTitleProtein(text)

		_, err := json.Marshal([]any{statement, tables, titleProtein, claim, nutrition.ParseCapsuleStrength(text)})
		if err != nil || got != nil && !nutrition.IsPlausible(got) {
			t.Errorf("got %+v and JSON error %v, expected plausible, serializable values", got, err)
		}
	})
}

func TestDirectionWithOptionalMilkStatesServingWeight(t *testing.T) {
	for _, text := range []string{
		"20 g protein per serving. Mix 1 scoop (25 g) with water or milk.",
		"20 g de proteína por porción. Mezclar una medida (25 g) con leche o agua.",
	} {
		got := nutrition.Parse(text).Values
		if got == nil || got.ProteinG == nil || *got.ProteinG != 80 {
			t.Errorf("%s: got %+v, expected 80 g of protein", text, got)
		}
	}
}

func TestBasisOfPreparedFoodOrDryMatterYieldsNoValues(t *testing.T) {
	for expected, headers := range map[string][]string{
		"nothing": {
			"per 100 g tillagad", "per 100 g avrunnen vikt", "w 100 g po przygotowaniu", "w 100 g po ugotowaniu", "na 100 g po uvaření",
			"100 g elkészített termékben", "100 g keitettynä", "por 100 g escorrido", "pr. 100 g tilberedt", "per 100 g după preparare",
			"na 100 g pripremljenog proizvoda", "pour 100 g de produit reconstitué", "pro 100 g Abtropfgewicht", "pro 100 g verzehrfertig",
			"per 100 g of dry matter", "pro 100 g Trockenmasse", "pour 100 g de matière sèche", "por 100 g de materia seca",
			"per 100 g di sostanza secca", "per 100 g droge stof", "w 100 g suchej masy", "na 100 g sušiny",
		},
		// Dry food is the product as sold.
		"- 12 2 - -": {"per 100 g dry", "por 100 g de producto seco", "w 100 g suchej mieszanki", "w 100 g przed przygotowaniem"},
	} {
		for _, header := range headers {
			got := parseAndFormat("Nutrition | " + header + "\nFat | 2 g\nProtein | 12 g")
			if got != expected {
				t.Errorf("%s: got %s, expected %s", header, got, expected)
			}
		}
	}
}

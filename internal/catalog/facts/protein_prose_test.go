package facts_test

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
)

// Each line has the form "listing :: description => grams of protein in the first offer", with 0 for unknown.
const proteinProseCases = `
	Whey 900 g :: 24 g protein per 30 g scoop => 720
	Whey 900 g :: Each 30g serving delivers 24g of ultra-filtered, undenatured whey protein. => 720
	Whey 900 g :: 24 grams of the purest, muscle-building protein in every 30 g scoop. => 720
	Whey 900 g :: 24 grams of 100% whey protein per 30-gram serving. => 720
	Whey 900 g :: 24 grams of 100 percent whey isolate protein per 30 g serving. => 720
	Whey 900 g :: A 30g serving size of Titan Gold contains 24g of whey protein. => 720
	Whey 900 g :: One scoop (30 g) gives you an impressive 24 g of top-quality protein. => 720
	Whey 900 g :: 24g Protein | 5.5g BCAA | 120 kcal per 30g serving => 720
	Whey 900 g :: 24g protein/serving. Serving size: 30g => 720
	Whey 900 g :: <li>24g protein per serve</li><li>30 serves</li> => 720
	Whey 900 g :: <li>24g protein per serving</li><li>30 servings per tub</li> => 720
	Whey 900 g :: With 24 g of protein per shake. Mix one scoop (30 g) with 250 ml of water. => 720
	Whey 900 g :: Packed with 24 g of protein. Directions: mix 1 scoop (30 g) with 250 ml of water. => 720
	Whey 900 g :: Protein per serving: 24 g<br>Serving size: 30 g => 720
	Whey 900 g :: Per Serving: Protein (24g). Serving size 30 g => 720
	Whey 900 g :: Protein per scoop (30 g): 24 g => 720
	Whey 900 g :: 24g* protein per 30 g scoop => 720
	Whey 900 g :: 24 g of great tasting New Zealand protein per 30 g scoop => 720
	Whey 900 g, 30 Servings :: High in protein (24 g per serve) => 720
	Whey 900 g, 30 Servings :: Take whey protein (30 g per serve) => 0
	Whey 900 g :: 24 gm protein per 30 gm scoop => 720
	Whey 900 g :: 24 gms of protein per scoop of 30 gms => 720
	Whey 900 g :: Each 25 g scoop mixes well. Every serving has 25 g of protein. => 0
	Whey 900 g :: Contains 80% protein. => 720
	Whey 900 g :: Contains 78% protein. 24 g protein per 30 g scoop => 702
	Whey 900 g :: Contains 80% protein. 24 g protein per 31 g scoop => 697
	Whey 900 g :: Contains 78% protein. 24.0 g protein per 30 g scoop => 720
	Whey 900 g :: Contains 72% protein. 24 g protein per 30 g scoop => 720
	Whey 900 g :: It has 78 g of protein per 100 g.<br>Serving size: 30 g<br>Amount per serving<br>Protein 24 g => 702
	Whey 900 g :: With a protein content of 80%, it mixes well. => 720
	Whey 900 g :: It has an 80% protein content. => 720
	Whey 900 g :: 80% protein by weight => 720
	Whey 900 g :: Made of 80% whey protein concentrate and 20% isolate. => 0
	Whey 900 g :: Up to 80% protein. => 0
	Whey 900 g :: Up to 24 g of ultra-filtered protein per 30 g scoop => 0
	Whey 900 g :: Protein content of up to 80%. => 0
	Whey 900 g :: Protein 88-90% => 0
	Whey 900 g :: Contains 76% - 80% protein. => 0
	Whey 900 g :: Une teneur de 76% à 80% de protéines. => 0
	Whey 900 g :: Contains 21 g to 24 g protein per 30 g scoop. => 0
	Whey 900 g :: 21 à 24 g de protéines par portion de 30 g => 0
	Whey 900 g :: 90% protein on a dry basis. => 0
	Whey 900 g :: 32 g protein per 30 g scoop with milk => 0
	Whey 900 g :: 5 g of BCAAs from protein per 30 g scoop => 0
	Whey 900 g :: 5 g of leucine rich protein fractions and 3 g of creatine plus protein per 30 g scoop => 0
	Whey 900 g :: Add 30 g of this delicious protein to water. 30 servings. => 0
	Whey 900 g :: Mix 30 g of protein with water. 30 servings. => 0
	Whey 900 g :: Nutritionals Per: 30g 100g Energy 500 kJ 1,660 kJ Protein 24g 80g Fat 1.5g 5g => 720
	Whey 900 g :: Je 100 g Portion 30 g Energie 1660 kJ 500 kJ Protein 80 g 24 g Fett 5 g 1,5 g => 720
	Whey 900 g :: 24 g Protein pro Portion (30 g) => 720
	Whey 900 g :: Eine Portion (30 g) liefert dir 24 g hochwertiges, natives Protein. => 720
	Whey 900 g :: Mit einem Proteingehalt von 80 % ideal nach dem Training. => 720
	Whey 900 g :: Mit 80 % Eiweißanteil. => 720
	Whey 900 g :: Eiweißgehalt: 80 % => 720
	Whey 900 g :: Bis zu 24 g Protein pro Portion (30 g) => 0
	Whey 900 g :: 24 g de protéines par dose de 30 g => 720
	Whey 900 g :: 24 g de protéines de haute qualité par portion de 30 g => 720
	Whey 900 g :: Une teneur en protéines de 80 %. => 720
	Whey 900 g :: 80 % de protéines => 720
	Whey 900 g :: 24 g de proteína por servicio de 30 g => 720
	Whey 900 g :: 24 g de proteína de alta calidad por toma (30 g) => 720
	Whey 900 g :: Cada cacito de 30 g aporta 24 g de proteína. => 720
	Whey 900 g :: Con un contenido proteico del 80%. => 720
	Whey 900 g :: 24 g di proteine per dose da 30 g => 720
	Whey 900 g :: Ogni misurino (30 g) apporta 24 g di proteine. => 720
	Whey 900 g :: Con un contenuto proteico dell'80%. => 720
	Whey 900 g :: 24 gram eiwit per schep van 30 gram => 720
	Whey 900 g :: 24 gram eiwitten per dosering (30 gram) => 720
	Whey 900 g :: Met een eiwitgehalte van 80%. => 720
	Whey 900 g :: Her serviste (30 g) 24 g protein içerir. => 720
	Whey 900 g :: 1 ölçek (30 gr) 24 gr protein içerir. => 720
	Whey 900 g :: %80 protein oranı => 720
	Whey | | | 30 Servings :: Each serving provides 25g of fast-acting 100% premium whey protein. => 750
	Whey | | | 30 Servings :: 25g of high-quality whey isolate per serve => 0
	Whey 30 Servings :: Packed with 25 g of protein. Each scoop contains over 5 grams of BCAAs from protein. => 750
	Whey 30 Servings :: 25g protein per scoop. Each scoop has 5g of BCAAs. => 750
	Whey 30 Servings :: Delivers 25 grams whey protein and 5.2 grams BCAAs per serving. => 750
	Whey 30 Servings :: 25g of protein per serving. Also try our bars with 20g of protein. => 750
	Whey 30 Servings :: Two scoops deliver 50 g of protein. => 0
	Whey 30 Servings :: 18g Whey Protein Concentrate & 12g Whey Protein Isolate per serving => 0
	Whey Protein, 24g Protein, 30 Servings, 2 lb => 720
	Whey Protein 1 kg, 24 g Protein per 30 g Scoop => 800
	Whey Protein 1 kg - 80% Protein => 800
	100% Whey Protein 1 kg => 0
	Whey Protein 80% 1 kg => 0
	32% Protein Bar (24x60g) => 460.8
	Protein Bar 50% 12 x 50 g => 0
	Protein Bar 21 g Protein, Box of 12 => 252
	21g Protein Bar 12 x 60 g => 252
	Protein Bar | | | 1 Bar / Banana :: Each bar contains 15g of top-quality protein. => 15
	Protein Bar | | | Banana / 1 Bar :: With no added sugar, 20 grams of protein and great taste. => 20
	Protein Bar | | | Box of 12 :: 20g protein in every bar => 240
	Protein Cookie 12 Box :: Loaded with 18g of protein, but with 1g of sugar. => 216
	Protein Cookie 12 Box :: 8 g of protein per half cookie => 0
	Protein Muffin | | | 12 Pack :: Made with 15g of dairy-free protein. => 180
	Protein Shake 12 x 330 ml :: 25 g of protein per shake => 300
	Протеин 900 г :: <table><tr><td>Състав<td>На 100 г<td>На доза 30 г<tr><td>Белтъчини<td>80 г<td>24 г</table> => 720
	Протеин 900 г :: До 24 г протеин на доза от 30 г => 0
	Πρωτεΐνη 900 γρ :: Ανά 100 γρ: Πρωτεΐνες 80 γρ => 720
	Whey 900 g :: Výživové údaje na 100 g<br>Bílkoviny 80 g => 720
	Whey 900 g :: Tápérték 100 g<br>Fehérje 80 g => 720
	Whey 900 g :: Ravintosisältö / 100 g<br>Proteiini 80 g => 720
	Whey 900 g :: Maistinė vertė 100 g<br>Baltymai 80 g => 720
	Whey 900 g :: Hranilna vrednost na 100 g<br>Beljakovine 80 g => 720
	Whey Sachet 30 g :: 24 g protein per serving => 24
	Whey 10 x 30 g :: 24 g protein per serving => 240
	Protein Pastry 60 g x 10 :: Packed with 20 g of protein. => 200
	Protein Cookie 80 g :: 10 g protein per serving => 0
	Protein Cookies 12 Pack :: Each two-cookie serving has 16 g of protein. => 0
	Protein Cookies, 12 Cookies :: Each two-cookie serving has 16 g of protein. => 96
	Whey 10 x 30 g :: 24 g protein per sachet => 240
	Whey 30 Servings :: 100% whey with 25 g of protein. => 750
	Whey 30 Servings :: Each serving delivers 25 g of smooth, fast and time-released protein. => 750
	Whey 30 Servings :: Elke portie bevat maar liefst 25 gram eersteklas wei-eiwit. => 750
	Whey 30 Servings :: Jede Portion liefert 25 g schnell verfügbares Molkenprotein. => 750
	Whey 30 Servings :: Ogni porzione fornisce 25 g di ottime proteine. => 750
	Whey 30 Servings :: Cada servicio proporciona 25 g de excelente proteína. => 750
	Whey 30 Servings :: 25 g of silky protein per serving => 750
	Protein Bar 70 g :: This 90 g bar has 27 g of protein. => 0
	Protein Bar | | | 35 g, 70 g :: Each 70 g bar has 20 g of protein. => 10
	Protein Wafer 10 Pack :: Each wafer has 15 g of protein and little sugar compared with sweets. => 150
	Whey 900 g :: Chicken has 31 g of protein per 100 g, compared with our 80. => 0
	Protein Chips 8 x 30 g :: 18 g of protein per bag => 144
	Protein Balls 6 x 20 g :: 24 g of protein per pack => 0
	Protein Cookies 2 x 25 g :: 10 g of protein per pack => 0
	Whey 30 Servings :: Made from natural ingredients, it offers 25 g of protein. => 750
	Whey 30 Servings :: Ingredients: 25 g whey protein, cocoa => 0
	Whey 900 g :: Our ingredients include 80% protein, cocoa and salt. => 0
	Whey 30 Servings :: It delivers 25 g of protein while tasting great. => 750
	Whey 900 g :: Plus de 24 g de protéines par dose de 30 g => 720
	Whey 900 g :: Moins de 24 g de protéines par dose de 30 g => 0
	Protein Bar - 20g high protein | | | 1 bar x 60 g => 20
	Whey, 20 Sachets :: 24 g of protein per serving => 480
	Titan Slab | Protein Bars | | Box of 12 :: Packed with 15 g of protein. => 180
	Whey 30 Servings :: Just blend 30 g of Titan Vanilla Protein into a smoothie. => 0
	Whey 30 Servings :: Shake water with 30 g of our tasty protein. => 0
	Whey 30 Servings :: 30 g of Titan Protein contains plenty of leucine. => 0
	Whey 30 Servings :: Each serving provides 12 g of amino acids from protein. => 0
	Whey 30 Servings :: Each serving provides 40 g of oats and protein. => 0
	Whey 30 Servings :: Each serving provides 6 g of Flexamin joint protein. => 0
	Whey 900 g :: Each 30 g serving provides: + Over 23 g of protein + Less than 2 g of fat => 690
	Whey 900 g :: More than 23 g of protein per 30 g serving => 690
	Whey 900 g :: Less than 23 g of protein per 30 g serving => 0
	Whey 900 g :: No more than 23 g of protein per 30 g serving => 0
	Whey 900 g :: Over 20 g of protein per serving! Each 30 g serving has 24 g of protein. => 720
	Whey 900 g :: Over 20 g of protein per 30 g serving, and up to 24 g of protein in some flavors. => 0
	Whey 900 g :: Over 5 g of protein per 30 g serving => 0
	Whey 30 Servings :: 25g+ of protein per serving => 750
	Whey 900 g :: It has over 80 percent protein content. => 720
	Whey 900 g :: Mit 80 Prozent Eiweiß. => 720
	Whey 900 g :: It has 20 g of protein per serving (80 percent). => 720
	Whey 900 g :: It has 20 g of protein per serving (40%). => 0
	Whey 900 g :: A 30 g serving contains 25 g of whey protein isolate. => 0
	Whey 900 g :: A 30 g serving contains 27 g of whey protein hydrolysate. => 0
	Whey 900 g :: Une dose de 30 g apporte 27 g d'isolat de protéines de lactosérum. => 0
	Whey 900 g :: Isolat de protéines : 27 g par dose de 30 g => 0
	Whey 900 g :: Cada servicio de 30 g aporta 27 g de proteína en polvo. => 0
	Whey 900 g :: Cada servicio de 30 g aporta 27 g de proteína de suero aislada. => 0
	Whey 900 g :: Cada servicio de 30 g aporta 24 g de proteína de suero. => 720
	Whey 900 g :: Ogni porzione da 30 g fornisce 27 g di proteine del siero del latte concentrate. => 0
	Whey 900 g :: Eine Portion (30 g) liefert 27 g Molkenprotein-Konzentrat. => 0
	Whey 900 g :: Porcja 30 g zawiera 27 g izolatu białka serwatkowego. => 0
	Whey 900 g :: A 30 g serving contains 24 g of protein from whey isolate. => 720
	Whey 900 g :: A 30 g serving contains 28 g of whey protein isolate. That is 24 g of protein per serving. => 720
	Whey 900 g :: A 30 g serving contains 27 g of whey protein concentrate. => 0
	Whey 30 Servings :: Each serving has 15 g of whey protein isolate + 10 g of collagen. => 0
	Whey 30 Servings :: Stir in 30 g of whey protein isolate. => 0
	Whey 30 Servings :: 25 g Protein Per Serving 5.2 g Natural BCAAs and enzymes => 750
	Whey 30 Servings :: 25 g Protein Per Serving 5.2 g Naturally Occurring BCAAs => 750
	Whey 30 Servings :: Each scoop has 25 g of protein, while staying low in sugar. => 750
	Whey 30 Servings :: A scoop of soy has 20 g of protein, while our scoop has 25 g of protein. => 0
	Whey 30 Servings :: Each serving adds 25 g of protein to your daily intake. => 750
	Whey 30 Servings :: 50 g of protein is the usual intake. => 0
	Whey 30 Servings :: It raises your intake of nutrients. 25 g of protein per serving => 750
	Whey 900 g :: Packed with 24 g of protein. Directions: mix 1 scoop (15 g) with water. => 0
	Whey 900 g :: Packed with 12 g of protein. Directions: mix 1 scoop (30 g) with water. => 0
	Whey 900 g :: Serving size: 300 g. Each serving has 24 g of protein. => 0
	Mass Gainer 3 kg :: Its whey has 80% protein. => 0
	Protein Bar | | | Box of 12 :: 15g Protein 25% RDI Iron => 180
	Protein Bar | | | Box of 12 :: 30 g of protein per 70 g bar => 360
	Protein Bar | | | Box of 12 :: With 27 g of protein, including 5 g of protein from nuts. => 324
	Protein Cookie by Titan | | | 1 Cookie :: Each cookie has 16 g of protein. => 16
	Whey 900 g :: As much as 24 g of protein per 30 g scoop => 0
	Whey 900 g :: Hasta un 80% de proteína => 0
	Whey 900 g :: Tot wel 24 gram eiwit per schep van 30 gram => 0
	Whey 900 g :: Do 24 g białka w porcji 30 g => 0
	Whey 900 g :: Up to 25 g of protein, depending on the flavor. 25 g protein per 30 g scoop => 0
	Whey 25 g Protein, 30 Servings :: Up to 25 g of protein per serving. => 0
	Whey 900 g - 80% Protein :: Up to 80% protein. => 0
	Whey 900 g - 78% Protein :: 24 g protein per 30 g scoop => 702
	Whey 900 g - 80% Protein :: 24 g protein per 31 g scoop => 697
	Whey 900 g :: 24 g protein per 30 g scoop. Each scoop has 23.6 g of protein. => 708
	Whey 30 Servings :: 24 g protein per serving. Each serving has 23.5 g of protein. => 705
	Whey 24.4 g Protein, 30 Servings :: 24 g protein per serving. => 732
	Whey 900 g :: 24 g de protéines par dose. Mélangez une dose (environ 30g) avec 200 ml d'eau ou de lait. => 720
	Whey 900 g :: 24 g de protéines par portion. Mélangez 30 g de poudre avec 240 ml d'eau. => 720
	Whey 900 g :: 24 g protein per serving. Add 40 g of oats. => 0
	Whey 900 g :: 24 g protein per serving. Mix 1 to 2 scoops (60 g) with water. => 0
	Mass Gainer 3 kg :: Serving size: 2 scoops (50 g each)<br>Protein 25 g => 750
	Mass Gainer 3 kg :: Serving size: 2 x 50 g scoops<br>Protein 25 g => 750
	Mass Gainer 3 kg :: Portion: 2 Messlöffel à 50 g<br>Eiweiß 25 g => 750
	Mass Gainer 3 kg :: Porción: 2 cacitos de 50 g<br>Proteínas 25 g => 0
	Protein Cookies, 12 Cookies :: Serving size: 1/2 cookie<br>Protein 8 g => 192
	Protein Bar 60 g :: Protein: 38% of calories => 0
	Protein Bar 60 g :: Macros: 38% protein, 32% carbs, 30% fat => 0
	Protein Bar 60 g :: Avec 30% de protéines en plus => 0
	Whey 900 g :: Avec 70% de protéines de pois et 30% de riz => 0
	Whey 900 g :: Pudra furnizează 82 g de proteine la 100 g de produs. => 738
	Whey 30 Servings :: 48 g of protein per daily dose (2 servings). => 0
	Whey 30 Servings :: Two servings a day provide 48 g of protein. => 0
	Whey 30 Servings :: 48 g de protéines pour 2 doses. => 0
	Whey 30 Servings :: Take 2 servings daily. Packed with 24 g of protein. => 720
	Whey 30 Servings :: Adults need 50 g of protein daily. => 0
	Whey 30 Servings :: Studies show that 20 g of protein after training is enough. => 0
	Whey 30 Servings :: Mixed with milk it gives you 32 g of protein. => 0
	Whey 900 g :: Between 22 and 24 g of protein per 30 g scoop => 0
	Whey 900 g :: Provides 48% protein RDA => 0
	Whey 30 Servings :: Each serving has 24, 5 g of protein. => 0
	Whey 30 Servings :: Per serving: calories 120, 24 g protein. => 720
	Whey 30 Servings :: Each serving has 12 g of whey protein and 12 g of casein protein. => 0
	Whey 30 Servings :: Each serving has 20 g of whey protein and 5 g of casein protein. => 0
	Whey 30 Servings :: Each serving has 20 g of whey protein plus 5 g of micellar casein. => 0
	Whey 30 Servings :: Each serving has 20 g of protein from whey and 5 g from peas. => 0
	Whey 30 Servings :: Protein per serving: 20 g from whey and 5 g from casein => 0
	Whey 30 Servings :: Each serving has 25 g of protein (20 g from whey and 5 g from casein). => 750
	Whey 30 Servings :: Each serving has 24 g of protein and 5 g of organic greens. => 720
	Whey 30 Servings :: Each serving has 24 g of protein and 2 g net carbs. => 720
	Whey 30 Servings :: Each serving has 24 g of protein and 0 g of added sugar. => 720
	Whey 30 Servings :: Double the scoop for 48 g of protein. => 0
	Whey 30 Servings :: Eine doppelte Portion liefert 48 g Eiweiß. => 0
	Whey 30 Servings :: Double Chocolate has 24 g of protein per serving. => 720
	Whey 30 Servings :: Try our bar with 20 g of protein. => 0
	Whey 30 Servings :: 24 g of protein per serving. Pair it with our cookie with 15 g of protein. => 720
	Protein Bar 12 Pack :: 10 g protein per serving, 2 servings per bar => 240`

func TestProteinTotalFromProse(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(proteinProseCases)) {
		text, expectedText, _ := strings.Cut(line, "=>")
		text, description, _ := strings.Cut(text, "::")

		expected, err := strconv.ParseFloat(strings.TrimSpace(expectedText), 64)
		if err != nil {
			t.Fatal(err)
		}

		listing := parseListing(text)
		listing.Description = description
		derived := deriveFacts(listing)
		offer := model.Offer{Facts: derived.Offers[0]}

		if got := offer.ProteinGrams(derived.Nutrition); math.Abs(got-expected) > 1 {
			t.Errorf("%s: got %g", strings.TrimSpace(line), got)
		}
	}
}

func TestBestSourceOfProteinIsSelected(t *testing.T) {
	for _, test := range []struct {
		page, description string
		expected          float64
	}{
		{"Per 100 g\nProtein\t72 g", "24 g protein, 2 g fat and 120 kcal per 30 g scoop", 72},
		{"Serving size 30 g\nProtein\t24 g\nFat\t2 g", "Per 100 g: protein 78.6 g", 78.6},
	} {
		listing := parseListing("Whey 900 g")
		listing.Page.Nutrition = test.page
		listing.Description = test.description

		if got := *deriveFacts(listing).Nutrition.ProteinG; got != test.expected {
			t.Errorf("page %q, description %q: got %g, expected %g", test.page, test.description, got, test.expected)
		}
	}
}

func TestProteinOfPieceIsNotItsWeight(t *testing.T) {
	for text, expected := range map[string]string{
		"Protein Bar 48 g | | | Box of 12": "&{12 count}",
		"Protein Bar 48 g":                 "<nil>",
		"Protein Bar 90 g | | | Box of 12": "&{1080 g}",
	} {
		listing := parseListing(text)
		listing.Description = "Each bar has 48 g of protein."

		if got := fmt.Sprint(deriveFacts(listing).Offers[0].Quantity); got != expected {
			t.Errorf("%s: got quantity %s, expected %s", text, got, expected)
		}
	}
}

package facts_test

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/catalog/facts/category"
	"github.com/shopwren/shopwren/internal/model"
)

func newPresetCollection(t testing.TB, name string) facts.Collection {
	set, err := category.NewSet([]string{name}, nil)
	if err != nil {
		t.Fatal(err)
	}

	return facts.Collection{Name: name, Categories: set}
}

func deriveFacts(listing *model.Listing) model.Facts {
	return new(facts.Deriver).Derive(listing, nil, nil)
}

// parseListing parses "title | categories | tags | variants". All fields but the title are comma-separated lists.
func parseListing(text string) *model.Listing {
	var fields [4][]string
	for i, field := range strings.Split(text, "|") {
		fields[i] = strings.FieldsFunc(strings.TrimSpace(field), func(r rune) bool { return r == ',' && i > 0 })
	}

	listing := &model.Listing{
		Title:      fields[0][0],
		Categories: fields[1],
		Tags:       fields[2],
		Offers:     make([]model.Offer, max(len(fields[3]), 1)),
	}

	for i, name := range fields[3] {
		listing.Offers[i] = model.Offer{Number: i, Listed: true, Name: name}
	}

	return listing
}

func TestNonGoodsDetection(t *testing.T) {
	for expected, texts := range map[bool][]string{
		true: {
			"E-Gift Card", "Gift Cards $50", "Shipping Protection by Route", "Geschenkgutschein 25 €", "Carte cadeau",
			"Tarjeta regalo", "Buono regalo", "Cadeaubon", "HEDİYE KARTI", "Tip", "Pfand", "Roastery Tour | Events",
			"Engraving | OPTIONS_HIDDEN_PRODUCT", "Cover | Insurance",
		},
		false: {
			"Gift Card Holder", "Gift Box", "Beans with gift card", "Felt tip pen", "Sun protection", "Shipping box",
			"Tip for dripper", "Beans | Events,Coffee", "Ribbon | Gift wrap", "Beans | Gifts & gift cards",
		},
	} {
		for _, text := range texts {
			got := deriveFacts(parseListing(text)).NotGoods
			if got != expected {
				t.Errorf("%s: got %t, expected %t", text, got, expected)
			}
		}
	}

	reward := parseListing("Whey sample 30 g | | | One")
	reward.Offers[0].Price = model.ParseAmount("0.01")

	got := deriveFacts(reward)
	if !got.NotGoods || got.Offers[0].Quantity != nil {
		t.Errorf("one-cent reward: got %+v, expected not goods and no quantity", got)
	}
}

func TestSnippet(t *testing.T) {
	for description, expected := range map[string]string{
		"":       "",
		"Coffee": "",
		"<p>Sweet &amp; bright.</p><p>Roasted on Mondays.</p>":                "Sweet & bright. Roasted…",
		"<style>" + strings.Repeat("p{}", 900) + "</style>One two three four": "One two…",
		strings.Repeat("word ", 500):                                          strings.TrimSpace(strings.Repeat("word ", 32)) + "…",
		strings.Repeat("茶", 30):                                               strings.Repeat("茶", 20) + "…",
	} {
		got := facts.BuildSnippet(description)
		if got != expected {
			t.Errorf("%.40q: got %q, expected %q", description, got, expected)
		}
	}
}

func TestSourcePrecedenceForNutritionRatingAndGTIN(t *testing.T) {
	listing := parseListing("Whey")
	listing.Offers[0].ID = "7"

	assertProtein := func(expected float64, expectedSource model.FactSource) {
		t.Helper()

		got := deriveFacts(listing)
		if got.Nutrition == nil || *got.Nutrition.ProteinG != expected || got.NutritionSource != expectedSource {
			t.Errorf("got %+v from %q, expected %g from %q", got.Nutrition, got.NutritionSource, expected, expectedSource)
		}
	}

	listing.Page.Label = "Per 100 g\nProtein 71 g\nFat 5 g"
	assertProtein(71, model.SourceLabel)

	listing.Description = "<p>72 g de prot&eacute;ines pour 100 g</p>"
	assertProtein(72, model.SourceDescription)

	listing.Attributes = []model.Attribute{{Name: "Protein per 100 g", Value: "73 g"}, {Name: "Marke", Value: "Fjell"}}
	assertProtein(73, model.SourceAttribute)

	listing.Page = model.PageFacts{
		Nutrition: "\tper 100 g\nProtein\t74 g",
		Rating:    &model.Rating{Value: 4.5},
		GTINs:     map[string]string{"7": "4006381333931"},
	}

	assertProtein(74, model.SourcePage)

	got := deriveFacts(listing)
	if got.Brand != "Fjell" || got.Rating.Value != 4.5 || got.RatingSource != model.SourcePage || got.Offers[0].GTIN != "4006381333931" {
		t.Errorf("got %+v, expected the attribute's brand and the page's rating and GTIN", got)
	}
}

func FuzzSnippet(f *testing.F) {
	f.Add("<p>Süß &amp; hell</p><table><tr><td><td>茶</table> and more words")
	f.Add("<td><td>one two three")

	f.Fuzz(func(t *testing.T, description string) {
		got := facts.BuildSnippet(description)
		if got != model.SanitizeLine(got) || utf8.RuneCountInString(got) > 160 {
			t.Errorf("got %q, expected a sanitized line of at most 160 runes", got)
		}
	})
}

func TestDeriverKeepsNoStateOfEarlierProducts(t *testing.T) {
	collections := []facts.Collection{newPresetCollection(t, "supplements"), newPresetCollection(t, "coffee-and-tea")}

	listings := []*model.Listing{
		parseListing("Whey Protein 1 kg + free shaker WP-1000X | Protein | Whey | Vanilla,Cosmic Berry"),
		parseListing("Morning Blend | Coffee | Ethiopia,Whey | Filter,Vanilla"),
		parseListing("Protein | Gift Cards | Coffee | 500 g"),
		parseListing("Vanilla | Protein | Protein | Filter"),
	}
	listings[0].Description = "<p>Directions</p><p>Per 100 g: protein 78 g. 33 servings per tub.</p><p>Recipe</p>"
	listings[1].Description = "<p>250 g</p><p>Process: washed</p>"

	var deriver facts.Deriver

	for _, previous := range listings {
		for _, listing := range listings {
			deriver.Derive(previous, collections, nil)

			expected := new(facts.Deriver).Derive(listing, collections, nil)
			if actual := deriver.Derive(listing, collections, nil); !reflect.DeepEqual(actual, expected) {
				t.Errorf("%q after %q: got %+v, expected %+v", listing.Title, previous.Title, actual, expected)
			}
		}
	}
}

func TestFlavorsOfMostVariantsShowFood(t *testing.T) {
	for line, expected := range map[string]string{
		"Nightfall|||Mango,Raspberry":     "mango",
		"Nightfall|||Mint,Black,Navy":     "",
		"Nightfall|||Mint / 38,Mint / 39": "",
		"Nightfall Shaker|||Mango,Lime":   "",
	} {
		if got := deriveFacts(parseListing(line)).Offers[0].Attributes.Flavor; got != expected {
			t.Errorf("%s: got flavor %q, expected %q", line, got, expected)
		}
	}
}

package title

import (
	"testing"

	"github.com/shopwren/shopwren/internal/extract/wordlist"
)

func TestSpellingsOfOneFlavorAgree(t *testing.T) {
	spellingsByFlavor := map[string][]string{
		"strawberry cream":          {"Strawberry & Cream", "Strawberries and Cream", "strawberries 'n' cream", "Erdbeer-Sahne", "1 kg / Strawberry Cream Flavour"},
		"cookie cream":              {"Cookies & Cream", "Cookie with cream", "Cookies n Cream"},
		"mango pineapple":           {"Mango Pineapple", "Pineapple-Mango", "Ananas & Mango"},
		"white chocolate raspberry": {"Raspberry White Choc", "WhiteChocRaspberry", "Weiße Schokolade Himbeere", "Chocolat blanc framboise"},
		"vanilla":                   {"VANILLA", "Vanillegeschmack", "Sabor vainilla", "Vanilya Aromalı"},
		"double rich chocolate":     {"Double Rich Chocolate"},
		"cosmic berry":              {"Cosmic Berry", "Cosmic Berries", "CosmicBerry / 500g"},
		"unflavored":                {"Unflavoured", "Neutral", "Sin sabor", "Aromasız"},
	}

	var parser Parser

	for expected, spellings := range spellingsByFlavor {
		for _, spelling := range spellings {
			if got := parser.ParseVariant(spelling).FindFlavor(); got != expected {
				t.Errorf("flavor of variant %q = %q, expected %q", spelling, got, expected)
			}
		}
	}
}

func TestCamelCaseWithoutFlavorIsNotSplit(t *testing.T) {
	if got := new(Parser).ParseVariant("Vanilla / AeroPress").Tokens.Text(2); got != "aeropress" {
		t.Errorf("third token = %q, expected %q", got, "aeropress")
	}
}

func TestFlavorOfTitle(t *testing.T) {
	expectedByTitle := map[string]string{
		"Whey Protein 1 kg - Salted Caramel":  "salted caramel",
		"Chocolate Peanut Butter Whey":        "chocolate peanut butter",
		"Creatine Unflavored":                 "unflavored",
		"Creatina sabor limón":                "lemon",
		"Казеин с вкус на ягода х900 г":       "strawberry",
		"Heraproteiini 1 kg mansikka":         "strawberry",
		"Whey Vanilla or Chocolate":           "",
		"Coconut Oil 500 ml":                  "",
		"Aceite de coco 500 ml":               "",
		"Cranberry Capsules":                  "",
		"Apple laptop":                        "",
		"Shaker Orange":                       "",
		"Cherry Lane Gazette, spring edition": "",
	}

	var parser Parser

	for text, expected := range expectedByTitle {
		if got := parser.Parse(text, "").FindFlavor(); got != expected {
			t.Errorf("flavor of title %q = %q, expected %q", text, got, expected)
		}
	}
}

func TestFlavorOptionAcceptsInventedNames(t *testing.T) {
	expectedByValue := map[string]string{
		"Island Breeze":        "island breeze",
		"Natural":              "unflavored",
		"Natural Vanilla":      "natural vanilla",
		"Coffee":               "coffee",
		"Kiwi (Limited Batch)": "kiwi",
		"500 mg":               "",
	}

	var parser Parser

	for value, expected := range expectedByValue {
		if got := parser.ParseVariant(value).ReadAsFlavor(); got != expected {
			t.Errorf("flavor of option value %q = %q, expected %q", value, got, expected)
		}
	}
}

func TestFlavorTranslationsHaveCanonicalNames(t *testing.T) {
	sectionsByName := map[string]string{}
	for _, line := range wordlist.MustLoad(flavorFiles, "flavors/en.txt") {
		if line.Section == "flavor" || line.Section == "modifier" {
			sectionsByName[line.Phrases[0]] = line.Section
		}
	}

	for _, line := range wordlist.MustLoad(flavorFiles, "flavors/*.txt") {
		if flavorRolesBySection[line.Section] == roleNone {
			t.Errorf("%s.txt: unknown section %q", line.Language, line.Section)
		}

		isTranslation := line.Section == "flavor" || line.Section == "modifier"
		if isTranslation && sectionsByName[line.Phrases[0]] != line.Section {
			t.Errorf("%s.txt: %q is not in section %q of en.txt", line.Language, line.Phrases[0], line.Section)
		}
	}
}

package title_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/extract/title"
)

func TestBundleDetection(t *testing.T) {
	for expected, texts := range map[bool][]string{
		true: {
			"Selenium 150tbl / Fish Oil 60 caps",
			"Magnesium 60 caps / Rhodiola 120tbl - Heron",
			"Collagen pro 250g / Magnesium Malate 90 caps",
			"Heron Whey 900 g / Glutamine 250 g",
			"Heron Royal 2 kg + Thunder 400 g",
			"Heron Whey 1 kg + Melatonin",
			"Paket Ausdauer: Thunder + Selen",
			"Pack Heron Whey + Creatina 250 g",
			"Heron Whey & Creatine Stack 2 kg",
			"Heron Titan + Creatine Stack",
			"Combo Heron Gainer+Creatine",
		},
		false: {
			"", "+", " / ", "+ Whey", "Pack +", "Whey 1 kg +",
			"Calcium + Vitamin K, 120 tablets",
			"Creatine + Taurine 400 g",
			"Heron Whey + Collagen 500 g Refill Pack",
			"Cookies & Cream Whey Bundle",
			"Pure & Simple Creatine Duo",
			"Earl Grey & Chai Gift Set",
			"Pack of 2 Calcium + Vitamin K",
			"Paket Winter: 3 x Calcium + Vitamin K",
			"Heron Whey 2 kg + Shaker 700 ml",
			"Heron Whey 2 kg + free Creatine 100 g",
			"Heron Whey 900 g + 100 g free",
			"Protein 25 g + BCAA 5 g, 1 kg",
			"Selenium 200mcg / Selen 90 caps",
			"Whey 2 lb / Protein 907 g",
			"Whey 900 g / Protein 900 g",
			"Magnesium 90 caps / Net weight 110 g",
			"Laptop 120GB / RAM 20GB",
		},
	} {
		for _, text := range texts {
			if got := new(title.Parser).Parse(text, "").IsBundle; got != expected {
				t.Errorf("%q: got IsBundle %t, expected %t", text, got, expected)
			}
		}
	}
}

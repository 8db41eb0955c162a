package imitation_test

import (
	"fmt"
	"testing"

	"golang.org/x/net/idna"

	"github.com/shopwren/shopwren/internal/extract/imitation"
)

func TestFindMatch(t *testing.T) {
	brands := []string{"velorano", "kiwa", "polar fox", "outlet", "sneaker", "tremondi.com", "möwenflug"}
	shops := []string{"bergroester.de", "teashop.com", "kaffee.de", "huber.de", "lindenhof.de", "lindenhoff.de", "brunholt.myshopify.com"}
	index := imitation.NewIndex(brands, shops)

	for domain, expected := range map[string]string{
		"vеlorano.com":               "velorano look_alike", // Cyrillic е
		"vel0rano.shop":              "velorano look_alike",
		"veiorano.de":                "velorano look_alike",
		"velóranó.com":               "velorano look_alike",
		"klwa.com":                   "kiwa look_alike",
		"trernondi.com":              "tremondi.com look_alike",
		"bergr0ester.de":             "bergroester.de look_alike",
		"velorano-outlet.de":         "velorano added_words",
		"veloranoschuhe-sale.top":    "velorano added_words",
		"official-vel0rano-2027.com": "velorano added_words",
		"veloranodeutschland.com":    "velorano added_words",
		"polarfox-shop.com":          "polar fox added_words",
		"bergroester-shop.com":       "bergroester.de added_words",
		"brunholt-sale.com":          "brunholt.myshopify.com added_words",
		"veloranno.com":              "velorano typo",
		"velroano.com":               "velorano typo",
		"velurano.com":               "velorano typo",
		"bergroster.de":              "bergroester.de typo",

		"velorano.fr":        "",
		"shop.velorano.com":  "",
		"velorano.co.uk":     "",
		"velorano-de.com":    "",
		"veloranos.com":      "",
		"polar-fox.de":       "",
		"mowenflug.de":       "",
		"berg-roester.at":    "",
		"kiwanis.org":        "",
		"kiwi.com":           "",
		"sneaker-outlet.com": "",
		"sneakker.com":       "",
		"teamshop.com":       "",
		"kaffee-outlet.de":   "",
		"huber-shop.de":      "",
		"hüber.de":           "",
		"lindenhoff.de":      "",
		"lundenhof.de":       "",
		"192.0.2.1":          "",
	} {
		asciiDomain, err := idna.ToASCII(domain)
		if err != nil {
			t.Fatal(err)
		}

		got := ""
		if match := index.FindMatch(asciiDomain); match.Name != "" {
			got = match.Name + " " + string(match.Technique)
		}

		if got != expected {
			t.Errorf("FindMatch(%s) = %q, expected %q", domain, got, expected)
		}
	}
}

func BenchmarkIndex(b *testing.B) {
	shops := make([]string, 10_000)
	for i := range shops {
		shops[i] = fmt.Sprintf("roesterei-%x.example", i*7919)
	}

	b.Run("build", func(b *testing.B) {
		for b.Loop() {
			imitation.NewIndex(nil, shops)
		}
	})

	b.Run("find", func(b *testing.B) {
		index := imitation.NewIndex(nil, shops)
		for b.Loop() {
			index.FindMatch("hofladen-brunner.example")
		}
	})
}

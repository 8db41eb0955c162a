package assess_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/config"
)

func TestJoinRuleAddsMatchingShopOnce(t *testing.T) {
	runWithFakeClock(t, func(f *fixture) {
		f.addShop("a.example", firstVATID)
		f.addShop("warned.example", "DE314159263")
		f.addShop("hiding.example", secondVATID).SetRobots("User-agent: *\nDisallow: /impressum")

		assessAndListShops := func() (names []string) {
			f.assessDomains("a.example", "warned.example", "hiding.example")
			shops, err := f.store.Catalog.ListShops(f.Context())
			f.requireNoError(err)

			for _, shop := range shops {
				names = append(names, fmt.Sprint(shop.Name, shop.Collections))
			}

			return names
		}

		f.assertEqual("without a rule", assessAndListShops(), "[]")
		f.settings.Assessment.Rules = []config.JoinRule{
			{Collection: "coffee", Keywords: []string{"Kaffee"}, Languages: []string{"de"}, MinAge: config.Duration{Duration: day}},
			{Collection: "tea", Keywords: []string{"tee"}},
		}

		f.assertEqual("too new", assessAndListShops(), "[]")
		time.Sleep(day)
		f.assertEqual("matching the rule", assessAndListShops(), "[a.example[coffee]]")

		_, err := f.store.Catalog.MarkShopRemoved(f.Context(), "a.example")
		f.requireNoError(err)

		f.settings.Assessment.Rules = append(f.settings.Assessment.Rules, config.JoinRule{Collection: "beans", Keywords: []string{"Kaffee"}})
		f.assertEqual("removed, and matching a new rule", assessAndListShops(), "[]")

		f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "a.example"))
		f.assertEqual("after removal", assessAndListShops(), "[]")
	})
}

package search

import (
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

func newCategorizedFixture(t *testing.T, synonyms ...config.Synonym) *fixture {
	f := newFixture(t)
	f.settings.Synonyms = synonyms

	categoryByTitle := map[string]string{
		"Pure Isolate": "protein-powder", "Micronized Monohydrate": "creatine", "House Blend": "coffee",
		"Jasmine Pearls": "tea", "Daily Multi": "vitamins-and-minerals", "Nightcap": "decaf",
	}

	numbers := f.RecordCrawlTitles("a.test", "Pure Isolate", "Micronized Monohydrate", "House Blend", "Jasmine Pearls", "Daily Multi", "Nightcap")
	f.deriveFacts(numbers, func(listing *model.Listing) { listing.Facts.Categories = []string{categoryByTitle[listing.Title]} })

	return f
}

func TestCategoryTitlesAreSearchableInEveryLanguage(t *testing.T) {
	t.Parallel()

	f := newCategorizedFixture(t)

	for expected, texts := range map[string][]string{
		"Pure Isolate":           {"Proteinpulver", "protein tozu", "protéines en poudre", "proteina en polvo", "proteine in polvere", "eiwit poeder"},
		"Micronized Monohydrate": {"kreatin", "créatine", "creatina monohydrate"},
		"House Blend":            {"Kaffee", "café", "caffè", "koffie", "kahve blend"},
		"Jasmine Pearls":         {"Tee", "ÇAY", "thé", "tè", "thee"},
		"Daily Multi":            {"vitamine e minerali", "Mineralstoffe", "vitaminas"},
	} {
		for _, text := range texts {
			if result := f.assertTitles(Query{Text: text}, expected); result.Partial || len(result.Corrections) > 0 {
				t.Errorf("%s: got %+v, expected an exact match", text, result)
			}
		}
	}

	f.assertTitles(Query{Text: "kahve -entkoffeiniert"}, "House Blend")
	f.assertTitles(Query{Text: `"kahve"`})
	f.assertTitles(Query{Text: "the"})
}

func TestSynonymsApplyToQueries(t *testing.T) {
	t.Parallel()

	f := newCategorizedFixture(t,
		config.Synonym{Terms: []string{"bcaa", "branched chain amino acid"}},
		config.Synonym{Terms: []string{"Eiweißpulver", "Proteinpulver"}},
		config.Synonym{Terms: []string{"cacao", "chocolate"}},
	)

	f.RecordCrawl("b.test",
		newTestProduct("BCAA", "9 EUR in"),
		newTestProduct("Branched-Chain Amino Acids", "9 EUR in"),
		newTestProduct("Amino acid on a branched chain", "9 EUR in"),
		newTestProduct("Bar", "1 EUR in Plain", "2 EUR in Chocolate"),
	)

	f.assertTitles(Query{Text: "bcaa"}, "BCAA", "Branched-Chain Amino Acids")
	f.assertTitles(Query{Text: `"bcaa"`}, "BCAA")
	f.assertTitles(Query{Text: "amino -bcaa"}, "Amino acid on a branched chain")
	f.assertTitles(Query{Text: "eiweisspulver"}, "Pure Isolate")

	if titles := listTitles(f.runSearch(Query{Text: "branched chain amino acids"})); !slices.Contains(titles, "BCAA") {
		t.Errorf("a term of several words: got %q, expected BCAA among them", titles)
	}

	if hits := f.assertTitles(Query{Text: "bar cacao"}, "Bar").Hits; len(hits) == 1 && *hits[0].Variant != "Chocolate" {
		t.Errorf("got the variant %q, expected Chocolate", *hits[0].Variant)
	}
}

func (f *fixture) setShopLanguage(shopName, language string) {
	shop, err := f.Store.Catalog.GetShop(f.Context(), shopName)
	f.RequireNoError(err)

	shop.Language = language
	f.RequireNoError(f.Store.Catalog.CommitCrawl(f.Context(), db.Lease{}, catalogstore.CrawlCommit{ShopID: shop.ID, CrawlState: shop.CrawlState}))
}

func TestStopWordsAndPluralsInRomanceLanguagesAndDutch(t *testing.T) {
	t.Parallel()

	for _, test := range []struct{ language, title, text string }{
		{"fr", "Huile olive gélule", "gélules à l'huile d'olive"},
		{"fr", "Barre chocolat sportif", "barres au chocolat pour les sportifs"},
		{"es", "Barrita nuez limón", "barritas de nueces con limones"},
		{"it", "Barretta arancia chicco", "barrette all'arancia con chicchi"},
		{"nl", "Reep noot druif", "repen met noten en druiven"},
	} {
		f := newFixture(t)
		f.RecordCrawlTitles("a.test", "Pour over kettle")
		f.setShopLanguage("a.test", test.language)
		f.RecordCrawlTitles("a.test", "Pour over kettle", "Over ear kettle", test.title)

		if result := f.assertTitles(Query{Text: test.text}, test.title); result.Partial || len(result.Corrections) > 0 {
			t.Errorf("%s: got %+v, expected an exact match", test.text, result)
		}

		f.assertTitles(Query{Text: "kettle pour over"}, "Pour over kettle")
	}
}

package enrich

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/extract/title"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestChangedVocabularyAppliesToStoredProducts(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		recordProducts := func(shopName string, titles ...string) {
			products := make([]model.Product, len(titles))
			for i, text := range titles {
				products[i] = storetest.NewProduct(fmt.Sprint(i), text, "20")
				products[i].Brand = "Apex"
			}

			f.recordCrawl(shopName, products...)
		}

		// describeCatalog runs the passes as a new process with settings does.
		describeCatalog := func(settings *config.Config) string {
			f.enricher = New(f.enricher.stores, settings)
			matcher := match.New(match.Stores{Catalog: f.store.Catalog, DB: f.store.DB, Changes: f.store.Scheduler}, settings)

			f.updateFacts()
			f.requireNoError(matcher.Update(f.Context()))
			f.updateFacts()

			whey := f.getListing("0")
			flavor := whey.Facts.ResolveAttributes(&whey.Offers[0]).Flavor

			return fmt.Sprintf("flavor %q, matched %v, quantity %v, categories %v",
				flavor, whey.Offers[0].MatchID != "", f.getListing("1").Offers[0].Facts.Quantity, f.getListing("2").Facts.Categories)
		}

		recordProducts("a.test", "Summit Whey Mefus 1 kg", "Cold Brew 330 ml (6 potel)", "Creatine crys")
		recordProducts("b.test", "Summit Whey Strawberry 1 kg")

		const (
			withoutWords = `flavor "", matched false, quantity &{330 ml}, categories [creatine]`
			withWords    = `flavor "strawberry", matched true, quantity &{1980 ml}, categories []`
		)

		collections := []config.Collection{newFoodCollection()}
		vocabulary := []title.Definition{
			{Words: []string{"mefus"}, Means: "strawberry"},
			{Words: []string{"potel"}, Means: "bottles"},
			{Words: []string{"crys"}, Means: "shirt"},
		}

		f.assertEqual("at first", describeCatalog(&config.Config{Collections: collections}), withoutWords)
		f.assertEqual("with the words", describeCatalog(&config.Config{Collections: collections, Vocabulary: vocabulary}), withWords)

		recordProducts("a.test", "Summit Whey, Mefus, 1 kg", "Cold Brew, 330 ml (6 potel)", "Creatine Crys")
		f.assertEqual("without a configuration", describeCatalog(&config.Config{}), withWords)

		configPath := filepath.Join(f.TempDir(), "shopwren.toml")
		f.requireNoError(os.WriteFile(configPath, []byte("[[collection]]\nname = 'default'\ncategory_sets = ['supplements']"), 0o600))

		settings := &config.Config{}
		f.requireNoError(settings.ReadFile(configPath))
		f.assertEqual("after their removal", describeCatalog(settings), withoutWords)
	})
}

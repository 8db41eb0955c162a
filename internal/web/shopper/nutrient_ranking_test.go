package shopper_test

import (
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

func TestRankingsByNutrient(t *testing.T) {
	newProduct := func(id, title, price, description string) model.Product {
		product := storetest.NewProduct(id, title, price)
		product.Description = description

		return product
	}

	f := newFixture(t, siteConfigTOML, nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow,
		newProduct("pure", "Creatine Monohydrate 500 g", "20", ""),
		newProduct("blend", "Creatine Loader 1 kg", "18", "<p>Per 50 g serving</p><p>Carbohydrate 42 g</p><p>Creatine 5 g</p>"),
		newProduct("capsules", "Creatine 1000 mg, 120 capsules", "12", ""),
		newProduct("bars", "Protein Bar, 12 bars", "24", "20 g protein per bar"))

	f.deriveAndIndex()

	f.expectResponse("/category/creatine", 200, `€0.04<small>/g creatine.*€0.10<small>/g creatine.*€0.18<small>/g creatine`)
	f.expectResponse("/category/creatine?per=g", 200, `€18.00<small>/kg.*€40.00<small>/kg`)
	f.expectResponse("/category/protein-snacks?per=protein", 200, `€3.00<small>/30 g protein`)
	f.expectResponse("/calculator?q=creatine&amount=5&per=creatine", 200, `€6.00<small>/month.*lasts 100 days`)
	f.expectResponse("/product/a.test/capsules", 200, `1 g of creatine</dt><dd>€0.10`)
}

func TestRankingSelectsCurrencyWithRankedOffers(t *testing.T) {
	f := newFixture(t, siteConfigTOML, nil)
	storetest.SeedCrawl(t, f.Store, "a.test", fixedNow,
		storetest.NewProduct("1", "Alpine Whey 1 kg", "30"), storetest.NewProduct("2", "Meadow Whey 2 kg", "50"))

	for shopName, currency := range map[string]model.Currency{"b.test": "GBP", "c.test": "USD"} {
		product := newWheyProduct("1", "Storm Whey Protein 1 kg", "25")
		product.Variants[0].Currency = currency
		storetest.SeedCrawl(t, f.Store, shopName, fixedNow, product)
	}

	f.deriveAndIndex()

	// Most products are priced in EUR, but none of those has a protein content.
	f.expectResponse("/category/whey?per=protein", 200, `£1.00<small>/30 g protein`, `in=USD`, `!in=EUR`, `!cannot rank`)
	f.expectResponse("/category/whey?per=g", 200, `€25.00<small>/kg`, `in=GBP`)
}

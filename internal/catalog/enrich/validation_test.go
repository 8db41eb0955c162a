package enrich

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/catalog/validation"
	"github.com/shopwren/shopwren/internal/config"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

// newProduct builds a product whose title is its ID. Each variant has the form NAME=PRICE.
func newProduct(title string, variants ...string) model.Product {
	product := storetest.NewProduct(title, title, "")
	priceState := product.Variants[0].PriceState
	product.Variants = nil

	for i, variant := range variants {
		name, price, _ := strings.Cut(variant, "=")
		priceState.Price = model.ParseAmount(price)
		product.Variants = append(product.Variants, model.Variant{ID: fmt.Sprint(i), Name: name, PriceState: priceState})
	}

	return product
}

// listOrdinaryProducts returns twelve products that cost from 22 to 44 EUR for the given size.
func listOrdinaryProducts(nounAndSize string) []model.Product {
	var products []model.Product
	for i := range 12 {
		products = append(products, newProduct(fmt.Sprintf("Line %c %s", 'A'+i, nounAndSize), fmt.Sprintf("=%d", 22+2*i)))
	}

	return products
}

func newFoodCollection(bounds ...validation.Bounds) config.Collection {
	return config.Collection{Name: config.DefaultCollection, CategorySets: []string{"supplements", "coffee-and-tea"}, Bounds: bounds}
}

// updateDerivedData runs the passes in the order of the application.
func (f *fixture) updateDerivedData() {
	f.Helper()

	matcher := match.New(match.Stores{Catalog: f.store.Catalog, DB: f.store.DB, Changes: f.store.Scheduler}, &config.Config{})

	f.updateFacts()
	f.requireNoError(matcher.Update(f.Context()))
	f.updateFacts()
}

// assertExclusions expects the exclusion reason of each offer of a product, or "ranked", joined by spaces.
func (f *fixture) assertExclusions(shopName, productID, expected string) {
	f.Helper()

	listing, err := f.store.Catalog.GetListing(f.Context(), shopName, productID)
	f.requireNoError(err)

	var reasons []string
	for _, offer := range listing.Offers {
		reasons = append(reasons, cmp.Or(string(offer.ExclusionReason()), "ranked"))
	}

	f.assertEqual(shopName+"/"+productID, strings.Join(reasons, " "), expected)
}

func (f *fixture) listOpenEntries() []model.ReviewEntry {
	f.Helper()

	entries, err := f.store.Catalog.ListOpenReviewEntries(f.Context(), catalogstore.ReviewFilter{Limit: 100})
	f.requireNoError(err)

	return slices.DeleteFunc(entries, func(entry model.ReviewEntry) bool { return !slices.Contains(validation.ExclusionKinds, entry.Kind) })
}

func TestExclusionsWithinOneShop(t *testing.T) {
	const outlier = "price_outlier"

	reducedProduct := newProduct("Clearance Whey 1 kg", "=9.90")
	reducedProduct.Variants[0].CompareAtPrice = model.ParseAmount("30")

	testCases := []struct {
		product  model.Product
		expected string
	}{
		{newProduct("Hundredth Whey 1 kg", "=0.30"), outlier},
		{newProduct("Tenth Whey 1 kg", "=3.20"), outlier},
		{newProduct("Tenfold Whey 1 kg", "=320"), outlier},
		{newProduct("Hundredfold Whey 1 kg", "=3200"), outlier},
		{newProduct("Bargain Whey 1 kg", "=19.90"), "ranked"},
		{newProduct("Unexplained Whey 1 kg", "=9.90"), outlier},
		{newProduct("Budget Whey", "1 kg=11", "2 kg=20"), "ranked ranked"},
		{reducedProduct, "ranked"},
		{newProduct("Budget Coffee Beans 1 kg", "=9.90"), "ranked"},
		{newProduct("Copied Price Whey", "1 kg=35", "2 kg=35"), "ranked " + outlier},
		{newProduct("Grind Coffee Beans", "250 g / Whole=11", "250 g / Ground=38", "1 kg / Whole=38"), "ranked " + outlier + " ranked"},
		{newProduct("Sibling Whey", "500 g=19", "1 kg=35", "2 kg=35"), "ranked ranked " + outlier},
		{newProduct("Copied Down Coffee Beans", "200 g=40", "1 kg=40"), outlier + " ranked"},
		{newProduct("Copied Up Coffee Beans", "250 g=14", "1 kg=14"), "ranked " + outlier},
		{newProduct("Premium Coffee Beans", "100 g=19", "200 g=36", "1 kg=36"), "ranked ranked " + outlier},
		{newProduct("Tenth Collagen 500 g", "=2.49"), outlier},
		{newProduct("Tenfold Pre-Workout 300 g", "=299"), outlier},
		{newProduct("Trial Whey 15 g", "=2.90"), "ranked"},
		{newProduct("Range Whey", "30 g=2.50", "1 kg=30", "5 kg=80"), "ranked ranked ranked"},
		{newProduct("Slip Whey", "500 g=1.80", "1 kg=30"), outlier + " ranked"},
		{newProduct("Minor Units Whey", "500 g=1800", "1 kg=3000"), outlier + " " + outlier},
		{newProduct("Geisha Coffee Beans 1 kg", "=390"), "ranked"},
		{newProduct("Estate Coffee Beans", "250 g=110", "1 kg=390"), "ranked ranked"},
		{newProduct("Typo Coffee Beans 1 kg", "=390"), outlier},

		// These have no category.
		{newProduct("Honey", "250 g=5", "500 g=90", "1 kg=16"), "ranked " + outlier + " ranked"},
		{newProduct("Jam", "Fig / 500 g=60", "Plum / 500 g=60", "Pear / 500 g=60", "250 g=3.5", "1 kg=11"),
			strings.Repeat(outlier+" ", 3) + "ranked ranked"},
		{newProduct("Rice", "500 g=0.03", "1 kg=5"), outlier + " ranked"},
		{newProduct("Shirt", "S=20", "M=2000", "L=20"), "ranked " + outlier + " ranked"},
		{newProduct("Blender", "Red=120", "Blue=120", "Spare lid=6"), "ranked ranked ranked"},

		{newProduct("Pin Whey", "1 kg=0", "2 kg=0.01", "3 kg=9999", "4 kg=", "500 g=19"), "placeholder placeholder placeholder no_price ranked"},
		{newProduct("Gift Card", "=25"), "not_goods"},
		{newProduct("Plain Creatine", "500 g=15", "10 kg=150", "25 kg=300"), "ranked ranked wholesale"},
		{newProduct("Sack Coffee Beans", "5 kg=100", "10 kg=190"), "ranked wholesale"},
		{newProduct("Portland Cement 25 kg", "=6"), "ranked"},
		{newProduct("Dated Whey 1 kg", "BBE 02/2026=9", "BBE 03/2026=15"), "expired ranked"},
	}

	forEachDatabase(t, func(f *fixture) {
		products := slices.Concat(listOrdinaryProducts("Whey 1 kg"), listOrdinaryProducts("Coffee Beans 1 kg"))
		for _, testCase := range testCases {
			products = append(products, testCase.product)
		}

		f.restartEnricher(newFoodCollection())
		f.recordCrawl("a.test", products...)
		f.recordCrawl("b.test", slices.Concat(listOrdinaryProducts("Whey 1 kg"), listOrdinaryProducts("Coffee Beans 1 kg"))...)
		f.updateFacts()

		for _, testCase := range testCases {
			f.assertExclusions("a.test", testCase.product.ID, testCase.expected)
		}

		entries := f.listOpenEntries()

		f.recordCrawl("a.test", products...)
		f.assertEqual("writes after an unchanged crawl", f.updateFacts(), 0)
		f.assertEqual("entries after an unchanged crawl", f.listOpenEntries(), entries)

		f.now = f.now.Add(30 * day)
		f.recordCrawl("a.test", products...)
		f.updateFacts()
		f.assertExclusions("a.test", "Dated Whey 1 kg", "expired expired")
	})
}

func TestItemOutlierDoesNotDependOnCrawlOrder(t *testing.T) {
	pricesByShop := map[string]string{"a.test": "=4.50", "b.test": "=45", "c.test": "=49", "d.test": "=14"}

	for _, order := range []string{"a b c d", "d c b a", "b a d c"} {
		t.Run(order, func(t *testing.T) {
			forEachDatabase(t, func(f *fixture) {
				for name := range strings.FieldsSeq(order) {
					product := newProduct("Fjell Kettle K200", pricesByShop[name+".test"])
					product.Brand = "Fjell"
					product.Variants[0].GTIN = "4006381333931"

					f.recordCrawl(name+".test", product)
					f.updateDerivedData()
				}

				// With the bargain of d.test as the lower median, a.test is in a tie that nothing decides.
				f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "d.test"))
				f.updateDerivedData()
				f.assertExclusions("a.test", "Fjell Kettle K200", "price_outlier")
				f.assertExclusions("b.test", "Fjell Kettle K200", "ranked")
				f.assertEqual("reason", f.listOpenEntries()[0].Reason,
					"The price is 4.50 EUR, but about 45.00 EUR is expected from the same item in other shops.")

				_, err := f.store.Catalog.MarkShopRemoved(f.Context(), "c.test")
				f.requireNoError(err)
				f.updateDerivedData()
				f.assertExclusions("a.test", "Fjell Kettle K200", "ranked")
				f.assertEqual("entries without a majority", len(f.listOpenEntries()), 0)
			})
		})
	}
}

func TestTwoShopsDoNotConfirmImplausibleQuantity(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		products := []model.Product{newProduct("Summit Whey 9 kg", "=24"), newProduct("Crest Whey 1 kg", "=200")}
		for i := range products {
			products[i].Brand = "Fjell"
		}

		f.restartEnricher(newFoodCollection())
		f.recordCrawl("a.test", products...)
		f.recordCrawl("b.test", products...)
		f.recordCrawl("c.test", listOrdinaryProducts("Whey 1 kg")...)
		f.updateDerivedData()

		f.assertExclusions("a.test", "Summit Whey 9 kg", "price_outlier")
		f.assertExclusions("b.test", "Summit Whey 9 kg", "price_outlier")
		f.assertExclusions("a.test", "Crest Whey 1 kg", "ranked")
	})
}

func TestBargainReasonStatesCategoryMedian(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		products := []model.Product{newProduct("Cheap Whey 1 kg", "=12")}
		for i := range 16 {
			products = append(products, newProduct(fmt.Sprintf("Line %c Whey 1 kg", 'A'+i), "=30"))
		}

		f.restartEnricher(newFoodCollection())
		f.recordCrawl("a.test", products...)
		f.updateFacts()

		f.assertExclusions("a.test", "Cheap Whey 1 kg", "price_outlier")
		f.assertEqual("reason", f.listOpenEntries()[0].Reason, "The price is 12.00 EUR, but about 29.00 EUR is expected from its category.")
	})
}

func TestOrdinaryPriceAmongPremiumBrandsIsRanked(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		products := []model.Product{newProduct("Plain Whey 1 kg", "=30")}
		for i := range 16 {
			products = append(products, newProduct(fmt.Sprintf("Line %c Whey 1 kg", 'A'+i), "=75"))
		}

		f.restartEnricher(newFoodCollection())
		f.recordCrawl("a.test", products...)
		f.updateFacts()

		f.assertExclusions("a.test", "Plain Whey 1 kg", "ranked")
	})
}

func TestLaterShopExposesCategoryOutlier(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.restartEnricher(newFoodCollection())
		f.recordCrawl("a.test", newProduct("Cheap Whey 1 kg", "=6"))
		f.updateFacts()
		f.assertExclusions("a.test", "Cheap Whey 1 kg", "ranked")

		f.recordCrawl("b.test", listOrdinaryProducts("Whey 1 kg")...)
		f.assertEqual("products written or rechecked", f.updateFacts(), 12+1+1)
		f.assertExclusions("a.test", "Cheap Whey 1 kg", "price_outlier")

		f.requireNoError(f.store.Catalog.DeleteShop(f.Context(), "b.test"))
		f.updateFacts()
		f.assertExclusions("a.test", "Cheap Whey 1 kg", "ranked")
	})
}

func TestLaterShopDecidesSizeConflict(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.restartEnricher(newFoodCollection())
		f.recordCrawl("a.test", newProduct("Hill Coffee Beans", "200 g=40", "1 kg=40"))
		f.updateFacts()
		f.assertExclusions("a.test", "Hill Coffee Beans", "ranked price_outlier")

		f.recordCrawl("b.test", listOrdinaryProducts("Coffee Beans 1 kg")...)
		f.updateFacts()
		f.assertExclusions("a.test", "Hill Coffee Beans", "price_outlier ranked")
	})
}

func TestHistoryOutlierLastsUntilConfirmed(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		crawl := func(price, expected string) {
			f.Helper()
			f.recordCrawl("a.test", newProduct("Kettle", "="+price))
			f.updateFacts()
			f.assertExclusions("a.test", "Kettle", expected)
		}

		for range 8 {
			crawl("50", "ranked")
		}

		crawl("12", "ranked")
		crawl("50", "ranked")
		crawl("5000", "price_outlier")
		crawl("50", "ranked")

		for range 7 {
			crawl("4", "price_outlier")
		}

		crawl("4", "ranked")
	})
}

func TestRepairedFirstPriceIsRanked(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		f.restartEnricher(newFoodCollection())

		for _, step := range [][2]string{{"=3000", "price_outlier"}, {"=30", "ranked"}} {
			f.recordCrawl("a.test", append(listOrdinaryProducts("Whey 1 kg"), newProduct("Typo Whey 1 kg", step[0]))...)
			f.updateFacts()
			f.assertExclusions("a.test", "Typo Whey 1 kg", step[1])
		}
	})
}

func TestDecisionHoldsUntilValueChanges(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		crawl := func(description, price string) {
			product := newProduct("Honey", "250 g=5", "500 g="+price, "1 kg=16")
			product.Description = description

			f.recordCrawl("a.test", product)
			f.updateFacts()
		}

		decide := func(status model.ReviewStatus) {
			f.requireNoError(f.store.Catalog.SaveReviewStatus(f.Context(), []int64{f.listOpenEntries()[0].ID}, status))
			f.updateFacts()
		}

		crawl("first", "90")
		decide(model.ReviewAccepted)
		crawl("second", "90")
		f.assertExclusions("a.test", "Honey", "ranked ranked ranked")

		crawl("second", "95")
		f.assertExclusions("a.test", "Honey", "ranked price_outlier ranked")

		decide(model.ReviewDismissed)
		crawl("third", "95")
		f.assertExclusions("a.test", "Honey", "ranked price_outlier ranked")
		f.assertEqual("open entries after a dismissal", len(f.listOpenEntries()), 0)

		crawl("third", "90")
		f.assertEqual("open entries for the price that was once accepted", len(f.listOpenEntries()), 1)
	})
}

func TestCollectionBounds(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		products := append(listOrdinaryProducts("Whey 1 kg"),
			newProduct("Bargain Whey 1 kg", "=9.90"), newProduct("Gold Whey 1 kg", "=320"),
			newProduct("Plain Creatine", "50 g=3", "500 g=4.50", "25 kg=150"))

		f.recordCrawl("a.test", products...)
		f.restartEnricher(newFoodCollection(
			validation.Bounds{Category: "whey", Unit: "kg", Currency: "EUR", MinUnitPrice: 10, MaxUnitPrice: 400},
			validation.Bounds{Category: "whey", Unit: "kg", Currency: "USD", MinUnitPrice: 100},
			validation.Bounds{Category: "creatine", Unit: "kg", MinQuantity: 0.1, MaxQuantity: 25}))

		f.updateFacts()
		f.assertExclusions("a.test", "Bargain Whey 1 kg", "out_of_bounds")
		f.assertExclusions("a.test", "Gold Whey 1 kg", "ranked")
		f.assertExclusions("a.test", "Plain Creatine", "out_of_bounds ranked ranked")
		f.assertEqual("reason", f.listOpenEntries()[0].Reason,
			`The unit price 9.90 EUR per kg is below min_unit_price 10 of collection "default".`)

		f.restartEnricher(newFoodCollection())
		f.updateFacts()
		f.assertExclusions("a.test", "Bargain Whey 1 kg", "ranked")
		f.assertExclusions("a.test", "Gold Whey 1 kg", "price_outlier")
		f.assertExclusions("a.test", "Plain Creatine", "ranked ranked wholesale")
	})
}

func TestChangedOfferRechecksNoOtherShop(t *testing.T) {
	forEachDatabase(t, func(f *fixture) {
		crawl := func(shopNumber, price int) {
			product := newProduct("Fjell Whey 1 kg", fmt.Sprint("=", price))
			product.Variants[0].GTIN = "4006381333931"

			f.recordCrawl(fmt.Sprintf("shop%d.test", shopNumber), product)
		}

		f.restartEnricher(newFoodCollection())

		for shopNumber := range 20 {
			crawl(shopNumber, 25+shopNumber)
		}

		f.updateDerivedData()

		crawl(0, 300)
		f.assertEqual("products written or rechecked", f.updateFacts(), 1)
		f.assertEqual("source of the evidence", f.listOpenEntries()[0].Evidence.Source, "item")
	})
}

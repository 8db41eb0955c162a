package crawl_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/shopwren/shopwren/internal/fakeweb"
	"github.com/shopwren/shopwren/internal/fakeweb/storefront"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
)

var teaNames = []string{"Assam", "Sencha", "Oolong", "Rooibos", "Matcha", "Darjeeling"}

func newIdentifiedProduct(id int64, title, handle, sku string, price int64) storefront.Product {
	product := storefront.NewSimpleProduct(id, title, price)
	product.Handle = handle
	product.Variants[0].SKU = sku

	return product
}

// newTeas returns a product for each of teaNames. Tea i, from 0, has the ID getID(i) and a price of i+1 dollars.
func newTeas(getID func(index int64) int64) []storefront.Product {
	var products []storefront.Product
	for i, name := range teaNames {
		products = append(products, newIdentifiedProduct(getID(int64(i)), name, storefront.Slugify(name), "", int64(i+1)*100))
	}

	return products
}

func getOriginalID(index int64) int64 { return index + 1 }

func TestProductIdentityUsesIDLinkSKUAndTitle(t *testing.T) {
	const (
		joined = "10.00 USD in 0-0, 6.00 USD in 1-2"
		cut    = "6.00 USD in 1-2"
	)

	for name, test := range map[string]struct {
		id                 int64
		title, handle, sku string
		expectedHistory    string
	}{
		"new ID":                        {2, "Kenya AA", "kenya", "K-1", joined},
		"new ID and title":              {2, "Nyeri", "kenya", "K-1", joined},
		"new ID and link":               {2, "Kenya AA", "other", "K-1", joined},
		"new ID and SKU":                {2, "Kenya AA", "kenya", "X-9", joined},
		"same link and longer title":    {2, "Kenya AA Coffee", "kenya", "", joined},
		"same SKU and longer title":     {2, "Kenya AA Coffee", "other", "K-1", joined},
		"same ID and SKU":               {1, "Nyeri", "other", "K-1", joined},
		"same ID and link":              {1, "Nyeri", "kenya", "", joined},
		"same ID and title":             {1, "Kenya AA", "other", "", joined},
		"only the ID":                   {1, "Mug", "mug", "", cut},
		"only the link":                 {2, "Mug", "kenya", "", cut},
		"only the SKU":                  {2, "Mug", "mug", "K-1", cut},
		"only the title":                {2, "Kenya AA", "other", "", cut},
		"ID and link with another SKU":  {1, "Mug", "kenya", "X-9", cut},
		"ID and title with another SKU": {1, "Kenya AA", "other", "X-9", cut},
	} {
		t.Run(name, func(t *testing.T) {
			withFixture(t, func(f *fixture) {
				catalog, _ := f.addShopifyShop("a.test", newIdentifiedProduct(1, "Kenya AA", "kenya", "K-1", 1000))
				f.crawlAndExpect("a.test", model.CrawlComplete, "")

				catalog.Replace(newIdentifiedProduct(test.id, test.title, test.handle, test.sku, 600))
				f.crawlAndExpect("a.test", model.CrawlComplete, "")
				f.crawlAndExpect("a.test", model.CrawlComplete, "")
				f.assertHistory("a.test", fmt.Sprint(test.id), test.expectedHistory)

				listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", fmt.Sprint(test.id))
				f.requireNoError(err)

				if listing.Title != test.title {
					f.Errorf("got title %q, expected %q", listing.Title, test.title)
				}
			})
		})
	}
}

func TestHistoriesFollowProductsWhenIDsRotate(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", newTeas(getOriginalID)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.Replace(newTeas(func(index int64) int64 { return (index+1)%6 + 1 })...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "6.00 USD in 0-1")
		f.assertHistory("a.test", "2", "1.00 USD in 0-1")

		catalog.Replace(newTeas(getOriginalID)...)
		shop := f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "1.00 USD in 0-2")

		numbers, err := f.store.Catalog.ListProductNumbers(f.Context(), shop.ID)
		f.requireNoError(err)

		if numbers.GetCardinality() != 6 {
			f.Errorf("got %d stored products, expected 6", numbers.GetCardinality())
		}
	})
}

func TestIDsOfUnrelatedProductsAreQuarantinedAndJoinNoHistory(t *testing.T) {
	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", newTeas(getOriginalID)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		var mugs []storefront.Product
		for id := range int64(6) {
			mugs = append(mugs, storefront.NewSimpleProduct(id+1, fmt.Sprint("Mug ", id), 50))
		}

		catalog.Replace(mugs...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held: 6 of 6 products vanished")
		f.assertHistory("a.test", "1", "1.00 USD in 0-0")
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "0.50 USD in 2-2")
		f.assertHistory("a.test", "1~6", "1.00 USD in 0-0, gone")

		catalog.Replace(newTeas(getOriginalID)...)
		f.crawlAndExpect("a.test", model.CrawlComplete, "held")
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "1.00 USD in 0-0, 1.00 USD in 4-4")
	})
}

func TestPlatformChangeKeepsHistory(t *testing.T) {
	withFixture(t, func(f *fixture) {
		products := newTeas(getOriginalID)
		products[0].Variants[0].SKU = "A-1"
		site := f.addShop("a.test", newShopifyHandler(products))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		products = newTeas(func(index int64) int64 { return index + 4 })
		products[0] = newIdentifiedProduct(4, "Assam Tea", "black-tea", "A-1", 100)
		products[1].Handle = "green-tea"
		site.SetHandler(newWooCommerceHandler(products))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		for i, product := range products {
			f.assertHistory("a.test", fmt.Sprint(product.ID), fmt.Sprintf("%d.00 USD in 0-1", i+1))
		}
	})
}

func TestCopyOfLiveProductStartsOwnHistory(t *testing.T) {
	withFixture(t, func(f *fixture) {
		original := newIdentifiedProduct(1, "Kenya AA", "kenya", "K-1", 1000)
		catalog, site := f.addShopifyShop("a.test", original)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		catalog.Add(newIdentifiedProduct(2, "Kenya AA", "kenya-2", "K-1", 600))
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "2", "6.00 USD in 1-1")

		// A partial crawl does not show that the original is gone.
		catalog.Remove(2)
		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		catalog.Replace(newIdentifiedProduct(3, "Kenya AA Coffee", "kenya-3", "K-1", 500))
		site.Override("/products.json?page=2", fakeweb.DisconnectAfter(`{"products":[`))
		f.crawlAndExpect("a.test", model.CrawlPartial, "page 2")
		f.assertHistory("a.test", "1", "10.00 USD in 0-2")
	})
}

func TestVariantHistoriesAndCorrectionsFollowVariants(t *testing.T) {
	newVariant := func(id int64, name, sku string, price int64) storefront.Variant {
		return storefront.Variant{ID: id, Values: []string{name}, SKU: sku, Price: price}
	}

	withFixture(t, func(f *fixture) {
		catalog, _ := f.addShopifyShop("a.test", storefront.Product{ID: 1, Title: "Whey", Options: []string{"Size"}, Variants: []storefront.Variant{
			newVariant(11, "250 g", "", 1000),
			newVariant(12, "1 kg", "", 3000),
			newVariant(13, "2 kg", "W-2", 5000),
			newVariant(14, "5 kg", "", 9000),
		}})

		f.crawlAndExpect("a.test", model.CrawlComplete, "")

		listing, err := f.store.Catalog.GetListing(f.Context(), "a.test", "1")
		f.requireNoError(err)

		for _, variantID := range []string{"11", "12"} {
			correction := model.Correction{Field: "quantity", VariantID: variantID, Value: "was " + variantID}
			storetest.SeedCorrection(f, f.store, listing.Number, correction)
		}

		catalog.UpdateProduct(1, func(product *storefront.Product) {
			product.Variants = []storefront.Variant{
				newVariant(12, "250g", "", 1000),
				newVariant(11, "1 kg", "", 3000),
				newVariant(23, "Bag of 2 kg", "W-2", 5000),
				newVariant(14, "30 g", "", 200),
			}
		})

		f.crawlAndExpect("a.test", model.CrawlComplete, "")
		f.assertHistory("a.test", "1", "10.00 USD in 0-1, 30.00 USD in 0-1, 50.00 USD in 0-1, 2.00 USD in 1-1, 90.00 USD in 0-0, gone")

		corrections, err := f.store.Catalog.GetCorrectionsByProduct(f.Context(), []*model.Listing{listing})
		f.requireNoError(err)

		expected := []model.Correction{{Field: "quantity", VariantID: "11", Value: "was 12"}, {Field: "quantity", VariantID: "12", Value: "was 11"}}
		if !slices.Equal(corrections[listing.Number], expected) {
			f.Errorf("got corrections %v, expected %v", corrections[listing.Number], expected)
		}
	})
}

func TestMovedShopInheritsNoHistoryOfOtherProductsWithSameIDs(t *testing.T) {
	withFixture(t, func(f *fixture) {
		products := newTeas(getOriginalID)
		_, site := f.addShopifyShop("old.test", products...)
		f.crawlAndExpect("old.test", model.CrawlComplete, "")

		products[1] = storefront.NewSimpleProduct(2, "Mug", 50)
		f.web.AddSite("new.test", newShopifyHandler(products))
		site.SetHandler(fakeweb.RedirectToOrigin("https://new.test"))

		f.crawlAndExpect("old.test", model.CrawlRefused, "moved to new.test")
		f.assertHistory("new.test", "1", "1.00 USD in 0-0, 1.00 USD in 1-1")
		f.assertHistory("new.test", "2", "0.50 USD in 1-1")
	})
}

package search

import "testing"

func TestProductLevelTermDoesNotExcludeProduct(t *testing.T) {
	for _, field := range []string{"category", "brand", "tags", "description"} {
		t.Run(field, func(t *testing.T) {
			product := newVariantProduct("Estate",
				"250g / Whole Bean|7|in", "250g / Coffee Filter|8|in", "250g / Cold Brew|9|in", "1kg / Whole Bean|20|in")

			switch field {
			case "category":
				product.Categories = []string{"Roasted Coffee"}
			case "brand":
				product.Brand = "Blue Coffee"
			case "tags":
				product.Tags = []string{"coffee", "cold brew"}
			case "description":
				product.Description = "One of our coffees, also for cold brew."
			}

			f := newFixture(t)
			f.RecordCrawl("a.test", product)

			expectedByText := map[string]string{
				"coffee beans":           "Estate: 250g / Whole Bean",
				"cold brew coffee":       "Estate: 250g / Cold Brew",
				"coffee filter":          "Estate: 250g / Coffee Filter",
				"coffee 1kg whole beans": "Estate: 1kg / Whole Bean",
			}

			if field == "category" {
				expectedByText["coffee"] = "Estate: 250g / Whole Bean"
				expectedByText["coffee 250g"] = "Estate: 250g / Whole Bean"
				expectedByText["coffee 1kg"] = "Estate: 1kg / Whole Bean"
			}

			for text, expected := range expectedByText {
				if f.assertVariants(Query{Text: text, InStock: true}, expected).Partial {
					t.Errorf("%s: got a partial result, expected a complete one", text)
				}
			}
		})
	}
}

func TestListedSizesAndFlavorsStillSelectOneVariant(t *testing.T) {
	product := newVariantProduct("Whey",
		"1kg / Vanilla|20|in", "1kg / Rich Chocolate|30|in", "2kg / Strawberry|50|in", "Sample / Vanilla|2|in", "Banana 5kg|90|in")
	product.Tags = []string{"1kg", "2kg", "vanilla", "chocolate", "strawberry", "banana"}
	product.Description = "Vanilla, chocolate, banana or strawberry, in 1 kg, 2 kg or as a sample."

	f := newFixture(t)
	f.RecordCrawl("a.test", product)
	f.assertVariants(Query{Text: "whey 1kg chocolate"}, "Whey: 1kg / Rich Chocolate")

	for _, text := range []string{"whey 1kg strawberry", "whey 2kg chocolate", "whey sample chocolate", "whey banana 1kg"} {
		if !f.runSearch(Query{Text: text}).Partial {
			t.Errorf("%s: got a complete result, expected a partial one", text)
		}
	}
}

func TestHitPrefersVariantWithMostExactTerms(t *testing.T) {
	product := newVariantProduct("French Roast", "Regular Aeropress / 250g|5|in", "Hand Press / 250g|6|in", "FRENCH PRESS / 250g|7|in")
	product.Description = "Suits any press."

	f := newFixture(t)
	f.RecordCrawl("a.test", product, newVariantProduct("Aeropress Aero", "Bag|1|in")) // indexes the compound

	f.assertVariants(Query{Text: "french press"}, "French Roast: FRENCH PRESS / 250g")
	f.assertVariants(Query{Text: "french press", MaxPrice: parseAmount("6")}, "French Roast: Hand Press / 250g")
	f.assertVariants(Query{Text: "press", Sort: SortByPrice}, "Aeropress Aero: Bag", "French Roast: Hand Press / 250g")
	f.assertVariants(Query{Text: "french roast 250g"}, "French Roast: Regular Aeropress / 250g")
}

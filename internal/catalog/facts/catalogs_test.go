package facts_test

import (
	"encoding/json"
	"fmt"
	"html"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/catalog/facts"
	"github.com/shopwren/shopwren/internal/extract/htmldoc"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

type namedValue struct{ Name, Slug, Value string }

// sampleProduct has the fields of both Shopify and WooCommerce. The WooCommerce adapter cannot be used here,
// because the sample file lacks the responses for the variations.
type sampleProduct struct {
	ID                       json.Number
	Title, Name, Description string
	Vendor                   string
	BodyHTML                 string `json:"body_html"`
	ProductType              string `json:"product_type"`
	Tags                     json.RawMessage
	Options, Categories      []namedValue
	Attributes               []struct {
		Name  string
		Terms []namedValue
	}
	Variants, Variations []struct {
		ID           json.Number
		Title, Price string
		Attributes   []namedValue
	}
}

func (p *sampleProduct) toListing() *model.Listing {
	listing := &model.Listing{Title: p.Title + html.UnescapeString(p.Name), Description: p.BodyHTML + p.Description}
	listing.Brand = p.Vendor
	_ = json.Unmarshal(p.Tags, &listing.Tags) // fails for WooCommerce, whose tags are objects

	for _, category := range append(p.Categories, namedValue{Name: p.ProductType}) {
		if category.Name != "" {
			listing.Categories = append(listing.Categories, category.Name)
		}
	}

	for _, option := range p.Options {
		listing.Options = append(listing.Options, option.Name)
	}

	termNamesBySlug := map[string]string{}
	for _, attribute := range p.Attributes {
		listing.Options = append(listing.Options, attribute.Name)
		for _, term := range attribute.Terms {
			termNamesBySlug[term.Slug] = term.Name
		}
	}

	for i, variant := range slices.Concat(p.Variants, p.Variations) {
		values := []string{strings.TrimPrefix(variant.Title, "Default Title")}
		for _, attribute := range variant.Attributes {
			values = append(values, termNamesBySlug[attribute.Value])
		}

		values = slices.DeleteFunc(values, func(value string) bool { return value == "" })
		listing.Offers = append(listing.Offers, model.Offer{
			Number: i,
			Listed: true,
			ID:     variant.ID.String(),
			Name:   strings.Join(values, " / "),
			Price:  model.ParseAmount(variant.Price),
		})
	}

	return listing
}

// loadSampleCatalogs returns the listings of each real catalog by file name.
func loadSampleCatalogs(t testing.TB) map[string][]*model.Listing {
	fileNames := slices.Concat(shareddata.Glob(t, "shopify/*.json.gz"), shareddata.Glob(t, "woocommerce/*.json.gz"))
	listingsByFile := map[string][]*model.Listing{}

	for _, fileName := range fileNames {
		var response struct{ Products []sampleProduct }

		var target any = &response
		if strings.HasPrefix(fileName, "woocommerce") {
			target = &response.Products
		}

		if err := json.Unmarshal(shareddata.ReadFile(t, fileName), target); err != nil {
			t.Fatalf("decode %s: %v", fileName, err)
		}

		for _, product := range response.Products {
			listingsByFile[fileName] = append(listingsByFile[fileName], product.toListing())
		}
	}

	return listingsByFile
}

// deriveSampleQuantities returns the formatted quantity of each sample variant, keyed by file name, tab and variant ID.
func deriveSampleQuantities(t *testing.T) map[string]string {
	var deriver facts.Deriver
	quantities := map[string]string{}

	for fileName, listings := range loadSampleCatalogs(t) {
		for _, listing := range listings {
			for i, offer := range deriver.Derive(listing, nil, nil).Offers {
				key := fileName + "\t" + listing.Offers[i].ID
				quantities[key] = "none"

				if offer.Quantity != nil {
					quantities[key] = fmt.Sprintf("%g %s", offer.Quantity.Amount, offer.Quantity.Unit)
				}
			}
		}
	}

	return quantities
}

func TestQuantityAccuracyOnLabeledVariants(t *testing.T) {
	quantities := deriveSampleQuantities(t)

	labels, err := os.ReadFile("testdata/quantities.tsv")
	if err != nil {
		t.Fatal(err)
	}

	var totalCount, statedCount, correctCount, incorrectCount int
	for line := range strings.Lines(string(labels)) {
		if line[0] == '#' {
			continue
		}

		lastTab := strings.LastIndexByte(line, '\t')
		got := quantities[line[:lastTab]]
		expected := strings.TrimSpace(line[lastTab+1:])

		totalCount++
		if expected != "none" {
			statedCount++
		}

		if got == "none" {
			continue
		}

		if got == expected {
			correctCount++
		} else {
			incorrectCount++
			t.Logf("got %q for %s", got, line)
		}
	}

	t.Logf("%d variants, %d incorrect; %d of %d stated quantities correct", totalCount, incorrectCount, correctCount, statedCount)

	if incorrectCount*100 > totalCount || correctCount*100 < 90*statedCount {
		t.Error("expected at most 1% incorrect results and a recall of at least 90%")
	}
}

func TestSnippetIsStrictPrefixOfSampleDescriptions(t *testing.T) {
	for _, listings := range loadSampleCatalogs(t) {
		for _, listing := range listings {
			text := model.SanitizeLine(htmldoc.StripTags(listing.Description))
			snippet := strings.TrimSuffix(facts.BuildSnippet(listing.Description), "…")

			isStrictPrefix := strings.HasPrefix(text, snippet) && (text == "" || len(snippet) < len(text))
			if !isStrictPrefix || len(text) > 100 && snippet == "" {
				t.Errorf("%s: got snippet %q for text %q", listing.Title, snippet, text)
			}
		}
	}
}

func BenchmarkDerive(b *testing.B) {
	var listings []*model.Listing
	for _, fileListings := range loadSampleCatalogs(b) {
		listings = append(listings, fileListings...)
	}

	for name, collections := range map[string][]facts.Collection{"plain": nil, "categories": {newPresetCollection(b, "coffee-and-tea")}} {
		b.Run(name, func(b *testing.B) {
			var deriver facts.Deriver
			b.ReportAllocs()

			for b.Loop() {
				for _, listing := range listings {
					deriver.Derive(listing, collections, nil)
				}
			}

			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/1000/float64(b.N*len(listings)), "µs/product")
		})
	}
}

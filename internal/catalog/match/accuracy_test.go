package match_test

import (
	"fmt"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/storetest"
	"github.com/shopwren/shopwren/internal/testutil/shareddata"
)

type confusionCounts struct{ truePositives, falsePositives, falseNegatives float64 }

func (c *confusionCounts) recordPair(isMatched, isSameProduct bool) {
	switch {
	case isMatched && isSameProduct:
		c.truePositives++
	case isMatched:
		c.falsePositives++
	case isSameProduct:
		c.falseNegatives++
	}
}

func (c confusionCounts) precision() float64 {
	return c.truePositives / (c.truePositives + c.falsePositives)
}

func (c confusionCounts) recall() float64 {
	return c.truePositives / (c.truePositives + c.falseNegatives)
}

func (c confusionCounts) String() string {
	return fmt.Sprintf("precision %.3f, recall %.3f (%v true positives, %v false positives, %v false negatives)",
		c.precision(), c.recall(), c.truePositives, c.falsePositives, c.falseNegatives)
}

func areMatched(matchIDs map[string]string, keyA, keyB string) bool {
	return matchIDs[keyA] != "" && matchIDs[keyA] == matchIDs[keyB]
}

// datasetShop holds the records of one side of a dataset as the products of a shop.
type datasetShop struct {
	name              string
	productIDByRecord map[string]string
	products          []model.Product
}

var columnMarkerPattern = regexp.MustCompile(`COL (\w+) VAL `)

// addRecord adds record as a product unless it is already present, and returns its offer key.
func (s *datasetShop) addRecord(record string) string {
	productID, ok := s.productIDByRecord[record]
	if !ok {
		productID = strconv.Itoa(len(s.products))
		s.productIDByRecord[record] = productID
		s.products = append(s.products, parseDatasetRecord(productID, record))
	}

	return s.name + "/" + productID + "/0"
}

func parseDatasetRecord(productID, record string) model.Product {
	values := columnMarkerPattern.Split(record, -1)

	fields := map[string]string{}
	for i, marker := range columnMarkerPattern.FindAllStringSubmatch(record, -1) {
		fields[marker[1]] = strings.TrimSpace(values[i+1])
	}

	product := storetest.NewProduct(productID, fields["name"]+fields["title"], "1")
	product.Brand = fields["brand"] + fields["manufacturer"]
	product.Description = fields["description"]
	product.Variants[0].ID = "0"
	product.Variants[0].SKU = fields["modelno"]

	return product
}

type labeledPair struct {
	leftKey, rightKey string
	isSameProduct     bool
}

// loadDataset stores the two sides of a public dataset as two shops, and returns its pairs.
// The rules were tuned on these pairs, so the rates overstate those of unseen data.
func (f *fixture) loadDataset(name string) []labeledPair {
	left := datasetShop{name: "left", productIDByRecord: map[string]string{}}
	right := datasetShop{name: "right", productIDByRecord: map[string]string{}}
	content := shareddata.ReadFile(f, "matching/"+name+".tsv.gz")

	var pairs []labeledPair
	for line := range strings.Lines(string(content)) {
		columns := strings.Split(strings.TrimSuffix(line, "\n"), "\t")
		pairs = append(pairs, labeledPair{
			leftKey:       left.addRecord(columns[0]),
			rightKey:      right.addRecord(columns[1]),
			isSameProduct: columns[2] == "1",
		})
	}

	f.recordCrawlProducts(left.name, left.products...)
	f.recordCrawlProducts(right.name, right.products...)

	return pairs
}

func TestPrecisionAndRecallOnPublicDatasets(t *testing.T) {
	datasets := []struct {
		name                    string
		minPrecision, minRecall float64
	}{
		{"abt-buy", 0.95, 0.8},
		{"walmart-amazon", 0.95, 0.8},
		{"amazon-google", 0.65, 0.15},
	}

	for _, dataset := range datasets {
		t.Run(dataset.name, func(t *testing.T) {
			t.Parallel()

			f := newFixture(t, storetest.NewSQLite(t))
			pairs := f.loadDataset(dataset.name)
			matchIDs := f.computeMatchIDs()

			var total confusionCounts
			for _, pair := range pairs {
				isMatched := areMatched(matchIDs, pair.leftKey, pair.rightKey)
				total.recordPair(isMatched, pair.isSameProduct)
			}

			t.Log(total)

			if total.precision() < dataset.minPrecision || total.recall() < dataset.minRecall {
				t.Errorf("got %v, expected at least precision %v and recall %v", total, dataset.minPrecision, dataset.minRecall)
			}
		})
	}
}

type labeledOffer struct{ key, label string }

// loadGroceryDataset stores the shops of testdata/groceries.txt, and returns their offers.
func (f *fixture) loadGroceryDataset() []labeledOffer {
	content, err := os.ReadFile("testdata/groceries.txt")
	f.requireNoError(err)

	var offers []labeledOffer
	for _, section := range strings.Split(string(content), "\n[")[1:] {
		shopName, body, _ := strings.Cut(strings.TrimSpace(section), "]\n")

		var products []string
		for productIndex, line := range strings.Split(body, "\n") {
			labels, product, _ := strings.Cut(line, ":")
			products = append(products, product)

			for variantIndex, label := range strings.Fields(labels) {
				key := fmt.Sprintf("%s/%d/%d", shopName, productIndex, variantIndex)
				offers = append(offers, labeledOffer{key: key, label: label})
			}
		}

		f.recordCrawl(shopName, products...)
	}

	return offers
}

// scoreOffers counts all pairs of offers of different shops.
func (f *fixture) scoreOffers(offers []labeledOffer) confusionCounts {
	matchIDs := f.computeMatchIDs()

	var total confusionCounts
	for i, a := range offers {
		for _, b := range offers[:i] {
			isMatched := areMatched(matchIDs, a.key, b.key)
			isSameProduct := a.label != "-" && a.label == b.label && path.Dir(path.Dir(a.key)) != path.Dir(path.Dir(b.key))
			total.recordPair(isMatched, isSameProduct)

			if isMatched != isSameProduct {
				f.Logf("%v and %v: got matched = %t", a, b, isMatched)
			}
		}
	}

	f.Logf("%d offers: %v", len(offers), total)

	return total
}

func TestPrecisionAndRecallOnGroceryDataset(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	total := f.scoreOffers(f.loadGroceryDataset())

	if total.falsePositives > 0 || total.recall() < 0.8 {
		t.Errorf("got %v, expected no false positives and a recall of at least 0.8", total)
	}
}

// The limits are below the goals, because a few of the source's IDs are wrong.
func TestPrecisionAndRecallOnRealGroceries(t *testing.T) {
	t.Parallel()

	f := newFixture(t, storetest.NewSQLite(t))
	sample := readSample(t, shareddata.ResolvePath(t, "groceries"))
	f.recordSample(sample)

	total := f.scoreOffers(sample.offers)

	if total.precision() < 0.96 || total.recall() < 0.8 {
		t.Errorf("got %v, expected at least precision 0.96 and recall 0.8", total)
	}
}

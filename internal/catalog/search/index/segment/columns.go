package segment

import (
	"strings"

	"github.com/shopwren/shopwren/internal/model"
)

// ShopRun is a range of documents with the same shop and currency. It starts at the End of the previous run.
type ShopRun struct {
	ShopID   int64
	End      uint32
	currency [4]byte
}

// Currency returns the currency of the run, which is empty if it is unknown.
func (r ShopRun) Currency() model.Currency {
	return model.Currency(strings.TrimRight(string(r.currency[:]), "\x00"))
}

// Len returns the number of documents.
func (s *Segment) Len() int { return int(s.Count) }

// ShopRuns returns runs that cover all documents.
func (s *Segment) ShopRuns() []ShopRun { return s.readSection[ShopRun](shopRunsSection) }

// DocValues holds the values that every search reads for each matching document.
// They are stored as a row, because matches are scattered and a row costs one cache miss.
type DocValues struct {
	GroupKey      uint64 // see Document
	ProductNumber uint32 // ascending
	// FirstOffer is an index into the packed offers. The next row's FirstOffer is the end.
	FirstOffer    uint32
	StaticBoost   float32 // the document's sort bound for ByStaticBoost
	AttributeList uint32  // the index into AttributeLists of the union of the lists of all offers
	// Indexes into ShopRuns, Brands and Categories.
	RunIndex, BrandOrdinal, CategoriesOrdinal uint16
	TitleLayout                               TitleLayout
}

// DocValues returns one row per document, followed by a sentinel row.
func (s *Segment) DocValues() []DocValues { return s.readSection[DocValues](docValuesSection) }

// Brands returns the distinct lists of brands, each of which has at most one name.
func (s *Segment) Brands() [][]string { return s.decodeNameLists(brandsSection) }

// Categories returns the distinct lists of categories.
func (s *Segment) Categories() [][]string { return s.decodeNameLists(categoriesSection) }

func (s *Segment) decodeNameLists(section sectionID) [][]string {
	isSeparator := func(r rune) bool { return r == '\t' || r == '\n' }
	content := string(s.readSection[byte](section))

	var lists [][]string
	for line := range strings.Lines(content) {
		lists = append(lists, strings.FieldsFunc(line, isSeparator))
	}

	return lists
}

// OfferSortOrders returns, for each of PackedOffers, one bit for each SortOrder in which its key is not Unranked.
func (s *Segment) OfferSortOrders() IntegerColumn { return s.readIntegerColumn(offerSortOrdersSection) }

// InStockDocs returns the documents that have an offer in stock.
func (s *Segment) InStockDocs() DocSet { return s.readSection[uint64](inStockDocsSection) }

// EarliestDiscountExpiry returns the time, encoded by [EncodeTime], after which FacetMasks may include expired
// discounts.
func (s *Segment) EarliestDiscountExpiry() uint32 {
	return s.readSection[uint32](earliestExpirySection)[0]
}

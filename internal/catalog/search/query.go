package search

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// Limits and defaults of a query.
const (
	DefaultLimit    = 20
	MaxResultWindow = 100_000 // offset plus limit
	MaxQueryBytes   = 1000
	MaxQueryTokens  = 64
	MaxFilterValues = 1000
)

// ErrInvalidQuery is wrapped by every error that the caller can fix by changing the query.
var ErrInvalidQuery = errors.New("invalid search")

// Scope selects the products that exist for a search. Corrections and suggestions also come only from them.
type Scope index.Scope

// Query describes a search. Its zero value matches all products.
// A product must pass all filters, and passes a list filter if it has any of the values.
type Query struct {
	Text string
	Scope

	Shops         []string // by name
	Brands        []string
	Categories    []string        // derived ones or those of the shops
	Currency      model.Currency  // the market
	ProductFilter *roaring.Bitmap // product numbers, or nil for all; disables partial matches

	// ShopFilter excludes the shops for which it returns false. It may be nil, and is called concurrently.
	ShopFilter func(*model.Shop) bool

	// HidesGroups returns true for a shop whose products are neither collapsed nor counted with others.
	// It may be nil, and is called concurrently.
	HidesGroups func(*model.Shop) bool

	// A single offer must pass all of these filters.
	InStock            bool
	MinPrice, MaxPrice model.Amount
	Size               SizeRange
	MinDiscount        int  // verified, in percent
	RankedOnly         bool // exclude offers that have no usable value for Sort, instead of sorting them last

	// Canonical values of model.DerivedAttributes. The same offer must pass them and the filters above.
	Flavors, Origins, Roasts, Processes []string

	// Collapse returns one hit for each product group. The total and the facets then count groups.
	Collapse bool

	Sort           Sort
	WithShipping   bool // a monetary Sort includes the cost of shipping the offer alone
	Limit, Offset  int  // a Limit of 0 means DefaultLimit
	Facets         bool
	AllFacetValues bool // no facet is cut to MaxFacetValues
	Explain        bool

	// If both of these are set and Currency is not, amounts are compared in ConvertTo.
	ExchangeRates ExchangeRates
	ConvertTo     model.Currency

	// preferredCurrency is ConvertTo, even without rates. A collapsed hit prefers it to incomparable currencies.
	preferredCurrency model.Currency
}

// SizeRange filters by net quantity. It requires a unit. A bound of 0 means no bound.
type SizeRange struct {
	Unit     model.Unit
	Min, Max float64 // inclusive
	Below    float64 // exclusive, as in a SizeFacet
}

// Sort is the order of the hits. The empty value means SortByRelevance.
type Sort string

// The values of Sort. Prices are ascending, and the others descending.
const (
	SortByRelevance     Sort = "relevance"
	SortByPrice         Sort = "price"
	SortByTotalPrice    Sort = "total_price" // SortByPrice with Query.WithShipping
	SortByServingPrice  Sort = "serving_price"
	SortByUnitPrice     Sort = "unit_price"
	SortByProteinPrice  Sort = "protein_price"
	SortByCreatinePrice Sort = "creatine_price"
	SortByRating        Sort = "rating"
	SortByDiscount      Sort = "discount"
	SortByNewestDrop    Sort = "newest_drop"
)

var segmentOrderBySort = map[Sort]segment.SortOrder{
	SortByRelevance:     segment.ByStaticBoost,
	SortByPrice:         segment.ByPrice,
	SortByTotalPrice:    segment.ByPrice,
	SortByServingPrice:  segment.ByServingPrice,
	SortByUnitPrice:     segment.ByUnitPrice,
	SortByProteinPrice:  segment.ByProteinPrice,
	SortByCreatinePrice: segment.ByCreatinePrice,
	SortByRating:        segment.ByRating,
	SortByDiscount:      segment.ByDiscount,
	SortByNewestDrop:    segment.ByNewestDrop,
}

// ListSorts returns all values of Sort in alphabetical order.
func ListSorts() []Sort {
	return slices.Sorted(maps.Keys(segmentOrderBySort))
}

// IsMonetary reports whether the sort requires a common currency.
func (s Sort) IsMonetary() bool {
	switch s {
	case SortByPrice, SortByTotalPrice, SortByUnitPrice, SortByProteinPrice, SortByCreatinePrice, SortByServingPrice:
		return true
	default:
		return false
	}
}

// Result is one page of search results.
type Result struct {
	Total       int          `json:"total"`
	Hits        []Hit        `json:"products"`
	Facets      *Facets      `json:"facets"`      // nil unless Query.Facets is set
	Partial     bool         `json:"partial"`     // no product matches all terms, so the hits match most of them
	Corrections []Correction `json:"corrections"` // for terms that no product contains
}

// Correction is the most likely spelling correction of a term that no product contains.
type Correction struct {
	Original  string `json:"typed"`
	Corrected string `json:"read"`
}

// IncludesShipping reports whether the query sorts by an amount with shipping.
func (q *Query) IncludesShipping() bool {
	return q.Sort == SortByTotalPrice || q.WithShipping && q.Sort.IsMonetary()
}

func (q *Query) hasPriceFilter() bool {
	return q.MinPrice.IsKnown() || q.MaxPrice.IsKnown()
}

// normalizeAndValidate applies the defaults and rejects invalid values.
func (q *Query) normalizeAndValidate() error {
	q.Sort = cmp.Or(q.Sort, SortByRelevance)
	q.Limit = cmp.Or(q.Limit, DefaultLimit)
	q.WithShipping = q.IncludesShipping()
	q.preferredCurrency = q.ConvertTo

	if q.Currency != "" || q.ExchangeRates[q.ConvertTo] <= 0 {
		q.ConvertTo = ""
	}

	_, isValidSort := segmentOrderBySort[q.Sort]

	switch {
	case !isValidSort:
		return newInvalidQueryError("unknown sort %q; use one of %s", q.Sort, joinNames(ListSorts()))
	case q.Limit < 0 || q.Offset < 0:
		return newInvalidQueryError("limit and offset cannot be negative")
	case q.Limit > MaxResultWindow || q.Offset > MaxResultWindow-q.Limit:
		return newInvalidQueryError("only the first %d results can be paged through; narrow the search, or use the export", MaxResultWindow)
	case len(q.Shops)+len(q.Brands)+len(q.Categories)+q.countAttributeValues() > MaxFilterValues:
		return newInvalidQueryError("at most %d shops, brands, categories and attribute values can be named", MaxFilterValues)
	case q.MinPrice.IsGreaterThan(q.MaxPrice):
		return newInvalidQueryError("the minimum price %s is above the maximum price %s", q.MinPrice, q.MaxPrice)
	case q.MinDiscount < 0 || q.MinDiscount > 100:
		return newInvalidQueryError("the minimum discount %d is not between 0 and 100 percent", q.MinDiscount)
	}

	return q.Size.validate()
}

func (r SizeRange) validate() error {
	switch {
	case r == SizeRange{}:
		return nil
	case segment.EncodeUnit(r.Unit) == 0:
		return newInvalidQueryError("a size needs one of the units %s", joinNames(segment.Units[1:]))
	case !(r.Min >= 0 && r.Max >= 0 && r.Below >= 0): // this form also rejects NaN
		return newInvalidQueryError("a size must be a number that is not negative")
	case r.Max > 0 && r.Min > r.Max:
		return newInvalidQueryError("the minimum size %g is above the maximum size %g", r.Min, r.Max)
	default:
		return nil
	}
}

// newInvalidQueryError returns an error whose message is shown to visitors.
func newInvalidQueryError(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalidQuery, fmt.Sprintf(format, args...))
}

func joinNames[Name ~string](names []Name) string {
	texts := make([]string, len(names))
	for i, name := range names {
		texts[i] = string(name)
	}

	return strings.Join(texts, ", ")
}

package model

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"
)

// Unit is the unit of a net quantity.
type Unit string

// Every quantity is normalized to one of these units.
const (
	UnitGram       Unit = "g"
	UnitMilliliter Unit = "ml"
	UnitCount      Unit = "count"
)

// Quantity is the total net content: two bags of 250 g are 500 g.
type Quantity struct {
	Amount float64 `json:"amount" parquet:"amount"`
	Unit   Unit    `json:"unit" parquet:"unit"`
}

// FormatValue returns the quantity as the value of a review entry or of a correction, such as "453.59 g".
// It has at most two decimals, because three could be read as thousands.
func (q Quantity) FormatValue() string {
	return strconv.FormatFloat(math.Round(q.Amount*100)/100, 'f', -1, 64) + " " + string(q.Unit)
}

// Nutrition holds the serving size, and the nutrients per 100 g. A nil field is unknown.
type Nutrition struct {
	ServingG      *float64 `json:"serving_g" parquet:"serving_g"`
	ProteinG      *float64 `json:"protein_g" parquet:"protein_g"`
	FatG          *float64 `json:"fat_g" parquet:"fat_g"`
	CarbohydrateG *float64 `json:"carbohydrate_g" parquet:"carbohydrate_g"`
	EnergyKcal    *float64 `json:"energy_kcal" parquet:"energy_kcal"`
}

// NutritionSeparator is a line between two statements in [PageFacts.Nutrition]. No heading applies across it.
const NutritionSeparator = "§"

// PageFacts holds what was extracted from a product's page and label images. The JSON names are a storage format.
type PageFacts struct {
	Rating *Rating           `json:"rating,omitempty"`
	GTINs  map[string]string `json:"gtins,omitempty"` // by variant ID
	// Nutrition and Label are stored as text, so that an improved parser needs no new crawl.
	Nutrition string `json:"nutrition,omitempty"` // from the page
	Label     string `json:"label,omitempty"`     // from an image
	// LabelImages are the URLs of images that probably show a nutrition label.
	LabelImages []string `json:"label_images,omitempty"`
	// Image is the URL of the page's main image, if the product list has none.
	Image string `json:"image,omitempty"`
	// Thumbnail is the hash under which /images/ serves the main image.
	Thumbnail string `json:"thumbnail,omitempty"`
	// Status is empty until the page was found or is known to be gone.
	Status PageStatus `json:"status,omitempty"`
	// Terms is keyed by Shop.Market, and then by variant ID.
	Terms map[string]map[string]PageTerms `json:"terms,omitempty"`
}

// PageStatus states whether a product's page exists.
type PageStatus string

// The values of PageStatus are stored.
const (
	PageFound PageStatus = "found"
	PageGone  PageStatus = "gone" // it responded with 404 or 410
)

// FactSource identifies where a derived fact was found.
type FactSource string

// The values of FactSource are stored and displayed.
const (
	SourceTitle           FactSource = "title"
	SourceVariant         FactSource = "variant"
	SourceTitleAndVariant FactSource = "title and variant"
	SourceAttribute       FactSource = "attribute"
	SourceDescription     FactSource = "description"
	SourcePage            FactSource = "page"
	SourceLabel           FactSource = "label"
	SourceCorrection      FactSource = "correction"
	SourceItem            FactSource = "other shop" // another offer of the same item
	SourceConflict        FactSource = "conflict"   // the text and the page disagree, so the fact is unknown
)

// IsShared reports whether another shop states the fact.
func (s FactSource) IsShared() bool {
	return s == SourceItem
}

// Facts are derived from a product's stored text and price history, and can always be derived again.
// The JSON names are a storage format.
type Facts struct {
	Snippet string `json:"snippet,omitempty"`
	Brand   string `json:"brand,omitempty"`
	// Categories are assigned by the rules of the shop's collections, and are sorted.
	Categories []string `json:"categories,omitempty"`
	// ShadowedCategories are the shop's own categories that have the name of a derived one. Filters ignore them.
	ShadowedCategories []string `json:"shadowed_categories,omitempty"`
	// ExcludedCollections are the collections that list only their own categories, none of which has this product.
	ExcludedCollections []string   `json:"left_out,omitempty"`
	NotGoods            bool       `json:"not_goods,omitempty"` // a gift card, shipping protection or similar
	Hidden              bool       `json:"hidden,omitempty"`    // the operator keeps the product off the site
	Rating              *Rating    `json:"rating,omitempty"`
	Nutrition           *Nutrition `json:"nutrition,omitempty"`

	// TitleParts are for the search index, which does not parse the title again.
	TitleParts TitleParts `json:"title_parts,omitzero"`

	// SharedAttributes apply to all variants. See [Facts.ResolveAttributes].
	SharedAttributes DerivedAttributes `json:"attributes,omitzero"`

	// A source is empty for a value that comes from the shop's product list or from a rule.
	BrandSource      FactSource `json:"brand_from,omitempty"`
	CategoriesSource FactSource `json:"categories_from,omitempty"`
	NotGoodsSource   FactSource `json:"not_goods_from,omitempty"`
	RatingSource     FactSource `json:"rating_from,omitempty"`
	NutritionSource  FactSource `json:"nutrition_from,omitempty"`

	// Offers is indexed by Offer.Number. The repository copies each entry to Offer.Facts when it loads a listing.
	Offers []OfferFacts `json:"offers,omitempty"`
	// Markets replaces the PriceFacts of Offers, which are those of the shop's original market, for each further country.
	Markets map[string][]PriceFacts `json:"markets,omitempty"`
}

// TitleParts locates parts of a title by the lengths in bytes of its prefixes. A length of 0 means that there is no such part.
type TitleParts struct {
	SubjectLength  int `json:"subject,omitempty"` // what precedes the first "for", "with" or "+"
	HeadNounLength int `json:"head,omitempty"`    // up to and including the first byte of the head noun's last word
}

// IsListedIn reports whether a collection that contains the product's shop also lists the product.
func (f *Facts) IsListedIn(collection string) bool {
	return !slices.Contains(f.ExcludedCollections, collection)
}

// OfferFacts are derived for one variant. The JSON names are a storage format.
//
// To publish a new fact, also add it to [FactsRecord] and to the stored fields of the search index.
type OfferFacts struct {
	Quantity       *Quantity  `json:"quantity,omitempty"`
	QuantitySource FactSource `json:"from,omitempty"`
	Servings       float64    `json:"servings,omitempty"` // the stated total, or 0; see Offer.ServingCount
	ServingsSource FactSource `json:"servings_from,omitempty"`
	GTIN           string     `json:"gtin,omitempty"` // see Offer.BestGTIN
	GTINSource     FactSource `json:"gtin_from,omitempty"`
	PriceFacts

	// ReplacedQuantity is what the shop states, if a correction of the offer or of its item replaced it.
	ReplacedQuantity *Quantity `json:"replaced_quantity,omitempty"`

	// Attributes are those that the variant name states. See [Facts.ResolveAttributes].
	Attributes DerivedAttributes `json:"attributes,omitzero"`

	// Nutrition is set if the product has a table for each flavor. See [Offer.ResolveNutrition].
	Nutrition *Nutrition `json:"nutrition,omitempty"`
	// NutritionSource is empty unless Nutrition comes from the offer's item.
	NutritionSource FactSource `json:"nutrition_from,omitempty"`
	// ProteinTotalG is the protein per serving or piece times their number, or 0. See [Offer.ProteinGrams].
	ProteinTotalG float64 `json:"protein_total_g,omitempty"`
	// CreatineTotalG is the creatine in the whole offer, or 0. See [Offer.CreatinePrice].
	CreatineTotalG float64 `json:"creatine_total_g,omitempty"`
}

// PriceFacts are the facts of a variant that differ between markets. The JSON names are a storage format.
type PriceFacts struct {
	Reduction *PriceReduction `json:"reduction,omitempty"`
	Exclusion ExclusionReason `json:"exclusion,omitempty"` // see Offer.ExclusionReason
	Terms     *PurchaseTerms  `json:"terms,omitempty"`     // see Offer.ResolveTerms
}

// FactsRecord is the published form of [OfferFacts]. The offer export (in all formats), the API's offers, search
// hits and the inspect command embed it, so a field that is added here appears in all of them.
type FactsRecord struct {
	Quantity *Quantity `json:"quantity" parquet:"quantity"`
}

// Record returns the published form of the facts.
func (f *OfferFacts) Record() FactsRecord {
	return FactsRecord{Quantity: f.Quantity}
}

// PriceReduction is a price below the lowest price of the sufficiently observed window that preceded it.
type PriceReduction struct {
	Price     Amount    `json:"price"`
	PriorLow  Amount    `json:"prior_low"`
	StartedAt time.Time `json:"from"`  // a change of stock or of the compare-at price does not move it
	ExpiresAt time.Time `json:"until"` // after this time the reduced price counts as the regular price
}

// BestGTIN returns the operator's correction, else the GTIN of the product list, else that of the product page.
func (o *Offer) BestGTIN() string {
	if o.Facts.GTINSource != "" {
		return o.Facts.GTIN
	}

	return o.GTIN
}

// BestBrand returns the canonical brand, which is empty if the vendor field names no brand. A product that is in no
// product group has the derived brand, else that of the product list. The operator's correction may be empty.
func (l *Listing) BestBrand() string {
	switch {
	case l.Facts.BrandSource == SourceCorrection && (l.Facts.Brand == "" || l.CanonicalBrand == ""):
		return l.Facts.Brand
	case l.ProductGroupID != "":
		return l.CanonicalBrand
	}

	return cmp.Or(l.Facts.Brand, l.Brand)
}

// BestRating returns the derived rating. Until facts are derived, it returns the result of [Listing.SelectRating].
func (l *Listing) BestRating() *Rating {
	if l.Facts.Rating != nil {
		return l.Facts.Rating
	}

	rating, _ := l.SelectRating()
	return rating
}

// SelectRating chooses between the ratings of the product list and of the product page.
// The page wins if the list has no rating, or if the page's rating has the higher count.
func (l *Listing) SelectRating() (*Rating, FactSource) {
	pageRating := l.Page.Rating
	if pageRating != nil && (l.Rating == nil || pageRating.countOrZero() > l.Rating.countOrZero()) {
		return pageRating, SourcePage
	}

	return l.Rating, ""
}

func (r *Rating) countOrZero() int {
	if r.Count == nil {
		return 0
	}

	return *r.Count
}

// RealDiscountPercent returns the verified price reduction in percent at the time now, or 0 if there is none.
func (o *Offer) RealDiscountPercent(now time.Time) int {
	reduction := o.Facts.Reduction
	if reduction == nil || reduction.Price != o.Price || now.After(reduction.ExpiresAt) {
		return 0
	}

	return o.Price.PercentBelow(reduction.PriorLow)
}

package model

// ItemFacts are what the shops that sell one item state about it. The JSON names are a storage format.
type ItemFacts struct {
	GTIN       string     `json:"gtin,omitempty"`
	Quantity   *Quantity  `json:"quantity,omitempty"`
	Nutrition  *Nutrition `json:"nutrition,omitempty"`
	Categories []string   `json:"categories,omitempty"`
	Servings   float64    `json:"servings,omitempty"`

	// ReplacedQuantity is what the shops state, if the operator corrected Quantity for the whole item.
	ReplacedQuantity *Quantity `json:"replaced_quantity,omitempty"`
}

// SharedFactsRecord names the published facts of an offer that come from its item.
type SharedFactsRecord struct {
	SharedFacts []string `json:"shared_facts" parquet:"shared_facts,list" doc:"The fields that another shop states for the same item: any of categories, gtin, nutrition, quantity and servings."`
}

// SharedFactsRecord returns the sorted names of the facts whose source is another shop. product holds the facts of the offer's product.
func (o *Offer) SharedFactsRecord(product *Facts) SharedFactsRecord {
	names := []string{}
	addIfShared := func(name string, source FactSource) {
		if source.IsShared() {
			names = append(names, name)
		}
	}

	addIfShared("categories", product.CategoriesSource)
	addIfShared("gtin", o.Facts.GTINSource)
	addIfShared("nutrition", o.Facts.NutritionSource)
	addIfShared("quantity", o.Facts.QuantitySource)
	addIfShared("servings", o.Facts.ServingsSource)

	return SharedFactsRecord{SharedFacts: names}
}

// GroupName is the title and brand of a product group.
type GroupName struct {
	Title string
	Brand string // empty if unknown
}

// ProductGroup is one brand's product line in all sizes and flavors.
type ProductGroup struct {
	ID string
	GroupName
	Listings []*Listing
}

package search

import (
	"time"

	"github.com/shopwren/shopwren/internal/catalog/search/index"
	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// Hit is one product, with its best offer among those that pass the filters. The order of the fields is documented.
type Hit struct {
	Shop      string  `json:"shop"`
	ProductID string  `json:"product_id"`
	Title     string  `json:"title"`
	Snippet   *string `json:"snippet"`
	Claimed   bool    `json:"claimed"`

	VariantID string          `json:"variant_id"`
	Variant   *string         `json:"variant"`
	URL       string          `json:"url"`
	Price     model.Amount    `json:"price"`
	Currency  *model.Currency `json:"currency"`
	Stock     string          `json:"stock"`
	model.FactsRecord
	UnitPrice model.Amount `json:"unit_price"`
	SeenAt    time.Time    `json:"seen_at"`
	Stale     bool         `json:"stale"`

	ProteinPrice model.Amount  `json:"protein_price"`
	Rating       *model.Rating `json:"rating"`
	Discount     *int          `json:"discount"`  // verified, in percent; nil for a stale price
	Converted    *Converted    `json:"converted"` // nil unless the amounts were compared in another currency
	Explanation  *Explanation  `json:"explanation,omitempty"`

	CreatinePrice model.Amount `json:"creatine_price"` // per gram

	model.RankingRecord

	Market *string `json:"market" doc:"The country of the prices; null unless the operator named the shop's markets."`

	MatchID        *string `json:"match"`
	ProductGroupID *string `json:"product_group"`

	ShopCount    int          `json:"shop_count" doc:"The number of shops that sell the product group, whatever the query and the filters."`
	TotalPrice   model.Amount `json:"total_price" doc:"The price with shipping for this offer alone; null if shipping is unknown."`
	ServingPrice model.Amount `json:"serving_price"`
	SortPrice    model.Amount `json:"sort_price" doc:"The amount by which a sort by any price ordered the hit, with shipping if that was requested."`

	model.SharedFactsRecord

	// Listing has at least the stored fields of the index. Offer points into its Offers.
	Listing *model.Listing `json:"-"`
	Offer   *model.Offer   `json:"-"`
}

// Converted holds a hit's amounts at the operator's exchange rates. They are not what the shop charges.
type Converted struct {
	Currency      model.Currency `json:"currency"`
	Price         model.Amount   `json:"price"`
	UnitPrice     model.Amount   `json:"unit_price"`
	ProteinPrice  model.Amount   `json:"protein_price"`
	CreatinePrice model.Amount   `json:"creatine_price"`
	TotalPrice    model.Amount   `json:"total_price"`
	ServingPrice  model.Amount   `json:"serving_price"`
	SortPrice     model.Amount   `json:"sort_price"`
}

// RedactForBriefListing clears the fields that a collection with brief listings hides for an unclaimed shop.
// It keeps SortPrice, so the caller must exclude such shops from a sort by a hidden field.
func (h *Hit) RedactForBriefListing() {
	if h.Claimed {
		return
	}

	h.FactsRecord = model.FactsRecord{}
	h.SharedFacts = []string{}
	h.UnitPrice = model.Amount{}
	h.ProteinPrice = model.Amount{}
	h.CreatinePrice = model.Amount{}
	h.TotalPrice = model.Amount{}
	h.ServingPrice = model.Amount{}
	h.ShopCount = 1
	h.Rating = nil
	h.Discount = nil
	h.MatchID = nil
	h.ProductGroupID = nil

	if h.Converted != nil {
		h.Converted = &Converted{Currency: h.Converted.Currency, Price: h.Converted.Price, SortPrice: h.Converted.SortPrice}
	}
}

// resultPage holds the products of one page of results, as of a change log position.
type resultPage struct {
	rankedDocs []rankedDoc
	listings   []*model.Listing // parallel to rankedDocs; nil for a deleted product
	variants   []variantSet     // parallel to rankedDocs
	shopCounts []int            // parallel to rankedDocs
	position   int64

	attributeFilter *attributeFilter // may be nil
}

// loadPage reads the stored fields of rankedDocs.
func (e *queryExecution) loadPage(rankedDocs []rankedDoc) resultPage {
	page := resultPage{rankedDocs: rankedDocs, listings: make([]*model.Listing, len(rankedDocs)), position: e.Position}
	page.variants = make([]variantSet, len(rankedDocs))
	listingArena := make([]model.Listing, len(rankedDocs))

	for i, ranked := range rankedDocs {
		page.listings[i] = &listingArena[i]
		e.Readers[ranked.segmentIndex].LoadListing(page.listings[i], ranked.doc, &e.storedFieldsBuffer)

		variants := e.variantSelectors[ranked.segmentIndex].selectVariants(&e.variantBuffers, ranked.doc)
		page.variants[i] = newVariantSet(page.listings[i], variants)
	}

	page.shopCounts = e.listShopCounts(page.listings)
	page.attributeFilter = e.attributeFilter

	return page
}

// buildHits applies the offer filter again, because a listing of page may be newer than the snapshot.
func (s *Searcher) buildHits(page resultPage, query *Query) []Hit {
	now := s.clock.Now()
	hits := make([]Hit, 0, len(page.listings))

	var (
		indexedOffers []segment.Offer
		details       listingDetails
	)

	filter := newOfferFilter(query, now)
	filter.detailsSource = &details

	for i, listing := range page.listings {
		if listing == nil || !listing.IsPublished() || !listing.Shop.IsPublic() {
			continue
		}

		currency := index.FindCurrency(listing)
		if query.Currency != "" && currency != query.Currency {
			continue
		}

		isStale := model.IsStale(listing.Offers[0].SeenAt, s.index.PriceTTL(listing.Shop), now)
		filter.setProductState(currency, isStale)
		indexedOffers = index.AppendOffers(indexedOffers[:0], listing)

		if query.WithShipping {
			filter.configuredShipping = s.settings.ResolveShippingTerms(listing.Shop, currency)
			details.load(listing, indexedOffers)
		}

		bestIndex := filter.selectBestOffer(indexedOffers, func(offerIndex int) int {
			return page.getPreference(i, &listing.Offers[offerIndex])
		})
		if bestIndex < 0 {
			continue
		}

		offer := &listing.Offers[bestIndex]
		offer.MaskSubscriptionOnlyPrice()

		hit := filter.buildHit(listing, offer, &indexedOffers[bestIndex], s.settings.ResolveShippingTerms(listing.Shop, offer.Currency))
		hit.Explanation = page.rankedDocs[i].explanation
		hit.ShopCount = page.shopCounts[i]
		hits = append(hits, hit)
	}

	return hits
}

// getPreference returns the preference of an offer of the listing at listingIndex; see offerFilter.selectBestOffer.
func (p *resultPage) getPreference(listingIndex int, offer *model.Offer) int {
	if p.attributeFilter != nil && !p.attributeFilter.acceptsNames(index.ListOfferAttributes(p.listings[listingIndex], offer)) {
		return -1
	}

	return p.variants[listingIndex].getPreference(offer.ID)
}

// NewHit returns the hit of an offer, without the fields that depend on the time, the query or other shops.
func NewHit(listing *model.Listing, offer *model.Offer, totalPrice model.Amount) Hit {
	return Hit{
		Shop:      listing.Shop.Name,
		ProductID: listing.ID,
		Title:     listing.Title,
		Snippet:   model.NilIfZero(listing.Facts.Snippet),
		Claimed:   listing.Shop.Claimed,

		VariantID:   offer.ID,
		Variant:     model.NilIfZero(offer.Name),
		URL:         listing.OfferURL(offer),
		Price:       offer.Price,
		Currency:    model.NilIfZero(offer.Currency),
		Stock:       offer.Stock.String(),
		FactsRecord: offer.Facts.Record(),
		UnitPrice:   offer.UnitPrice(),
		SeenAt:      offer.SeenAt,

		ProteinPrice: offer.ProteinPrice(listing.Facts.Nutrition),
		Rating:       listing.BestRating(),

		CreatinePrice: offer.CreatinePrice(),

		RankingRecord: offer.RankingRecord(),

		Market: model.NilIfZero(listing.Shop.Market),

		MatchID:        model.NilIfZero(offer.MatchID),
		ProductGroupID: model.NilIfZero(listing.ProductGroupID),

		TotalPrice:   totalPrice,
		ServingPrice: offer.ServingPrice(listing.Facts.Nutrition),

		SharedFactsRecord: offer.SharedFactsRecord(&listing.Facts),

		Listing: listing,
		Offer:   offer,
	}
}

// buildHit requires that the product state of the filter is that of listing.
func (f *offerFilter) buildHit(
	listing *model.Listing,
	offer *model.Offer,
	indexedOffer *segment.Offer,
	configuredShipping model.ShippingTerms,
) Hit {
	discountPercent := f.clearExpiredDiscount(indexedOffer).DiscountPercent
	totalPrice := offer.StatedShippingTerms().WithOverride(configuredShipping).ComputeTotal(offer.Price)

	hit := NewHit(listing, offer, totalPrice)
	hit.Stale = f.isStale
	hit.Discount = model.NilIfZero(int(discountPercent))
	hit.SortPrice = f.computeSortPrice(*offer, totalPrice, listing.Facts.Nutrition)

	if f.exchangeRate != 0 && offer.Currency == f.currency {
		hit.Converted = &Converted{
			Currency:      f.ConvertTo,
			Price:         f.convertAmount(hit.Price),
			UnitPrice:     f.convertAmount(hit.UnitPrice),
			ProteinPrice:  f.convertAmount(hit.ProteinPrice),
			CreatinePrice: f.convertAmount(hit.CreatinePrice),
			TotalPrice:    f.convertAmount(hit.TotalPrice),
			ServingPrice:  f.convertAmount(hit.ServingPrice),
			SortPrice:     f.convertAmount(hit.SortPrice),
		}
	}

	return hit
}

func (f *offerFilter) convertAmount(amount model.Amount) model.Amount {
	if !amount.IsKnown() {
		return amount
	}

	return model.AmountFromUnits(f.convertUnits(amount.Units()))
}

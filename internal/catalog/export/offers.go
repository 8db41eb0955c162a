package export

import (
	"context"
	"io"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/enrich"
	"github.com/shopwren/shopwren/internal/catalog/facts/discount"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// Offer is one row of the offer export: a variant with its derived facts. The order of the fields is documented.
type Offer struct {
	model.IdentityRecord
	URL string `json:"url" parquet:"url"`
	model.PriceRecord
	Stock     string    `json:"stock" parquet:"stock,dict"`
	Backorder bool      `json:"backorder" parquet:"backorder"`
	Listed    bool      `json:"listed" parquet:"listed"`
	SeenAt    time.Time `json:"seen_at" parquet:"seen_at,timestamp(millisecond)"`

	Brand   *string `json:"brand" parquet:"brand"`
	SKU     *string `json:"sku" parquet:"sku"`
	GTIN    *string `json:"gtin" parquet:"gtin"`
	IsGoods bool    `json:"is_goods" parquet:"is_goods"`
	model.FactsRecord
	UnitPrice    *string          `json:"unit_price" parquet:"unit_price"`
	Rating       *model.Rating    `json:"rating" parquet:"rating"`
	Nutrition    *model.Nutrition `json:"nutrition" parquet:"nutrition"`
	ServingPrice *string          `json:"serving_price" parquet:"serving_price"`
	ProteinPrice *string          `json:"protein_price" parquet:"protein_price"` // per 30 g

	Low30d       *string `json:"low_30d" parquet:"low_30d"`
	PriorLow     *string `json:"prior_low" parquet:"prior_low"`
	LowestEver   *string `json:"lowest_ever" parquet:"lowest_ever"`
	DaysObserved int     `json:"days_observed" parquet:"days_observed"`
	MatchID      *string `json:"match" parquet:"match"`

	WindowDays      int    `json:"window_days" parquet:"window_days"` // the window of PriorLow and Verdict
	PriorDays       int    `json:"prior_days_observed" parquet:"prior_days_observed"`
	Verdict         string `json:"discount_verdict" parquet:"discount_verdict,dict"`
	ClaimedDiscount *int   `json:"claimed_discount" parquet:"claimed_discount"` // in percent
	RealDiscount    *int   `json:"real_discount" parquet:"real_discount"`       // in percent

	Categories []string               `json:"categories" parquet:"categories,list"`
	Servings   *float64               `json:"servings" parquet:"servings"` // as stated
	Attributes model.AttributesRecord `json:"attributes" parquet:"attributes"`

	CreatinePrice *string `json:"creatine_price" parquet:"creatine_price"` // per gram

	model.RankingRecord

	Market *string `json:"market" parquet:"market,dict"`

	ProductGroupID *string `json:"product_group" parquet:"product_group"`

	model.TermsRecord
	model.SharedFactsRecord
}

func newOfferRow(listing *model.Listing, offer *model.Offer, report discount.Report) Offer {
	currency := offer.Currency
	nutrition := offer.ResolveNutrition(listing.Facts.Nutrition)

	return Offer{
		IdentityRecord: listing.IdentityRecord(offer),
		URL:            listing.OfferURL(offer),
		PriceRecord:    offer.PriceRecord(),
		Stock:          offer.Stock.String(),
		Backorder:      offer.Backorder,
		Listed:         offer.Listed,
		SeenAt:         offer.SeenAt,

		Brand:        model.NilIfZero(listing.Facts.Brand),
		SKU:          model.NilIfZero(offer.SKU),
		GTIN:         model.NilIfZero(offer.BestGTIN()),
		IsGoods:      !listing.Facts.NotGoods,
		FactsRecord:  offer.Facts.Record(),
		UnitPrice:    offer.UnitPrice().FormatNullable(currency),
		Rating:       listing.BestRating(),
		Nutrition:    nutrition,
		ServingPrice: offer.ServingPrice(nutrition).FormatNullable(currency),
		ProteinPrice: offer.ProteinPrice(nutrition).FormatNullable(currency),

		Low30d:       report.Low30d.FormatNullable(currency),
		PriorLow:     report.PriorLow.FormatNullable(currency),
		LowestEver:   report.AllTimeLow.FormatNullable(currency),
		DaysObserved: report.TotalObservedDays,
		MatchID:      model.NilIfZero(offer.MatchID),

		WindowDays:      int(report.Window / (24 * time.Hour)),
		PriorDays:       report.PriorObservedDays,
		Verdict:         string(report.Verdict),
		ClaimedDiscount: model.NilIfZero(report.ClaimedPercent),
		RealDiscount:    model.NilIfZero(report.VerifiedPercent),

		Categories: append([]string{}, listing.Facts.Categories...),
		Servings:   model.NilIfZero(offer.Facts.Servings),
		Attributes: listing.Facts.ResolveAttributes(offer).Record(),

		RankingRecord: offer.RankingRecord(),

		CreatinePrice: offer.CreatinePrice().FormatNullable(currency),

		Market: model.NilIfZero(listing.Shop.Market),

		ProductGroupID: model.NilIfZero(listing.ProductGroupID),

		TermsRecord:       offer.TermsRecord(),
		SharedFactsRecord: offer.SharedFactsRecord(&listing.Facts),
	}
}

// WriteOffers writes every offer, including delisted ones.
// Discounts use the windows with which the stored facts were derived.
func (e *Exporter) WriteOffers(ctx context.Context, output io.Writer, format Format) error {
	settings, err := enrich.LoadStoredSettings(ctx, e.catalog)
	if err != nil {
		return err
	}

	now := e.clock.Now()
	observations := observationCache{catalog: e.catalog, byMarketID: map[int64]catalogstore.Observations{}}

	return writeRecords(output, format, func(emit func([]Offer) error) error {
		var rows []Offer

		return e.forEachListingWithHistory(ctx, func(listing *model.Listing, history catalogstore.History) error {
			observedPeriods, err := observations.getObservedPeriods(ctx, listing)
			if err != nil {
				return err
			}

			discountWindow := settings.ResolveDiscountWindow(listing.Shop)

			rows = rows[:0]
			for i := range listing.Offers {
				offer := &listing.Offers[i]
				if offer.IsAbsent {
					continue
				}

				// The offers of a dropped market are stored as they were last seen.
				offer.Listed = offer.Listed && !listing.Shop.IsDropped
				offer.MaskSubscriptionOnlyPrice()

				report := discount.Evaluate(history.ListPublishedIntervals(offer), observedPeriods, now, discountWindow)
				rows = append(rows, newOfferRow(listing, offer, report.RestrictToRanked(offer)))
			}

			return emit(rows)
		})
	})
}

// maxCachedShops bounds an observationCache. A small cache suffices, because a shop's products have mostly
// consecutive numbers.
const maxCachedShops = 512

// observationCache holds the observations of recently exported shops.
type observationCache struct {
	catalog    CatalogReader
	byMarketID map[int64]catalogstore.Observations
}

func (c *observationCache) getObservedPeriods(ctx context.Context, listing *model.Listing) ([]model.Period, error) {
	marketID := listing.Shop.MarketID
	if observations, ok := c.byMarketID[marketID]; ok {
		return observations.ListPeriods(listing.Number), nil
	}

	observations, err := c.catalog.GetObservations(ctx, marketID, time.Time{})
	if err != nil {
		return nil, err
	}

	if len(c.byMarketID) == maxCachedShops {
		clear(c.byMarketID)
	}

	c.byMarketID[marketID] = observations

	return observations.ListPeriods(listing.Number), nil
}

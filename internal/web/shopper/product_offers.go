package shopper

import (
	"cmp"
	"context"
	"net/url"
	"slices"

	"github.com/shopwren/shopwren/internal/assessment/assess"
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/sitecheck/check"
)

// maxInitialOffers is the length of a list of offers until the shopper requests all.
const maxInitialOffers = 20

// ShopReports reads the public reports about shops, by shop name.
type ShopReports struct {
	Assessments interface {
		GetSummaries(ctx context.Context, shopNames []string) (map[string]*assess.Summary, error)
	}
	Checks interface {
		GetSummaries(ctx context.Context, shopNames []string) (map[string]*check.Summary, error)
	}
}

// offerRow is an offer with what is known about its shop.
type offerRow struct {
	*offerView
	Assessment          *assess.Summary
	Check               *check.Summary
	IsBest, IsRequested bool
	Market              string // the parameter "market" for the link to the shop's page

	// In the row of a shop that lacks the selected item: the item that it has.
	ItemName, ItemPath string
}

// offerList holds offers of one currency.
type offerList struct {
	Currency model.Currency
	Rows     []*offerRow
}

func (r *pageRequest) addOfferRows(page *productView) error {
	featured := page.SelectFeaturedOffer()
	page.Featured = r.buildOfferRow(page, featured)
	r.addOtherShopRows(page)

	rows := slices.Concat([]*offerRow{page.Featured}, page.OtherShops)

	if len(page.Selected.Offers) == 1 && len(page.OtherCurrencies) == 0 {
		return r.loadShopDetails(rows)
	}

	for _, item := range slices.Concat([]*listing.Item{page.Selected}, page.OtherCurrencies) {
		list := offerList{Currency: item.Reference.Currency}

		for i, offer := range item.Offers {
			if i < maxInitialOffers || offer == featured || r.pageURL.Get("offers") == "all" {
				list.Rows = append(list.Rows, r.buildOfferRow(page, offer))
			} else {
				page.AllOffersPath = page.buildItemURL(page.Selected).withParameter("offers", "all").String() + "#offers"
			}
		}

		page.OfferLists = append(page.OfferLists, list)
		rows = append(rows, list.Rows...)
	}

	r.addCheaperOffers(page)
	page.ComparePath = buildComparePath(page.Selected.Offers, page.ItemMarket())

	return r.loadShopDetails(rows)
}

func (r *pageRequest) addOtherShopRows(page *productView) {
	offers := page.ListOtherShopOffers()
	page.OtherShopCount = len(offers)

	if len(offers) > maxInitialOffers && r.pageURL.Get("offers") != "all" {
		offers = offers[:maxInitialOffers]
		page.AllOtherShopsPath = page.buildItemURL(page.Selected).withParameter("offers", "all").String() + "#other-shops"
	}

	for _, other := range offers {
		row := r.buildOfferRow(page, other.Offer)
		row.ItemName = cmp.Or(r.formatItemName(other.Item), other.Offer.Product.Title)
		row.ItemPath = page.buildItemURL(other.Item).String()
		page.OtherShops = append(page.OtherShops, row)
	}
}

func (r *pageRequest) buildOfferRow(page *productView, offer *listing.Offer) *offerRow {
	offers := page.Selected.Offers

	// Against an unknown total, no offer is known to be the best.
	hasKnownRival := len(offers) > 1 && offers[1].IsBuyable() && offers[1].TotalPrice().IsKnown()

	return &offerRow{
		offerView:   r.buildOfferView(offer),
		IsBest:      offer == offers[0] && offer.Currency != "" && hasKnownRival,
		IsRequested: offer == page.RequestedOffer,
		Market:      page.ItemMarket(),
	}
}

func (r *pageRequest) addCheaperOffers(page *productView) {
	if page.Currency == "" || page.Selected.BuyableShopCount == 0 {
		return
	}

	featured := page.Featured.Offer
	best := page.Selected.Offers[0]
	cheapest := page.Selected.Cheapest

	if best.TotalPrice().IsKnown() && (featured.TotalPrice().IsGreaterThan(best.TotalPrice()) || !featured.IsBuyable()) {
		page.CheaperOffer = r.buildOfferView(best)
	} else if featured.Price.IsGreaterThan(cheapest.Price) {
		page.LowerPriceOffer = r.buildOfferView(cheapest)
	}
}

func buildComparePath(offers []*listing.Offer, marketCode string) string {
	var keys []string
	for _, offer := range offers[:min(len(offers), maxComparedOffers)] {
		keys = append(keys, offer.Key())
	}

	parameters := url.Values{"item": keys}
	if marketCode != "" {
		parameters.Set("market", marketCode)
	}

	return pageURL{Path: "/compare", Values: parameters}.String()
}

func (r *pageRequest) addShopReports(rows []*offerRow) error {
	shopNames := make([]string, len(rows))
	for i, row := range rows {
		shopNames[i] = row.Product.Shop.Name
	}

	assessments, err := r.shopReports.Assessments.GetSummaries(r.Context(), shopNames)
	if err != nil {
		return err
	}

	checks, err := r.shopReports.Checks.GetSummaries(r.Context(), shopNames)
	if err != nil {
		return err
	}

	for i, row := range rows {
		row.Assessment = assessments[shopNames[i]]
		row.Check = checks[shopNames[i]]
	}

	return nil
}

// loadShopDetails loads the coupons and the reports of only those shops that the page shows.
func (r *pageRequest) loadShopDetails(rows []*offerRow) error {
	views := make([]*offerView, len(rows))
	for i, row := range rows {
		views[i] = row.offerView
	}

	if err := r.loadRowCoupons(views); err != nil {
		return err
	}

	return r.addShopReports(rows)
}

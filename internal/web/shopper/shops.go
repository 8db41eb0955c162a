package shopper

import (
	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/catalog/search"
)

type shopCard struct {
	*listing.Shop
	Monogram     monogram
	ShippingText string
	ProductCount int
}

func (r *pageRequest) buildShopCard(shop *listing.Shop) shopCard {
	return shopCard{Shop: shop, Monogram: newMonogram(shop.Title), ShippingText: r.formatShopShipping(shop)}
}

type shopListView struct {
	Shops []shopCard
	Total int
	Pager pagination
}

func (r *pageRequest) showShops() error {
	r.applyMarket()

	const shopsPerPage = 60
	shops, err := r.siteView.ListShops(r.Context())
	if err != nil {
		return err
	}

	page := shopListView{Total: len(shops), Pager: r.pageURL.buildPagination(len(shops), shopsPerPage)}
	pageShops := selectPage(shops, page.Pager, shopsPerPage)

	productNumbers, err := r.siteView.ListProductNumbers(r.Context(), pageShops...)
	if err != nil {
		return err
	}

	for i, shop := range pageShops {
		page.Shops = append(page.Shops, r.buildShopCard(shop))
		page.Shops[i].ProductCount = int(productNumbers[i].GetCardinality())
	}

	r.setCanonicalPath("page")
	return r.Render("shops", page)
}

type shopView struct {
	shopCard
	Results *resultsView
}

func (r *pageRequest) showShop() error {
	r.applyMarket()

	shop, err := r.siteView.GetShop(r.Context(), r.PathValue("name"))
	if err != nil {
		return err
	}

	if err := r.siteView.LoadCoupons(r.Context(), shop); err != nil {
		return err
	}

	results, err := r.findFilteredResults(search.Query{Shops: []string{shop.Name}})
	if err != nil {
		return err
	}

	r.setCanonicalPath("page")
	return r.Render("shop", shopView{shopCard: r.buildShopCard(shop), Results: results})
}

package api

import (
	"context"
	"time"

	"github.com/shopwren/shopwren/internal/catalog/listing"
	"github.com/shopwren/shopwren/internal/model"
)

type listedShop struct {
	Shop                  string     `json:"shop"`
	Title                 string     `json:"title"`
	Description           *string    `json:"description" doc:"Null in a list of shops. Truncated to a snippet until the shop is claimed."`
	URL                   string     `json:"url"`
	Affiliate             bool       `json:"affiliate"`
	Claimed               bool       `json:"claimed"`
	Country               *string    `json:"country"`
	Currency              *string    `json:"currency"`
	ProductCount          int        `json:"products"`
	LastCrawledAt         *time.Time `json:"last_read"`
	Stale                 bool       `json:"stale"`
	Shipping              *string    `json:"shipping"`
	FreeShippingThreshold *string    `json:"free_shipping_from"`

	Coupons []model.CouponRecord `json:"coupons" doc:"The unexpired coupons. Prices never include them."`
}

type listedShops struct {
	Total int          `json:"total"`
	Shops []listedShop `json:"shops"`
}

type shopListParameters struct {
	Limit      int    `query:"limit" default:"100" minimum:"0" maximum:"1000"`
	Offset     int    `query:"offset" minimum:"0"`
	Collection string `query:"collection"`
}

func (c catalogHandler) listShops(ctx context.Context, params *shopListParameters) (*Body[listedShops], error) {
	siteView, err := c.newSiteView(ctx, params.Collection)
	if err != nil {
		return nil, err
	}

	shops, err := siteView.ListShops(ctx)
	if err != nil {
		return nil, err
	}

	start := min(params.Offset, len(shops))
	end := min(start+params.Limit, len(shops))

	records, err := buildListedShops(ctx, siteView, shops[start:end]...)
	if err != nil {
		return nil, err
	}

	return &Body[listedShops]{Body: listedShops{Total: len(shops), Shops: records}}, nil
}

type shopParameters struct {
	Shop string `path:"shop"`
}

func (c catalogHandler) getShop(ctx context.Context, params *shopParameters) (*Body[listedShop], error) {
	siteView, err := c.newSiteView(ctx, "")
	if err != nil {
		return nil, err
	}

	shopName, err := parseShopName(params.Shop)
	if err != nil {
		return nil, err
	}

	shop, err := siteView.GetShop(ctx, shopName)
	if err != nil {
		return nil, err
	}

	records, err := buildListedShops(ctx, siteView, shop)
	if err != nil {
		return nil, err
	}

	return &Body[listedShop]{Body: records[0]}, nil
}

func buildListedShops(ctx context.Context, siteView *listing.SiteView, shops ...*listing.Shop) ([]listedShop, error) {
	productNumbers, err := siteView.ListProductNumbers(ctx, shops...)
	if err != nil {
		return nil, err
	}

	if err := siteView.LoadCoupons(ctx, shops...); err != nil {
		return nil, err
	}

	records := make([]listedShop, len(shops))
	for i, shop := range shops {
		records[i] = listedShop{
			Shop:                  shop.Name,
			Title:                 shop.Title,
			Description:           model.NilIfZero(shop.Description),
			URL:                   shop.URL,
			Affiliate:             shop.Affiliate,
			Claimed:               shop.Claimed,
			Country:               model.NilIfZero(shop.Country),
			Currency:              model.NilIfZero(string(shop.Currency)),
			ProductCount:          int(productNumbers[i].GetCardinality()),
			LastCrawledAt:         model.NilIfZero(shop.LastCrawledAt),
			Stale:                 shop.Stale,
			Shipping:              shop.Shipping.FormatNullable(shop.Currency),
			FreeShippingThreshold: shop.FreeShippingThreshold.FormatNullable(shop.Currency),
			Coupons:               mapRecords(shop.Coupons, model.NewCouponRecord),
		}
	}

	return records, nil
}

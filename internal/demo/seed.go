package demo

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"runtime"
	"slices"
	"time"

	"github.com/RoaringBitmap/roaring/v2"
	"golang.org/x/sync/errgroup"

	"github.com/shopwren/shopwren/internal/fakeweb/market"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
	"github.com/shopwren/shopwren/internal/storage/db"
)

type catalogStore interface {
	ForEachListingBatch(ctx context.Context, numbers *roaring.Bitmap, depth catalogstore.LoadDepth, visit func([]*model.Listing) error) error
	ImportHistory(ctx context.Context, lease db.Lease, shopID int64, rows []catalogstore.ImportedInterval) ([]catalogstore.ImportResult, error)
}

type leaseManager interface {
	AwaitLease(ctx context.Context, shopName, job string, onWait func(string), run func(context.Context, db.Lease) error) error
}

// LoadListings returns the products of the named shops.
func (d *Demo) LoadListings(ctx context.Context, shopNames []string) ([]*model.Listing, error) {
	var listings []*model.Listing

	err := d.catalog.ForEachListingBatch(ctx, nil, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
		for _, listing := range batch {
			if slices.Contains(shopNames, listing.Shop.Name) {
				listings = append(listings, listing)
			}
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	return listings, nil
}

// SeedHistoryAndThumbnails stores the price history and thumbnails that six months of daily crawls would have produced.
// The named shops must have been crawled.
func (d *Demo) SeedHistoryAndThumbnails(ctx context.Context, shopNames []string) error {
	listings, err := d.LoadListings(ctx, shopNames)
	if err != nil {
		return err
	}

	client := d.Web.Client()
	defer client.CloseIdleConnections()

	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	group.Go(func() error { return d.seedPriceHistories(ctx, listings) })

	for _, listing := range listings {
		if len(listing.Images) > 0 {
			group.Go(func() error { return d.seedThumbnail(ctx, client, listing) })
		}
	}

	return group.Wait()
}

func (d *Demo) seedThumbnail(ctx context.Context, client *http.Client, listing *model.Listing) error {
	imageURL := listing.Images[0]

	response, err := client.Get(imageURL)
	if err != nil {
		return fmt.Errorf("fetch image %s: %w", imageURL, err)
	}
	defer response.Body.Close()

	image, err := io.ReadAll(response.Body)
	if err != nil {
		return fmt.Errorf("read image %s: %w", imageURL, err)
	}

	return d.DetailCrawler.SaveProductImage(ctx, listing, image)
}

// offerKey identifies an offer by SKU, because shops that are crawled page by page expose no IDs.
type offerKey struct {
	shopName string
	sku      string
}

func (d *Demo) seedPriceHistories(ctx context.Context, listings []*model.Listing) error {
	intervalsByOffer := map[offerKey][]market.PriceInterval{}
	for _, interval := range d.market.ListPriceIntervals(d.startedAt.Add(-24 * time.Hour)) {
		key := offerKey{shopName: interval.Shop, sku: interval.Variant.SKU}
		intervalsByOffer[key] = append(intervalsByOffer[key], interval)
	}

	shopsByID := map[int64]*model.Shop{}
	importsByShopID := map[int64][]catalogstore.ImportedInterval{}

	for _, listing := range listings {
		shop := listing.Shop
		shopsByID[shop.ID] = shop

		for _, offer := range listing.Offers {
			for _, interval := range intervalsByOffer[offerKey{shopName: shop.Name, sku: offer.SKU}] {
				importsByShopID[shop.ID] = append(importsByShopID[shop.ID], catalogstore.ImportedInterval{
					ProductID:  listing.ID,
					VariantID:  offer.ID,
					Market:     interval.Market,
					PriceState: toPriceState(interval),
					From:       interval.From,
					Until:      interval.Until,
				})
			}
		}
	}

	for shopID, intervals := range importsByShopID {
		shop := shopsByID[shopID]
		if err := d.importPriceHistory(ctx, shop, intervals); err != nil {
			return fmt.Errorf("seed the price history of %s: %w", shop.Name, err)
		}
	}

	return nil
}

func (d *Demo) importPriceHistory(ctx context.Context, shop *model.Shop, intervals []catalogstore.ImportedInterval) error {
	jobName := d.FetchClient.Policy().Catalog.Name

	return d.leases.AwaitLease(ctx, shop.Name, jobName, func(string) {}, func(ctx context.Context, lease db.Lease) error {
		results, err := d.catalog.ImportHistory(ctx, lease, shop.ID, intervals)
		if err != nil {
			return err
		}

		var errs []error
		for _, result := range results {
			errs = append(errs, result.Err)
		}

		return errors.Join(errs...)
	})
}

func toPriceState(interval market.PriceInterval) model.PriceState {
	const unitsPerHundredth = 100

	variant := interval.Variant
	price := model.AmountFromUnits(variant.Price * unitsPerHundredth)
	compareAtPrice := model.AmountFromUnits(variant.CompareAtPrice * unitsPerHundredth)

	stock := model.InStock
	if variant.SoldOut {
		stock = model.OutOfStock
	}

	return model.NewPriceState(price, compareAtPrice, model.Currency(interval.Currency), stock)
}

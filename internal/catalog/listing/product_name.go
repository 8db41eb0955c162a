package listing

import (
	"context"
	"errors"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// ProductName is what the public may see of a product after its shop has delisted it.
type ProductName struct {
	Title       string
	VariantName string
	HasVariant  bool // the requested variant is stored, whether listed or not
}

// GetProductName returns the name of a product and of one variant, even if they are delisted. It returns apperr.NotFound
// if the site may not show that name.
func (v *SiteView) GetProductName(ctx context.Context, key model.ProductKey) (ProductName, error) {
	stored, err := v.getNamedListing(ctx, key)
	if err != nil {
		return ProductName{}, err
	}

	name := ProductName{Title: stored.Title}
	if index := slices.IndexFunc(stored.Offers, func(offer model.Offer) bool { return offer.ID == key.Variant }); index >= 0 {
		name.VariantName = stored.Offers[index].Name
		name.HasVariant = true
	}

	return name, nil
}

// getNamedListing returns the listing of key, even if it is delisted, or apperr.NotFound unless its name is visible.
func (v *SiteView) getNamedListing(ctx context.Context, key model.ProductKey) (*model.Listing, error) {
	notFound := apperr.NotFound.Errorf("this site has no product %q", key.String())
	if !isValidDatabaseText(key.Shop) || !isValidDatabaseText(key.Product) {
		return nil, notFound
	}

	stored, err := v.catalog.GetListing(ctx, key.Shop, key.Product)
	if errors.Is(err, db.ErrNotFound) {
		return nil, notFound
	}

	if err != nil {
		return nil, err
	}

	withheldProducts, err := v.catalog.SelectWithheldProducts(ctx, roaring.BitmapOf(stored.Number))
	if err != nil {
		return nil, err
	}

	stored = v.selectListing(stored)
	if !v.isNameVisible(stored, withheldProducts) {
		return nil, notFound
	}

	return stored, nil
}

// isNameVisible is IsProductVisible, except that the product may be delisted, and its shop closed, empty or moved.
// A withheld product, whose page requires a password, has no visible name. listing may be nil.
func (v *SiteView) isNameVisible(listing *model.Listing, withheldProducts *roaring.Bitmap) bool {
	if listing == nil || withheldProducts.Contains(listing.Number) {
		return false
	}

	shop := *listing.Shop
	if shop.UnlistedReason != model.UnlistedBlocked {
		shop.UnlistedReason = model.UnlistedNone
	}

	return v.isShopVisible(&shop) && !listing.Facts.Hidden && listing.Facts.IsListedIn(v.Site.Scope)
}

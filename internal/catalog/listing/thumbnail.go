package listing

import (
	"context"
	"errors"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/db"
)

// GetThumbnail returns the thumbnail with the given hash, if the site shows the images of a shop that uses it.
func (v *SiteView) GetThumbnail(ctx context.Context, hash string) ([]byte, error) {
	notFound := apperr.NotFound.Errorf("this site shows no such picture")
	if !isValidDatabaseText(hash) {
		return nil, notFound
	}

	shops, err := v.catalog.ListShopsByThumbnail(ctx, hash)
	if err != nil {
		return nil, err
	}

	if !slices.ContainsFunc(shops, v.showsImages) {
		return nil, notFound
	}

	content, err := v.catalog.GetThumbnail(ctx, hash)
	if errors.Is(err, db.ErrNotFound) {
		return nil, notFound
	}

	return content, err
}

func (v *SiteView) showsImages(shop *model.Shop) bool {
	return v.isShopVisible(shop) && !v.isBrief(shop)
}

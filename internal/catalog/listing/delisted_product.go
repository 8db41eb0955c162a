package listing

import (
	"context"
	"slices"

	"github.com/shopwren/shopwren/internal/apperr"
	"github.com/shopwren/shopwren/internal/model"
)

// GetGroupOfDelistedProduct returns the group that the product of key was last in, and the key of the item that
// resembles its variant, or "". It returns apperr.NotFound if no other product of the group is left, and if the site may
// not show the product's name or its group.
func (v *SiteView) GetGroupOfDelistedProduct(ctx context.Context, key model.ProductKey) (group *ProductGroup, itemKey string, err error) {
	stored, err := v.getNamedListing(ctx, key)
	if err != nil {
		return nil, "", err
	}

	if v.isBrief(stored.Shop) {
		return nil, "", apperr.NotFound.Errorf("this site has no product %q", key.String())
	}

	groupID, err := v.catalog.GetLastGroupID(ctx, stored.Number)
	if err != nil {
		return nil, "", err
	}

	group, err = v.GetProductGroup(ctx, groupID)
	if err != nil {
		return nil, "", err
	}

	index := slices.IndexFunc(stored.Offers, func(offer model.Offer) bool { return offer.ID == key.Variant || len(stored.Offers) == 1 })
	if index < 0 {
		return group, "", nil
	}

	delisted := &stored.Offers[index]
	attributes := stored.Facts.ResolveAttributes(delisted)

	for _, offer := range v.ListMarketOffers(group, "") {
		hasSameGTIN := offer.GTIN != "" && offer.GTIN == delisted.BestGTIN()
		hasQuantities := offer.Facts.Quantity != nil && delisted.Facts.Quantity != nil
		hasSameSize := hasQuantities && isSameQuantity(*offer.Facts.Quantity, *delisted.Facts.Quantity)

		if hasSameGTIN || hasSameSize && offer.ResolveAttributes() == attributes {
			return group, offer.ItemKey(), nil
		}
	}

	return group, "", nil
}

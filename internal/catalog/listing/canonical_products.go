package listing

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// ListCanonicalProducts returns those of the visible products in numbers that represent their page, with their
// GroupName. Each page of the site has exactly one: the group's first product, or else its oldest visible one.
func (v *SiteView) ListCanonicalProducts(ctx context.Context, numbers *roaring.Bitmap) ([]*Product, error) {
	var products []*Product
	undecided := map[string]*Product{} // by group
	firstProducts := roaring.New()

	err := v.ForEachProduct(ctx, numbers, func(product *Product) {
		firstProduct := catalogstore.ParseFirstProduct(product.GroupID)

		if product.GroupID == "" || firstProduct == product.Number {
			products = append(products, product)
		} else if undecided[product.GroupID] == nil {
			undecided[product.GroupID] = product
			firstProducts.Add(firstProduct)
		}
	})
	if err != nil {
		return nil, err
	}

	err = v.ForEachProduct(ctx, firstProducts, func(product *Product) {
		if catalogstore.ParseFirstProduct(product.GroupID) == product.Number {
			delete(undecided, product.GroupID)
		}
	})
	if err != nil {
		return nil, err
	}

	if err := v.removeGroupsWithOlderProducts(ctx, undecided); err != nil {
		return nil, err
	}

	products = slices.AppendSeq(products, maps.Values(undecided))
	slices.SortFunc(products, func(a, b *Product) int { return int(a.Number) - int(b.Number) })

	return products, v.LoadGroupNames(ctx, products)
}

// removeGroupsWithOlderProducts deletes each entry whose group has a visible product that is older than the entry's.
func (v *SiteView) removeGroupsWithOlderProducts(ctx context.Context, productsByGroup map[string]*Product) error {
	if len(productsByGroup) == 0 {
		return nil
	}

	membersByGroup, err := v.catalog.ListGroupMembers(ctx, slices.Collect(maps.Keys(productsByGroup)))
	if err != nil {
		return err
	}

	// The oldest member is usually visible, so the number of tested members starts at one and doubles.
	for start := 0; ; start = 2*start + 1 {
		candidates := roaring.New()

		for groupID, product := range productsByGroup {
			members := membersByGroup[groupID]
			olderCount, _ := slices.BinarySearch(members, product.Number)
			candidates.AddMany(members[min(start, olderCount):min(2*start+1, olderCount)])
		}

		if candidates.IsEmpty() {
			return nil
		}

		if err := v.ForEachProduct(ctx, candidates, func(older *Product) { delete(productsByGroup, older.GroupID) }); err != nil {
			return err
		}
	}
}

package listing

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/match"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// A group's stored name is that of one product, which the site may not show: its shop may be on another site, have
// brief listings, or have opted out since the last matching pass. So each site takes the name of a product that it
// shows, by compareGroupMembers. The name does not depend on the market, because it is part of the canonical path.

// compareGroupMembers puts the stored name first, then the shorter title, then the older product.
func compareGroupMembers(storedName model.GroupName, a, b catalogstore.GroupMember) int {
	return cmp.Or(
		compareTrueFirst(a.GroupName == storedName, b.GroupName == storedName),
		cmp.Compare(len(a.Title), len(b.Title)),
		cmp.Compare(a.Product, b.Product),
	)
}

// canNameGroup reports whether the site shows listing as a part of its group in any market.
func (v *SiteView) canNameGroup(listing *model.Listing) bool {
	return slices.ContainsFunc(listing.ListMarkets(), func(view *model.Listing) bool {
		return view.ProductGroupID != "" && v.IsProductVisible(view) && !v.isBrief(view.Shop)
	})
}

// selectGroupName returns the site's name of group, or false if the site shows none of its products.
func (v *SiteView) selectGroupName(group *model.ProductGroup) (model.GroupName, bool) {
	var best catalogstore.GroupMember

	for _, listing := range group.Listings {
		member := catalogstore.GroupMember{Product: listing.Number, Title: listing.Title, Brand: listing.CanonicalBrand}
		if (best.Product == 0 || compareGroupMembers(group.GroupName, member, best) < 0) && v.canNameGroup(listing) {
			best = member
		}
	}

	return formatGroupName(best.GroupName), best.Product != 0
}

// LoadGroupNames sets the GroupName of each of products to that of its page, which makes its PagePath canonical.
// A product without a group gets its own title and brand.
func (v *SiteView) LoadGroupNames(ctx context.Context, products []*Product) error {
	names, err := v.resolveGroupNames(ctx, products)
	if err != nil {
		return fmt.Errorf("load group names of %d products: %w", len(products), err)
	}

	for _, product := range products {
		name, isResolved := names[product.GroupID]
		if !isResolved {
			name = product.getOwnName()
		}

		if product.GroupID != "" {
			name = formatGroupName(name)
		}

		product.GroupName = name
	}

	return nil
}

// LoadHitGroupNames is LoadGroupNames for the products of hits.
func (v *SiteView) LoadHitGroupNames(ctx context.Context, hits []Hit) error {
	products := make([]*Product, len(hits))
	for i, hit := range hits {
		products[i] = hit.PublicOffer.Product
	}

	return v.LoadGroupNames(ctx, products)
}

// resolveGroupNames returns the unformatted names by group id. A group that holds only its first product has none.
func (v *SiteView) resolveGroupNames(ctx context.Context, products []*Product) (map[string]model.GroupName, error) {
	groupIDs := make([]string, len(products))
	for i, product := range products {
		groupIDs[i] = product.GroupID
	}

	unresolved, err := v.catalog.GetGroupNames(ctx, groupIDs)
	if err != nil {
		return nil, err
	}

	names := make(map[string]model.GroupName, len(unresolved))
	for _, product := range products {
		if storedName, isStored := unresolved[product.GroupID]; isStored && storedName == product.getOwnName() {
			names[product.GroupID] = storedName
			delete(unresolved, product.GroupID)
		}
	}

	// One product with the stored name usually confirms it, and spares the query for all members.
	for _, listCandidates := range []func(context.Context, []string) (map[string][]catalogstore.GroupMember, error){
		v.catalog.FindMembersWithGroupName, v.catalog.ListGroupMemberNames,
	} {
		if len(unresolved) == 0 {
			break
		}

		candidatesByGroup, err := listCandidates(ctx, slices.Collect(maps.Keys(unresolved)))
		if err != nil {
			return nil, err
		}

		for groupID, candidates := range candidatesByGroup {
			slices.SortFunc(candidates, func(a, b catalogstore.GroupMember) int { return compareGroupMembers(unresolved[groupID], a, b) })
		}

		if err := v.addFirstVisibleNames(ctx, names, candidatesByGroup); err != nil {
			return nil, err
		}

		for groupID := range names {
			delete(unresolved, groupID)
		}
	}

	return names, nil
}

// addFirstVisibleNames adds to names the first candidate of each group that can name it, and deletes that group from
// candidatesByGroup. The number of candidates that it loads at once starts at one and doubles.
func (v *SiteView) addFirstVisibleNames(
	ctx context.Context, names map[string]model.GroupName, candidatesByGroup map[string][]catalogstore.GroupMember,
) error {
	for count := 1; len(candidatesByGroup) > 0; count *= 2 {
		numbers := roaring.New()

		for _, candidates := range candidatesByGroup {
			for _, candidate := range candidates[:min(count, len(candidates))] {
				numbers.Add(candidate.Product)
			}
		}

		isVisible := map[uint32]bool{}

		err := v.catalog.ForEachListingBatch(ctx, numbers, catalogstore.WithoutDescription, func(batch []*model.Listing) error {
			for _, listing := range batch {
				isVisible[listing.Number] = v.canNameGroup(listing)
			}

			return nil
		})
		if err != nil {
			return err
		}

		for groupID, candidates := range candidatesByGroup {
			index := slices.IndexFunc(candidates, func(candidate catalogstore.GroupMember) bool { return isVisible[candidate.Product] })
			if index >= 0 {
				names[groupID] = candidates[index].GroupName
			}

			if index >= 0 || len(candidates) <= count {
				delete(candidatesByGroup, groupID)
			} else {
				candidatesByGroup[groupID] = candidates[count:]
			}
		}
	}

	return nil
}

func (p *Product) getOwnName() model.GroupName {
	return model.GroupName{Title: p.Title, Brand: p.Brand}
}

func formatGroupName(stored model.GroupName) model.GroupName {
	return model.GroupName{Title: match.FormatGroupTitle(stored.Title, stored.Brand), Brand: stored.Brand}
}

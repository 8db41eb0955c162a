package index

import (
	"slices"

	"github.com/shopwren/shopwren/internal/storage/db"
)

// Files keep the text of deleted documents: a segment until it is reindexed, and a dictionary until it is merged.
// A save that follows an erasure therefore rewrites each file that may hold the erased text.

// addErasedSegmentProducts adds the live products of each segment that may hold erased text to changes.Products,
// so that the segment is replaced.
func addErasedSegmentProducts(segments []*segmentInfo, changes db.ChangeSet) {
	for _, info := range segments {
		hasDeletedDocuments := !info.Deleted.IsEmpty() || info.Live.Intersects(changes.Products)

		if hasDeletedDocuments && slices.ContainsFunc(changes.ErasedShopIDs, info.containsShop) {
			changes.Products.Or(info.Live)
		}
	}
}

// containsShop accepts db.AnyShopID.
func (info *segmentInfo) containsShop(shopID int64) bool {
	return shopID == db.AnyShopID || info.ShopIDs.Contains(uint64(shopID))
}

// dropReplacedSegmentTerms rewrites each dictionary that still has the terms of a replaced segment.
func (d directory) dropReplacedSegmentTerms(segments []*segmentInfo) error {
	for _, group := range groupByDictionary(segments) {
		if len(group) == group[0].Dictionary.SegmentCount {
			continue
		}

		if err := d.mergeGroups([]segmentGroup{group}); err != nil {
			return err
		}
	}

	return nil
}

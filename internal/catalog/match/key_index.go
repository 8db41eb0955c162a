package match

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// posting is the entry of one group under one key.
type posting struct {
	groupID int64
	sketch  sketch // of the group's descriptions that have the key
}

// keyIndex holds the part of the stored index from keys to groups that one batch needs, with the batch's changes.
type keyIndex struct {
	postingsByKey map[int64][]posting
	loadedKeys    []int64 // sorted
	changedKeys   []int64 // may have duplicates
}

// loadPostings loads those of keys that are not loaded yet. It reorders keys.
// A stored list replaces the postings that were added under its key before.
func (x *keyIndex) loadPostings(ctx context.Context, catalog CatalogStore, keys []int64) error {
	slices.Sort(keys)

	missingKeys := slices.DeleteFunc(slices.Compact(keys), func(key int64) bool {
		_, isLoaded := slices.BinarySearch(x.loadedKeys, key)
		return isLoaded
	})

	lists, err := catalog.ListPostingLists(ctx, missingKeys)
	if err != nil {
		return err
	}

	for _, list := range lists {
		x.postingsByKey[list.Key] = decodePostings(list)
	}

	x.loadedKeys = append(x.loadedKeys, missingKeys...)
	slices.Sort(x.loadedKeys)

	return nil
}

// searchGroupIDs yields the groups under keys that may match query. A group may occur once for each key.
func (x *keyIndex) searchGroupIDs(query sketch, keys []int64) iter.Seq[int64] {
	return func(yield func(int64) bool) {
		for _, key := range keys {
			for _, p := range x.postingsByKey[key] {
				if query.mayMatch(p.sketch) && !yield(p.groupID) {
					return
				}
			}
		}
	}
}

// addPosting widens the sketch of a group under key, or adds the group if the key has fewer than maxGroupsPerKey.
func (x *keyIndex) addPosting(key int64, added posting) {
	if existing := x.findPosting(key, added.groupID); existing != nil {
		added.sketch = added.sketch.merge(existing.sketch)
	}

	x.setPosting(key, added)
}

// setPosting replaces the posting of a group under key, or adds it. It returns false if the key has no capacity for it.
func (x *keyIndex) setPosting(key int64, updated posting) bool {
	existing := x.findPosting(key, updated.groupID)

	switch {
	case existing != nil && *existing == updated:
		return true
	case existing != nil:
		*existing = updated
	case len(x.postingsByKey[key]) < maxGroupsPerKey:
		x.postingsByKey[key] = append(x.postingsByKey[key], updated)
	default:
		return false
	}

	x.changedKeys = append(x.changedKeys, key)

	return true
}

func (x *keyIndex) findPosting(key, groupID int64) *posting {
	postings := x.postingsByKey[key]
	for i := range postings {
		if postings[i].groupID == groupID {
			return &postings[i]
		}
	}

	return nil
}

// encodeChangedLists returns the changed lists in the order of their keys, without the postings for which isStale holds.
func (x *keyIndex) encodeChangedLists(isStale func(key, groupID int64) bool) []catalogstore.PostingList {
	slices.Sort(x.changedKeys)
	x.changedKeys = slices.Compact(x.changedKeys)

	lists := make([]catalogstore.PostingList, len(x.changedKeys))
	for i, key := range x.changedKeys {
		postings := slices.DeleteFunc(x.postingsByKey[key], func(p posting) bool { return isStale(key, p.groupID) })
		lists[i] = encodePostings(key, postings)
	}

	return lists
}

// encodePostings omits the sketches if all are universal.
func encodePostings(key int64, postings []posting) catalogstore.PostingList {
	list := catalogstore.PostingList{Key: key, GroupIDs: make([]int64, len(postings)), Sketches: []byte{}}
	hasSketch := slices.ContainsFunc(postings, func(p posting) bool { return p.sketch != universalSketch })

	for i, p := range postings {
		list.GroupIDs[i] = p.groupID
		if hasSketch {
			list.Sketches = p.sketch.appendEncoded(list.Sketches)
		}
	}

	return list
}

// decodePostings sorts the postings by group ID, so that their order does not depend on that of the crawls.
func decodePostings(list catalogstore.PostingList) []posting {
	hasSketches := len(list.Sketches) == sketchBytes*len(list.GroupIDs)

	postings := make([]posting, len(list.GroupIDs))
	for i, groupID := range list.GroupIDs {
		postings[i] = posting{groupID: groupID, sketch: universalSketch}
		if hasSketches {
			postings[i].sketch = decodeSketch(list.Sketches[sketchBytes*i:])
		}
	}

	slices.SortFunc(postings, func(x, y posting) int { return cmp.Compare(x.groupID, y.groupID) })

	return postings
}

package index

import (
	"cmp"
	"errors"
	"math/bits"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
)

// segmentInfo describes a segment and which of its products are live. A product is live in at most one segment.
// A segmentInfo is immutable once a snapshot has opened it. Its exported fields are saved in the manifest.
type segmentInfo struct {
	File          string // empty for an in-memory segment
	Checksum      uint32
	Full          bool
	Live, Deleted *roaring.Bitmap   // product numbers
	ShopIDs       *roaring64.Bitmap // of the live and the deleted products
	Dictionary    dictionaryInfo
	Slot          int // in Dictionary

	loaded   *loadedSegment
	liveDocs segment.DocSet
}

// loadedSegment is an open segment with lazily computed data. All snapshots that contain the segment share it.
type loadedSegment struct {
	*segment.Segment
	ordinals       atomic.Pointer[SegmentOrdinals]
	discountedDocs [model.MaxMarketsPerShop]atomic.Pointer[segment.DocSet] // by layer
}

func (info *segmentInfo) liveCount() uint64 { return info.Live.GetCardinality() }

// markDeleted returns copies of segments in which products are deleted, without the segments that become empty.
func markDeleted(segments []*segmentInfo, products *roaring.Bitmap) []*segmentInfo {
	var remaining []*segmentInfo

	for _, info := range segments {
		if !info.Live.Intersects(products) {
			remaining = append(remaining, info)
			continue
		}

		updated := *info
		updated.Live = roaring.AndNot(info.Live, products)
		updated.Deleted = roaring.Or(info.Deleted, roaring.And(info.Live, products))
		updated.liveDocs = nil

		if !updated.Live.IsEmpty() {
			remaining = append(remaining, &updated)
		}
	}

	return remaining
}

// maxUnmergedSegments is the number of segments that are not full from which small ones are merged. A crawl changes a
// product again within seconds, by its facts and its matches, so most small segments are replaced before that.
const maxUnmergedSegments = 8

// applyMergePolicy selects the segments to reindex together with products, adds their live products to products, and
// returns the other segments. It selects segments that are mostly deleted, and from maxUnmergedSegments those that are
// no larger than the products collected so far. As in a binary counter, few small segments remain, and a product is
// reindexed only a logarithmic number of times.
func applyMergePolicy(segments []*segmentInfo, products *roaring.Bitmap) []*segmentInfo {
	smallestFirst := slices.SortedStableFunc(slices.Values(segments), func(a, b *segmentInfo) int {
		return cmp.Compare(a.liveCount(), b.liveCount())
	})

	unmergedCount := 0
	for _, info := range segments {
		if !info.Full {
			unmergedCount++
		}
	}

	isMergeDue := unmergedCount >= maxUnmergedSegments

	var remaining []*segmentInfo
	for _, info := range smallestFirst {
		isSmall := !info.Full && bits.Len64(info.liveCount()) <= bits.Len64(products.GetCardinality())
		isMostlyDeleted := info.Deleted.GetCardinality() > info.liveCount()

		if isMergeDue && isSmall || isMostlyDeleted {
			products.Or(info.Live)
		} else {
			remaining = append(remaining, info)
		}
	}

	return remaining
}

// load maps the segment's file, unless the segment is loaded or one of openSegments has the same file.
func (info *segmentInfo) load(indexDirectory directory, openSegments []*segmentInfo) error {
	if info.loaded != nil {
		return nil
	}

	for _, other := range openSegments {
		if other.File == info.File {
			info.loaded = other.loaded
			return nil
		}
	}

	opened, err := segment.Open(indexDirectory.joinPath(info.File), info.Checksum)
	if err != nil {
		return err
	}

	info.loaded = &loadedSegment{Segment: opened}

	return nil
}

// ensureLiveDocs computes liveDocs if it is not set. The segment must be loaded.
func (info *segmentInfo) ensureLiveDocs() {
	if info.liveDocs != nil {
		return
	}

	documentCount := info.loaded.Len()
	liveDocs := make(segment.DocSet, segment.ComputeDocSetLength(documentCount))
	liveDocs.AddRange(0, documentCount)
	info.forEachDoc(info.Deleted, liveDocs.Remove)

	info.liveDocs = liveDocs
}

// forEachDoc calls visit with the document of each of products, which must all be in the segment.
func (info *segmentInfo) forEachDoc(products *roaring.Bitmap, visit func(segment.DocID)) {
	if products.IsEmpty() {
		return
	}

	rows := info.loaded.DocValues()[:info.loaded.Len()]
	doc := 0

	products.Iterate(func(number uint32) bool {
		// Product numbers increase by at least one per document, which bounds the search range.
		end := min(len(rows), doc+int(number-rows[doc].ProductNumber)+1)
		candidates := rows[doc:end]

		doc += sort.Search(len(candidates), func(i int) bool { return candidates[i].ProductNumber >= number })
		visit(segment.DocID(doc))

		return true
	})
}

// listLoadedFiles returns the distinct files that segments have loaded.
func listLoadedFiles(segments []*segmentInfo) []*segment.File {
	var files []*segment.File

	for _, info := range segments {
		if info.loaded != nil {
			files = append(files, &info.loaded.File)
		}

		if dictionary := info.Dictionary.loaded; dictionary != nil && !slices.Contains(files, &dictionary.File) {
			files = append(files, &dictionary.File)
		}
	}

	return files
}

// closeUnusedFiles closes the files that segments have loaded and do not share with segmentsInUse.
func closeUnusedFiles(segments, segmentsInUse []*segmentInfo) error {
	var errs []error
	filesInUse := listLoadedFiles(segmentsInUse)

	for _, file := range listLoadedFiles(segments) {
		if !slices.Contains(filesInUse, file) {
			errs = append(errs, file.Close())
		}
	}

	return errors.Join(errs...)
}

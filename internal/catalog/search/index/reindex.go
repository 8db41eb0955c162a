package index

import (
	"bytes"
	"context"
	"errors"
	"io"
	"runtime/debug"

	"github.com/RoaringBitmap/roaring/v2"
	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/model"
	"github.com/shopwren/shopwren/internal/storage/catalogstore"
)

// largeSegmentProductCount is the size from which memory is returned to the OS around finishing a segment.
const largeSegmentProductCount = 20_000

// An indexOutput receives the bytes of a new segment or dictionary.
type indexOutput interface {
	io.Writer
	// commit completes the output. It returns either the name of its file or its content.
	commit() (fileName string, content []byte, err error)
	abort()
}

// An outputFactory returns a new output. If that is a file, its name ends with suffix.
type outputFactory func(suffix string) (indexOutput, error)

type memoryOutput struct{ bytes.Buffer }

func newMemoryOutput(string) (indexOutput, error) { return new(memoryOutput), nil }

func (o *memoryOutput) commit() (fileName string, content []byte, err error) {
	return "", o.Bytes(), nil
}

func (*memoryOutput) abort() {}

// reindexProducts returns segments in which products, or all products if it is nil, have their current state in the
// database. It builds at most two segments at a time, so its memory use does not grow with the number of products.
func (ix *Index) reindexProducts(
	ctx context.Context,
	segments []*segmentInfo,
	products *roaring.Bitmap,
	newOutput outputFactory,
) ([]*segmentInfo, error) {
	if products != nil {
		products = products.Clone()
		segments = markDeleted(segments, products)
		segments = applyMergePolicy(segments, products)
	}

	writer := segmentWriter{segments: segments, newOutput: newOutput}
	defer writer.abortSegment()

	// Every document of a segment pays for all its layers, so products with several markets get segments of their own.
	layeredWriter := segmentWriter{newOutput: newOutput}
	defer layeredWriter.abortSegment()

	var views []*model.Listing

	err := ix.catalog.ScanListings(ctx, products, catalogstore.WithDescription, func(listings []*model.Listing) (err error) {
		for _, listing := range listings {
			views = appendIndexedViews(views[:0], listing)

			if len(views) == 1 {
				err = writer.addProduct(views)
			} else if len(views) > 1 {
				err = layeredWriter.addProduct(views)
			}

			if err != nil {
				return err
			}
		}

		return nil
	})
	if err != nil {
		return nil, err
	}

	if err := errors.Join(writer.flushSegment(), layeredWriter.flushSegment()); err != nil {
		return nil, err
	}

	return append(writer.segments, layeredWriter.segments...), nil
}

// segmentWriter indexes listings into as many segments as they need.
type segmentWriter struct {
	segments  []*segmentInfo
	newOutput outputFactory
	document  segment.Document

	// These are nil between segments.
	output  indexOutput
	builder *segment.Builder
	shopIDs *roaring64.Bitmap
}

// addProduct adds one product, given as its views in at least one market.
func (w *segmentWriter) addProduct(views []*model.Listing) error {
	if w.output == nil {
		output, err := w.newOutput(segmentSuffix)
		if err != nil {
			return err
		}

		w.output = output
		w.builder = segment.NewBuilder(output)
		w.shopIDs = roaring64.New()
	}

	PopulateDocument(&w.document, views[0])
	addFurtherMarkets(&w.document, views[0], views[1:])
	w.builder.Add(&w.document)
	w.shopIDs.Add(uint64(views[0].Shop.ID))

	if w.builder.IsFull() {
		return w.flushSegment()
	}

	return nil
}

// flushSegment finishes the current segment, if there is one.
func (w *segmentWriter) flushSegment() error {
	if w.output == nil {
		return nil
	}

	info := &segmentInfo{
		Full:    w.builder.IsFull(),
		Live:    roaring.BitmapOf(w.builder.ProductNumbers()...),
		Deleted: roaring.New(),
		ShopIDs: w.shopIDs,
	}

	info.Live.RunOptimize()

	// Finishing a large segment is the process's peak memory use, so garbage is released before and after it.
	if info.liveCount() >= largeSegmentProductCount {
		debug.FreeOSMemory()
		defer debug.FreeOSMemory()
	}

	checksum, err := w.builder.Finish()
	if err != nil {
		return err
	}

	info.Dictionary, err = writeDictionary(w.newOutput, w.builder.WriteDictionary)
	if err != nil {
		return err
	}

	fileName, content, err := w.output.commit()
	if err != nil {
		return err
	}

	info.File = fileName
	info.Checksum = checksum

	if content != nil {
		info.loaded = &loadedSegment{Segment: segment.FromBytes(content)}
	}

	w.segments = append(w.segments, info)
	w.output = nil
	w.builder = nil
	w.shopIDs = nil

	return nil
}

// abortSegment deletes an unfinished segment, because on a full disk the database needs the space more.
func (w *segmentWriter) abortSegment() {
	if w.output != nil {
		w.output.abort()
	}
}

package index

import (
	"context"
	"errors"
	"fmt"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
	"github.com/shopwren/shopwren/internal/storage/db"
)

type saveOptions struct {
	waitForLock     bool // wait for another process that is saving, instead of leaving the save to it
	verifyChecksums bool // read all files completely, and rebuild the corrupt ones
}

// saveSegments brings the files up to the end of the change log. It uses only the files and the database, and no
// snapshot.
func (ix *Index) saveSegments(ctx context.Context, options saveOptions) error {
	unlock, err := ix.directory.acquireLock(ctx, options.waitForLock)
	if err != nil {
		return fmt.Errorf("lock the search index in %s: %w", ix.directory, err)
	}

	if unlock == nil {
		return nil
	}
	defer unlock()

	err = ix.directory.deleteNewFilesOnError(func() error { return ix.saveSegmentsLocked(ctx, options.verifyChecksums) })
	if err != nil {
		return fmt.Errorf("save the search index in %s: %w", ix.directory, err)
	}

	return nil
}

func (ix *Index) saveSegmentsLocked(ctx context.Context, verifyChecksums bool) error {
	manifestName, err := ix.directory.findLatestManifest()
	if err != nil {
		return err
	}

	savedSegments, changes, err := ix.loadSegmentsAndBacklog(ctx, manifestName)
	if err != nil {
		return err
	}

	intactSegments, err := ix.directory.dropCorruptSegments(savedSegments, verifyChecksums, changes.Products)
	if err != nil {
		return err
	}

	isFullRebuild := changes.Products == nil
	if !isFullRebuild && changes.EntryCount == 0 && len(intactSegments) == len(savedSegments) {
		return nil
	}

	changedAt, err := ix.getChangeTime(ctx, changes.Position)
	if err != nil {
		return err
	}

	addErasedSegmentProducts(intactSegments, changes)

	segments, err := ix.reindexProducts(ctx, intactSegments, changes.Products, ix.directory.createOutput)
	if err != nil {
		return err
	}

	// A merge reads whole dictionaries, so it may be the first to find a corrupt record.
	err = ix.directory.mergeDictionaries(segments)
	if err == nil && len(changes.ErasedShopIDs) > 0 {
		err = ix.directory.dropReplacedSegmentTerms(segments)
	}

	if errors.Is(err, segment.ErrCorrupt) && !verifyChecksums {
		return ix.saveSegmentsLocked(ctx, true)
	}

	if err != nil {
		return err
	}

	return ix.directory.commitManifest(manifestName, manifest{
		Format:         segment.FormatVersion,
		DocumentFormat: documentFormatVersion,
		Database:       ix.changeLog.ID(),
		Position:       changes.Position,
		ChangedAt:      changedAt,
		Segments:       segments,
	})
}

// loadSegmentsAndBacklog returns the saved segments and the later changes.
// If the whole index must be rebuilt, it returns no segments and a change set whose Products is nil.
func (ix *Index) loadSegmentsAndBacklog(ctx context.Context, manifestName string) ([]*segmentInfo, db.ChangeSet, error) {
	var changes db.ChangeSet

	saved, err := ix.loadValidManifest(ctx, manifestName)
	if err == nil {
		changes, err = ix.loadBacklog(ctx, saved.Position)
	}

	if isRebuildError(err) {
		position, err := ix.changeLog.GetLatestChangePosition(ctx)
		return nil, db.ChangeSet{Position: position}, err
	}

	return saved.Segments, changes, err
}

// loadValidManifest returns errSaveRequired unless the manifest is intact, has the current formats, and describes a
// past state of this database.
func (ix *Index) loadValidManifest(ctx context.Context, name string) (manifest, error) {
	saved, err := ix.directory.readManifest(name)
	if err != nil {
		return manifest{}, err
	}

	hasCurrentFormat := saved.Format == segment.FormatVersion && saved.DocumentFormat == documentFormatVersion
	if !hasCurrentFormat || saved.Database != ix.changeLog.ID() {
		return manifest{}, errSaveRequired
	}

	if err := ix.validateChangeLogPosition(ctx, saved.Position, saved.ChangedAt); err != nil {
		return manifest{}, err
	}

	return saved, nil
}

// dropCorruptSegments returns the segments whose files are intact, and adds the products of the others to
// productsToIndex.
func (d directory) dropCorruptSegments(
	segments []*segmentInfo,
	verifyChecksums bool,
	productsToIndex *roaring.Bitmap,
) ([]*segmentInfo, error) {
	var intactSegments []*segmentInfo

	for _, group := range groupByDictionary(segments) {
		dictionary := group[0].Dictionary
		dictionaryErr := checkFile(segment.OpenDictionary, d.joinPath(dictionary.File), dictionary.Checksum, verifyChecksums)

		for _, info := range group {
			err := dictionaryErr
			if err == nil {
				err = checkFile(segment.Open, d.joinPath(info.File), info.Checksum, verifyChecksums)
			}

			switch {
			case errors.Is(err, segment.ErrCorrupt):
				productsToIndex.Or(info.Live)
			case err != nil:
				return nil, err
			default:
				intactSegments = append(intactSegments, info)
			}
		}
	}

	return intactSegments, nil
}

// verifiableFile is a segment or a dictionary.
type verifiableFile interface {
	Verify() error
	Close() error
}

func checkFile[File verifiableFile](open func(string, uint32) (File, error), path string, checksum uint32, verifyChecksums bool) error {
	opened, err := open(path, checksum)
	if err != nil {
		return err
	}

	var verifyErr error
	if verifyChecksums {
		verifyErr = opened.Verify()
	}

	closeErr := opened.Close()

	return errors.Join(verifyErr, closeErr)
}

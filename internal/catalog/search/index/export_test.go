package index

import "time"

const (
	SegmentSuffix    = segmentSuffix
	DictionarySuffix = dictionarySuffix
	ManifestSuffix   = manifestSuffix
)

// ReplaceDatabase simulates a database restore while the index is open.
func (ix *Index) ReplaceDatabase(catalog Catalog, changeLog ChangeLog) {
	ix.catalog = catalog
	ix.changeLog = changeLog
}

// ExpireSnapshot makes the snapshot as old as snapshotTTL.
func (ix *Index) ExpireSnapshot() {
	ix.refreshedAt.Store(new(time.Now().Add(-snapshotTTL)))
}

// SimulateStalledConsumer makes reads rely on a consumer that never refreshes the snapshot.
func (ix *Index) SimulateStalledConsumer() {
	ix.consumerCount.Add(1)
}

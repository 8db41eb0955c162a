package index

import "sync"

// snapshotRegistry holds the current snapshot, and the replaced ones that are still being read. A file stays mapped
// while one of them uses it, so that neither a refresh nor a search ever waits for a slow read.
type snapshotRegistry struct {
	mutex sync.Mutex
	// current is nil before the first refresh, and after close.
	current *Snapshot
	// referenceCounts counts one reference for each running read, and one for being current.
	referenceCounts map[*Snapshot]int
	openSnapshots   sync.WaitGroup
}

// getCurrent returns the current snapshot or nil. Its files may be unmapped as soon as it is replaced.
func (r *snapshotRegistry) getCurrent() *Snapshot {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	return r.current
}

// acquireCurrent returns nil, or the current snapshot, which the caller must release.
func (r *snapshotRegistry) acquireCurrent() *Snapshot {
	r.mutex.Lock()
	defer r.mutex.Unlock()

	if r.current != nil {
		r.referenceCounts[r.current]++
	}

	return r.current
}

// release drops one reference to snapshot. The last one unmaps the files that no other snapshot uses.
func (r *snapshotRegistry) release(snapshot *Snapshot) error {
	r.mutex.Lock()

	r.referenceCounts[snapshot]--
	if r.referenceCounts[snapshot] > 0 {
		r.mutex.Unlock()
		return nil
	}

	delete(r.referenceCounts, snapshot)

	var segmentsInUse []*segmentInfo
	for other := range r.referenceCounts {
		segmentsInUse = append(segmentsInUse, other.listSegmentInfos()...)
	}

	r.mutex.Unlock()
	defer r.openSnapshots.Done()

	return closeUnusedFiles(snapshot.listSegmentInfos(), segmentsInUse)
}

// publish makes next current. It may be nil, or current already.
func (r *snapshotRegistry) publish(next *Snapshot) error {
	r.mutex.Lock()

	previous := r.current
	r.current = next

	if next != nil {
		if next != previous {
			r.openSnapshots.Add(1)
		}

		r.referenceCounts[next]++
	}

	r.mutex.Unlock()

	if previous == nil {
		return nil
	}

	return r.release(previous)
}

// close waits for the running reads, and unmaps all files.
func (r *snapshotRegistry) close() error {
	err := r.publish(nil)
	r.openSnapshots.Wait()

	return err
}

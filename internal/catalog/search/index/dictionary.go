package index

import (
	"cmp"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/shopwren/shopwren/internal/catalog/search/index/segment"
)

// dictionaryMergeRatio is the maximum ratio of the live products of a dictionary that is merged to those of all smaller
// ones. Below the limits of a merge, the number of dictionaries and of merges per product is therefore logarithmic.
const dictionaryMergeRatio = 2

// dictionaryInfo describes the dictionary that has the terms of a segment. It is saved in the manifest.
type dictionaryInfo struct {
	File string // empty for an in-memory dictionary
	segment.DictionaryStats

	loaded *segment.Dictionary
}

// Dictionary is a term dictionary with the readers of its segments.
type Dictionary struct {
	*segment.Dictionary
	readers          []*Reader // the part of Snapshot.Readers that starts at firstReaderIndex
	firstReaderIndex int
}

// AllReaders yields the readers of the dictionary's segments, with their indexes in Snapshot.Readers.
func (d *Dictionary) AllReaders() iter.Seq2[int, *Reader] {
	return func(yield func(int, *Reader) bool) {
		for i, reader := range d.readers {
			if !yield(d.firstReaderIndex+i, reader) {
				return
			}
		}
	}
}

// load maps the dictionary's file, unless it is loaded or one of openSegments has loaded it.
func (info *dictionaryInfo) load(indexDirectory directory, openSegments []*segmentInfo) (err error) {
	if info.loaded != nil {
		return nil
	}

	for _, other := range openSegments {
		if other.Dictionary.File == info.File && other.Dictionary.loaded != nil {
			info.loaded = other.Dictionary.loaded
			return nil
		}
	}

	info.loaded, err = segment.OpenDictionary(indexDirectory.joinPath(info.File), info.Checksum)

	return err
}

// segmentGroup is the segments that share a dictionary.
type segmentGroup []*segmentInfo

// groupByDictionary keeps the order of segments within each group, and that of the first segments of the groups.
func groupByDictionary(segments []*segmentInfo) []segmentGroup {
	var groups []segmentGroup

	for _, info := range segments {
		i := slices.IndexFunc(groups, func(group segmentGroup) bool {
			return info.Dictionary.File != "" && info.Dictionary.File == group[0].Dictionary.File
		})
		if i < 0 {
			i = len(groups)
			groups = append(groups, nil)
		}

		groups[i] = append(groups[i], info)
	}

	return groups
}

func (g segmentGroup) countLiveProducts() uint64 {
	var count uint64
	for _, info := range g {
		count += info.liveCount()
	}

	return count
}

func compareLiveCounts(a, b segmentGroup) int {
	return cmp.Compare(a.countLiveProducts(), b.countLiveProducts())
}

// selectDictionariesToMerge returns as many of the smallest dictionaries as dictionaryMergeRatio and the limits of a
// merge permit, or else one whose segments were mostly replaced. It returns nil if no merge is due.
func selectDictionariesToMerge(segments []*segmentInfo) []segmentGroup {
	groups := groupByDictionary(segments)
	slices.SortStableFunc(groups, compareLiveCounts)

	var (
		selected     []segmentGroup
		sources      []segment.DictionaryStats
		smallerCount uint64
	)

	for i, group := range groups {
		sources = append(sources, group[0].Dictionary.DictionaryStats)
		if !segment.CanMergeDictionaries(sources) {
			break
		}

		if group.countLiveProducts() <= dictionaryMergeRatio*smallerCount {
			selected = groups[:i+1]
		}

		smallerCount += group.countLiveProducts()
	}

	if selected != nil {
		return selected
	}

	for i, group := range groups {
		if 2*len(group) < group[0].Dictionary.SegmentCount {
			return groups[i : i+1]
		}
	}

	return nil
}

// mergeDictionaries writes new dictionaries until no merge is due, and points segments to them.
// No snapshot may have opened segments.
func (d directory) mergeDictionaries(segments []*segmentInfo) error {
	for {
		groups := selectDictionariesToMerge(segments)
		if groups == nil {
			return nil
		}

		if err := d.mergeGroups(groups); err != nil {
			return err
		}
	}
}

func (d directory) mergeGroups(groups []segmentGroup) (err error) {
	var (
		sources  []segment.MergeSource
		segments []*segmentInfo // by new slot
	)

	defer func() {
		for _, source := range sources {
			err = errors.Join(err, source.Dictionary.Close())
		}
	}()

	// The largest source has the most reliable surface forms.
	slices.SortStableFunc(groups, func(a, b segmentGroup) int { return compareLiveCounts(b, a) })

	for _, group := range groups {
		opened, err := segment.OpenDictionary(d.joinPath(group[0].Dictionary.File), group[0].Dictionary.Checksum)
		if err != nil {
			return err
		}

		newSlots := map[int]int{}
		for _, info := range group {
			newSlots[info.Slot] = len(segments)
			segments = append(segments, info)
		}

		sources = append(sources, segment.MergeSource{Dictionary: opened, NewSlots: newSlots})
	}

	merged, err := writeDictionary(d.createOutput, func(output io.Writer) (segment.DictionaryStats, error) {
		return segment.MergeDictionaries(output, sources)
	})
	if err != nil {
		return err
	}

	for slot, info := range segments {
		info.Dictionary = merged
		info.Slot = slot
	}

	return nil
}

// writeDictionary calls write with a new output, which it deletes after an error.
func writeDictionary(newOutput outputFactory, write func(io.Writer) (segment.DictionaryStats, error)) (dictionaryInfo, error) {
	output, err := newOutput(dictionarySuffix)
	if err != nil {
		return dictionaryInfo{}, err
	}

	stats, err := write(output)
	if err != nil {
		output.abort()
		return dictionaryInfo{}, err
	}

	fileName, content, err := output.commit()
	info := dictionaryInfo{File: fileName, DictionaryStats: stats}

	if content != nil {
		info.loaded = segment.DictionaryFromBytes(content)
	}

	return info, err
}

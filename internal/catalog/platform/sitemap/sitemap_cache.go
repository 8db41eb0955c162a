package sitemap

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/extract/htmldoc"
)

// The kinds of entry in a cached sitemap. Each line has a kind, a modification time in Unix seconds and a URL.
const (
	pageEntryKind    = 'p'
	feedEntryKind    = 'f'
	sitemapEntryKind = 's'
)

// maxCachedSitemapBytes holds the 50,000 entries that the protocol allows, at a usual length.
const maxCachedSitemapBytes = 6 << 20

// entryEncoder builds the content of a sitemap's platform.CacheEntry.
type entryEncoder struct {
	content    []byte
	isDisabled bool // the sitemap is not cached
}

// add appends entry, whose URL must be normalized and so has no line break.
func (e *entryEncoder) add(entry htmldoc.SitemapEntry) {
	if len(e.content) > maxCachedSitemapBytes {
		*e = entryEncoder{isDisabled: true}
		return
	}

	kind := byte(pageEntryKind)
	if entry.IsSitemap {
		kind = sitemapEntryKind
	} else if entry.IsInFeed {
		kind = feedEntryKind
	}

	e.content = append(e.content, kind)
	if !entry.ModifiedAt.IsZero() {
		e.content = strconv.AppendInt(e.content, entry.ModifiedAt.Unix(), 10)
	}

	e.content = append(e.content, ' ')
	e.content = append(e.content, entry.URL...)
	e.content = append(e.content, '\n')
}

// decodeEntries yields the entries that an entryEncoder has added, like htmldoc.ParseSitemap.
func decodeEntries(content string) iter.Seq2[htmldoc.SitemapEntry, error] {
	return func(yield func(htmldoc.SitemapEntry, error) bool) {
		for line := range strings.Lines(content) {
			secondsText, entryURL, _ := strings.Cut(strings.TrimSuffix(line[1:], "\n"), " ")
			entry := htmldoc.SitemapEntry{URL: entryURL, IsSitemap: line[0] == sitemapEntryKind, IsInFeed: line[0] == feedEntryKind}

			if seconds, err := strconv.ParseInt(secondsText, 10, 64); err == nil {
				entry.ModifiedAt = time.Unix(seconds, 0)
			}

			if !yield(entry, nil) {
				return
			}
		}
	}
}

// haveSameURLs ignores the order of the entries and their times, which many sitemaps generate for each response.
func haveSameURLs(content, otherContent string) bool {
	return computeURLChecksum(content) == computeURLChecksum(otherContent)
}

func computeURLChecksum(content string) uint64 {
	var checksum uint64
	for entry, err := range decodeEntries(content) {
		if err == nil {
			checksum += xxh3.HashString(entry.URL)
		}
	}

	return checksum
}

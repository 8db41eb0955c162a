package sources

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"golang.org/x/crypto/cryptobyte"
)

const (
	tileWidth          = 256
	maxTileBytes       = 64 << 20 // real tiles have under 2 MiB
	maxCheckpointBytes = 1 << 20
)

var errInvalidCheckpoint = errors.New("invalid checkpoint: expected the monitoring prefix of a log with the static CT API")

// FetchCTLogSize returns the number of entries in a Certificate Transparency log that implements c2sp.org/static-ct-api.
// logURL is the log's monitoring prefix. The checkpoint's signature is not verified, because the log is only a source of names.
func (r Reader) FetchCTLogSize(ctx context.Context, logURL string) (int64, error) {
	var size int64
	checkpointURL := strings.TrimSuffix(logURL, "/") + "/checkpoint"

	err := r.forEachStream(ctx, checkpointURL, maxCheckpointBytes, func(content io.Reader) error {
		checkpoint, err := io.ReadAll(content)
		if err != nil {
			return err
		}

		size, err = parseCheckpointSize(string(checkpoint))
		return err
	})

	return size, err
}

// parseCheckpointSize returns the tree size of a checkpoint, whose lines are origin, size, root hash and signatures.
func parseCheckpointSize(checkpoint string) (int64, error) {
	const minLineCount = 4

	lines := strings.SplitN(checkpoint, "\n", minLineCount)
	if len(lines) < minLineCount {
		return 0, errInvalidCheckpoint
	}

	size, err := strconv.ParseUint(lines[1], 10, 63)
	if err != nil {
		return 0, errInvalidCheckpoint
	}

	return int64(size), nil
}

// ReadCTLog reads up to maxEntries entries of a log, starting at position. After each tile it calls emit with the sites
// in its certificates and the position to resume from. A certificate may be a renewal, so no observation is a registration.
func (r Reader) ReadCTLog(
	ctx context.Context,
	logURL string,
	position, maxEntries int64,
	emit func(observations []Observation, nextPosition int64) error,
) (Stats, error) {
	filter, err := r.newDomainFilter()
	if err != nil {
		return Stats{}, err
	}

	size, err := r.FetchCTLogSize(ctx, logURL)
	if err != nil {
		return Stats{}, err
	}

	if position < 0 {
		return Stats{}, fmt.Errorf("invalid log position %d", position)
	}

	// The size in a cached checkpoint may be less than position, in which case nothing is read.
	end := position + min(size-position, maxEntries)
	for position < end {
		tileIndex := position / tileWidth
		tileStart := tileIndex * tileWidth
		width := int(min(size-tileStart, tileWidth))

		entries, err := r.readTile(ctx, logURL, tileIndex, width)
		if err != nil {
			return filter.stats, err
		}

		nextPosition := min(end, tileStart+tileWidth)
		unreadEntries := entries[position-tileStart : nextPosition-tileStart]
		observations := extractObservations(unreadEntries, RedactLocation(logURL), filter)

		if err := emit(observations, nextPosition); err != nil {
			return filter.stats, err
		}

		position = nextPosition
	}

	return filter.stats, nil
}

type ctLogEntry struct {
	loggedAt    time.Time
	certificate []byte
}

func extractObservations(entries []ctLogEntry, source string, filter *domainFilter) []Observation {
	var observations []Observation
	for _, entry := range entries {
		certificate, err := x509.ParseCertificate(entry.certificate)
		if err != nil {
			filter.stats.InvalidEntryCount++
			continue
		}

		for _, name := range certificate.DNSNames {
			site := parseSite(name)
			if filter.acceptSite(site) {
				observations = append(observations, Observation{Site: site, Source: source, Timestamp: entry.loggedAt})
			}
		}
	}

	return observations
}

// readTile returns the first width entries of a tile. It falls back to the full tile after any error, because a log
// may delete a partial tile once the full one exists, and its storage may then respond with 403 or 404.
func (r Reader) readTile(ctx context.Context, logURL string, tileIndex int64, width int) ([]ctLogEntry, error) {
	var entries []ctLogEntry
	read := func(content io.Reader) error {
		leaves, err := io.ReadAll(content)
		if err != nil {
			return err
		}

		entries, err = parseTile(leaves, width)
		return err
	}

	fullTileURL := strings.TrimSuffix(logURL, "/") + "/tile/data/" + formatTilePath(tileIndex)
	var partialErr error
	if width < tileWidth {
		partialErr = r.forEachStream(ctx, fullTileURL+".p/"+strconv.Itoa(width), maxTileBytes, read)
		if partialErr == nil {
			return entries, nil
		}
	}

	if err := r.forEachStream(ctx, fullTileURL, maxTileBytes, read); err != nil {
		return nil, cmp.Or(partialErr, err)
	}

	return entries, nil
}

// formatTilePath formats a tile index as groups of three digits, of which all but the last have the prefix "x".
func formatTilePath(tileIndex int64) string {
	path := fmt.Sprintf("%03d", tileIndex%1000)
	for tileIndex /= 1000; tileIndex > 0; tileIndex /= 1000 {
		path = fmt.Sprintf("x%03d/%s", tileIndex%1000, path)
	}

	return path
}

func parseTile(leaves cryptobyte.String, width int) ([]ctLogEntry, error) {
	entries := make([]ctLogEntry, width)
	for index := range entries {
		if !readLeaf(&leaves, &entries[index]) {
			return nil, fmt.Errorf("tile entry %d of %d is truncated or malformed", index+1, width)
		}
	}

	return entries, nil
}

// readLeaf reads a TileLeaf: the TimestampedEntry of RFC 6962, section 3.4, then any precertificate, then the chain.
func readLeaf(leaves *cryptobyte.String, entry *ctLogEntry) bool {
	const (
		certificateEntry    = 0
		precertificateEntry = 1
		issuerKeyHashSize   = 32
	)

	var milliseconds uint64
	var entryType uint16
	var certificate, unused cryptobyte.String
	ok := leaves.ReadUint64(&milliseconds) && leaves.ReadUint16(&entryType)

	switch entryType {
	case certificateEntry:
		ok = ok && leaves.ReadUint24LengthPrefixed(&certificate) && leaves.ReadUint16LengthPrefixed(&unused)
	case precertificateEntry:
		ok = ok && leaves.Skip(issuerKeyHashSize) && leaves.ReadUint24LengthPrefixed(&unused) &&
			leaves.ReadUint16LengthPrefixed(&unused) && leaves.ReadUint24LengthPrefixed(&certificate)
	default:
		return false
	}

	*entry = ctLogEntry{loggedAt: time.UnixMilli(int64(milliseconds)).UTC(), certificate: certificate}
	return ok && leaves.ReadUint16LengthPrefixed(&unused)
}

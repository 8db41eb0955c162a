package platform

import (
	"encoding/json/v2"
	"errors"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/shopwren/shopwren/internal/model"
)

const (
	// snapshotVersion is part of each snapshot. Increment it when the encoding changes.
	snapshotVersion = 1

	maxCachedMalformedProducts = 10_000
)

// pageSnapshot records the calls with which an adapter added the products of one page.
type pageSnapshot struct {
	Version   int      `json:"version"`
	InputHash uint64   `json:"input_hash"`
	Info      PageInfo `json:"info"`

	// Checksum covers the ID and the fingerprint of each of productIDs, in any order.
	Checksum uint64 `json:"checksum"`
	// StoredChecksum is Checksum without the fingerprints of withheld products, which are not stored.
	StoredChecksum uint64 `json:"stored_checksum"`

	// EntryIDs is nil if the entries are productIDs.
	EntryIDs     []string            `json:"entry_ids,omitempty"`
	Malformed    []malformedSnapshot `json:"malformed,omitempty"`
	WithdrawnIDs []string            `json:"withdrawn_ids,omitempty"`

	// productIDs follow the JSON object, one per line, because that is several times faster to decode.
	productIDs []string
}

type malformedSnapshot struct {
	ID      string `json:"id"`
	Message string `json:"message"`
}

// encode returns "" if the snapshot contains text that is not UTF-8.
func (s *pageSnapshot) encode(page *ListPage) string {
	s.Info = page.Info

	if !slices.Equal(page.EntryIDs, s.productIDs) {
		s.EntryIDs = page.EntryIDs
	}

	header, err := json.Marshal(s)
	if err != nil {
		return ""
	}

	return strings.Join(append([]string{string(header)}, s.productIDs...), "\n")
}

// decodeSnapshot returns the zero value, which matches no inputs, unless content is a snapshot of this version.
func decodeSnapshot(content string) pageSnapshot {
	if content == "" {
		return pageSnapshot{}
	}

	lines := strings.Split(content, "\n")

	var snapshot pageSnapshot
	if json.Unmarshal([]byte(lines[0]), &snapshot) != nil || snapshot.Version != snapshotVersion {
		return pageSnapshot{}
	}

	snapshot.productIDs = lines[1:]

	return snapshot
}

func (s *pageSnapshot) listEntryIDs() []string {
	if s.EntryIDs != nil {
		return s.EntryIDs
	}

	return s.productIDs
}

func hashStoredProduct(id string, fingerprint uint64, known model.KnownProduct) uint64 {
	if known.IsWithheld {
		fingerprint = 0
	}

	return xxh3.HashStringSeed(id, fingerprint)
}

// isStored reports whether each product of snapshot is stored as the page had it. That is not so after a quarantined
// or interrupted crawl, a delisting or the release of a withheld product.
func (c *Collector) isStored(snapshot *pageSnapshot) bool {
	var checksum uint64

	for _, id := range snapshot.productIDs {
		known := c.knownProducts[id]
		if !known.IsUnchanged(known.Fingerprint) {
			return false
		}

		checksum += hashStoredProduct(id, known.Fingerprint, known)
	}

	return checksum == snapshot.StoredChecksum
}

func (c *Collector) recordProduct(id string, fingerprint uint64) {
	if c.recording != nil {
		c.recording.productIDs = append(c.recording.productIDs, id)
		c.recording.Checksum += xxh3.HashStringSeed(id, fingerprint)
		c.recording.StoredChecksum += hashStoredProduct(id, fingerprint, c.knownProducts[id])
	}
}

func (c *Collector) recordMalformed(product MalformedProduct) {
	if c.recording != nil && len(c.recording.Malformed) <= maxCachedMalformedProducts {
		c.recording.Malformed = append(c.recording.Malformed, malformedSnapshot{ID: product.ID, Message: product.Err.Error()})
	}
}

func (c *Collector) replaySnapshot(snapshot *pageSnapshot) {
	for _, product := range snapshot.Malformed {
		c.AddMalformed(product.ID, errors.New(product.Message))
	}

	// These IDs are known, so they need no validation.
	for _, id := range snapshot.productIDs {
		if c.insertSeenID(id) {
			c.batch.UnchangedIDs = append(c.batch.UnchangedIDs, id)
		}
	}

	for _, id := range snapshot.WithdrawnIDs {
		c.Withdraw(id)
	}
}

package crawl

import (
	"maps"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/shopwren/shopwren/internal/model"
)

func TestChangedProductDoesNotModifySnapshot(t *testing.T) {
	stored := model.KnownProduct{Number: 1, Fingerprint: 7, IsListed: true}
	tracker := &productTracker{
		knownProducts: map[string]model.KnownProduct{"stored": stored},
		withheld:      roaring.New(),
		seen:          roaring.New(),
	}

	firstSnapshot := tracker.snapshotKnownProducts()
	tracker.markChanged("stored", 1)

	secondSnapshot := tracker.snapshotKnownProducts()
	tracker.markChanged("added", 2)

	if expected := (map[string]model.KnownProduct{"stored": stored}); !maps.Equal(firstSnapshot, expected) {
		t.Errorf("first snapshot = %v, expected %v", firstSnapshot, expected)
	}

	if expected := (map[string]model.KnownProduct{"stored": {Number: 1}}); !maps.Equal(secondSnapshot, expected) {
		t.Errorf("second snapshot = %v, expected %v", secondSnapshot, expected)
	}
}

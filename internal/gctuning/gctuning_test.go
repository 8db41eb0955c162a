package gctuning

import (
	"errors"
	"testing"
)

func TestHeapGrowsFurtherOnlyDuringBulkWork(t *testing.T) {
	assertPercent := func(liveMegabytes uint64, expected int) {
		t.Helper()

		if actual := computeGCPercent(liveMegabytes << 20); actual != expected {
			t.Errorf("GC percentage for %d MB: got %d, expected %d", liveMegabytes, actual, expected)
		}
	}

	expectedErr := errors.New("bulk work failed")

	err := RunBulkWork(func() error {
		assertPercent(50, 200)
		assertPercent(1000, minGCPercent)

		return expectedErr
	})
	if !errors.Is(err, expectedErr) {
		t.Errorf("error: got %v, expected %v", err, expectedErr)
	}

	assertPercent(50, 48)
	assertPercent(0, 600)
}

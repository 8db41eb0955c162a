package cputime

import (
	"testing"
	"time"
)

func TestMeasureCountsComputationAndExcludesWaiting(t *testing.T) {
	const (
		computeTime = 20 * time.Millisecond
		waitTime    = 300 * time.Millisecond
	)

	var recorded time.Duration
	ctx := WithRecorder(t.Context(), func(used time.Duration) { recorded += used })

	GetRecorder(ctx).Measure(func() {
		start := readThreadTime()
		for readThreadTime()-start < computeTime {
			continue
		}

		time.Sleep(waitTime)
	})

	if recorded < computeTime || recorded >= waitTime {
		t.Errorf("recorded %s, expected at least %s and less than %s", recorded, computeTime, waitTime)
	}
}

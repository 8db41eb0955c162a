package dutycycle_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/shopwren/shopwren/internal/dutycycle"
)

func TestScanIsLimitedAfterItsFirstSecond(t *testing.T) {
	const stepDuration = time.Millisecond

	for stepCount, expected := range map[int]time.Duration{999: 0, 2999: 38 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			startedAt := time.Now()
			limiter := dutycycle.NewLimiter()

			for range stepCount {
				time.Sleep(stepDuration)

				if err := limiter.Pause(t.Context()); err != nil {
					t.Fatal(err)
				}
			}

			actual := time.Since(startedAt) - time.Duration(stepCount)*stepDuration
			if actual != expected || limiter.PausedDuration() != expected {
				t.Errorf("%d steps: paused for %v and reported %v, expected %v", stepCount, actual, limiter.PausedDuration(), expected)
			}
		})
	}
}

func TestPauseEndsWithContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		limiter := dutycycle.NewLimiter()
		time.Sleep(time.Minute)

		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()

		if err := limiter.Pause(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got error %v, expected that of the context", err)
		}
	})
}

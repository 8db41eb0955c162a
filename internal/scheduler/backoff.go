package scheduler

import "time"

// ComputeBackoff returns the delay after failureCount consecutive failures.
// It is initialDelay after the first one, and doubles with each further one up to maxDelay.
func ComputeBackoff(initialDelay time.Duration, failureCount int, maxDelay time.Duration) time.Duration {
	delay := initialDelay
	for i := 1; i < failureCount && delay < maxDelay; i++ {
		delay *= 2
	}

	return min(delay, maxDelay)
}

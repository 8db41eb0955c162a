package model_test

import (
	"testing"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

func TestPriceBecomesStaleAfterTTL(t *testing.T) {
	const ttl = 24 * time.Hour
	seenAt := time.Date(2027, time.January, 1, 0, 0, 0, 0, time.UTC)

	for age, expected := range map[time.Duration]bool{0: false, ttl: false, ttl + time.Nanosecond: true} {
		if got := model.IsStale(seenAt, ttl, seenAt.Add(age)); got != expected {
			t.Errorf("IsStale at age %v: got %v, expected %v", age, got, expected)
		}
	}
}

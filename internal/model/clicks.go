package model

import "time"

// ClickKey identifies the clicks from one site's pages to one shop on one day.
type ClickKey struct {
	Day        time.Time // a midnight in UTC
	Collection string    // empty for the site that shows all shops
	Shop       string
}

// ClickCount is the number of clicks with one key.
type ClickCount struct {
	ClickKey
	Count int64
}

package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/shopwren/shopwren/internal/model"
)

// formatCount returns count followed by noun, which must have a regular plural.
func formatCount(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}

	return fmt.Sprintf("%d %s", count, noun)
}

// formatLocalTime formats a time for a table cell. The zero time becomes "-".
func formatLocalTime(timestamp time.Time) string {
	if timestamp.IsZero() {
		return "-"
	}

	return timestamp.Local().Format("2006-01-02 15:04")
}

func formatOfferTitle(title, variantName string) string {
	if variantName == "" {
		return title
	}

	return title + ", " + variantName
}

func formatPrice(price model.Amount, currency model.Currency) string {
	if !price.IsKnown() {
		return "unknown"
	}

	return strings.TrimSpace(price.FormatDecimal(currency) + " " + string(currency))
}

// valueOrZero returns *pointer, or the zero value if pointer is nil.
func valueOrZero[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}

	return *pointer
}

// emptyIfNil makes a nil slice encode as [] instead of null in JSON.
func emptyIfNil(values []string) []string {
	if values == nil {
		return []string{}
	}

	return values
}

package main

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"text/tabwriter"
	"time"
)

// Quantiles for computeQuantile.
const (
	p50 = 0.5
	p99 = 0.99
)

// logf writes a progress message to standard error. Standard output carries only results.
func logf(format string, args ...any) {
	fmt.Fprintf(os.Stderr, format+"\n", args...)
}

var lastProgressTime = time.Now()

// logLoadProgress writes at most one message per minute.
func logLoadProgress(loadedCount, shopCount int) {
	if time.Since(lastProgressTime) < time.Minute {
		return
	}

	lastProgressTime = time.Now()
	logf("%s: loaded %d of %d shops", lastProgressTime.Format(time.TimeOnly), loadedCount, shopCount)
}

// printTable prints a title and rows of tab-separated cells.
func printTable(title string, rows ...string) {
	fmt.Printf("\n%s\n\n", title)

	writer := tabwriter.NewWriter(os.Stdout, 0, 0, 3, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(writer, "  "+row)
	}

	_ = writer.Flush()

	fmt.Println()
}

func printRatio(label string, ratio float64) {
	fmt.Printf("  %s: %.2f×\n", label, ratio)
}

// printMinGoal prints value, and whether it is at least minValue.
func printMinGoal(label string, value, minValue float64) {
	printGoal(label, value, fmt.Sprint("at least ", minValue), value >= minValue)
}

// printMaxGoal prints value, and whether it is at most maxValue.
func printMaxGoal(label string, value, maxValue float64) {
	printGoal(label, value, fmt.Sprint("at most ", maxValue), value <= maxValue)
}

func printGoal(label string, value float64, goal string, isMet bool) {
	verdict := "MISSED"
	if isMet {
		verdict = "met"
	}

	rounded := math.Round(1000*value) / 1000
	fmt.Printf("  %s: %v (goal: %s, %s)\n", label, rounded, goal, verdict)
}

// computeQuantile returns the value below which the given fraction of values lies, or zero if values is empty.
func computeQuantile[Value cmp.Ordered](values []Value, fraction float64) Value {
	if len(values) == 0 {
		var zero Value
		return zero
	}

	sorted := slices.Sorted(slices.Values(values))
	index := int(fraction * float64(len(sorted)))

	return sorted[min(index, len(sorted)-1)]
}

func toMegabytes(byteCount int64) float64 {
	return float64(byteCount) / 1e6
}

func toMilliseconds(duration time.Duration) float64 {
	return duration.Seconds() * 1000
}

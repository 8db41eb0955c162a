package main

import (
	"fmt"
	"slices"
)

// maxTimeGrowth is the goal for largeInputFactor times the input.
const maxTimeGrowth = 12

// growth is the ratio of a large input's usage to that of a small one.
type growth struct{ cpuTime, wallTime float64 }

func computeUsageGrowth(small, large measurement) growth {
	return growth{cpuTime: float64(large.cpuTime) / float64(small.cpuTime), wallTime: float64(large.wallTime) / float64(small.wallTime)}
}

// isAboveGoal includes wall time, because CPU time omits PostgreSQL's work and all waiting.
func (g growth) isAboveGoal() bool {
	return max(g.cpuTime, g.wallTime) > maxTimeGrowth
}

func (g growth) formatCells() string {
	cells := fmt.Sprintf("\t%.1f\t%.1f", g.cpuTime, g.wallTime)
	if g.isAboveGoal() {
		cells += fmt.Sprint(" ABOVE ", maxTimeGrowth)
	}

	return cells
}

func printStepTable(databaseEngine string, smallTrial, largeTrial *trial) {
	usesPostgres := smallTrial.postgres != nil

	header := "\tCPU s\t×10\twall s\t×10\tpeak MB\t×10"
	if usesPostgres {
		header += "\tdatabase blocks\t×10"
	}

	rows := []string{header + "\tCPU ratio\twall ratio"}

	for i, small := range smallTrial.stepResults {
		large := largeTrial.stepResults[i]

		row := fmt.Sprintf("%s\t%.2f\t%.2f\t%.2f\t%.2f\t%.0f\t%.0f",
			small.name,
			small.cpuTime.Seconds(), large.cpuTime.Seconds(),
			small.wallTime.Seconds(), large.wallTime.Seconds(),
			toMegabytes(small.peakMemory), toMegabytes(large.peakMemory))

		if usesPostgres {
			row += fmt.Sprintf("\t%.0f\t%.0f", small.blocksAccessed, large.blocksAccessed)
		}

		rows = append(rows, row+computeUsageGrowth(small, large).formatCells())
	}

	title := fmt.Sprintf("features on %s: %d products and %d sites of each kind, and ten times as many.",
		databaseEngine, smallTrial.catalog.shopCount*featureShopSize, smallTrial.siteCount)
	printTable(title, rows...)
}

func printRequestTable(databaseEngine string, smallTrial, largeTrial *trial) {
	rows := []string{"\tCPU ms\t×10\tmedian ms\t×10\tCPU ratio\twall ratio"}

	for i, small := range smallTrial.requestResults {
		large := largeTrial.requestResults[i]

		rows = append(rows, fmt.Sprintf("%s\t%.1f\t%.1f\t%.1f\t%.1f%s",
			small.name,
			toMilliseconds(small.cpuTime), toMilliseconds(large.cpuTime),
			toMilliseconds(small.wallTime), toMilliseconds(large.wallTime),
			computeUsageGrowth(small, large).formatCells()))
	}

	printTable("requests on "+databaseEngine+".", rows...)
}

// printGrowthGoal names what grows faster than the goal, and prints the highest growth of memory among the streaming steps.
func printGrowthGoal(smallTrial, largeTrial *trial) {
	largeResults := slices.Concat(largeTrial.stepResults, largeTrial.requestResults)

	var maxTime, maxMemory struct {
		name  string
		ratio float64
	}

	for i, small := range slices.Concat(smallTrial.stepResults, smallTrial.requestResults) {
		large := largeResults[i]

		usageGrowth := computeUsageGrowth(small, large)
		if usageGrowth.isAboveGoal() {
			fmt.Printf("  above %d: %s (CPU %.1f, wall %.1f)\n", maxTimeGrowth, small.name, usageGrowth.cpuTime, usageGrowth.wallTime)
		}

		if ratio := max(usageGrowth.cpuTime, usageGrowth.wallTime); ratio > maxTime.ratio {
			maxTime.name = small.name
			maxTime.ratio = ratio
		}

		if ratio := float64(large.peakMemory) / float64(small.peakMemory); small.isStreaming && ratio > maxMemory.ratio {
			maxMemory.name = small.name
			maxMemory.ratio = ratio
		}
	}

	printMaxGoal("highest time ratio for ten times the input ("+maxTime.name+")", maxTime.ratio, maxTimeGrowth)
	printRatio("highest memory growth of export, import and backup ("+maxMemory.name+")", maxMemory.ratio)
}

package main

import "testing"

func TestGCTraceYieldsMaximums(t *testing.T) {
	var usage heapUsage
	usage.addGCTrace(`gc 7 @0.5s 2%: 0.1+3+0.1 ms clock, 0.2+1/1/0+0.2 ms cpu, 80->95->30 MB, 90 MB goal, 0 MB stacks, 2 P
gc 8 @0.9s 2%: 0.1+3+0.1 ms clock, 0.2+1/1/0+0.2 ms cpu, 60->61->44 MB, 70 MB goal, 0 MB stacks, 2 P`)

	if expected := (heapUsage{peakBytes: 95 << 20, liveBytes: 44 << 20}); usage != expected {
		t.Errorf("got %+v, expected %+v", usage, expected)
	}
}

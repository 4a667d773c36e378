package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapBudget is how far the heap may grow between collections, while little of it is in use.
	heapBudget = 36 << 20
	// leastGrowth and mostGrowth bound that, as a percentage of what is in use.
	leastGrowth, mostGrowth = 25, 400
)

// tuneCollector sets the garbage collector's pace anew after each collection. rdtop usually
// keeps little and makes much garbage, so collecting late is faster; with a large tree or names
// file, collecting early keeps it small. A fixed memory limit would thrash instead.
func tuneCollector() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	growth := heapBudget*100/int(max(1, live[0].Value.Uint64())) - 100
	debug.SetGCPercent(min(max(growth, leastGrowth), mostGrowth))
	runtime.AddCleanup(new(*byte), func(struct{}) { tuneCollector() }, struct{}{})
}

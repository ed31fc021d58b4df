package mem

import (
	"runtime"
	"runtime/metrics"
)

// AwaitCollector waits for a collection if the Go heap is more than slack past the collector's own goal.
// Code that makes large garbage quickly calls it: when other programs hold the cores, a collection can stall
// while allocation goes on, and all that was allocated meanwhile counts as live and raises the next goal.
func AwaitCollector(slack int64) {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/gc/heap/goal:bytes"}}
	metrics.Read(samples)
	if used, goal := samples[0].Value.Uint64(), samples[1].Value.Uint64(); used > goal && used-goal > uint64(slack) {
		runtime.GC()
	}
}

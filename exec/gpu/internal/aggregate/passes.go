package aggregate

import (
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/pipeline"
)

const (
	// Each lane of a warp gets a copy of the slots where there is room, so that none waits for another.
	mostCopies = 32

	// Copies stop at this size, which still lets several blocks share a multiprocessor.
	copiesBudget = 24 << 10

	// Splitting the work into several shared-memory passes reads the input once for each. That pays only if each
	// pass spares at least this many words a row from atomics in global memory. For 100 million rows on an H100, a
	// plain pass (see Pipeline.IsPlain) takes 0.5 ms, and updating one global word 1.4 ms.
	leastWordsPerPass      = 3
	leastWordsPerPlainPass = 0.5

	// More ranges of slots than this would cost more than the global table's atomics.
	mostRanges = 8

	// Each block must clear its slots in shared memory and merge them into the table. That is worth it only with at
	// least this many rows for each slot.
	leastRowsPerSlot = 32

	// HotSlots in aggregate.cuh keeps the first planes for itself.
	hotPlanes = 2
	// With fewer rows, no key is hot enough to matter.
	hotFromRows = 1 << 16

	threadsPerMultiprocessor = 2048
	largestBlock             = 1024
	reservedPerBlock         = 1024 // by the driver
)

// pass is one run of the input, which updates some of the accumulators of some of the slots.
type pass struct {
	*table
	accumulators []*accumulator

	// In shared memory a word is split into 32-bit cells, and laid out as a struct of arrays: a plane is the array
	// of one cell of every slot. Neighbouring slots therefore lie in different banks.
	shared         bool
	planes, copies int
	first, slots   int  // the range that a shared pass serves
	later          bool // it is not the first pass

	// hot says that a global pass keeps its most frequent slots in shared memory.
	hot bool
}

func (t *table) planPasses(q *device.Queue) []*pass {
	global := []*pass{t.globalPass(q)}
	if t.grouping.slots > 1 && t.input.Expected() < leastRowsPerSlot*float64(t.grouping.slots) || len(t.state.accumulators) == 0 {
		return global
	}
	var fewest []*pass
	for ranges := 1; ranges <= mostRanges && (fewest == nil || ranges < len(fewest)); ranges++ {
		if passes := t.sharedPasses(q, ranges); passes != nil && (fewest == nil || len(passes) < len(fewest)) {
			fewest = passes
		}
	}
	wordsPerPass := float64(leastWordsPerPass)
	if !t.grouping.hashed() && t.input.IsPlain() {
		wordsPerPass = leastWordsPerPlainPass
	}
	if fewest == nil || len(fewest) > 1 && float64(t.state.size) < wordsPerPass*float64(len(fewest)) {
		return global
	}
	return fewest
}

// sharedPasses cuts the slots into that many ranges, and their accumulators into as few sets as then
// fit shared memory. It returns nil if one accumulator alone does not.
func (t *table) sharedPasses(q *device.Queue, ranges int) (passes []*pass) {
	slots := (t.grouping.slots + ranges - 1) / ranges
	room := (q.Info().SharedMemory - largestBlock*pipeline.QueueBytesPerThread) / (4 * (slots + 1))
	for first := 0; first < t.grouping.slots; first += slots {
		var last *pass
		for _, each := range t.state.accumulators {
			planes := each.planes()
			if planes > room {
				return nil
			}
			if last == nil || last.planes+planes > room {
				last = &pass{table: t, shared: true, first: first, slots: min(slots, t.grouping.slots-first), later: len(passes) > 0}
				passes = append(passes, last)
			}
			last.accumulators, last.planes = append(last.accumulators, each), last.planes+planes
		}
	}
	for _, each := range passes {
		for each.copies = mostCopies; each.copies > 1 && each.sharedBytes() > min(copiesBudget, 4*room*slots); {
			each.copies /= 2
		}
	}
	return passes
}

func (t *table) globalPass(q *device.Queue) *pass {
	p := &pass{table: t, accumulators: t.state.accumulators}
	planes, anyHeld := hotPlanes, false
	for _, each := range p.accumulators {
		planes, anyHeld = planes+each.planes(), anyHeld || !each.indexed
	}
	fits := 4*planes*abi.HotEntries <= min(copiesBudget, q.Info().SharedMemory-pipeline.DefaultThreads*pipeline.QueueBytesPerThread)
	if anyHeld && fits && t.state.size <= mostHeldWords && t.input.Expected() >= hotFromRows {
		p.hot, p.planes = true, planes
	}
	return p
}

func (a *accumulator) planes() (total int) {
	for _, word := range a.words {
		total += word.planes()
	}
	return total
}

// planeLength is even, so that two planes can hold aligned 64-bit words.
func (p *pass) planeLength() int { return (p.slots*p.copies + 1) &^ 1 }

func (p *pass) sharedBytes() int { return 4 * p.planes * p.planeLength() }

func (p *pass) run(q *device.Queue) error {
	launch := pipeline.Launch{Name: "group", Threads: pipeline.DefaultThreads}
	if p.hot {
		launch.SharedBytes = 4 * p.planes * abi.HotEntries
	}
	if p.shared {
		info := q.Info()
		resident := func() int {
			return info.SharedPerMultiprocessor / (p.sharedBytes() + launch.Threads*pipeline.QueueBytesPerThread + reservedPerBlock)
		}
		// Where few blocks fit a multiprocessor, larger ones keep it busy.
		for launch.Threads < largestBlock && resident()*launch.Threads < threadsPerMultiprocessor/2 {
			launch.Threads *= 2
		}
		launch.SharedBytes = p.sharedBytes()
		if p.sharedBytes() > copiesBudget {
			launch.MaxBlocks = info.Multiprocessors * max(min(resident(), threadsPerMultiprocessor/launch.Threads), 1)
		}
	}
	return p.input.Run(q, newSink(q, p, launch), launch)
}

func describePasses(passes []*pass) string {
	switch {
	case !passes[0].shared:
		return "global memory"
	case len(passes) == 1:
		return "shared memory"
	}
	return fmt.Sprintf("shared memory in %d passes", len(passes))
}

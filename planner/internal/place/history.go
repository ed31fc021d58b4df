package place

import (
	"math"
	"sync"
)

// History knows which shapes of plan have run on the GPU, and how much time the others have lost by staying on
// the CPU. A shape is a plan apart from the values of its constants. The zero value is ready, and is safe for
// concurrent use.
type History struct {
	mutex  sync.Mutex
	shapes map[uint64]*account
}

type account struct {
	ran      bool    // so its fused kernels are compiled, or soon will be
	lost     float64 // the time that the GPU would have saved since it was last warmed for this shape
	warmings int     // since a query last ran well on the GPU
	failures int
}

// preparation is the one-off costs of running a plan on the GPU.
type preparation struct {
	shape                  uint64
	start, compile, upload float64
	unfused                float64 // what its first run loses on the ready kernels
}

type verdict uint8

const (
	wait    verdict = iota // run on the CPU
	wake                   // likewise, and start the GPU in the background
	preload                // likewise, and make the columns resident too
	pay                    // run on the GPU
)

const (
	// maxShapes bounds the history, which starts afresh when full.
	maxShapes = 1 << 14

	// backgroundShare is how much of a cost counts when no query waits for it.
	backgroundShare = 0.005

	// A query that would gain this many nanoseconds wakes the GPU the first time that it is seen.
	largeGain = 40e6

	// safetyFactor is how many times a gain must exceed the cost of starting and compiling, for a query to wait for
	// them. The gain rests on estimates of row counts, and the wait is long.
	safetyFactor = 2

	// backOff multiplies the wait after each try that did not lead to a query on the GPU: one that failed,
	// or whose columns did not stay resident.
	backOff = 8
)

func (h *History) account(shape uint64) *account {
	if h.shapes[shape] == nil {
		if h.shapes == nil || len(h.shapes) == maxShapes {
			h.shapes = map[uint64]*account{}
		}
		h.shapes[shape] = &account{}
	}
	return h.shapes[shape]
}

// decide judges a query that gains that much on a warm device. A query waits for the device only if it wins that back
// itself, so that none is much slower than on the CPU.
func (h *History) decide(gain float64, needed preparation, canWarm bool) verdict {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	a, waiting := h.account(needed.shape), needed.start+needed.compile
	cost := safetyFactor*waiting + needed.upload
	if !a.ran { // a short query that keeps coming must run on the GPU once, to have its fused kernels compiled
		cost += max(needed.unfused-a.lost, 0)
	}
	if rested := a.lost >= gain*(math.Pow(backOff, float64(a.failures))-1); rested && gain >= cost {
		return pay
	}
	if !canWarm {
		return wait
	}
	first := a.lost == 0 && a.warmings == 0
	switch a.lost += gain; {
	case waiting+needed.upload == 0 || a.lost < backgroundShare*(waiting+needed.upload)*math.Pow(backOff, float64(a.warmings)):
		return wait
	case first && needed.start > 0 && gain < largeGain:
		return wait
	case first && waiting > 0: // the process may end with this query
		return wake
	}
	a.lost = 0
	a.warmings++
	return preload
}

// Ran tells how the GPU did with a query of that plan.Query.Shape.
func (h *History) Ran(shape uint64, failed bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if a := h.account(shape); failed {
		*a = account{warmings: a.warmings + 1, failures: a.failures + 1}
	} else {
		*a = account{ran: true}
	}
}

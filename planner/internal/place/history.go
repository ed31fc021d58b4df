package place

import "sync"

// History remembers what queries have lost by staying on the CPU, so that repeated work comes to pay
// the one-off costs of the GPU: starting it, uploading a column, compiling a plan's kernels.
// The zero value is ready, and is safe for concurrent use.
type History struct {
	mutex      sync.Mutex
	accounts   map[subject]*account
	rehearsing bool
}

// subject is a table's column, the kernels of a shape of plan, or, when zero, the device itself.
type subject struct {
	table  uint64
	column int
	shape  uint64
}

type account struct {
	lost      float64 // by queries that stayed on the CPU for want of the subject
	rehearsed bool
	compiled  bool // kernels stay, whereas only the device knows whether a column has
}

type preparation struct {
	subject subject
	cost    float64
}

type verdict uint8

const (
	wait     verdict = iota
	rehearse         // run on the CPU, and once more on the GPU in the background
	pay              // run on the GPU
)

const (
	// maxSubjects bounds the history, which starts afresh when full.
	maxSubjects = 1 << 14

	// backgroundShare is how much of a cost counts when no query waits for it.
	backgroundShare = 0.005
)

func (h *History) account(of subject) *account {
	if h.accounts[of] == nil {
		h.accounts[of] = &account{}
	}
	return h.accounts[of]
}

// decide judges a query that gains that much on a warm device. A rehearsal is for work seen before.
// Where none can help, costs are paid once the losses match them, which at most doubles the time spent.
func (h *History) decide(gain float64, needed []preparation, canRehearse bool) verdict {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.accounts == nil || len(h.accounts) > maxSubjects {
		h.accounts = map[subject]*account{}
	}
	var cost, lost float64
	untried, seenBefore := false, true
	for _, p := range needed {
		if a := h.account(p.subject); !a.compiled {
			cost, lost = cost+p.cost, lost+min(a.lost, p.cost)
			untried, seenBefore = untried || !a.rehearsed, seenBefore && a.lost > 0
		}
	}
	background := canRehearse && untried
	if gain >= cost || !background && gain+lost >= cost {
		h.settle(needed)
		return pay
	}
	for _, p := range needed {
		if a := h.account(p.subject); !a.compiled {
			a.lost += gain * p.cost / cost
		}
	}
	if background && seenBefore && !h.rehearsing && gain+lost >= backgroundShare*cost {
		h.rehearsing = true
		return rehearse
	}
	return wait
}

func (h *History) settle(paid []preparation) {
	for _, p := range paid {
		a := h.account(p.subject)
		a.lost, a.compiled = 0, p.subject.shape != 0
	}
}

// rehearsed ends the rehearsal that decide asked for.
func (h *History) rehearsed(needed []preparation) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.rehearsing = false
	h.settle(needed)
	for _, p := range needed {
		h.account(p.subject).rehearsed = true
	}
}

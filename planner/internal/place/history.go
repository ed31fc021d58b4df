package place

import "sync"

// History remembers what queries have lost by staying on the CPU. Once the loss matches the cost of
// starting the device, uploading a column or compiling a plan's kernels, that cost is paid, so
// repeated work moves to the GPU having spent at most twice the best possible time.
// The zero value is ready, and is safe for concurrent use.
type History struct {
	mutex  sync.Mutex
	credit map[subject]float64
}

// subject is a table's column, the kernels of a shape of plan, or, when zero, the device itself.
type subject struct {
	table  uint64
	column int
	shape  uint64
}

type preparation struct {
	subject subject
	cost    float64
}

// maxSubjects bounds the history, which starts afresh when full.
const maxSubjects = 1 << 14

// worthPaying reports whether a query that gains that much on a warm device should run there.
func (h *History) worthPaying(gain float64, needed []preparation) bool {
	if h == nil {
		h = &History{}
	}
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if h.credit == nil || len(h.credit) > maxSubjects {
		h.credit = map[subject]float64{}
	}
	unpaid := func(p preparation) float64 { return max(0, p.cost-h.credit[p.subject]) }
	owed := 0.0
	for _, p := range needed {
		owed += unpaid(p)
	}
	for _, p := range needed {
		switch {
		case gain < owed:
			h.credit[p.subject] += gain * unpaid(p) / owed
		case p.subject.shape != 0:
			h.credit[p.subject] = p.cost // compiled kernels stay, while a column may be evicted
		default:
			delete(h.credit, p.subject)
		}
	}
	return gain >= owed
}

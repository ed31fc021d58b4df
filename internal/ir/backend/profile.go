package backend

import (
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/ir/plan"
)

// Profile collects what a run did. It is safe for concurrent use.
type Profile struct {
	// Detailed asks for each operator's rows and time, as EXPLAIN ANALYZE shows them, even where
	// measuring them costs something.
	Detailed bool

	Launches     atomic.Int64 // kernels
	CompileNanos atomic.Int64
	Tiers
	Uploaded       atomic.Int64 // bytes
	Downloaded     atomic.Int64
	Spilled        atomic.Int64 // bytes written to temporary files
	ScannedRows    atomic.Int64 // so far, for a progress display
	PeakDeviceSize atomic.Int64

	operators sync.Map // plan.Node to *OperatorProfile
}

// Tiers counts the runs of pipelines by the kernels that they used. One that switched counts for both.
type Tiers struct{ ReadyRuns, FusedRuns atomic.Int64 }

// Ran names the tiers that have run, or is empty.
func (t *Tiers) Ran() string {
	switch ready, fused := t.ReadyRuns.Load() > 0, t.FusedRuns.Load() > 0; {
	case ready && fused:
		return "ready+fused"
	case ready:
		return "ready"
	case fused:
		return "fused"
	}
	return ""
}

// OperatorProfile is one operator's share.
type OperatorProfile struct {
	Rows         atomic.Int64
	Nanos        atomic.Int64 // its own time, without its inputs'
	CompileNanos atomic.Int64
	Tiers
	MovedBytes   atomic.Int64 // across the bus
	SpilledBytes atomic.Int64 // to temporary files

	// Fused says that the operator ran inside the kernel of one above it, which has its time.
	Fused atomic.Bool

	// Note names a choice made while running, such as a strategy or a move to the CPU.
	Note atomic.Pointer[string]
}

// Of is the node's share.
func (p *Profile) Of(node plan.Node) *OperatorProfile {
	entry, _ := p.operators.LoadOrStore(node, &OperatorProfile{})
	return entry.(*OperatorProfile)
}

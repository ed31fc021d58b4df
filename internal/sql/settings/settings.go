// Package settings holds the values that SET, flags and options change.
package settings

import (
	"fmt"

	"github.com/gsql/gsql/internal/data/zone"
)

// Device is the value of the device setting.
type Device string

// The devices.
const (
	Auto Device = "auto"
	CPU  Device = "cpu"
	GPU  Device = "gpu"
	Sim  Device = "sim"
)

// Tier is the value of the gpu_kernels setting.
type Tier string

// The tiers of kernels.
const (
	AutoTier  Tier = "auto"  // fused kernels where they have been compiled, and ready ones meanwhile
	ReadyTier Tier = "ready" // those that depend on no query
	FusedTier Tier = "fused" // one for each pipeline, which the query waits for
)

// Settings is copied for each statement, which therefore never sees a change.
type Settings struct {
	Device   Device
	Kernels  Tier
	Fallback bool
	Verify   bool
	Threads  int // 1 or more

	// FileCache keeps the footers and decoded columns of unchanged files between statements.
	FileCache bool

	// BatchRows caps the batches that sources and operators give, on both devices. At 0 each
	// executor picks its own size.
	BatchRows int

	MemoryLimit    int64
	GPUMemoryLimit CardLimit
	TempDirectory  string
	ZerosEqual     bool       // signed_zero = 'equal'
	TimeZone       *zone.Zone // nil for UTC
}

// CardLimit is a size, or a share of a card whose size is known only once it is opened. Zero means most of the card.
type CardLimit struct {
	Bytes   int64
	Percent float64
}

// Of is the limit in bytes on a card of that size.
func (l CardLimit) Of(total int64) int64 { return l.Bytes + int64(float64(total)*l.Percent/100) }

func (l CardLimit) String() string {
	if l.Percent > 0 {
		return fmt.Sprint(l.Percent, "%")
	}
	return fmt.Sprint(l.Bytes, "B")
}

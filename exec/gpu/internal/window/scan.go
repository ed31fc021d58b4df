package window

import (
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/exec/gpu/internal/sorting"
	"github.com/gsql/gsql/internal/mem"
)

// These mirror segmented_scan.cu.
const (
	scanSource  = `#include "segmented_scan.cu"`
	rowsPerStep = 8 * 32
)

// The kinds of term. They mirror Term in segmented_scan.cu.
const (
	greatestCode = iota
	integerLimb
	lastIntegerLimb
	floatLimb
	floatSpecials
)

// term is what each row contributes to a scan.
type term struct {
	field            sorting.FieldLayout
	kind, limb, base int
}

// scanBytes is the room for a scan of that many rows, which are written in pairs.
func scanBytes(rows int) int { return 16 * ((rows + 1) / 2) }

// segmentedScan writes a 64-bit running value for each row. An absent bitmap starts a segment at every row.
func segmentedScan(q *device.Queue, of term, starts mem.Span, rows int, scanned mem.Span) {
	scope := q.Scope()
	defer scope.Close()
	grid := device.Grid{Blocks: q.Spread(rows, rowsPerStep*threads/32), Threads: threads}
	stretches := grid.Blocks * threads / 32
	steps := (rows + rowsPerStep*stretches - 1) / (rowsPerStep * stretches)
	params := append(of.field.Params(), uint64(of.kind), uint64(of.limb), uint64(of.base), starts.Address(), uint64(rows),
		uint64(steps*rowsPerStep), scope.Alloc(8*stretches).Address(), scope.Alloc(4*stretches).Address(), scanned.Address())
	scope.Launch(device.Kernel{Source: scanSource, Name: "reduce_stretches"}, grid, params...)
	scope.Launch(device.Kernel{Source: scanSource, Name: "scan_stretches"}, grid, params...)
}

package sorting

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/mem"
)

// These mirror radix_sort.cuh, and the units that include it.
const (
	digitBits    = 8
	bins         = 1 << digitBits
	radixThreads = 384
	tileRows32   = radixThreads * 20
	tileRows64   = radixThreads * 15
)

// From this many rows on, a pass costs more than asking whether it can be skipped.
const skipPassesFrom = 1 << 18

// pairs is packed keys and the rows that they belong to.
type pairs struct {
	keys  mem.Span
	rows  mem.Span // absent for 0, 1, 2 and so on
	count int
	bits  int
}

func keyWidth(bits int) int {
	if bits <= 32 {
		return 4
	}
	return 8
}

func radixSource(keyWidth int) string { return fmt.Sprintf(`#include "radix_sort%d.cu"`, 8*keyWidth) }

// radixSort sorts stably. It overwrites the keys that it is given, but not the rows.
func radixSort(q *device.Queue, in pairs) pairs {
	scope := q.Scope()
	defer scope.Close()
	width, passes := keyWidth(in.bits), (in.bits+digitBits-1)/digitBits
	source := radixSource(width)
	kernel := func(name string) device.Kernel {
		return device.Kernel{Source: source, Name: fmt.Sprint(name, 8*width)}
	}
	totals := scope.Zeroed(4 * bins * passes)
	scope.Launch(kernel("count_digits"), device.Grid{Blocks: scope.Spread(in.count, 16*threads), Threads: threads},
		in.keys.Address(), uint64(in.count), uint64(passes), totals.Address())
	counted := make([]uint32, bins*passes)
	if in.count >= skipPassesFrom {
		_ = scope.Read(mem.Of(counted).Bytes(), totals) // the queue keeps the error
	}
	scope.Launch(device.Kernel{Source: source, Name: "find_digit_starts"}, device.Grid{Blocks: passes, Threads: bins}, totals.Address())

	tileRows := map[int]int{4: tileRows32, 8: tileRows64}[width]
	tiles := (in.count + tileRows - 1) / tileRows
	states := scope.Alloc(16 + 4*bins*tiles) // the ticket comes first
	sorted, spare := in, pairs{keys: scope.Alloc(width * in.count)}
	for pass := range passes {
		// A digit that all keys share moves nothing. The last pass runs if none did, to list the rows.
		if slices.Contains(counted[pass*bins:(pass+1)*bins], uint32(in.count)) && (pass < passes-1 || sorted.rows.Len() > 0) {
			continue
		}
		if spare.rows == in.rows || spare.rows.Len() == 0 {
			spare.rows = scope.Alloc(4 * in.count)
		}
		scope.Fill(states, 0)
		scope.Launch(kernel("scatter"), device.Grid{Blocks: tiles, Threads: radixThreads},
			sorted.keys.Address(), sorted.rows.Address(), spare.keys.Address(), spare.rows.Address(), uint64(in.count),
			uint64(pass*digitBits), totals.Address()+uint64(4*bins*pass), states.Address(), states.Address()+16)
		sorted.keys, spare.keys = spare.keys, sorted.keys
		sorted.rows, spare.rows = spare.rows, sorted.rows
	}
	q.Keep(sorted.keys)
	q.Keep(sorted.rows)
	return sorted
}

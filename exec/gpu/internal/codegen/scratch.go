package codegen

import (
	"math/bits"

	"github.com/gsql/gsql/exec/gpu/internal/device"
)

const (
	firstScratchBytes = 256       // for each thread
	scratchBudget     = 256 << 20 // for all threads, unless a single block needs more
	scratchShare      = 16        // of the device's memory, at most
)

// scratch is a launch's room for the strings that it computes.
type scratch struct {
	each  int // bytes for each thread
	spare int // bytes from which a thread takes more, once it meets a long string
}

// blocks is how many of a grid's blocks have room.
func (s scratch) blocks(grid device.Grid, memory int64) int {
	return min(grid.Blocks, max(1, int(min(scratchBudget, memory/scratchShare))/(grid.Threads*s.each)))
}

// grown is the room to try after a thread has needed that much. If all threads cannot have as much, the long strings
// may be few, so it tries spare room of two sizes. Only then does it leave most of the card idle.
func (s scratch) grown(needed int, grid device.Grid, memory int64) scratch {
	even := scratch{each: max(2*s.each, 1<<bits.Len(uint(needed-1)))}
	most := int(memory / scratchShare)
	switch {
	case even.blocks(grid, memory) == s.blocks(grid, memory) || s.each > firstScratchBytes || s.spare == most:
		return even
	case s.spare == 0:
		return scratch{each: s.each, spare: min(scratchBudget, most)}
	}
	return scratch{each: s.each, spare: most}
}

package codegen

import (
	"fmt"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/sql/settings"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// The planner splits plans so that kernels stay well below this many lines. If it misses a case, the ready
// kernels do the work.
const maxLines = 15_000

// The params that Run appends, counted from the first of them.
const (
	statusParam = iota
	scratchParam
	scratchBytesParam
)

// Source ends the kernel, and gives its translation unit for blocks of that many threads.
func (k *Kernel) Source(threads int) string {
	if k.finished != "" {
		return k.finished
	}
	prologue := ""
	if k.firstRunParam = len(k.params); k.raises || k.scratch {
		k.Include("status.cuh")
		prologue = fmt.Sprintf("Status* const kernel_status = %s;\n", k.Param("Status*", 0))
	}
	if k.scratch {
		k.Include("scratch.cuh")
		prologue += fmt.Sprintf("Scratch scratch(%s, %s, kernel_status);\n", k.Param("u8*", 0), k.Param("i64", 0))
	}
	if len(k.params) == 0 {
		k.Param("u64", 0) // Params cannot be empty
	}
	k.finished = k.source(threads, prologue)
	return k.finished
}

// IsWorthRunning reports whether to Run this fused kernel, for that much work. If not, the caller does the same in steps.
func (k *Kernel) IsWorthRunning(threads int, work float64) bool {
	q := k.env.Queue
	return (k.lines <= maxLines || q.Tier() == settings.FusedTier) && q.TakesFused(k.Source(threads), work)
}

// Run launches the kernel. If it can fail or computes strings, Run waits for it. When the threads'
// scratch proves too small it calls reset, which may be nil, and launches again with more. A row's failure is returned as a *RowError.
func (k *Kernel) Run(grid device.Grid, reset func()) error {
	if err := k.env.Queue.Err(); err != nil || grid.Blocks == 0 {
		return err
	}
	if k.lines > maxLines {
		return sqlerr.New(sqlerr.Resource, "a kernel of %d lines is too large to compile; the limit is %d", k.lines, maxLines)
	}
	q := k.env.Queue.Scope()
	defer q.Close()
	if len(k.pool) > 0 {
		pool := q.Put(k.pool)
		for _, param := range k.poolParams {
			k.params[param] += pool.Address()
		}
	}
	source := k.Source(grid.Threads)
	if !k.raises && !k.scratch {
		k.launch(q, source, grid)
		return q.Err()
	}
	for room := (scratch{each: firstScratchBytes}); ; {
		needed, err := k.attempt(source, grid, k.params[k.firstRunParam:], room)
		if needed == 0 {
			return err
		}
		if needed > abi.MaxScratchBytes {
			return sqlerr.New(sqlerr.Resource, "the strings computed for one row take over %d bytes, the most that the GPU allows", abi.MaxScratchBytes)
		}
		room = room.grown(int(needed), grid, q.Info().Memory)
		if reset != nil {
			reset()
		}
	}
}

// attempt launches and waits. It returns the scratch that a thread needed, if that was more than it had.
func (k *Kernel) attempt(source string, grid device.Grid, params []uint64, room scratch) (needed uint64, err error) {
	q := k.env.Queue.Scope()
	defer q.Close()
	outcome := make([]abi.Status, 1)
	host := mem.Of(outcome).Bytes()
	var reported mem.Span
	if room.spare > 0 {
		outcome[0].Spare, outcome[0].SpareBytes = q.Alloc(room.spare).Address(), uint64(room.spare)
		reported = q.Put(host)
	} else {
		reported = q.Zeroed(len(host))
	}
	params[statusParam] = reported.Address()
	if k.scratch {
		grid.Blocks = room.blocks(grid, q.Info().Memory)
		params[scratchParam] = q.Alloc(grid.Blocks * grid.Threads * room.each).Address()
		params[scratchBytesParam] = uint64(room.each)
	}
	k.launch(q, source, grid)
	if err := q.Read(host, reported); err != nil {
		return 0, err
	}
	if outcome[0].ScratchNeeded > 0 || outcome[0].InvertedRow == 0 {
		return outcome[0].ScratchNeeded, nil
	}
	return 0, k.rowError(&outcome[0])
}

func (k *Kernel) launch(q *device.Queue, source string, grid device.Grid) {
	params := slices.Clone(k.params)
	if len(params) > maxDirectParams {
		params = []uint64{q.Put(mem.Of(params).Bytes()).Address()}
	}
	q.Launch(device.Kernel{Source: source, Name: k.label}, grid, params...)
}

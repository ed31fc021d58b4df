package pipeline

import (
	"fmt"

	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

const (
	triesPerLaunch     = 1 << 35 // build rows that a launch's probes may visit: 0.1 s on an H100
	leastRowsPerLaunch = 1 << 16
)

// DefaultThreads is the block size for a sink that keeps little in shared memory.
const DefaultThreads = 256

// QueueBytesPerThread is the most static shared memory that a pipeline takes for each thread.
const QueueBytesPerThread = 4 * (maxRowsPerThread + 1)

// Sink is the end of a pipeline.
type Sink interface {
	// Exprs lists what Consume evaluates, and Cost says, in expression nodes, how much else it writes.
	Exprs() []*expr.Expr
	Cost() int

	// Begin writes code that each thread runs first.
	Begin(k *codegen.Kernel, loop Loop)

	// Consume writes the code for a surviving row. Any of a warp's lanes may be idle.
	Consume(row *Row)

	// EndTile writes code that every thread runs after its rows of each tile, the first of which is `base`.
	EndTile(k *codegen.Kernel, loop Loop)

	// End writes code that every thread runs last.
	End(k *codegen.Kernel)

	// Take does what all of those do, for a frame of surviving rows. The frames of a run come before its fused launches.
	Take(frame *Frame) error

	// Reset undoes a launch, which is about to be repeated.
	Reset()
}

// Loop is how rows reach a sink.
type Loop struct {
	Rows          string // the i32 count of source rows
	RowsPerThread int
	Queued        bool // survivors go through a warp's queue, so a thread may consume rows that another loaded

	first string // the row at which this launch starts
}

// PlainSink is the parts of a Sink that most leave empty.
type PlainSink struct{}

// Cost implements Sink.
func (PlainSink) Cost() int { return 0 }

// Begin implements Sink.
func (PlainSink) Begin(*codegen.Kernel, Loop) {}

// EndTile implements Sink.
func (PlainSink) EndTile(*codegen.Kernel, Loop) {}

// End implements Sink.
func (PlainSink) End(*codegen.Kernel) {}

// Reset implements Sink.
func (PlainSink) Reset() {}

// Launch is what a sink asks of its kernel. Zero fields take their defaults.
type Launch struct {
	Name                            string
	Threads, MaxBlocks, SharedBytes int

	// Ticket, if present, is a zeroed counter from which each block takes the number of its next tile, so that tiles
	// start in order, as a look-back scan needs. Rows are then not queued: a thread consumes those that it loaded.
	Ticket mem.Span
}

// Grid spreads that many rows over the card.
func (l Launch) Grid(q *device.Queue, rows, rowsPerThread int) device.Grid {
	blocks := q.Spread(rows, l.Threads*rowsPerThread)
	if l.MaxBlocks > 0 {
		blocks = min(blocks, l.MaxBlocks)
	}
	return device.Grid{Blocks: blocks, Threads: l.Threads, SharedBytes: l.SharedBytes}
}

// Run launches the pipeline. A failing row gives a *codegen.RowError, by source row.
func (p *Pipeline) Run(q *device.Queue, sink Sink, launch Launch) error {
	if p.rows == 0 {
		return q.Err()
	}
	if launch.Threads == 0 {
		launch.Threads = DefaultThreads
	}
	// Other queries wait for a kernel, so a join that tries very many pairs takes several launches.
	step := p.rows
	if launch.Ticket.Len() == 0 {
		step = max(int(triesPerLaunch/p.tries)/leastRowsPerLaunch, 1) * leastRowsPerLaunch
	}
	scope := q.Scope()
	defer scope.Close()
	for first, wasFused := 0, false; ; {
		k, grid, end := p.write(scope, sink, launch, first, min(first+step, p.rows))
		fused := wasFused || k.IsWorthRunning(launch.Threads, float64(p.rows)*p.tries)
		if first == 0 || fused != wasFused {
			q.NoteRun(fused)
		}
		var err error
		if wasFused = fused; fused {
			err = k.Run(grid, sink.Reset)
		} else {
			// A launch that has a ticket, or may have to be repeated, cannot start in the middle.
			end, err = p.runSteps(p.Env(scope), sink, first, end, launch.Ticket.Len() == 0 && !k.UsesScratch())
		}
		if first = end; err != nil || end == p.rows {
			return err
		}
		if fused {
			if err := q.Sync(); err != nil {
				return err
			}
		}
	}
}

// write generates the fused kernel for the source rows from first up to end, or further, and says where it stops.
func (p *Pipeline) write(scope *device.Queue, sink Sink, launch Launch, first, end int) (*codegen.Kernel, device.Grid, int) {
	chosen := p.shapeFor(sink, launch.Ticket.Len() == 0)
	k := codegen.New(p.Env(scope))
	k.Label(launch.Name)
	k.Include("pipeline.cuh")
	loop := Loop{Rows: k.Name("rows"), RowsPerThread: chosen.rowsPerThread, Queued: chosen.queued > 0, first: k.Param("i64", uint64(first))}
	k.Line("const i32 %s = (i32)%s;", loop.Rows, k.Param("i64", uint64(end)))
	sink.Begin(k, loop)
	if loop.Queued {
		p.writeQueuedLoop(k, chosen, loop, sink, launch.Threads)
	} else {
		p.writeUnrolledLoop(k, chosen, loop, sink, launch.Ticket)
	}
	sink.End(k)

	// A launch that runs out of scratch is repeated after the sink's Reset, which would also undo earlier launches.
	// So a kernel that computes strings takes all the rows in one launch.
	if k.UsesScratch() && end < p.rows {
		return p.write(scope, sink, launch, first, p.rows)
	}
	return k, launch.Grid(scope, end-first, chosen.rowsPerThread), end
}

func (p *Pipeline) writeUnrolledLoop(k *codegen.Kernel, chosen shape, loop Loop, sink Sink, ticket mem.Span) {
	tiles := fmt.Sprintf("Tiles<%d> tiles(%s)", loop.RowsPerThread, loop.first)
	if ticket.Len() > 0 {
		k.Include("compact.cuh")
		tiles = fmt.Sprintf("TicketedTiles<%d> tiles(%s)", loop.RowsPerThread, k.Pointer("u64", ticket))
	}
	k.Line("for (%s; tiles.within(%s); tiles.advance()) {", tiles, loop.Rows)
	k.Line("const i32 base = tiles.base();")
	row := p.newRow(k, "row")
	row.openThreadRows(chosen, loop)
	row.Open("if (row < %s)", loop.Rows)
	k.BeginRow()
	p.writeStages(row, chosen.prefilters, sink)
	sink.EndTile(k, loop)
	k.Line("}")
}

func (p *Pipeline) writeQueuedLoop(k *codegen.Kernel, chosen shape, loop Loop, sink Sink, threads int) {
	k.Line("__shared__ i32 queued_rows[%d * RowQueue<%d>::capacity];", threads/32, loop.RowsPerThread)
	k.Line("RowQueue<%d> queue(queued_rows);", loop.RowsPerThread)
	k.Line("for (Tiles<%d> tiles(%s); tiles.within(%s); tiles.advance()) {", loop.RowsPerThread, loop.first, loop.Rows)
	k.Line("u32 survivors = 0;")
	k.Line("const i32 base = tiles.base();")
	k.Line("if (base < %s) {", loop.Rows)
	// These prefilters have no effect and read only the wide loads, so they may test rows past the end.
	// That spares a branch for each row, which would be a third of a simple filter's instructions.
	head := p.newRow(k, "row")
	head.openThreadRows(chosen, loop)
	k.BeginRow()
	for _, prefilter := range chosen.prefilters[:chosen.queued] {
		head.Require(prefilter)
	}
	k.Line("survivors |= 1u << item;")
	head.closeBlocks()
	k.Line("survivors &= existing_from(base, %s);", loop.Rows)
	k.Line("}")

	k.Line("queue.push(base, survivors);")
	k.Line("while (queue.ready(tiles.is_last(%s))) {", loop.Rows)
	k.Line("const i32 row = queue.pop();")
	tail := p.newRow(k, "row")
	tail.passed = head.passed
	tail.Open("if (row >= 0)")
	k.BeginRow()
	p.writeStages(tail, chosen.prefilters, sink)
	k.Line("}")
	sink.EndTile(k, loop)
	k.Line("}")
}

// openThreadRows loads the wide columns and opens the unrolled loop over a thread's rows.
func (r *Row) openThreadRows(chosen shape, loop Loop) {
	r.loaded = r.pipeline.writeWideLoads(r.Kernel, chosen.wide, loop)
	r.Kernel.Line("#pragma unroll")
	r.Open("for (int item = 0; item < %d; item++)", loop.RowsPerThread)
	r.Kernel.Line("const i32 row = base + item;")
}

func (p *Pipeline) writeStages(row *Row, prefilters []*Prefilter, sink Sink) {
	for _, prefilter := range prefilters {
		row.Require(prefilter)
	}
	for _, stage := range p.stages {
		stage.Emit(row)
	}
	sink.Consume(row)
	row.closeBlocks()
}

// wideColumn names the variables that hold a thread's rows of one column.
type wideColumn struct{ values, validity string }

func (w wideColumn) value() string { return w.values + ".at(item)" }

func (w wideColumn) null() string {
	if w.validity == "" {
		return "false"
	}
	return fmt.Sprintf("(!(%s >> item & 1))", w.validity)
}

// writeWideLoads puts all the loads in one branch, so that they are in flight together.
func (p *Pipeline) writeWideLoads(k *codegen.Kernel, ids []expr.ColumnID, loop Loop) map[expr.ColumnID]wideColumn {
	loaded := make(map[expr.ColumnID]wideColumn, len(ids))
	var whole, partial string
	for _, id := range ids {
		from := p.origins[id]
		column := wideColumn{values: k.Name("wide")}
		element := codegen.CType(from.vector.Storage)
		pointer := k.Pointer("const "+element, from.vector.Values)
		k.Line("Wide<%s, %d> %s;", element, loop.RowsPerThread, column.values)
		whole += fmt.Sprintf(" %s.load(%s + base);", column.values, pointer)
		partial += fmt.Sprintf(" %s.load_first(%s + base, %s - base);", column.values, pointer, loop.Rows)
		if from.vector.Nullable() && !from.facts.NotNull {
			column.validity = k.Name("valid")
			k.Line("const u32 %s = validity_from(%s, base, %s);", column.validity, k.Pointer("const u8", from.vector.Validity), loop.Rows)
		}
		loaded[id] = column
	}
	if len(ids) > 0 {
		k.Line("if (base + %d <= %s) {%s }", loop.RowsPerThread, loop.Rows, whole)
		k.Line("else {%s }", partial)
	}
	return loaded
}

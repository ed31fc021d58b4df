package columns

import (
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/exec/gpu/internal/device"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/sys/mem"
)

// Gather fetches count int32 rows of each vector, keeping narrowing and dictionaries. With mayMiss,
// row -1 gives NULL. It waits only if there are plain strings or lists, once for each depth of lists.
func Gather(q *device.Queue, vectors []*batch.Vector, rows mem.Span, count int, mayMiss bool) []*batch.Vector {
	g := gatherer{q: q, count: count, mayMiss: mayMiss}
	results := make([]*batch.Vector, len(vectors))
	for i, v := range vectors {
		if earlier := slices.Index(vectors[:i], v); earlier >= 0 {
			results[i] = results[earlier]
		} else {
			results[i] = g.plan(v)
		}
	}
	for columns := range slices.Chunk(g.columns, abi.GatherMaxColumns) {
		params := abi.GatherParams{Rows: rows.Address(), Count: count, ColumnCount: len(columns)}
		copy(params.Columns[:], columns)
		abi.Gather.Launch(q, tiled(count, abi.GatherThreads*abi.GatherRowsPerThread, abi.GatherThreads), params)
	}
	picks := &batch.Vector{Storage: types.Int32, Len: count, Values: rows}
	for i := range g.varying {
		g.varying[i].picks = picks
	}
	gatherVarying(q, g.varying)
	return results
}

type gatherer struct {
	q       *device.Queue
	count   int
	mayMiss bool
	columns []abi.GatherColumn
	varying []varying
}

// plan allocates a result's fixed-width parts, and notes the work that will fill it.
func (g *gatherer) plan(v *batch.Vector) *batch.Vector {
	out := &batch.Vector{Type: v.Type, Storage: v.Storage, Len: g.count}
	width := v.Storage.Width()
	if width > 0 {
		out.Values = g.q.Alloc(g.count * width)
	}
	if (g.mayMiss || v.Nullable()) && g.count > 0 {
		out.Validity = g.q.Alloc(batch.BitmapBytes(g.count))
	}
	if width > 0 || out.Nullable() {
		g.columns = append(g.columns, abi.GatherColumn{
			Values: v.Values.Address(), Width: width, Validity: ValidityOf(v), Out: out.Values.Address(), OutValidity: out.Validity.Address(),
		})
	}
	switch {
	case v.Dict != nil:
		out.Dict = g.q.KeepVector(v.Dict)
	case v.Storage == types.Record:
		for _, field := range v.Children {
			out.Children = append(out.Children, g.plan(field))
		}
	case width == 0:
		g.varying = append(g.varying, varying{from: v, to: out})
	}
	return out
}

// varying is a result whose strings or lists are still to be fetched.
type varying struct{ from, picks, to *batch.Vector }

// gatherVarying measures all the results before it waits for their sizes.
func gatherVarying(q *device.Queue, all []varying) {
	if len(all) == 0 {
		return
	}
	scratch := q.Scope()
	defer scratch.Close()
	totals, picked := scratch.Alloc(8*len(all)), make([]ranges, len(all))
	for i, each := range all {
		picked[i] = pick(q, scratch, each.from, each.picks, totals.Slice(8*i, 8*i+8))
		each.to.Offsets = picked[i].offsets
	}
	for i, total := range readCounts(q, totals, len(all)) {
		if from, to := all[i].from, all[i].to; from.Storage == types.Bytes {
			to.Values = picked[i].copyBytes(q, from.Values, int(total))
		} else {
			elements := FitRows(q, total)
			to.Children = Gather(q, from.Children, picked[i].number(scratch, elements), elements, false)
		}
	}
}

package project

import (
	"github.com/gsql/gsql/exec/gpu/internal/codegen"
	"github.com/gsql/gsql/exec/gpu/internal/columns"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sys/mem"
)

// failureMode is what becomes of a row that fails.
type failureMode bool

const (
	raiseFailures failureMode = false
	flagFailures  failureMode = true
)

func (p *projection) newKernel(label string) *codegen.RowKernel {
	return codegen.NewRowKernel(p.env, label, p.rows, func(id expr.ColumnID) Input { return p.inputs[id] })
}

// unfinished is a result that needs more work after the first kernel.
type unfinished struct {
	place   int
	written mem.Span      // a string's lengths, or a nested value's positions in source
	source  *batch.Vector // nil for a string
	mayMiss bool
}

// compute fills in the results of lowered expressions, but for those that are columns. Many take several kernels.
func (p *projection) compute(exprs []*expr.Expr, results []*batch.Vector, mode failureMode) (failed *batch.Vector, err error) {
	for len(exprs) > 0 && err == nil {
		count := 1
		for size := capability.OutputSize(exprs[0]); count < len(exprs); count++ {
			if size += capability.OutputSize(exprs[count]); size > capability.SplitKernelSize {
				break
			}
		}
		failed, err = p.computeTogether(exprs[:count], results[:count], mode, failed)
		exprs, results = exprs[count:], results[count:]
	}
	return failed, err
}

// computeTogether also flags the rows that failed earlier, which may be nil.
func (p *projection) computeTogether(exprs []*expr.Expr, results []*batch.Vector, mode failureMode, earlier *batch.Vector) (failed *batch.Vector, err error) {
	var places []int
	var wanted []*expr.Expr
	for i, e := range exprs {
		if e.Op == expr.Constant && e.Type.Physical() == types.Bytes && !e.Value.Null {
			results[i] = p.repeated(e.Value)
		} else if e.Op != expr.Column || p.inputs[e.Column].Failed != nil {
			places, wanted = append(places, i), append(wanted, e)
		}
	}
	if len(wanted) == 0 {
		return earlier, nil
	}
	k := p.newKernel("project_values")
	var strings, nested []unfinished
	computed := k.Results(wanted)
	for i, v := range computed {
		if mode == raiseFailures {
			k.Raise(v)
		}
		switch place := places[i]; {
		case wanted[i].Op == expr.Column:
		case v.Type.IsNested():
			nested = append(nested, unfinished{place, k.StorePositions(v), v.Vector, v.Null != "false"})
		case v.Storage == types.Bytes:
			results[place] = &batch.Vector{Type: v.Type, Storage: types.Bytes, Len: p.rows, Validity: k.StoreValidity(v)}
			strings = append(strings, unfinished{place: place, written: k.StoreLengths(v)})
		default:
			storage := storageOf(v.Value)
			results[place] = &batch.Vector{
				Type: v.Type, Storage: storage, Len: p.rows, Dict: v.Dict, Values: k.StoreValues(v, storage), Validity: k.StoreValidity(v),
			}
		}
	}
	if failed = earlier; mode == flagFailures {
		failed = k.StoreFailures(earlier, computed...)
	}
	if err := k.Run(); err != nil {
		return nil, err
	}
	for _, each := range nested {
		results[each.place] = columns.Gather(p.env.Queue, []*batch.Vector{each.source}, each.written, p.rows, each.mayMiss)[0]
	}
	return failed, p.writeStrings(exprs, results, strings)
}

// repeated is a constant string, as a dictionary of one entry.
func (p *projection) repeated(s value.Value) *batch.Vector {
	dict := columns.UploadVector(p.env.Queue, batch.FromValues(s.Type, []value.Value{s}))
	dict.Ascending = true
	return &batch.Vector{Type: s.Type, Storage: types.Int8, Len: p.rows, Values: p.env.Queue.Zeroed(p.rows), Dict: dict}
}

// storageOf is the narrowest form of a fixed-width value or a dictionary code.
func storageOf(v codegen.Value) types.Physical {
	switch {
	case v.Dict != nil:
		return types.Narrowest(int128.From(0), int128.From(int64(max(v.Dict.Len-1, 0))))
	case v.Storage.IsInteger():
		return min(types.Narrowest(v.Facts.Range(v.Type)), v.Type.Physical())
	}
	return v.Storage
}

// writeStrings computes strings for a second time, into the places that their lengths give.
func (p *projection) writeStrings(exprs []*expr.Expr, results []*batch.Vector, strings []unfinished) error {
	if len(strings) == 0 {
		return nil
	}
	q := p.env.Queue
	wanted := make([]*expr.Expr, len(strings))
	for i, each := range strings {
		offsets, total := columns.Offsets(q, each.written, p.rows)
		results[each.place].Offsets, results[each.place].Values = offsets, q.Alloc(int(total))
		wanted[i] = exprs[each.place]
	}
	k := p.newKernel("project_strings")
	for i, v := range k.Results(wanted) {
		k.StoreStrings(v, results[strings[i].place])
	}
	return k.Run()
}

package window

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

// Exclusion is what a frame leaves out around the current row.
type Exclusion struct{ OwnRow, Peers bool }

// exclude cuts the frame into the pieces that an exclusion leaves, each a range of row numbers. Every
// call over the frame is then computed over the pieces, and their results are combined.
func (o *Over) exclude(excluded Exclusion) {
	o.Excludes = true
	one, number := build.BigInt(1), o.count(plan.RowNumber, Running)
	end := func(f *plan.Function, ifEmpty *expr.Expr) *expr.Expr {
		return build.Coalesce(o.Add(Call{Spec: o.Spec, Func: f, Args: []*expr.Expr{number}}, types.BigInt), ifEmpty)
	}
	first, last := end(plan.Min, number), end(plan.Max, o.Call("-", number, one))
	gapStart, gapEnd := number, number
	if excluded.Peers {
		gapStart, gapEnd = o.count(plan.Rank, Running), o.count(plan.CountRows, Running)
	}

	o.orderBy(number)
	// The edges are the row numbers given below. Both bounds say FOLLOWING, since a frame from PRECEDING to FOLLOWING
	// would be assumed to hold the current row, and a piece may not.
	o.Frame = plan.Frame{Start: plan.Bound{Kind: plan.Following}, End: plan.Bound{Kind: plan.Following}}
	o.startEdge, o.endEdge = first, last
	cut := func(from, to *expr.Expr) Spec {
		piece := o.Spec
		piece.startEdge, piece.endEdge = from, to
		return piece
	}
	split := pieces{Over: *o, specs: []Spec{
		cut(first, o.Call("least", last, o.Call("-", gapStart, one))),
		cut(o.Call("greatest", first, o.Call("+", gapEnd, one)), last),
	}}
	if !excluded.OwnRow {
		split.specs = slices.Insert(split.specs, 1, cut(o.Call("greatest", first, number), o.Call("least", last, number)))
	}
	o.Add = func(call Call, result types.Type) *expr.Expr {
		if call.startEdge != first {
			return split.Add(call, result)
		}
		return split.combine(call, result)
	}
}

// pieces are the frames, in order, that together hold a frame's rows.
type pieces struct {
	Over
	specs []Spec
}

func (p pieces) each(call Call, result types.Type) []*expr.Expr {
	return build.Each(p.specs, func(spec Spec) *expr.Expr {
		call.Spec = spec
		return p.Add(call, result)
	})
}

// total adds up the pieces' results, taking NULL as zero.
func (p pieces) total(parts []*expr.Expr) *expr.Expr {
	sum := orZero(parts[0])
	for _, part := range parts[1:] {
		sum = p.Call("+", sum, orZero(part))
	}
	return sum
}

func orZero(e *expr.Expr) *expr.Expr { return build.Coalesce(e, build.Int(e.Type, 0)) }

func (p pieces) combine(call Call, result types.Type) *expr.Expr {
	unlessEmpty := func(combined *expr.Expr) *expr.Expr {
		return build.When(build.Or(build.Each(p.each(call, result), build.NotNull)...), combined)
	}
	switch call.Func {
	case plan.Count, plan.CountRows:
		return p.total(p.each(call, result))
	case plan.Sum, plan.SumError:
		if result.IsFloat() {
			return unlessEmpty(p.floatSum(call))
		}
		return unlessEmpty(p.total(p.each(call, result)))
	case plan.Min:
		return p.Call("least", p.each(call, result)...)
	case plan.Max:
		return p.Call("greatest", p.each(call, result)...)
	case plan.FirstValue, plan.LastValue, plan.NthValue:
		return p.valueAt(call, result)
	case plan.StringAgg:
		return unlessEmpty(p.Call("concat_ws", slices.Insert(p.each(call, result), 0, build.Text(call.Separator))...))
	case plan.List:
		return unlessEmpty(p.Call("list_concat", p.each(call, result)...))
	}
	return p.Fail(sqlerr.Unsupported, "this aggregate is not supported over a frame with EXCLUDE")
}

// floatSum adds each piece's sum and its error in double-double arithmetic, and rounds at the end.
func (p pieces) floatSum(call Call) *expr.Expr {
	sums := build.Each(p.each(Call{Func: plan.Sum, Args: call.Args}, types.Double), orZero)
	high, low := sums[0], p.total(p.each(Call{Func: plan.SumError, Args: call.Args}, types.Double))
	for _, part := range sums[1:] {
		next := p.Call("+", high, part)
		took := p.Call("-", next, high)
		high, low = next, p.Call("+", low, p.Call("+", p.Call("-", high, p.Call("-", next, took)), p.Call("-", part, took)))
	}
	finite, sum := p.Call("isfinite", high), p.Call("+", high, low)
	if call.Func == plan.Sum {
		return build.Case(finite, sum, high)
	}
	return build.Case(finite, p.Call("-", low, p.Call("-", sum, high)), build.Double(0))
}

// valueAt is first_value, last_value or nth_value. It asks each piece for the wanted row, less the rows of the pieces
// before it, and at most one piece has that row.
func (p pieces) valueAt(call Call, result types.Type) *expr.Expr {
	counting := Call{Func: plan.CountRows}
	if call.IgnoreNulls {
		counting = Call{Func: plan.Count, Args: call.Args[:1]}
	}
	counts, place := p.each(counting, types.BigInt), build.BigInt(1)
	switch call.Func {
	case plan.LastValue:
		place = p.total(counts)
	case plan.NthValue:
		place = call.Args[1]
	}
	found := make([]*expr.Expr, len(p.specs))
	for i, spec := range p.specs {
		found[i] = p.Add(Call{Spec: spec, Func: plan.NthValue, Args: []*expr.Expr{call.Args[0], place}, IgnoreNulls: call.IgnoreNulls}, result)
		place = p.Call("-", place, counts[i])
	}
	return build.Coalesce(found...)
}

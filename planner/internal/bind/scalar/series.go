package scalar

import (
	"math/big"
	"slices"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// longestSeries caps a list that is computed while binding.
const longestSeries = 1 << 20

// Series is what range or generate_series counts through: Count BIGINTs from Start by Step, each of
// which Value turns into a result.
type Series struct {
	Start, Step, Count int64
	Value              func(n *expr.Expr) *expr.Expr

	// List holds the results instead, where the arguments are not constants.
	List *expr.Expr

	null bool // an argument is NULL
}

// Series works out a call of range, or of generate_series, which includes its stop.
func (b *Builder) Series(name string, args []*expr.Expr) Series {
	form, args := b.Resolve(name, byName[name].Signatures, args)
	if form < 0 {
		return Series{Step: 1, Value: coerce.Fixed}
	}
	return b.series(args, name == "generate_series")
}

func (b *Builder) series(a operands, inclusive bool) Series {
	if len(a) == 1 {
		a = operands{build.BigInt(0), a[0]}
	}
	if len(a) == 2 {
		a = operands{a[0], a[1], build.BigInt(1)}
	}
	if slices.ContainsFunc(a, func(e *expr.Expr) bool { return !build.IsConstant(e) }) {
		return b.varyingSeries(a[0], a[1], a[2], inclusive)
	}
	given := build.Each(a, func(e *expr.Expr) value.Value { return b.Constant(e, "each argument") })
	start, stop, step := given[0], given[1], given[2]
	series := Series{Step: 1, Value: func(n *expr.Expr) *expr.Expr { return build.Relabel(n, start.Type) }}
	if series.null = start.Null || stop.Null || step.Null; series.null {
		return series
	}
	if step.Type.ID == types.IntervalID {
		step.Int = step.Interval.Length()
	}
	stride := step.Int.Big()
	if stride.Sign() == 0 || !stride.IsInt64() {
		b.Fail(sqlerr.Data, "the step of a series cannot be zero or that large")
		return series
	}
	if start.Type.IsZoned() && b.Zone != nil && (step.Interval.Months != 0 || step.Interval.Days != 0) {
		return b.varyingSeries(a[0], a[1], a[2], inclusive) // since the zone's days differ in length
	}
	if step.Interval.Months != 0 {
		return b.monthlySeries(start, stop, step, inclusive)
	}
	span := stop.Int.Sub(start.Int).Big()
	if !inclusive {
		span.Sub(span, big.NewInt(int64(stride.Sign())))
	}
	if span.Sign() == -stride.Sign() {
		return series
	}
	count := span.Add(span.Quo(span, stride), big.NewInt(1))
	if !count.IsInt64() {
		b.Fail(sqlerr.Resource, "the series has too many rows")
	}
	series.Start, series.Step, series.Count = start.Int.Int64(), stride.Int64(), count.Int64()
	return series
}

func (b *Builder) varyingSeries(start, stop, step *expr.Expr, inclusive bool) Series {
	if t := start.Type; t.IsTimestamp() {
		return Series{List: b.Core(function.ListMoments, types.List(t), start, stop, step, build.Bool(inclusive), b.zoneOf(t)), Value: coerce.Fixed}
	}
	span, direction := b.Call("-", b.Cast(stop, types.HugeInt), start), b.Call("sign", step)
	if !inclusive {
		span = b.Call("-", span, direction)
	}
	backwards := b.Compare(function.Less, b.Call("*", span, direction), build.Integer(0))
	count := build.Case(backwards, build.BigInt(0), b.Cast(b.Call("+", b.Call("//", span, step), build.Integer(1)), types.BigInt))
	return Series{List: b.Core(function.ListRange, types.List(types.BigInt), start, step, count), Value: coerce.Fixed}
}

// monthlySeries lists its values, since each step starts from the last and months differ in length.
func (b *Builder) monthlySeries(at, stop, step value.Value, inclusive bool) Series {
	direction := step.Int.Cmp(int128.Int{})
	list := value.Value{Type: types.List(at.Type)}
	for !b.Failed() && (value.Compare(stop, at) == direction || inclusive && value.Compare(stop, at) == 0) {
		if list.Children = append(list.Children, at); len(list.Children) > longestSeries {
			b.Fail(sqlerr.Resource, "a series by months can have at most %d values", longestSeries)
		}
		at = b.Constant(b.Call("+", expr.Const(at), expr.Const(step)), "the step")
	}
	return Series{Start: 1, Step: 1, Count: int64(len(list.Children)), Value: func(n *expr.Expr) *expr.Expr {
		if n.Op == expr.Constant {
			return expr.Const(list.Children[n.Value.Int.Int64()-1])
		}
		return b.Call("list_extract", expr.Const(list), n)
	}}
}

func seriesList(inclusive bool) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		series := b.series(a, inclusive)
		switch {
		case series.List != nil:
			return series.List
		case series.null:
			return build.Null(types.List(a[0].Type))
		case series.Count > longestSeries:
			return b.FailHint("Use it in FROM.", sqlerr.Resource, "a series in a list can have at most %d values", longestSeries)
		}
		list := value.Value{Type: types.List(a[0].Type)}
		for i := int64(0); i < series.Count && !b.Failed(); i++ {
			item := series.Value(build.BigInt(series.Start + i*series.Step))
			if item.Is(function.Relabel) {
				item = item.Args[0]
			}
			list.Children = append(list.Children, value.Value{Type: a[0].Type, Int: item.Value.Int})
		}
		return expr.Const(list)
	}
}

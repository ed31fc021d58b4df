package aggregate

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

// pick is the first or last x of each group, sorted by order and then by the call's own ORDER BY. A Window gives
// that value to every row of the group, so any aggregate, here min, can pass it on.
func (u *use) pick(which *plan.Function, x *expr.Expr, ignoreNulls bool, order ...compose.Key) *expr.Expr {
	spec := window.Spec{Order: slices.Concat(order, u.order), Frame: window.Whole}
	picked := u.rank(window.Call{Spec: spec, Func: which, Args: operands{x}, IgnoreNulls: ignoreNulls}, x.Type)
	if u.over != nil {
		return picked
	}
	return u.min(picked)
}

func end(which *plan.Function) lowering {
	return func(u *use, a operands) *expr.Expr {
		if u.filter != nil {
			return u.pick(which, a[0], false, compose.Key{Expr: build.IsTrue(u.filter), Descending: which == plan.FirstValue})
		}
		return u.pick(which, a[0], false)
	}
}

func anyValue(u *use, a operands) *expr.Expr {
	if u.over != nil {
		return u.over.Add(window.Call{Spec: u.over.Spec, Func: plan.FirstValue, Args: a, IgnoreNulls: true}, a[0].Type)
	}
	return u.pick(plan.FirstValue, a[0], true)
}

func extreme(greatest, ignoreNulls bool) lowering {
	return func(u *use, a operands) *expr.Expr {
		x, by := a[0], u.Key(a[1])
		if u.over == nil || u.over.Frame == window.Whole {
			return u.pick(plan.FirstValue, build.When(build.NotNull(by), x), ignoreNulls, compose.Key{Expr: by, Descending: greatest})
		}
		// A moving frame cannot be sorted by another key. So take the min or max of the struct {by, value}, whose
		// first field decides.
		counts := build.NotNull(by)
		if ignoreNulls {
			counts = build.And(counts, build.NotNull(x))
		}
		both := build.When(counts, u.Struct([]string{"by", "value"}, operands{by, x}))
		if greatest {
			return build.Field(u.max(both), 1)
		}
		return build.Field(u.min(both), 1)
	}
}

func mode(u *use, a operands) *expr.Expr {
	return u.pick(plan.FirstValue, a[0], false, compose.Key{Expr: u.frequency(a[0]), Descending: true})
}

func firstBy(greatest bool) lowering {
	return func(u *use, a operands) *expr.Expr {
		return u.pick(plan.FirstValue, a[0], false, compose.Key{Expr: u.Key(a[1]), Descending: greatest})
	}
}

func mostFrequent(u *use, a operands) *expr.Expr {
	if count := u.Constant(a[1], "the number of values"); count.Null || count.Int.Int64() < 1 {
		return u.Fail(sqlerr.Data, "the number of values for %s must be above zero", u.name)
	}
	if u.over != nil {
		return u.Fail(sqlerr.Unsupported, "%s is not supported as a window function", u.name)
	}
	u.filter, u.order = build.NotNull(a[0]), []compose.Key{{Expr: u.frequency(a[0]), Descending: true}, {Expr: u.Key(a[0])}}
	u.dropRepeats(a[:1])
	return u.Call("list_slice", list(u, a[:1]), build.BigInt(1), a[1])
}

// frequency is how often each row's value occurs in its group; 0 for NULL.
func (u *use) frequency(x *expr.Expr) *expr.Expr {
	spec := window.Spec{Partition: operands{u.Key(x)}, Frame: window.Whole}
	return u.rank(window.Call{Spec: spec, Func: plan.Count, Args: operands{x}}, types.BigInt)
}

func entropy(u *use, a operands) *expr.Expr {
	surprise := u.Call("log2", u.Call("/", u.across().count(a[0]), u.frequency(a[0])))
	return build.Coalesce(u.average(build.When(build.NotNull(a[0]), surprise)), build.Double(0))
}

func medianDeviation(u *use, a operands) *expr.Expr {
	deviation := u.Call("abs", u.Call("-", a[0], median(u.across(), a)))
	return u.Cast(median(u, operands{deviation}), continuousType(a[0].Type))
}

func interpolates(t types.Type) bool {
	return t.IsNumeric() || t.IsTemporal() || t.ID == types.IntervalID
}

func median(u *use, a operands) *expr.Expr { return u.quantile(a[0], 0.5, interpolates(a[0].Type)) }

func quantiles(continuous bool) lowering {
	return func(u *use, a operands) *expr.Expr {
		if continuous && !interpolates(a[0].Type) {
			return u.Fail(sqlerr.Type, "%s cannot interpolate values of type %s", u.name, a[0].Type)
		}
		at := func(fraction value.Value) *expr.Expr {
			// A negative fraction counts from the greatest value, so it cannot be combined with an ORDER BY.
			if fraction.Null || !(math.Abs(fraction.Float) <= 1) || fraction.Float < 0 && (len(u.order) > 0 || u.name == "approx_quantile") {
				return u.Fail(sqlerr.Data, "the fraction of %s must be from 0 to 1", u.name)
			}
			if u.descending {
				return u.quantile(a[0], -fraction.Float, continuous)
			}
			return u.quantile(a[0], fraction.Float, continuous)
		}
		what := "the fraction of " + u.name
		if a[1].Type.ID != types.ListID {
			return at(u.Constant(u.Cast(a[1], types.Double), what))
		}
		values := build.Each(u.Constant(u.Cast(a[1], types.List(types.Double)), what).Children, at)
		return build.When(u.Compare(function.Greater, u.count(a[0]), build.BigInt(0)), coerce.Settled(u.Call("list_value", values...)))
	}
}

// quantile counts from the greatest value if the fraction is negative.
func (u *use) quantile(x *expr.Expr, fraction float64, continuous bool) *expr.Expr {
	if x = u.Ranked(x); u.over != nil && u.over.Frame != window.Whole {
		return u.movingQuantile(x, fraction, continuous)
	}
	total, ranked := u.sorted(x, fraction)
	one, share := build.BigInt(1), build.Double(math.Abs(fraction))
	if !continuous {
		// As a decimal, 0.07 of 100 rows is exactly 7.
		exact := u.Call("*", total, u.Cast(share, types.Decimal(16, 15)))
		return ranked(u.Call("greatest", u.Cast(u.Call("ceil", exact), types.BigInt), one))
	}
	place := func(n *expr.Expr) *expr.Expr { return u.Call("*", u.Call("-", n, one), share) }
	low, high := ranked(u.Call("+", u.Call("floor", place(total)), one)), ranked(u.Call("+", u.Call("ceil", place(total)), one))
	return u.interpolate(low, high, u.Call("%", place(u.count(x)), one))
}

// sorted gives the number of values, and a way to get the value at a rank that is computed from that number.
// The rank must be one of the two around the fraction.
func (u *use) sorted(x *expr.Expr, fraction float64) (total *expr.Expr, ranked func(rank *expr.Expr) *expr.Expr) {
	descending := math.Signbit(fraction)
	if u.within != nil {
		sort := "list_sort"
		if descending {
			sort = "list_reverse_sort"
		}
		return u.count(x), func(rank *expr.Expr) *expr.Expr {
			return u.Call("list_extract", u.Call(sort, u.each(x)), u.Cast(rank, types.BigInt))
		}
	}
	// A device may sort and number every row, or select the wanted ones and give the others 0.
	spec, share := window.Spec{Order: []compose.Key{{Expr: x, Descending: descending}}, Frame: window.Whole}, math.Abs(fraction)
	number := u.rank(window.Call{Spec: spec.With(window.Running), Func: plan.RowNumber, Quantiles: []float64{share}}, types.BigInt)
	total = u.rank(window.Call{Spec: spec, Func: plan.Count, Args: operands{x}, Quantiles: []float64{share}}, types.BigInt)
	numbered := u.Compare(function.Greater, number, build.BigInt(0))
	return total, func(rank *expr.Expr) *expr.Expr {
		return u.min(build.When(numbered, build.When(u.Compare(function.Equal, number, u.Cast(rank, types.BigInt)), x)))
	}
}

// interpolate is low + (high - low) * part, where part is a DOUBLE from 0 to 1.
func (u *use) interpolate(low, high, part *expr.Expr) *expr.Expr {
	t := continuousType(low.Type)
	low, high = u.Cast(low, t), u.Cast(high, t)
	var between *expr.Expr
	switch {
	case t.IsFloat():
		between = u.Cast(u.Call("+", u.Call("*", low, u.Call("-", build.Double(1), part)), u.Call("*", high, part)), t)
	case t.ID == types.DecimalID:
		from, to := u.digits(low), u.digits(high)
		// What lies past the last digit is cut off towards zero.
		step := u.Call("*", u.Call("-", to, from), part)
		whole := u.Call("+", from, u.Cast(u.Call("floor", step), types.HugeInt))
		roundsUp := build.And(u.Compare(function.Less, whole, build.Integer(0)), u.Compare(function.NotEqual, u.Call("floor", step), step))
		between = u.fromDigits(u.Call("+", whole, u.Cast(roundsUp, types.HugeInt)), t)
	default:
		from := u.digits(low)
		between = u.fromDigits(u.Call("+", from, u.Cast(u.Call("*", u.Call("-", u.digits(high), from), part), types.HugeInt)), t)
	}
	return build.Case(build.Test(function.Equal, low, high), low, between)
}

func continuousType(t types.Type) types.Type {
	switch {
	case t.IsInteger():
		return types.Double
	case t.ID == types.DateID, t.ID == types.TimestampID:
		return types.Timestamp
	}
	return t
}

// digits is a decimal's unscaled integer, or the ticks of a date, timestamp, time or interval, as a HUGEINT.
func (u *use) digits(e *expr.Expr) *expr.Expr {
	switch {
	case e.Type.ID != types.DecimalID:
		e = u.Ticks(e)
	case e.Type.Physical() == types.Int64:
		e = build.Relabel(e, types.BigInt)
	default:
		e = build.Relabel(e, types.HugeInt)
	}
	return u.Cast(e, types.HugeInt)
}

func (u *use) fromDigits(digits *expr.Expr, t types.Type) *expr.Expr {
	switch t.Physical() {
	case types.Months:
		day := build.BigInt(types.MicrosPerDay)
		return u.Call("+", u.Call("to_days", u.Call("//", digits, day)), u.Call("to_microseconds", u.Call("%", digits, day)))
	case types.Int64:
		return build.Relabel(u.Cast(digits, types.BigInt), t)
	}
	return build.Relabel(u.Cast(digits, types.HugeInt), t)
}

func (u *use) movingQuantile(x *expr.Expr, fraction float64, continuous bool) *expr.Expr {
	if math.Signbit(fraction) {
		return u.Fail(sqlerr.Unsupported, "a descending quantile is not supported over a moving frame")
	}
	over := func(f *plan.Function, arg *expr.Expr) *expr.Expr {
		return u.over.Add(window.Call{Spec: u.over.Spec, Func: f, Args: operands{arg}, Fraction: fraction}, arg.Type)
	}
	t := continuousType(x.Type)
	switch {
	case !continuous:
		return over(plan.QuantileDisc, x)
	case t.IsFloat():
		return u.Cast(over(plan.QuantileCont, u.Cast(x, types.Double)), t)
	}
	// A DOUBLE holds today's timestamps exactly in microseconds, but not in nanoseconds.
	x = u.Cast(x, x.Type.InMicros())
	return u.fromDigits(u.Call("trunc", over(plan.QuantileCont, u.Cast(u.digits(x), types.Double))), t.InMicros())
}

package facts

import (
	"cmp"
	"math"
	"slices"

	"github.com/gsql/gsql/internal/data/civil"
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/pattern"
)

// Dates and timestamps within some 100,000 years of 1970 are far from any overflow.
const ordinaryDays = 36_500_000

var (
	ordinaryDates      = between(-ordinaryDays, ordinaryDays)
	ordinaryTimestamps = between(-ordinaryDays*types.MicrosPerDay, ordinaryDays*types.MicrosPerDay)
)

func nullable(e *expr.Expr) bool { return !e.Facts.NotNull }

// derive proves what it can of an operation whose operands are analysed.
func derive(e *expr.Expr) {
	e.Facts = expr.Facts{}
	allPresent := !slices.ContainsFunc(e.Args, nullable)
	switch e.Op {
	case expr.And, expr.Or, expr.In:
		e.Facts.NotNull = allPresent
	case expr.Case:
		e.Facts = e.Args[len(e.Args)-1].Facts
		for i := 1; i < len(e.Args); i += 2 {
			e.Facts = either(e.Facts, e.Args[i].Facts)
		}
		e.Facts.Unique, e.Facts.Dictionary = false, false
	case expr.Coalesce:
		anyOperand(e)
	case expr.Cast, expr.TryCast:
		converts := cast(e)
		e.Safe = e.Safe || converts
		e.Facts.NotNull = allPresent && (converts || e.Op == expr.Cast && !e.Type.IsNested())
	case expr.Call:
		e.Facts.NotNull = allPresent && e.Func.Has(function.Total) || e.Func.Has(function.NeverNull)
		e.Safe = !e.Func.IsComparison() && call(e) || e.Safe
	}
	if e.Type.IsFloat() && avoidsNegativeZero(e) {
		e.Facts.NoNegativeZero = true
	}
}

// avoidsNegativeZero reports the float operations that cannot give -0.0. A product, a quotient and a
// cast to FLOAT can, when a negative result underflows.
func avoidsNegativeZero(e *expr.Expr) bool {
	if e.Op == expr.Cast || e.Op == expr.TryCast {
		from := e.Args[0]
		return from.Type.IsExact() || from.Type.ID == types.FloatID && from.Facts.NoNegativeZero
	}
	switch e.Func {
	case function.Add:
		return e.Args[0].Facts.NoNegativeZero || e.Args[1].Facts.NoNegativeZero
	case function.Subtract, function.Sqrt, function.Floor:
		return e.Args[0].Facts.NoNegativeZero
	}
	return e.Func.Has(function.NoNegativeZero)
}

func estimateDistinct(e *expr.Expr) {
	if e.Op != expr.Case && e.Op != expr.Coalesce {
		e.Facts.Distinct = 1
		for _, arg := range e.Args {
			e.Facts.Distinct = min(mostRows, e.Facts.Distinct*arg.Facts.Distinct)
		}
	}
	if e.Type.ID == types.BooleanID {
		e.Facts.Distinct = 2
	} else if e.Is(function.Strftime) {
		estimateFormatted(e)
	} else if e.Is(function.Substring) && len(e.Args) == 3 || e.Is(function.Left) || e.Is(function.Right) {
		if length := e.Args[len(e.Args)-1].Facts; length.Bounded && zero.Less(length.Min) {
			const valuesPerCharacter = 8
			most := min(mostRows, math.Pow(valuesPerCharacter, length.Max.Float64()))
			e.Facts.Distinct = min(most, cmp.Or(e.Facts.Distinct, most))
		}
	}
	capDistinct(&e.Facts, mostRows)
}

// anyOperand describes an operation that picks one of its operands that is not NULL.
func anyOperand(e *expr.Expr) {
	e.Facts = either(e.Args[0].Facts, e.Args[0].Facts)
	for _, arg := range e.Args[1:] {
		e.Facts = either(e.Facts, arg.Facts)
	}
	e.Facts.NotNull = slices.ContainsFunc(e.Args, func(arg *expr.Expr) bool { return arg.Facts.NotNull })
}

// cast bounds a conversion, and reports whether it always succeeds.
func cast(e *expr.Expr) bool {
	from, to := e.Args[0].Type, e.Type
	if !from.Physical().IsInteger() || !to.Physical().IsInteger() {
		return false
	}
	r := rangeOf(e.Args[0])
	switch {
	case (from.IsExact() || from.ID == types.BooleanID) && to.IsExact():
		if to.Scale < from.Scale {
			return setRange(&e.Facts, to, divideRounding(r, int128.Pow10(int(from.Scale-to.Scale))))
		}
		factor := int128.Pow10(int(to.Scale - from.Scale))
		scaled, fits := corners(r, interval{factor, factor}, int128.Int.MulChecked)
		return fits && setRange(&e.Facts, to, scaled)
	case !from.IsTemporal() || !to.IsTemporal():
		return false
	case to.IsTime():
		return true
	case to.TicksPerDay() < from.TicksPerDay():
		return setRange(&e.Facts, to, divideRounding(r, int128.From(from.TicksPerDay()/to.TicksPerDay())))
	}
	factor := int128.From(to.TicksPerDay() / from.TicksPerDay())
	scaled := interval{r.low.Mul(factor), r.high.Mul(factor)}
	return (from.ID != types.DateID || r.within(ordinaryDates)) && setRange(&e.Facts, to, scaled)
}

// divideRounding is a range that holds each value of r over a divisor of 2 or more, however the quotient is rounded.
func divideRounding(r interval, divisor int128.Int) interval {
	low, below := r.low.QuoRem(divisor)
	high, above := r.high.QuoRem(divisor)
	if below.Less(zero) {
		low = low.Sub(one)
	}
	if zero.Less(above) {
		high = high.Add(one)
	}
	return interval{low, high}
}

func hasValidPattern(e *expr.Expr) bool {
	program := pattern.Compile(e)
	return program != nil && !program.Fails()
}

// call bounds a function's result, and reports whether it cannot fail.
func call(e *expr.Expr) (safe bool) {
	switch {
	case e.Func == function.Least || e.Func == function.Greatest:
		anyOperand(e)
		return true
	case e.Func == function.Substring:
		positions := between(-math.MaxInt32, math.MaxInt32)
		return !slices.ContainsFunc(e.Args[1:], func(arg *expr.Expr) bool { return !rangeOf(arg).within(positions) })
	case hasValidPattern(e):
		return true
	case e.Func.Min < e.Func.Max && (len(e.Args) == 0 || e.Args[0].Type.ID != types.IntervalID):
		return setRange(&e.Facts, e.Type, between(e.Func.Min, e.Func.Max)) && !e.Checked()
	case len(e.Args) == 0 || !e.Type.Physical().IsInteger() || !e.Args[0].Type.Physical().IsInteger():
		return false
	}
	result, known := resultRange(e)
	whole := known && setRange(&e.Facts, e.Type, result)
	if e.Func == function.Quotient || e.Func == function.Modulo {
		divisor := rangeOf(e.Args[1])
		defined := !divisor.holds(0) && !divisor.holds(-1)
		e.Facts.NotNull = defined && !slices.ContainsFunc(e.Args, nullable)
		return defined
	}
	return whole
}

// resultRange is the range of a function of stored integers, if it is known.
func resultRange(e *expr.Expr) (interval, bool) {
	a := rangeOf(e.Args[0])
	switch e.Func {
	case function.Year, function.ISOYear:
		first, _, _ := civil.Split(a.low.Int64())
		last, _, _ := civil.Split(a.high.Int64())
		if e.Func == function.ISOYear {
			first, last = first-1, last+1
		}
		return between(first, last), true
	case function.AddDays:
		sums, _ := corners(a, rangeOf(e.Args[1]), int128.Int.AddChecked)
		return sums, a.within(ordinaryDates) && sums.within(ordinaryDates)
	case function.AddInterval:
		if step := e.Args[1]; e.Type.ID == types.TimestampID && step.Op == expr.Constant {
			const longestMonth = 31
			v := step.Value.Interval
			days := int128.From(int64(v.Months) * longestMonth).Abs().Add(int128.From(int64(v.Days)).Abs())
			reach := days.Mul(int128.From(types.MicrosPerDay)).Add(int128.From(v.Micros).Abs())
			sums := interval{a.low.Sub(reach), a.high.Add(reach)}
			return sums, sums.within(ordinaryTimestamps)
		}
	}
	return arithmetic(e)
}

// arithmetic is the range of the results that do not overflow 128 bits, if it is known.
func arithmetic(e *expr.Expr) (interval, bool) {
	a := rangeOf(e.Args[0])
	switch e.Func {
	case function.Relabel:
		return a, true
	case function.Negate:
		return corners(between(0, 0), a, int128.Int.SubChecked)
	case function.Abs:
		return interval{zero, int128.Greater(a.low.Abs(), a.high.Abs())}, a.low != int128.Min
	case function.Floor, function.Ceil, function.Trunc:
		if dropped := e.Args[0].Type.Scale - e.Type.Scale; dropped > 0 {
			return divideRounding(a, int128.Pow10(int(dropped))), true
		}
	}
	if len(e.Args) != 2 || !e.Args[1].Type.Physical().IsInteger() {
		return interval{}, false
	}
	b := rangeOf(e.Args[1])
	switch e.Func {
	case function.Add:
		return corners(a, b, int128.Int.AddChecked)
	case function.Subtract:
		return corners(a, b, int128.Int.SubChecked)
	case function.Multiply:
		return corners(a, b, int128.Int.MulChecked)
	case function.Quotient:
		if zero.Less(b.low) {
			return corners(a, b, func(a, b int128.Int) (int128.Int, bool) {
				quotient, _ := a.QuoRem(b)
				return quotient, true
			})
		}
		return a.with(a.low.Neg()).with(a.high.Neg()), a.low != int128.Min
	case function.Modulo:
		largest := int128.Greater(one, int128.Greater(b.low.Abs(), b.high.Abs())).Sub(one)
		a = a.with(zero)
		return interval{int128.Greater(a.low, largest.Neg()), int128.Lesser(a.high, largest)}, b.low != int128.Min
	case function.ShiftRight:
		return a.with(zero), true
	case function.BitAnd:
		if a.low.Less(zero) || !b.low.Less(zero) && b.high.Less(a.high) {
			a = b
		}
		return interval{zero, a.high}, !a.low.Less(zero)
	case function.BitOr, function.Xor:
		if a.low.Less(zero) || b.low.Less(zero) {
			return interval{}, false
		}
		return interval{zero, one.Shl(uint(int128.Greater(a.high, b.high).BitLen())).Sub(one)}, true
	}
	return interval{}, false
}

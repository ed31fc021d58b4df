package scalar

import (
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

func operators() []*definition {
	return []*definition{
		define("+ add date_add", "Adds numbers or intervals, moves a date or time, or joins lists").
			on("number", unchanged).
			on("number number", arithmetic(function.Add)).
			on("interval interval", calls(function.Add, types.Interval)).
			on("date integer", calls(function.AddDays, types.Date)).
			on("integer date", swapped(calls(function.AddDays, types.Date))).
			on("timestamp interval | timestamptz interval | time interval", addInterval).
			on("interval timestamp | interval timestamptz | interval time", swapped(addInterval)).
			on("timestamp_ns interval | timestamptz_ns interval | time_ns interval", addIntervalToNanos).
			on("interval timestamp_ns | interval timestamptz_ns | interval time_ns", swapped(addIntervalToNanos)).
			on("date time | date time_ns", dateAtTime).
			on("time date | time_ns date", swapped(dateAtTime)).
			on("list list", listConcat),
		define("- subtract", "Negates, subtracts, moves a date or time back, or measures the time between two").
			on("number | interval", keepingType(function.Negate)).
			on("number number", arithmetic(function.Subtract)).
			on("interval interval", calls(function.Subtract, types.Interval)).
			on("date date", func(b *Builder, a operands) *expr.Expr { return b.Call("-", b.days(a[0]), b.days(a[1])) }).
			on("timestamp timestamp", calls(function.TimeBetween, types.Interval)).
			on("timestamptz timestamptz", instantsApart).
			on("date integer | timestamp interval | timestamptz interval | time interval | timestamp_ns interval | timestamptz_ns interval | time_ns interval",
				func(b *Builder, a operands) *expr.Expr { return b.Call("+", a[0], b.Call("-", a[1])) }),
		define("* multiply", "Multiplies numbers, or an interval by a number").
			on("number number", multiply).
			on("interval bigint", calls(function.MultiplyInterval, types.Interval)).
			on("bigint interval", swapped(calls(function.MultiplyInterval, types.Interval))).
			on("interval double", scaleInterval("*")).
			on("double interval", swapped(scaleInterval("*"))),
		define("/", "Divides; integers and decimals give a DOUBLE").
			on("number number", divide).
			on("interval bigint", calls(function.DivideInterval, types.Interval)).
			on("interval double", scaleInterval("/")),
		define("// divide", "Divides integers, rounding towards zero").on("number number", quotient),
		define("% mod", "The remainder, with the sign of the dividend").on("number number", modulo),
		define("&", "Bitwise AND").on("integral integral", arithmetic(function.BitAnd)),
		define("|", "Bitwise OR").on("integral integral", arithmetic(function.BitOr)),
		define("xor", "Bitwise exclusive OR").on("integral integral", arithmetic(function.Xor)),
		define("<<", "Shifts bits left").on("integral integral", arithmetic(function.ShiftLeft)),
		define(">>", "Shifts bits right").on("integral integral", arithmetic(function.ShiftRight)),
		define("~", "Bitwise NOT").on("integral", func(b *Builder, a operands) *expr.Expr {
			least, greatest := a[0].Type.Limits()
			return b.Call("xor", a[0], expr.Const(value.Value{Type: a[0].Type, Int: least.Add(greatest)})) // every bit
		}),
		define("||", "Joins texts, blobs or lists; NULL if either is").on("any any", concatenate),
	}
}

func keepingType(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr { return b.Core(f, a[0].Type, a...) }
}

// arithmetic applies a core function to two numbers of their common type. A decimal sum gets one
// more digit for the carry.
func arithmetic(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		common, _ := coerce.Unify(a...)
		if common.ID == types.DecimalID {
			whole, scale := coerce.Digits(a[0].Type, a[1].Type)
			common = types.Decimal(min(whole+scale+1, types.MaxPrecision), scale)
		}
		return b.Core(f, common, b.Cast(a[0], common), b.Cast(a[1], common))
	}
}

func multiply(b *Builder, a operands) *expr.Expr {
	if common, _ := coerce.Unify(a...); common.ID != types.DecimalID {
		return arithmetic(function.Multiply)(b, a)
	}
	x, y := coerce.AsDecimal(a[0].Type), coerce.AsDecimal(a[1].Type)
	scale := int(x.Scale + y.Scale)
	if scale > types.MaxPrecision {
		return b.FailHint("Cast an operand to DOUBLE or to a smaller scale.", sqlerr.Type,
			"the product of %s and %s needs more than %d decimal places", x, y, types.MaxPrecision)
	}
	product := types.Decimal(min(int(x.Precision+y.Precision), types.MaxPrecision), scale)
	return b.Core(function.Multiply, product, b.Cast(a[0], x), b.Cast(a[1], y))
}

func divide(b *Builder, a operands) *expr.Expr {
	common, _ := coerce.Unify(a...)
	if !common.IsFloat() {
		common = types.Double
	}
	return b.Core(function.Divide, common, coerce.All(a, common)...)
}

func quotient(b *Builder, a operands) *expr.Expr {
	if common, _ := coerce.Unify(a...); common.IsInteger() {
		return arithmetic(function.Quotient)(b, a)
	}
	result := divide(b, a)
	byZero := build.And(b.Compare(function.Equal, b.Call("abs", a[1]), build.Integer(0)), build.NotNull(a[0]))
	return build.Case(byZero, b.Raise(result.Type, "division by zero"), result)
}

func modulo(b *Builder, a operands) *expr.Expr {
	common, _ := coerce.Unify(a...)
	if common.ID == types.DecimalID {
		if whole, scale := coerce.Digits(a[0].Type, a[1].Type); whole+scale > types.MaxPrecision {
			common = types.Double
		}
	}
	return b.Core(function.Modulo, common, coerce.All(a, common)...)
}

func concatenate(b *Builder, a operands) *expr.Expr {
	x, y := a[0].Type, a[1].Type
	switch {
	case x.ID == types.NullID || y.ID == types.NullID:
		return build.Null(types.Null)
	case x.ID == types.ListID || y.ID == types.ListID:
		left, present := a[0], build.NotNull(coerce.Settled(a[0]))
		// In a || b || c, the left operand is the CASE made here for a || b. Its test and its value are reused apart,
		// since using it whole in both would double the expression at each ||.
		if left.Op == expr.Case && len(left.Args) == 3 && left.Args[1].Is(function.ListConcat) && left.Args[2].Op == expr.Constant && left.Args[2].Value.Null {
			left, present = left.Args[1], left.Args[0]
		}
		return build.When(build.And(present, build.NotNull(coerce.Settled(a[1]))), b.Call("list_concat", left, a[1]))
	case x.ID == types.BlobID && y.ID == types.BlobID:
		return b.Core(function.Concatenate, x, a...)
	}
	return b.Core(function.Concatenate, types.Varchar, b.texts(a)...)
}

func generalFunctions() []*definition {
	extreme := func(f *function.Function) lowering {
		return func(b *Builder, a operands) *expr.Expr {
			if a = b.Unify(f.Name, a...); len(a) == 1 || a[0].Type.ID == types.NullID {
				return a[0]
			}
			return b.Core(f, coerce.Settle(a[0].Type), build.Each(a, b.Ranked)...)
		}
	}
	return []*definition{
		define("coalesce", "The first argument that is not NULL").on("any...", coalesce),
		define("ifnull", "The first argument, or the second if that is NULL").on("any any", coalesce),
		define("nullif", "NULL if the arguments are equal, or else the first").on("any any", func(b *Builder, a operands) *expr.Expr {
			return b.Case(b.Compare(function.Equal, a[0], a[1]), build.Null(types.Null), a[0])
		}),
		define("if", "The second argument if the first is true, or else the third").on("any any any", func(b *Builder, a operands) *expr.Expr {
			return b.Case(b.Cast(a[0], types.Boolean), a[1], a[2])
		}),
		define("least", "The least argument, ignoring NULLs").on("any...", extreme(function.Least)),
		define("greatest", "The greatest argument, ignoring NULLs").on("any...", extreme(function.Greatest)),
		define("typeof", "The name of the argument's type").on("any", func(_ *Builder, a operands) *expr.Expr {
			return build.Text(strings.ReplaceAll(a[0].Type.String(), "NULL", `"NULL"`))
		}),
		define("error", "Fails with that message").on("varchar", calls(function.Error, types.Integer)),
	}
}

func coalesce(b *Builder, a operands) *expr.Expr {
	if a = b.Unify("COALESCE", a...); a[0].Type.ID == types.NullID {
		return a[0]
	}
	return build.Coalesce(build.Each(a, coerce.Settled)...)
}

package codegen

import (
	"maps"
	"slices"

	"github.com/gsql/gsql/exec/gpu/internal/abi"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

// ReadySources lists the translation units of the ready tier: the fixed ones in kernels/, and the general kernel of
// every operation on every type. A query that needed another would compile it, and wait.
func ReadySources() []string {
	general := map[string]bool{}
	add := func(e *expr.Expr) {
		if capability.HostOnly(e) || capability.Builds(e) {
			return
		}
		if k, err := newGeneralKernel(Env{}, e, operands{views: make([]abi.ColumnView, viewedOperands(e))}); err == nil {
			general[k.Source(rowThreads)] = true
		}
	}
	eachOperation(add)
	return append(slices.Clone(abi.Units), slices.Sorted(maps.Keys(general))...)
}

// sampleTypes has each scalar type, and decimals on both sides of each size at which a form could change.
func sampleTypes() (samples []types.Type) {
	for id := range 256 {
		if t := (types.Type{ID: types.ID(id)}); t.Known() && !t.IsNested() && t.ID != types.DecimalID {
			samples = append(samples, t)
		}
	}
	for _, precision := range []int{1, 9, 15, 18, 19, 20, 38} {
		for _, scale := range slices.Compact([]int{0, 1, min(10, precision), precision}) {
			samples = append(samples, types.Decimal(precision, scale))
		}
	}
	return samples
}

// eachOperation visits what a Stepper may launch.
func eachOperation(visit func(e *expr.Expr)) {
	node := func(op expr.Op, f *function.Function, result types.Type, args ...types.Type) {
		e := &expr.Expr{Op: op, Func: f, Type: result}
		for _, arg := range args {
			e.Args = append(e.Args, expr.Ref(0, arg))
		}
		visit(e)
	}
	call := func(result types.Type, args []types.Type, fs ...*function.Function) {
		for _, f := range fs {
			node(expr.Call, f, result, args...)
		}
	}
	for _, f := range function.All() {
		for _, signature := range f.Signatures {
			if signature.Variadic {
				signature.Args = slices.Repeat(signature.Args, 2)
			}
			call(signature.Result, signature.Args, f)
		}
	}
	list := types.List(types.Integer)
	call(types.Boolean, []types.Type{list}, function.IsNull)
	call(types.BigInt, []types.Type{list}, function.ListLength)
	call(types.Integer, []types.Type{list, types.BigInt}, function.ListExtract)
	call(types.Boolean, []types.Type{types.Varchar}, function.Error)
	node(expr.And, nil, types.Boolean, types.Boolean, types.Boolean)
	node(expr.Or, nil, types.Boolean, types.Boolean, types.Boolean)

	samples := sampleTypes()
	eachZoned(samples, visit)
	eachRegex(visit)
	eachPath(visit)
	for _, t := range samples {
		one, two := []types.Type{t}, []types.Type{t, t}
		node(expr.Case, nil, t, types.Boolean, t, t)
		node(expr.Coalesce, nil, t, t, t)
		call(types.Boolean, one, function.IsNull)
		call(types.Boolean, two, function.Equal, function.NotEqual, function.Less, function.LessEqual, function.Greater, function.GreaterEqual, function.Same)
		call(t, two, function.Least, function.Greatest)
		eachSearch(t, visit)
		call(types.Boolean, []types.Type{types.List(t), t}, function.ListContains)
		call(types.BigInt, []types.Type{types.List(t), t}, function.ListPosition)
		if t.IsNumeric() || t.ID == types.IntervalID {
			call(t, two, function.Add, function.Subtract)
			call(t, one, function.Negate)
		}
		if t.IsNumeric() {
			call(t, two, function.Multiply, function.Modulo)
			call(t, one, function.Abs)
			call(types.TinyInt, one, function.Sign)
		}
		if t.IsFloat() {
			call(t, two, function.Divide)
			call(t, one, function.EqualZeros, function.Floor, function.Ceil, function.Trunc)
		}
		if t.IsInteger() {
			call(t, two, function.Quotient, function.BitAnd, function.BitOr, function.Xor, function.ShiftLeft, function.ShiftRight)
		}
		for _, to := range samples {
			if t.ID != types.NullID && to.ID != types.NullID {
				node(expr.Cast, nil, to, t)
				node(expr.TryCast, nil, to, t)
			}
			if t.Physical().IsInteger() && to.Physical().IsInteger() {
				call(to, one, function.Relabel)
			}
			if t.ID == types.DecimalID && to.ID == types.DecimalID {
				call(to, two, function.Multiply)
				call(types.Decimal(38, 0), []types.Type{t, to}, function.Multiply)
				if to.Scale <= t.Scale {
					call(to, one, function.Floor, function.Ceil, function.Trunc)
				}
			}
		}
	}
}

// eachZoned visits the functions of time zones, with a constant zone and with one for each row.
func eachZoned(samples []types.Type, visit func(e *expr.Expr)) {
	converted := slices.DeleteFunc(slices.Clone(samples), func(t types.Type) bool { return !t.IsTimestamp() && t.ID != types.VarcharID })
	for _, zone := range []*expr.Expr{expr.Const(value.Varchar("UTC")), expr.Ref(0, types.Varchar)} {
		visit(expr.Apply(function.AddInZone, types.TimestampTZ, expr.Ref(0, types.TimestampTZ), expr.Ref(0, types.Interval), zone))
		for _, from := range converted {
			if from.IsZoned() {
				visit(expr.Apply(function.Strftime, types.Varchar, expr.Ref(0, from), expr.Ref(0, types.Varchar), zone))
			}
			for _, to := range converted {
				if from.IsZoned() != to.IsZoned() {
					visit(expr.Apply(function.InZone, to, expr.Ref(0, from), zone))
				}
			}
		}
	}
}

// eachSearch visits IN, with choices that are close together, and with ones that are far apart.
func eachSearch(t types.Type, visit func(e *expr.Expr)) {
	low, high := value.Value{Type: t}, value.Value{Type: t}
	if t.Physical().IsInteger() {
		_, high.Int = t.Limits()
	}
	for _, last := range []value.Value{low, high} {
		visit(&expr.Expr{Op: expr.In, Type: types.Boolean, Args: []*expr.Expr{expr.Ref(0, t), expr.Const(low), expr.Const(last)}})
	}
}

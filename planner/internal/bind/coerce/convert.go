package coerce

import (
	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

// Castable reports whether CAST can convert between two types.
func Castable(from, to types.Type) bool {
	number := func(t types.Type) bool { return t.IsNumeric() || t.ID == types.BooleanID }
	switch {
	case from.ID == types.NullID, from.ID == types.VarcharID, to.ID == types.VarcharID:
		return true
	case from.ID == types.ListID && to.ID == types.ListID:
		return Castable(from.Element(), to.Element()) && aligned(from, to)
	case from.ID == types.StructID && to.ID == types.StructID:
		matched := false
		for i, field := range to.Fields {
			if source := sourceField(from, to, i); source >= 0 {
				matched = true
				if !Castable(from.Fields[source].Type, field.Type) {
					return false
				}
			}
		}
		return matched
	case to.IsTime():
		return from.IsTime() || from.IsTimestamp()
	}
	return from.ID == to.ID || number(from) && number(to) || from.IsMoment() && to.IsMoment()
}

// sourceField is the field of one struct that fills a field of another, or -1.
func sourceField(from, to types.Type, index int) int {
	switch {
	case !isRow(from) && !isRow(to):
		return counterpart(from, to, index)
	case len(from.Fields) == len(to.Fields):
		return index
	}
	return -1
}

// aligned reports whether the structs within two types match by position, as executors cast them.
func aligned(from, to types.Type) bool {
	if from.ID != to.ID {
		return true
	}
	for i, field := range to.Fields {
		if len(from.Fields) != len(to.Fields) || sourceField(from, to, i) != i || !aligned(from.Fields[i].Type, field.Type) {
			return false
		}
	}
	return true
}

// To converts an expression to a type that it is Castable to.
func To(e *expr.Expr, to types.Type) *expr.Expr { return convert(e, to, expr.Cast) }

// Try is To, but gives NULL for a value that does not convert.
func Try(e *expr.Expr, to types.Type) *expr.Expr { return convert(e, to, expr.TryCast) }

// All converts each expression.
func All(exprs []*expr.Expr, to types.Type) []*expr.Expr {
	return build.Each(exprs, func(e *expr.Expr) *expr.Expr { return To(e, to) })
}

func convert(e *expr.Expr, to types.Type, op expr.Op) *expr.Expr {
	from := e.Type
	switch {
	case from.Equal(to):
		return Fixed(e)
	case from.ID == types.NullID, e.Op == expr.Constant && e.Value.Null:
		return build.Null(to)
	case e.Op == expr.Constant && from.ID == types.VarcharID && !to.IsNested():
		if parsed := text.TryParse(e.Value.Str, to); !parsed.Null {
			return expr.Const(parsed)
		}
	case e.Op == expr.Constant && from.IsExact():
		if converted, ok := exactly(e.Value, to); ok {
			return expr.Const(converted)
		}
	case from.IsTimestamp() && to.IsTimestamp() && from.IsNanos() == to.IsNanos():
		return build.Relabel(e, to)
	case e.Is(function.ListValue) && to.ID == types.ListID:
		items := build.Each(e.Args, func(item *expr.Expr) *expr.Expr { return convert(item, to.Element(), op) })
		return expr.Apply(function.ListValue, to, items...)
	case from.ID == types.StructID && to.ID == types.StructID && (e.Is(function.StructPack) || !aligned(from, to)):
		return repack(e, to, op)
	}
	if !Settle(from).Equal(to) {
		e = Settled(e)
	}
	return &expr.Expr{Op: op, Type: Settle(to), Args: []*expr.Expr{e}, Pos: e.Pos}
}

func repack(e *expr.Expr, to types.Type, op expr.Op) *expr.Expr {
	fields := make([]*expr.Expr, len(to.Fields))
	for i, field := range to.Fields {
		switch source := sourceField(e.Type, to, i); {
		case source < 0:
			fields[i] = build.Null(field.Type)
		case e.Is(function.StructPack):
			fields[i] = convert(e.Args[source], field.Type, op)
		default:
			fields[i] = convert(build.Field(e, source), field.Type, op)
		}
	}
	packed := expr.Apply(function.StructPack, to, fields...)
	if e.Is(function.StructPack) {
		return packed
	}
	return build.When(build.NotNull(e), packed)
}

// exactly converts between integers and decimals, if nothing is lost.
func exactly(v value.Value, to types.Type) (value.Value, bool) {
	if !to.IsInteger() && to.ID != types.DecimalID || to.Scale < v.Type.Scale {
		return v, false
	}
	scaled, fits := v.Int.MulChecked(int128.Pow10(int(to.Scale - v.Type.Scale)))
	least, greatest := to.Limits()
	return value.Value{Type: to, Int: scaled}, fits && !scaled.Less(least) && !greatest.Less(scaled)
}

// Settle replaces each Null within a type, which is the type of a bare NULL, by INTEGER.
func Settle(t types.Type) types.Type {
	if t.ID == types.NullID {
		return types.Integer
	}
	t.Fields = build.Each(t.Fields, func(field types.Field) types.Field {
		return types.Field{Name: field.Name, Type: Settle(field.Type)}
	})
	return t
}

// Settled is e with a type that an executor can hold.
func Settled(e *expr.Expr) *expr.Expr {
	if e.Type.ID != types.NullID && !e.Type.IsNested() {
		return Fixed(e)
	}
	return To(e, Settle(e.Type))
}

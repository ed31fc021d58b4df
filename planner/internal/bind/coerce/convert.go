package coerce

import (
	"slices"

	"github.com/gsql/gsql/internal/data/int128"
	"github.com/gsql/gsql/internal/data/text"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/data/zone"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

// Castable reports whether CAST can convert between two types.
func Castable(from, to types.Type) bool {
	number := func(t types.Type) bool { return t.IsNumeric() || t.ID == types.BooleanID }
	switch {
	case from.ID == types.NullID, from.IsText(), to.IsText(), from.ID == types.EnumID:
		return true
	case from.ID == types.UUIDID && to.ID == types.BlobID, from.ID == types.BlobID && to.ID == types.UUIDID:
		return true
	case from.ID == to.ID && to.Physical() == types.Items:
		return Castable(from.Element(), to.Element())
	case from.ID == types.StructID && to.ID == types.MapID:
		return !isRow(from) && !slices.ContainsFunc(from.Fields, func(field types.Field) bool { return !Castable(field.Type, to.Value()) })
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

// aligned reports whether the structs within two types match by position, as executors cast them, and no part takes two steps.
func aligned(from, to types.Type) bool {
	if _, found := stepTowards(from, to); found {
		return false
	}
	if from.ID != to.ID {
		return from.ID != types.StructID || to.ID != types.MapID
	}
	for i, field := range to.Fields {
		if len(from.Fields) != len(to.Fields) || sourceField(from, to, i) != i || !aligned(from.Fields[i].Type, field.Type) {
			return false
		}
	}
	return true
}

// To converts an expression to a type that it is Castable to. Its time zone is UTC.
func To(e *expr.Expr, to types.Type) *expr.Expr { return In(nil, e, to, expr.Cast) }

// In is To in a time zone, as a Cast or a TryCast.
func In(z *zone.Zone, e *expr.Expr, to types.Type, op expr.Op) *expr.Expr {
	if isLiteral(e) && e.Type.HoldsZoned() && to.Innermost().IsTemporal() {
		z = nil // an argument from Go is stored as a date or a timestamp in UTC, which is how it comes back
	}
	return convert(e, to, casting{op, z})
}

// casting is how to convert.
type casting struct {
	expr.Op
	zone *zone.Zone
}

// All converts each expression.
func All(exprs []*expr.Expr, to types.Type) []*expr.Expr {
	return build.Each(exprs, func(e *expr.Expr) *expr.Expr { return To(e, to) })
}

func convert(e *expr.Expr, to types.Type, op casting) *expr.Expr {
	from := e.Type
	between, takesTwoSteps := stepTowards(from, to)
	switch {
	case from.Equal(to):
		return Fixed(e)
	case from.ID == types.NullID, e.Op == expr.Constant && e.Value.Null:
		return build.Null(to)
	case e.Op == expr.Constant && from.ID == types.VarcharID && !to.IsNested():
		if parsed := text.TryParse(e.Value.Str, to.ShownIn(op.zone)); !parsed.Null {
			parsed.Type = to
			return expr.Const(parsed)
		}
	case e.Op == expr.Constant && from.IsExact():
		if converted, ok := exactly(e.Value, to); ok {
			return expr.Const(converted)
		}
	case to.DroppedDigits() > 0:
		return rounded(convert(e, between, op), to, op)
	case takesTwoSteps:
		return convert(convert(e, between, op), to, op)
	case from.IsTimestamp() && to.IsTimestamp() && from.IsNanos() == to.IsNanos() && op.zone == nil:
		return build.Relabel(e, to)
	case e.Is(function.MapFromEntries) && to.ID == types.MapID && op.Op == expr.Cast:
		return expr.Apply(function.MapFromEntries, to, convert(e.Args[0], types.List(to.Element()), op))
	case e.Is(function.ListValue) && to.ID == types.ListID && (to.Length == 0 || int(to.Length) == len(e.Args)):
		items := build.Each(e.Args, func(item *expr.Expr) *expr.Expr { return convert(item, to.Element(), op) })
		return expr.Apply(function.ListValue, to, items...)
	case from.ID == types.StructID && to.ID == types.StructID && (e.Is(function.StructPack) || !aligned(from, to)):
		return repack(e, to, op)
	case from.ID == types.StructID && to.ID == types.MapID:
		return structToMap(e, to, op)
	case !aligned(from, to):
		return convertEach(Settled(e), Settle(to), op)
	}
	if !Settle(from).Equal(to) {
		e = Settled(e)
	}
	if op.zone != nil && needsZone(e.Type, to) {
		return convertInZone(e, Settle(to), op)
	}
	return &expr.Expr{Op: op.Op, Type: Settle(to), Args: []*expr.Expr{e}, Pos: e.Pos}
}

// stepTowards is the type by way of which a cast goes, if executors cannot make it at once.
func stepTowards(from, to types.Type) (between types.Type, found bool) {
	switch {
	case to.DroppedDigits() > 0:
		return types.Timestamp, !from.Equal(to) && from.ID != types.NullID
	case from.ID == types.EnumID:
		return types.Varchar, !to.IsText() && !from.Equal(to)
	}
	return to, false
}

// rounded drops a timestamp's last digits as a DECIMAL's are dropped.
func rounded(timestamp *expr.Expr, to types.Type, op casting) *expr.Expr {
	fine, whole := types.Decimal(types.MaxPrecision, to.DroppedDigits()), types.Decimal(types.MaxPrecision, 0)
	micros := build.Relabel(To(To(build.Relabel(timestamp, fine), whole), fine), types.HugeInt)
	return build.Relabel(convert(micros, types.BigInt, op), to)
}

func repack(e *expr.Expr, to types.Type, op casting) *expr.Expr {
	fields := make([]*expr.Expr, len(to.Fields))
	for i, field := range to.Fields {
		if source := sourceField(e.Type, to, i); source < 0 {
			fields[i] = build.Null(field.Type)
		} else {
			fields[i] = convert(Field(e, source), field.Type, op)
		}
	}
	packed := expr.Apply(function.StructPack, to, fields...)
	if e.Is(function.StructPack) {
		return packed
	}
	return build.When(build.NotNull(e), packed)
}

// Field is a struct's field. That of a struct that is written out may still be a literal, or a bare NULL.
func Field(record *expr.Expr, index int) *expr.Expr {
	if record.Is(function.StructPack) {
		return record.Args[index]
	}
	return build.Field(Settled(record), index)
}

// convertEach converts a list's elements or a map's entries one by one, where an executor's cast would pair the wrong fields.
func convertEach(e *expr.Expr, to types.Type, op casting) *expr.Expr {
	if to.ID == types.MapID {
		e = expr.Apply(function.Retype, types.List(e.Type.Element()), e)
	}
	e = build.Transform(e, func(element, _ *expr.Expr) *expr.Expr { return convert(element, to.Element(), op) })
	if to.ID == types.MapID {
		return expr.Apply(function.MapFromEntries, to, e)
	}
	return convert(e, to, op)
}

func structToMap(e *expr.Expr, to types.Type, op casting) *expr.Expr {
	to = Settle(to)
	entries := expr.Apply(function.ListValue, types.List(to.Element()))
	for i, field := range e.Type.Fields {
		entries.Args = append(entries.Args, expr.Apply(function.StructPack, to.Element(), convert(build.Text(field.Name), to.Key(), op), convert(Field(e, i), to.Value(), op)))
	}
	return build.When(build.NotNull(Settled(e)), expr.Apply(function.MapFromEntries, to, entries))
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

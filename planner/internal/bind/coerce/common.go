// Package coerce decides which types mix and converts expressions between them.
//
// A literal adapts to the operands beside it: a string becomes any type, and an integer any integer
// type that holds it. A literal is a Constant with a position, since only the user writes those;
// the constants that the binder computes have none. A bare NULL has the type Null until something
// gives it another, and only constants, list_value, struct_pack and map_from_entries ever have Null in
// their type.
package coerce

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Literal is a constant that the user wrote at pos.
func Literal(v value.Value, pos sqlerr.Pos) *expr.Expr {
	e := expr.Const(v)
	e.Pos = max(pos, 1)
	return e
}

func isLiteral(e *expr.Expr) bool { return e.Op == expr.Constant && e.Pos != 0 }

// IsText reports a string literal.
func IsText(e *expr.Expr) bool { return isLiteral(e) && e.Type.ID == types.VarcharID }

// IsBytes reports an argument that was given as bytes, or as a list of them.
func IsBytes(e *expr.Expr) bool { return isLiteral(e) && e.Type.Innermost().ID == types.BlobID }

// Fits reports an integer literal that t, an integer or a decimal, can hold.
func Fits(e *expr.Expr, t types.Type) bool {
	if !isLiteral(e) || !e.Type.IsInteger() {
		return false
	}
	_, fits := exactly(e.Value, t)
	return fits
}

// Adapted is the type that e has beside microseconds. An argument such as Go's time.Now() drops its nanoseconds there,
// and so finds the row that it was stored in.
func Adapted(e *expr.Expr) types.Type {
	if isLiteral(e) {
		return e.Type.InMicros()
	}
	return e.Type
}

// Fixed is e, but no longer a literal that adapts.
func Fixed(e *expr.Expr) *expr.Expr {
	if isLiteral(e) {
		return expr.Const(e.Value)
	}
	return e
}

// ActsAsText reports the types that become their text beside a VARCHAR, and in a function that takes one.
func ActsAsText(t types.Type) bool { return t.ID == types.EnumID || t.ID == types.UUIDID }

// AsDecimal is the decimal type that holds an integer type or a BOOLEAN. A decimal stays as it is.
func AsDecimal(t types.Type) types.Type {
	if t.ID == types.DecimalID {
		return t
	}
	return types.Decimal(min(t.Digits(), types.MaxPrecision), 0)
}

// Digits are the most digits that two exact numbers have before and after the point.
func Digits(a, b types.Type) (whole, scale int) {
	a, b = AsDecimal(a), AsDecimal(b)
	return int(max(a.Precision-a.Scale, b.Precision-b.Scale)), int(max(a.Scale, b.Scale))
}

// Common is the type that holds values of both types, if there is one.
func Common(a, b types.Type) (types.Type, bool) {
	if a.ID > b.ID {
		a, b = b, a
	}
	switch {
	case a.ID == types.NullID || a.Equal(b), a.ID == types.BooleanID && b.IsNumeric():
		return b, true
	case a.IsTemporal() && b.IsTemporal():
		return types.CommonTemporal(a, b)
	case a.ID == types.JSONID || b.ID == types.JSONID:
		return types.JSON, true
	case a.IsInteger() && b.IsInteger():
		return types.CommonInteger(a, b), true
	case ActsAsText(b) && (a.ID == types.VarcharID || a.ID == types.EnumID):
		return types.Varchar, true
	case a.IsNumeric() && b.IsNumeric():
		return commonNumber(a, b), true
	case a.ID == b.ID && a.Physical() == types.Items:
		element, ok := Common(a.Element(), b.Element())
		if a.Fields = []types.Field{{Type: element}}; a.Length != b.Length {
			a.Length = 0
		}
		return a, ok
	case a.ID == types.StructID && b.ID == types.StructID:
		return commonStruct(a, b)
	}
	return a, false
}

// commonNumber takes its types in the order of their IDs.
func commonNumber(a, b types.Type) types.Type {
	switch {
	case b.ID != types.DecimalID:
		return b
	case a.IsFloat():
		return a
	}
	whole, scale := Digits(a, b)
	if a.ID == types.DecimalID {
		scale = min(scale, types.MaxPrecision-whole)
	}
	return types.Decimal(min(whole+scale, types.MaxPrecision), scale)
}

func commonStruct(a, b types.Type) (types.Type, bool) {
	if isRow(a) {
		a, b = b, a
	}
	if isRow(b) && len(a.Fields) != len(b.Fields) {
		return a, false
	}
	fields := slices.Clone(a.Fields)
	for i, field := range b.Fields {
		if !isRow(b) {
			i = counterpart(a, b, i)
		}
		if i < 0 {
			fields = append(fields, field)
			continue
		}
		var ok bool
		if fields[i].Type, ok = Common(fields[i].Type, field.Type); !ok {
			return a, false
		}
	}
	return types.Struct(fields...), true
}

// isRow reports a struct whose fields have no names, as (a, b) makes.
func isRow(t types.Type) bool { return len(t.Fields) > 0 && t.Fields[0].Name == "" }

// FieldIndex finds a struct's field by name, or returns -1. An exact match wins over one that ignores case, since
// the keys of a JSON object may differ only in case.
func FieldIndex(t types.Type, name string) int {
	if exact := slices.IndexFunc(t.Fields, func(field types.Field) bool { return field.Name == name }); exact >= 0 {
		return exact
	}
	return slices.IndexFunc(t.Fields, func(field types.Field) bool { return strings.EqualFold(field.Name, name) })
}

// counterpart finds the field of t that has the name of other's field at index, unless another field of other matches
// it better.
func counterpart(t, other types.Type, index int) int {
	name := other.Fields[index].Name
	found := FieldIndex(t, name)
	if found >= 0 && t.Fields[found].Name != name && FieldIndex(other, t.Fields[found].Name) != index {
		return -1
	}
	return found
}

// Unify finds the common type of expressions. If there is none, it returns the type so far and the
// expression that does not mix with it.
func Unify(exprs ...*expr.Expr) (common types.Type, misfit *expr.Expr) {
	for _, literals := range []bool{false, true} {
		settled := common
		for _, e := range exprs {
			if isLiteral(e) != literals || IsText(e) || settled.IsInteger() && Fits(e, settled) {
				continue
			}
			t := e.Type
			if settled.IsMoment() && !settled.IsNanos() {
				t = Adapted(e)
			}
			if literals && settled.IsMoment() && !settled.IsZoned() && t.IsZoned() {
				t = t.WithZone(false)
			}
			next, ok := Common(common, t)
			if !ok {
				return common, e
			}
			common = next
		}
	}
	switch {
	case !slices.ContainsFunc(exprs, IsText):
		return common, nil
	case common.ID == types.NullID, common.ID == types.EnumID:
		return types.Varchar, nil
	}
	return Settle(common), nil
}

// Forced is Unify for a column of a set operation, in which text also mixes with any scalar.
func Forced(exprs ...*expr.Expr) (common types.Type, misfit *expr.Expr) {
	if common, misfit = Unify(exprs...); misfit == nil {
		return common, nil
	}
	if slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Type.ID == types.VarcharID && !IsText(e) }) &&
		!slices.ContainsFunc(exprs, func(e *expr.Expr) bool { return e.Type.IsNested() }) {
		return types.Varchar, nil
	}
	common = types.Null
	for _, e := range exprs {
		next, ok := commonOrText(common, e.Type)
		if !ok {
			return common, e
		}
		common = next
	}
	return common, nil
}

func commonOrText(a, b types.Type) (types.Type, bool) {
	if common, ok := Common(a, b); ok {
		return common, true
	}
	if !a.IsNested() && !b.IsNested() {
		return types.Varchar, a.ID == types.VarcharID || b.ID == types.VarcharID
	}
	if a.ID != b.ID || len(a.Fields) != len(b.Fields) {
		return a, false
	}
	a.Fields, a.Length = slices.Clone(a.Fields), 0
	for i, field := range b.Fields {
		var ok bool
		if a.Fields[i].Type, ok = commonOrText(a.Fields[i].Type, field.Type); !ok || !strings.EqualFold(a.Fields[i].Name, field.Name) {
			return a, false
		}
	}
	return a, true
}

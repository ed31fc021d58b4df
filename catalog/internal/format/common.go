package format

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/plan"
)

// Common is the type for a column that has type a in one file and b in another. It keeps every digit and every field of
// both. If there is no such type it returns a, or VARCHAR for text files.
func Common(a, b types.Type, text bool) types.Type {
	switch {
	case a.Equal(b):
		return a
	case a.ID == types.ListID && b.ID == types.ListID:
		return types.List(Common(a.Element(), b.Element(), text))
	case a.ID == types.MapID && b.ID == types.MapID:
		return types.Map(Common(a.Key(), b.Key(), text), Common(a.Value(), b.Value(), text))
	case a.ID == types.StructID && b.ID == types.StructID:
		fields := slices.Clone(a.Fields)
		for _, field := range b.Fields {
			i := Counterpart(field.Name, b.Fields, a.Fields)
			if text && i >= 0 && fields[i].Name != field.Name { // JSON tells keys apart by their case
				i = -1
			}
			if i >= 0 {
				fields[i].Type = Common(fields[i].Type, field.Type, text)
			} else {
				fields = append(fields, field)
			}
		}
		return types.Struct(fields...)
	}
	common, found := commonScalar(a, b)
	switch {
	case text && (!found || a.ID == types.BooleanID && b.IsNumeric() || b.ID == types.BooleanID && a.IsNumeric()):
		return types.Varchar // which keeps the spelling
	case !found:
		return a
	}
	return common
}

// Counterpart finds the field among others that matches name, which is that of a field in own, or returns -1. Case is
// ignored, unless own has two names that differ only in case; those must match exactly.
func Counterpart(name string, own, others []types.Field) int {
	alike := func(f types.Field) bool { return strings.EqualFold(f.Name, name) }
	exact := slices.IndexFunc(others, func(f types.Field) bool { return f.Name == name })
	if exact >= 0 || slices.ContainsFunc(own, func(f types.Field) bool { return f.Name != name && alike(f) }) {
		return exact
	}
	return slices.IndexFunc(others, alike)
}

// Holds reports whether a column of type t can hold every value of other, which is a flat type.
func Holds(t, other types.Type) bool {
	common, found := commonScalar(t, other)
	return found && common.Equal(t)
}

func commonScalar(a, b types.Type) (_ types.Type, found bool) {
	if a.ID > b.ID { // so a is BOOLEAN, which counts as 0 or 1, or a number if b is one
		a, b = b, a
	}
	switch {
	case a.ID == types.NullID, a.Equal(b):
		return b, true
	case b.IsInteger():
		return types.CommonInteger(a, b), true
	case b.IsNumeric() && (a.IsFloat() || b.IsFloat()):
		return types.Double, true
	case b.ID == types.DecimalID:
		// Beyond 38 digits the greater scale is kept. A value that is then too large gives an error, whereas rounding
		// would be silent.
		scale := int(max(a.Scale, b.Scale))
		return types.Decimal(min(max(wholeDigits(a), wholeDigits(b))+scale, types.MaxPrecision), scale), true
	case a.IsTemporal() && b.IsTemporal():
		return types.CommonTemporal(a, b)
	case a.ID == types.VarcharID && b.ID == types.BlobID: // older writers do not mark text
		return b, true
	case (a.ID == types.VarcharID || b.ID == types.VarcharID) && !b.IsNested():
		return types.Varchar, true
	}
	return a, false
}

func wholeDigits(t types.Type) int {
	_, greatest := t.Limits()
	return len(greatest.String()) - int(t.Scale)
}

// Settled replaces the type Null, at any depth, by VARCHAR. It is for text files, where Null means that no value was
// seen.
func Settled(t types.Type) types.Type { return SettledAs(t, types.Varchar) }

// SettledAs replaces the type Null, at any depth, by unknown.
func SettledAs(t, unknown types.Type) types.Type {
	if t.ID == types.NullID || t.ID == types.StructID && len(t.Fields) == 0 {
		return unknown
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = SettledAs(t.Fields[i].Type, unknown)
	}
	return t
}

// Combine estimates a column's statistics from the unchecked statistics of its parts.
func Combine(parts []plan.Stats) plan.Stats {
	if len(parts) == 0 {
		return plan.Stats{}
	}
	total := parts[0]
	for _, part := range parts[1:] {
		total.Nulls += part.Nulls
		total.Bytes += part.Bytes
		if total.Distinct = max(total.Distinct, part.Distinct); part.Distinct == 0 || parts[0].Distinct == 0 {
			total.Distinct = 0
		}
		if total.HasRange = total.HasRange && part.HasRange; total.HasRange {
			total.Widen(&part)
		}
	}
	return total
}

package format

import (
	"slices"

	"github.com/gsql/gsql/internal/plan"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/value"
)

// Common is a type that holds a column which is a in one file and b in another. Text always has one.
func Common(a, b types.Type, text bool) (types.Type, bool) {
	if a.ID > b.ID {
		a, b = b, a
	}
	switch {
	case a.ID == types.NullID || a.Equal(b) || a.IsInteger() && b.IsInteger():
		return b, true
	case (a.IsInteger() || a.IsFloat()) && b.IsFloat():
		return types.Double, true
	case a.ID == types.DecimalID && b.ID == types.DecimalID && a.Scale == b.Scale:
		return types.Decimal(int(max(a.Precision, b.Precision)), int(a.Scale)), true
	case !text:
		return a, false
	case (a.ID == types.DateID || a.ID == types.TimestampID) && (b.ID == types.TimestampID || b.ID == types.TimestampTZID):
		return b, true
	case a.ID == types.ListID && b.ID == types.ListID:
		element, _ := Common(a.Element(), b.Element(), true)
		return types.List(element), true
	case a.ID == types.StructID && b.ID == types.StructID:
		fields := slices.Clone(a.Fields)
		for _, field := range b.Fields {
			if i := slices.IndexFunc(fields, func(f types.Field) bool { return f.Name == field.Name }); i >= 0 {
				fields[i].Type, _ = Common(fields[i].Type, field.Type, true)
			} else {
				fields = append(fields, field)
			}
		}
		return types.Struct(fields...), true
	}
	return types.Varchar, true
}

// Settled makes VARCHAR of whatever no value gave a type to.
func Settled(t types.Type) types.Type {
	if t.ID == types.NullID || t.ID == types.StructID && len(t.Fields) == 0 {
		return types.Varchar
	}
	t.Fields = slices.Clone(t.Fields)
	for i := range t.Fields {
		t.Fields[i].Type = Settled(t.Fields[i].Type)
	}
	return t
}

// Combine estimates a column's statistics from what its parts claim.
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
		if total.HasRange = total.HasRange && part.HasRange; !total.HasRange {
			continue
		}
		if value.Compare(part.Min, total.Min) < 0 {
			total.Min = part.Min
		}
		if value.Compare(part.Max, total.Max) > 0 {
			total.Max = part.Max
		}
	}
	return total
}

package coerce

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

// needsZone reports whether a cast goes between an instant and the wall clock or text, in any part.
func needsZone(from, to types.Type) bool {
	if !from.IsNested() || !to.IsNested() {
		return from.HoldsZoned() != to.HoldsZoned() && from.ID != types.NullID
	}
	for i, field := range to.Fields {
		if needsZone(from.Fields[i].Type, field.Type) {
			return true
		}
	}
	return false
}

// convertInZone makes three steps of a cast, of which only the middle one needs the zone: a DATE becomes a TIMESTAMP
// before it becomes an instant, and the reverse.
func convertInZone(e *expr.Expr, to types.Type, how casting) *expr.Expr {
	before, after := zoneStep(e.Type, to)
	inUTC := casting{Op: how.Op}
	e, name := convert(e, before, inUTC), build.Text(how.zone.Name())
	var step *expr.Expr
	switch {
	case before.IsNested() || after.IsNested() || before.ID == types.JSONID || after.ID == types.JSONID:
		step = expr.Apply(function.NestedInZone, after, e, name, build.Bool(how.Op == expr.TryCast))
	case how.Op == expr.TryCast && !before.IsTimestamp():
		step = build.When(build.NotNull(convert(e, after, inUTC)), expr.Apply(function.InZone, after, e, name))
	default:
		step = expr.Apply(function.InZone, after, e, name)
	}
	step.Pos = e.Pos
	return convert(step, to, inUTC)
}

// zoneStep gives the types before and after the step that needs the zone.
func zoneStep(from, to types.Type) (before, after types.Type) {
	switch {
	case from.IsZoned() && to.IsTemporal() && !to.IsZoned():
		return from, from.WithZone(false)
	case to.IsZoned() && from.IsTemporal() && !from.IsZoned():
		return to.WithZone(false), to
	case from.IsNested() && to.IsNested():
		from.Fields, to.Fields = slices.Clone(from.Fields), slices.Clone(to.Fields)
		for i := range to.Fields {
			from.Fields[i].Type, to.Fields[i].Type = zoneStep(from.Fields[i].Type, to.Fields[i].Type)
		}
	}
	return from, to
}

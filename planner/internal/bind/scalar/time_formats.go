package scalar

import (
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/build"
)

// parseTime gives a TIMESTAMPTZ if the format is a constant that reads a zone, and nanoseconds if it reads those.
func parseTime(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		t, format := types.Timestamp, ""
		if build.IsConstant(a[1]) {
			format = strings.ReplaceAll(b.Constant(a[1], "the format").Str, "%%", "")
		}
		if strings.Contains(format, "%n") {
			t = types.TimestampNS
		}
		return build.Relabel(calls(f, t)(b, a), t.WithZone(strings.Contains(format, "%z") || strings.Contains(format, "%Z")))
	}
}

// anyFormat tries each of a list of formats in turn. Only the last is tried with f, which may fail; the others give
// NULL.
func anyFormat(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		formats := b.Constant(a[1], "a list of formats").Children
		if len(formats) == 0 {
			b.Fail(sqlerr.Type, "%s needs at least one format", f)
			return b.Core(f, types.Timestamp, a...)
		}
		tries := build.Each(formats[:len(formats)-1], func(format value.Value) *expr.Expr { return b.Call("try_strptime", a[0], expr.Const(format)) })
		return b.Call("coalesce", append(tries, b.Call(f.Name, a[0], expr.Const(formats[len(formats)-1])))...)
	}
}

func formatTime(b *Builder, a operands) *expr.Expr {
	if a[0].Type.IsZoned() {
		return b.Core(function.Strftime, types.Varchar, a[0], a[1], b.zoneOf(a[0].Type))
	}
	return b.Core(function.Strftime, types.Varchar, a...)
}

package scalar

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

func uuidFunctions() []*definition {
	// The stored integer has its first bit flipped.
	bits := func(b *Builder, id *expr.Expr, shift int) *expr.Expr {
		return b.Cast(b.Call(">>", build.Relabel(id, types.HugeInt), build.Integer(shift)), types.BigInt)
	}
	version := func(b *Builder, a operands) *expr.Expr {
		return b.Cast(b.Call("&", bits(b, a[0], 76), build.Integer(15)), types.UInteger)
	}
	return []*definition{
		core(function.UUIDv4, "uuidv4", "gen_random_uuid"), core(function.UUIDv7),
		define("uuid_extract_version", "A UUID's version").on("uuid", version),
		define("uuid_extract_timestamp", "The time in a UUID of version 7").on("uuid", func(b *Builder, a operands) *expr.Expr {
			millis := b.Call("+", bits(b, a[0], 80), build.BigInt(1<<47))
			return build.Case(b.Compare(function.NotEqual, version(b, a), build.Integer(7)), b.Raise(types.TimestampTZ, "only a UUID of version 7 holds a time"),
				b.Call("make_timestamptz", b.Call("*", millis, build.Integer(millisecond))))
		}),
	}
}

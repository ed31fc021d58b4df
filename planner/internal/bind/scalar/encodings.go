package scalar

import (
	"math"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

func encodingFunctions() []*definition {
	size := func(step int64) lowering { return calls(function.FormatSize, types.Varchar, build.BigInt(step)) }
	return []*definition{
		core(function.SHA1), core(function.Base64, "to_base64"), core(function.FromBase64), core(function.Unhex, "from_hex"),
		core(function.Bin, "to_binary").on("ubigint", ofBits("bin")), core(function.Unbin, "from_binary"),
		core(function.ToBase).on("bigint integer", like("to_base", build.Integer(0))),
		core(function.Encode), core(function.Decode).on("blob", like("decode", build.Text("strict"))),
		core(function.URLEncode), core(function.URLDecode),
		define("format_bytes formatreadablesize", "A number of bytes in KiB, MiB and so on").on("bigint", size(1024)),
		define("formatreadabledecimalsize", "A number of bytes in kB, MB and so on").on("bigint", size(1000)),
		core(function.ParseSize),
		core(function.Bar).on("double double double", like("bar", build.Double(80))),
	}
}

// sliceBytes slices the hexadecimal digits, of which each byte has two.
func sliceBytes(b *Builder, a operands) *expr.Expr {
	digit := func(n *expr.Expr, ifNegative, otherwise int64) *expr.Expr {
		const beyond = 1 << 30
		twice := b.Call("*", b.Call("greatest", b.Call("least", n, build.BigInt(beyond)), build.BigInt(-beyond)), build.BigInt(2))
		shift := build.Case(b.Compare(function.Less, n, build.BigInt(0)), build.BigInt(ifNegative), b.Compare(function.Greater, n, build.BigInt(0)), build.BigInt(otherwise), build.BigInt(0))
		return build.When(build.NotNull(n), b.Call("+", twice, shift))
	}
	return b.Call("unhex", sliceText(b, operands{b.Call("hex", a[0]), digit(a[1], 0, -1), digit(a[2], 1, 0)}))
}

func unicodeFunctions() []*definition {
	return []*definition{
		core(function.StripAccents), core(function.Normalize),
		define("length_grapheme", "The number of characters as a reader counts them, each with its accents and modifiers").
			on("varchar", func(b *Builder, a operands) *expr.Expr { return b.Call("length", b.graphemes(a[0])) }),
		define("substring_grapheme", "substring, in such characters").
			on("varchar bigint", like("substring_grapheme", build.BigInt(math.MaxUint32))).
			on("varchar bigint bigint", func(b *Builder, a operands) *expr.Expr {
				count := b.Call("length_grapheme", a[0])
				first := b.Case(b.Compare(function.Less, a[1], build.BigInt(0)), b.Call("+", b.Call("+", count, a[1]), build.BigInt(1)), a[1])
				beyond := b.Call("+", first, a[2])
				return build.When(build.NotNull(beyond), b.someGraphemes(a[0], b.Call("least", first, beyond), b.Call("-", b.Call("greatest", first, beyond), build.BigInt(1))))
			}),
		define("left_grapheme", "left, in such characters").on("varchar bigint", func(b *Builder, a operands) *expr.Expr {
			return b.someGraphemes(a[0], build.BigInt(1), b.graphemesKept(a))
		}),
		define("right_grapheme", "right, in such characters").on("varchar bigint", func(b *Builder, a operands) *expr.Expr {
			count := b.Call("length_grapheme", a[0])
			return b.someGraphemes(a[0], b.Call("+", b.Call("-", count, b.graphemesKept(a)), build.BigInt(1)), count)
		}),
	}
}

func (b *Builder) graphemes(s *expr.Expr) *expr.Expr {
	return b.Core(function.Graphemes, types.List(types.Varchar), s)
}

// graphemesKept is the length of left or right, whose count may be negative.
func (b *Builder) graphemesKept(a operands) *expr.Expr {
	count, zero := b.Call("length_grapheme", a[0]), build.BigInt(0)
	return b.Case(b.Compare(function.Less, a[1], zero), b.Call("greatest", b.Call("+", count, a[1]), zero), a[1])
}

// someGraphemes joins those from one position to another, either of which may be outside the text.
func (b *Builder) someGraphemes(s, first, last *expr.Expr) *expr.Expr {
	slice := b.Call("list_slice", b.graphemes(s), b.Call("greatest", first, build.BigInt(1)), b.Call("greatest", last, build.BigInt(0)))
	return build.When(build.And(build.NotNull(s), build.NotNull(first), build.NotNull(last)), build.Coalesce(b.Call("list_join", slice, build.Text("")), build.Text("")))
}

func similarityFunctions() []*definition {
	withCutoff := func(f *function.Function) *definition {
		return core(f).on("varchar varchar double", func(b *Builder, a operands) *expr.Expr {
			score := b.Call(f.Name, a[:2]...)
			return build.When(build.NotNull(a[2]), b.Case(b.Compare(function.Less, score, a[2]), build.Double(0), score))
		})
	}
	return []*definition{
		core(function.Hamming, "mismatches"), core(function.DamerauLevenshtein), core(function.Jaccard),
		withCutoff(function.Jaro), withCutoff(function.JaroWinkler),
	}
}

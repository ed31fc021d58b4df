package scalar

import (
	"regexp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/build"
)

// spaces are the characters that trim removes by default: Unicode's space separators.
const spaces = " \u00a0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f\u3000"

func textFunctions() []*definition {
	blank := build.Text(spaces)
	return []*definition{
		define("length len char_length character_length", "The number of characters, or of a list's elements").
			on("varchar", calls(function.Length, types.BigInt)).on("list", calls(function.ListLength, types.BigInt)),
		core(function.OctetLength, "strlen"),
		define("bit_length", "The number of bits").on("varchar", func(b *Builder, a operands) *expr.Expr {
			return b.Call("*", b.Call("octet_length", a[0]), build.Integer(8))
		}),
		define("concat", "Joins the arguments as text, skipping NULLs").on("list...", concatLists).on("any...", concat),
		define("concat_ws", "Joins the arguments with a separator, skipping NULLs").on("varchar any...", concatWith),
		core(function.StartsWith, "prefix"), core(function.EndsWith, "suffix"),
		core(function.Contains).on("list any", like("list_contains")).on("map any", like("map_contains")).on("struct any", like("struct_contains")),
		core(function.Strpos, "instr", "position"), core(function.Substring, "substr"), core(function.Left), core(function.Right),
		core(function.Lower, "lcase"), core(function.Upper, "ucase"),
		define("trim", "Without spaces, or those characters, at either end").
			on("varchar", like("trim", blank)).
			on("varchar varchar", func(b *Builder, a operands) *expr.Expr { return b.Call("rtrim", b.Call("ltrim", a...), a[1]) }),
		core(function.LTrim).on("varchar", like("ltrim", blank)),
		core(function.RTrim).on("varchar", like("rtrim", blank)),
		core(function.LPad), core(function.RPad), core(function.Replace), core(function.Repeat).on("list bigint", repeatList), core(function.Reverse), core(function.Translate),
		core(function.SplitPart), core(function.StringSplit, "str_split", "split", "string_to_array"),
		define("overlay", "OVERLAY(s PLACING t FROM n FOR count): s with count characters replaced by t").
			on("varchar varchar bigint", func(b *Builder, a operands) *expr.Expr { return like("overlay", b.Call("length", a[1]))(b, a) }).
			on("varchar varchar bigint bigint", func(b *Builder, a operands) *expr.Expr {
				before := b.Call("left", a[0], b.Call("greatest", b.Call("-", a[2], build.Integer(1)), build.Integer(0)))
				return b.Call("||", b.Call("||", before, a[1]), b.Call("substring", a[0], b.Call("+", a[2], a[3])))
			}),
		core(function.Ascii), core(function.Chr),
		define("unicode ord", "The code point of the first character, or -1").on("varchar", func(b *Builder, a operands) *expr.Expr {
			return build.Case(b.Compare(function.Equal, a[0], build.Text("")), build.Integer(-1), b.Call("ascii", a[0]))
		}),
		core(function.Hex, "to_hex").on("ubigint", ofBits("hex")), core(function.MD5), core(function.SHA256), core(function.Levenshtein, "editdist3"),
		define("printf", "Formats the arguments as C's printf does").on("varchar | varchar any...", formats(function.Printf)),
		define("format", "Puts the arguments in place of each {}").on("varchar | varchar any...", formats(function.Format)),
	}
}

// texts casts each operand to VARCHAR.
func (b *Builder) texts(a operands) operands {
	return build.Each(a, func(e *expr.Expr) *expr.Expr { return coerce.In(b.Zone, e, types.Varchar, expr.Cast) })
}

// formats spells instants beforehand, since the core function knows no zone.
func formats(f *function.Function) lowering {
	return func(b *Builder, a operands) *expr.Expr {
		return b.Core(f, types.Varchar, build.Each(a, func(e *expr.Expr) *expr.Expr {
			if e.Type.HoldsZoned() {
				return b.Cast(e, types.Varchar)
			}
			return coerce.Settled(e)
		})...)
	}
}

func concat(b *Builder, a operands) *expr.Expr {
	parts := build.Each(b.texts(a), func(part *expr.Expr) *expr.Expr { return build.Coalesce(part, build.Text("")) })
	if len(parts) == 1 {
		return parts[0]
	}
	return b.Core(function.Concatenate, types.Varchar, parts...)
}

// concatLists concatenates lists. If every argument is a bare NULL, they are taken to be text.
func concatLists(b *Builder, a operands) *expr.Expr {
	if allBareNulls(a) {
		return build.Text("")
	}
	return listConcat(b, a)
}

// concatWith puts the separator before every part and then cuts off the first.
func concatWith(b *Builder, a operands) *expr.Expr {
	parts := build.Each(a[1:], func(part *expr.Expr) *expr.Expr {
		if part.Type.ID == types.ListID {
			part = build.When(b.Compare(function.Greater, b.Call("length", part), build.Integer(0)), b.Call("list_join", part, a[0]))
		}
		return b.Call("||", a[0], part)
	})
	return b.Call("substring", concat(b, parts), b.Call("+", b.Call("length", a[0]), build.Integer(1)))
}

func patternFunctions() []*definition {
	none := build.Text("")
	return []*definition{
		define("like", "s LIKE pattern").on("varchar varchar", calls(function.Like, types.Boolean)).on("varchar varchar varchar", like("like_escape")),
		core(function.LikeEscape),
		define("ilike ilike_escape", "s ILIKE pattern: LIKE in any case").
			on("varchar varchar | varchar varchar varchar", func(b *Builder, a operands) *expr.Expr {
				return b.Call("like", build.Each(a, func(text *expr.Expr) *expr.Expr { return b.Call("lower", text) })...)
			}),
		define("not_like_escape", "s NOT LIKE pattern ESCAPE e").on("varchar varchar varchar", negated(like("like"))),
		define("not_ilike_escape", "s NOT ILIKE pattern ESCAPE e").on("varchar varchar varchar", negated(like("ilike"))),
		define("regexp_escape", "A regular expression that matches just this text").
			on("varchar", like("regexp_replace", build.Text(`[^\w\x{80}-\x{10FFFF}]`), build.Text(`\\\0`), build.Text("g"))),
		define("glob", "s GLOB pattern, with *, ? and [...]").on("varchar varchar", func(b *Builder, a operands) *expr.Expr {
			pattern := b.Constant(a[1], "the pattern of GLOB")
			pattern.Str = globExpression(pattern.Str)
			return b.Call("regexp_full_match", a[0], expr.Const(pattern))
		}),
		core(function.RegexpMatches).on("varchar varchar", like("regexp_matches", none)),
		core(function.RegexpFullMatch).on("varchar varchar", like("regexp_full_match", none)),
		core(function.RegexpReplace).on("varchar varchar varchar", like("regexp_replace", none)),
		core(function.RegexpExtractAll).
			on("varchar varchar", like("regexp_extract_all", build.Integer(0))).
			on("varchar varchar integer", like("regexp_extract_all", none)),
		core(function.StringSplitRegex, "str_split_regex", "regexp_split_to_array").on("varchar varchar", like("string_split_regex", none)),
		core(function.RegexpExtract).
			on("varchar varchar varchar", func(b *Builder, a operands) *expr.Expr {
				return b.Call("regexp_extract", a[0], a[1], build.Integer(0), a[2])
			}).
			on("varchar varchar", like("regexp_extract", build.Integer(0))).
			on("varchar varchar integer", like("regexp_extract", none)).
			on("varchar varchar list | varchar varchar list varchar", namedGroups),
	}
}

func negated(lower lowering) lowering {
	return func(b *Builder, a operands) *expr.Expr { return build.Not(lower(b, a)) }
}

// namedGroups makes a struct of the first match's groups, under the names in a list.
func namedGroups(b *Builder, a operands) *expr.Expr {
	var names []string
	var groups operands
	for i, name := range b.Constant(b.Cast(a[2], types.List(types.Varchar)), "the list of names").Children {
		names = append(names, name.Str)
		groups = append(groups, b.Call("regexp_extract", slices.Concat(a[:2], operands{build.Integer(i + 1)}, a[3:])...))
	}
	if len(names) == 0 || slices.Contains(names, "") {
		return b.Fail(sqlerr.Type, "regexp_extract needs a name for each group")
	}
	return build.When(build.NotNull(a[0]), b.Struct(names, groups))
}

var globParts = regexp.MustCompile(`(?s)\[!?\]?[^\]]*\]|\\.|.`)

func globExpression(pattern string) string {
	return "(?s)" + globParts.ReplaceAllStringFunc(pattern, func(part string) string {
		switch {
		case part == "*":
			return ".*"
		case part == "?":
			return "."
		case strings.HasPrefix(part, "[!"):
			return "[^" + regexp.QuoteMeta(part[2:len(part)-1]) + "]"
		case len(part) > 1 && part[0] == '[':
			return "[" + regexp.QuoteMeta(part[1:len(part)-1]) + "]"
		case len(part) > 1 && part[0] == '\\':
			part = part[1:]
		}
		return regexp.QuoteMeta(part)
	})
}

package scalar

import (
	"os"
	"regexp"
	"strings"

	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/planner/internal/build"
)

// pathFunctions take paths apart with regular expressions, in which S stands for the separators.
func pathFunctions() []*definition {
	const both = "varchar | varchar varchar"
	return []*definition{
		define("parse_path", "A path's parts. The separator is 'both_slash', 'forward_slash', 'backslash' or 'system'").
			on(both, func(b *Builder, a operands) *expr.Expr {
				return b.Call("regexp_extract_all", a[0], b.pathPattern(`^[S]|[^S]+`, a[1:]))
			}),
		define("parse_dirname", "A path's first folder").on(both, func(b *Builder, a operands) *expr.Expr {
			return b.Call("||", b.pathPart(`^([S])`, a[0], a[1:]), b.pathPart(`^([^S]*)[S]`, a[0], a[1:]))
		}),
		define("parse_dirpath", "A path without its last part").on(both, func(b *Builder, a operands) *expr.Expr {
			return b.Call("||", b.pathPart(`^([S])$`, a[0], a[1:]), b.pathPart(`(?s)^(.*)[S]`, a[0], a[1:]))
		}),
		define("parse_filename", "A path's last part; with true, without its extension").
			on(both, func(b *Builder, a operands) *expr.Expr { return b.pathPart(`([^S]*)$`, a[0], a[1:]) }).
			on("varchar boolean | varchar boolean varchar", func(b *Builder, a operands) *expr.Expr {
				name := b.pathPart(`([^S]*)$`, a[0], a[2:])
				return b.Case(a[1], b.Call("regexp_replace", name, build.Text(`\.[^.]*$`), build.Text("")), name)
			}),
	}
}

func (b *Builder) pathPart(pattern string, path *expr.Expr, separator operands) *expr.Expr {
	return b.Call("regexp_extract", path, b.pathPattern(pattern, separator), build.Integer(1))
}

// pathPattern fills in the separator that is named, if any is.
func (b *Builder) pathPattern(pattern string, separator operands) *expr.Expr {
	with := func(characters string) *expr.Expr {
		return build.Text(strings.ReplaceAll(pattern, "S", regexp.QuoteMeta(characters)))
	}
	if len(separator) == 0 {
		return with(`/\`)
	}
	is := func(name string) *expr.Expr { return b.Compare(function.Equal, separator[0], build.Text(name)) }
	return build.Case(is("forward_slash"), with("/"), is("backslash"), with(`\`), is("system"), with(string(os.PathSeparator)), with(`/\`))
}

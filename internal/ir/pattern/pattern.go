// Package pattern links the functions that take a regular expression to package regex, for the planner and both executors.
package pattern

import (
	"slices"

	"github.com/gsql/gsql/internal/data/regex"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
)

var kinds = map[*function.Function]regex.Kind{
	function.RegexpMatches:    regex.Matches,
	function.RegexpFullMatch:  regex.FullMatch,
	function.ILike:            regex.ILike,
	function.RegexpExtract:    regex.Extract,
	function.RegexpExtractAll: regex.ExtractAll,
	function.StringSplitRegex: regex.Split,
	function.RegexpReplace:    regex.Replace,
}

// IsTakenBy reports one of those functions. It may be given nil.
func IsTakenBy(f *function.Function) bool {
	_, takes := kinds[f]
	return takes
}

// Kind says what such a function does with its pattern.
func Kind(f *function.Function) regex.Kind { return kinds[f] }

// Compile gives nil unless e calls such a function, and all its operands but the text are constants that are not NULL.
func Compile(e *expr.Expr) *regex.Program {
	if !IsTakenBy(e.Func) || slices.ContainsFunc(e.Args[1:], func(arg *expr.Expr) bool { return arg.Op != expr.Constant || arg.Value.Null }) {
		return nil
	}
	call := regex.Call{Kind: Kind(e.Func), Pattern: e.Args[1].Value.Str}
	if call.Kind != regex.ILike {
		call.Options = e.Args[len(e.Args)-1].Value.Str
	}
	if call.Kind == regex.Replace {
		call.Replacement = e.Args[2].Value.Str
	} else if len(e.Args) > 3 {
		call.Group = int(e.Args[2].Value.Int.Int64())
	}
	return regex.Compile(call)
}

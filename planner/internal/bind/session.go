package bind

import (
	"math"
	"reflect"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// sessionFunction is answered from the connection while the statement is bound, so its arguments are constants.
type sessionFunction struct {
	scalar.Entry
	answer func(b *binder, args []value.Value) *expr.Expr
}

func ofSession(names, signature, doc string, answer func(*binder, []value.Value) *expr.Expr) *sessionFunction {
	return &sessionFunction{scalar.Describe("Connection", names, signature, doc), answer}
}

var sessionFunctions = []*sessionFunction{
	ofSession("getvariable", "varchar", "The value that SET VARIABLE gave, or NULL", func(b *binder, args []value.Value) *expr.Expr {
		if found, ok := b.context.Session.Variables.Get(args[0].Str); ok {
			return expr.Const(found)
		}
		return build.Null(types.Null)
	}),
	ofSession("current_setting", "varchar", "The value of a setting", func(b *binder, args []value.Value) *expr.Expr {
		found, err := b.context.Settings.Get(strings.ToLower(args[0].Str))
		if err != nil {
			b.Adopt(err)
		}
		return expr.Const(found)
	}),
	ofSession("getenv", "varchar", "An environment variable, or empty text; only in the shell", func(b *binder, args []value.Value) *expr.Expr {
		if b.context.Getenv == nil {
			return b.FailHint("Pass the value as a parameter.", sqlerr.Unsupported, "getenv is supported only in the shell")
		}
		return build.Text(b.context.Getenv(args[0].Str))
	}),
	ofSession("setseed", "double", "Makes later samples and random() repeatable, from a seed between -1 and 1; gives NULL", func(b *binder, args []value.Value) *expr.Expr {
		if !(math.Abs(args[0].Float) <= 1) {
			return b.Fail(sqlerr.Data, "setseed takes a number from -1 to 1")
		}
		b.context.Session.SetSeed(args[0].Float)
		return build.Null(types.Null)
	}),
	ofSession("version", "", "The version of gsql", func(*binder, []value.Value) *expr.Expr { return build.Text(version()) }),
}

var sessionFunctionsByName = scalar.Index(sessionFunctions)

func sessionEntries() []scalar.Entry {
	return build.Each(sessionFunctions, func(f *sessionFunction) scalar.Entry { return f.Entry })
}

// version is the one that the program's build recorded for this module.
func version() string {
	own := reflect.TypeFor[binder]().PkgPath()
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range slices.Concat(info.Deps, []*debug.Module{&info.Main}) {
			if strings.HasPrefix(own, module.Path+"/") {
				return module.Version
			}
		}
	}
	return "(devel)"
}

func (e *env) sessionCall(node *ast.Call) *expr.Expr {
	f, given := sessionFunctionsByName[node.Name], e.expressions(node.Args...)
	_, given = e.at(node).Resolve(node.Name, f.Signatures, given)
	args := build.Each(given, func(arg *expr.Expr) value.Value { return e.Constant(arg, "the argument of "+node.Name) })
	if e.Failed() || slices.ContainsFunc(args, func(arg value.Value) bool { return arg.Null }) {
		return build.Null(types.Null)
	}
	return f.answer(e.binder, args)
}

// seeded is random() itself until setseed is called. Then it depends on how many rows have come before.
func (b *binder) seeded(random *expr.Expr) *expr.Expr {
	seed, repeatable := b.context.Session.NextSeed()
	if !repeatable {
		return random
	}
	var drawn atomic.Int64
	return b.Uniform(seed, b.Core(function.Drawing("random", func(numbers []int64) error {
		for i := range numbers {
			numbers[i] = drawn.Add(1)
		}
		return nil
	}), types.BigInt))
}

// remember binds the statements that change only the connection.
func (e *env) remember(parsed ast.Statement) statement.Statement {
	session, bound := e.context.Session, &statement.Remember{}
	switch node := parsed.(type) {
	case *ast.Prepare:
		bound.Apply = func() { session.Prepared.Set(node.Name.Name, node.Statement) }
	case *ast.Deallocate:
		bound.Apply = func() { session.Prepared.Delete(node.Name.Name) }
	case *ast.SetVariable:
		if bound.Apply = func() { session.Variables.Delete(node.Name.Name) }; node.Value != nil {
			given := e.argument(node.Value, "a variable's value")
			bound.Apply = func() { session.Variables.Set(node.Name.Name, given) }
		}
	}
	return bound
}

// argument is constant, for an expression that may also be volatile.
func (e *env) argument(node ast.Expr, what string) value.Value {
	clause := e.over(nil, what)
	return clause.valueOf(node, clause.expression(node))
}

// passArguments makes the arguments of EXECUTE the parameters of the statement that it runs. Errors in that are shown at
// the EXECUTE, since its own text is gone.
func (e *env) passArguments(call *ast.Call, to ast.Statement) {
	names := ast.Parameters(to)
	given := slices.Clone(call.Args)
	if len(call.Named) > 0 && len(given) == 0 {
		given = make([]ast.Expr, len(names))
	}
	for _, named := range call.Named {
		if i := indexOfName(names, named.Name.Name); i < 0 || len(call.Args) > 0 || given[i] != nil {
			e.at(named.Name).Fail(sqlerr.Usage, "%s has no parameter $%s, or it is given twice or beside arguments without names", call.Name, named.Name.Name)
		} else {
			given[i] = named.Value
		}
	}
	if len(given) != len(names) || slices.Contains(given, nil) {
		e.at(call).Fail(sqlerr.Usage, "%s takes %d arguments, but %d were given", call.Name, len(names), len(call.Args)+len(call.Named))
	}
	if !e.Failed() {
		e.context.Parameters = build.Each(given, func(arg ast.Expr) value.Value { return e.argument(arg, "an argument of EXECUTE") })
	}
	e.pinned = call.Pos
}

package engine

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner"
)

// FunctionOptions is what a func's signature does not say.
type FunctionOptions struct {
	Deterministic bool
	Returns       string // a type's name, or empty
}

// RegisterFunction offers a Go func to the statements that start from now on.
func (e *Engine) RegisterFunction(name string, goFunc any, options FunctionOptions) (err error) {
	defer sqlerr.Recover(&err)
	name, result := strings.ToLower(name), types.Null
	if planner.IsBuiltIn(name) {
		return sqlerr.New(sqlerr.Name, "%q is the name of a built-in function", name)
	}
	if !isCallable(name) {
		return sqlerr.New(sqlerr.Name, "%q cannot name a function: use letters, digits and _, and no word of SQL's own", name)
	}
	if options.Returns != "" {
		if result, err = parseType(options.Returns); err != nil || needsCatalog(result) {
			return sqlerr.New(sqlerr.Usage, "function %s cannot return %q, which is not a built-in type", name, options.Returns)
		}
	}
	adapted, err := govalue.NewFunction(goFunc, result)
	if err != nil {
		return sqlerr.New(sqlerr.Usage, "function %s: %w", name, err)
	}
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.config.functions[name] != nil {
		return sqlerr.New(sqlerr.Name, "a function named %q is already registered", name)
	}
	functions := map[string]*function.Function{name: function.Registered(name, adapted, options.Deterministic)}
	maps.Copy(functions, e.config.functions)
	e.config.functions = functions
	return nil
}

// needsCatalog reports a type that has a name from CREATE TYPE in it.
func needsCatalog(t types.Type) bool {
	return t.ID == types.NamedID || slices.ContainsFunc(t.Fields, func(field types.Field) bool { return needsCatalog(field.Type) })
}

// isCallable reports whether the parser reads name(x) as a call of that name, which it does not for CAST and the like.
func isCallable(name string) bool {
	if plain, _ := regexp.MatchString(`^[\pL_][\pL\d_]*$`, name); !plain {
		return false
	}
	parsed, err := parse(context.Background(), "SELECT "+name+"(x)")
	if err != nil {
		return false
	}
	call, ok := parsed[0].(*ast.Query).Body.(*ast.Select).Items[0].Expr.(*ast.Call)
	return ok && call.Name == name
}

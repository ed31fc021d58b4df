package bind

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// IsBuiltIn reports whether SQL has a function of that lower-case name, of any kind.
func IsBuiltIn(name string) bool {
	return slices.Contains(builtInNames(), name) || aggregate.OfListNamed(name) != "" || isSpecial(&ast.Call{Name: name})
}

// registeredCall binds a call of one of the host program's functions.
func (e *env) registeredCall(node *ast.Call, called *function.Function) *expr.Expr {
	args := e.expressions(node.Args...)
	site := e.at(node)
	_, args = site.Resolve(called.Name, []scalar.Signature{signatureFor(called.Go, args)}, args)
	if e.Failed() {
		return build.Null(types.Null)
	}
	e.callsRegistered = true
	return site.Core(called, called.Go.Result, build.Each(args, coerce.Settled)...)
}

// signatureFor has a parameter for each argument, if the function takes that many.
func signatureFor(f *govalue.Function, args []*expr.Expr) scalar.Signature {
	count := len(f.Parameters)
	if f.Variadic && len(args) >= count-1 {
		count = len(args)
	}
	names := make([]string, count)
	for i := range names {
		if names[i] = f.ParameterAt(i).Takes; names[i] != "temporal" {
			continue
		}
		if names[i] = "timestamp"; i < len(args) && args[i].Type.IsTemporal() {
			names[i] = args[i].Type.Spelling()
		}
	}
	return scalar.Signature(strings.Join(names, " "))
}

package bind

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/build"
)

// A macro is stored as its text. A call stands for the body with the arguments in place of the parameters, and the
// names in the body mean what they do where it is called.

const (
	largestExpansion = 100_000 // nodes of syntax
	deepestMacros    = 100     // queries around a call
)

// macros is what a statement knows of those that it calls.
type macros struct {
	parsed map[*schema.Object][]ast.Macro
	open   []ast.Node // the bodies of the scalar ones being expanded
	tables int        // how many calls in FROM are being bound

	// meant has, for a column in an argument, the depth of the query in which the call found it. A table in the macro's
	// body then cannot take its place.
	meant map[*ast.Column]int
}

func (e *env) depth() int {
	if e.outer == nil {
		return 0
	}
	return 1 + e.outer.depth()
}

// hides reports a name from a macro's argument that means something further out.
func (e *env) hides(name *ast.Column) bool {
	depth, found := e.macros.meant[name]
	return found && e.depth() > depth
}

// seeing finds the innermost query in which a name resolves, or gives nil.
func (e *env) seeing(name *ast.Column) *env {
	for e != nil && !e.sees(name) {
		e = e.outer
	}
	return e
}

func (b *binder) overloads(macro *schema.Object) []ast.Macro {
	if b.macros.parsed[macro] == nil {
		parsed, err := b.context.Parse(macro.SQL)
		if err != nil {
			b.Adopt(err)
			return nil
		}
		if b.macros.parsed == nil {
			b.macros.parsed, b.macros.meant = map[*schema.Object][]ast.Macro{}, map[*ast.Column]int{}
		}
		b.macros.parsed[macro] = parsed[0].(*ast.CreateMacro).Overloads
		b.readsRowID = b.readsRowID || strings.Contains(strings.ToLower(macro.SQL), "rowid")
	}
	return b.macros.parsed[macro]
}

// findMacro finds a scalar or a table macro, or gives nil.
func (b *binder) findMacro(path []string, table bool) *schema.Object {
	macro := b.context.Catalog.LookupObject(schema.MacroKind, path...)
	if macro == nil || !slices.ContainsFunc(b.overloads(macro), func(m ast.Macro) bool { return makesTable(m) == table }) {
		return nil
	}
	b.use(macro)
	return macro
}

func makesTable(m ast.Macro) bool {
	_, is := m.Body.(*ast.Query)
	return is
}

// builtInSchemas hold the functions that are no macros.
var builtInSchemas = []string{"main", "system", "system.main", "pg_catalog"}

// callee finds the scalar macro that a call names, if any. In s.f(x), s is a schema unless it is a column, and the call
// that is returned is then without it.
func (e *env) callee(node *ast.Call) (*ast.Call, *schema.Object) {
	if node.Dotted {
		if qualifier, ok := node.Args[0].(*ast.Column); ok {
			macro := e.findMacro(slices.Concat(qualifier.Parts, []string{node.Name}), false)
			if (macro != nil || indexOfName(builtInSchemas, strings.Join(qualifier.Parts, ".")) >= 0) && e.seeing(qualifier) == nil {
				bare := *node
				bare.Args, bare.Dotted = node.Args[1:], false
				return &bare, macro
			}
		}
	}
	return node, e.findMacro([]string{node.Name}, false)
}

// expandMacros replaces the calls in an expression, but not those in its subqueries.
func (e *env) expandMacros(node ast.Expr) ast.Expr {
	if !anyPart(node, e.callsMacro) {
		return node
	}
	return rewriteOwn(node, e.expansion)
}

func (e *env) callsMacro(node ast.Expr) bool {
	call, ok := node.(*ast.Call)
	if !ok {
		return false
	}
	_, macro := e.callee(call)
	return macro != nil
}

// expansion is what a call of a scalar macro stands for. It is nil for any other node.
func (e *env) expansion(node ast.Node) ast.Node {
	call, ok := node.(*ast.Call)
	if !ok {
		return nil
	}
	call, macro := e.callee(call)
	if macro == nil {
		return nil
	}
	form, arguments := e.instance(call, macro, false)
	if slices.Contains(e.macros.open, form) {
		e.at(call).Fail(sqlerr.Name, "macro %q calls itself", macro.Name.Name)
	}
	if e.checkNesting(call); e.Failed() {
		return &ast.Literal{At: call.At}
	}
	e.macros.open = append(e.macros.open, form)
	body := e.bounded(e.replaceNames(ast.Placed(form, call.At), arguments), call)
	body = e.bounded(e.withClauses(e.expandMacros(body.(ast.Expr)), call), call)
	e.macros.open = e.macros.open[:len(e.macros.open)-1]
	return body
}

// checkNesting ends a recursion through subqueries or FROM. Only its depth can show one, since a call in an argument
// looks the same.
func (e *env) checkNesting(call *ast.Call) {
	if e.depth()+e.macros.tables > deepestMacros {
		e.at(call).Fail(sqlerr.Name, "%q calls itself, or is called within more than %d queries", call.Name, deepestMacros)
	}
}

// bounded is an expansion, or NULL after an error such as its being too large.
func (b *binder) bounded(body ast.Node, call *ast.Call) ast.Node {
	size := 0
	if ast.Inspect(body, func(ast.Node) bool { size++; return size <= largestExpansion }); size > largestExpansion {
		b.at(call).Fail(sqlerr.Resource, "macro %q expands to more than %d operations", call.Name, largestExpansion)
	}
	if b.Failed() {
		return &ast.Literal{At: call.At}
	}
	return body
}

// withClauses gives a call's OVER, FILTER and so on to the aggregates in a macro's body.
func (e *env) withClauses(body ast.Expr, call *ast.Call) ast.Node {
	if call.Over == nil && !hasAggregateClause(call) {
		return body
	}
	changed := rewriteOwn(body, func(node ast.Node) ast.Node {
		inner, ok := node.(*ast.Call)
		if !ok || inner.Over != nil || !aggregate.Exists(inner.Name) {
			return nil
		}
		both := *inner
		both.Over, both.Distinct, both.OrderBy = call.Over, inner.Distinct || call.Distinct, slices.Concat(inner.OrderBy, call.OrderBy)
		if both.Filter = cmp.Or(inner.Filter, call.Filter); inner.Filter != nil && call.Filter != nil {
			both.Filter = &ast.Binary{At: call.At, Op: ast.And, Left: inner.Filter, Right: call.Filter}
		}
		return &both
	})
	if changed == body {
		e.at(call).Fail(sqlerr.Type, "macro %q has no aggregate, so it takes no OVER, DISTINCT, FILTER or ORDER BY", call.Name)
	}
	return changed
}

// tableMacro binds a call in FROM.
func (e *env) tableMacro(node *ast.TableFunction, macro *schema.Object) relation {
	form, arguments := e.instance(node.Call, macro, true)
	if e.Failed() {
		return standIn()
	}
	body, _ := e.bounded(e.replaceNames(ast.Placed(form, node.At), arguments), node.Call).(*ast.Query)
	return e.aliased(e.computed(e.expandedQuery(node.Call, body)), node.Alias, node.Call.Name)
}

// expandedQuery binds the query that a call in FROM stands for.
func (e *env) expandedQuery(call *ast.Call, query *ast.Query) relation {
	e.checkNesting(call)
	e.macros.tables++
	defer func() { e.macros.tables-- }()
	return e.query(query)
}

// replaceNames puts expressions in place of the names, once folded, that a map has.
func (b *binder) replaceNames(body ast.Node, by map[string]ast.Expr) ast.Node {
	return ast.Rewrite(body, func(node ast.Node) ast.Node {
		switch node := node.(type) {
		case *ast.Column:
			argument := by[foldName(node.Parts[0])]
			if argument == nil {
				return nil
			}
			for _, field := range node.Parts[1:] {
				argument = &ast.Field{At: node.At, Operand: argument, Name: field}
			}
			return argument
		case *ast.Lambda: // Its parameters get names that no argument can have, so they hide none of its columns.
			renamed, within := *node, maps.Clone(by)
			renamed.Parameters = build.Each(node.Parameters, func(name string) string {
				unique := fmt.Sprintf("%s (%d)", name, b.ids.New("", types.Null).ID)
				within[foldName(name)] = &ast.Column{At: node.At, Parts: []string{unique}}
				return unique
			})
			renamed.Body = b.replaceNames(node.Body, within).(ast.Expr)
			return &renamed
		}
		return nil
	})
}

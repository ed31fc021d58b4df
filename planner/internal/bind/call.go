package bind

import (
	"maps"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/aggregate"
	"github.com/gsql/gsql/planner/internal/bind/coerce"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

func (e *env) call(node *ast.Call) *expr.Expr {
	if expanded := e.expansion(node); expanded != nil {
		return e.expression(expanded.(ast.Expr))
	}
	node, _ = e.callee(node)
	name, site := node.Name, e.at(node)
	isWindow, isAggregate := window.Exists(name), aggregate.Exists(name)
	special, registered := isSpecial(node), e.context.Functions[name]
	switch {
	case !isWindow && !isAggregate && !special && registered == nil && !scalar.Exists(name) && aggregate.OfListNamed(name) == "":
		return e.unknownFunction(node)
	case len(node.Named) > 0 && name != "struct_pack" && !takesFields(name) && !isUnnest(node):
		return site.Fail(sqlerr.Unsupported, "named arguments of %s are not supported", name)
	case node.Star && name != "count":
		return site.Fail(sqlerr.Type, "%s does not take *", name)
	case node.Over != nil && (isWindow || isAggregate):
		return e.windowCall(node)
	case node.IgnoreNulls && isAggregate:
		return site.Fail(sqlerr.Type, "only window functions take IGNORE NULLS")
	case isAggregate:
		return e.aggregateCall(node)
	case isWindow:
		return site.Fail(sqlerr.Type, "the window function %s needs OVER", name)
	case node.Over != nil || node.IgnoreNulls || hasAggregateClause(node):
		return site.Fail(sqlerr.Type, "%s is a scalar function, so it takes no OVER, DISTINCT, FILTER or ORDER BY", name)
	case registered != nil:
		return e.registeredCall(node, registered)
	case sessionFunctionsByName[name] != nil:
		return e.sessionCall(node)
	case name == "struct_pack":
		return e.structPack(node)
	case catalogCalls[name] != "":
		return e.catalogCall(node)
	case unnests(node):
		return e.unnestCall(node)
	case special:
		return e.groupingCall(node)
	}
	bound := e.nestedCall(node)
	if bound == nil {
		bound = e.apply(node, name, node.Args...)
	}
	if bound.Is(function.Random) {
		bound = e.seeded(bound)
	}
	if !e.hoists || !bound.Volatile() || bound.Draws() && name != "random" {
		return bound
	}
	// A volatile call gets a column of its own, since BETWEEN, NULLIF and others read an operand twice, and must see
	// one value.
	return e.stage.once.get(node, func() *expr.Expr {
		hoisted := e.ids.New(name, bound.Type)
		e.stage.define(hoisted, bound)
		return hoisted.Ref()
	})
}

// isSpecial reports a function that the binder itself knows, and that is in no table.
func isSpecial(node *ast.Call) bool {
	name := node.Name
	return name == "grouping" || name == "grouping_id" || unnests(node) || name == "struct_pack" || sessionFunctionsByName[name] != nil || catalogCalls[name] != ""
}

func hasAggregateClause(node *ast.Call) bool {
	return node.Distinct || node.Filter != nil || len(node.OrderBy) > 0
}

func builtInNames() []string {
	names := []string{"grouping", "struct_pack", "generate_subscripts", "regexp_split_to_table"}
	for _, entry := range Functions() {
		names = append(names, entry.Names...)
	}
	return names
}

func (e *env) unknownFunction(node *ast.Call) *expr.Expr {
	names := slices.AppendSeq(builtInNames(), maps.Keys(e.context.Functions))
	if slices.Contains(names, node.Name) || e.findMacro([]string{node.Name}, true) != nil {
		return e.at(node).Fail(sqlerr.Type, "%s is a table function, which stands in FROM", node.Name)
	}
	return e.at(node).FailHint(scalar.Near(node.Name, names), sqlerr.Name, "function %q does not exist", node.Name)
}

func (e *env) structPack(node *ast.Call) *expr.Expr {
	var fields []ast.NamedExpr
	for _, arg := range node.Args {
		named, ok := arg.(*ast.Column)
		if !ok {
			return e.at(arg).Fail(sqlerr.Type, "each argument of struct_pack needs a name, as in name := value")
		}
		fields = append(fields, ast.NamedExpr{Name: ast.Ident{Name: named.Parts[len(named.Parts)-1]}, Value: arg})
	}
	return e.structOf(node, append(fields, node.Named...))
}

// unnests reports a call that makes several rows of one.
func unnests(node ast.Expr) bool {
	call, ok := node.(*ast.Call)
	return ok && (isUnnest(call) || call.Name == "generate_subscripts" || call.Name == "regexp_split_to_table")
}

func (e *env) unnestCall(node *ast.Call) *expr.Expr {
	if !e.allowsUnnests {
		return e.at(node).Fail(sqlerr.Type, "%s cannot stand in %s", node.Name, e.clause)
	}
	switch node.Name {
	case "generate_subscripts":
		return e.stage.unnest(e.ids, e.grouped(e.subscripts(e.apply(node, "array_length", node.Args...))))
	case "regexp_split_to_table":
		parts := e.apply(node, "string_split_regex", node.Args...)
		return e.stage.unnest(e.ids, e.grouped(e.Cast(parts, types.List(types.Varchar))))
	}
	element, fields := e.unnested(node)
	if fields != nil {
		return e.at(node).Fail(sqlerr.Type, "unnest of a struct makes several columns, so it must be a whole select item")
	}
	return element
}

// asList checks the bound argument of unnest.
func (e *env) asList(node ast.Expr, list *expr.Expr) *expr.Expr {
	if list.Type.ID == types.MapID {
		return e.Call("map_entries", list)
	}
	if list.Type.ID == types.ListID {
		return coerce.Settled(list)
	}
	if list.Type.ID != types.NullID {
		e.at(node).Fail(sqlerr.Type, "unnest takes a list here, not %s", list.Type)
	}
	return build.Null(types.List(types.Integer))
}

func (e *env) groupingCall(node *ast.Call) *expr.Expr {
	if e.grouping == nil {
		return e.at(node).Fail(sqlerr.Type, "GROUPING cannot stand in %s, or without GROUP BY", e.clause)
	}
	args := e.expressions(node.Args...)
	e.at(node)
	return e.grouping.Grouping(args)
}

func (e *env) aggregateCall(node *ast.Call) *expr.Expr {
	owner := e.owner(node)
	switch {
	case owner.grouping == nil && owner != e:
		return e.at(node).Fail(sqlerr.Unsupported, "an aggregate of an outer query's columns alone is supported only above that query's GROUP BY")
	case owner.grouping == nil:
		return e.at(node).Fail(sqlerr.Type, "an aggregate cannot stand in %s", e.clause)
	}
	rows := owner.grouping.rows.in("the arguments of an aggregate")
	rows.aliases, rows.allowsUnnests = owner.aliases, false
	return owner.grouping.Call(rows.aggregateParts(node))
}

// owner is the query that an aggregate belongs to: the innermost one that has a column which the aggregate reads.
func (e *env) owner(node *ast.Call) *env {
	if e.outer == nil {
		return e
	}
	for level := e; level != nil; level = level.outer {
		if anyPart(node, func(part ast.Expr) bool {
			name, ok := part.(*ast.Column)
			return ok && level.sees(name) || isSubquery(part)
		}) {
			return level
		}
	}
	return e
}

// anyPart reports whether a node or anything within it matches. It does not look inside subqueries.
func anyPart(node ast.Expr, matches func(ast.Expr) bool) bool {
	found := false
	ast.Walk(node, func(part ast.Expr) bool {
		found = found || matches(part)
		return !found
	})
	return found
}

func (e *env) aggregateParts(node *ast.Call) aggregate.Call {
	call := aggregate.Call{
		Name: node.Name, Distinct: node.Distinct, WithinGroup: node.WithinGroup,
		Args: build.Each(e.expressions(node.Args...), e.grouped), OrderBy: e.sortKeys(node.OrderBy),
	}
	if node.Filter != nil {
		call.Filter = e.grouped(e.condition(node.Filter))
	}
	e.at(node)
	return call
}

func (e *env) sortKeys(items []ast.OrderItem) []compose.Key {
	return build.Each(items, func(key ast.OrderItem) compose.Key { return e.sortKey(key, e.grouped(e.expression(key.Expr))) })
}

func (b *binder) sortKey(written ast.OrderItem, bound *expr.Expr) compose.Key {
	return compose.Key{Expr: b.Key(bound), Descending: written.Descending, NullsFirst: written.Nulls == ast.NullsFirst}
}

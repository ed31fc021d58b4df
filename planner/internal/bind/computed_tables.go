package bind

import (
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

// computedTable is a table function whose arguments are constants.
type computedTable struct {
	scalar.Entry
	rows func(e *env, call *ast.Call, args []value.Value) relation
}

func computedTables() []computedTable {
	const category = "Table functions"
	return []computedTable{
		{scalar.Describe(category, "query", "varchar", "The result of a query that is given as text"), (*env).queryText},
		{scalar.Describe(category, "query_table", "varchar | list | list boolean", "The table of that name, or the rows of several; with true, matched by name"), (*env).queryTables},
		{scalar.Describe(category, "repeat", "any bigint", "That many rows of one value"), (*env).repeatedValue},
	}
}

func (e *env) computedTable(node *ast.TableFunction, f computedTable) relation {
	given := build.Each(node.Call.Args, func(arg ast.Expr) *expr.Expr { return expr.Const(e.constant(arg, "an argument of "+node.Call.Name)) })
	if _, given = e.at(node).Resolve(node.Call.Name, f.Signatures, given); len(node.Call.Named) > 0 {
		e.Fail(sqlerr.Unsupported, "named arguments of %s are not supported", node.Call.Name)
	}
	args := build.Each(given, func(arg *expr.Expr) value.Value { return e.Constant(arg, "an argument") })
	if e.Failed() {
		return standIn()
	}
	return e.aliased(e.computed(f.rows(e, node.Call, args)), node.Alias, node.Call.Name)
}

func (e *env) queryText(call *ast.Call, args []value.Value) relation {
	parsed, err := e.context.Parse(args[0].Str)
	if err != nil {
		e.at(call).Adopt(err)
	} else if len(parsed) == 1 {
		if query, ok := parsed[0].(*ast.Query); ok {
			return e.expandedQuery(call, ast.Placed(query, call.At))
		}
	}
	e.at(call).Fail(sqlerr.Type, "the argument of query must be exactly one query")
	return standIn()
}

func (e *env) queryTables(call *ast.Call, args []value.Value) relation {
	names := args[:1]
	if args[0].Type.ID == types.ListID {
		names = args[0].Children
	}
	var all ast.Body
	for _, name := range names {
		parts := splitPath(name.Str)
		table := &ast.TableName{Name: ast.Name{At: call.At, Qualifiers: parts[:len(parts)-1], Name: parts[len(parts)-1]}}
		var next ast.Body = &ast.Select{At: call.At, Items: []ast.SelectItem{{Expr: &ast.Star{At: call.At}}}, From: table}
		if all != nil {
			next = &ast.SetOperation{At: call.At, Op: ast.Union, All: true, ByName: len(args) > 1 && args[1].Int.Int64() != 0, Left: all, Right: next}
		}
		all = next
	}
	if all == nil {
		e.at(call).Fail(sqlerr.Type, "query_table needs a table's name")
	}
	return e.query(&ast.Query{At: call.At, Body: all})
}

func (e *env) repeatedValue(call *ast.Call, args []value.Value) relation {
	count := args[1].Int.Int64()
	if args[1].Null || count < 0 {
		e.at(call).Fail(sqlerr.Data, "the count of repeat cannot be NULL or negative")
	}
	counter := &plan.Range{Column: e.ids.New(call.Name, types.BigInt), Step: 1, Count: count}
	return relation{counter, []column{{name: ast.ColumnName(call.Args[0]), value: expr.Const(args[0])}}}
}

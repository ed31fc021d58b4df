package bind

import (
	"math"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/build"
)

func isUnnest(call *ast.Call) bool { return call.Name == "unnest" || call.Name == "unlist" }

// unnestOptions are the named arguments of unnest.
type unnestOptions struct {
	depth           int // how many levels of lists and structs it takes apart
	keepParentNames bool
}

func (e *env) unnestOptions(call *ast.Call) unnestOptions {
	options, limited := unnestOptions{depth: 1}, false
	if len(call.Args) != 1 {
		e.at(call).Fail(sqlerr.Type, "unnest takes one list or struct")
	}
	for _, option := range call.Named {
		switch name := strings.ToLower(option.Name.Name); name {
		case "recursive":
			if e.constant(option.Value, name, types.Boolean).IsTrue() && !limited {
				options.depth = math.MaxInt32
			}
		case "max_depth":
			if options.depth, limited = int(e.constant(option.Value, name, types.Integer).Int.Int64()), true; options.depth < 1 {
				e.Fail(sqlerr.Data, "max_depth must be at least 1")
			}
		case "keep_parent_names":
			options.keepParentNames = e.constant(option.Value, name, types.Boolean).IsTrue()
		default:
			e.at(option.Name).Fail(sqlerr.Name, "unnest has no option %q; it takes recursive, max_depth and keep_parent_names", name)
		}
	}
	return options
}

// unnested takes apart the lists within a value, which makes rows, and then the structs, which makes columns. Fields is
// nil if there is no struct to take apart.
func (e *env) unnested(call *ast.Call) (value *expr.Expr, fields []column) {
	options := e.unnestOptions(call)
	if e.Failed() {
		return build.Null(types.Null), nil
	}
	if value = e.grouped(e.expression(call.Args[0])); value.Type.ID != types.StructID {
		value = e.asList(call.Args[0], value)
		for options.depth--; options.depth > 0 && value.Type.Element().ID == types.ListID && !e.Failed(); options.depth-- {
			value = e.Call("flatten", value)
		}
		value = e.stage.unnest(e.ids, value)
	}
	if options.depth == 0 || value.Type.ID != types.StructID {
		return value, nil
	}
	return value, options.fields(value, "")
}

func (o unnestOptions) fields(record *expr.Expr, prefix string) (columns []column) {
	o.depth--
	for _, field := range fieldsOf(record) {
		if o.keepParentNames && !record.Type.IsTuple() {
			field.name = prefix + field.name
		}
		if o.depth > 0 && field.value.Type.ID == types.StructID {
			columns = append(columns, o.fields(field.value, field.name+".")...)
		} else {
			columns = append(columns, field)
		}
	}
	return columns
}

// expands reports a table function that makes rows of a value, which may come from the tables before it.
func expands(name string) bool { return name == "unnest" || name == "json_each" || name == "json_tree" }

// expandingTable repeats the rows of left for each row of such a function. The result shows only the function's columns.
func (e *env) expandingTable(node *ast.TableFunction, left relation) relation {
	clause, name := e.over(left.columns, "the arguments of "+node.Call.Name), node.Call.Name
	var columns []column
	if name != "unnest" {
		columns = clause.jsonNodes(node.Call)
	} else if element, fields := clause.unnested(node.Call); fields != nil {
		columns = fields
	} else {
		plain := *node
		plain.Call = &ast.Call{At: node.Call.At, Name: name}
		return e.singleColumn(&plain, clause.stage.apply(left.node), element)
	}
	if e.Failed() {
		return standIn()
	}
	rows := relation{clause.stage.apply(left.node), columns}
	below := compose.Extend(e.ids, rows.node)
	for i, c := range columns {
		columns[i].value = expr.Ref(below.Column(c.value), c.value.Type)
		if c.rowID != nil {
			columns[i].rowID = expr.Ref(below.Column(c.rowID), types.BigInt)
		}
	}
	rows.node = below.Node()
	return e.aliased(rows, node.Alias, name)
}

// jsonNodes gives the columns of json_each and json_tree.
func (e *env) jsonNodes(call *ast.Call) []column {
	args := e.expressions(call.Args...)
	if _, args = e.at(call).Resolve(call.Name, []scalar.Signature{"json", "json varchar"}, args); len(call.Named) > 0 {
		e.Fail(sqlerr.Unsupported, "named arguments of %s are not supported", call.Name)
	}
	if e.Failed() {
		return nil
	}
	deep := build.Bool(call.Name == "json_tree")
	record := types.Struct(
		types.Field{Name: "key", Type: types.Varchar}, types.Field{Name: "value", Type: types.JSON}, types.Field{Name: "id", Type: types.BigInt},
		types.Field{Name: "parent", Type: types.BigInt}, types.Field{Name: "fullkey", Type: types.Varchar}, types.Field{Name: "path", Type: types.Varchar},
		types.Field{Name: "rowid", Type: types.BigInt})
	nodes := e.Core(function.JSONNodes, types.List(record), args[0], append(args, build.Text("$"))[1], deep)
	columns := fieldsOf(e.stage.unnest(e.ids, nodes))
	columns[0].rowID, columns = columns[6].value, columns[:6]
	value, parent := columns[1].value, columns[3].value
	columns[3].value = build.When(build.And(deep, e.Compare(function.GreaterEqual, parent, build.BigInt(0))), parent)
	atom := e.Cast(e.Call("json_value", value, build.Text("$")), types.JSON)
	return slices.Insert(columns, 2, column{name: "type", value: e.Call("json_type", value)}, column{name: "atom", value: atom})
}

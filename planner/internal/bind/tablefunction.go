package bind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/capability"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/scalar"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
)

// fileReaders are the table functions that read files, with the format of each.
var fileReaders = []struct{ names, format, doc string }{
	{"read_csv read_csv_auto", "csv", "Reads CSV or TSV files"},
	{"read_parquet parquet_scan", "parquet", "Reads Parquet files"},
	{"read_json read_json_auto read_ndjson read_ndjson_auto", "json", "Reads JSON Lines files"},
	{"read_arrow read_ipc", "arrow", "Reads Arrow IPC files"},
	{"read_xlsx", "xlsx", "Reads a sheet of Excel workbooks"},
}

func tableFunctionEntries() []scalar.Entry {
	const category, series = "Table functions", "bigint | bigint bigint | bigint bigint bigint | timestamp timestamp interval | timestamptz timestamptz interval"
	entries := []scalar.Entry{
		scalar.Describe(category, "range", series, "The values from a start up to a stop, by a step"),
		scalar.Describe(category, "generate_series", series, "Likewise, with the stop included"),
		scalar.Describe(category, "unnest", "list", "A row for each element; also in a select list. With `recursive := true` or `max_depth`, it takes apart the lists and structs within too"),
		scalar.Describe(category, "pg_timezone_names", "", "The time zones, with their present abbreviations and offsets"),
		scalar.Describe(category, "json_each", "json | json varchar", "A row for each child of the document, or of the value at a path").OnCPU(),
		scalar.Describe(category, "json_tree", "json | json varchar", "A row for that value and for each one within it").OnCPU(),
	}
	for _, reader := range fileReaders {
		entry := scalar.Describe(category, reader.names, "varchar | list", reader.doc+", with options as name = value")
		entry.CPUOnly = reader.format != capability.FileFormat
		entries = append(entries, entry)
	}
	return append(entries, build.Each(computedTables(), func(f computedTable) scalar.Entry { return f.Entry })...)
}

func (e *env) tableFunction(node *ast.TableFunction) relation {
	call := node.Call
	if call.Star || call.Over != nil || call.IgnoreNulls || hasAggregateClause(call) {
		e.at(call).Fail(sqlerr.Syntax, "a table function takes only arguments")
		return standIn()
	}
	switch macro := e.findMacro(slices.Concat(node.Qualifiers, []string{call.Name}), true); {
	case node.Ordinality:
		return e.withOrdinality(node)
	case macro != nil:
		return e.tableMacro(node, macro)
	case len(node.Qualifiers) > 0 && indexOfName(builtInSchemas, strings.Join(node.Qualifiers, ".")) < 0:
		e.at(node).Fail(sqlerr.Name, "%s has no table macro %q", strings.Join(node.Qualifiers, "."), call.Name)
	case call.Name == "range" || call.Name == "generate_series":
		return e.series(node)
	case call.Name == "pg_timezone_names" && len(call.Args) == 0:
		return e.aliased(e.timeZones(), node.Alias, call.Name)
	case expands(call.Name):
		return e.expandingTable(node, relation{node: compose.OneRow()})
	}
	if call.Name == "pragma_table_info" && len(call.Args) == 1 {
		return e.aliased(e.tableInfo(call.Args[0]), node.Alias, call.Name)
	}
	if found, ok := listingFunctions[call.Name]; ok && len(call.Args)+len(call.Named) == 0 {
		return e.aliased(e.catalogListing(found), node.Alias, call.Name)
	}
	for _, reader := range fileReaders {
		if slices.Contains(strings.Fields(reader.names), call.Name) {
			files := schema.Files{Format: reader.format, Paths: e.paths(call), Options: e.options(call.Named)}
			return e.aliased(e.read(call, files), node.Alias, call.Name)
		}
	}
	for _, f := range computedTables() {
		if f.Names[0] == call.Name {
			return e.computedTable(node, f)
		}
	}
	names := slices.Concat(build.Each(tableFunctionEntries(), func(entry scalar.Entry) []string { return entry.Names })...)
	e.at(call).FailHint(scalar.Near(call.Name, names), sqlerr.Name, "table function %q does not exist", call.Name)
	return standIn()
}

// withOrdinality adds a column that numbers the function's rows.
func (e *env) withOrdinality(node *ast.TableFunction) relation {
	var rows relation
	var number *expr.Expr
	if call := node.Call; call.Name == "unnest" && len(call.Args) == 1 && len(call.Named) == 0 {
		// The list may come from an outer row, and then a join loses the elements' order. So their positions are
		// unnested beside them, and not counted afterwards.
		clause := e.over(nil, "the argument of unnest")
		list := clause.asList(call.Args[0], clause.expression(call.Args[0]))
		rows.columns = []column{{name: call.Name, value: clause.stage.unnest(e.ids, list)}}
		number = clause.stage.unnest(e.ids, e.subscripts(e.Call("length", list)))
		rows.node = clause.stage.apply(compose.OneRow())
	} else {
		rows = e.tableFunction(&ast.TableFunction{At: node.At, Qualifiers: node.Qualifiers, Call: call})
		rows.node, number = window.Number(e.ids, rows.node, nil, nil)
	}
	rows.columns = append(rows.columns, column{name: "ordinality", value: number})
	return e.aliased(rows, node.Alias, node.Call.Name)
}

// subscripts lists the positions in a list of that length.
func (b *binder) subscripts(length *expr.Expr) *expr.Expr {
	return b.Cast(b.Call("generate_series", build.BigInt(1), length), types.List(types.BigInt))
}

// singleColumn names a function's one column after the function. The alias names it too, unless
// the column has an alias of its own.
func (b *binder) singleColumn(node *ast.TableFunction, source plan.Node, v *expr.Expr) relation {
	if len(node.Call.Named) > 0 {
		b.at(node.Call.Named[0].Name).Fail(sqlerr.Unsupported, "named arguments of %s are not supported", node.Call.Name)
	}
	name := node.Call.Name
	rows := b.aliased(relation{source, []column{{name: cmp.Or(node.Alias.Name.Name, name), value: v}}}, node.Alias, name)
	if len(node.Alias.Columns) == 0 {
		rows.columns[0].otherName = name
	}
	return rows
}

func (e *env) series(node *ast.TableFunction) relation {
	clause := e.over(nil, "the arguments of "+node.Call.Name)
	args := clause.expressions(node.Call.Args...)
	series := e.at(node.Call).Series(node.Call.Name, args)
	if series.List != nil {
		element := clause.stage.unnest(e.ids, series.List)
		return e.computed(e.singleColumn(node, clause.stage.apply(compose.OneRow()), series.Value(element)))
	}
	counter := &plan.Range{Column: e.ids.New(node.Call.Name, types.BigInt), Start: series.Start, Step: series.Step, Count: series.Count}
	rows := e.singleColumn(node, counter, series.Value(counter.Column.Ref()))
	if rows.columns[0].read().Op == expr.Column {
		return rows
	}
	return e.computed(rows)
}

func (e *env) path(node ast.Expr) string {
	given := e.constant(node, "a file's name")
	if given.Null || given.Type.ID != types.VarcharID {
		e.at(node).Fail(sqlerr.Type, "a file's name must be text")
	}
	return given.Str
}

func (e *env) paths(call *ast.Call) []string {
	var given []value.Value
	if len(call.Args) == 1 {
		given = []value.Value{e.constant(call.Args[0], "a file's name")}
		if given[0].Type.ID == types.ListID {
			given = given[0].Children
		}
	}
	if len(given) == 0 || slices.ContainsFunc(given, func(v value.Value) bool { return v.Null || v.Type.ID != types.VarcharID }) {
		e.at(call).Fail(sqlerr.Type, "%s takes a file's name or a list of names, and then options as name = value", call.Name)
	}
	return build.Each(given, func(v value.Value) string { return v.Str })
}

func (e *env) options(written []ast.NamedExpr) map[string]value.Value {
	options := map[string]value.Value{}
	for _, option := range written {
		name := strings.ToLower(option.Name.Name)
		if _, repeated := options[name]; repeated {
			e.at(option.Name).Fail(sqlerr.Usage, "option %q is given twice", name)
		}
		if word, ok := option.Value.(*ast.Column); ok {
			options[name] = value.Varchar(strings.Join(word.Parts, "."))
		} else {
			options[name] = e.constant(option.Value, "an option")
		}
	}
	return options
}

package bind

import (
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/build"
)

// copyTo applies the options that need a query's operators. The catalog checks them, with all the others.
func (e *env) copyTo(node *ast.CopyTo) statement.Statement {
	rows := e.aliased(e.query(node.Query), ast.Alias{}, "")
	file := schema.Files{Paths: []string{e.path(node.Path)}, Options: e.options(node.Options), TimeZone: e.Zone, TempDirectory: e.context.Settings.TempDirectory}
	if e.Failed() {
		return nil
	}
	keys := partitionColumns(rows.names(), file.Options["partition_by"])
	if len(keys) > 0 {
		rows = e.computed(rows)
		rows = e.sorted(rows, build.Each(keys, func(key int) compose.Key { return compose.Key{Expr: rows.columns[key].read()} }))
	}
	values := rows.values()
	for i, each := range values {
		if pattern, given := timeFormat(file.Options, each.Type); given && !slices.Contains(keys, i) {
			values[i] = e.at(node).Call("strftime", each, build.Text(pattern.Str))
		}
	}
	return &statement.CopyTo{File: file, Query: e.finish(rows.with(rows.node, values))}
}

func partitionColumns(names []string, option value.Value) (positions []int) {
	if option.Type.ID == types.VarcharID {
		option.Children = []value.Value{option}
	}
	for _, name := range option.Children {
		if position := indexOfName(names, name.Str); position >= 0 {
			positions = append(positions, position)
		}
	}
	return positions
}

// timeFormat finds the option that formats a column of that type.
func timeFormat(options map[string]value.Value, t types.Type) (value.Value, bool) {
	var names []string
	if t.ID == types.DateID {
		names = []string{"dateformat", "date_format"}
	} else if t.IsTimestamp() {
		names = []string{"timestampformat", "timestamp_format"}
	}
	for _, name := range names {
		if pattern := options[name]; pattern.Type.ID == types.VarcharID && !pattern.Null {
			return pattern, true
		}
	}
	return value.Value{}, false
}

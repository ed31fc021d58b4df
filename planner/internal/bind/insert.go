package bind

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/expr"
	"github.com/gsql/gsql/internal/ir/function"
	"github.com/gsql/gsql/internal/ir/plan"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
	"github.com/gsql/gsql/internal/sql/sqlerr"
	"github.com/gsql/gsql/planner/internal/bind/compose"
	"github.com/gsql/gsql/planner/internal/bind/window"
	"github.com/gsql/gsql/planner/internal/build"
	"github.com/gsql/gsql/planner/internal/tree"
)

func (e *env) insert(node *ast.Insert) statement.Statement {
	table := e.target(node.Table)
	if table == nil {
		return nil
	}
	site, ordinals, rows := e.insertedRows(node, &table.Definition)
	w := e.appending(site, table, ordinals, rows)
	w.alias, w.returning = cmp.Or(node.Alias.Name, table.Name), node.Returning
	if node.OnConflict != nil && !e.Failed() {
		return e.upsert(node, w, ordinals)
	}
	return e.write(w)
}

// insertedRows binds what an INSERT gives, and says which columns that fills.
func (e *env) insertedRows(node *ast.Insert, table *schema.Definition) (site ast.Node, ordinals []int, rows relation) {
	if node.Query == nil {
		if len(node.Columns) > 0 {
			e.at(node.Columns[0]).Fail(sqlerr.Syntax, "DEFAULT VALUES takes no list of columns")
		}
		return node, nil, relation{node: compose.OneRow()}
	}
	query, ordinals := node.Query, e.settable(table, node.Columns)
	if list, ok := query.Body.(*ast.Values); ok && !node.ByName && len(query.OrderBy) == 0 && len(list.Rows[0]) == len(ordinals) {
		return query, ordinals, e.limited(e.with(query.With).values(list, func(clause *env, cell ast.Expr, position int) *expr.Expr {
			return clause.assigned(cell, table, ordinals[position])
		}), query)
	}
	if rows = e.query(query); node.ByName {
		ordinals = e.settable(table, identsAt(query.At, rows.names()))
	}
	return query, ordinals, rows
}

func identsAt(at ast.At, names []string) []ast.Ident {
	return build.Each(names, func(name string) ast.Ident { return ast.Ident{At: at, Name: name} })
}

// appending inserts rows that hold some of a table's columns.
func (b *binder) appending(site ast.Node, table *schema.Relation, ordinals []int, rows relation) *writing {
	inserted := b.inserted(site, &table.Definition, ordinals, rows.values())
	return &writing{site: site, table: table, alias: table.Name, node: rows.node, effects: []effect{inserted}}
}

func (e *env) copyFrom(node *ast.CopyFrom) statement.Statement {
	table := e.target(node.Table)
	if table == nil {
		return nil
	}
	ordinals, fields := e.settable(&table.Definition, node.Columns), table.Fields()
	into := build.Each(ordinals, func(ordinal int) types.Field { return fields[ordinal] })
	rows := e.read(node, schema.Files{Paths: []string{e.path(node.Path)}, Options: e.options(node.Options), Into: into})
	return e.write(e.appending(node, table, ordinals, rows))
}

// upsert lowers ON CONFLICT. Of the new rows that share a key, only the first counts.
func (e *env) upsert(node *ast.Insert, w *writing, given []int) statement.Statement {
	conflict, table := node.OnConflict, &w.table.Definition
	keys := e.conflictKeys(conflict, table)
	_, row := e.newRow(w, make([]bool, len(table.Columns)))
	if e.Failed() {
		return nil
	}
	excluded := e.computed(relation{w.node, row})
	if !conflict.Replace && conflict.Set == nil {
		for _, key := range keys {
			present := e.scan(w.table.Table)
			join := compose.Join(plan.AntiJoin, excluded.node, present.node, e.sameKey(table, key, excluded.columns, present.columns))
			join.Subquery, excluded.node = true, join
		}
		for _, key := range keys {
			excluded.node = e.firstOfEachKey(table, key, excluded)
		}
		w.node, w.effects[0].values = excluded.node, excluded.values()
		return e.write(w)
	}

	for i := range excluded.columns {
		excluded.columns[i].table, excluded.columns[i].merged = "excluded", true
	}
	excluded.node = e.firstOfEachKey(table, keys[0], excluded)
	m := e.merging(e.changing(node, w.table, node.Alias), excluded, true)
	m.returning = node.Returning
	m.node = compose.Join(plan.LeftJoin, m.source.node, m.node, e.sameKey(table, keys[0], excluded.columns, m.old))
	m.both = slices.Concat(m.old, excluded.columns)

	newValue := func(ordinal int) ast.Expr {
		return &ast.Column{At: conflict.At, Parts: []string{"excluded", table.Columns[ordinal].Name}}
	}
	set := conflict.Set
	if conflict.Replace {
		set = build.Each(replacedColumns(keys[0], given), func(ordinal int) ast.NamedExpr {
			return ast.NamedExpr{Name: ast.Ident{At: conflict.At, Name: table.Columns[ordinal].Name}, Value: newValue(ordinal)}
		})
	}
	return e.mergeClauses(m, []ast.MergeClause{
		{At: conflict.At, Rows: ast.Matched, Condition: conflict.Where, Action: ast.MergeUpdate, Set: set},
		{At: conflict.At, Rows: ast.SourceOnly, Action: ast.MergeInsert, Values: build.Each(table.Given(), newValue)},
	})
}

// replacedColumns is what OR REPLACE sets. The key is the same already, and is set only if nothing else is.
func replacedColumns(key schema.Key, given []int) []int {
	if others := slices.DeleteFunc(slices.Clone(given), func(ordinal int) bool { return slices.Contains(key.Ordinals, ordinal) }); len(others) > 0 {
		return others
	}
	return key.Ordinals
}

func sameColumns(a, b []int) bool {
	return slices.Equal(slices.Sorted(slices.Values(a)), slices.Sorted(slices.Values(b)))
}

func (b *binder) conflictKeys(conflict *ast.OnConflict, table *schema.Definition) (keys []schema.Key) {
	named := b.ordinals(table, conflict.Columns)
	for _, key := range table.Keys {
		repeats := slices.ContainsFunc(keys, func(earlier schema.Key) bool { return sameColumns(earlier.Ordinals, key.Ordinals) })
		if !repeats && (named == nil || sameColumns(named, key.Ordinals)) {
			keys = append(keys, key)
		}
	}
	switch site := b.at(conflict); {
	case len(table.Keys) == 0:
		site.Fail(sqlerr.Type, "table %q has no PRIMARY KEY or UNIQUE constraint on which rows could conflict", table.Name)
	case len(keys) == 0:
		site.Fail(sqlerr.Type, "the columns of ON CONFLICT are not a PRIMARY KEY or UNIQUE constraint of table %q", table.Name)
	case len(keys) > 1 && (conflict.Replace || conflict.Set != nil):
		site.FailHint("Write ON CONFLICT (its columns) DO UPDATE.", sqlerr.Type, "table %q has several keys, so the statement must name one", table.Name)
	}
	return keys
}

// keyValues is a row's key as the table's columns compare, whatever signed_zero says now and whatever collation the row has.
func (b *binder) keyValues(table *schema.Definition, key schema.Key, row []column) []*expr.Expr {
	defer func(now bool) { b.ZerosEqual = now }(b.ZerosEqual)
	b.ZerosEqual = key.ZerosEqual
	return build.Each(key.Ordinals, func(ordinal int) *expr.Expr {
		return b.Key(build.Collated(row[ordinal].read(), table.Columns[ordinal].Type.Collation()))
	})
}

func (b *binder) sameKey(table *schema.Definition, key schema.Key, left, right []column) *expr.Expr {
	terms := b.keyValues(table, key, left)
	for i, other := range b.keyValues(table, key, right) {
		terms[i] = build.Test(function.Equal, terms[i], other)
	}
	return expr.All(terms...)
}

// firstOfEachKey keeps too every row that has a NULL in its key, since such rows never conflict.
func (b *binder) firstOfEachKey(table *schema.Definition, key schema.Key, rows relation) plan.Node {
	values := b.keyValues(table, key, rows.columns)
	// Values that differ may have one key, so a column's being unique says nothing of a key that is computed from it.
	plain := slices.DeleteFunc(slices.Clone(values), func(v *expr.Expr) bool { return v.Op != expr.Column })
	if tree.IsKey(rows.node, tree.Reads(plain...)) {
		return rows.node
	}
	numbered, number := window.Number(b.ids, rows.node, values, nil)
	return tree.Where(numbered, build.Or(append(build.Each(values, build.IsNull), build.Test(function.Equal, number, build.BigInt(1)))...))
}

package generate

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gsql/gsql"
)

// givePast has half of the tables changed. Their statistics then cover values that are gone, which finds a plan that trusts
// them too far.
func (d *Dataset) givePast(r *rand.Rand, t *Table) {
	t.Changed = r.IntN(2) == 0
	for i := range t.Columns {
		column := &t.Columns[i]
		column.Stale = oneOf(r, Null, oneOf(r, d.pools[column.Kind]...), oneOf(r, d.pools[column.Kind]...))
	}
}

// past is the rows that a table is loaded with, and the statements that bring it to its content.
func (t Table) past() (loaded Table, changes []string) {
	const deletedEvery, updates = 8, 4
	if !t.Changed || t.Rows() == 0 {
		return t, nil
	}
	loaded = Table{Name: t.Name, Columns: slices.Clone(t.Columns)}
	for i, column := range t.Columns {
		loaded.Columns[i].Cells = nil
		for run := range slices.Chunk(column.Cells, deletedEvery-1) {
			loaded.Columns[i].Cells = append(append(loaded.Columns[i].Cells, column.Stale), run...)
		}
	}
	for update := range updates {
		row := 1 + update*(loaded.Rows()-2)/(updates-1)
		var assignments []string
		for i := 1 + update; i < len(t.Columns); i += updates + 1 { // so some columns are only deleted from
			column := loaded.Columns[i]
			assignments, column.Cells[row] = append(assignments, column.Name+" = "+column.Kind.Literal(column.Cells[row])), column.Stale
		}
		if len(assignments) > 0 {
			changes = append(changes, fmt.Sprintf("UPDATE %s SET %s WHERE rowid = %d", t.Name, strings.Join(assignments, ", "), row))
		}
	}
	return loaded, append(changes, fmt.Sprintf("DELETE FROM %s WHERE rowid %% %d = 0", t.Name, deletedEvery))
}

// Macros defines those that queries call. It runs with each table's CREATE, so that any one table is enough for a replay.
const Macros = `CREATE OR REPLACE MACRO first_of(a, b := NULL) AS CASE WHEN a IS NULL THEN b ELSE a END;
CREATE OR REPLACE MACRO rows_of(name) AS TABLE FROM query_table(name);
`

func (t Table) create() string {
	definitions := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		definitions[i] = column.Name + " " + column.Kind.Type
	}
	return Macros + fmt.Sprintf("CREATE OR REPLACE TABLE %s (%s)", t.Name, strings.Join(definitions, ", "))
}

// Statements is the SQL that makes the table.
func (t Table) Statements() []string {
	if t.Rows() == 0 {
		return []string{t.create()}
	}
	t, changes := t.past()
	rows, literals := make([]string, t.Rows()), make([]string, len(t.Columns))
	for row := range rows {
		for i, column := range t.Columns {
			literals[i] = column.Kind.Literal(column.Cells[row])
		}
		rows[row] = "(" + strings.Join(literals, ", ") + ")"
	}
	return append([]string{t.create(), "INSERT INTO " + t.Name + " VALUES\n" + strings.Join(rows, ",\n")}, changes...)
}

// Load makes the table in an engine, much faster than its Statements would.
func (t Table) Load(ctx context.Context, engine *gsql.Engine) error {
	if _, err := engine.Exec(ctx, t.create(), gsql.WithDevice(gsql.CPU)); err != nil {
		return err
	}
	appender, err := engine.Appender(ctx, t.Name)
	if err != nil {
		return err
	}
	t, changes := t.past()
	arguments := make([]any, len(t.Columns))
	for row := range t.Rows() {
		for i, column := range t.Columns {
			arguments[i] = column.Kind.Argument(column.Cells[row])
		}
		if err := appender.Append(arguments...); err != nil {
			return err
		}
	}
	err = appender.Flush(ctx)
	for i := 0; i < len(changes) && err == nil; i++ {
		_, err = engine.Exec(ctx, changes[i], gsql.WithDevice(gsql.CPU))
	}
	return err
}

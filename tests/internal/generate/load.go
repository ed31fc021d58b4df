package generate

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gsql/gsql"
)

// givePast has most tables changed. Their statistics then cover values that are gone, which finds a plan that trusts
// them too far. Some are changed only towards the end, so that a stored one has both kinds of segment.
func (d *Dataset) givePast(r *rand.Rand, t *Table) {
	t.ChangedShare = oneOf(r, 0, 0.25, 1)
	for i := range t.Columns {
		column := &t.Columns[i]
		column.Stale = oneOf(r, Null, oneOf(r, d.pools[column.Kind]...), oneOf(r, d.pools[column.Kind]...))
	}
}

// past is the rows that a table is loaded with, and the statements that bring it to its content.
func (t Table) past() (loaded Table, changes []string) {
	const deletedEvery, updates = 8, 4
	intact := t.Rows() - int(math.Ceil(t.ChangedShare*float64(t.Rows())))
	if intact == t.Rows() {
		return t, nil
	}
	loaded = Table{Name: t.Name, Columns: slices.Clone(t.Columns)}
	for i, column := range t.Columns {
		loaded.Columns[i].Cells = slices.Clone(column.Cells[:intact])
		for run := range slices.Chunk(column.Cells[intact:], deletedEvery-1) {
			loaded.Columns[i].Cells = append(append(loaded.Columns[i].Cells, column.Stale), run...)
		}
	}
	for update := range updates {
		row := intact + 1 + update*(loaded.Rows()-intact-2)/(updates-1)
		var assignments []string
		for i := 1 + update; i < len(t.Columns); i += updates + 1 { // so some columns are only deleted from
			column := loaded.Columns[i]
			assignments, column.Cells[row] = append(assignments, column.Name+" = "+column.Kind.Literal(column.Cells[row])), column.Stale
		}
		if len(assignments) > 0 {
			changes = append(changes, fmt.Sprintf("UPDATE %s SET %s WHERE rowid = %d", t.Name, strings.Join(assignments, ", "), row))
		}
	}
	return loaded, append(changes, fmt.Sprintf("DELETE FROM %s WHERE rowid >= %d AND rowid %% %d = %d", t.Name, intact, deletedEvery, intact%deletedEvery))
}

// endsWrite reports the last row of each of the two writes that fill a table. They differ too much in size to be merged.
func (t Table) endsWrite(row int) bool { return row+1 == t.Rows()*7/10 || row+1 == t.Rows() }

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
	t, changes := t.past()
	statements, literals := []string{t.create()}, make([]string, len(t.Columns))
	var rows []string
	for row := range t.Rows() {
		for i, column := range t.Columns {
			literals[i] = column.Kind.Literal(column.Cells[row])
		}
		if rows = append(rows, "("+strings.Join(literals, ", ")+")"); t.endsWrite(row) {
			statements, rows = append(statements, "INSERT INTO "+t.Name+" VALUES\n"+strings.Join(rows, ",\n")), nil
		}
	}
	return append(statements, changes...)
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
	for row := 0; row < t.Rows() && err == nil; row++ {
		for i, column := range t.Columns {
			arguments[i] = column.Kind.Argument(column.Cells[row])
		}
		if err = appender.Append(arguments...); err == nil && t.endsWrite(row) {
			err = appender.Flush(ctx)
		}
	}
	for i := 0; i < len(changes) && err == nil; i++ {
		_, err = engine.Exec(ctx, changes[i], gsql.WithDevice(gsql.CPU))
	}
	return err
}

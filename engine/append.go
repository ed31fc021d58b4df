package engine

import (
	"context"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/batch"
	"github.com/gsql/gsql/internal/data/govalue"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/data/value"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// blockRows is how many rows are held as values, which are large, before they are packed as a batch.
const blockRows = 1024

// Appender gathers rows for one table. One goroutine uses it.
type Appender struct {
	connection *Connection
	table      string   // as it was given
	columns    []string // likewise
	name       schema.Name
	fields     []types.Field
	block      [][]value.Value // by column
	rows       int             // in block
	batches    []*batch.Batch  // on the Go heap
	refused    int             // how many of the first batches have been reported to break a constraint
}

// Appender looks up the named columns, or else all that are not generated. The table's name may be qualified.
func (c *Connection) Appender(ctx context.Context, table string, columns []string) (*Appender, error) {
	a := &Appender{connection: c, table: table, columns: slices.Clone(columns)}
	err := c.newCall().within(ctx, catalog.Target{}, func(t *task) error {
		relation := t.lookupGiven(table)
		_, fields, err := filledColumns(relation, table, columns)
		if err == nil {
			a.name, a.fields = relation.FullName(), fields
		}
		return err
	})
	a.block = make([][]value.Value, len(a.fields))
	return a, err
}

// lookupGiven finds a table whose name a program gave, bare or qualified.
func (t *task) lookupGiven(table string) *schema.Relation {
	if relation := t.snapshot.Lookup(table); relation != nil {
		return relation
	}
	return t.snapshot.Lookup(parsePath(table)...)
}

// filledColumns finds the named columns, or else all that are not generated. The table may be nil, and given is its name.
func filledColumns(table *schema.Relation, given string, columns []string) (ordinals []int, fields []types.Field, err error) {
	if table == nil || table.IsView() {
		return nil, nil, sqlerr.New(sqlerr.Name, "there is no table named %q", given)
	}
	for _, name := range columns {
		switch ordinal := slices.IndexFunc(table.Columns, func(c schema.Column) bool { return strings.EqualFold(c.Name, name) }); {
		case ordinal < 0 || table.Columns[ordinal].Generated != "":
			return nil, nil, sqlerr.New(sqlerr.Name, "table %q has no column %q that can be given a value", table.Name, name)
		case slices.Contains(ordinals, ordinal):
			return nil, nil, sqlerr.New(sqlerr.Name, "column %q is named twice", name)
		default:
			ordinals = append(ordinals, ordinal)
		}
	}
	if ordinals == nil {
		ordinals = table.Given()
	}
	for _, ordinal := range ordinals {
		fields = append(fields, types.Field{Name: table.Columns[ordinal].Name, Type: table.Columns[ordinal].Type})
	}
	return ordinals, fields, nil
}

// Append adds a whole row or none of it.
func (a *Appender) Append(row []any) (err error) {
	defer sqlerr.Recover(&err)
	if len(row) != len(a.fields) {
		return sqlerr.New(sqlerr.Usage, "%s has %d columns, but the row has %d values", a.table, len(a.fields), len(row))
	}
	for i, cell := range row {
		converted, err := govalue.FromGoAs(cell, a.fields[i].Type)
		if err != nil {
			return sqlerr.New(sqlerr.Data, "column %s: %w", a.fields[i].Name, err)
		}
		a.block[i] = append(a.block[i][:a.rows], converted)
	}
	if a.rows++; a.rows == blockRows {
		a.pack()
	}
	return nil
}

func (a *Appender) pack() {
	if a.rows == 0 {
		return
	}
	packed := &batch.Batch{Rows: a.rows}
	for i, field := range a.fields {
		packed.Columns = append(packed.Columns, batch.FromValues(field.Type, a.block[i][:a.rows]))
	}
	a.batches, a.rows = append(a.batches, packed), 0
}

// Flush inserts the rows as one statement. After an error they are still held, but rows that were
// refused before do not hold up later ones: those go in alone, and the error says what was dropped.
func (a *Appender) Flush(ctx context.Context) (err error) {
	defer sqlerr.Recover(&err)
	a.pack()
	err = a.insert(ctx, a.batches)
	if sqlerr.Is(err, sqlerr.Constraint) && a.refused > 0 && a.refused < len(a.batches) {
		refusal, dropped := err, 0
		if err = a.insert(ctx, a.batches[a.refused:]); err == nil {
			for _, each := range a.batches[:a.refused] {
				dropped += each.Rows
			}
			a.Discard()
			return sqlerr.New(sqlerr.Constraint, "the later rows were inserted, but the %d that were refused before were refused again, and dropped: %w", dropped, refusal)
		}
	}
	if err == nil {
		a.Discard()
	} else if sqlerr.Is(err, sqlerr.Constraint) {
		a.refused = len(a.batches)
	}
	return err
}

// Discard drops the rows that are held.
func (a *Appender) Discard() { a.batches, a.rows, a.refused = nil, 0, 0 }

func (a *Appender) insert(ctx context.Context, batches []*batch.Batch) error {
	return a.connection.newCall().within(ctx, catalog.Target{Path: a.name.Path()}, func(t *task) error {
		relation := t.snapshot.Lookup(a.name.Path()...)
		ordinals, fields, err := filledColumns(relation, a.table, a.columns)
		if err != nil {
			return err
		}
		if !types.Struct(fields...).Equal(types.Struct(a.fields...)) {
			return sqlerr.New(sqlerr.Type, "the columns of %s have changed since the appender was made", a.table)
		}
		if !takesAsTheyAre(relation, ordinals) {
			_, err = t.insertFrom(relation, ordinals, heldRows{fields, batches})
			return err
		}
		_, err = t.snapshot.Change(a.name, change.Stream{Action: change.Insert, Rows: backend.Replay(slices.Clone(batches))})
		return err
	})
}

// takesAsTheyAre reports whether rows of those columns, in their types, need nothing computed before they are stored.
func takesAsTheyAre(table *schema.Relation, ordinals []int) bool {
	return len(ordinals) == len(table.Columns) && slices.IsSorted(ordinals) && len(table.Checks) == 0
}

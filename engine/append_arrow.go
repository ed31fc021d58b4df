package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/data/arrowio"
	"github.com/gsql/gsql/internal/data/types"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// AppendArrow inserts records as one statement. With no columns named, it goes by the names of their fields.
func (c *Connection) AppendArrow(ctx context.Context, table string, reader array.RecordReader, columns []string) (inserted int64, err error) {
	if reader == nil {
		return 0, sqlerr.New(sqlerr.Usage, "AppendArrow needs a reader")
	}
	var name schema.Name
	err = c.newCall().within(ctx, catalog.Target{}, func(t *task) error {
		relation := t.lookupGiven(table)
		_, _, err := filledColumns(relation, table, columns)
		if err == nil {
			name = relation.FullName()
		}
		return err
	})
	if err != nil {
		return 0, err
	}
	err = c.newCall().within(ctx, catalog.Target{Path: name.Path()}, func(t *task) (err error) {
		inserted, err = t.appendArrow(t.snapshot.Lookup(name.Path()...), table, reader, columns)
		return err
	})
	if err != nil {
		return 0, err
	}
	return inserted, nil
}

func (t *task) appendArrow(table *schema.Relation, given string, reader array.RecordReader, columns []string) (int64, error) {
	offered := reader.Schema().Fields()
	ordinals, wanted, err := filledColumns(table, given, columns)
	if err == nil && len(columns) == 0 {
		if columns, err = matchFields(table, offered, wanted); err == nil {
			ordinals, wanted, err = filledColumns(table, given, columns)
		}
	}
	if err != nil {
		return 0, err
	}
	if len(offered) != len(wanted) {
		return 0, sqlerr.New(sqlerr.Usage, "%d columns of %s are to be filled, but the records have %d", len(wanted), given, len(offered))
	}
	fields := slices.Clone(wanted)
	for i, field := range offered {
		choices := arrowio.Choices{Null: wanted[i].Type, WideDecimal: wanted[i].Type.Innermost()}
		if field.Type.ID() != arrow.NULL {
			choices.Null = choices.WideDecimal
		}
		if fields[i].Type, err = choices.Type(field); err != nil {
			return 0, err
		}
	}
	rows := t.importing(reader, fields)
	t.onFinish(rows.release)
	if !takesAsTheyAre(table, ordinals) || !types.Struct(fields...).Equal(types.Struct(wanted...)) {
		return t.insertFrom(table, ordinals, rows)
	}
	counts, err := t.snapshot.Change(table.FullName(), change.Stream{Action: change.Insert, Rows: rows})
	return counts.Total(), err
}

// matchFields names the columns that fields fill, or none if they go by position. It refuses to put a field that is
// named for one column into another.
func matchFields(table *schema.Relation, offered []arrow.Field, columns []types.Field) (names []string, err error) {
	unknown, misplaced := -1, len(offered) != len(columns)
	for i, field := range offered {
		switch place := slices.IndexFunc(columns, func(c types.Field) bool { return strings.EqualFold(c.Name, field.Name) }); {
		case place < 0:
			unknown = i
		case place != i:
			misplaced = true
		}
		names = append(names, field.Name)
	}
	switch {
	case unknown < 0:
		return names, nil
	case misplaced:
		return nil, &sqlerr.Error{
			Kind: sqlerr.Name, Message: fmt.Sprintf("table %q has no column %q that can be given a value", table.Name, names[unknown]),
			Hint: "Rename the field, or list the columns that the fields fill, in order.",
		}
	}
	return nil, nil
}

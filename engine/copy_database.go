package engine

import (
	"slices"

	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
)

func (c *Cursor) copyDatabase(s *statement.CopyDatabase) error {
	held := c.task.contents(s.From)
	if s.Schema {
		if err := c.task.copyDefinitions(held, s.To); err != nil {
			return err
		}
	}
	for _, table := range held.relations {
		if !s.Data || table.IsView() {
			continue
		}
		into := astName(schema.Name{Database: s.To, Schema: table.Schema, Name: table.Name})
		if err := c.step(&ast.Insert{Table: into, Query: givenColumns(table, false)}); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) copyDefinitions(held contents, to string) error {
	for _, object := range held.objects {
		if err := t.copyObject(*object, to); err != nil {
			return err
		}
	}
	for _, relation := range held.relations {
		copied := relation.Clone()
		copied.Database = to
		for i, column := range copied.Columns {
			copied.Columns[i].Sequences = slices.Clone(column.Sequences)
			for j := range column.Sequences {
				copied.Columns[i].Sequences[j].Database = to
			}
		}
		if _, err := t.snapshot.Create(copied, schema.Fail, nil); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) copyObject(object schema.Object, to string) error {
	onConflict, usedUp := schema.Fail, false
	switch object.Kind {
	case schema.SchemaKind:
		onConflict = schema.Keep
	case schema.SequenceKind:
		object.Sequence, usedUp = resumed(&object)
	}
	object.Name.Database, object.Counter = to, nil
	if err := t.snapshot.Define(object, onConflict); err != nil || !usedUp {
		return err
	}
	return t.snapshot.LookupObject(schema.SequenceKind, object.Name.Path()...).Counter.Next(make([]int64, 1))
}

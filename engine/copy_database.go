package engine

import (
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/ir/statement"
	"github.com/gsql/gsql/internal/sql/ast"
)

func (c *Cursor) copyDatabase(s *statement.CopyDatabase) error {
	held := c.task.contents(s.From)
	for i := 0; i < len(held) && s.Schema; i++ {
		if err := c.task.copyDefinition(held[i], s.To); err != nil {
			return err
		}
	}
	for _, each := range held {
		table := each.relation
		if !s.Data || table == nil || table.IsView() {
			continue
		}
		into := astName(schema.Name{Database: s.To, Schema: table.Schema, Name: table.Name})
		if err := c.step(&ast.Insert{Table: into, Query: givenColumns(table, false)}); err != nil {
			return err
		}
	}
	return nil
}

func (t *task) copyDefinition(each content, to string) error {
	if each.object != nil {
		return t.copyObject(*each.object, to)
	}
	_, err := t.snapshot.Create(each.relation.MovedTo(to), schema.Fail, nil)
	return err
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

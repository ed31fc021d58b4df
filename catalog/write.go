package catalog

import (
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/change"
	"github.com/gsql/gsql/internal/ir/schema"
)

// Change inserts, updates and deletes rows of a table.
func (s *Snapshot) Change(name schema.Name, changes change.Stream) (change.Counts, error) {
	in, found, err := s.existing(schema.TableKind, name)
	if err != nil {
		return change.Counts{}, err
	}
	next, counts, err := found.table().Apply(s.ctx, s.resources, changes)
	if err != nil {
		return change.Counts{}, err
	}
	defer next.Release()
	if counts.Total() > 0 {
		s.put(in, keyOf(schema.TableKind, name), found.withRows(next, 1))
	}
	return counts, nil
}

// Append adds rows to a table, and counts them.
func (s *Snapshot) Append(name schema.Name, rows backend.Stream) (int64, error) {
	counts, err := s.Change(name, change.Stream{Action: change.Insert, Rows: rows})
	return counts.Inserted, err
}

// Alter gives a table or a view another definition, under the same name. From gives, for each column, the ordinal of the one whose
// values and type it keeps, or -1. Values has those other columns, with a row for each of the table's, in order.
func (s *Snapshot) Alter(name schema.Name, definition schema.Definition, from []int, values backend.Stream) error {
	in, found, err := s.existing(definition.Kind(), name)
	if err != nil {
		return err
	}
	if err := complete(&definition); err != nil {
		return err
	}
	altered := &entry{id: found.id, defined: s.catalog.lastID.Add(1), relation: &schema.Relation{Definition: definition}}
	if !definition.IsView() {
		next, err := found.table().Alter(s.ctx, s.resources, &definition, from, values)
		if err != nil {
			return err
		}
		defer next.Release()
		altered.relation.Table = next
	}
	s.put(in, keyOf(schema.TableKind, name), altered)
	return nil
}

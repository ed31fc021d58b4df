package catalog

import (
	"github.com/gsql/gsql/catalog/internal/table"
	"github.com/gsql/gsql/internal/ir/backend"
	"github.com/gsql/gsql/internal/ir/schema"
)

// Append adds rows to a table, and counts them.
func (s *Snapshot) Append(name schema.Name, rows backend.Stream) (int64, error) {
	in, found, err := s.existing(schema.TableKind, name)
	if err != nil || rows == nil {
		return 0, err
	}
	return s.extend(in, found, found.table(), rows)
}

// Overwrite replaces all of a table's rows, and counts the new ones.
func (s *Snapshot) Overwrite(name schema.Name, rows backend.Stream) (int64, error) {
	in, found, err := s.existing(schema.TableKind, name)
	if err != nil {
		return 0, err
	}
	empty := table.New(&found.relation.Definition)
	defer empty.Release()
	return s.extend(in, found, empty, rows)
}

func (s *Snapshot) extend(in *branch, found *entry, previous *table.Table, rows backend.Stream) (int64, error) {
	next, err := previous.Append(s.ctx, s.resources, rows)
	if err != nil {
		return 0, err
	}
	defer next.Release()
	s.put(in, keyOf(schema.TableKind, found.name()), found.withRows(next))
	before, _ := previous.Rows()
	after, _ := next.Rows()
	return after - before, nil
}

package catalog

import (
	"github.com/gsql/gsql/internal/ir/schema"
	"github.com/gsql/gsql/internal/sql/sqlerr"
)

// Rename gives a table or a view another name in its schema. The statement's target must be Everything.
func (s *Snapshot) Rename(name schema.Name, to string) error {
	found := s.entry(schema.TableKind, name)
	if found == nil {
		return sqlerr.New(sqlerr.Name, "%s does not exist", describe(schema.TableKind, name))
	}
	renamed, from := found.relation.Clone(), make([]int, len(found.relation.Columns))
	renamed.Name = to
	if taken := s.entry(schema.TableKind, renamed.FullName()); taken != nil && taken != found {
		return sqlerr.New(sqlerr.Name, "%s already exists", taken)
	}
	for ordinal := range from {
		from[ordinal] = ordinal
	}
	if err := s.Alter(name, renamed, from, nil); err != nil || fold(to) == fold(name.Name) {
		return err
	}
	in := s.database(name.Database)
	s.put(in, keyOf(schema.TableKind, renamed.FullName()), s.entry(schema.TableKind, name))
	s.put(in, keyOf(schema.TableKind, name), nil)
	return nil
}
